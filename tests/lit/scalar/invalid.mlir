// RUN: linopt %s --split-input-file --verify-diagnostics

func.func @f(%x: f32) {
  // expected-error @+1 {{operand #0 must be signless-integer-like}}
  %0 = arith.addi %x, %x : f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{expected 2 operands}}
  %0 = arith.addf %x : f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{unexpected keyword 'exact'}}
  %0 = arith.addf %x, %x exact : f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{expected the predicate to be one of}}
  %0 = arith.cmpf slt, %x, %x : f32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{are cast incompatible}}
  %0 = arith.extsi %x : i32 to i16
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{are cast incompatible}}
  %0 = arith.index_cast %x : i32 to i64
  return
}

// -----

func.func @f(%x: tensor<?xf32>) {
  // expected-error @+1 {{same tensor dimensions}}
  %0 = arith.extf %x : tensor<?xf32> to tensor<4xf64>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{integer return type must be signless}}
  %0 = arith.constant 1 : ui8
  return
}

// -----

func.func @f(%c: tensor<?xi1>, %x: tensor<4xf32>) {
  // expected-error @+1 {{has matching shape}}
  %0 = arith.select %c, %x, %x : tensor<?xi1>, tensor<4xf32>
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{attribute 'predicate' failed}}
  %0 = "arith.cmpi"(%x, %x) <{predicate = 10}> : (i32, i32) -> i1
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{two values of type 'f32'}}
  %0 = complex.constant [1.0, 2.0] : complex<f32>
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{bitwidths do not match}}
  %0 = complex.bitcast %x : i32 to complex<f32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{must be complex type}}
  %0 = complex.re %x : f32
  return
}

// -----

func.func @f(%x: index) {
  // expected-error @+1 {{are cast incompatible}}
  %0 = index.casts %x : index to index
  return
}
