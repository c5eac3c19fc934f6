// RUN: linopt %s --linalg-evaluate-constants=constant-limit=16 | filecheck %s

#i = affine_map<(i) -> (i)>
#ij = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>
#unary = {indexing_maps = [#ij, #ij], iterator_types = ["parallel", "parallel"]}
#with_row = {indexing_maps = [#ij, #row, #ij], iterator_types = ["parallel", "parallel"]}
#per_row = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
#row_sum = {indexing_maps = [#ij, #row], iterator_types = ["parallel", "reduction"]}
!m = tensor<8x16xf32>
!v = tensor<8xf32>

// A resource is read like any other constant.
// CHECK-LABEL: func.func @resource
// CHECK: %[[C:.*]] = arith.constant dense<{{\[}}[1, 4], [2, 5], [3, 6]]>
// CHECK-NOT: = linalg.
// CHECK: return %[[C]]
func.func @resource() -> (tensor<3x2xi8>) {
  %w = arith.constant dense_resource<table> : tensor<2x3xi8>
  %e = tensor.empty() : tensor<3x2xi8>
  %r = linalg.transpose ins(%w : tensor<2x3xi8>) outs(%e : tensor<3x2xi8>) permutation = [1, 0]
  return %r : tensor<3x2xi8>
}

// 32 bytes are more than the limit.
// CHECK-LABEL: func.func @over_the_limit
// CHECK: linalg.negf
func.func @over_the_limit() -> (!v) {
  %ev = tensor.empty() : !v
  %w = arith.constant dense<1.0> : !v
  %r = linalg.negf ins(%w : !v) outs(%ev : !v) -> !v
  return %r : !v
}

// The failure belongs to run time.
// CHECK-LABEL: func.func @failing_assert
// CHECK: cf.assert
func.func @failing_assert() -> (tensor<2xf32>) {
  %w = arith.constant dense<[1.0, 0.0]> : tensor<2xf32>
  %r = linalg.generic #per_row ins(%w : tensor<2xf32>) outs(%w : tensor<2xf32>) {
  ^bb0(%a: f32, %o: f32):
    %zero = arith.constant 0.0 : f32
    %ok = arith.cmpf one, %a, %zero : f32
    cf.assert %ok, "zero"
    %0 = arith.negf %a : f32
    linalg.yield %0 : f32
  } -> tensor<2xf32>
  return %r : tensor<2xf32>
}

{-#
  dialect_resources: {builtin: {table: "0x01000000010203040506"}}
#-}
