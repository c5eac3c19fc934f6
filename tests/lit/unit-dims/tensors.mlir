// RUN: linopt %s --linalg-fold-unit-extent-dims --split-input-file --mlir-print-local-scope | filecheck %s
// RUN: linopt %s --linalg-fold-unit-extent-dims=use-rank-reducing-slices --split-input-file --mlir-print-local-scope | filecheck %s --check-prefix=SLICES

// Generics on tensors.

func.func @unit_loops(%a: tensor<1x?x?xf32>, %s: f32, %e: tensor<?x1x1x?xf32>) -> tensor<?x1x1x?xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k, l) -> (j, i, l)>, affine_map<(i, j, k, l) -> ()>, affine_map<(i, j, k, l) -> (i, j, k, l)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%a, %s : tensor<1x?x?xf32>, f32) outs(%e : tensor<?x1x1x?xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    linalg.yield %v0 : f32
  } -> tensor<?x1x1x?xf32>
  return %r : tensor<?x1x1x?xf32>
}

// CHECK-LABEL: func.func @unit_loops(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1], [2]] : tensor<1x?x?xf32> into tensor<?x?xf32>
// CHECK: %collapsed_0 = tensor.collapse_shape %arg2 {{\[}}[0, 1, 2], [3]] : tensor<?x1x1x?xf32> into tensor<?x?xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%collapsed, %arg1 : tensor<?x?xf32>, f32) outs(%collapsed_0 : tensor<?x?xf32>)
// CHECK: %dim = tensor.dim %arg0, %c1 : tensor<1x?x?xf32>
// CHECK: %dim_1 = tensor.dim %arg0, %c2 : tensor<1x?x?xf32>
// CHECK: %expanded = tensor.expand_shape %0 {{\[}}[0, 1, 2], [3]] output_shape [%dim, 1, 1, %dim_1] : tensor<?x?xf32> into tensor<?x1x1x?xf32>
// CHECK: return %expanded : tensor<?x1x1x?xf32>

// SLICES-LABEL: func.func @unit_loops(
// SLICES: %dim = tensor.dim %arg0, %c1 : tensor<1x?x?xf32>
// SLICES: %dim_0 = tensor.dim %arg0, %c2 : tensor<1x?x?xf32>
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [1, %dim, %dim_0] [1, 1, 1] : tensor<1x?x?xf32> to tensor<?x?xf32>
// SLICES: %dim_1 = tensor.dim %arg2, %c0 : tensor<?x1x1x?xf32>
// SLICES: %dim_2 = tensor.dim %arg2, %c3 : tensor<?x1x1x?xf32>
// SLICES: %extracted_slice_3 = tensor.extract_slice %arg2[0, 0, 0, 0] [%dim_1, 1, 1, %dim_2] [1, 1, 1, 1] : tensor<?x1x1x?xf32> to tensor<?x?xf32>
// SLICES: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>],
// SLICES-SAME:   iterator_types = ["parallel", "parallel"]}
// SLICES-SAME:   ins(%extracted_slice, %arg1 : tensor<?x?xf32>, f32) outs(%extracted_slice_3 : tensor<?x?xf32>)
// SLICES: %dim_4 = tensor.dim %arg2, %c0 : tensor<?x1x1x?xf32>
// SLICES: %dim_5 = tensor.dim %arg2, %c3 : tensor<?x1x1x?xf32>
// SLICES: %inserted_slice = tensor.insert_slice %0 into %arg2[0, 0, 0, 0] [%dim_4, 1, 1, %dim_5] [1, 1, 1, 1] : tensor<?x?xf32> into tensor<?x1x1x?xf32>
// SLICES: return %inserted_slice : tensor<?x1x1x?xf32>

// -----

// A dropped index is 0, and the others are renumbered.
func.func @unit_loops_with_indices(%a: tensor<1x?x?xf32>, %e: tensor<?x1x1x?xf32>) -> tensor<?x1x1x?xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k, l) -> (j, i, l)>, affine_map<(i, j, k, l) -> (i, j, k, l)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%a : tensor<1x?x?xf32>) outs(%e : tensor<?x1x1x?xf32>) {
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
  } -> tensor<?x1x1x?xf32>
  return %r : tensor<?x1x1x?xf32>
}

// CHECK-LABEL: func.func @unit_loops_with_indices(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1], [2]] : tensor<1x?x?xf32> into tensor<?x?xf32>
// CHECK: %collapsed_0 = tensor.collapse_shape %arg1 {{\[}}[0, 1, 2], [3]] : tensor<?x1x1x?xf32> into tensor<?x?xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%collapsed : tensor<?x?xf32>) outs(%collapsed_0 : tensor<?x?xf32>)
// CHECK: %1 = linalg.index 0 : index
// CHECK: %2 = linalg.index 1 : index
// CHECK: %3 = arith.xori %1, %2 : index
// CHECK: %dim = tensor.dim %arg0, %c1 : tensor<1x?x?xf32>
// CHECK: %dim_1 = tensor.dim %arg0, %c2 : tensor<1x?x?xf32>
// CHECK: %expanded = tensor.expand_shape %0 {{\[}}[0, 1, 2], [3]] output_shape [%dim, 1, 1, %dim_1] : tensor<?x?xf32> into tensor<?x1x1x?xf32>
// CHECK: return %expanded : tensor<?x1x1x?xf32>

// SLICES-LABEL: func.func @unit_loops_with_indices(
// SLICES: %dim = tensor.dim %arg0, %c1 : tensor<1x?x?xf32>
// SLICES: %dim_0 = tensor.dim %arg0, %c2 : tensor<1x?x?xf32>
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [1, %dim, %dim_0] [1, 1, 1] : tensor<1x?x?xf32> to tensor<?x?xf32>
// SLICES: %dim_1 = tensor.dim %arg1, %c0 : tensor<?x1x1x?xf32>
// SLICES: %dim_2 = tensor.dim %arg1, %c3 : tensor<?x1x1x?xf32>
// SLICES: %extracted_slice_3 = tensor.extract_slice %arg1[0, 0, 0, 0] [%dim_1, 1, 1, %dim_2] [1, 1, 1, 1] : tensor<?x1x1x?xf32> to tensor<?x?xf32>
// SLICES: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// SLICES-SAME:   iterator_types = ["parallel", "parallel"]}
// SLICES-SAME:   ins(%extracted_slice : tensor<?x?xf32>) outs(%extracted_slice_3 : tensor<?x?xf32>)
// SLICES: %1 = linalg.index 0 : index
// SLICES: %2 = linalg.index 1 : index
// SLICES: %3 = arith.xori %1, %2 : index
// SLICES: %dim_4 = tensor.dim %arg1, %c0 : tensor<?x1x1x?xf32>
// SLICES: %dim_5 = tensor.dim %arg1, %c3 : tensor<?x1x1x?xf32>
// SLICES: %inserted_slice = tensor.insert_slice %0 into %arg1[0, 0, 0, 0] [%dim_4, 1, 1, %dim_5] [1, 1, 1, 1] : tensor<?x?xf32> into tensor<?x1x1x?xf32>
// SLICES: return %inserted_slice : tensor<?x1x1x?xf32>

// -----

func.func @every_loop(%a: tensor<1x1x1xf32>) -> tensor<1x1x1xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a : tensor<1x1x1xf32>) outs(%a : tensor<1x1x1xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<1x1x1xf32>
  return %r : tensor<1x1x1xf32>
}

// CHECK-LABEL: func.func @every_loop(
// CHECK: %collapsed = tensor.collapse_shape %arg0 [] : tensor<1x1x1xf32> into tensor<f32>
// CHECK: %collapsed_0 = tensor.collapse_shape %arg0 [] : tensor<1x1x1xf32> into tensor<f32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>],
// CHECK-SAME:   iterator_types = []}
// CHECK-SAME:   ins(%collapsed : tensor<f32>) outs(%collapsed_0 : tensor<f32>)
// CHECK: %expanded = tensor.expand_shape %0 [] output_shape [1, 1, 1] : tensor<f32> into tensor<1x1x1xf32>
// CHECK: return %expanded : tensor<1x1x1xf32>

// SLICES-LABEL: func.func @every_loop(
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [1, 1, 1] [1, 1, 1] : tensor<1x1x1xf32> to tensor<f32>
// SLICES: %extracted_slice_0 = tensor.extract_slice %arg0[0, 0, 0] [1, 1, 1] [1, 1, 1] : tensor<1x1x1xf32> to tensor<f32>
// SLICES: %0 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>],
// SLICES-SAME:   iterator_types = []}
// SLICES-SAME:   ins(%extracted_slice : tensor<f32>) outs(%extracted_slice_0 : tensor<f32>)
// SLICES: %inserted_slice = tensor.insert_slice %0 into %arg0[0, 0, 0] [1, 1, 1] [1, 1, 1] : tensor<f32> into tensor<1x1x1xf32>
// SLICES: return %inserted_slice : tensor<1x1x1xf32>

// -----

func.func @every_loop_with_indices(%a: tensor<1x1xf32>) -> tensor<1x1xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<1x1xf32>) outs(%a : tensor<1x1xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %i_index = linalg.index 0 : index
    %j_index = linalg.index 1 : index
    %j_mix = arith.xori %i_index, %j_index : index
    %int = arith.index_cast %j_mix : index to i32
    %position = arith.sitofp %int : i32 to f32
    %v0 = arith.subf %in0, %position : f32
    linalg.yield %v0 : f32
  } -> tensor<1x1xf32>
  return %r : tensor<1x1xf32>
}

// CHECK-LABEL: func.func @every_loop_with_indices(
// CHECK: %collapsed = tensor.collapse_shape %arg0 [] : tensor<1x1xf32> into tensor<f32>
// CHECK: %collapsed_0 = tensor.collapse_shape %arg0 [] : tensor<1x1xf32> into tensor<f32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>],
// CHECK-SAME:   iterator_types = []}
// CHECK-SAME:   ins(%collapsed : tensor<f32>) outs(%collapsed_0 : tensor<f32>)
// CHECK: %expanded = tensor.expand_shape %0 [] output_shape [1, 1] : tensor<f32> into tensor<1x1xf32>
// CHECK: return %expanded : tensor<1x1xf32>

// SLICES-LABEL: func.func @every_loop_with_indices(
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0] [1, 1] [1, 1] : tensor<1x1xf32> to tensor<f32>
// SLICES: %extracted_slice_0 = tensor.extract_slice %arg0[0, 0] [1, 1] [1, 1] : tensor<1x1xf32> to tensor<f32>
// SLICES: %0 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>],
// SLICES-SAME:   iterator_types = []}
// SLICES-SAME:   ins(%extracted_slice : tensor<f32>) outs(%extracted_slice_0 : tensor<f32>)
// SLICES: %inserted_slice = tensor.insert_slice %0 into %arg0[0, 0] [1, 1] [1, 1] : tensor<f32> into tensor<1x1xf32>
// SLICES: return %inserted_slice : tensor<1x1xf32>

// -----

func.func @leading_unit_dim(%a: tensor<1x7xf32>, %e: tensor<7xf32>) -> tensor<7xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (0, i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<1x7xf32>) outs(%e : tensor<7xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<7xf32>
  return %r : tensor<7xf32>
}

// CHECK-LABEL: func.func @leading_unit_dim(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<1x7xf32> into tensor<7xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%collapsed : tensor<7xf32>) outs(%arg1 : tensor<7xf32>)
// CHECK: return %0 : tensor<7xf32>

// SLICES-LABEL: func.func @leading_unit_dim(
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0] [1, 7] [1, 1] : tensor<1x7xf32> to tensor<7xf32>
// SLICES: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// SLICES-SAME:   iterator_types = ["parallel"]}
// SLICES-SAME:   ins(%extracted_slice : tensor<7xf32>) outs(%arg1 : tensor<7xf32>)
// SLICES: return %0 : tensor<7xf32>

// -----

func.func @broadcast_through_reshapes(%a: tensor<3xf32>, %b: tensor<4xf32>, %e: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %x = tensor.expand_shape %a [[0, 1]] output_shape [3, 1] : tensor<3xf32> into tensor<3x1xf32>
  %y = tensor.expand_shape %b [[0, 1]] output_shape [1, 4] : tensor<4xf32> into tensor<1x4xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, 0)>, affine_map<(i, j) -> (0, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %y : tensor<3x1xf32>, tensor<1x4xf32>) outs(%e : tensor<3x4xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    linalg.yield %v0 : f32
  } -> tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}

// CHECK-LABEL: func.func @broadcast_through_reshapes(
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0, %arg1 : tensor<3xf32>, tensor<4xf32>) outs(%arg2 : tensor<3x4xf32>)
// CHECK: return %0 : tensor<3x4xf32>

// SLICES-LABEL: func.func @broadcast_through_reshapes(
// SLICES: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1]] output_shape [3, 1] : tensor<3xf32> into tensor<3x1xf32>
// SLICES: %expanded_0 = tensor.expand_shape %arg1 {{\[}}[0, 1]] output_shape [1, 4] : tensor<4xf32> into tensor<1x4xf32>
// SLICES: %extracted_slice = tensor.extract_slice %expanded[0, 0] [3, 1] [1, 1] : tensor<3x1xf32> to tensor<3xf32>
// SLICES: %extracted_slice_1 = tensor.extract_slice %expanded_0[0, 0] [1, 4] [1, 1] : tensor<1x4xf32> to tensor<4xf32>
// SLICES: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// SLICES-SAME:   iterator_types = ["parallel", "parallel"]}
// SLICES-SAME:   ins(%extracted_slice, %extracted_slice_1 : tensor<3xf32>, tensor<4xf32>) outs(%arg2 : tensor<3x4xf32>)
// SLICES: return %0 : tensor<3x4xf32>

// -----

func.func @broadcast_scalar(%a: tensor<1x1x1xf32>, %e: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (0, 0, 0)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<1x1x1xf32>) outs(%e : tensor<?x?xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @broadcast_scalar(
// CHECK: %collapsed = tensor.collapse_shape %arg0 [] : tensor<1x1x1xf32> into tensor<f32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%collapsed : tensor<f32>) outs(%arg1 : tensor<?x?xf32>)
// CHECK: return %0 : tensor<?x?xf32>

// SLICES-LABEL: func.func @broadcast_scalar(
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [1, 1, 1] [1, 1, 1] : tensor<1x1x1xf32> to tensor<f32>
// SLICES: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>],
// SLICES-SAME:   iterator_types = ["parallel", "parallel"]}
// SLICES-SAME:   ins(%extracted_slice : tensor<f32>) outs(%arg1 : tensor<?x?xf32>)
// SLICES: return %0 : tensor<?x?xf32>

// -----

func.func @result_reshape_composes(%a: tensor<6xf32>) -> tensor<3x6xf32> {
  %e = tensor.empty() : tensor<1x3x6xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (k)>, affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a : tensor<6xf32>) outs(%e : tensor<1x3x6xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<1x3x6xf32>
  %flat = tensor.collapse_shape %r [[0, 1], [2]] : tensor<1x3x6xf32> into tensor<3x6xf32>
  return %flat : tensor<3x6xf32>
}

// CHECK-LABEL: func.func @result_reshape_composes(
// CHECK: %0 = tensor.empty() : tensor<3x6xf32>
// CHECK: %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<6xf32>) outs(%0 : tensor<3x6xf32>)
// CHECK: return %1 : tensor<3x6xf32>

// SLICES-LABEL: func.func @result_reshape_composes(
// SLICES: %0 = tensor.empty() : tensor<1x3x6xf32>
// SLICES: %1 = tensor.empty() : tensor<3x6xf32>
// SLICES: %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// SLICES-SAME:   iterator_types = ["parallel", "parallel"]}
// SLICES-SAME:   ins(%arg0 : tensor<6xf32>) outs(%1 : tensor<3x6xf32>)
// SLICES: %inserted_slice = tensor.insert_slice %2 into %0[0, 0, 0] [1, 3, 6] [1, 1, 1] : tensor<3x6xf32> into tensor<1x3x6xf32>
// SLICES: %collapsed = tensor.collapse_shape %inserted_slice {{\[}}[0, 1], [2]] : tensor<1x3x6xf32> into tensor<3x6xf32>
// SLICES: return %collapsed : tensor<3x6xf32>

// -----

func.func @filled_init_of_reduction(%a: tensor<1x50xf32>, %s: f32) -> tensor<1xf32> {
  %e = tensor.empty() : tensor<1xf32>
  %f = linalg.fill ins(%s : f32) outs(%e : tensor<1xf32>) -> tensor<1xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<1x50xf32>) outs(%f : tensor<1xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<1xf32>
  return %r : tensor<1xf32>
}

// CHECK-LABEL: func.func @filled_init_of_reduction(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<1x50xf32> into tensor<50xf32>
// CHECK: %0 = tensor.empty() : tensor<f32>
// CHECK: %1 = linalg.fill ins(%arg1 : f32) outs(%0 : tensor<f32>) -> tensor<f32>
// CHECK: %2 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>],
// CHECK-SAME:   iterator_types = ["reduction"]}
// CHECK-SAME:   ins(%collapsed : tensor<50xf32>) outs(%1 : tensor<f32>)
// CHECK: %expanded = tensor.expand_shape %2 [] output_shape [1] : tensor<f32> into tensor<1xf32>
// CHECK: return %expanded : tensor<1xf32>

// SLICES-LABEL: func.func @filled_init_of_reduction(
// SLICES: %0 = tensor.empty() : tensor<1xf32>
// SLICES: %1 = linalg.fill ins(%arg1 : f32) outs(%0 : tensor<1xf32>) -> tensor<1xf32>
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0] [1, 50] [1, 1] : tensor<1x50xf32> to tensor<50xf32>
// SLICES: %extracted_slice_0 = tensor.extract_slice %1[0] [1] [1] : tensor<1xf32> to tensor<f32>
// SLICES: %2 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>],
// SLICES-SAME:   iterator_types = ["reduction"]}
// SLICES-SAME:   ins(%extracted_slice : tensor<50xf32>) outs(%extracted_slice_0 : tensor<f32>)
// SLICES: %inserted_slice = tensor.insert_slice %2 into %1[0] [1] [1] : tensor<f32> into tensor<1xf32>
// SLICES: return %inserted_slice : tensor<1xf32>

// -----

func.func @dynamic_reduction_stays(%a: tensor<?x1x1x?xf32>, %s: f32) -> tensor<?x1xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %a, %c0 : tensor<?x1x1x?xf32>
  %e = tensor.empty(%n) : tensor<?x1xf32>
  %f = linalg.fill ins(%s : f32) outs(%e : tensor<?x1xf32>) -> tensor<?x1xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k, l) -> (i, j, k, l)>, affine_map<(i, j, k, l) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%a : tensor<?x1x1x?xf32>) outs(%f : tensor<?x1xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<?x1xf32>
  return %r : tensor<?x1xf32>
}

// CHECK-LABEL: func.func @dynamic_reduction_stays(
// CHECK: %dim = tensor.dim %arg0, %c0 : tensor<?x1x1x?xf32>
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1, 2], [3]] : tensor<?x1x1x?xf32> into tensor<?x?xf32>
// CHECK: %0 = tensor.empty(%dim) : tensor<?xf32>
// CHECK: %1 = linalg.fill ins(%arg1 : f32) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
// CHECK: %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel", "reduction"]}
// CHECK-SAME:   ins(%collapsed : tensor<?x?xf32>) outs(%1 : tensor<?xf32>)
// CHECK: %dim_0 = tensor.dim %arg0, %c0 : tensor<?x1x1x?xf32>
// CHECK: %expanded = tensor.expand_shape %2 {{\[}}[0, 1]] output_shape [%dim_0, 1] : tensor<?xf32> into tensor<?x1xf32>
// CHECK: return %expanded : tensor<?x1xf32>

// SLICES-LABEL: func.func @dynamic_reduction_stays(
// SLICES: %dim = tensor.dim %arg0, %c0 : tensor<?x1x1x?xf32>
// SLICES: %0 = tensor.empty(%dim) : tensor<?x1xf32>
// SLICES: %1 = linalg.fill ins(%arg1 : f32) outs(%0 : tensor<?x1xf32>) -> tensor<?x1xf32>
// SLICES: %dim_0 = tensor.dim %arg0, %c0 : tensor<?x1x1x?xf32>
// SLICES: %dim_1 = tensor.dim %arg0, %c3 : tensor<?x1x1x?xf32>
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0, 0, 0] [%dim_0, 1, 1, %dim_1] [1, 1, 1, 1] : tensor<?x1x1x?xf32> to tensor<?x?xf32>
// SLICES: %extracted_slice_2 = tensor.extract_slice %1[0, 0] [%dim, 1] [1, 1] : tensor<?x1xf32> to tensor<?xf32>
// SLICES: %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>],
// SLICES-SAME:   iterator_types = ["parallel", "reduction"]}
// SLICES-SAME:   ins(%extracted_slice : tensor<?x?xf32>) outs(%extracted_slice_2 : tensor<?xf32>)
// SLICES: %inserted_slice = tensor.insert_slice %2 into %1[0, 0] [%dim, 1] [1, 1] : tensor<?xf32> into tensor<?x1xf32>
// SLICES: return %inserted_slice : tensor<?x1xf32>

// -----

// The init becomes an input.
func.func @every_reduction_goes(%a: tensor<?x1x1xf32>, %s: f32) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %a, %c0 : tensor<?x1x1xf32>
  %e = tensor.empty(%n) : tensor<?xf32>
  %f = linalg.fill ins(%s : f32) outs(%e : tensor<?xf32>) -> tensor<?xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i)>],
      iterator_types = ["parallel", "reduction", "reduction"]}
      ins(%a : tensor<?x1x1xf32>) outs(%f : tensor<?xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: func.func @every_reduction_goes(
// CHECK: %dim = tensor.dim %arg0, %c0 : tensor<?x1x1xf32>
// CHECK: %0 = tensor.empty(%dim) : tensor<?xf32>
// CHECK: %1 = linalg.fill ins(%arg1 : f32) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
// CHECK: %2 = tensor.empty(%dim) : tensor<?xf32>
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1, 2]] : tensor<?x1x1xf32> into tensor<?xf32>
// CHECK: %3 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%collapsed, %1 : tensor<?xf32>, tensor<?xf32>) outs(%2 : tensor<?xf32>)
// CHECK: return %3 : tensor<?xf32>

// SLICES-LABEL: func.func @every_reduction_goes(
// SLICES: %dim = tensor.dim %arg0, %c0 : tensor<?x1x1xf32>
// SLICES: %0 = tensor.empty(%dim) : tensor<?xf32>
// SLICES: %1 = linalg.fill ins(%arg1 : f32) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
// SLICES: %2 = tensor.empty(%dim) : tensor<?xf32>
// SLICES: %dim_0 = tensor.dim %arg0, %c0 : tensor<?x1x1xf32>
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [%dim_0, 1, 1] [1, 1, 1] : tensor<?x1x1xf32> to tensor<?xf32>
// SLICES: %3 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// SLICES-SAME:   iterator_types = ["parallel"]}
// SLICES-SAME:   ins(%extracted_slice, %1 : tensor<?xf32>, tensor<?xf32>) outs(%2 : tensor<?xf32>)
// SLICES: return %3 : tensor<?xf32>

// -----

func.func @inner_reduction_goes(%a: tensor<3x?x1xf32>, %e: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i)>],
      iterator_types = ["parallel", "reduction", "reduction"]}
      ins(%a : tensor<3x?x1xf32>) outs(%e : tensor<3xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// CHECK-LABEL: func.func @inner_reduction_goes(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0], [1, 2]] : tensor<3x?x1xf32> into tensor<3x?xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel", "reduction"]}
// CHECK-SAME:   ins(%collapsed : tensor<3x?xf32>) outs(%arg1 : tensor<3xf32>)
// CHECK: return %0 : tensor<3xf32>

// SLICES-LABEL: func.func @inner_reduction_goes(
// SLICES: %dim = tensor.dim %arg0, %c1 : tensor<3x?x1xf32>
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [3, %dim, 1] [1, 1, 1] : tensor<3x?x1xf32> to tensor<3x?xf32>
// SLICES: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>],
// SLICES-SAME:   iterator_types = ["parallel", "reduction"]}
// SLICES-SAME:   ins(%extracted_slice : tensor<3x?xf32>) outs(%arg1 : tensor<3xf32>)
// SLICES: return %0 : tensor<3xf32>

// -----

// A dynamic dimension stays, indexed by 0.
func.func @unit_loop_on_dynamic_dims(%a: tensor<1x4xf32>, %b: tensor<?x4xf32>, %e: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : tensor<1x4xf32>, tensor<?x4xf32>) outs(%e : tensor<?x4xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}

// CHECK-LABEL: func.func @unit_loop_on_dynamic_dims(
// CHECK: %dim = tensor.dim %arg2, %c0 : tensor<?x4xf32>
// CHECK: %0 = tensor.empty(%dim) : tensor<?x4xf32>
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<1x4xf32> into tensor<4xf32>
// CHECK: %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (0, d0)>, affine_map<(d0) -> (0, d0)>, affine_map<(d0) -> (0, d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%collapsed, %arg1, %arg2 : tensor<4xf32>, tensor<?x4xf32>, tensor<?x4xf32>) outs(%0 : tensor<?x4xf32>)
// CHECK: return %1 : tensor<?x4xf32>

// SLICES-LABEL: func.func @unit_loop_on_dynamic_dims(
// SLICES: %dim = tensor.dim %arg2, %c0 : tensor<?x4xf32>
// SLICES: %0 = tensor.empty(%dim) : tensor<?x4xf32>
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0] [1, 4] [1, 1] : tensor<1x4xf32> to tensor<4xf32>
// SLICES: %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (0, d0)>, affine_map<(d0) -> (0, d0)>, affine_map<(d0) -> (0, d0)>],
// SLICES-SAME:   iterator_types = ["parallel"]}
// SLICES-SAME:   ins(%extracted_slice, %arg1, %arg2 : tensor<4xf32>, tensor<?x4xf32>, tensor<?x4xf32>) outs(%0 : tensor<?x4xf32>)
// SLICES: return %1 : tensor<?x4xf32>

// -----

// mlir-opt gives the result a size of 0 here.
func.func @size_of_dim_indexed_by_zero(%a: tensor<1x4xf32>, %e: tensor<?x1x4xf32>) -> tensor<?x1x4xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a : tensor<1x4xf32>) outs(%e : tensor<?x1x4xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<?x1x4xf32>
  return %r : tensor<?x1x4xf32>
}

// CHECK-LABEL: func.func @size_of_dim_indexed_by_zero(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<1x4xf32> into tensor<4xf32>
// CHECK: %collapsed_0 = tensor.collapse_shape %arg1 {{\[}}[0, 1], [2]] : tensor<?x1x4xf32> into tensor<?x4xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (0, d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%collapsed : tensor<4xf32>) outs(%collapsed_0 : tensor<?x4xf32>)
// CHECK: %dim = tensor.dim %arg1, %c0 : tensor<?x1x4xf32>
// CHECK: %expanded = tensor.expand_shape %0 {{\[}}[0, 1], [2]] output_shape [%dim, 1, 4] : tensor<?x4xf32> into tensor<?x1x4xf32>
// CHECK: return %expanded : tensor<?x1x4xf32>

// SLICES-LABEL: func.func @size_of_dim_indexed_by_zero(
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0] [1, 4] [1, 1] : tensor<1x4xf32> to tensor<4xf32>
// SLICES: %dim = tensor.dim %arg1, %c0 : tensor<?x1x4xf32>
// SLICES: %extracted_slice_0 = tensor.extract_slice %arg1[0, 0, 0] [%dim, 1, 4] [1, 1, 1] : tensor<?x1x4xf32> to tensor<?x4xf32>
// SLICES: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (0, d0)>],
// SLICES-SAME:   iterator_types = ["parallel"]}
// SLICES-SAME:   ins(%extracted_slice : tensor<4xf32>) outs(%extracted_slice_0 : tensor<?x4xf32>)
// SLICES: %dim_1 = tensor.dim %arg1, %c0 : tensor<?x1x4xf32>
// SLICES: %inserted_slice = tensor.insert_slice %0 into %arg1[0, 0, 0] [%dim_1, 1, 4] [1, 1, 1] : tensor<?x4xf32> into tensor<?x1x4xf32>
// SLICES: return %inserted_slice : tensor<?x1x4xf32>

// -----

func.func @static_and_dynamic_mix(%a: tensor<?x1x4xf32>, %e: tensor<?x1x4x1xf32>) -> tensor<?x1x4x1xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k, l) -> (i, j, k)>, affine_map<(i, j, k, l) -> (i, j, k, l)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%a : tensor<?x1x4xf32>) outs(%e : tensor<?x1x4x1xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<?x1x4x1xf32>
  return %r : tensor<?x1x4x1xf32>
}

// CHECK-LABEL: func.func @static_and_dynamic_mix(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1], [2]] : tensor<?x1x4xf32> into tensor<?x4xf32>
// CHECK: %collapsed_0 = tensor.collapse_shape %arg1 {{\[}}[0, 1], [2, 3]] : tensor<?x1x4x1xf32> into tensor<?x4xf32>
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%collapsed : tensor<?x4xf32>) outs(%collapsed_0 : tensor<?x4xf32>)
// CHECK: %dim = tensor.dim %arg0, %c0 : tensor<?x1x4xf32>
// CHECK: %expanded = tensor.expand_shape %0 {{\[}}[0, 1], [2, 3]] output_shape [%dim, 1, 4, 1] : tensor<?x4xf32> into tensor<?x1x4x1xf32>
// CHECK: return %expanded : tensor<?x1x4x1xf32>

// SLICES-LABEL: func.func @static_and_dynamic_mix(
// SLICES: %dim = tensor.dim %arg0, %c0 : tensor<?x1x4xf32>
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [%dim, 1, 4] [1, 1, 1] : tensor<?x1x4xf32> to tensor<?x4xf32>
// SLICES: %dim_0 = tensor.dim %arg1, %c0 : tensor<?x1x4x1xf32>
// SLICES: %extracted_slice_1 = tensor.extract_slice %arg1[0, 0, 0, 0] [%dim_0, 1, 4, 1] [1, 1, 1, 1] : tensor<?x1x4x1xf32> to tensor<?x4xf32>
// SLICES: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// SLICES-SAME:   iterator_types = ["parallel", "parallel"]}
// SLICES-SAME:   ins(%extracted_slice : tensor<?x4xf32>) outs(%extracted_slice_1 : tensor<?x4xf32>)
// SLICES: %dim_2 = tensor.dim %arg1, %c0 : tensor<?x1x4x1xf32>
// SLICES: %inserted_slice = tensor.insert_slice %0 into %arg1[0, 0, 0, 0] [%dim_2, 1, 4, 1] [1, 1, 1, 1] : tensor<?x4xf32> into tensor<?x1x4x1xf32>
// SLICES: return %inserted_slice : tensor<?x1x4x1xf32>

// -----

func.func @window_of_unit_loops(%a: tensor<1x5xf32>, %w: tensor<1xf32>, %e: tensor<1x5xf32>) -> tensor<1x5xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i + k, j)>, affine_map<(i, j, k) -> (k)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %w : tensor<1x5xf32>, tensor<1xf32>) outs(%e : tensor<1x5xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<1x5xf32>
  return %r : tensor<1x5xf32>
}

// CHECK-LABEL: func.func @window_of_unit_loops(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<1x5xf32> into tensor<5xf32>
// CHECK: %collapsed_0 = tensor.collapse_shape %arg1 [] : tensor<1xf32> into tensor<f32>
// CHECK: %collapsed_1 = tensor.collapse_shape %arg2 {{\[}}[0, 1]] : tensor<1x5xf32> into tensor<5xf32>
// CHECK: %0 = tensor.empty() : tensor<5xf32>
// CHECK: %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%collapsed, %collapsed_0, %collapsed_1 : tensor<5xf32>, tensor<f32>, tensor<5xf32>) outs(%0 : tensor<5xf32>)
// CHECK: %expanded = tensor.expand_shape %1 {{\[}}[0, 1]] output_shape [1, 5] : tensor<5xf32> into tensor<1x5xf32>
// CHECK: return %expanded : tensor<1x5xf32>

// SLICES-LABEL: func.func @window_of_unit_loops(
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0] [1, 5] [1, 1] : tensor<1x5xf32> to tensor<5xf32>
// SLICES: %extracted_slice_0 = tensor.extract_slice %arg1[0] [1] [1] : tensor<1xf32> to tensor<f32>
// SLICES: %extracted_slice_1 = tensor.extract_slice %arg2[0, 0] [1, 5] [1, 1] : tensor<1x5xf32> to tensor<5xf32>
// SLICES: %0 = tensor.empty() : tensor<5xf32>
// SLICES: %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// SLICES-SAME:   iterator_types = ["parallel"]}
// SLICES-SAME:   ins(%extracted_slice, %extracted_slice_0, %extracted_slice_1 : tensor<5xf32>, tensor<f32>, tensor<5xf32>) outs(%0 : tensor<5xf32>)
// SLICES: %inserted_slice = tensor.insert_slice %1 into %arg2[0, 0] [1, 5] [1, 1] : tensor<5xf32> into tensor<1x5xf32>
// SLICES: return %inserted_slice : tensor<1x5xf32>

// -----

func.func @window_of_one(%a: tensor<5xf32>, %w: tensor<1xf32>, %e: tensor<5xf32>) -> tensor<5xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a, %w : tensor<5xf32>, tensor<1xf32>) outs(%e : tensor<5xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<5xf32>
  return %r : tensor<5xf32>
}

// CHECK-LABEL: func.func @window_of_one(
// CHECK: %0 = tensor.empty() : tensor<5xf32>
// CHECK: %collapsed = tensor.collapse_shape %arg1 [] : tensor<1xf32> into tensor<f32>
// CHECK: %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%arg0, %collapsed, %arg2 : tensor<5xf32>, tensor<f32>, tensor<5xf32>) outs(%0 : tensor<5xf32>)
// CHECK: return %1 : tensor<5xf32>

// SLICES-LABEL: func.func @window_of_one(
// SLICES: %0 = tensor.empty() : tensor<5xf32>
// SLICES: %extracted_slice = tensor.extract_slice %arg1[0] [1] [1] : tensor<1xf32> to tensor<f32>
// SLICES: %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// SLICES-SAME:   iterator_types = ["parallel"]}
// SLICES-SAME:   ins(%arg0, %extracted_slice, %arg2 : tensor<5xf32>, tensor<f32>, tensor<5xf32>) outs(%0 : tensor<5xf32>)
// SLICES: return %1 : tensor<5xf32>

// -----

// Indexing by i alone would claim that the input is as long as the result.
func.func @window_of_one_on_longer_input(%a: tensor<8xf32>, %w: tensor<1xf32>, %e: tensor<5xf32>) -> tensor<5xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a, %w : tensor<8xf32>, tensor<1xf32>) outs(%e : tensor<5xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<5xf32>
  return %r : tensor<5xf32>
}

// CHECK-LABEL: func.func @window_of_one_on_longer_input(
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0 + d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel", "reduction"]}
// CHECK-SAME:   ins(%arg0, %arg1 : tensor<8xf32>, tensor<1xf32>) outs(%arg2 : tensor<5xf32>)
// CHECK: return %0 : tensor<5xf32>

// SLICES-LABEL: func.func @window_of_one_on_longer_input(
// SLICES: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0 + d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>],
// SLICES-SAME:   iterator_types = ["parallel", "reduction"]}
// SLICES-SAME:   ins(%arg0, %arg1 : tensor<8xf32>, tensor<1xf32>) outs(%arg2 : tensor<5xf32>)
// SLICES: return %0 : tensor<5xf32>

// -----

// Indexing by i alone would make the input give the trip count.
func.func @window_of_one_on_dynamic_input(%a: tensor<?xf32>, %w: tensor<1xf32>, %e: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a, %w : tensor<?xf32>, tensor<1xf32>) outs(%e : tensor<?xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: func.func @window_of_one_on_dynamic_input(
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0 + d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel", "reduction"]}
// CHECK-SAME:   ins(%arg0, %arg1 : tensor<?xf32>, tensor<1xf32>) outs(%arg2 : tensor<?xf32>)
// CHECK: return %0 : tensor<?xf32>

// SLICES-LABEL: func.func @window_of_one_on_dynamic_input(
// SLICES: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0 + d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>],
// SLICES-SAME:   iterator_types = ["parallel", "reduction"]}
// SLICES-SAME:   ins(%arg0, %arg1 : tensor<?xf32>, tensor<1xf32>) outs(%arg2 : tensor<?xf32>)
// SLICES: return %0 : tensor<?xf32>

// -----

// The odd elements come from the init.
func.func @strided_init_is_kept(%a: tensor<3xf32>, %e: tensor<6xf32>) -> tensor<6xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i * 2)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<3xf32>) outs(%e : tensor<6xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %sum = arith.addf %in0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// CHECK-LABEL: func.func @strided_init_is_kept(
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0 * 2)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<3xf32>) outs(%arg1 : tensor<6xf32>)
// CHECK: return %0 : tensor<6xf32>

// SLICES-LABEL: func.func @strided_init_is_kept(
// SLICES: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0 * 2)>],
// SLICES-SAME:   iterator_types = ["parallel"]}
// SLICES-SAME:   ins(%arg0 : tensor<3xf32>) outs(%arg1 : tensor<6xf32>)
// SLICES: return %0 : tensor<6xf32>

// -----

func.func @diagonal_init_is_kept(%a: tensor<3xf32>, %e: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<3xf32>) outs(%e : tensor<3x3xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %sum = arith.addf %in0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<3x3xf32>
  return %r : tensor<3x3xf32>
}

// CHECK-LABEL: func.func @diagonal_init_is_kept(
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0, d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<3xf32>) outs(%arg1 : tensor<3x3xf32>)
// CHECK: return %0 : tensor<3x3xf32>

// SLICES-LABEL: func.func @diagonal_init_is_kept(
// SLICES: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0, d0)>],
// SLICES-SAME:   iterator_types = ["parallel"]}
// SLICES-SAME:   ins(%arg0 : tensor<3xf32>) outs(%arg1 : tensor<3x3xf32>)
// SLICES: return %0 : tensor<3x3xf32>

// -----

// Each element is updated four times.
func.func @revisited_init_is_kept(%a: tensor<3x4xf32>, %e: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<3x4xf32>) outs(%e : tensor<3xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %sum = arith.addf %in0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// CHECK-LABEL: func.func @revisited_init_is_kept(
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<3x4xf32>) outs(%arg1 : tensor<3xf32>)
// CHECK: return %0 : tensor<3xf32>

// SLICES-LABEL: func.func @revisited_init_is_kept(
// SLICES: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>],
// SLICES-SAME:   iterator_types = ["parallel", "parallel"]}
// SLICES-SAME:   ins(%arg0 : tensor<3x4xf32>) outs(%arg1 : tensor<3xf32>)
// SLICES: return %0 : tensor<3xf32>

// -----

func.func @encoding_is_left_alone(%a: tensor<1x4xf32, "packed">, %e: tensor<1xf32>) -> tensor<1xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<1x4xf32, "packed">) outs(%e : tensor<1xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<1xf32>
  return %r : tensor<1xf32>
}

// CHECK-LABEL: func.func @encoding_is_left_alone(
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel", "reduction"]}
// CHECK-SAME:   ins(%arg0 : tensor<1x4xf32, "packed">) outs(%arg1 : tensor<1xf32>)
// CHECK: return %0 : tensor<1xf32>

// SLICES-LABEL: func.func @encoding_is_left_alone(
// SLICES: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>],
// SLICES-SAME:   iterator_types = ["parallel", "reduction"]}
// SLICES-SAME:   ins(%arg0 : tensor<1x4xf32, "packed">) outs(%arg1 : tensor<1xf32>)
// SLICES: return %0 : tensor<1xf32>
