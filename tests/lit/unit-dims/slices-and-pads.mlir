// RUN: linopt %s --linalg-fold-unit-extent-dims --split-input-file --mlir-print-local-scope | filecheck %s
// RUN: linopt %s --linalg-fold-unit-extent-dims=use-rank-reducing-slices --split-input-file --mlir-print-local-scope | filecheck %s --check-prefix=SLICES

// Slices, pads, and the clean-up of sizes.

func.func @extract_unit_dims(%a: tensor<?x9x?xf32>, %n: index) -> tensor<1x4x1xf32> {
  %r = tensor.extract_slice %a[%n, 2, 0] [1, 4, 1] [1, 2, 1] : tensor<?x9x?xf32> to tensor<1x4x1xf32>
  return %r : tensor<1x4x1xf32>
}

// CHECK-LABEL: func.func @extract_unit_dims(
// CHECK: %extracted_slice = tensor.extract_slice %arg0[%arg1, 2, 0] [1, 4, 1] [1, 2, 1] : tensor<?x9x?xf32> to tensor<4xf32>
// CHECK: %expanded = tensor.expand_shape %extracted_slice {{\[}}[0, 1, 2]] output_shape [1, 4, 1] : tensor<4xf32> into tensor<1x4x1xf32>
// CHECK: return %expanded : tensor<1x4x1xf32>

// SLICES-LABEL: func.func @extract_unit_dims(
// SLICES: %extracted_slice = tensor.extract_slice %arg0[%arg1, 2, 0] [1, 4, 1] [1, 2, 1] : tensor<?x9x?xf32> to tensor<1x4x1xf32>
// SLICES: return %extracted_slice : tensor<1x4x1xf32>

// -----

func.func @extract_dynamic(%a: tensor<4x?x4x?xf32>, %n: index, %m: index) -> tensor<1x?x1x?xf32> {
  %r = tensor.extract_slice %a[1, 0, 3, 0] [1, %n, 1, %m] [1, 1, 1, 1] : tensor<4x?x4x?xf32> to tensor<1x?x1x?xf32>
  return %r : tensor<1x?x1x?xf32>
}

// CHECK-LABEL: func.func @extract_dynamic(
// CHECK: %extracted_slice = tensor.extract_slice %arg0[1, 0, 3, 0] [1, %arg1, 1, %arg2] [1, 1, 1, 1] : tensor<4x?x4x?xf32> to tensor<?x?xf32>
// CHECK: %expanded = tensor.expand_shape %extracted_slice {{\[}}[0, 1], [2, 3]] output_shape [1, %arg1, 1, %arg2] : tensor<?x?xf32> into tensor<1x?x1x?xf32>
// CHECK: return %expanded : tensor<1x?x1x?xf32>

// SLICES-LABEL: func.func @extract_dynamic(
// SLICES: %extracted_slice = tensor.extract_slice %arg0[1, 0, 3, 0] [1, %arg1, 1, %arg2] [1, 1, 1, 1] : tensor<4x?x4x?xf32> to tensor<1x?x1x?xf32>
// SLICES: return %extracted_slice : tensor<1x?x1x?xf32>

// -----

func.func @extract_one_element(%a: tensor<4x4xf32>) -> tensor<1x1xf32> {
  %r = tensor.extract_slice %a[2, 3] [1, 1] [1, 1] : tensor<4x4xf32> to tensor<1x1xf32>
  return %r : tensor<1x1xf32>
}

// CHECK-LABEL: func.func @extract_one_element(
// CHECK: %extracted_slice = tensor.extract_slice %arg0[2, 3] [1, 1] [1, 1] : tensor<4x4xf32> to tensor<f32>
// CHECK: %expanded = tensor.expand_shape %extracted_slice [] output_shape [1, 1] : tensor<f32> into tensor<1x1xf32>
// CHECK: return %expanded : tensor<1x1xf32>

// SLICES-LABEL: func.func @extract_one_element(
// SLICES: %extracted_slice = tensor.extract_slice %arg0[2, 3] [1, 1] [1, 1] : tensor<4x4xf32> to tensor<1x1xf32>
// SLICES: return %extracted_slice : tensor<1x1xf32>

// -----

func.func @extract_already_reduced_in_part(%a: tensor<4x4x5xf32>) -> tensor<1x5xf32> {
  %r = tensor.extract_slice %a[2, 3, 0] [1, 1, 5] [1, 1, 1] : tensor<4x4x5xf32> to tensor<1x5xf32>
  return %r : tensor<1x5xf32>
}

// CHECK-LABEL: func.func @extract_already_reduced_in_part(
// CHECK: %extracted_slice = tensor.extract_slice %arg0[2, 3, 0] [1, 1, 5] [1, 1, 1] : tensor<4x4x5xf32> to tensor<5xf32>
// CHECK: %expanded = tensor.expand_shape %extracted_slice {{\[}}[0, 1]] output_shape [1, 5] : tensor<5xf32> into tensor<1x5xf32>
// CHECK: return %expanded : tensor<1x5xf32>

// SLICES-LABEL: func.func @extract_already_reduced_in_part(
// SLICES: %extracted_slice = tensor.extract_slice %arg0[2, 3, 0] [1, 1, 5] [1, 1, 1] : tensor<4x4x5xf32> to tensor<1x5xf32>
// SLICES: return %extracted_slice : tensor<1x5xf32>

// -----

func.func @insert_one_element(%a: tensor<1x1xf32>, %e: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %r = tensor.insert_slice %a into %e[2, 3] [1, 1] [1, 1] : tensor<1x1xf32> into tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

// CHECK-LABEL: func.func @insert_one_element(
// CHECK: %collapsed = tensor.collapse_shape %arg0 [] : tensor<1x1xf32> into tensor<f32>
// CHECK: %inserted_slice = tensor.insert_slice %collapsed into %arg1[2, 3] [1, 1] [1, 1] : tensor<f32> into tensor<4x4xf32>
// CHECK: return %inserted_slice : tensor<4x4xf32>

// SLICES-LABEL: func.func @insert_one_element(
// SLICES: %inserted_slice = tensor.insert_slice %arg0 into %arg1[2, 3] [1, 1] [1, 1] : tensor<1x1xf32> into tensor<4x4xf32>
// SLICES: return %inserted_slice : tensor<4x4xf32>

// -----

func.func @insert_already_reduced_in_part(%a: tensor<?x1xf32>, %e: tensor<4x9x4xf32>, %n: index) -> tensor<4x9x4xf32> {
  %r = tensor.insert_slice %a into %e[2, 0, 3] [1, %n, 1] [1, 1, 1] : tensor<?x1xf32> into tensor<4x9x4xf32>
  return %r : tensor<4x9x4xf32>
}

// CHECK-LABEL: func.func @insert_already_reduced_in_part(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<?x1xf32> into tensor<?xf32>
// CHECK: %inserted_slice = tensor.insert_slice %collapsed into %arg1[2, 0, 3] [1, %arg2, 1] [1, 1, 1] : tensor<?xf32> into tensor<4x9x4xf32>
// CHECK: return %inserted_slice : tensor<4x9x4xf32>

// SLICES-LABEL: func.func @insert_already_reduced_in_part(
// SLICES: %inserted_slice = tensor.insert_slice %arg0 into %arg1[2, 0, 3] [1, %arg2, 1] [1, 1, 1] : tensor<?x1xf32> into tensor<4x9x4xf32>
// SLICES: return %inserted_slice : tensor<4x9x4xf32>

// -----

func.func @parallel_insert(%a: tensor<1x3xf32>, %e: tensor<8x3xf32>) -> tensor<8x3xf32> {
  %r = scf.forall (%i) in (8) shared_outs(%shared = %e) -> tensor<8x3xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %a into %shared[%i, 0] [1, 3] [1, 1] : tensor<1x3xf32> into tensor<8x3xf32>
    }
  }
  return %r : tensor<8x3xf32>
}

// CHECK-LABEL: func.func @parallel_insert(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<1x3xf32> into tensor<3xf32>
// CHECK: tensor.parallel_insert_slice %collapsed into %arg3[%arg2, 0] [1, 3] [1, 1] : tensor<3xf32> into tensor<8x3xf32>
// CHECK: return %0 : tensor<8x3xf32>

// SLICES-LABEL: func.func @parallel_insert(
// SLICES: tensor.parallel_insert_slice %arg0 into %arg3[%arg2, 0] [1, 3] [1, 1] : tensor<1x3xf32> into tensor<8x3xf32>
// SLICES: return %0 : tensor<8x3xf32>

// -----

// A unit dimension that is padded stays.
func.func @pad_unit_dims(%a: tensor<1x4x1x1xf32>, %fill: f32) -> tensor<1x6x3x1xf32> {
  %r = tensor.pad %a low[0, 1, 2, 0] high[0, 1, 0, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %fill : f32
  } : tensor<1x4x1x1xf32> to tensor<1x6x3x1xf32>
  return %r : tensor<1x6x3x1xf32>
}

// CHECK-LABEL: func.func @pad_unit_dims(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1], [2, 3]] : tensor<1x4x1x1xf32> into tensor<4x1xf32>
// CHECK: %padded = tensor.pad %collapsed low[1, 2] high[1, 0]
// CHECK: tensor.yield %arg1 : f32
// CHECK: %expanded = tensor.expand_shape %padded {{\[}}[0, 1], [2, 3]] output_shape [1, 6, 3, 1] : tensor<6x3xf32> into tensor<1x6x3x1xf32>
// CHECK: return %expanded : tensor<1x6x3x1xf32>

// SLICES-LABEL: func.func @pad_unit_dims(
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0, 0, 0] [1, 4, 1, 1] [1, 1, 1, 1] : tensor<1x4x1x1xf32> to tensor<4x1xf32>
// SLICES: %padded = tensor.pad %extracted_slice low[1, 2] high[1, 0]
// SLICES: tensor.yield %arg1 : f32
// SLICES: %0 = tensor.empty() : tensor<1x6x3x1xf32>
// SLICES: %inserted_slice = tensor.insert_slice %padded into %0[0, 0, 0, 0] [1, 6, 3, 1] [1, 1, 1, 1] : tensor<6x3xf32> into tensor<1x6x3x1xf32>
// SLICES: return %inserted_slice : tensor<1x6x3x1xf32>

// -----

func.func @pad_dynamic(%a: tensor<?x1xf32>, %fill: f32, %n: index) -> tensor<?x1xf32> {
  %r = tensor.pad %a low[%n, 0] high[3, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %fill : f32
  } : tensor<?x1xf32> to tensor<?x1xf32>
  return %r : tensor<?x1xf32>
}

// CHECK-LABEL: func.func @pad_dynamic(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<?x1xf32> into tensor<?xf32>
// CHECK: %padded = tensor.pad %collapsed low[%arg2] high[3]
// CHECK: tensor.yield %arg1 : f32
// CHECK: %dim = tensor.dim %arg0, %c0 : tensor<?x1xf32>
// CHECK: %0 = affine.apply affine_map<()[s0, s1] -> (s0 + s1 + 3)>()[%dim, %arg2]
// CHECK: %expanded = tensor.expand_shape %padded {{\[}}[0, 1]] output_shape [%0, 1] : tensor<?xf32> into tensor<?x1xf32>
// CHECK: return %expanded : tensor<?x1xf32>

// SLICES-LABEL: func.func @pad_dynamic(
// SLICES: %dim = tensor.dim %arg0, %c0 : tensor<?x1xf32>
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0] [%dim, 1] [1, 1] : tensor<?x1xf32> to tensor<?xf32>
// SLICES: %padded = tensor.pad %extracted_slice low[%arg2] high[3]
// SLICES: tensor.yield %arg1 : f32
// SLICES: %0 = affine.apply affine_map<()[s0, s1] -> (s0 + s1 + 3)>()[%dim, %arg2]
// SLICES: %1 = tensor.empty(%0) : tensor<?x1xf32>
// SLICES: %inserted_slice = tensor.insert_slice %padded into %1[0, 0] [%0, 1] [1, 1] : tensor<?xf32> into tensor<?x1xf32>
// SLICES: return %inserted_slice : tensor<?x1xf32>

// -----

func.func @pad_by_constant_zero(%a: tensor<1x4xf32>, %fill: f32) -> tensor<?x7xf32> {
  %c0 = arith.constant 0 : index
  %r = tensor.pad %a low[%c0, 1] high[%c0, 2] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %fill : f32
  } : tensor<1x4xf32> to tensor<?x7xf32>
  return %r : tensor<?x7xf32>
}

// CHECK-LABEL: func.func @pad_by_constant_zero(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<1x4xf32> into tensor<4xf32>
// CHECK: %padded = tensor.pad %collapsed low[1] high[2]
// CHECK: tensor.yield %arg1 : f32
// CHECK: %expanded = tensor.expand_shape %padded {{\[}}[0, 1]] output_shape [1, 7] : tensor<7xf32> into tensor<1x7xf32>
// CHECK: %cast = tensor.cast %expanded : tensor<1x7xf32> to tensor<?x7xf32>
// CHECK: return %cast : tensor<?x7xf32>

// SLICES-LABEL: func.func @pad_by_constant_zero(
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0] [1, 4] [1, 1] : tensor<1x4xf32> to tensor<4xf32>
// SLICES: %padded = tensor.pad %extracted_slice low[1] high[2]
// SLICES: tensor.yield %arg1 : f32
// SLICES: %0 = tensor.empty() : tensor<1x7xf32>
// SLICES: %inserted_slice = tensor.insert_slice %padded into %0[0, 0] [1, 7] [1, 1] : tensor<7xf32> into tensor<1x7xf32>
// SLICES: %cast = tensor.cast %inserted_slice : tensor<1x7xf32> to tensor<?x7xf32>
// SLICES: return %cast : tensor<?x7xf32>

// -----

// mlir-opt crashes here.
func.func @pad_with_local_constant(%a: tensor<4x1xf32>) -> tensor<6x1xf32> {
  %r = tensor.pad %a low[1, 0] high[1, 0] {
  ^bb0(%i0: index, %i1: index):
    %value = arith.constant 2.5 : f32
    tensor.yield %value : f32
  } : tensor<4x1xf32> to tensor<6x1xf32>
  return %r : tensor<6x1xf32>
}

// CHECK-LABEL: func.func @pad_with_local_constant(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<4x1xf32> into tensor<4xf32>
// CHECK: %padded = tensor.pad %collapsed low[1] high[1]
// CHECK: tensor.yield %cst : f32
// CHECK: %expanded = tensor.expand_shape %padded {{\[}}[0, 1]] output_shape [6, 1] : tensor<6xf32> into tensor<6x1xf32>
// CHECK: return %expanded : tensor<6x1xf32>

// SLICES-LABEL: func.func @pad_with_local_constant(
// SLICES: %extracted_slice = tensor.extract_slice %arg0[0, 0] [4, 1] [1, 1] : tensor<4x1xf32> to tensor<4xf32>
// SLICES: %padded = tensor.pad %extracted_slice low[1] high[1]
// SLICES: tensor.yield %cst : f32
// SLICES: %0 = tensor.empty() : tensor<6x1xf32>
// SLICES: %inserted_slice = tensor.insert_slice %padded into %0[0, 0] [6, 1] [1, 1] : tensor<6xf32> into tensor<6x1xf32>
// SLICES: return %inserted_slice : tensor<6x1xf32>

// -----

func.func @varying_padding_is_left_alone(%a: tensor<1x4xf32>) -> tensor<1x6xf32> {
  %r = tensor.pad %a low[0, 1] high[0, 1] {
  ^bb0(%i0: index, %i1: index):
    %int = arith.index_cast %i0 : index to i32
    %value = arith.sitofp %int : i32 to f32
    tensor.yield %value : f32
  } : tensor<1x4xf32> to tensor<1x6xf32>
  return %r : tensor<1x6xf32>
}

// CHECK-LABEL: func.func @varying_padding_is_left_alone(
// CHECK: %padded = tensor.pad %arg0 low[0, 1] high[0, 1]
// CHECK: tensor.yield %1 : f32
// CHECK: return %padded : tensor<1x6xf32>

// SLICES-LABEL: func.func @varying_padding_is_left_alone(
// SLICES: %padded = tensor.pad %arg0 low[0, 1] high[0, 1]
// SLICES: tensor.yield %1 : f32
// SLICES: return %padded : tensor<1x6xf32>

// -----

func.func @dim_of_empty(%n: index) -> index {
  %e = tensor.empty(%n) : tensor<3x?xf32>
  %c1 = arith.constant 1 : index
  %d = tensor.dim %e, %c1 : tensor<3x?xf32>
  return %d : index
}

// CHECK-LABEL: func.func @dim_of_empty(
// CHECK: return %arg0 : index

// SLICES-LABEL: func.func @dim_of_empty(
// SLICES: return %arg0 : index

// -----

func.func @dim_out_of_range_is_left_alone(%n: index) -> index {
  %e = tensor.empty(%n) : tensor<3x?xf32>
  %c5 = arith.constant 5 : index
  %d = tensor.dim %e, %c5 : tensor<3x?xf32>
  return %d : index
}

// CHECK-LABEL: func.func @dim_out_of_range_is_left_alone(
// CHECK: %0 = tensor.empty(%arg0) : tensor<3x?xf32>
// CHECK: %dim = tensor.dim %0, %c5 : tensor<3x?xf32>
// CHECK: return %dim : index

// SLICES-LABEL: func.func @dim_out_of_range_is_left_alone(
// SLICES: %0 = tensor.empty(%arg0) : tensor<3x?xf32>
// SLICES: %dim = tensor.dim %0, %c5 : tensor<3x?xf32>
// SLICES: return %dim : index

// -----

func.func @dims_of_other_ops(%a: tensor<?x?xf32>, %b: tensor<?x4xf32>, %fill: f32, %n: index) -> index {
  %p = tensor.pad %a low[%n, 0] high[1, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %fill : f32
  } : tensor<?x?xf32> to tensor<?x?xf32>
  %j = tensor.concat dim(0) %p, %b : (tensor<?x?xf32>, tensor<?x4xf32>) -> tensor<?x?xf32>
  %flat = tensor.collapse_shape %j [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %c0 = arith.constant 0 : index
  %d = tensor.dim %flat, %c0 : tensor<?xf32>
  return %d : index
}

// CHECK-LABEL: func.func @dims_of_other_ops(
// CHECK: %dim = tensor.dim %arg0, %c0 : tensor<?x?xf32>
// CHECK: %0 = affine.apply affine_map<()[s0, s1] -> (s0 + s1 + 1)>()[%dim, %arg3]
// CHECK: %dim_0 = tensor.dim %arg1, %c0 : tensor<?x4xf32>
// CHECK: %1 = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%0, %dim_0]
// CHECK: %2 = affine.apply affine_map<()[s0, s1] -> (s0 * s1)>()[%1, %c4]
// CHECK: return %2 : index

// SLICES-LABEL: func.func @dims_of_other_ops(
// SLICES: %dim = tensor.dim %arg0, %c0 : tensor<?x?xf32>
// SLICES: %0 = affine.apply affine_map<()[s0, s1] -> (s0 + s1 + 1)>()[%dim, %arg3]
// SLICES: %dim_0 = tensor.dim %arg1, %c0 : tensor<?x4xf32>
// SLICES: %1 = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%0, %dim_0]
// SLICES: %2 = affine.apply affine_map<()[s0, s1] -> (s0 * s1)>()[%1, %c4]
// SLICES: return %2 : index
