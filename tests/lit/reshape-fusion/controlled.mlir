// RUN: linopt %s --test-linalg-elementwise-fusion-patterns=control-fusion-by-expansion --split-input-file --mlir-print-local-scope | filecheck %s --check-prefix=EXPAND
// RUN: linopt %s --test-linalg-elementwise-fusion-patterns=fuse-with-reshape-by-collapsing-control --split-input-file --mlir-print-local-scope | filecheck %s --check-prefix=COLLAPSE

// The options that restrict which reshapes fuse.

func.func @collapse_of_argument_stays(%a: tensor<2x3xf32>, %e: tensor<6xf32>) -> tensor<6xf32> {
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%flat : tensor<6xf32>) outs(%e : tensor<6xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// EXPAND-LABEL: func.func @collapse_of_argument_stays(
// EXPAND: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
// EXPAND: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// EXPAND-SAME:   iterator_types = ["parallel"]}
// EXPAND-SAME:   ins(%collapsed : tensor<6xf32>) outs(%arg1 : tensor<6xf32>)
// EXPAND: return %0 : tensor<6xf32>

// COLLAPSE-LABEL: func.func @collapse_of_argument_stays(
// COLLAPSE: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
// COLLAPSE: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// COLLAPSE-SAME:   iterator_types = ["parallel"]}
// COLLAPSE-SAME:   ins(%collapsed : tensor<6xf32>) outs(%arg1 : tensor<6xf32>)
// COLLAPSE: return %0 : tensor<6xf32>

// -----

func.func @collapse_of_result_fuses(%a: tensor<2x3xf32>, %e: tensor<6xf32>) -> tensor<6xf32> {
  %p = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<2x3xf32>) outs(%a : tensor<2x3xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<2x3xf32>
  %flat = tensor.collapse_shape %p [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%flat : tensor<6xf32>) outs(%e : tensor<6xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// EXPAND-LABEL: func.func @collapse_of_result_fuses(
// EXPAND: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// EXPAND-SAME:   iterator_types = ["parallel", "parallel"]}
// EXPAND-SAME:   ins(%arg0 : tensor<2x3xf32>) outs(%arg0 : tensor<2x3xf32>)
// EXPAND: %expanded = tensor.expand_shape %arg1 {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
// EXPAND: %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// EXPAND-SAME:   iterator_types = ["parallel", "parallel"]}
// EXPAND-SAME:   ins(%0 : tensor<2x3xf32>) outs(%expanded : tensor<2x3xf32>)
// EXPAND: %collapsed = tensor.collapse_shape %1 {{\[}}[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
// EXPAND: return %collapsed : tensor<6xf32>

// COLLAPSE-LABEL: func.func @collapse_of_result_fuses(
// COLLAPSE: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// COLLAPSE-SAME:   iterator_types = ["parallel", "parallel"]}
// COLLAPSE-SAME:   ins(%arg0 : tensor<2x3xf32>) outs(%arg0 : tensor<2x3xf32>)
// COLLAPSE: %collapsed = tensor.collapse_shape %0 {{\[}}[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
// COLLAPSE: %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// COLLAPSE-SAME:   iterator_types = ["parallel"]}
// COLLAPSE-SAME:   ins(%collapsed : tensor<6xf32>) outs(%arg1 : tensor<6xf32>)
// COLLAPSE: return %1 : tensor<6xf32>

// -----

func.func @returned_expansion_stays(%a: tensor<6xf32>) -> tensor<2x3xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<6xf32>) outs(%a : tensor<6xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<6xf32>
  %wide = tensor.expand_shape %r [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  return %wide : tensor<2x3xf32>
}

// EXPAND-LABEL: func.func @returned_expansion_stays(
// EXPAND: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// EXPAND-SAME:   iterator_types = ["parallel"]}
// EXPAND-SAME:   ins(%arg0 : tensor<6xf32>) outs(%arg0 : tensor<6xf32>)
// EXPAND: %expanded = tensor.expand_shape %0 {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
// EXPAND: return %expanded : tensor<2x3xf32>

// COLLAPSE-LABEL: func.func @returned_expansion_stays(
// COLLAPSE: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// COLLAPSE-SAME:   iterator_types = ["parallel"]}
// COLLAPSE-SAME:   ins(%arg0 : tensor<6xf32>) outs(%arg0 : tensor<6xf32>)
// COLLAPSE: %expanded = tensor.expand_shape %0 {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
// COLLAPSE: return %expanded : tensor<2x3xf32>

// -----

func.func @expanded_init_fuses(%a: tensor<6xf32>, %b: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %p = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<6xf32>) outs(%a : tensor<6xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<6xf32>
  %wide = tensor.expand_shape %p [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%b : tensor<2x3xf32>) outs(%wide : tensor<2x3xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// EXPAND-LABEL: func.func @expanded_init_fuses(
// EXPAND: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
// EXPAND: %expanded_0 = tensor.expand_shape %arg0 {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
// EXPAND: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// EXPAND-SAME:   iterator_types = ["parallel", "parallel"]}
// EXPAND-SAME:   ins(%expanded : tensor<2x3xf32>) outs(%expanded_0 : tensor<2x3xf32>)
// EXPAND: %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// EXPAND-SAME:   iterator_types = ["parallel", "parallel"]}
// EXPAND-SAME:   ins(%arg1 : tensor<2x3xf32>) outs(%0 : tensor<2x3xf32>)
// EXPAND: return %1 : tensor<2x3xf32>

// COLLAPSE-LABEL: func.func @expanded_init_fuses(
// COLLAPSE: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// COLLAPSE-SAME:   iterator_types = ["parallel"]}
// COLLAPSE-SAME:   ins(%arg0 : tensor<6xf32>) outs(%arg0 : tensor<6xf32>)
// COLLAPSE: %collapsed = tensor.collapse_shape %arg1 {{\[}}[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
// COLLAPSE: %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// COLLAPSE-SAME:   iterator_types = ["parallel"]}
// COLLAPSE-SAME:   ins(%collapsed : tensor<6xf32>) outs(%0 : tensor<6xf32>)
// COLLAPSE: %expanded = tensor.expand_shape %1 {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
// COLLAPSE: return %expanded : tensor<2x3xf32>

// -----

func.func @only_second_operand_collapses(%a: tensor<6xf32>, %b: tensor<20xf32>, %e: tensor<2x3x4x5xf32>) -> tensor<2x3x4x5xf32> {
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

// EXPAND-LABEL: func.func @only_second_operand_collapses(
// EXPAND: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
// EXPAND: %expanded_0 = tensor.expand_shape %arg1 {{\[}}[0, 1]] output_shape [4, 5] : tensor<20xf32> into tensor<4x5xf32>
// EXPAND: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1)>, affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
// EXPAND-SAME:   iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
// EXPAND-SAME:   ins(%expanded, %expanded_0 : tensor<2x3xf32>, tensor<4x5xf32>) outs(%arg2 : tensor<2x3x4x5xf32>)
// EXPAND: return %0 : tensor<2x3x4x5xf32>

// COLLAPSE-LABEL: func.func @only_second_operand_collapses(
// COLLAPSE: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
// COLLAPSE: %collapsed = tensor.collapse_shape %arg2 {{\[}}[0], [1], [2, 3]] : tensor<2x3x4x5xf32> into tensor<2x3x20xf32>
// COLLAPSE: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1)>, affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
// COLLAPSE-SAME:   iterator_types = ["parallel", "parallel", "parallel"]}
// COLLAPSE-SAME:   ins(%expanded, %arg1 : tensor<2x3xf32>, tensor<20xf32>) outs(%collapsed : tensor<2x3x20xf32>)
// COLLAPSE: %expanded_0 = tensor.expand_shape %0 {{\[}}[0], [1], [2, 3]] output_shape [2, 3, 4, 5] : tensor<2x3x20xf32> into tensor<2x3x4x5xf32>
// COLLAPSE: return %expanded_0 : tensor<2x3x4x5xf32>
