// Each function once came out invalid or wrong under one of these pipelines.
// RUN: linopt %s --linalg-fold-unit-extent-dims=use-rank-reducing-slices --verify-equivalence -o /dev/null 2>&1 | filecheck %s
// RUN: linopt %s --linalg-fuse-elementwise-ops --linalg-optimize --verify-equivalence -o /dev/null 2>&1 | filecheck %s
// RUN: linopt %s --linalg-inline-scalar-operands --verify-equivalence -o /dev/null 2>&1 | filecheck %s
// RUN: linopt %s --test-linalg-elementwise-fusion-patterns=fuse-generic-ops --verify-equivalence -o /dev/null 2>&1 | filecheck %s
// CHECK: verify-equivalence: {{[0-9]+}} passed, 0 unchecked

#none = affine_map<() -> ()>
#id2 = affine_map<(i, j) -> (i, j)>

// No slice of a dimension of size 0 is in bounds.
func.func @unit_beside_zero(%x: tensor<1x0xi32>) -> tensor<1x0xi32> {
  %0 = linalg.generic {indexing_maps = [#id2, #id2], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<1x0xi32>) outs(%x : tensor<1x0xi32>) {
  ^bb0(%a: i32, %o: i32):
    %s = arith.addi %a, %o : i32
    linalg.yield %s : i32
  } -> tensor<1x0xi32>
  return %0 : tensor<1x0xi32>
}

// The consumer has no init, so only the fused operand gives its loops their sizes.
func.func @consumer_without_inits(%x: tensor<?x?xi1>, %ok: i1) {
  %0 = linalg.generic {indexing_maps = [#id2], iterator_types = ["parallel", "parallel"]}
      outs(%x : tensor<?x?xi1>) {
  ^bb0(%o: i1):
    linalg.yield %ok : i1
  } -> tensor<?x?xi1>
  linalg.generic {indexing_maps = [#id2], iterator_types = ["reduction", "reduction"]}
      ins(%0 : tensor<?x?xi1>) {
  ^bb0(%a: i1):
    cf.assert %a, "set"
    linalg.yield
  }
  return
}

// An op may not have scalar operands alone, so each of these keeps a tensor.
func.func @last_tensor_operand(%x: tensor<i1>, %y: i1) {
  %splat = arith.constant dense<false> : tensor<i1>
  %0 = linalg.generic {indexing_maps = [#none], iterator_types = []} outs(%x : tensor<i1>) {
  ^bb0(%o: i1):
    linalg.yield %y : i1
  } -> tensor<i1>
  linalg.generic {indexing_maps = [#none, #none], iterator_types = []}
      ins(%0, %y : tensor<i1>, i1) {
  ^bb0(%a: i1, %b: i1):
    %c = arith.ori %a, %b : i1
    cf.assert %c, "either"
    linalg.yield
  }
  linalg.generic {indexing_maps = [#none, #none], iterator_types = []}
      ins(%splat, %y : tensor<i1>, i1) {
  ^bb0(%a: i1, %b: i1):
    %c = arith.ori %a, %b : i1
    cf.assert %c, "either"
    linalg.yield
  }
  linalg.generic {indexing_maps = [#none, #none], iterator_types = []}
      ins(%x, %y : tensor<i1>, i1) {
  ^bb0(%a: i1, %b: i1):
    %c = arith.ori %b, %b : i1
    cf.assert %c, "either"
    linalg.yield
  }
  return
}
