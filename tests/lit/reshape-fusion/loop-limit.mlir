// RUN: linopt %s --test-linalg-elementwise-fusion-patterns=fuse-with-reshape-by-expansion | filecheck %s

// The second op reads the first through two different splits, so expanding either gives the other
// a new reshape to fuse. Only the limit on loops ends that.

#id = affine_map<(i, j) -> (i, j)>
#wide = affine_map<(i, j, k) -> (i, j, k)>
func.func @endless(%a: tensor<1x1xf32>, %e: tensor<1x1x1xf32>) -> tensor<1x1x1x1xf32> {
  %p = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel", "parallel"]}
      outs(%a : tensor<1x1xf32>) {
  ^bb0(%x: f32):
    %v = math.exp %x : f32
    linalg.yield %v : f32
  } -> tensor<1x1xf32>
  %split = tensor.expand_shape %p [[0], [1, 2]] output_shape [1, 1, 1] : tensor<1x1xf32> into tensor<1x1x1xf32>
  %r = linalg.generic {
      indexing_maps = [#wide, affine_map<(i, j, k) -> (i, j)>, #wide],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%split, %p : tensor<1x1x1xf32>, tensor<1x1xf32>) outs(%e : tensor<1x1x1xf32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %v = arith.addf %x, %y : f32
    linalg.yield %v : f32
  } -> tensor<1x1x1xf32>
  %wider = tensor.expand_shape %r [[0, 1], [2], [3]] output_shape [1, 1, 1, 1] : tensor<1x1x1xf32> into tensor<1x1x1x1xf32>
  return %wider : tensor<1x1x1x1xf32>
}

// CHECK-NOT: d32
// CHECK: d31
// CHECK-NOT: d32
// CHECK: func.func @endless
