// RUN: linopt %s --split-input-file | filecheck %s
// RUN: linopt %s --split-input-file --mlir-print-op-generic | linopt --split-input-file | filecheck %s

// CHECK-LABEL: @create
// CHECK-NEXT: %0 = tensor.empty(%arg0) {tag} : tensor<3x?xf16, "packed">
// CHECK-NEXT: %splat = tensor.splat %arg1[%arg0] : tensor<?x5xf16>
// CHECK-NEXT: %splat_0 = tensor.splat %arg1 : tensor<f16>
// CHECK-NEXT: %from_elements = tensor.from_elements %arg0, %arg0, %arg0 : tensor<1x3xindex>
// CHECK-NEXT: %from_elements_1 = tensor.from_elements  : tensor<0xf16>
// CHECK-NEXT: %generated = tensor.generate %arg0 {
// CHECK-NEXT: ^bb0(%arg2: index):
// CHECK-NEXT: tensor.yield %arg2 : index
// CHECK-NEXT: } {tag} : tensor<?xindex>
// CHECK-NEXT: return
func.func @create(%n: index, %f: f16) {
  %0 = tensor.empty(%n) {tag} : tensor<3x?xf16, "packed">
  %1 = tensor.splat %f[%n] : tensor<?x5xf16>
  %2 = tensor.splat %f : tensor<f16>
  %3 = tensor.from_elements %n, %n, %n : tensor<1x3xindex>
  %4 = tensor.from_elements : tensor<0xf16>
  %5 = tensor.generate %n {
  ^bb0(%i: index):
    tensor.yield %i : index
  } {tag} : tensor<?xindex>
  return
}

// -----

// CHECK-LABEL: @inspect
// CHECK-NEXT: %dim = tensor.dim {tag} %arg0, %arg2 : tensor<3x?xi8>
// CHECK-NEXT: %rank = tensor.rank %arg1 : tensor<*xi8>
// CHECK-NEXT: %extracted = tensor.extract %arg0[%arg2, %dim] : tensor<3x?xi8>
// CHECK-NEXT: %inserted = tensor.insert %extracted into %arg0[%dim, %arg2] : tensor<3x?xi8>
// CHECK-NEXT: %cast = tensor.cast %arg1 : tensor<*xi8> to tensor<7xi8>
// CHECK-NEXT: %0 = tensor.bitcast %cast : tensor<7xi8> to tensor<7xui8>
// CHECK-NEXT: return
func.func @inspect(%t: tensor<3x?xi8>, %u: tensor<*xi8>, %i: index) {
  %0 = tensor.dim {tag} %t, %i : tensor<3x?xi8>
  %1 = tensor.rank %u : tensor<*xi8>
  %2 = tensor.extract %t[%i, %0] : tensor<3x?xi8>
  %3 = tensor.insert %2 into %t[%0, %i] : tensor<3x?xi8>
  %4 = tensor.cast %u : tensor<*xi8> to tensor<7xi8>
  %5 = tensor.bitcast %4 : tensor<7xi8> to tensor<7xui8>
  return
}

// -----

// CHECK-LABEL: @reshape
// CHECK-NEXT: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1], [2, 3]] output_shape [2, 3, %arg1, 5] : tensor<6x?xf32> into tensor<2x3x?x5xf32>
// CHECK-NEXT: %collapsed = tensor.collapse_shape %expanded {{\[}}[0], [1, 2, 3]] {tag} : tensor<2x3x?x5xf32> into tensor<2x?xf32>
// CHECK-NEXT: %collapsed_0 = tensor.collapse_shape %arg3 [] : tensor<1x1xf32> into tensor<f32>
// CHECK-NEXT: %reshape = tensor.reshape %arg0(%arg2) : (tensor<6x?xf32>, tensor<1xi32>) -> tensor<?xf32>
// CHECK-NEXT: %concat = tensor.concat dim(0) %arg0, %collapsed : (tensor<6x?xf32>, tensor<2x?xf32>) -> tensor<8x?xf32>
// CHECK-NEXT: return
func.func @reshape(%t: tensor<6x?xf32>, %n: index, %s: tensor<1xi32>, %one: tensor<1x1xf32>) {
  %0 = tensor.expand_shape %t [[0, 1], [2, 3]] output_shape [2, 3, %n, 5] : tensor<6x?xf32> into tensor<2x3x?x5xf32>
  %1 = tensor.collapse_shape %0 [[0], [1, 2, 3]] {tag} : tensor<2x3x?x5xf32> into tensor<2x?xf32>
  %2 = tensor.collapse_shape %one [] : tensor<1x1xf32> into tensor<f32>
  %3 = tensor.reshape %t(%s) : (tensor<6x?xf32>, tensor<1xi32>) -> tensor<?xf32>
  %4 = tensor.concat dim(0) %t, %1 : (tensor<6x?xf32>, tensor<2x?xf32>) -> tensor<8x?xf32>
  return
}

// -----

// CHECK-LABEL: @parts
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[%arg1, 2] [1, %arg1] [1, 3] : tensor<9x7xf32> to tensor<?xf32>
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[0, 1] [%arg1, 1] [%arg1, 1] : tensor<?xf32> into tensor<9x7xf32>
// CHECK-NEXT: %padded = tensor.pad %arg0 nofold low[%arg1, 0] high[1, 2] {
// CHECK-NEXT: ^bb0(%arg4: index, %arg5: index):
// CHECK-NEXT: tensor.yield %arg2 : f32
// CHECK-NEXT: } : tensor<9x7xf32> to tensor<?x9xf32>
// CHECK-NEXT: %gather = tensor.gather %arg0[%arg3] gather_dims([0]) : (tensor<9x7xf32>, tensor<5x1xi32>) -> tensor<5x7xf32>
// CHECK-NEXT: %scatter = tensor.scatter %gather into %arg0[%arg3] scatter_dims([0]) unique : (tensor<5x7xf32>, tensor<9x7xf32>, tensor<5x1xi32>) -> tensor<9x7xf32>
// CHECK-NEXT: return
func.func @parts(%t: tensor<9x7xf32>, %n: index, %f: f32, %at: tensor<5x1xi32>) {
  %0 = tensor.extract_slice %t[%n, 2][1, %n][1, 3] : tensor<9x7xf32> to tensor<?xf32>
  %1 = tensor.insert_slice %0 into %t[0, 1][%n, 1][%n, 1] : tensor<?xf32> into tensor<9x7xf32>
  %2 = tensor.pad %t nofold low[%n, 0] high[1, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %f : f32
  } : tensor<9x7xf32> to tensor<?x9xf32>
  %3 = tensor.gather %t[%at] gather_dims([0]) : (tensor<9x7xf32>, tensor<5x1xi32>) -> tensor<5x7xf32>
  %4 = tensor.scatter %3 into %t[%at] scatter_dims([0]) unique : (tensor<5x7xf32>, tensor<9x7xf32>, tensor<5x1xi32>) -> tensor<9x7xf32>
  return
}
