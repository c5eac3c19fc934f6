// RUN: linopt %s --linalg-hoist-invariants | filecheck %s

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

// rsqrt runs 8 times, not 128.
// CHECK-LABEL: func.func @per_row
// CHECK: %[[R:.*]] = linalg.generic {{.*}} ins(%arg1 : tensor<8xf32>)
// CHECK: math.rsqrt
// CHECK: linalg.generic {{.*}} ins(%arg0, %arg1, %[[R]] :
// CHECK-NOT: math.rsqrt
// CHECK: return
func.func @per_row(%x: !m, %v: !v) -> (!m) {
  %e = tensor.empty() : !m
  %r = linalg.generic #with_row ins(%x, %v : !m, !v) outs(%e : !m) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %1 = math.rsqrt %b : f32
    %0 = arith.mulf %a, %1 : f32
    linalg.yield %0 : f32
  } -> !m
  return %r : !m
}

// One negation hides behind the loads.
// CHECK-LABEL: func.func @cheap
// CHECK: linalg.generic
// CHECK: arith.negf
// CHECK-NEXT: arith.mulf
func.func @cheap(%x: !m, %v: !v) -> (!m) {
  %e = tensor.empty() : !m
  %r = linalg.generic #with_row ins(%x, %v : !m, !v) outs(%e : !m) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %1 = arith.negf %b : f32
    %0 = arith.mulf %a, %1 : f32
    linalg.yield %0 : f32
  } -> !m
  return %r : !m
}

// With no columns the division never runs, so it must not be hoisted.
// CHECK-LABEL: func.func @maybe_empty
// CHECK: linalg.generic
// CHECK: arith.divsi
// CHECK-NEXT: arith.muli
func.func @maybe_empty(%x: tensor<8x?xi32>, %v: tensor<8xi32>) -> (tensor<8x?xi32>) {
  %r = linalg.generic #with_row ins(%x, %v : tensor<8x?xi32>, tensor<8xi32>) outs(%x : tensor<8x?xi32>) {
  ^bb0(%a: i32, %b: i32, %o: i32):
    %k = arith.constant 100 : i32
    %1 = arith.divsi %k, %b : i32
    %0 = arith.muli %a, %1 : i32
    linalg.yield %0 : i32
  } -> tensor<8x?xi32>
  return %r : tensor<8x?xi32>
}
