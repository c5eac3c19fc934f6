// RUN: linopt %s --canonicalize --split-input-file | filecheck %s

#each = affine_map<(i) -> (i)>
#diagonal = affine_map<(i) -> (i, i)>

// CHECK-LABEL: @identity
// CHECK-NEXT: return %arg0
func.func @identity(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]} ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// The rest of the init survives a copy of the diagonal.
// CHECK-LABEL: @diagonal_copy_stays
// CHECK-NEXT: linalg.generic
func.func @diagonal_copy_stays(%a: tensor<4x4xf32>, %b: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = linalg.generic {indexing_maps = [#diagonal, #diagonal], iterator_types = ["parallel"]} ins(%a : tensor<4x4xf32>) outs(%b : tensor<4x4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}

// CHECK-LABEL: @index_of_unit_loop
// CHECK: linalg.yield %c0
func.func @index_of_unit_loop(%a: memref<1xindex>) {
  linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%a : memref<1xindex>) {
  ^bb0(%x: index):
    %i = linalg.index 0 : index
    linalg.yield %i : index
  }
  return
}

// CHECK-LABEL: @buffers
// CHECK-NEXT: linalg.exp ins(%arg0 : memref<4xf32>) outs(%arg0 : memref<4xf32>)
// CHECK-NEXT: return
func.func @buffers(%a: memref<4xf32>, %none: memref<0xf32>) {
  %b = memref.cast %a : memref<4xf32> to memref<?xf32>
  linalg.exp ins(%b : memref<?xf32>) outs(%a : memref<4xf32>)
  linalg.exp ins(%none : memref<0xf32>) outs(%none : memref<0xf32>)
  linalg.copy ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
  return
}

// -----

!any = tensor<?x?xf32>

// CHECK-LABEL: @sizes_spread_from_casts
// CHECK: linalg.matmul ins(%arg0, %{{.*}} : tensor<2x3xf32>, tensor<3x5xf32>) outs(%{{.*}} : tensor<2x5xf32>)
// CHECK-NEXT: return
func.func @sizes_spread_from_casts(%a: tensor<2x3xf32>, %b: !any, %c: !any) -> tensor<2x5xf32> {
  %0 = tensor.cast %a : tensor<2x3xf32> to !any
  %1 = linalg.matmul ins(%0, %b : !any, !any) outs(%c : !any) -> !any
  %2 = tensor.cast %1 : !any to tensor<2x5xf32>
  return %2 : tensor<2x5xf32>
}

// CHECK-LABEL: @contradicting_cast_stays
// CHECK-NEXT: tensor.cast %arg0 : tensor<2xf32> to tensor<?xf32>
// CHECK: linalg.copy ins(%{{.*}} : tensor<3xf32>) outs(%arg1 : tensor<3xf32>)
func.func @contradicting_cast_stays(%a: tensor<2xf32>, %b: tensor<3xf32>) -> tensor<3xf32> {
  %0 = tensor.cast %a : tensor<2xf32> to tensor<?xf32>
  %1 = linalg.copy ins(%0 : tensor<?xf32>) outs(%b : tensor<3xf32>) -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// -----

!v = tensor<4xf32>

// CHECK-LABEL: @fill_rearranged
// CHECK-NEXT: %0 = tensor.empty() : tensor<10xf32>
// CHECK-NEXT: %1 = linalg.fill ins(%arg0 : f32) outs(%0 : tensor<10xf32>)
// CHECK-NEXT: return %1, %arg0
func.func @fill_rearranged(%f: f32, %v: !v, %m: tensor<2x4xf32>, %i: index) -> (tensor<10xf32>, f32) {
  %0 = linalg.fill ins(%f : f32) outs(%v : !v) -> !v
  %1 = tensor.concat dim(0) %0, %0 : (!v, !v) -> tensor<8xf32>
  %2 = tensor.expand_shape %1 [[0, 1]] output_shape [4, 2] : tensor<8xf32> into tensor<4x2xf32>
  %3 = linalg.transpose ins(%2 : tensor<4x2xf32>) outs(%m : tensor<2x4xf32>) permutation = [1, 0]
  %4 = tensor.collapse_shape %3 [[0, 1]] : tensor<2x4xf32> into tensor<8xf32>
  %5 = tensor.pad %4 low[1] high[1] {
  ^bb0(%at: index):
    tensor.yield %f : f32
  } : tensor<8xf32> to tensor<10xf32>
  %6 = tensor.extract %5[%i] : tensor<10xf32>
  return %5, %6 : tensor<10xf32>, f32
}

// CHECK-LABEL: @converting_copies
// CHECK: linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%arg2 : tensor<4xi8>) outs(%arg3 : tensor<4xf32>)
// CHECK: linalg.fill ins(%arg1 : i8)
// CHECK: linalg.copy ins(
func.func @converting_copies(%f: f32, %byte: i8, %bytes: tensor<4xi8>, %v: !v) -> (!v, !v) {
  %0 = linalg.fill ins(%f : f32) outs(%v : !v) -> !v
  %1 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%bytes : tensor<4xi8>) outs(%0 : !v) -> !v
  %2 = linalg.fill ins(%byte : i8) outs(%bytes : tensor<4xi8>) -> tensor<4xi8>
  %3 = linalg.copy ins(%2 : tensor<4xi8>) outs(%v : !v) -> !v
  return %1, %3 : !v, !v
}

// Two elements of padding at stride 3 move the start from 1 to 7.
// CHECK-LABEL: @padding_into_fill
// CHECK-NOT: tensor.pad
// CHECK: tensor.insert_slice %arg1 into %0[7] [4] [3]
func.func @padding_into_fill(%f: f32, %v: !v, %big: tensor<32xf32>) -> tensor<32xf32> {
  %0 = linalg.fill ins(%f : f32) outs(%big : tensor<32xf32>) -> tensor<32xf32>
  %1 = tensor.pad %v low[2] high[1] {
  ^bb0(%at: index):
    tensor.yield %f : f32
  } : !v to tensor<7xf32>
  %2 = tensor.insert_slice %1 into %0[1] [7] [3] : tensor<7xf32> into tensor<32xf32>
  return %2 : tensor<32xf32>
}

// -----

!c = tensor<2x2x2xf32>

// CHECK-LABEL: @transposes
// CHECK-NEXT: return %arg0
func.func @transposes(%a: !c, %b: !c) -> !c {
  %0 = linalg.transpose ins(%a : !c) outs(%b : !c) permutation = [1, 2, 0]
  %1 = linalg.transpose ins(%0 : !c) outs(%b : !c) permutation = [2, 0, 1]
  return %1 : !c
}

// CHECK-LABEL: @broadcasts
// CHECK-NEXT: linalg.broadcast ins(%arg0 : tensor<2xf32>) outs(%arg2 : tensor<2x2x2xf32>) dimensions = [2, 1]
// CHECK-NEXT: return
func.func @broadcasts(%v: tensor<2xf32>, %m: tensor<2x2xf32>, %c: !c) -> !c {
  %0 = linalg.broadcast ins(%v : tensor<2xf32>) outs(%m : tensor<2x2xf32>) dimensions = [0]
  %1 = linalg.broadcast ins(%0 : tensor<2x2xf32>) outs(%c : !c) dimensions = [1]
  %2 = linalg.transpose ins(%1 : !c) outs(%c : !c) permutation = [2, 1, 0]
  return %2 : !c
}

// -----

!plain = tensor<8xf32>
!tiled = tensor<2x4xf32>

// CHECK-LABEL: @round_trip
// CHECK-NEXT: return %arg0
func.func @round_trip(%a: !plain, %p: !tiled, %f: f32) -> !plain {
  %0 = linalg.pack %a padding_value(%f : f32) inner_dims_pos = [0] inner_tiles = [4] into %p : !plain -> !tiled
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [4] into %a : !tiled -> !plain
  return %1 : !plain
}

// CHECK-LABEL: @splat_with_padding
// CHECK: %[[ONES:.+]] = arith.constant dense<1.000000e+00> : tensor<2x4xf32>
// CHECK: %pack = linalg.pack %{{.*}} padding_value(%arg1 : f32)
// CHECK: return %[[ONES]], %pack
func.func @splat_with_padding(%p: !tiled, %unknown: f32) -> (!tiled, !tiled) {
  %one = arith.constant 1.0 : f32
  %ones = arith.constant dense<1.0> : tensor<7xf32>
  %0 = linalg.pack %ones padding_value(%one : f32) inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<7xf32> -> !tiled
  %1 = linalg.pack %ones padding_value(%unknown : f32) inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<7xf32> -> !tiled
  return %0, %1 : !tiled, !tiled
}

// CHECK-LABEL: @slice_of_unpack
// CHECK: linalg.unpack {{.*}} -> tensor<5xf32>
// CHECK: linalg.unpack {{.*}} -> tensor<8xf32>
func.func @slice_of_unpack(%a: !plain, %p: !tiled) -> (tensor<5xf32>, tensor<4xf32>) {
  %0 = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [4] into %a : !tiled -> !plain
  %1 = tensor.extract_slice %0[0] [5] [1] : !plain to tensor<5xf32>
  %2 = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [4] into %a : !tiled -> !plain
  %3 = tensor.extract_slice %2[0] [4] [1] : !plain to tensor<4xf32>
  return %1, %3 : tensor<5xf32>, tensor<4xf32>
}

// CHECK-LABEL: @pack_learns_sizes
// CHECK: linalg.pack {{.*}} inner_tiles = [4] into {{.*}} : tensor<3x?xf32> -> tensor<3x?x4xf32>
func.func @pack_learns_sizes(%a: tensor<?x?xf32>, %p: tensor<3x?x4xf32>, %n: index) -> tensor<?x?x?xf32> {
  %0 = tensor.cast %p : tensor<3x?x4xf32> to tensor<?x?x?xf32>
  %four = arith.constant 4 : index
  %1 = linalg.pack %a inner_dims_pos = [1] inner_tiles = [%four] into %0 : tensor<?x?xf32> -> tensor<?x?x?xf32>
  return %1 : tensor<?x?x?xf32>
}

// Rows have no tiles, so a slice that may drop some is not an unpack.
// CHECK-LABEL: @slice_of_untiled_rows
// CHECK-NEXT: linalg.unpack
// CHECK-NEXT: tensor.extract_slice
func.func @slice_of_untiled_rows(%p: tensor<?x2x4xf32>, %a: tensor<?x8xf32>, %n: index) -> tensor<?x7xf32> {
  %0 = linalg.unpack %p inner_dims_pos = [1] inner_tiles = [4] into %a : tensor<?x2x4xf32> -> tensor<?x8xf32>
  %1 = tensor.extract_slice %0[0, 0] [%n, 7] [1, 1] : tensor<?x8xf32> to tensor<?x7xf32>
  return %1 : tensor<?x7xf32>
}

// CHECK-LABEL: @size_of_result
// CHECK: tensor.dim %arg1
func.func @size_of_result(%a: tensor<?xf32>, %b: tensor<?xf32>) -> index {
  %first = arith.constant 0 : index
  %0 = linalg.map { math.exp } ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>)
  %1 = tensor.dim %0, %first : tensor<?xf32>
  return %1 : index
}
