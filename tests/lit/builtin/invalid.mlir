// RUN: linopt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{invalid tensor element type}}
func.func private @f(tensor<2xtensor<f32>>)

// -----
// expected-error @+1 {{vector types must have positive constant sizes}}
func.func private @f(vector<0xf32>)

// -----
// expected-error @+1 {{expected the number of strides to match the rank}}
func.func private @f(memref<2x2xf32, strided<[1]>>)

// -----
// expected-error @+1 {{integer constant out of range for attribute}}
#a = 256 : i8

// -----
// expected-error @+1 {{inferred shape of elements literal ([3]) does not match type ([2])}}
#a = dense<[1, 2, 3]> : tensor<2xi8>

// -----
// expected-error @+1 {{elements hex data size is invalid}}
#a = dense<"0x010203"> : tensor<2xi8>

// -----
// expected-error @+1 {{expected string containing hex digits}}
#a = dense<"0x0G"> : tensor<1xi8>

// -----
// expected-error @+1 {{non-affine expression}}
#a = affine_map<(i, j) -> (i * j)>

// -----
// expected-error @+1 {{duplicate key 'k' in dictionary attribute}}
#a = {k = 1, k = 2}

// -----
// expected-error @+1 {{operation location alias was never defined}}
module {} loc(#nowhere)

// -----
// expected-error @+1 {{non-power-of-2 value: 3}}
{-# dialect_resources: {builtin: {blob: "0x03000000FF"}} #-}

// -----
func.func @f() -> i32 {
  // expected-error @+1 {{operand #0 does not dominate this use}}
  %early = arith.addi %late, %late : i32
  // expected-note @+1 {{operand defined here}}
  %late = arith.constant 1 : i32
  return %early : i32
}

// -----
// expected-note @+1 {{prior use here}}
func.func @f(%x: i32) -> i64 {
  // expected-error @+1 {{expects different type than prior uses: 'i64' vs 'i32'}}
  return %x : i64
}

// -----
// expected-error @+1 {{entry block of region may not have predecessors}}
"x.loop"() ({
^again:
  cf.br ^again
}) : () -> ()

// -----
// expected-error @+1 {{'sym_visibility' is an inferred attribute}}
func.func @f() attributes {sym_visibility = "private"}

// -----
// expected-error @+1 {{expected 'true' or 'false' values for i1 type}}
"x.op"() {a = array<i1: 0>} : () -> ()

// -----
// expected-error @+1 {{multiple memory spaces specified in memref type}}
func.func private @f(memref<f32, 3, 4>)

// -----
// expected-error @+1 {{null character not allowed in operation name}}
"x.o\00p"() : () -> ()
