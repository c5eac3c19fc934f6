// RUN: linopt %s --split-input-file --verify-diagnostics | filecheck %s
// RUN: linopt %s --split-input-file --verify-diagnostics --mlir-print-op-generic | linopt --split-input-file | filecheck %s

// CHECK-LABEL: @all
// CHECK: %0:2 = tm_tensor.scan dimension(0) inclusive(false) {tag} ins(%arg0 : tensor<8xf32>) outs(%arg0, %arg1 : tensor<8xf32>, tensor<f32>) {
// CHECK: tm_tensor.yield %{{.*}} : f32
// CHECK-NEXT: } -> tensor<8xf32>, tensor<f32>
// CHECK: tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%arg0, %arg2 : tensor<8xf32>, tensor<8x1xi32>) outs(%arg0 : tensor<8xf32>) {
// CHECK: tm_tensor.sort dimension(0) outs(%arg3 : memref<8xf32>) {
// CHECK: tm_tensor.topk dimension(0) ins(%arg0 : tensor<8xf32>) outs(%arg4, %arg5 : tensor<2xf32>, tensor<2xi32>) {
// CHECK: tm_tensor.attention ins(%arg6, %arg6, %arg6 : {{.*}}) outs(%arg6 : tensor<1x4x2xf32>) -> tensor<1x4x2xf32>
func.func @all(%v: tensor<8xf32>, %z: tensor<f32>, %at: tensor<8x1xi32>, %b: memref<8xf32>, %top: tensor<2xf32>, %where: tensor<2xi32>, %q: tensor<1x4x2xf32>) {
  %0:2 = tm_tensor.scan dimension(0) inclusive(false) {tag} ins(%v : tensor<8xf32>) outs(%v, %z : tensor<8xf32>, tensor<f32>) {
  ^bb0(%x: f32, %y: f32):
    %s = arith.addf %x, %y : f32
    tm_tensor.yield %s : f32
  } -> tensor<8xf32>, tensor<f32>
  %1 = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%v, %at : tensor<8xf32>, tensor<8x1xi32>) outs(%v : tensor<8xf32>) {
  ^bb0(%x: f32, %y: f32):
    tm_tensor.yield %x : f32
  } -> tensor<8xf32>
  tm_tensor.sort dimension(0) outs(%b : memref<8xf32>) {
  ^bb0(%x: f32, %y: f32):
    %c = arith.cmpf ole, %x, %y : f32
    tm_tensor.yield %c : i1
  }
  %2:2 = tm_tensor.topk dimension(0) ins(%v : tensor<8xf32>) outs(%top, %where : tensor<2xf32>, tensor<2xi32>) {
  ^bb0(%x: f32, %y: f32):
    %c = arith.cmpf ogt, %x, %y : f32
    tm_tensor.yield %c : i1
  } -> tensor<2xf32>, tensor<2xi32>
  %3 = tm_tensor.attention ins(%q, %q, %q : tensor<1x4x2xf32>, tensor<1x4x2xf32>, tensor<1x4x2xf32>) outs(%q : tensor<1x4x2xf32>) -> tensor<1x4x2xf32>
  return
}

// -----

func.func @comparator_yields_a_boolean(%b: memref<8xf32>) {
  // expected-error @+1 {{expected a region that takes (f32, f32) and yields (i1)}}
  tm_tensor.sort dimension(0) outs(%b : memref<8xf32>) {
  ^bb0(%x: f32, %y: f32):
    tm_tensor.yield %x : f32
  }
  return
}

// -----

func.func @accumulator_drops_the_dimension(%b: memref<8xf32>) {
  // expected-error @+1 {{incompatible input/accumulator shapes}}
  tm_tensor.scan dimension(0) inclusive(true) ins(%b : memref<8xf32>) outs(%b, %b : memref<8xf32>, memref<8xf32>) {
  ^bb0(%x: f32, %y: f32):
    tm_tensor.yield %x : f32
  }
  return
}
