// RUN: linopt %s --test-linalg-elementwise-fusion-patterns=fuse-with-reshape-by-collapsing --split-input-file --mlir-print-local-scope | filecheck %s

// Reshapes fused into generics and pads by merging loops.

func.func @expanded_input(%a: tensor<6x5x8xf32>, %b: tensor<2x3xf32>, %c: tensor<5x4x2xf32>, %e: tensor<2x3x5x4x2xf32>) -> (tensor<2x3x5x4x2xf32>, tensor<2x3x5x4x2xf32>) {
  %wide = tensor.expand_shape %a [[0, 1], [2], [3, 4]] output_shape [2, 3, 5, 4, 2] : tensor<6x5x8xf32> into tensor<2x3x5x4x2xf32>
  %r, %t = linalg.generic {
      indexing_maps = [affine_map<(i, j, k, l, m) -> (i, j, k, l, m)>, affine_map<(i, j, k, l, m) -> (i, j)>, affine_map<(i, j, k, l, m) -> (k, l, m)>, affine_map<(i, j, k, l, m) -> (i, j, k, l, m)>, affine_map<(i, j, k, l, m) -> (i, j, k, l, m)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]}
      ins(%wide, %b, %c : tensor<2x3x5x4x2xf32>, tensor<2x3xf32>, tensor<5x4x2xf32>) outs(%e, %e : tensor<2x3x5x4x2xf32>, tensor<2x3x5x4x2xf32>) {
  ^bb0(%in0: f32, %in1: f32, %in2: f32, %out0: f32, %out1: f32):
    %v0 = arith.subf %in0, %in1 : f32
    %v1 = arith.subf %v0, %in2 : f32
    linalg.yield %v1, %in0 : f32, f32
  } -> (tensor<2x3x5x4x2xf32>, tensor<2x3x5x4x2xf32>)
  return %r, %t : tensor<2x3x5x4x2xf32>, tensor<2x3x5x4x2xf32>
}

// CHECK-LABEL: func.func @expanded_input(
// CHECK: %collapsed = tensor.collapse_shape %arg1 {{\[}}[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
// CHECK: %collapsed_0 = tensor.collapse_shape %arg2 {{\[}}[0], [1, 2]] : tensor<5x4x2xf32> into tensor<5x8xf32>
// CHECK: %collapsed_1 = tensor.collapse_shape %arg3 {{\[}}[0, 1], [2], [3, 4]] : tensor<2x3x5x4x2xf32> into tensor<6x5x8xf32>
// CHECK: %collapsed_2 = tensor.collapse_shape %arg3 {{\[}}[0, 1], [2], [3, 4]] : tensor<2x3x5x4x2xf32> into tensor<6x5x8xf32>
// CHECK: %0:2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0, %collapsed, %collapsed_0 : tensor<6x5x8xf32>, tensor<6xf32>, tensor<5x8xf32>) outs(%collapsed_1, %collapsed_2 : tensor<6x5x8xf32>, tensor<6x5x8xf32>)
// CHECK: %expanded = tensor.expand_shape %0#0 {{\[}}[0, 1], [2], [3, 4]] output_shape [2, 3, 5, 4, 2] : tensor<6x5x8xf32> into tensor<2x3x5x4x2xf32>
// CHECK: %expanded_3 = tensor.expand_shape %0#1 {{\[}}[0, 1], [2], [3, 4]] output_shape [2, 3, 5, 4, 2] : tensor<6x5x8xf32> into tensor<2x3x5x4x2xf32>
// CHECK: return %expanded, %expanded_3 : tensor<2x3x5x4x2xf32>, tensor<2x3x5x4x2xf32>

// -----

func.func @expanded_input_with_indices(%a: tensor<30x7xf32>, %e: tensor<2x3x5x7xf32>) -> tensor<2x3x5x7xf32> {
  %wide = tensor.expand_shape %a [[0, 1, 2], [3]] output_shape [2, 3, 5, 7] : tensor<30x7xf32> into tensor<2x3x5x7xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k, l) -> (i, j, k, l)>, affine_map<(i, j, k, l) -> (i, j, k, l)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%wide : tensor<2x3x5x7xf32>) outs(%e : tensor<2x3x5x7xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %i_index = linalg.index 0 : index
    %j_index = linalg.index 1 : index
    %j_mix = arith.xori %i_index, %j_index : index
    %k_index = linalg.index 2 : index
    %k_mix = arith.xori %j_mix, %k_index : index
    %l_index = linalg.index 3 : index
    %l_mix = arith.xori %k_mix, %l_index : index
    %int = arith.index_cast %l_mix : index to i32
    %position = arith.sitofp %int : i32 to f32
    %v0 = arith.subf %in0, %position : f32
    linalg.yield %v0 : f32
  } -> tensor<2x3x5x7xf32>
  return %r : tensor<2x3x5x7xf32>
}

// CHECK-LABEL: func.func @expanded_input_with_indices(
// CHECK: %collapsed = tensor.collapse_shape %arg1 {{\[}}[0, 1, 2], [3]] : tensor<2x3x5x7xf32> into tensor<30x7xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<30x7xf32>) outs(%collapsed : tensor<30x7xf32>)
// CHECK: %1 = linalg.index 0 : index
// CHECK: %2 = arith.remsi %1, %c5 : index
// CHECK: %3 = arith.divsi %1, %c5 : index
// CHECK: %4 = arith.remsi %3, %c3 : index
// CHECK: %5 = arith.divsi %3, %c3 : index
// CHECK: %6 = linalg.index 1 : index
// CHECK: %7 = arith.xori %5, %4 : index
// CHECK: %8 = arith.xori %7, %2 : index
// CHECK: %9 = arith.xori %8, %6 : index
// CHECK: %expanded = tensor.expand_shape %0 {{\[}}[0, 1, 2], [3]] output_shape [2, 3, 5, 7] : tensor<30x7xf32> into tensor<2x3x5x7xf32>
// CHECK: return %expanded : tensor<2x3x5x7xf32>

// -----

func.func @expanded_input_in_another_order(%a: tensor<6x5x8xf32>, %e: tensor<4x2x5x2x3xf32>) -> tensor<4x2x5x2x3xf32> {
  %wide = tensor.expand_shape %a [[0, 1], [2], [3, 4]] output_shape [2, 3, 5, 4, 2] : tensor<6x5x8xf32> into tensor<2x3x5x4x2xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k, l, m) -> (m, j, k, l, i)>, affine_map<(i, j, k, l, m) -> (l, i, k, m, j)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]}
      ins(%wide : tensor<2x3x5x4x2xf32>) outs(%e : tensor<4x2x5x2x3xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<4x2x5x2x3xf32>
  return %r : tensor<4x2x5x2x3xf32>
}

// CHECK-LABEL: func.func @expanded_input_in_another_order(
// CHECK: %collapsed = tensor.collapse_shape %arg1 {{\[}}[0, 1], [2], [3, 4]] : tensor<4x2x5x2x3xf32> into tensor<8x5x6xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0, d1)>, affine_map<(d0, d1, d2) -> (d1, d0, d2)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<6x5x8xf32>) outs(%collapsed : tensor<8x5x6xf32>)
// CHECK: %expanded = tensor.expand_shape %0 {{\[}}[0, 1], [2], [3, 4]] output_shape [4, 2, 5, 2, 3] : tensor<8x5x6xf32> into tensor<4x2x5x2x3xf32>
// CHECK: return %expanded : tensor<4x2x5x2x3xf32>

// -----

func.func @expanded_input_dynamic(%a: tensor<?x?xf32>, %e: tensor<?x3x?xf32>, %n: index, %m: index) -> tensor<?x3x?xf32> {
  %wide = tensor.expand_shape %a [[0, 1], [2]] output_shape [%n, 3, %m] : tensor<?x?xf32> into tensor<?x3x?xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%wide : tensor<?x3x?xf32>) outs(%e : tensor<?x3x?xf32>) {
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
  } -> tensor<?x3x?xf32>
  return %r : tensor<?x3x?xf32>
}

// CHECK-LABEL: func.func @expanded_input_dynamic(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1], [2]] output_shape [%arg2, 3, %arg3] : tensor<?x?xf32> into tensor<?x3x?xf32>
// CHECK: %dim = tensor.dim %expanded, %c0 : tensor<?x3x?xf32>
// CHECK: %dim_0 = tensor.dim %expanded, %c2 : tensor<?x3x?xf32>
// CHECK: %collapsed = tensor.collapse_shape %arg1 {{\[}}[0, 1], [2]] : tensor<?x3x?xf32> into tensor<?x?xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<?x?xf32>) outs(%collapsed : tensor<?x?xf32>)
// CHECK: %1 = linalg.index 0 : index
// CHECK: %2 = arith.remsi %1, %c3 : index
// CHECK: %3 = arith.divsi %1, %c3 : index
// CHECK: %4 = linalg.index 1 : index
// CHECK: %5 = arith.xori %3, %2 : index
// CHECK: %6 = arith.xori %5, %4 : index
// CHECK: %expanded_1 = tensor.expand_shape %0 {{\[}}[0, 1], [2]] output_shape [%dim, 3, %dim_0] : tensor<?x?xf32> into tensor<?x3x?xf32>
// CHECK: return %expanded_1 : tensor<?x3x?xf32>

// -----

func.func @two_dynamic_sizes_in_a_group(%a: tensor<?xf32>, %n: index, %m: index) -> tensor<?x?xf32> {
  %wide = tensor.expand_shape %a [[0, 1]] output_shape [%n, %m] : tensor<?xf32> into tensor<?x?xf32>
  %e = tensor.empty(%n, %m) : tensor<?x?xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%wide : tensor<?x?xf32>) outs(%e : tensor<?x?xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @two_dynamic_sizes_in_a_group(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1]] output_shape [%arg1, %arg2] : tensor<?xf32> into tensor<?x?xf32>
// CHECK: %0 = tensor.empty(%arg1, %arg2) : tensor<?x?xf32>
// CHECK: %dim = tensor.dim %expanded, %c0 : tensor<?x?xf32>
// CHECK: %dim_0 = tensor.dim %expanded, %c1 : tensor<?x?xf32>
// CHECK: %collapsed = tensor.collapse_shape %0 {{\[}}[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
// CHECK: %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<?xf32>) outs(%collapsed : tensor<?xf32>)
// CHECK: %expanded_1 = tensor.expand_shape %1 {{\[}}[0, 1]] output_shape [%dim, %dim_0] : tensor<?xf32> into tensor<?x?xf32>
// CHECK: return %expanded_1 : tensor<?x?xf32>

// -----

func.func @reduction_loops_merge(%a: tensor<?x3xf32>, %e: tensor<3xf32>, %n: index) -> tensor<3xf32> {
  %wide = tensor.expand_shape %a [[0, 1], [2]] output_shape [4, %n, 3] : tensor<?x3xf32> into tensor<4x?x3xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (k)>],
      iterator_types = ["reduction", "reduction", "parallel"]}
      ins(%wide : tensor<4x?x3xf32>) outs(%e : tensor<3xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// CHECK-LABEL: func.func @reduction_loops_merge(
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>],
// CHECK-SAME:   iterator_types = ["reduction", "parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<?x3xf32>) outs(%arg1 : tensor<3xf32>)
// CHECK: return %0 : tensor<3xf32>

// -----

func.func @no_fusion_when_a_map_has_part_of_the_run(%a: tensor<6x4xf32>, %b: tensor<3xf32>, %e: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %wide = tensor.expand_shape %a [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xf32> into tensor<2x3x4xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (j)>, affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%wide, %b : tensor<2x3x4xf32>, tensor<3xf32>) outs(%e : tensor<2x3x4xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    linalg.yield %v0 : f32
  } -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}

// CHECK-LABEL: func.func @no_fusion_when_a_map_has_part_of_the_run(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xf32> into tensor<2x3x4xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%expanded, %arg1 : tensor<2x3x4xf32>, tensor<3xf32>) outs(%arg2 : tensor<2x3x4xf32>)
// CHECK: return %0 : tensor<2x3x4xf32>

// -----

func.func @no_fusion_when_a_map_reorders_the_run(%a: tensor<6xf32>, %e: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %wide = tensor.expand_shape %a [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%wide : tensor<2x3xf32>) outs(%e : tensor<3x2xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}

// CHECK-LABEL: func.func @no_fusion_when_a_map_reorders_the_run(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1, d0)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%expanded : tensor<2x3xf32>) outs(%arg1 : tensor<3x2xf32>)
// CHECK: return %0 : tensor<3x2xf32>

// -----

func.func @no_fusion_of_parallel_with_reduction(%a: tensor<6xf32>, %e: tensor<2xf32>) -> tensor<2xf32> {
  %wide = tensor.expand_shape %a [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%wide : tensor<2x3xf32>) outs(%e : tensor<2xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// CHECK-LABEL: func.func @no_fusion_of_parallel_with_reduction(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel", "reduction"]}
// CHECK-SAME:   ins(%expanded : tensor<2x3xf32>) outs(%arg1 : tensor<2xf32>)
// CHECK: return %0 : tensor<2xf32>

// -----

func.func @two_expanded_inputs(%a: tensor<6xf32>, %b: tensor<20xf32>, %e: tensor<2x3x4x5xf32>) -> tensor<2x3x4x5xf32> {
  %x = tensor.expand_shape %a [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  %y = tensor.expand_shape %b [[0, 1]] output_shape [4, 5] : tensor<20xf32> into tensor<4x5xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k, l) -> (i, j)>, affine_map<(i, j, k, l) -> (k, l)>, affine_map<(i, j, k, l) -> (i, j, k, l)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%x, %y : tensor<2x3xf32>, tensor<4x5xf32>) outs(%e : tensor<2x3x4x5xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    linalg.yield %v0 : f32
  } -> tensor<2x3x4x5xf32>
  return %r : tensor<2x3x4x5xf32>
}

// CHECK-LABEL: func.func @two_expanded_inputs(
// CHECK: %collapsed = tensor.collapse_shape %arg2 {{\[}}[0, 1], [2], [3]] : tensor<2x3x4x5xf32> into tensor<6x4x5xf32>
// CHECK: %collapsed_0 = tensor.collapse_shape %collapsed {{\[}}[0], [1, 2]] : tensor<6x4x5xf32> into tensor<6x20xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0, %arg1 : tensor<6xf32>, tensor<20xf32>) outs(%collapsed_0 : tensor<6x20xf32>)
// CHECK: %expanded = tensor.expand_shape %0 {{\[}}[0], [1, 2]] output_shape [6, 4, 5] : tensor<6x20xf32> into tensor<6x4x5xf32>
// CHECK: %expanded_1 = tensor.expand_shape %expanded {{\[}}[0, 1], [2], [3]] output_shape [2, 3, 4, 5] : tensor<6x4x5xf32> into tensor<2x3x4x5xf32>
// CHECK: return %expanded_1 : tensor<2x3x4x5xf32>

// -----

func.func @no_fusion_with_rank_zero(%a: tensor<f32>, %e: tensor<1xf32>) -> tensor<1xf32> {
  %wide = tensor.expand_shape %a [] output_shape [1] : tensor<f32> into tensor<1xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%wide : tensor<1xf32>) outs(%e : tensor<1xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<1xf32>
  return %r : tensor<1xf32>
}

// CHECK-LABEL: func.func @no_fusion_with_rank_zero(
// CHECK: %expanded = tensor.expand_shape %arg0 [] output_shape [1] : tensor<f32> into tensor<1xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%expanded : tensor<1xf32>) outs(%arg1 : tensor<1xf32>)
// CHECK: return %0 : tensor<1xf32>

// -----

func.func @only_one_group_merges(%a: tensor<?x6xf32>, %b: tensor<3x2xf32>, %n: index, %e: tensor<?x4x2x3xf32>) -> tensor<?x4x2x3xf32> {
  %wide = tensor.expand_shape %a [[0, 1], [2, 3]] output_shape [%n, 4, 2, 3] : tensor<?x6xf32> into tensor<?x4x2x3xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k, l) -> (i, j, k, l)>, affine_map<(i, j, k, l) -> (l, k)>, affine_map<(i, j, k, l) -> (i, j, k, l)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%wide, %b : tensor<?x4x2x3xf32>, tensor<3x2xf32>) outs(%e : tensor<?x4x2x3xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    linalg.yield %v0 : f32
  } -> tensor<?x4x2x3xf32>
  return %r : tensor<?x4x2x3xf32>
}

// CHECK-LABEL: func.func @only_one_group_merges(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1], [2, 3]] output_shape [%arg2, 4, 2, 3] : tensor<?x6xf32> into tensor<?x4x2x3xf32>
// CHECK: %dim = tensor.dim %expanded, %c0 : tensor<?x4x2x3xf32>
// CHECK: %collapsed = tensor.collapse_shape %expanded {{\[}}[0, 1], [2], [3]] : tensor<?x4x2x3xf32> into tensor<?x2x3xf32>
// CHECK: %collapsed_0 = tensor.collapse_shape %arg3 {{\[}}[0, 1], [2], [3]] : tensor<?x4x2x3xf32> into tensor<?x2x3xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%collapsed, %arg1 : tensor<?x2x3xf32>, tensor<3x2xf32>) outs(%collapsed_0 : tensor<?x2x3xf32>)
// CHECK: %expanded_1 = tensor.expand_shape %0 {{\[}}[0, 1], [2], [3]] output_shape [%dim, 4, 2, 3] : tensor<?x2x3xf32> into tensor<?x4x2x3xf32>
// CHECK: return %expanded_1 : tensor<?x4x2x3xf32>

// -----

func.func @loops_apart_merge(%a: tensor<6x5xf32>, %e: tensor<5x2x3xf32>) -> tensor<5x2x3xf32> {
  %wide = tensor.expand_shape %a [[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xf32> into tensor<2x3x5xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k, j)>, affine_map<(i, j, k) -> (j, i, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%wide : tensor<2x3x5xf32>) outs(%e : tensor<5x2x3xf32>) {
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
  } -> tensor<5x2x3xf32>
  return %r : tensor<5x2x3xf32>
}

// CHECK-LABEL: func.func @loops_apart_merge(
// CHECK: %collapsed = tensor.collapse_shape %arg1 {{\[}}[0], [1, 2]] : tensor<5x2x3xf32> into tensor<5x6xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1, d0)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<6x5xf32>) outs(%collapsed : tensor<5x6xf32>)
// CHECK: %1 = linalg.index 0 : index
// CHECK: %2 = arith.remsi %1, %c3 : index
// CHECK: %3 = arith.divsi %1, %c3 : index
// CHECK: %4 = linalg.index 1 : index
// CHECK: %5 = arith.xori %3, %4 : index
// CHECK: %6 = arith.xori %5, %2 : index
// CHECK: %expanded = tensor.expand_shape %0 {{\[}}[0], [1, 2]] output_shape [5, 2, 3] : tensor<5x6xf32> into tensor<5x2x3xf32>
// CHECK: return %expanded : tensor<5x2x3xf32>

// -----

// Merging i and k across j would reorder the sum.
func.func @no_fusion_of_reductions_apart(%a: tensor<6x5xf32>, %e: tensor<f32>) -> tensor<f32> {
  %wide = tensor.expand_shape %a [[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xf32> into tensor<2x3x5xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k, j)>, affine_map<(i, j, k) -> ()>],
      iterator_types = ["reduction", "reduction", "reduction"]}
      ins(%wide : tensor<2x3x5xf32>) outs(%e : tensor<f32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}

// CHECK-LABEL: func.func @no_fusion_of_reductions_apart(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xf32> into tensor<2x3x5xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2, d1)>, affine_map<(d0, d1, d2) -> ()>],
// CHECK-SAME:   iterator_types = ["reduction", "reduction", "reduction"]}
// CHECK-SAME:   ins(%expanded : tensor<2x3x5xf32>) outs(%arg1 : tensor<f32>)
// CHECK: return %0 : tensor<f32>

// -----

func.func @collapsed_result(%a: tensor<2x3x5x4x2xf32>, %b: tensor<4x2xf32>, %e: tensor<2x3x5x4x2xf32>) -> (tensor<6x5x8xf32>, tensor<6x5x8xf32>) {
  %r, %t = linalg.generic {
      indexing_maps = [affine_map<(i, j, k, l, m) -> (i, j, k, l, m)>, affine_map<(i, j, k, l, m) -> (l, m)>, affine_map<(i, j, k, l, m) -> (i, j, k, l, m)>, affine_map<(i, j, k, l, m) -> (i, j, k, l, m)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]}
      ins(%a, %b : tensor<2x3x5x4x2xf32>, tensor<4x2xf32>) outs(%e, %e : tensor<2x3x5x4x2xf32>, tensor<2x3x5x4x2xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32, %out1: f32):
    %v0 = arith.subf %in0, %in1 : f32
    linalg.yield %v0, %in0 : f32, f32
  } -> (tensor<2x3x5x4x2xf32>, tensor<2x3x5x4x2xf32>)
  %flat = tensor.collapse_shape %r [[0, 1], [2], [3, 4]] : tensor<2x3x5x4x2xf32> into tensor<6x5x8xf32>
  %other = tensor.collapse_shape %t [[0, 1], [2], [3, 4]] : tensor<2x3x5x4x2xf32> into tensor<6x5x8xf32>
  return %flat, %other : tensor<6x5x8xf32>, tensor<6x5x8xf32>
}

// CHECK-LABEL: func.func @collapsed_result(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1], [2], [3, 4]] : tensor<2x3x5x4x2xf32> into tensor<6x5x8xf32>
// CHECK: %collapsed_0 = tensor.collapse_shape %arg1 {{\[}}[0, 1]] : tensor<4x2xf32> into tensor<8xf32>
// CHECK: %collapsed_1 = tensor.collapse_shape %arg2 {{\[}}[0, 1], [2], [3, 4]] : tensor<2x3x5x4x2xf32> into tensor<6x5x8xf32>
// CHECK: %collapsed_2 = tensor.collapse_shape %arg2 {{\[}}[0, 1], [2], [3, 4]] : tensor<2x3x5x4x2xf32> into tensor<6x5x8xf32>
// CHECK: %0:2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%collapsed, %collapsed_0 : tensor<6x5x8xf32>, tensor<8xf32>) outs(%collapsed_1, %collapsed_2 : tensor<6x5x8xf32>, tensor<6x5x8xf32>)
// CHECK: return %0#0, %0#1 : tensor<6x5x8xf32>, tensor<6x5x8xf32>

// -----

func.func @collapsed_result_with_indices(%e: tensor<2x3x5xf32>) -> tensor<2x15xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      outs(%e : tensor<2x3x5xf32>) {
  ^bb0(%out0: f32):
    %i_index = linalg.index 0 : index
    %j_index = linalg.index 1 : index
    %j_mix = arith.xori %i_index, %j_index : index
    %k_index = linalg.index 2 : index
    %k_mix = arith.xori %j_mix, %k_index : index
    %int = arith.index_cast %k_mix : index to i32
    %position = arith.sitofp %int : i32 to f32
    %v0 = math.absf %position : f32
    linalg.yield %v0 : f32
  } -> tensor<2x3x5xf32>
  %flat = tensor.collapse_shape %r [[0], [1, 2]] : tensor<2x3x5xf32> into tensor<2x15xf32>
  return %flat : tensor<2x15xf32>
}

// CHECK-LABEL: func.func @collapsed_result_with_indices(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0], [1, 2]] : tensor<2x3x5xf32> into tensor<2x15xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]} outs(%collapsed : tensor<2x15xf32>)
// CHECK: %1 = linalg.index 0 : index
// CHECK: %2 = linalg.index 1 : index
// CHECK: %3 = arith.remsi %2, %c5 : index
// CHECK: %4 = arith.divsi %2, %c5 : index
// CHECK: %5 = arith.xori %1, %4 : index
// CHECK: %6 = arith.xori %5, %3 : index
// CHECK: return %0 : tensor<2x15xf32>

// -----

func.func @collapsed_result_in_another_order(%a: tensor<5x2x3xf32>, %e: tensor<2x3x5xf32>) -> tensor<6x5xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (j, k, i)>, affine_map<(i, j, k) -> (k, i, j)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a : tensor<5x2x3xf32>) outs(%e : tensor<2x3x5xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<2x3x5xf32>
  %flat = tensor.collapse_shape %r [[0, 1], [2]] : tensor<2x3x5xf32> into tensor<6x5xf32>
  return %flat : tensor<6x5xf32>
}

// CHECK-LABEL: func.func @collapsed_result_in_another_order(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0], [1, 2]] : tensor<5x2x3xf32> into tensor<5x6xf32>
// CHECK: %collapsed_0 = tensor.collapse_shape %arg1 {{\[}}[0, 1], [2]] : tensor<2x3x5xf32> into tensor<6x5xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1, d0)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%collapsed : tensor<5x6xf32>) outs(%collapsed_0 : tensor<6x5xf32>)
// CHECK: return %0 : tensor<6x5xf32>

// -----

func.func @collapsed_result_with_earlier_user(%a: tensor<?x?xf32>) -> (tensor<?xf32>, index) {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<?x?xf32>) outs(%a : tensor<?x?xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<?x?xf32>
  %c1 = arith.constant 1 : index
  %n = tensor.dim %r, %c1 : tensor<?x?xf32>
  %flat = tensor.collapse_shape %r [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  return %flat, %n : tensor<?xf32>, index
}

// CHECK-LABEL: func.func @collapsed_result_with_earlier_user(
// CHECK: %dim = tensor.dim %arg0, %c0 : tensor<?x?xf32>
// CHECK: %dim_0 = tensor.dim %arg0, %c1 : tensor<?x?xf32>
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
// CHECK: %collapsed_1 = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%collapsed : tensor<?xf32>) outs(%collapsed_1 : tensor<?xf32>)
// CHECK: %expanded = tensor.expand_shape %0 {{\[}}[0, 1]] output_shape [%dim, %dim_0] : tensor<?xf32> into tensor<?x?xf32>
// CHECK: %dim_2 = tensor.dim %expanded, %c1 : tensor<?x?xf32>
// CHECK: return %0, %dim_2 : tensor<?xf32>, index

// -----

func.func @collapsed_result_in_part(%a: tensor<3x2x4x5xf32>, %e: tensor<2x3x4x5xf32>) -> tensor<6x20xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k, l) -> (j, i, k, l)>, affine_map<(i, j, k, l) -> (i, j, k, l)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%a : tensor<3x2x4x5xf32>) outs(%e : tensor<2x3x4x5xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<2x3x4x5xf32>
  %flat = tensor.collapse_shape %r [[0, 1], [2, 3]] : tensor<2x3x4x5xf32> into tensor<6x20xf32>
  return %flat : tensor<6x20xf32>
}

// CHECK-LABEL: func.func @collapsed_result_in_part(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0], [1], [2, 3]] : tensor<3x2x4x5xf32> into tensor<3x2x20xf32>
// CHECK: %collapsed_0 = tensor.collapse_shape %arg1 {{\[}}[0], [1], [2, 3]] : tensor<2x3x4x5xf32> into tensor<2x3x20xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel", "parallel"]}
// CHECK-SAME:   ins(%collapsed : tensor<3x2x20xf32>) outs(%collapsed_0 : tensor<2x3x20xf32>)
// CHECK: %expanded = tensor.expand_shape %0 {{\[}}[0], [1], [2, 3]] output_shape [2, 3, 4, 5] : tensor<2x3x20xf32> into tensor<2x3x4x5xf32>
// CHECK: %collapsed_1 = tensor.collapse_shape %expanded {{\[}}[0, 1], [2, 3]] : tensor<2x3x4x5xf32> into tensor<6x20xf32>
// CHECK: return %collapsed_1 : tensor<6x20xf32>

// -----

func.func @reshape_pushed_past_broadcast(%a: tensor<?x5xf32>, %b: tensor<5xf32>, %e: tensor<?x3x5xf32>, %n: index) -> tensor<?x3x5xf32> {
  %wide = tensor.expand_shape %a [[0, 1], [2]] output_shape [%n, 3, 5] : tensor<?x5xf32> into tensor<?x3x5xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (k)>, affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%wide, %b : tensor<?x3x5xf32>, tensor<5xf32>) outs(%e : tensor<?x3x5xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    linalg.yield %v0 : f32
  } -> tensor<?x3x5xf32>
  return %r : tensor<?x3x5xf32>
}

// CHECK-LABEL: func.func @reshape_pushed_past_broadcast(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1], [2]] output_shape [%arg3, 3, 5] : tensor<?x5xf32> into tensor<?x3x5xf32>
// CHECK: %dim = tensor.dim %expanded, %c0 : tensor<?x3x5xf32>
// CHECK: %collapsed = tensor.collapse_shape %arg2 {{\[}}[0, 1], [2]] : tensor<?x3x5xf32> into tensor<?x5xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0, %arg1 : tensor<?x5xf32>, tensor<5xf32>) outs(%collapsed : tensor<?x5xf32>)
// CHECK: %expanded_0 = tensor.expand_shape %0 {{\[}}[0, 1], [2]] output_shape [%dim, 3, 5] : tensor<?x5xf32> into tensor<?x3x5xf32>
// CHECK: return %expanded_0 : tensor<?x3x5xf32>

// -----

func.func @equal_reshapes_pushed_together(%a: tensor<6x5xf32>, %b: tensor<6x5xf32>, %c: tensor<5xf32>) -> tensor<2x3x5xf32> {
  %x = tensor.expand_shape %a [[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xf32> into tensor<2x3x5xf32>
  %y = tensor.expand_shape %b [[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xf32> into tensor<2x3x5xf32>
  %e = tensor.empty() : tensor<2x3x5xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (k)>, affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%x, %y, %c : tensor<2x3x5xf32>, tensor<2x3x5xf32>, tensor<5xf32>) outs(%e : tensor<2x3x5xf32>) {
  ^bb0(%in0: f32, %in1: f32, %in2: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    %v1 = arith.subf %v0, %in2 : f32
    linalg.yield %v1 : f32
  } -> tensor<2x3x5xf32>
  return %r : tensor<2x3x5xf32>
}

// CHECK-LABEL: func.func @equal_reshapes_pushed_together(
// CHECK: %0 = tensor.empty() : tensor<2x3x5xf32>
// CHECK: %collapsed = tensor.collapse_shape %0 {{\[}}[0, 1], [2]] : tensor<2x3x5xf32> into tensor<6x5xf32>
// CHECK: %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0, %arg1, %arg2 : tensor<6x5xf32>, tensor<6x5xf32>, tensor<5xf32>) outs(%collapsed : tensor<6x5xf32>)
// CHECK: %expanded = tensor.expand_shape %1 {{\[}}[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xf32> into tensor<2x3x5xf32>
// CHECK: return %expanded : tensor<2x3x5xf32>

// -----

func.func @element_types_are_kept(%a: tensor<6xi8>, %e: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %wide = tensor.expand_shape %a [[0, 1]] output_shape [2, 3] : tensor<6xi8> into tensor<2x3xi8>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%wide : tensor<2x3xi8>) outs(%e : tensor<2x3xf32>) {
  ^bb0(%in: i8, %out: f32):
    %v = arith.uitofp %in : i8 to f32
    linalg.yield %v : f32
  } -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @element_types_are_kept(
// CHECK: %collapsed = tensor.collapse_shape %arg1 {{\[}}[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<6xi8>) outs(%collapsed : tensor<6xf32>)
// CHECK: %expanded = tensor.expand_shape %0 {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
// CHECK: return %expanded : tensor<2x3xf32>

// -----

func.func @pad_of_expand(%a: tensor<6x5xf32>, %fill: f32) -> tensor<2x3x8xf32> {
  %wide = tensor.expand_shape %a [[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xf32> into tensor<2x3x5xf32>
  %r = tensor.pad %wide low[0, 0, 1] high[0, 0, 2] {
  ^bb0(%i0: index, %i1: index, %i2: index):
    tensor.yield %fill : f32
  } : tensor<2x3x5xf32> to tensor<2x3x8xf32>
  return %r : tensor<2x3x8xf32>
}

// CHECK-LABEL: func.func @pad_of_expand(
// CHECK: %padded = tensor.pad %arg0 low[0, 1] high[0, 2]
// CHECK: tensor.yield %arg1 : f32
// CHECK: %expanded = tensor.expand_shape %padded {{\[}}[0, 1], [2]] output_shape [2, 3, 8] : tensor<6x8xf32> into tensor<2x3x8xf32>
// CHECK: return %expanded : tensor<2x3x8xf32>

// -----

func.func @pad_of_expand_dynamic(%a: tensor<?x?xf32>, %fill: f32, %n: index, %m: index, %p: index) -> tensor<?x3x?xf32> {
  %wide = tensor.expand_shape %a [[0, 1], [2]] output_shape [%n, 3, %m] : tensor<?x?xf32> into tensor<?x3x?xf32>
  %r = tensor.pad %wide low[0, 0, %p] high[0, 0, 2] {
  ^bb0(%i0: index, %i1: index, %i2: index):
    tensor.yield %fill : f32
  } : tensor<?x3x?xf32> to tensor<?x3x?xf32>
  return %r : tensor<?x3x?xf32>
}

// CHECK-LABEL: func.func @pad_of_expand_dynamic(
// CHECK: %0 = affine.apply affine_map<()[s0, s1] -> (s0 + s1 + 2)>()[%arg4, %arg3]
// CHECK: %padded = tensor.pad %arg0 low[0, %arg4] high[0, 2]
// CHECK: tensor.yield %arg1 : f32
// CHECK: %expanded = tensor.expand_shape %padded {{\[}}[0, 1], [2]] output_shape [%arg2, 3, %0] : tensor<?x?xf32> into tensor<?x3x?xf32>
// CHECK: return %expanded : tensor<?x3x?xf32>

// -----

func.func @no_fusion_when_split_dim_is_padded(%a: tensor<6xf32>, %fill: f32) -> tensor<2x4xf32> {
  %wide = tensor.expand_shape %a [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  %r = tensor.pad %wide low[0, 1] high[0, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %fill : f32
  } : tensor<2x3xf32> to tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}

// CHECK-LABEL: func.func @no_fusion_when_split_dim_is_padded(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
// CHECK: %padded = tensor.pad %expanded low[0, 1] high[0, 0]
// CHECK: tensor.yield %arg1 : f32
// CHECK: return %padded : tensor<2x4xf32>

// -----

func.func @no_fusion_of_expand_with_varying_padding(%a: tensor<6x5xf32>) -> tensor<2x3x8xf32> {
  %wide = tensor.expand_shape %a [[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xf32> into tensor<2x3x5xf32>
  %r = tensor.pad %wide low[0, 0, 1] high[0, 0, 2] {
  ^bb0(%i0: index, %i1: index, %i2: index):
    %int = arith.index_cast %i0 : index to i32
    %value = arith.sitofp %int : i32 to f32
    tensor.yield %value : f32
  } : tensor<2x3x5xf32> to tensor<2x3x8xf32>
  return %r : tensor<2x3x8xf32>
}

// CHECK-LABEL: func.func @no_fusion_of_expand_with_varying_padding(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xf32> into tensor<2x3x5xf32>
// CHECK: %padded = tensor.pad %expanded low[0, 0, 1] high[0, 0, 2]
// CHECK: tensor.yield %1 : f32
// CHECK: return %padded : tensor<2x3x8xf32>

// -----

func.func @collapse_of_pad(%a: tensor<5x2x3xf32>, %fill: f32) -> tensor<8x6xf32> {
  %r = tensor.pad %a low[2, 0, 0] high[1, 0, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index):
    tensor.yield %fill : f32
  } : tensor<5x2x3xf32> to tensor<8x2x3xf32>
  %flat = tensor.collapse_shape %r [[0], [1, 2]] : tensor<8x2x3xf32> into tensor<8x6xf32>
  return %flat : tensor<8x6xf32>
}

// CHECK-LABEL: func.func @collapse_of_pad(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0], [1, 2]] : tensor<5x2x3xf32> into tensor<5x6xf32>
// CHECK: %padded = tensor.pad %collapsed low[2, 0] high[1, 0]
// CHECK: tensor.yield %arg1 : f32
// CHECK: return %padded : tensor<8x6xf32>

// -----

func.func @collapse_of_pad_dynamic(%a: tensor<?x?x3xf32>, %fill: f32, %n: index) -> tensor<?x?xf32> {
  %r = tensor.pad %a low[%n, 0, 0] high[%n, 0, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index):
    tensor.yield %fill : f32
  } : tensor<?x?x3xf32> to tensor<?x?x3xf32>
  %flat = tensor.collapse_shape %r [[0], [1, 2]] : tensor<?x?x3xf32> into tensor<?x?xf32>
  return %flat : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @collapse_of_pad_dynamic(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0], [1, 2]] : tensor<?x?x3xf32> into tensor<?x?xf32>
// CHECK: %padded = tensor.pad %collapsed low[%arg2, 0] high[%arg2, 0]
// CHECK: tensor.yield %arg1 : f32
// CHECK: return %padded : tensor<?x?xf32>

// -----

func.func @no_fusion_of_collapse_with_varying_padding(%a: tensor<5x2x3xf32>) -> tensor<8x6xf32> {
  %r = tensor.pad %a low[2, 0, 0] high[1, 0, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index):
    %int = arith.index_cast %i0 : index to i32
    %value = arith.sitofp %int : i32 to f32
    tensor.yield %value : f32
  } : tensor<5x2x3xf32> to tensor<8x2x3xf32>
  %flat = tensor.collapse_shape %r [[0], [1, 2]] : tensor<8x2x3xf32> into tensor<8x6xf32>
  return %flat : tensor<8x6xf32>
}

// CHECK-LABEL: func.func @no_fusion_of_collapse_with_varying_padding(
// CHECK: %padded = tensor.pad %arg0 low[2, 0, 0] high[1, 0, 0]
// CHECK: tensor.yield %1 : f32
// CHECK: %collapsed = tensor.collapse_shape %padded {{\[}}[0], [1, 2]] : tensor<8x2x3xf32> into tensor<8x6xf32>
// CHECK: return %collapsed : tensor<8x6xf32>
