// RUN: linopt %s --test-linalg-elementwise-fusion-patterns=fuse-with-reshape-by-expansion --split-input-file --mlir-print-local-scope | filecheck %s

// Reshapes swapped with tensor.pad, so that the pad has the higher rank.

func.func @pad_of_collapse(%a: tensor<4x2x3x5xf32>, %fill: f32) -> tensor<6x6x9xf32> {
  %flat = tensor.collapse_shape %a [[0], [1, 2], [3]] : tensor<4x2x3x5xf32> into tensor<4x6x5xf32>
  %r = tensor.pad %flat nofold low[2, 0, 1] high[0, 0, 3] {
  ^bb0(%i0: index, %i1: index, %i2: index):
    tensor.yield %fill : f32
  } : tensor<4x6x5xf32> to tensor<6x6x9xf32>
  return %r : tensor<6x6x9xf32>
}

// CHECK-LABEL: func.func @pad_of_collapse(
// CHECK: %padded = tensor.pad %arg0 nofold low[2, 0, 0, 1] high[0, 0, 0, 3]
// CHECK: tensor.yield %arg1 : f32
// CHECK: %collapsed = tensor.collapse_shape %padded {{\[}}[0], [1, 2], [3]] : tensor<6x2x3x9xf32> into tensor<6x6x9xf32>
// CHECK: return %collapsed : tensor<6x6x9xf32>

// -----

func.func @pad_of_collapse_dynamic(%a: tensor<?x?x?xf32>, %fill: f32, %n: index, %m: index) -> tensor<?x?xf32> {
  %flat = tensor.collapse_shape %a [[0, 1], [2]] : tensor<?x?x?xf32> into tensor<?x?xf32>
  %r = tensor.pad %flat low[0, %n] high[0, %m] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %fill : f32
  } : tensor<?x?xf32> to tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @pad_of_collapse_dynamic(
// CHECK: %padded = tensor.pad %arg0 low[0, 0, %arg2] high[0, 0, %arg3]
// CHECK: tensor.yield %arg1 : f32
// CHECK: %collapsed = tensor.collapse_shape %padded {{\[}}[0, 1], [2]] : tensor<?x?x?xf32> into tensor<?x?xf32>
// CHECK: return %collapsed : tensor<?x?xf32>

// -----

func.func @pad_of_collapse_with_local_constant(%a: tensor<2x3x5xf32>) -> tensor<6x7xf32> {
  %flat = tensor.collapse_shape %a [[0, 1], [2]] : tensor<2x3x5xf32> into tensor<6x5xf32>
  %r = tensor.pad %flat low[0, 1] high[0, 1] {
  ^bb0(%i0: index, %i1: index):
    %value = arith.constant 2.5 : f32
    tensor.yield %value : f32
  } : tensor<6x5xf32> to tensor<6x7xf32>
  return %r : tensor<6x7xf32>
}

// CHECK-LABEL: func.func @pad_of_collapse_with_local_constant(
// CHECK: %padded = tensor.pad %arg0 low[0, 0, 1] high[0, 0, 1]
// CHECK: tensor.yield %cst : f32
// CHECK: %collapsed = tensor.collapse_shape %padded {{\[}}[0, 1], [2]] : tensor<2x3x7xf32> into tensor<6x7xf32>
// CHECK: return %collapsed : tensor<6x7xf32>

// -----

func.func @no_fusion_when_merged_dim_is_padded(%a: tensor<2x3x5xf32>, %fill: f32) -> tensor<8x6xf32> {
  %flat = tensor.collapse_shape %a [[0, 1], [2]] : tensor<2x3x5xf32> into tensor<6x5xf32>
  %r = tensor.pad %flat low[0, 1] high[2, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %fill : f32
  } : tensor<6x5xf32> to tensor<8x6xf32>
  return %r : tensor<8x6xf32>
}

// CHECK-LABEL: func.func @no_fusion_when_merged_dim_is_padded(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1], [2]] : tensor<2x3x5xf32> into tensor<6x5xf32>
// CHECK: %padded = tensor.pad %collapsed low[0, 1] high[2, 0]
// CHECK: tensor.yield %arg1 : f32
// CHECK: return %padded : tensor<8x6xf32>

// -----

func.func @no_fusion_of_collapse_with_varying_padding(%a: tensor<2x3x5xf32>) -> tensor<6x7xf32> {
  %flat = tensor.collapse_shape %a [[0, 1], [2]] : tensor<2x3x5xf32> into tensor<6x5xf32>
  %r = tensor.pad %flat low[0, 1] high[0, 1] {
  ^bb0(%i0: index, %i1: index):
    %int = arith.index_cast %i0 : index to i32
    %value = arith.sitofp %int : i32 to f32
    tensor.yield %value : f32
  } : tensor<6x5xf32> to tensor<6x7xf32>
  return %r : tensor<6x7xf32>
}

// CHECK-LABEL: func.func @no_fusion_of_collapse_with_varying_padding(
// CHECK: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1], [2]] : tensor<2x3x5xf32> into tensor<6x5xf32>
// CHECK: %padded = tensor.pad %collapsed low[0, 1] high[0, 1]
// CHECK: tensor.yield %1 : f32
// CHECK: return %padded : tensor<6x7xf32>

// -----

func.func @expand_of_pad(%a: tensor<4x6xf32>, %fill: f32) -> tensor<7x3x2xf32> {
  %r = tensor.pad %a low[1, 0] high[2, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %fill : f32
  } : tensor<4x6xf32> to tensor<7x6xf32>
  %wide = tensor.expand_shape %r [[0], [1, 2]] output_shape [7, 3, 2] : tensor<7x6xf32> into tensor<7x3x2xf32>
  return %wide : tensor<7x3x2xf32>
}

// CHECK-LABEL: func.func @expand_of_pad(
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0], [1, 2]] output_shape [4, 3, 2] : tensor<4x6xf32> into tensor<4x3x2xf32>
// CHECK: %padded = tensor.pad %expanded low[1, 0, 0] high[2, 0, 0]
// CHECK: tensor.yield %arg1 : f32
// CHECK: return %padded : tensor<7x3x2xf32>

// -----

func.func @expand_of_pad_dynamic(%a: tensor<?x?xf32>, %fill: f32, %n: index, %m: index, %p: index) -> tensor<?x?x2xf32> {
  %r = tensor.pad %a low[%n, 0] high[1, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %fill : f32
  } : tensor<?x?xf32> to tensor<?x?xf32>
  %wide = tensor.expand_shape %r [[0], [1, 2]] output_shape [%m, %p, 2] : tensor<?x?xf32> into tensor<?x?x2xf32>
  return %wide : tensor<?x?x2xf32>
}

// CHECK-LABEL: func.func @expand_of_pad_dynamic(
// CHECK: %dim = tensor.dim %arg0, %c0 : tensor<?x?xf32>
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0], [1, 2]] output_shape [%dim, %arg4, 2] : tensor<?x?xf32> into tensor<?x?x2xf32>
// CHECK: %padded = tensor.pad %expanded low[%arg2, 0, 0] high[1, 0, 0]
// CHECK: tensor.yield %arg1 : f32
// CHECK: return %padded : tensor<?x?x2xf32>

// -----

// The new reshape has to follow its size; mlir-opt puts it first, which is invalid.
func.func @expand_of_pad_with_late_size(%a: tensor<4x?xf32>, %fill: f32, %n: index) -> tensor<6x?x2xf32> {
  %r = tensor.pad %a low[1, 0] high[1, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %fill : f32
  } : tensor<4x?xf32> to tensor<6x?xf32>
  %m = arith.addi %n, %n : index
  %wide = tensor.expand_shape %r [[0], [1, 2]] output_shape [6, %m, 2] : tensor<6x?xf32> into tensor<6x?x2xf32>
  return %wide : tensor<6x?x2xf32>
}

// CHECK-LABEL: func.func @expand_of_pad_with_late_size(
// CHECK: %0 = arith.addi %arg2, %arg2 : index
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0], [1, 2]] output_shape [4, %0, 2] : tensor<4x?xf32> into tensor<4x?x2xf32>
// CHECK: %padded = tensor.pad %expanded low[1, 0, 0] high[1, 0, 0]
// CHECK: tensor.yield %arg1 : f32
// CHECK: return %padded : tensor<6x?x2xf32>

// -----

func.func @no_fusion_when_split_dim_is_padded(%a: tensor<4xf32>, %fill: f32) -> tensor<3x2xf32> {
  %r = tensor.pad %a low[1] high[1] {
  ^bb0(%i0: index):
    tensor.yield %fill : f32
  } : tensor<4xf32> to tensor<6xf32>
  %wide = tensor.expand_shape %r [[0, 1]] output_shape [3, 2] : tensor<6xf32> into tensor<3x2xf32>
  return %wide : tensor<3x2xf32>
}

// CHECK-LABEL: func.func @no_fusion_when_split_dim_is_padded(
// CHECK: %padded = tensor.pad %arg0 low[1] high[1]
// CHECK: tensor.yield %arg1 : f32
// CHECK: %expanded = tensor.expand_shape %padded {{\[}}[0, 1]] output_shape [3, 2] : tensor<6xf32> into tensor<3x2xf32>
// CHECK: return %expanded : tensor<3x2xf32>

// -----

func.func @no_fusion_of_expand_with_varying_padding(%a: tensor<4x6xf32>) -> tensor<7x3x2xf32> {
  %r = tensor.pad %a low[1, 0] high[2, 0] {
  ^bb0(%i0: index, %i1: index):
    %int = arith.index_cast %i0 : index to i32
    %value = arith.sitofp %int : i32 to f32
    tensor.yield %value : f32
  } : tensor<4x6xf32> to tensor<7x6xf32>
  %wide = tensor.expand_shape %r [[0], [1, 2]] output_shape [7, 3, 2] : tensor<7x6xf32> into tensor<7x3x2xf32>
  return %wide : tensor<7x3x2xf32>
}

// CHECK-LABEL: func.func @no_fusion_of_expand_with_varying_padding(
// CHECK: %padded = tensor.pad %arg0 low[1, 0] high[2, 0]
// CHECK: tensor.yield %1 : f32
// CHECK: %expanded = tensor.expand_shape %padded {{\[}}[0], [1, 2]] output_shape [7, 3, 2] : tensor<7x6xf32> into tensor<7x3x2xf32>
// CHECK: return %expanded : tensor<7x3x2xf32>
