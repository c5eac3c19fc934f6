// RUN: linopt %s --canonicalize --split-input-file | filecheck %s

// CHECK-LABEL: @cast_chain
// CHECK-NEXT: %cast = tensor.cast %arg0 : tensor<5x?xi8> to tensor<?x3xi8>
// CHECK-NEXT: return %cast : tensor<?x3xi8>
func.func @cast_chain(%t: tensor<5x?xi8>) -> tensor<?x3xi8> {
  %0 = tensor.cast %t : tensor<5x?xi8> to tensor<?x?xi8>
  %1 = tensor.cast %0 : tensor<?x?xi8> to tensor<?x3xi8>
  return %1 : tensor<?x3xi8>
}

// -----

// The inner cast checks a size that neither end knows.
// CHECK-LABEL: @checking_cast_stays
// CHECK-NEXT: %cast = tensor.cast %arg0 : tensor<?xi8> to tensor<5xi8>
// CHECK-NEXT: %cast_0 = tensor.cast %cast : tensor<5xi8> to tensor<?xi8>
// CHECK-NEXT: return %cast_0 : tensor<?xi8>
func.func @checking_cast_stays(%t: tensor<?xi8>) -> tensor<?xi8> {
  %0 = tensor.cast %t : tensor<?xi8> to tensor<5xi8>
  %1 = tensor.cast %0 : tensor<5xi8> to tensor<?xi8>
  return %1 : tensor<?xi8>
}

// -----

// CHECK-LABEL: @bitcast_chain
// CHECK-NEXT: %0 = tensor.bitcast %arg0 : tensor<3xi16> to tensor<3xf16>
// CHECK-NEXT: return %0 : tensor<3xf16>
func.func @bitcast_chain(%t: tensor<3xi16>) -> tensor<3xf16> {
  %0 = tensor.bitcast %t : tensor<3xi16> to tensor<3xbf16>
  %1 = tensor.bitcast %0 : tensor<3xbf16> to tensor<3xf16>
  return %1 : tensor<3xf16>
}

// -----

// CHECK-LABEL: @cast_refines_producers
// CHECK-NEXT: %0 = tensor.empty() : tensor<5xi8>
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[1] [5] [1] : tensor<9xi8> to tensor<5xi8>
// CHECK-NEXT: return %0, %extracted_slice : tensor<5xi8>, tensor<5xi8>
func.func @cast_refines_producers(%t: tensor<9xi8>, %n: index) -> (tensor<5xi8>, tensor<5xi8>) {
  %0 = tensor.empty(%n) : tensor<?xi8>
  %1 = tensor.cast %0 : tensor<?xi8> to tensor<5xi8>
  %2 = tensor.extract_slice %t[1] [%n] [1] : tensor<9xi8> to tensor<?xi8>
  %3 = tensor.cast %2 : tensor<?xi8> to tensor<5xi8>
  return %1, %3 : tensor<5xi8>, tensor<5xi8>
}

// -----

// CHECK-LABEL: @constant_sizes_unless_negative
// CHECK-NEXT: %c-2 = arith.constant -2 : index
// CHECK-NEXT: %0 = tensor.empty(%c-2) : tensor<3x?xi8>
// CHECK-NEXT: %cast = tensor.cast %0 : tensor<3x?xi8> to tensor<?x?xi8>
// CHECK-NEXT: return %cast : tensor<?x?xi8>
func.func @constant_sizes_unless_negative() -> tensor<?x?xi8> {
  %three = arith.constant 3 : index
  %negative = arith.constant -2 : index
  %0 = tensor.empty(%three, %negative) : tensor<?x?xi8>
  return %0 : tensor<?x?xi8>
}

// -----

// CHECK-LABEL: @dims
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %extracted = tensor.extract %arg1[%c0] : tensor<1xi32>
// CHECK-NEXT: %0 = arith.index_cast %extracted : i32 to index
// CHECK-NEXT: %dim = tensor.dim %arg0, %arg2 : tensor<?xi8>
// CHECK-NEXT: return %arg2, %0, %dim, %c1 : index, index, index, index
func.func @dims(%t: tensor<?xi8>, %shape: tensor<1xi32>, %n: index, %x: i8) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %0 = tensor.empty(%n) : tensor<?xi8>
  %1 = tensor.insert %x into %0[%c0] : tensor<?xi8>
  %2 = tensor.dim %1, %c0 : tensor<?xi8>
  %3 = tensor.reshape %t(%shape) : (tensor<?xi8>, tensor<1xi32>) -> tensor<?xi8>
  %4 = tensor.cast %t : tensor<?xi8> to tensor<*xi8>
  %5 = tensor.reshape %4(%shape) : (tensor<*xi8>, tensor<1xi32>) -> tensor<?xi8>
  %6 = tensor.dim %5, %c0 : tensor<?xi8>
  %7 = tensor.dim %4, %n : tensor<*xi8>
  %8 = tensor.rank %3 : tensor<?xi8>
  return %2, %6, %7, %8 : index, index, index, index
}

// -----

// CHECK-LABEL: @elements
// CHECK-NEXT: %c9_i8 = arith.constant 9 : i8
// CHECK-NEXT: %c6_i8 = arith.constant 6 : i8
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %from_elements = tensor.from_elements %arg0, %arg1 : tensor<2xi8>
// CHECK-NEXT: %extracted = tensor.extract %from_elements[%c2] : tensor<2xi8>
// CHECK-NEXT: %0 = arith.muli %arg2, %arg2 : index
// CHECK-NEXT: return %c6_i8, %c9_i8, %arg1, %extracted, %0 : i8, i8, i8, i8, index
func.func @elements(%x: i8, %y: i8, %i: index) -> (i8, i8, i8, i8, index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %dense = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %sparse = arith.constant sparse<[[1, 2]], [9]> : tensor<2x3xi8>
  %listed = tensor.from_elements %x, %y : tensor<2xi8>
  %squares = tensor.generate {
  ^bb0(%k: index):
    %square = arith.muli %k, %k : index
    tensor.yield %square : index
  } : tensor<7xindex>
  %0 = tensor.extract %dense[%c1, %c2] : tensor<2x3xi8>
  %1 = tensor.extract %sparse[%c1, %c2] : tensor<2x3xi8>
  %2 = tensor.extract %listed[%c1] : tensor<2xi8>
  %outside = tensor.extract %listed[%c2] : tensor<2xi8>
  %3 = tensor.extract %squares[%i] : tensor<7xindex>
  return %0, %1, %2, %outside, %3 : i8, i8, i8, i8, index
}

// -----

// CHECK-LABEL: @constants
// CHECK-NEXT: %cst = arith.constant dense<[3, 4]> : tensor<2xi8>
// CHECK-NEXT: %cst_0 = arith.constant dense<3> : tensor<1x3xi8>
// CHECK-NEXT: return %cst, %cst_0 : tensor<2xi8>, tensor<1x3xi8>
func.func @constants() -> (tensor<2xi8>, tensor<1x3xi8>) {
  %a = arith.constant 3 : i8
  %b = arith.constant 4 : i8
  %0 = tensor.from_elements %a, %b : tensor<2xi8>
  %1 = tensor.splat %a : tensor<9xi8>
  %2 = tensor.extract_slice %1[2] [3] [2] : tensor<9xi8> to tensor<3xi8>
  %3 = tensor.expand_shape %2 [[0, 1]] output_shape [1, 3] : tensor<3xi8> into tensor<1x3xi8>
  return %0, %3 : tensor<2xi8>, tensor<1x3xi8>
}

// -----

// CHECK-LABEL: @concat_shares_sizes
// CHECK-NEXT: %cast = tensor.cast %arg0 : tensor<2x?xi8> to tensor<2x5xi8>
// CHECK-NEXT: %concat = tensor.concat dim(0) %cast, %arg1 : (tensor<2x5xi8>, tensor<3x5xi8>) -> tensor<5x5xi8>
// CHECK-NEXT: %cast_0 = tensor.cast %concat : tensor<5x5xi8> to tensor<?x?xi8>
// CHECK-NEXT: return %cast_0 : tensor<?x?xi8>
func.func @concat_shares_sizes(%a: tensor<2x?xi8>, %b: tensor<3x5xi8>) -> tensor<?x?xi8> {
  %0 = tensor.concat dim(0) %a, %b : (tensor<2x?xi8>, tensor<3x5xi8>) -> tensor<?x?xi8>
  return %0 : tensor<?x?xi8>
}

// -----

// CHECK-LABEL: @reshapes_compose
// CHECK-NEXT: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1, 2, 3]] : tensor<2x3x5x7xi8> into tensor<210xi8>
// CHECK-NEXT: %collapsed_0 = tensor.collapse_shape %arg0 {{\[}}[0, 1], [2], [3]] : tensor<2x3x5x7xi8> into tensor<6x5x7xi8>
// CHECK-NEXT: %expanded = tensor.expand_shape %collapsed {{\[}}[0, 1]] output_shape [10, 21] : tensor<210xi8> into tensor<10x21xi8>
// CHECK-NEXT: return %collapsed, %collapsed_0, %expanded : tensor<210xi8>, tensor<6x5x7xi8>, tensor<10x21xi8>
func.func @reshapes_compose(%t: tensor<2x3x5x7xi8>) -> (tensor<210xi8>, tensor<6x5x7xi8>, tensor<10x21xi8>) {
  %0 = tensor.collapse_shape %t [[0, 1], [2, 3]] : tensor<2x3x5x7xi8> into tensor<6x35xi8>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<6x35xi8> into tensor<210xi8>
  %2 = tensor.expand_shape %0 [[0], [1, 2]] output_shape [6, 5, 7] : tensor<6x35xi8> into tensor<6x5x7xi8>
  %unrelated = tensor.expand_shape %1 [[0, 1]] output_shape [10, 21] : tensor<210xi8> into tensor<10x21xi8>
  return %1, %2, %unrelated : tensor<210xi8>, tensor<6x5x7xi8>, tensor<10x21xi8>
}

// -----

// CHECK-LABEL: @collapse_of_dynamic_expand
// CHECK-NEXT: %c3 = arith.constant 3 : index
// CHECK-NEXT: %0 = arith.muli %arg1, %c3 : index
// CHECK-NEXT: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1]] output_shape [%0, %arg2] : tensor<?xi8> into tensor<?x?xi8>
// CHECK-NEXT: return %expanded : tensor<?x?xi8>
func.func @collapse_of_dynamic_expand(%t: tensor<?xi8>, %m: index, %n: index) -> tensor<?x?xi8> {
  %0 = tensor.expand_shape %t [[0, 1, 2]] output_shape [%m, 3, %n] : tensor<?xi8> into tensor<?x3x?xi8>
  %1 = tensor.collapse_shape %0 [[0, 1], [2]] : tensor<?x3x?xi8> into tensor<?x?xi8>
  return %1 : tensor<?x?xi8>
}

// -----

// Equal types do not make equal shapes.
// CHECK-LABEL: @two_dynamic_sizes_stay
// CHECK-NEXT: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<?x?xi8> into tensor<?xi8>
// CHECK-NEXT: %expanded = tensor.expand_shape %collapsed {{\[}}[0, 1]] output_shape [%arg1, %arg2] : tensor<?xi8> into tensor<?x?xi8>
// CHECK-NEXT: return %expanded : tensor<?x?xi8>
func.func @two_dynamic_sizes_stay(%t: tensor<?x?xi8>, %m: index, %n: index) -> tensor<?x?xi8> {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xi8> into tensor<?xi8>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%m, %n] : tensor<?xi8> into tensor<?x?xi8>
  return %1 : tensor<?x?xi8>
}

// -----

// CHECK-LABEL: @reshapes_pass_casts
// CHECK-NEXT: %collapsed = tensor.collapse_shape %arg0 {{\[}}[0, 1]] : tensor<6x5xi8> into tensor<30xi8>
// CHECK-NEXT: %cast = tensor.cast %collapsed : tensor<30xi8> to tensor<?xi8>
// CHECK-NEXT: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xi8> into tensor<2x3x5xi8>
// CHECK-NEXT: %cast_0 = tensor.cast %expanded : tensor<2x3x5xi8> to tensor<?x3x?xi8>
// CHECK-NEXT: return %cast, %cast_0 : tensor<?xi8>, tensor<?x3x?xi8>
func.func @reshapes_pass_casts(%t: tensor<6x5xi8>) -> (tensor<?xi8>, tensor<?x3x?xi8>) {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %0 = tensor.cast %t : tensor<6x5xi8> to tensor<?x?xi8>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<?x?xi8> into tensor<?xi8>
  %2 = tensor.expand_shape %0 [[0, 1], [2]] output_shape [%c2, 3, %c5] : tensor<?x?xi8> into tensor<?x3x?xi8>
  return %1, %2 : tensor<?xi8>, tensor<?x3x?xi8>
}

// -----

// CHECK-LABEL: @static_slices_unless_out_of_bounds
// CHECK-NEXT: %c11 = arith.constant 11 : index
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[3] [3] [1] : tensor<9xi8> to tensor<3xi8>
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[0] [3] [3] : tensor<3xi8> into tensor<9xi8>
// CHECK-NEXT: %extracted_slice_0 = tensor.extract_slice %arg0[0] [%c11] [1] : tensor<9xi8> to tensor<?xi8>
// CHECK-NEXT: return %inserted_slice, %extracted_slice_0 : tensor<9xi8>, tensor<?xi8>
func.func @static_slices_unless_out_of_bounds(%t: tensor<9xi8>) -> (tensor<9xi8>, tensor<?xi8>) {
  %c3 = arith.constant 3 : index
  %c11 = arith.constant 11 : index
  %0 = tensor.extract_slice %t[%c3] [%c3] [1] : tensor<9xi8> to tensor<?xi8>
  %1 = tensor.insert_slice %0 into %t[0] [%c3] [%c3] : tensor<?xi8> into tensor<9xi8>
  %2 = tensor.extract_slice %t[0] [%c11] [1] : tensor<9xi8> to tensor<?xi8>
  return %1, %2 : tensor<9xi8>, tensor<?xi8>
}

// -----

// CHECK-LABEL: @same_slice
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %arg2 into %arg0[%arg3] [3] [1] : tensor<3xi8> into tensor<9xi8>
// CHECK-NEXT: return %inserted_slice, %arg2, %arg0 : tensor<9xi8>, tensor<3xi8>, tensor<9xi8>
func.func @same_slice(%t: tensor<9xi8>, %a: tensor<3xi8>, %b: tensor<3xi8>, %i: index) -> (tensor<9xi8>, tensor<3xi8>, tensor<9xi8>) {
  %0 = tensor.insert_slice %a into %t[%i] [3] [1] : tensor<3xi8> into tensor<9xi8>
  %1 = tensor.insert_slice %b into %0[%i] [3] [1] : tensor<3xi8> into tensor<9xi8>
  %2 = tensor.extract_slice %1[%i] [3] [1] : tensor<9xi8> to tensor<3xi8>
  %3 = tensor.extract_slice %t[2] [3] [1] : tensor<9xi8> to tensor<3xi8>
  %4 = tensor.insert_slice %3 into %t[2] [3] [1] : tensor<3xi8> into tensor<9xi8>
  return %1, %2, %4 : tensor<9xi8>, tensor<3xi8>, tensor<9xi8>
}

// -----

// CHECK-LABEL: @pads_merge
// CHECK-NEXT: %padded = tensor.pad %arg0 low[3] high[3] {
// CHECK-NEXT: ^bb0(%arg2: index):
// CHECK-NEXT: tensor.yield %arg1 : i8
// CHECK-NEXT: } : tensor<5xi8> to tensor<11xi8>
// CHECK-NEXT: %cast = tensor.cast %padded : tensor<11xi8> to tensor<?xi8>
// CHECK-NEXT: return %cast : tensor<?xi8>
func.func @pads_merge(%t: tensor<5xi8>, %x: i8) -> tensor<?xi8> {
  %c2 = arith.constant 2 : index
  %0 = tensor.pad %t low[%c2] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<5xi8> to tensor<?xi8>
  %1 = tensor.pad %0 low[1] high[3] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<?xi8> to tensor<?xi8>
  return %1 : tensor<?xi8>
}

// -----

// CHECK-LABEL: @zero_padding_unless_nofold
// CHECK-NEXT: %padded = tensor.pad %arg0 nofold low[0] high[0] {
// CHECK-NEXT: ^bb0(%arg2: index):
// CHECK-NEXT: tensor.yield %arg1 : i8
// CHECK-NEXT: } : tensor<?xi8> to tensor<?xi8>
// CHECK-NEXT: return %padded : tensor<?xi8>
func.func @zero_padding_unless_nofold(%t: tensor<?xi8>, %x: i8) -> tensor<?xi8> {
  %0 = tensor.pad %t low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<?xi8> to tensor<?xi8>
  %1 = tensor.pad %0 nofold low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<?xi8> to tensor<?xi8>
  return %1 : tensor<?xi8>
}

// -----

// CHECK-LABEL: @orthogonal_pads
// CHECK-NEXT: %c0_i8 = arith.constant 0 : i8
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[2, 1] [%arg1, %arg2] [1, 1] : tensor<9x9xi8> to tensor<?x?xi8>
// CHECK-NEXT: %padded = tensor.pad %extracted_slice low[0, 0] high[%arg3, %arg4] {
// CHECK-NEXT: ^bb0(%arg5: index, %arg6: index):
// CHECK-NEXT: tensor.yield %c0_i8 : i8
// CHECK-NEXT: } : tensor<?x?xi8> to tensor<5x3xi8>
// CHECK-NEXT: return %padded : tensor<5x3xi8>
func.func @orthogonal_pads(%t: tensor<9x9xi8>, %m: index, %n: index, %p: index, %q: index) -> tensor<5x3xi8> {
  %zero = arith.constant 0 : i8
  %0 = tensor.extract_slice %t[2, 0] [%m, 9] [1, 1] : tensor<9x9xi8> to tensor<?x9xi8>
  %1 = tensor.pad %0 low[0, 0] high[%p, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : i8
  } : tensor<?x9xi8> to tensor<5x9xi8>
  %2 = tensor.extract_slice %1[0, 1] [5, %n] [1, 1] : tensor<5x9xi8> to tensor<5x?xi8>
  %3 = tensor.pad %2 low[0, 0] high[0, %q] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : i8
  } : tensor<5x?xi8> to tensor<5x3xi8>
  return %3 : tensor<5x3xi8>
}

// -----

// The result is 1x3, although the dimension that the slice drops has size 1 too.
// CHECK-LABEL: @slice_drops_the_same_dimension
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [1, 3, 1] [1, 1, 1] : tensor<5x5x5xi8> to tensor<1x3xi8>
// CHECK-NEXT: %cast = tensor.cast %extracted_slice : tensor<1x3xi8> to tensor<?x?xi8>
// CHECK-NEXT: return %cast : tensor<?x?xi8>
func.func @slice_drops_the_same_dimension(%t: tensor<5x5x5xi8>) -> tensor<?x?xi8> {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %0 = tensor.extract_slice %t[0, 0, 0] [%c1, %c3, 1] [1, 1, 1] : tensor<5x5x5xi8> to tensor<?x?xi8>
  return %0 : tensor<?x?xi8>
}

// -----

// CHECK-LABEL: @generated_load_stays_before_store
// CHECK-NEXT: %generated = tensor.generate  {
// CHECK-NEXT: ^bb0(%arg3: index):
// CHECK-NEXT: %0 = memref.load %arg0[%arg3] : memref<3xi8>
// CHECK-NEXT: tensor.yield %0 : i8
// CHECK-NEXT: } : tensor<3xi8>
// CHECK-NEXT: memref.store %arg2, %arg0[%arg1] : memref<3xi8>
// CHECK-NEXT: %extracted = tensor.extract %generated[%arg1] : tensor<3xi8>
// CHECK-NEXT: return %extracted : i8
func.func @generated_load_stays_before_store(%m: memref<3xi8>, %i: index, %x: i8) -> i8 {
  %0 = tensor.generate {
  ^bb0(%k: index):
    %old = memref.load %m[%k] : memref<3xi8>
    tensor.yield %old : i8
  } : tensor<3xi8>
  memref.store %x, %m[%i] : memref<3xi8>
  %1 = tensor.extract %0[%i] : tensor<3xi8>
  return %1 : i8
}

// -----

// CHECK-LABEL: @shifting_pad_stays
// CHECK-NEXT: %padded = tensor.pad %arg0 low[1] high[-1] {
// CHECK-NEXT: ^bb0(%arg2: index):
// CHECK-NEXT: tensor.yield %arg1 : i8
// CHECK-NEXT: } : tensor<5xi8> to tensor<5xi8>
// CHECK-NEXT: return %padded : tensor<5xi8>
func.func @shifting_pad_stays(%t: tensor<5xi8>, %x: i8) -> tensor<5xi8> {
  %0 = tensor.pad %t low[1] high[-1] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<5xi8> to tensor<5xi8>
  return %0 : tensor<5xi8>
}

// -----

// CHECK-LABEL: @empty_keeps_encoding
// CHECK-NEXT: %0 = tensor.empty() : tensor<5xi8, "packed">
// CHECK-NEXT: return %0 : tensor<5xi8, "packed">
func.func @empty_keeps_encoding(%n: index) -> tensor<5xi8, "packed"> {
  %0 = tensor.empty(%n) : tensor<?xi8, "packed">
  %1 = tensor.cast %0 : tensor<?xi8, "packed"> to tensor<5xi8, "packed">
  return %1 : tensor<5xi8, "packed">
}

// -----

// CHECK-LABEL: @no_constant_of_poison_or_dynamic_shape
// CHECK-NEXT: %cst = arith.constant dense<7> : tensor<i8>
// CHECK-NEXT: %0 = ub.poison : i8
// CHECK-NEXT: %from_elements = tensor.from_elements %0, %0 : tensor<2xi8>
// CHECK-NEXT: %expanded = tensor.expand_shape %cst [] output_shape [%arg0] : tensor<i8> into tensor<?xi8>
// CHECK-NEXT: return %from_elements, %expanded : tensor<2xi8>, tensor<?xi8>
func.func @no_constant_of_poison_or_dynamic_shape(%n: index) -> (tensor<2xi8>, tensor<?xi8>) {
  %poison = ub.poison : i8
  %0 = tensor.from_elements %poison, %poison : tensor<2xi8>
  %scalar = arith.constant dense<7> : tensor<i8>
  %1 = tensor.expand_shape %scalar [] output_shape [%n] : tensor<i8> into tensor<?xi8>
  return %0, %1 : tensor<2xi8>, tensor<?xi8>
}
