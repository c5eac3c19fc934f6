// RUN: linopt %s --test-linalg-elementwise-fusion-patterns=fuse-with-reshape-by-expansion --split-input-file --mlir-print-local-scope | filecheck %s

// Reshapes fused into structured ops by splitting loops.

// A permuted, a scalar and a dynamic operand all follow the split loop.
func.func @collapsed_input_dynamic(%a: tensor<?x3x?x?xf32>, %b: tensor<?x?x?xf32>, %s: f32) -> tensor<?x?x?xf32> {
  %flat = tensor.collapse_shape %a [[0, 1], [2], [3]] : tensor<?x3x?x?xf32> into tensor<?x?x?xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (j, k, i)>, affine_map<(i, j, k) -> (k, i, j)>, affine_map<(i, j, k) -> ()>, affine_map<(i, j, k) -> (k, i, j)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%flat, %b, %s : tensor<?x?x?xf32>, tensor<?x?x?xf32>, f32) outs(%b : tensor<?x?x?xf32>) {
  ^bb0(%in0: f32, %in1: f32, %in2: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    %v1 = arith.subf %v0, %in2 : f32
    linalg.yield %v1 : f32
  } -> tensor<?x?x?xf32>
  return %r : tensor<?x?x?xf32>
}

// CHECK-LABEL: func.func @collapsed_input_dynamic(
// CHECK: %dim = tensor.dim %arg0, %c0 : tensor<?x3x?x?xf32>
// CHECK: %dim_0 = tensor.dim %arg0, %c2 : tensor<?x3x?x?xf32>
// CHECK: %dim_1 = tensor.dim %arg0, %c3 : tensor<?x3x?x?xf32>
// CHECK: %expanded = tensor.expand_shape %arg1 {{\[}}[0], [1], [2, 3]] output_shape [%dim_0, %dim_1, %dim, 3] : tensor<?x?x?xf32> into tensor<?x?x?x3xf32>
// CHECK: %expanded_2 = tensor.expand_shape %arg1 {{\[}}[0], [1], [2, 3]] output_shape [%dim_0, %dim_1, %dim, 3] : tensor<?x?x?xf32> into tensor<?x?x?x3xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d1, d2, d3, d0)>, affine_map<(d0, d1, d2, d3) -> (d3, d0, d1, d2)>, affine_map<(d0, d1, d2, d3) -> ()>, affine_map<(d0, d1, d2, d3) -> (d3, d0, d1, d2)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0, %expanded, %arg2 : tensor<?x3x?x?xf32>, tensor<?x?x?x3xf32>, f32) outs(%expanded_2 : tensor<?x?x?x3xf32>)
// CHECK: %collapsed = tensor.collapse_shape %0 {{\[}}[0], [1], [2, 3]] : tensor<?x?x?x3xf32> into tensor<?x?x?xf32>
// CHECK: return %collapsed : tensor<?x?x?xf32>

// -----

func.func @expanded_result_dynamic(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %s: f32, %n: index, %m: index) -> tensor<2x?x7x?xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a, %b, %s : tensor<?x?xf32>, tensor<?x?xf32>, f32) outs(%b : tensor<?x?xf32>) {
  ^bb0(%in0: f32, %in1: f32, %in2: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    %v1 = arith.subf %v0, %in2 : f32
    linalg.yield %v1 : f32
  } -> tensor<?x?xf32>
  %wide = tensor.expand_shape %r [[0, 1, 2], [3]] output_shape [2, %n, 7, %m] : tensor<?x?xf32> into tensor<2x?x7x?xf32>
  return %wide : tensor<2x?x7x?xf32>
}

// CHECK-LABEL: func.func @expanded_result_dynamic(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1, 2], [3]] output_shape [2, %arg3, 7, %arg4] : tensor<?x?xf32> into tensor<2x?x7x?xf32>
// CHECK: %expanded_0 = tensor.expand_shape %arg1 {{\[}}[0, 1, 2], [3]] output_shape [2, %arg3, 7, %arg4] : tensor<?x?xf32> into tensor<2x?x7x?xf32>
// CHECK: %expanded_1 = tensor.expand_shape %arg1 {{\[}}[0, 1, 2], [3]] output_shape [2, %arg3, 7, %arg4] : tensor<?x?xf32> into tensor<2x?x7x?xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> ()>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%expanded, %expanded_0, %arg2 : tensor<2x?x7x?xf32>, tensor<2x?x7x?xf32>, f32) outs(%expanded_1 : tensor<2x?x7x?xf32>)
// CHECK: return %0 : tensor<2x?x7x?xf32>

// -----

func.func @expanded_result_permuted(%a: tensor<?x?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?x?xf32>, %n: index, %m: index, %p: index) -> tensor<?x3x?x2x5x?xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (k, j, i)>, affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, i, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a, %b : tensor<?x?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?x?xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    linalg.yield %v0 : f32
  } -> tensor<?x?x?xf32>
  %wide = tensor.expand_shape %r [[0], [1, 2], [3, 4, 5]] output_shape [%n, 3, %m, 2, 5, %p] : tensor<?x?x?xf32> into tensor<?x3x?x2x5x?xf32>
  return %wide : tensor<?x3x?x2x5x?xf32>
}

// CHECK-LABEL: func.func @expanded_result_permuted(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1, 2], [3], [4, 5]] output_shape [2, 5, %arg5, %arg3, 3, %arg4] : tensor<?x?x?xf32> into tensor<2x5x?x?x3x?xf32>
// CHECK: %expanded_0 = tensor.expand_shape %arg1 {{\[}}[0, 1], [2, 3, 4]] output_shape [3, %arg4, 2, 5, %arg5] : tensor<?x?xf32> into tensor<3x?x2x5x?xf32>
// CHECK: %expanded_1 = tensor.expand_shape %arg2 {{\[}}[0], [1, 2], [3, 4, 5]] output_shape [%arg3, 3, %arg4, 2, 5, %arg5] : tensor<?x?x?xf32> into tensor<?x3x?x2x5x?xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d3, d4, d5, d2, d0, d1)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d3, d4, d5)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d2, d0, d1, d3, d4, d5)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%expanded, %expanded_0 : tensor<2x5x?x?x3x?xf32>, tensor<3x?x2x5x?xf32>) outs(%expanded_1 : tensor<?x3x?x2x5x?xf32>)
// CHECK: return %0 : tensor<?x3x?x2x5x?xf32>

// -----

// The reshape of a constant operand folds away.
func.func @expanded_result_static(%a: tensor<12x10xf32>) -> tensor<12x2x5xf32> {
  %k = arith.constant dense<3.0> : tensor<12x10xf32>
  %e = tensor.empty() : tensor<12x10xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a, %k : tensor<12x10xf32>, tensor<12x10xf32>) outs(%e : tensor<12x10xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    linalg.yield %v0 : f32
  } -> tensor<12x10xf32>
  %wide = tensor.expand_shape %r [[0], [1, 2]] output_shape [12, 2, 5] : tensor<12x10xf32> into tensor<12x2x5xf32>
  return %wide : tensor<12x2x5xf32>
}

// CHECK-LABEL: func.func @expanded_result_static(
// CHECK: %0 = tensor.empty() : tensor<12x10xf32>
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0], [1, 2]] output_shape [12, 2, 5] : tensor<12x10xf32> into tensor<12x2x5xf32>
// CHECK: %expanded_0 = tensor.expand_shape %0 {{\[}}[0], [1, 2]] output_shape [12, 2, 5] : tensor<12x10xf32> into tensor<12x2x5xf32>
// CHECK: %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%expanded, %cst : tensor<12x2x5xf32>, tensor<12x2x5xf32>) outs(%expanded_0 : tensor<12x2x5xf32>)
// CHECK: return %1 : tensor<12x2x5xf32>

// -----

func.func @expanded_transpose(%a: tensor<6x5x8xf32>, %e: tensor<8x6x5xf32>) -> tensor<2x2x2x3x2x5xf32> {
  %r = linalg.transpose ins(%a : tensor<6x5x8xf32>) outs(%e : tensor<8x6x5xf32>) permutation = [2, 0, 1]
  %wide = tensor.expand_shape %r [[0, 1, 2], [3, 4], [5]] output_shape [2, 2, 2, 3, 2, 5] : tensor<8x6x5xf32> into tensor<2x2x2x3x2x5xf32>
  return %wide : tensor<2x2x2x3x2x5xf32>
}

// CHECK-LABEL: func.func @expanded_transpose(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1], [2], [3, 4, 5]] output_shape [3, 2, 5, 2, 2, 2] : tensor<6x5x8xf32> into tensor<3x2x5x2x2x2xf32>
// CHECK: %expanded_0 = tensor.expand_shape %arg1 {{\[}}[0, 1, 2], [3, 4], [5]] output_shape [2, 2, 2, 3, 2, 5] : tensor<8x6x5xf32> into tensor<2x2x2x3x2x5xf32>
// CHECK: %transposed = linalg.transpose ins(%expanded : tensor<3x2x5x2x2x2xf32>) outs(%expanded_0 : tensor<2x2x2x3x2x5xf32>) permutation = [3, 4, 5, 0, 1, 2]
// CHECK: return %transposed : tensor<2x2x2x3x2x5xf32>

// -----

func.func @collapsed_transpose_input(%a: tensor<?x2x5x3x?xf32>, %e: tensor<5x?x?xf32>) -> tensor<5x?x?xf32> {
  %flat = tensor.collapse_shape %a [[0, 1], [2], [3, 4]] : tensor<?x2x5x3x?xf32> into tensor<?x5x?xf32>
  %r = linalg.transpose ins(%flat : tensor<?x5x?xf32>) outs(%e : tensor<5x?x?xf32>) permutation = [1, 2, 0]
  return %r : tensor<5x?x?xf32>
}

// CHECK-LABEL: func.func @collapsed_transpose_input(
// CHECK: %dim = tensor.dim %arg0, %c0 : tensor<?x2x5x3x?xf32>
// CHECK: %dim_0 = tensor.dim %arg0, %c4 : tensor<?x2x5x3x?xf32>
// CHECK: %expanded = tensor.expand_shape %arg1 {{\[}}[0], [1, 2], [3, 4]] output_shape [5, 3, %dim_0, %dim, 2] : tensor<5x?x?xf32> into tensor<5x3x?x?x2xf32>
// CHECK: %transposed = linalg.transpose ins(%arg0 : tensor<?x2x5x3x?xf32>) outs(%expanded : tensor<5x3x?x?x2xf32>) permutation = [2, 3, 4, 0, 1]
// CHECK: %collapsed = tensor.collapse_shape %transposed {{\[}}[0], [1, 2], [3, 4]] : tensor<5x3x?x?x2xf32> into tensor<5x?x?xf32>
// CHECK: return %collapsed : tensor<5x?x?xf32>

// -----

// The split index is rebuilt, and later ones are renumbered.
func.func @indices_with_collapsed_input(%a: tensor<?x?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %flat = tensor.collapse_shape %a [[0, 1], [2]] : tensor<?x?x?xf32> into tensor<?x?xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%flat, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%b : tensor<?x?xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %i_index = linalg.index 0 : index
    %j_index = linalg.index 1 : index
    %j_mix = arith.xori %i_index, %j_index : index
    %int = arith.index_cast %j_mix : index to i32
    %position = arith.sitofp %int : i32 to f32
    %v0 = arith.subf %in0, %in1 : f32
    %v1 = arith.subf %v0, %position : f32
    linalg.yield %v1 : f32
  } -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @indices_with_collapsed_input(
// CHECK: %dim = tensor.dim %arg0, %c0 : tensor<?x?x?xf32>
// CHECK: %dim_0 = tensor.dim %arg0, %c1 : tensor<?x?x?xf32>
// CHECK: %dim_1 = tensor.dim %arg0, %c2 : tensor<?x?x?xf32>
// CHECK: %expanded = tensor.expand_shape %arg1 {{\[}}[0], [1, 2]] output_shape [%dim_1, %dim, %dim_0] : tensor<?x?xf32> into tensor<?x?x?xf32>
// CHECK: %expanded_2 = tensor.expand_shape %arg1 {{\[}}[0, 1], [2]] output_shape [%dim, %dim_0, %dim_1] : tensor<?x?xf32> into tensor<?x?x?xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d2, d0, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0, %expanded : tensor<?x?x?xf32>, tensor<?x?x?xf32>) outs(%expanded_2 : tensor<?x?x?xf32>)
// CHECK: %1 = linalg.index 1 : index
// CHECK: %2 = linalg.index 0 : index
// CHECK: %3 = affine.apply affine_map<()[s0, s1, s2] -> (s1 + s0 * s2)>()[%dim_0, %1, %2]
// CHECK: %4 = linalg.index 2 : index
// CHECK: %5 = arith.xori %3, %4 : index
// CHECK: %collapsed = tensor.collapse_shape %0 {{\[}}[0, 1], [2]] : tensor<?x?x?xf32> into tensor<?x?xf32>
// CHECK: return %collapsed : tensor<?x?xf32>

// -----

func.func @indices_with_expanded_result(%a: tensor<?x?xf32>, %n: index, %m: index) -> tensor<?x?x3x2xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<?x?xf32>) outs(%a : tensor<?x?xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %i_index = linalg.index 0 : index
    %j_index = linalg.index 1 : index
    %j_mix = arith.xori %i_index, %j_index : index
    %int = arith.index_cast %j_mix : index to i32
    %position = arith.sitofp %int : i32 to f32
    %v0 = arith.subf %in0, %position : f32
    linalg.yield %v0 : f32
  } -> tensor<?x?xf32>
  %wide = tensor.expand_shape %r [[0], [1, 2, 3]] output_shape [%n, %m, 3, 2] : tensor<?x?xf32> into tensor<?x?x3x2xf32>
  return %wide : tensor<?x?x3x2xf32>
}

// CHECK-LABEL: func.func @indices_with_expanded_result(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0], [1, 2, 3]] output_shape [%arg1, %arg2, 3, 2] : tensor<?x?xf32> into tensor<?x?x3x2xf32>
// CHECK: %expanded_0 = tensor.expand_shape %arg0 {{\[}}[0], [1, 2, 3]] output_shape [%arg1, %arg2, 3, 2] : tensor<?x?xf32> into tensor<?x?x3x2xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%expanded : tensor<?x?x3x2xf32>) outs(%expanded_0 : tensor<?x?x3x2xf32>)
// CHECK: %1 = linalg.index 0 : index
// CHECK: %2 = linalg.index 2 : index
// CHECK: %3 = linalg.index 3 : index
// CHECK: %4 = linalg.index 1 : index
// CHECK: %5 = affine.apply affine_map<()[s0, s1, s2] -> (s0 * 2 + s1 * 6 + s2)>()[%2, %4, %3]
// CHECK: %6 = arith.xori %1, %5 : index
// CHECK: return %0 : tensor<?x?x3x2xf32>

// -----

func.func @indices_with_permuted_result(%a: tensor<30x4x6xf32>, %b: tensor<6x4xf32>) -> tensor<2x2x6x2x3x5xf32> {
  %e = tensor.empty() : tensor<4x6x30xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (k, i, j)>, affine_map<(i, j, k) -> (j, i)>, affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a, %b : tensor<30x4x6xf32>, tensor<6x4xf32>) outs(%e : tensor<4x6x30xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %i_index = linalg.index 0 : index
    %j_index = linalg.index 1 : index
    %j_mix = arith.xori %i_index, %j_index : index
    %k_index = linalg.index 2 : index
    %k_mix = arith.xori %j_mix, %k_index : index
    %int = arith.index_cast %k_mix : index to i32
    %position = arith.sitofp %int : i32 to f32
    %v0 = arith.subf %in0, %in1 : f32
    %v1 = arith.subf %v0, %position : f32
    linalg.yield %v1 : f32
  } -> tensor<4x6x30xf32>
  %wide = tensor.expand_shape %r [[0, 1], [2], [3, 4, 5]] output_shape [2, 2, 6, 2, 3, 5] : tensor<4x6x30xf32> into tensor<2x2x6x2x3x5xf32>
  return %wide : tensor<2x2x6x2x3x5xf32>
}

// CHECK-LABEL: func.func @indices_with_permuted_result(
// CHECK: %0 = tensor.empty() : tensor<4x6x30xf32>
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1, 2], [3, 4], [5]] output_shape [2, 3, 5, 2, 2, 6] : tensor<30x4x6xf32> into tensor<2x3x5x2x2x6xf32>
// CHECK: %expanded_0 = tensor.expand_shape %arg1 {{\[}}[0], [1, 2]] output_shape [6, 2, 2] : tensor<6x4xf32> into tensor<6x2x2xf32>
// CHECK: %expanded_1 = tensor.expand_shape %0 {{\[}}[0, 1], [2], [3, 4, 5]] output_shape [2, 2, 6, 2, 3, 5] : tensor<4x6x30xf32> into tensor<2x2x6x2x3x5xf32>
// CHECK: %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d3, d4, d5, d0, d1, d2)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d2, d0, d1)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2, d3, d4, d5)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%expanded, %expanded_0 : tensor<2x3x5x2x2x6xf32>, tensor<6x2x2xf32>) outs(%expanded_1 : tensor<2x2x6x2x3x5xf32>)
// CHECK: %2 = linalg.index 1 : index
// CHECK: %3 = linalg.index 0 : index
// CHECK: %4 = affine.apply affine_map<()[s0, s1] -> (s0 + s1 * 2)>()[%2, %3]
// CHECK: %5 = linalg.index 2 : index
// CHECK: %6 = arith.xori %4, %5 : index
// CHECK: %7 = linalg.index 4 : index
// CHECK: %8 = linalg.index 5 : index
// CHECK: %9 = linalg.index 3 : index
// CHECK: %10 = affine.apply affine_map<()[s0, s1, s2] -> (s0 * 5 + s1 * 15 + s2)>()[%7, %9, %8]
// CHECK: %11 = arith.xori %6, %10 : index
// CHECK: return %1 : tensor<2x2x6x2x3x5xf32>

// -----

// A loop that the reshaped input does not use keeps its size.
func.func @indices_with_broadcast_input(%a: tensor<5x3x?xf32>) -> tensor<7x15x?xf32> {
  %flat = tensor.collapse_shape %a [[0, 1], [2]] : tensor<5x3x?xf32> into tensor<15x?xf32>
  %c2 = arith.constant 2 : index
  %n = tensor.dim %a, %c2 : tensor<5x3x?xf32>
  %e = tensor.empty(%n) : tensor<7x15x?xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%flat : tensor<15x?xf32>) outs(%e : tensor<7x15x?xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %i_index = linalg.index 0 : index
    %j_index = linalg.index 1 : index
    %j_mix = arith.xori %i_index, %j_index : index
    %k_index = linalg.index 2 : index
    %k_mix = arith.xori %j_mix, %k_index : index
    %int = arith.index_cast %k_mix : index to i32
    %position = arith.sitofp %int : i32 to f32
    %v0 = arith.subf %in0, %position : f32
    linalg.yield %v0 : f32
  } -> tensor<7x15x?xf32>
  return %r : tensor<7x15x?xf32>
}

// CHECK-LABEL: func.func @indices_with_broadcast_input(
// CHECK: %dim = tensor.dim %arg0, %c2 : tensor<5x3x?xf32>
// CHECK: %0 = tensor.empty(%dim) : tensor<7x15x?xf32>
// CHECK: %dim_0 = tensor.dim %arg0, %c2 : tensor<5x3x?xf32>
// CHECK: %expanded = tensor.expand_shape %0 {{\[}}[0], [1, 2], [3]] output_shape [7, 5, 3, %dim_0] : tensor<7x15x?xf32> into tensor<7x5x3x?xf32>
// CHECK: %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<5x3x?xf32>) outs(%expanded : tensor<7x5x3x?xf32>)
// CHECK: %2 = linalg.index 0 : index
// CHECK: %3 = linalg.index 2 : index
// CHECK: %4 = linalg.index 1 : index
// CHECK: %5 = affine.apply affine_map<()[s0, s1] -> (s0 + s1 * 3)>()[%3, %4]
// CHECK: %6 = arith.xori %2, %5 : index
// CHECK: %7 = linalg.index 3 : index
// CHECK: %8 = arith.xori %6, %7 : index
// CHECK: %collapsed = tensor.collapse_shape %1 {{\[}}[0], [1, 2], [3]] : tensor<7x5x3x?xf32> into tensor<7x15x?xf32>
// CHECK: return %collapsed : tensor<7x15x?xf32>

// -----

func.func @expanded_result_with_projected_inputs(%a: tensor<?xf32>, %b: tensor<?xf32>, %e: tensor<?x?xf32>, %n: index, %m: index) -> tensor<?x6x?xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (j, i)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%e : tensor<?x?xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    linalg.yield %v0 : f32
  } -> tensor<?x?xf32>
  %wide = tensor.expand_shape %r [[0, 1], [2]] output_shape [%n, 6, %m] : tensor<?x?xf32> into tensor<?x6x?xf32>
  return %wide : tensor<?x6x?xf32>
}

// CHECK-LABEL: func.func @expanded_result_with_projected_inputs(
// CHECK: %expanded = tensor.expand_shape %arg1 {{\[}}[0, 1]] output_shape [%arg3, 6] : tensor<?xf32> into tensor<?x6xf32>
// CHECK: %expanded_0 = tensor.expand_shape %arg2 {{\[}}[0, 1], [2]] output_shape [%arg3, 6, %arg4] : tensor<?x?xf32> into tensor<?x6x?xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d1, d2, d0)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0, %expanded : tensor<?xf32>, tensor<?x6xf32>) outs(%expanded_0 : tensor<?x6x?xf32>)
// CHECK: return %0 : tensor<?x6x?xf32>

// -----

func.func @collapsed_input_of_reduction(%a: tensor<3x7x2xf32>, %e: tensor<21xf32>) -> tensor<21xf32> {
  %flat = tensor.collapse_shape %a [[0, 1], [2]] : tensor<3x7x2xf32> into tensor<21x2xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%flat : tensor<21x2xf32>) outs(%e : tensor<21xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<21xf32>
  return %r : tensor<21xf32>
}

// CHECK-LABEL: func.func @collapsed_input_of_reduction(
// CHECK: %expanded = tensor.expand_shape %arg1 {{\[}}[0, 1]] output_shape [3, 7] : tensor<21xf32> into tensor<3x7xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "reduction"]}
// CHECK-SAME:   ins(%arg0 : tensor<3x7x2xf32>) outs(%expanded : tensor<3x7xf32>)
// CHECK: %collapsed = tensor.collapse_shape %0 {{\[}}[0, 1]] : tensor<3x7xf32> into tensor<21xf32>
// CHECK: return %collapsed : tensor<21xf32>

// -----

func.func @two_dynamic_sizes_in_a_group(%a: tensor<?x?x?xf32>) -> tensor<?xf32> {
  %flat = tensor.collapse_shape %a [[0, 1, 2]] : tensor<?x?x?xf32> into tensor<?xf32>
  %c0 = arith.constant 0 : index
  %n = tensor.dim %flat, %c0 : tensor<?xf32>
  %e = tensor.empty(%n) : tensor<?xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%flat : tensor<?xf32>) outs(%e : tensor<?xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: func.func @two_dynamic_sizes_in_a_group(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1, 2]] : tensor<?x?x?xf32> into tensor<?xf32>
// CHECK: %dim = tensor.dim %collapsed, %c0 : tensor<?xf32>
// CHECK: %0 = tensor.empty(%dim) : tensor<?xf32>
// CHECK: %dim_0 = tensor.dim %arg0, %c0 : tensor<?x?x?xf32>
// CHECK: %dim_1 = tensor.dim %arg0, %c1 : tensor<?x?x?xf32>
// CHECK: %dim_2 = tensor.dim %arg0, %c2 : tensor<?x?x?xf32>
// CHECK: %expanded = tensor.expand_shape %0 {{\[}}[0, 1, 2]] output_shape [%dim_0, %dim_1, %dim_2] : tensor<?xf32> into tensor<?x?x?xf32>
// CHECK: %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<?x?x?xf32>) outs(%expanded : tensor<?x?x?xf32>)
// CHECK: %collapsed_3 = tensor.collapse_shape %1 {{\[}}[0, 1, 2]] : tensor<?x?x?xf32> into tensor<?xf32>
// CHECK: return %collapsed_3 : tensor<?xf32>

// -----

func.func @two_results_both_expanded(%a: tensor<?x?xf32>, %e: tensor<?x?xf32>, %f: tensor<?x?xf32>, %n: index, %m: index) -> (tensor<?x4x?xf32>, tensor<?x?x4xf32>) {
  %r, %t = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<?x?xf32>) outs(%e, %f : tensor<?x?xf32>, tensor<?x?xf32>) {
  ^bb0(%in0: f32, %out0: f32, %out1: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0, %in0 : f32, f32
  } -> (tensor<?x?xf32>, tensor<?x?xf32>)
  %wide = tensor.expand_shape %r [[0, 1], [2]] output_shape [%n, 4, %m] : tensor<?x?xf32> into tensor<?x4x?xf32>
  %other = tensor.expand_shape %t [[0], [1, 2]] output_shape [%m, %n, 4] : tensor<?x?xf32> into tensor<?x?x4xf32>
  return %wide, %other : tensor<?x4x?xf32>, tensor<?x?x4xf32>
}

// CHECK-LABEL: func.func @two_results_both_expanded(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1], [2]] output_shape [%arg3, 4, %arg4] : tensor<?x?xf32> into tensor<?x4x?xf32>
// CHECK: %expanded_0 = tensor.expand_shape %arg1 {{\[}}[0, 1], [2]] output_shape [%arg3, 4, %arg4] : tensor<?x?xf32> into tensor<?x4x?xf32>
// CHECK: %expanded_1 = tensor.expand_shape %arg2 {{\[}}[0], [1, 2]] output_shape [%arg4, %arg3, 4] : tensor<?x?xf32> into tensor<?x?x4xf32>
// CHECK: %0:2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d2, d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%expanded : tensor<?x4x?xf32>) outs(%expanded_0, %expanded_1 : tensor<?x4x?xf32>, tensor<?x?x4xf32>)
// CHECK: return %0#0, %0#1 : tensor<?x4x?xf32>, tensor<?x?x4xf32>

// -----

func.func @two_results_one_needs_no_reshape(%a: tensor<9xf32>, %e: tensor<9xf32>, %f: tensor<9x20xf32>) -> (tensor<9xf32>, tensor<9x4x1x5xf32>) {
  %r, %t = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<9xf32>) outs(%e, %f : tensor<9xf32>, tensor<9x20xf32>) {
  ^bb0(%in0: f32, %out0: f32, %out1: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0, %in0 : f32, f32
  } -> (tensor<9xf32>, tensor<9x20xf32>)
  %wide = tensor.expand_shape %t [[0], [1, 2, 3]] output_shape [9, 4, 1, 5] : tensor<9x20xf32> into tensor<9x4x1x5xf32>
  return %r, %wide : tensor<9xf32>, tensor<9x4x1x5xf32>
}

// CHECK-LABEL: func.func @two_results_one_needs_no_reshape(
// CHECK: %expanded = tensor.expand_shape %arg2 {{\[}}[0], [1, 2, 3]] output_shape [9, 4, 1, 5] : tensor<9x20xf32> into tensor<9x4x1x5xf32>
// CHECK: %0:2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0)>, affine_map<(d0, d1, d2, d3) -> (d0)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<9xf32>) outs(%arg1, %expanded : tensor<9xf32>, tensor<9x4x1x5xf32>)
// CHECK: return %0#0, %0#1 : tensor<9xf32>, tensor<9x4x1x5xf32>

// -----

func.func @two_results_one_collapsed_back(%a: tensor<6x4xf32>, %e: tensor<6x4xf32>, %f: tensor<4x6xf32>) -> (tensor<2x3x4xf32>, tensor<4x6xf32>) {
  %r, %t = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<6x4xf32>) outs(%e, %f : tensor<6x4xf32>, tensor<4x6xf32>) {
  ^bb0(%in0: f32, %out0: f32, %out1: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0, %in0 : f32, f32
  } -> (tensor<6x4xf32>, tensor<4x6xf32>)
  %wide = tensor.expand_shape %r [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xf32> into tensor<2x3x4xf32>
  return %wide, %t : tensor<2x3x4xf32>, tensor<4x6xf32>
}

// CHECK-LABEL: func.func @two_results_one_collapsed_back(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xf32> into tensor<2x3x4xf32>
// CHECK: %expanded_0 = tensor.expand_shape %arg1 {{\[}}[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xf32> into tensor<2x3x4xf32>
// CHECK: %expanded_1 = tensor.expand_shape %arg2 {{\[}}[0], [1, 2]] output_shape [4, 2, 3] : tensor<4x6xf32> into tensor<4x2x3xf32>
// CHECK: %0:2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d2, d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%expanded : tensor<2x3x4xf32>) outs(%expanded_0, %expanded_1 : tensor<2x3x4xf32>, tensor<4x2x3xf32>)
// CHECK: %collapsed = tensor.collapse_shape %0#1 {{\[}}[0], [1, 2]] : tensor<4x2x3xf32> into tensor<4x6xf32>
// CHECK: return %0#0, %collapsed : tensor<2x3x4xf32>, tensor<4x6xf32>

// -----

func.func @two_results_with_collapsed_input(%a: tensor<2x3x4xf32>, %e: tensor<4x6xf32>, %f: tensor<4xf32>) -> (tensor<4xf32>, tensor<4x6xf32>) {
  %flat = tensor.collapse_shape %a [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
  %r, %t = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (j, i)>],
      iterator_types = ["reduction", "parallel"]}
      ins(%flat : tensor<6x4xf32>) outs(%f, %e : tensor<4xf32>, tensor<4x6xf32>) {
  ^bb0(%in0: f32, %out0: f32, %out1: f32):
    %v0 = math.absf %in0 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum, %in0 : f32, f32
  } -> (tensor<4xf32>, tensor<4x6xf32>)
  return %r, %t : tensor<4xf32>, tensor<4x6xf32>
}

// CHECK-LABEL: func.func @two_results_with_collapsed_input(
// CHECK: %expanded = tensor.expand_shape %arg1 {{\[}}[0], [1, 2]] output_shape [4, 2, 3] : tensor<4x6xf32> into tensor<4x2x3xf32>
// CHECK: %0:2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d2, d0, d1)>],
// CHECK-SAME:   iterator_types = ["reduction", "reduction", "parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<2x3x4xf32>) outs(%arg2, %expanded : tensor<4xf32>, tensor<4x2x3xf32>)
// CHECK: %collapsed = tensor.collapse_shape %0#1 {{\[}}[0], [1, 2]] : tensor<4x2x3xf32> into tensor<4x6xf32>
// CHECK: return %0#0, %collapsed : tensor<4xf32>, tensor<4x6xf32>

// -----

func.func @expanded_result_of_contraction(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %e: tensor<?x?xf32>, %n: index, %m: index) -> tensor<3x?x?xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, k, j) -> (k, i)>, affine_map<(i, k, j) -> (k, j)>, affine_map<(i, k, j) -> (i, j)>],
      iterator_types = ["parallel", "reduction", "parallel"]}
      ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%e : tensor<?x?xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<?x?xf32>
  %wide = tensor.expand_shape %r [[0, 1], [2]] output_shape [3, %n, %m] : tensor<?x?xf32> into tensor<3x?x?xf32>
  return %wide : tensor<3x?x?xf32>
}

// CHECK-LABEL: func.func @expanded_result_of_contraction(
// CHECK: %dim = tensor.dim %arg0, %c0 : tensor<?x?xf32>
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0], [1, 2]] output_shape [%dim, 3, %arg3] : tensor<?x?xf32> into tensor<?x3x?xf32>
// CHECK: %expanded_0 = tensor.expand_shape %arg2 {{\[}}[0, 1], [2]] output_shape [3, %arg3, %arg4] : tensor<?x?xf32> into tensor<3x?x?xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d2, d0, d1)>, affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "reduction", "parallel"]}
// CHECK-SAME:   ins(%expanded, %arg1 : tensor<?x3x?xf32>, tensor<?x?xf32>) outs(%expanded_0 : tensor<3x?x?xf32>)
// CHECK: return %0 : tensor<3x?x?xf32>

// -----

func.func @reduction_loop_is_split(%a: tensor<?x2x?x5xf32>, %b: tensor<?x?xf32>, %e: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %flat = tensor.collapse_shape %a [[0, 1], [2, 3]] : tensor<?x2x?x5xf32> into tensor<?x?xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%flat, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%e : tensor<?x?xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @reduction_loop_is_split(
// CHECK: %dim = tensor.dim %arg0, %c0 : tensor<?x2x?x5xf32>
// CHECK: %dim_0 = tensor.dim %arg0, %c2 : tensor<?x2x?x5xf32>
// CHECK: %dim_1 = tensor.dim %arg1, %c0 : tensor<?x?xf32>
// CHECK: %expanded = tensor.expand_shape %arg1 {{\[}}[0], [1, 2]] output_shape [%dim_1, %dim_0, 5] : tensor<?x?xf32> into tensor<?x?x5xf32>
// CHECK: %expanded_2 = tensor.expand_shape %arg2 {{\[}}[0, 1], [2]] output_shape [%dim, 2, %dim_1] : tensor<?x?xf32> into tensor<?x2x?xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]}
// CHECK-SAME:   ins(%arg0, %expanded : tensor<?x2x?x5xf32>, tensor<?x?x5xf32>) outs(%expanded_2 : tensor<?x2x?xf32>)
// CHECK: %collapsed = tensor.collapse_shape %0 {{\[}}[0, 1], [2]] : tensor<?x2x?xf32> into tensor<?x?xf32>
// CHECK: return %collapsed : tensor<?x?xf32>

// -----

func.func @named_op_with_expanded_result(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %n: index, %m: index) -> tensor<?x3x?xf32> {
  %r = linalg.mul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%b : tensor<?x?xf32>) -> tensor<?x?xf32>
  %wide = tensor.expand_shape %r [[0, 1], [2]] output_shape [%n, 3, %m] : tensor<?x?xf32> into tensor<?x3x?xf32>
  return %wide : tensor<?x3x?xf32>
}

// CHECK-LABEL: func.func @named_op_with_expanded_result(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1], [2]] output_shape [%arg2, 3, %arg3] : tensor<?x?xf32> into tensor<?x3x?xf32>
// CHECK: %expanded_0 = tensor.expand_shape %arg1 {{\[}}[0, 1], [2]] output_shape [%arg2, 3, %arg3] : tensor<?x?xf32> into tensor<?x3x?xf32>
// CHECK: %expanded_1 = tensor.expand_shape %arg1 {{\[}}[0, 1], [2]] output_shape [%arg2, 3, %arg3] : tensor<?x?xf32> into tensor<?x3x?xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%expanded, %expanded_0 : tensor<?x3x?xf32>, tensor<?x3x?xf32>) outs(%expanded_1 : tensor<?x3x?xf32>)
// CHECK: return %0 : tensor<?x3x?xf32>

// -----

func.func @named_op_with_collapsed_input(%a: tensor<?x2x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %flat = tensor.collapse_shape %a [[0], [1, 2]] : tensor<?x2x?xf32> into tensor<?x?xf32>
  %r = linalg.sub ins(%b, %flat : tensor<?x?xf32>, tensor<?x?xf32>) outs(%b : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @named_op_with_collapsed_input(
// CHECK: %dim = tensor.dim %arg0, %c0 : tensor<?x2x?xf32>
// CHECK: %dim_0 = tensor.dim %arg0, %c2 : tensor<?x2x?xf32>
// CHECK: %expanded = tensor.expand_shape %arg1 {{\[}}[0], [1, 2]] output_shape [%dim, 2, %dim_0] : tensor<?x?xf32> into tensor<?x2x?xf32>
// CHECK: %expanded_1 = tensor.expand_shape %arg1 {{\[}}[0], [1, 2]] output_shape [%dim, 2, %dim_0] : tensor<?x?xf32> into tensor<?x2x?xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%expanded, %arg0 : tensor<?x2x?xf32>, tensor<?x2x?xf32>) outs(%expanded_1 : tensor<?x2x?xf32>)
// CHECK: %collapsed = tensor.collapse_shape %0 {{\[}}[0], [1, 2]] : tensor<?x2x?xf32> into tensor<?x?xf32>
// CHECK: return %collapsed : tensor<?x?xf32>

// -----

func.func @matmul_becomes_generic(%a: tensor<2x3x4xf32>, %b: tensor<4x5xf32>, %e: tensor<6x5xf32>) -> tensor<6x5xf32> {
  %flat = tensor.collapse_shape %a [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
  %r = linalg.matmul ins(%flat, %b : tensor<6x4xf32>, tensor<4x5xf32>) outs(%e : tensor<6x5xf32>) -> tensor<6x5xf32>
  return %r : tensor<6x5xf32>
}

// CHECK-LABEL: func.func @matmul_becomes_generic(
// CHECK: %expanded = tensor.expand_shape %arg2 {{\[}}[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xf32> into tensor<2x3x5xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
// CHECK-SAME:   ins(%arg0, %arg1 : tensor<2x3x4xf32>, tensor<4x5xf32>) outs(%expanded : tensor<2x3x5xf32>)
// CHECK: %collapsed = tensor.collapse_shape %0 {{\[}}[0, 1], [2]] : tensor<2x3x5xf32> into tensor<6x5xf32>
// CHECK: return %collapsed : tensor<6x5xf32>

// -----

func.func @copy_stays_named(%a: tensor<3x?x2xf32>, %e: tensor<?xf32>) -> tensor<?xf32> {
  %flat = tensor.collapse_shape %a [[0, 1, 2]] : tensor<3x?x2xf32> into tensor<?xf32>
  %r = linalg.copy ins(%flat : tensor<?xf32>) outs(%e : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: func.func @copy_stays_named(
// CHECK: %dim = tensor.dim %arg0, %c1 : tensor<3x?x2xf32>
// CHECK: %expanded = tensor.expand_shape %arg1 {{\[}}[0, 1, 2]] output_shape [3, %dim, 2] : tensor<?xf32> into tensor<3x?x2xf32>
// CHECK: %0 = linalg.copy ins(%arg0 : tensor<3x?x2xf32>) outs(%expanded : tensor<3x?x2xf32>) -> tensor<3x?x2xf32>
// CHECK: %collapsed = tensor.collapse_shape %0 {{\[}}[0, 1, 2]] : tensor<3x?x2xf32> into tensor<?xf32>
// CHECK: return %collapsed : tensor<?xf32>

// -----

func.func @fill_stays_named(%s: f32, %e: tensor<10xf32>) -> tensor<5x2xf32> {
  %r = linalg.fill ins(%s : f32) outs(%e : tensor<10xf32>) -> tensor<10xf32>
  %wide = tensor.expand_shape %r [[0, 1]] output_shape [5, 2] : tensor<10xf32> into tensor<5x2xf32>
  return %wide : tensor<5x2xf32>
}

// CHECK-LABEL: func.func @fill_stays_named(
// CHECK: %expanded = tensor.expand_shape %arg1 {{\[}}[0, 1]] output_shape [5, 2] : tensor<10xf32> into tensor<5x2xf32>
// CHECK: %0 = linalg.fill ins(%arg0 : f32) outs(%expanded : tensor<5x2xf32>) -> tensor<5x2xf32>
// CHECK: return %0 : tensor<5x2xf32>

// -----

func.func @size_is_moved_up(%a: tensor<?xf32>, %b: tensor<?x?xf32>) -> tensor<?x3xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<?xf32>) outs(%a : tensor<?xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<?xf32>
  %c1 = arith.constant 1 : index
  %n = tensor.dim %b, %c1 : tensor<?x?xf32>
  %twice = arith.addi %n, %n : index
  %wide = tensor.expand_shape %r [[0, 1]] output_shape [%twice, 3] : tensor<?xf32> into tensor<?x3xf32>
  return %wide : tensor<?x3xf32>
}

// CHECK-LABEL: func.func @size_is_moved_up(
// CHECK: %dim = tensor.dim %arg1, %c1 : tensor<?x?xf32>
// CHECK: %0 = arith.addi %dim, %dim : index
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1]] output_shape [%0, 3] : tensor<?xf32> into tensor<?x3xf32>
// CHECK: %expanded_0 = tensor.expand_shape %arg0 {{\[}}[0, 1]] output_shape [%0, 3] : tensor<?xf32> into tensor<?x3xf32>
// CHECK: %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%expanded : tensor<?x3xf32>) outs(%expanded_0 : tensor<?x3xf32>)
// CHECK: return %1 : tensor<?x3xf32>

// -----

func.func @no_fusion_when_size_needs_the_result(%a: tensor<?xf32>) -> tensor<?x1xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<?xf32>) outs(%a : tensor<?xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<?xf32>
  %c0 = arith.constant 0 : index
  %n = tensor.dim %r, %c0 : tensor<?xf32>
  %wide = tensor.expand_shape %r [[0, 1]] output_shape [%n, 1] : tensor<?xf32> into tensor<?x1xf32>
  return %wide : tensor<?x1xf32>
}

// CHECK-LABEL: func.func @no_fusion_when_size_needs_the_result(
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<?xf32>) outs(%arg0 : tensor<?xf32>)
// CHECK: %dim = tensor.dim %0, %c0 : tensor<?xf32>
// CHECK: %expanded = tensor.expand_shape %0 {{\[}}[0, 1]] output_shape [%dim, 1] : tensor<?xf32> into tensor<?x1xf32>
// CHECK: return %expanded : tensor<?x1xf32>

// -----

func.func @no_fusion_when_size_may_divide_by_zero(%a: tensor<?xf32>, %n: index, %m: index) -> tensor<?x?xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<?xf32>) outs(%a : tensor<?xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<?xf32>
  %q = arith.divui %n, %m : index
  %wide = tensor.expand_shape %r [[0, 1]] output_shape [%q, %m] : tensor<?xf32> into tensor<?x?xf32>
  return %wide : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @no_fusion_when_size_may_divide_by_zero(
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<?xf32>) outs(%arg0 : tensor<?xf32>)
// CHECK: %1 = arith.divui %arg1, %arg2 : index
// CHECK: %expanded = tensor.expand_shape %0 {{\[}}[0, 1]] output_shape [%1, %arg2] : tensor<?xf32> into tensor<?x?xf32>
// CHECK: return %expanded : tensor<?x?xf32>

// -----

func.func @broadcast_becomes_generic(%a: tensor<2x3xf32>, %e: tensor<6x5xf32>) -> tensor<6x5xf32> {
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %r = linalg.broadcast ins(%flat : tensor<6xf32>) outs(%e : tensor<6x5xf32>) dimensions = [1]
  return %r : tensor<6x5xf32>
}

// CHECK-LABEL: func.func @broadcast_becomes_generic(
// CHECK: %expanded = tensor.expand_shape %arg1 {{\[}}[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xf32> into tensor<2x3x5xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<2x3xf32>) outs(%expanded : tensor<2x3x5xf32>)
// CHECK: %collapsed = tensor.collapse_shape %0 {{\[}}[0, 1], [2]] : tensor<2x3x5xf32> into tensor<6x5xf32>
// CHECK: return %collapsed : tensor<6x5xf32>

// -----

func.func @reduce_becomes_generic(%a: tensor<6x5xf32>, %e: tensor<6xf32>) -> tensor<2x3xf32> {
  %r = linalg.reduce { arith.addf } ins(%a : tensor<6x5xf32>) outs(%e : tensor<6xf32>) dimensions = [1]
  %wide = tensor.expand_shape %r [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  return %wide : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @reduce_becomes_generic(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xf32> into tensor<2x3x5xf32>
// CHECK: %expanded_0 = tensor.expand_shape %arg1 {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "reduction"]}
// CHECK-SAME:   ins(%expanded : tensor<2x3x5xf32>) outs(%expanded_0 : tensor<2x3xf32>)
// CHECK: return %0 : tensor<2x3xf32>

// -----

func.func @map_becomes_generic(%a: tensor<6xf32>, %e: tensor<6xf32>) -> tensor<2x3xf32> {
  %r = linalg.map { math.exp } ins(%a : tensor<6xf32>) outs(%e : tensor<6xf32>)
  %wide = tensor.expand_shape %r [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  return %wide : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @map_becomes_generic(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
// CHECK: %expanded_0 = tensor.expand_shape %arg1 {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%expanded : tensor<2x3xf32>) outs(%expanded_0 : tensor<2x3xf32>)
// CHECK: return %0 : tensor<2x3xf32>

// -----

func.func @no_fusion_when_size_is_in_a_loop(%a: tensor<?xf32>, %n: index) {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<?xf32>) outs(%a : tensor<?xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<?xf32>
  scf.for %i = %n to %n step %n {
    %wide = tensor.expand_shape %r [[0, 1]] output_shape [%i, %n] : tensor<?xf32> into tensor<?x?xf32>
    "other.use"(%wide) : (tensor<?x?xf32>) -> ()
  }
  return
}

// CHECK-LABEL: func.func @no_fusion_when_size_is_in_a_loop(
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<?xf32>) outs(%arg0 : tensor<?xf32>)
// CHECK: %expanded = tensor.expand_shape %0 {{\[}}[0, 1]] output_shape [%arg2, %arg1] : tensor<?xf32> into tensor<?x?xf32>
// CHECK: return

// -----

func.func @no_fusion_with_window(%a: tensor<2x4xf32>, %w: tensor<3xf32>, %e: tensor<6xf32>) -> tensor<6xf32> {
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<2x4xf32> into tensor<8xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%flat, %w : tensor<8xf32>, tensor<3xf32>) outs(%e : tensor<6xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// CHECK-LABEL: func.func @no_fusion_with_window(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<2x4xf32> into tensor<8xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0 + d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel", "reduction"]}
// CHECK-SAME:   ins(%collapsed, %arg1 : tensor<8xf32>, tensor<3xf32>) outs(%arg2 : tensor<6xf32>)
// CHECK: return %0 : tensor<6xf32>

// -----

func.func @no_fusion_with_rank_zero(%a: tensor<1x1xf32>, %e: tensor<4xf32>) -> tensor<4xf32> {
  %flat = tensor.collapse_shape %a [] : tensor<1x1xf32> into tensor<f32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%flat : tensor<f32>) outs(%e : tensor<4xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func.func @no_fusion_with_rank_zero(
// CHECK: %collapsed = tensor.collapse_shape %arg0 [] : tensor<1x1xf32> into tensor<f32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%collapsed : tensor<f32>) outs(%arg1 : tensor<4xf32>)
// CHECK: return %0 : tensor<4xf32>

// -----

func.func @no_fusion_with_collapsed_init(%a: tensor<6xf32>, %e: tensor<2x3xf32>) -> tensor<6xf32> {
  %flat = tensor.collapse_shape %e [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<6xf32>) outs(%flat : tensor<6xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// CHECK-LABEL: func.func @no_fusion_with_collapsed_init(
// CHECK: %collapsed = tensor.collapse_shape %arg1 {{\[}}[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<6xf32>) outs(%collapsed : tensor<6xf32>)
// CHECK: return %0 : tensor<6xf32>

// -----

// mlir-opt fails to converge here.
func.func @no_fusion_of_dynamic_with_static(%a: tensor<?x3xf32>, %e: tensor<6xf32>) -> tensor<6xf32> {
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<?x3xf32> into tensor<?xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%flat : tensor<?xf32>) outs(%e : tensor<6xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// CHECK-LABEL: func.func @no_fusion_of_dynamic_with_static(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<?x3xf32> into tensor<?xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%collapsed : tensor<?xf32>) outs(%arg1 : tensor<6xf32>)
// CHECK: return %0 : tensor<6xf32>
