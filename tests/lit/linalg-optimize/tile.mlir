// RUN: linopt %s --linalg-optimize=tile | filecheck %s

// The transposed weights are stored, so that a piece runs along their rows.
// CHECK-LABEL: func.func @linear
// CHECK: %[[W:.*]] = linalg.generic {{.*}} ins(%arg1 : tensor<32x66xf32>) outs(%{{.*}} : tensor<66x32xf32>)
// CHECK: %[[SUM:.*]] = scf.for %[[K:.*]] = %c0 to %c66 step %c22 iter_args(%[[C:.*]] = %arg2)
// CHECK-NEXT: %[[A:.*]] = tensor.extract_slice %arg0[0, %[[K]]] [16, 22] [1, 1]
// CHECK-NEXT: %[[B:.*]] = tensor.extract_slice %[[W]][%[[K]], 0] [22, 32] [1, 1]
// CHECK-NEXT: linalg.matmul ins(%[[A]], %[[B]] : {{.*}}) outs(%[[C]] :
// CHECK-NEXT: scf.yield
// CHECK-NEXT: }
// CHECK-NEXT: return %[[SUM]]
func.func @linear(%x: tensor<16x66xf32>, %w: tensor<32x66xf32>, %c: tensor<16x32xf32>) -> tensor<16x32xf32> {
  %e = tensor.empty() : tensor<66x32xf32>
  %t = linalg.transpose ins(%w : tensor<32x66xf32>) outs(%e : tensor<66x32xf32>) permutation = [1, 0]
  %r = linalg.matmul ins(%x, %t : tensor<16x66xf32>, tensor<66x32xf32>) outs(%c : tensor<16x32xf32>) -> tensor<16x32xf32>
  return %r : tensor<16x32xf32>
}

// Each piece takes one row of the window, which a dilation of 2 moves two rows down.
// CHECK-LABEL: func.func @dilated
// CHECK: scf.for %[[ROW:.*]] = %c0 to %c3 step %c1
// CHECK-NEXT: %[[TOP:.*]] = affine.apply #{{.*}}(%[[ROW]])
// CHECK-NEXT: tensor.extract_slice %arg0[0, %[[TOP]], 0, 0] [1, 8, 12, 8]
// CHECK-NEXT: tensor.extract_slice %arg1[%[[ROW]], 0, 0, 0] [1, 3, 8, 8]
// CHECK-NEXT: linalg.conv_2d_nhwc_hwcf {dilations = dense<2>
func.func @dilated(%x: tensor<1x12x12x8xf32>, %w: tensor<3x3x8x8xf32>, %c: tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {dilations = dense<2> : vector<2xi64>} ins(%x, %w : tensor<1x12x12x8xf32>, tensor<3x3x8x8xf32>) outs(%c : tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32>
  return %r : tensor<1x8x8x8xf32>
}
