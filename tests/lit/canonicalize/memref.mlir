// RUN: linopt %s --canonicalize --split-input-file | filecheck %s

// CHECK-LABEL: @static_allocation
// CHECK-NEXT: %alloc = memref.alloc(%arg0) {alignment = 8 : i64} : memref<?x5xi8>
// CHECK-NEXT: %0 = memref.load %alloc[%arg0, %arg0] : memref<?x5xi8>
// CHECK-NEXT: memref.dealloc %alloc : memref<?x5xi8>
// CHECK-NEXT: return %0, %arg0 : i8, index
func.func @static_allocation(%i: index) -> (i8, index) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %0 = memref.alloc(%i, %c5) {alignment = 8} : memref<?x?xi8>
  %1 = memref.load %0[%i, %i] : memref<?x?xi8>
  %2 = memref.dim %0, %c0 : memref<?x?xi8>
  memref.dealloc %0 : memref<?x?xi8>
  return %1, %2 : i8, index
}

// -----

// CHECK-LABEL: @unread_allocation_unless_it_escapes
// CHECK-NEXT: %alloc = memref.alloc() : memref<i8>
// CHECK-NEXT: memref.store %alloc, %arg1[] : memref<memref<i8>>
// CHECK-NEXT: return
func.func @unread_allocation_unless_it_escapes(%x: i8, %slot: memref<memref<i8>>) {
  %0 = memref.alloc() : memref<i8>
  memref.store %x, %0[] : memref<i8>
  memref.dealloc %0 : memref<i8>
  %1 = memref.alloc() : memref<i8>
  memref.store %1, %slot[] : memref<memref<i8>>
  return
}

// -----

// CHECK-LABEL: @copies
// CHECK-NEXT: memref.copy %arg0, %arg1 : memref<3xi8> to memref<?xi8>
// CHECK-NEXT: return
func.func @copies(%a: memref<3xi8>, %b: memref<?xi8>, %none: memref<0xi8>) {
  %0 = memref.cast %a : memref<3xi8> to memref<?xi8>
  memref.copy %0, %b : memref<?xi8> to memref<?xi8>
  memref.copy %b, %b : memref<?xi8> to memref<?xi8>
  memref.copy %none, %b : memref<0xi8> to memref<?xi8>
  return
}

// -----

// CHECK-LABEL: @static_subview
// CHECK-NEXT: %subview = memref.subview %arg0[2, 1] [2, 1] [1, 1] : memref<6x5xi8> to memref<2xi8, strided<[5], offset: 11>>
// CHECK-NEXT: %cast = memref.cast %subview : memref<2xi8, strided<[5], offset: 11>> to memref<?xi8, strided<[?], offset: ?>>
// CHECK-NEXT: return %cast : memref<?xi8, strided<[?], offset: ?>>
func.func @static_subview(%m: memref<6x5xi8>) -> memref<?xi8, strided<[?], offset: ?>> {
  %c2 = arith.constant 2 : index
  %0 = memref.cast %m : memref<6x5xi8> to memref<?x?xi8>
  %1 = memref.subview %0[%c2, 1] [%c2, 1] [1, 1] : memref<?x?xi8> to memref<?xi8, strided<[?], offset: ?>>
  return %1 : memref<?xi8, strided<[?], offset: ?>>
}

// -----

// CHECK-LABEL: @reshapes
// CHECK-NEXT: %collapse_shape = memref.collapse_shape %arg0 {{\[}}[0, 1, 2]] : memref<2x3x5xi8> into memref<30xi8>
// CHECK-NEXT: %cast = memref.cast %collapse_shape : memref<30xi8> to memref<?xi8>
// CHECK-NEXT: return %cast : memref<?xi8>
func.func @reshapes(%m: memref<2x3x5xi8>) -> memref<?xi8> {
  %0 = memref.cast %m : memref<2x3x5xi8> to memref<?x3x5xi8>
  %1 = memref.collapse_shape %0 [[0, 1], [2]] : memref<?x3x5xi8> into memref<?x5xi8>
  %2 = memref.collapse_shape %1 [[0, 1]] : memref<?x5xi8> into memref<?xi8>
  return %2 : memref<?xi8>
}

// -----

// CHECK-LABEL: @transposes_cancel
// CHECK-NEXT: return %arg0 : memref<2x3xi8>
func.func @transposes_cancel(%m: memref<2x3xi8>) -> memref<2x3xi8> {
  %0 = memref.transpose %m (i, j) -> (j, i) : memref<2x3xi8> to memref<3x2xi8, strided<[1, 3]>>
  %1 = memref.transpose %0 (i, j) -> (j, i) : memref<3x2xi8, strided<[1, 3]>> to memref<2x3xi8>
  return %1 : memref<2x3xi8>
}

// -----

// CHECK-LABEL: @rebuilt_from_metadata
// CHECK-NEXT: %cast = memref.cast %arg0 : memref<?xi8> to memref<?xi8, strided<[?], offset: ?>>
// CHECK-NEXT: return %cast : memref<?xi8, strided<[?], offset: ?>>
func.func @rebuilt_from_metadata(%m: memref<?xi8>) -> memref<?xi8, strided<[?], offset: ?>> {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : memref<?xi8> -> memref<i8>, index, index, index
  %0 = memref.reinterpret_cast %base to offset: [%offset], sizes: [%size], strides: [%stride] : memref<i8> to memref<?xi8, strided<[?], offset: ?>>
  return %0 : memref<?xi8, strided<[?], offset: ?>>
}

// -----

// CHECK-LABEL: @shape_is_read_at_the_reshape
// CHECK-NEXT: %0 = memref.load %arg1[%arg2] : memref<2xindex>
// CHECK-NEXT: memref.store %arg2, %arg1[%arg2] : memref<2xindex>
// CHECK-NEXT: return %0 : index
func.func @shape_is_read_at_the_reshape(%m: memref<?xi8>, %shape: memref<2xindex>, %i: index) -> index {
  %0 = memref.reshape %m(%shape) : (memref<?xi8>, memref<2xindex>) -> memref<?x?xi8>
  memref.store %i, %shape[%i] : memref<2xindex>
  %1 = memref.dim %0, %i : memref<?x?xi8>
  return %1 : index
}

// -----

// CHECK-LABEL: @scope_without_allocas
// CHECK-NEXT: memref.store %arg1, %arg0[] : memref<i8>
// CHECK-NEXT: return
func.func @scope_without_allocas(%m: memref<i8>, %x: i8) {
  memref.alloca_scope {
    memref.store %x, %m[] : memref<i8>
  }
  return
}

// -----

// CHECK-LABEL: @through_tensor
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %dim = memref.dim %arg1, %c0 : memref<?xi8, strided<[?]>>
// CHECK-NEXT: %alloc = memref.alloc(%dim) : memref<?xi8>
// CHECK-NEXT: memref.copy %arg1, %alloc : memref<?xi8, strided<[?]>> to memref<?xi8>
// CHECK-NEXT: return %arg0, %alloc : memref<?xi8>, memref<?xi8>
func.func @through_tensor(%m: memref<?xi8>, %s: memref<?xi8, strided<[?]>>) -> (memref<?xi8>, memref<?xi8>) {
  %0 = bufferization.to_tensor %m : memref<?xi8> to tensor<?xi8>
  %1 = bufferization.to_buffer %0 : tensor<?xi8> to memref<?xi8>
  %2 = bufferization.to_tensor %s : memref<?xi8, strided<[?]>> to tensor<?xi8>
  %copied = bufferization.to_buffer %2 : tensor<?xi8> to memref<?xi8>
  return %1, %copied : memref<?xi8>, memref<?xi8>
}

// -----

// CHECK-LABEL: @load_of_tensor
// CHECK-NEXT: %extracted = tensor.extract %arg0[%arg1] : tensor<3xi8>
// CHECK-NEXT: return %extracted : i8
func.func @load_of_tensor(%t: tensor<3xi8>, %i: index) -> i8 {
  %0 = bufferization.to_buffer %t : tensor<3xi8> to memref<3xi8>
  %1 = memref.load %0[%i] : memref<3xi8>
  return %1 : i8
}

// -----

// CHECK-LABEL: @clone_and_dealloc
// CHECK-NEXT: %0 = arith.ori %arg2, %arg3 : i1
// CHECK-NEXT: bufferization.dealloc (%arg1 : memref<i8>) if (%0)
// CHECK-NEXT: return %arg0 : memref<3xi8>
func.func @clone_and_dealloc(%m: memref<3xi8>, %n: memref<i8>, %c: i1, %d: i1) -> memref<3xi8> {
  %false = arith.constant false
  %0 = bufferization.clone %m : memref<3xi8> to memref<3xi8>
  memref.dealloc %m : memref<3xi8>
  bufferization.dealloc (%n, %n, %0 : memref<i8>, memref<i8>, memref<3xi8>) if (%c, %d, %false)
  return %0 : memref<3xi8>
}

// -----

// CHECK-LABEL: @load_sees_store
// CHECK-NEXT: %0 = bufferization.to_buffer %arg0 : tensor<i8> to memref<i8>
// CHECK-NEXT: memref.store %arg1, %0[] : memref<i8>
// CHECK-NEXT: %1 = memref.load %0[] : memref<i8>
// CHECK-NEXT: return %1 : i8
func.func @load_sees_store(%t: tensor<i8>, %x: i8) -> i8 {
  %0 = bufferization.to_buffer %t : tensor<i8> to memref<i8>
  memref.store %x, %0[] : memref<i8>
  %1 = memref.load %0[] : memref<i8>
  return %1 : i8
}

// -----

// CHECK-LABEL: @reinterpreted_stride_stays
// CHECK-NEXT: %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [0], sizes: [3], strides: [%arg1] : memref<3xi8, strided<[?]>> to memref<3xi8, strided<[?]>>
// CHECK-NEXT: return %reinterpret_cast : memref<3xi8, strided<[?]>>
func.func @reinterpreted_stride_stays(%m: memref<3xi8, strided<[?]>>, %n: index) -> memref<3xi8, strided<[?]>> {
  %0 = memref.reinterpret_cast %m to offset: [0], sizes: [3], strides: [%n] : memref<3xi8, strided<[?]>> to memref<3xi8, strided<[?]>>
  return %0 : memref<3xi8, strided<[?]>>
}

// -----

// CHECK-LABEL: @alloc_tensor_keeps_memory_space
// CHECK-NEXT: %0 = bufferization.alloc_tensor() {memory_space = 2 : i64} : tensor<3xi8>
// CHECK-NEXT: %cast = tensor.cast %0 : tensor<3xi8> to tensor<?xi8>
// CHECK-NEXT: return %cast : tensor<?xi8>
func.func @alloc_tensor_keeps_memory_space() -> tensor<?xi8> {
  %c3 = arith.constant 3 : index
  %0 = bufferization.alloc_tensor(%c3) {memory_space = 2} : tensor<?xi8>
  return %0 : tensor<?xi8>
}

// -----

// CHECK-LABEL: @negative_view_size_stays
// CHECK-NEXT: %c-3 = arith.constant -3 : index
// CHECK-NEXT: %view = memref.view %arg0[%arg1][%c-3] : memref<9xi8> to memref<?xi8>
// CHECK-NEXT: return %view : memref<?xi8>
func.func @negative_view_size_stays(%m: memref<9xi8>, %i: index) -> memref<?xi8> {
  %negative = arith.constant -3 : index
  %0 = memref.view %m[%i][%negative] : memref<9xi8> to memref<?xi8>
  return %0 : memref<?xi8>
}

// -----

// CHECK-LABEL: @subview_drops_the_same_dimension
// CHECK-NEXT: %subview = memref.subview %arg0[0, 0, 0] [1, %arg1, 1] [1, 1, 1] : memref<?x?x?xi8, strided<[?, ?, ?]>> to memref<1x?xi8, strided<[?, ?]>>
// CHECK-NEXT: %cast = memref.cast %subview : memref<1x?xi8, strided<[?, ?]>> to memref<1x?xi8, strided<[?, ?], offset: ?>>
// CHECK-NEXT: return %cast : memref<1x?xi8, strided<[?, ?], offset: ?>>
func.func @subview_drops_the_same_dimension(%m: memref<?x?x?xi8, strided<[?, ?, ?]>>, %n: index) -> memref<1x?xi8, strided<[?, ?], offset: ?>> {
  %c0 = arith.constant 0 : index
  %0 = memref.subview %m[%c0, 0, 0] [1, %n, 1] [1, 1, 1] : memref<?x?x?xi8, strided<[?, ?, ?]>> to memref<1x?xi8, strided<[?, ?], offset: ?>>
  return %0 : memref<1x?xi8, strided<[?, ?], offset: ?>>
}
