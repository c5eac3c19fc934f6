// RUN: linopt %s --canonicalize | filecheck %s

// CHECK-LABEL: @integer_identities
// CHECK-NEXT: %c0_i8 = arith.constant 0 : i8
// CHECK-NEXT: return %arg0, %arg0, %c0_i8, %arg1, %arg1
func.func @integer_identities(%x: i8, %y: i8) -> (i8, i8, i8, i8, i8) {
  %zero = arith.constant 0 : i8
  %ones = arith.constant -1 : i8
  %0 = arith.addi %zero, %x : i8
  %1 = arith.minui %x, %ones : i8
  %not = arith.xori %x, %ones : i8
  %2 = arith.andi %not, %x : i8
  %product = arith.muli %x, %y overflow<nsw> : i8
  %3 = arith.divsi %product, %x : i8
  %sum = arith.addi %x, %y : i8
  %4 = arith.subi %sum, %x : i8
  return %0, %1, %2, %3, %4 : i8, i8, i8, i8, i8
}

// CHECK-LABEL: @undefined_results_stay
// CHECK: arith.divsi
// CHECK: arith.remui
// CHECK: arith.shli
// CHECK: arith.fptosi
// CHECK: arith.xori
func.func @undefined_results_stay(%t: tensor<?xi8>) -> (i8, i8, i8, i8, tensor<?xi8>) {
  %least = arith.constant -128 : i8
  %ones = arith.constant -1 : i8
  %zero = arith.constant 0 : i8
  %big = arith.constant 128.0 : f32
  %0 = arith.divsi %least, %ones : i8
  %1 = arith.remui %ones, %zero : i8
  %2 = arith.shli %ones, %ones : i8
  %3 = arith.fptosi %big : f32 to i8
  %4 = arith.xori %t, %t : tensor<?xi8>
  return %0, %1, %2, %3, %4 : i8, i8, i8, i8, tensor<?xi8>
}

// CHECK-LABEL: @signed_zeros
// CHECK: %[[SUM:.*]] = arith.addf %arg0, %[[ZERO:.*]] : f32
// CHECK: %[[PRODUCT:.*]] = arith.mulf %arg0, %[[ZERO]] : f32
// CHECK: return %[[SUM]], %arg0, %[[PRODUCT]], %[[ZERO]], %[[ZERO]], %[[ZERO]]
func.func @signed_zeros(%x: f32) -> (f32, f32, f32, f32, f32, f32) {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %0 = arith.addf %x, %plus : f32
  %1 = arith.addf %x, %minus : f32
  %2 = arith.mulf %x, %plus : f32
  %3 = arith.mulf %x, %plus fastmath<nnan,nsz> : f32
  %4 = arith.maximumf %minus, %plus : f32
  %5 = math.atan2 %plus, %plus : f32
  return %0, %1, %2, %3, %4, %5 : f32, f32, f32, f32, f32, f32
}

// CHECK-LABEL: @tensors_and_poison
// CHECK-DAG: dense<[3.000000e+00, 0x7C00]> : tensor<2xf16>
// CHECK-DAG: dense<4.000000e+00> : tensor<1000000000000xf32>
// CHECK-DAG: ub.poison : f32
// CHECK-NOT: arith.{{mulf|addf}}
// CHECK: return
func.func @tensors_and_poison(%x: f32) -> (tensor<2xf16>, tensor<1000000000000xf32>, f32) {
  %a = arith.constant dense<[1.5, 60000.0]> : tensor<2xf16>
  %b = arith.constant dense<2.0> : tensor<2xf16>
  %0 = arith.mulf %a, %b : tensor<2xf16>
  %huge = arith.constant dense<2.0> : tensor<1000000000000xf32>
  %1 = arith.addf %huge, %huge : tensor<1000000000000xf32>
  %poison = ub.poison : f32
  %2 = arith.addf %x, %poison : f32
  return %0, %1, %2 : tensor<2xf16>, tensor<1000000000000xf32>, f32
}

// CHECK-LABEL: @merged_constants
// CHECK: %[[A:.*]] = arith.addi %arg0, %c103_i8 overflow<nsw> : i8
// CHECK: %[[B:.*]] = arith.addi %arg0, %c-56_i8 : i8
// CHECK: %[[C:.*]] = arith.subi %c-97_i8, %arg0 : i8
// CHECK: return %[[A]], %[[B]], %[[C]]
func.func @merged_constants(%x: i8) -> (i8, i8, i8) {
  %three = arith.constant 3 : i8
  %hundred = arith.constant 100 : i8
  %inner = arith.addi %x, %hundred overflow<nsw> : i8
  %0 = arith.addi %inner, %three overflow<nsw> : i8
  %1 = arith.addi %inner, %hundred overflow<nsw> : i8
  %2 = arith.subi %three, %inner : i8
  return %0, %1, %2 : i8, i8, i8
}

// CHECK-LABEL: @conditions
// CHECK: %[[AT_LEAST:.*]] = arith.cmpi sge, %arg0, %arg1 : i8
// CHECK: %[[FLAG:.*]] = arith.extui %[[AT_LEAST]] : i1 to i8
// CHECK: %[[BELOW:.*]] = arith.cmpi sle, %arg0, %c4_i8 : i8
// CHECK: %[[PICK:.*]] = arith.select %arg2, %arg1, %arg0 : i8
// CHECK: return %[[FLAG]], %[[BELOW]], %[[PICK]]
func.func @conditions(%x: i8, %y: i8, %c: i1) -> (i8, i1, i8) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %true = arith.constant true
  %less = arith.cmpi slt, %x, %y : i8
  %0 = arith.select %less, %zero, %one : i8
  %float = arith.sitofp %x : i8 to f32
  %limit = arith.constant 4.5 : f32
  %1 = arith.cmpf olt, %float, %limit : f32
  %not = arith.xori %c, %true : i1
  %2 = arith.select %not, %x, %y : i8
  return %0, %1, %2 : i8, i1, i8
}

// CHECK-LABEL: @lossless_casts
// CHECK-NEXT: %0 = arith.extsi %arg0 : i16 to i32
// CHECK-NEXT: %1 = arith.sitofp %arg0 : i16 to bf16
// CHECK-NEXT: return %arg0, %0, %1
func.func @lossless_casts(%x: i16) -> (i16, i32, bf16) {
  %index = arith.index_cast %x : i16 to index
  %0 = arith.index_cast %index : index to i16
  %wide = arith.extsi %x : i16 to i64
  %1 = arith.trunci %wide : i64 to i32
  %float = arith.sitofp %x : i16 to f32
  %2 = arith.truncf %float : f32 to bf16
  return %0, %1, %2 : i16, i32, bf16
}

// CHECK-LABEL: @lossy_casts
// CHECK: arith.index_cast %{{.*}} : i8 to index
// CHECK: arith.truncf %{{.*}} : f32 to bf16
// CHECK: arith.truncf %cst : f64 to f32
// CHECK: arith.trunci %arg1 : i32 to i8
func.func @lossy_casts(%i: index, %n: i32) -> (index, bf16, f32, i8) {
  %byte = arith.index_cast %i : index to i8
  %0 = arith.index_cast %byte : i8 to index
  %float = arith.sitofp %n : i32 to f32
  %1 = arith.truncf %float : f32 to bf16
  %tenth = arith.constant 0.1 : f64
  %2 = arith.truncf %tenth : f64 to f32
  %half = arith.trunci %n : i32 to i16
  %3 = arith.trunci %half overflow<nuw> : i16 to i8
  return %0, %1, %2, %3 : index, bf16, f32, i8
}

// CHECK-LABEL: @complex
// CHECK: %[[RE:.*]] = arith.negf %arg1 : f32
// CHECK: %[[BACK:.*]] = complex.add
// CHECK: return %[[RE]], %[[BACK]], %arg0, %arg0
func.func @complex(%z: complex<f32>, %x: f32) -> (f32, complex<f32>, complex<f32>, complex<f32>) {
  %w = complex.create %x, %x : complex<f32>
  %negated = complex.neg %w : complex<f32>
  %0 = complex.re %negated : complex<f32>
  %difference = complex.sub %z, %w : complex<f32>
  %1 = complex.add %difference, %w : complex<f32>
  %2 = complex.add %difference, %w fastmath<reassoc> : complex<f32>
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %3 = complex.div %z, %one fastmath<fast> : complex<f32>
  return %0, %1, %2, %3 : f32, complex<f32>, complex<f32>, complex<f32>
}

// CHECK-LABEL: @index
// CHECK: %[[SUM:.*]] = index.add %arg0, %idx6
// CHECK: %[[WIDE:.*]] = index.divu %idx4294967296, %idx3
// CHECK: %[[SAME:.*]] = index.cmp eq(%arg0, %arg1)
// CHECK: %[[ABOVE:.*]] = index.cmp ugt(%{{.*}}, %idx0)
// CHECK: return %[[SUM]], %[[WIDE]], %true, %[[SAME]], %[[ABOVE]]
func.func @index(%a: index, %b: index) -> (index, index, i1, i1, i1) {
  %zero = index.constant 0
  %three = index.constant 3
  %big = index.constant 4294967296
  %inner = index.add %three, %a
  %0 = index.add %inner, %three
  %1 = index.divu %big, %three
  %most = index.maxs %a, %three
  %2 = index.cmp sgt(%most, %zero)
  %difference = index.sub %a, %b
  %3 = index.cmp eq(%difference, %zero)
  %4 = index.cmp ugt(%difference, %zero)
  return %0, %1, %2, %3, %4 : index, index, i1, i1, i1
}

// CHECK-LABEL: @sparse_operands
// CHECK-NEXT: %cst = arith.constant dense<{{.}}[1, 6], [-2, 1]]> : tensor<2x2xi8>
// CHECK-NEXT: return %cst
func.func @sparse_operands() -> tensor<2x2xi8> {
  %few = arith.constant sparse<[[0, 1], [1, 0]], [5, -3]> : tensor<2x2xi8>
  %one = arith.constant dense<1> : tensor<2x2xi8>
  %0 = arith.addi %few, %one : tensor<2x2xi8>
  return %0 : tensor<2x2xi8>
}

// Identities hold for these constants, except where the sum rounds.
// CHECK-LABEL: @exact_complex_identities
// CHECK: %[[A:.*]] = complex.constant [3.0
// CHECK: %[[ROUNDED:.*]] = complex.sub
// CHECK-NEXT: return %[[A]], %[[ROUNDED]]
func.func @exact_complex_identities() -> (complex<f32>, complex<f32>) {
  %a = complex.constant [3.0 : f32, 0.0 : f32] : complex<f32>
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %huge = complex.constant [1.0e20 : f32, 0.0 : f32] : complex<f32>
  %0 = complex.mul %a, %one : complex<f32>
  %1 = complex.add %0, %one : complex<f32>
  %2 = complex.sub %1, %one : complex<f32>
  %3 = complex.add %a, %huge : complex<f32>
  %4 = complex.sub %3, %huge : complex<f32>
  return %2, %4 : complex<f32>, complex<f32>
}
