// RUN: linopt %s --canonicalize | filecheck %s

// A named op in generic form keeps its name only if its body is the one that the name implies.

// CHECK-LABEL: func @fill_that_negates
// CHECK: %[[R:.*]] = linalg.generic
// CHECK: arith.negf
// CHECK: tensor.extract %[[R]]
func.func @fill_that_negates(%s: f32, %t: tensor<3xf32>, %i: index) -> f32 {
  %0 = "linalg.fill"(%s, %t) <{operandSegmentSizes = array<i32: 1, 1>}> ({
  ^bb0(%x: f32, %out: f32):
    %n = arith.negf %x : f32
    linalg.yield %n : f32
  }) : (f32, tensor<3xf32>) -> tensor<3xf32>
  %1 = tensor.extract %0[%i] : tensor<3xf32>
  return %1 : f32
}

// CHECK-LABEL: func @sub_with_swapped_operands
// CHECK: linalg.generic
// CHECK-NEXT: ^bb0(%[[X:.*]]: f32, %[[Y:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT: arith.subf %[[Y]], %[[X]]
func.func @sub_with_swapped_operands(%a: memref<3xf32>, %b: memref<3xf32>) {
  "linalg.sub"(%a, %b, %a) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: f32, %y: f32, %out: f32):
    %d = arith.subf %y, %x : f32
    linalg.yield %d : f32
  }) : (memref<3xf32>, memref<3xf32>, memref<3xf32>) -> ()
  return
}

// CHECK-LABEL: func @transpose_that_accumulates
// CHECK: linalg.generic
// CHECK-NOT: permutation
// CHECK: arith.addi
func.func @transpose_that_accumulates(%a: tensor<3xi8>, %b: tensor<3xi8>) -> tensor<3xi8> {
  %0 = "linalg.transpose"(%a, %b) <{permutation = array<i64: 0>}> ({
  ^bb0(%x: i8, %out: i8):
    %sum = arith.addi %x, %out : i8
    linalg.yield %sum : i8
  }) : (tensor<3xi8>, tensor<3xi8>) -> tensor<3xi8>
  return %0 : tensor<3xi8>
}

// CHECK-LABEL: func @commuted_and_hoisted
// CHECK: linalg.add ins
// CHECK: linalg.reciprocal ins
func.func @commuted_and_hoisted(%a: memref<3xf32>, %b: memref<3xf32>) {
  "linalg.add"(%a, %b, %a) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: f32, %y: f32, %out: f32):
    %sum = arith.addf %y, %x : f32
    linalg.yield %sum : f32
  }) : (memref<3xf32>, memref<3xf32>, memref<3xf32>) -> ()
  %one = arith.constant 1.0 : f32
  "linalg.reciprocal"(%a, %b) <{operandSegmentSizes = array<i32: 1, 1>}> ({
  ^bb0(%x: f32, %out: f32):
    %q = arith.divf %one, %x : f32
    linalg.yield %q : f32
  }) : (memref<3xf32>, memref<3xf32>) -> ()
  return
}
