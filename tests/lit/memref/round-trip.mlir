// RUN: linopt %s --split-input-file | filecheck %s
// RUN: linopt %s --split-input-file --mlir-print-op-generic | linopt --split-input-file | filecheck %s

// CHECK: memref.global "private" constant @table : memref<3xi8> = dense<[1, 2, 4]> {alignment = 32 : i64}
// CHECK-NEXT: memref.global @scratch : memref<2x2xf32> = uninitialized
// CHECK-NEXT: memref.global @few : memref<2x2xi32> = sparse<{{\[}}[0, 1]], 5>
// CHECK-NEXT: memref.global @external : memref<i1>
// CHECK-LABEL: @allocate
// CHECK-NEXT: %alloc = memref.alloc(%arg0)[%arg0] {alignment = 16 : i64} : memref<?x3xf32, strided<[3, 1], offset: ?>>
// CHECK-NEXT: %alloc_0 = memref.alloc() : memref<5xi8, 2>
// CHECK-NEXT: %0 = memref.realloc %alloc_0(%arg0) : memref<5xi8, 2> to memref<?xi8, 2>
// CHECK-NEXT: memref.dealloc %0 : memref<?xi8, 2>
// CHECK-NEXT: %1 = memref.get_global @table : memref<3xi8>
// CHECK-NEXT: %2 = memref.alloca_scope  -> (index) {
// CHECK-NEXT: %alloca = memref.alloca() : memref<f32>
// CHECK-NEXT: memref.alloca_scope.return %arg0 : index
// CHECK-NEXT: }
// CHECK-NEXT: return
memref.global "private" constant @table : memref<3xi8> = dense<[1, 2, 4]> {alignment = 32}
memref.global @scratch : memref<2x2xf32> = uninitialized
memref.global @few : memref<2x2xi32> = sparse<[[0, 1]], [5]>
memref.global @external : memref<i1>
func.func @allocate(%n: index) {
  %0 = memref.alloc(%n)[%n] {alignment = 16} : memref<?x3xf32, strided<[3, 1], offset: ?>>
  %1 = memref.alloc() : memref<5xi8, 2>
  %2 = memref.realloc %1(%n) : memref<5xi8, 2> to memref<?xi8, 2>
  memref.dealloc %2 : memref<?xi8, 2>
  %3 = memref.get_global @table : memref<3xi8>
  %4 = memref.alloca_scope -> index {
    %5 = memref.alloca() : memref<f32>
    memref.alloca_scope.return %n : index
  }
  return
}

// -----

// CHECK-LABEL: @access
// CHECK-NEXT: %0 = memref.load %arg0[%arg3] : memref<7xi32>
// CHECK-NEXT: memref.store %0, %arg0[%arg3] {nontemporal = true} : memref<7xi32>
// CHECK-NEXT: memref.prefetch %arg0[%arg3], read, locality<2>, data : memref<7xi32>
// CHECK-NEXT: memref.copy %arg0, %arg1 : memref<7xi32> to memref<7xi32, 1>
// CHECK-NEXT: %1 = memref.atomic_rmw maxu %0, %arg0[%arg3] : (i32, memref<7xi32>) -> i32
// CHECK-NEXT: %2 = memref.generic_atomic_rmw %arg0[%arg3] : memref<7xi32> {
// CHECK-NEXT: ^bb0(%arg4: i32):
// CHECK-NEXT: memref.atomic_yield %arg4 : i32
// CHECK-NEXT: }
// CHECK-NEXT: memref.dma_start %arg0[%arg3], %arg1[%arg3], %arg3, %arg2[], %arg3, %arg3 : memref<7xi32>, memref<7xi32, 1>, memref<i32>
// CHECK-NEXT: memref.dma_wait %arg2[], %arg3 : memref<i32>
// CHECK-NEXT: return
func.func @access(%m: memref<7xi32>, %far: memref<7xi32, 1>, %tag: memref<i32>, %i: index) {
  %0 = memref.load %m[%i] {nontemporal = false} : memref<7xi32>
  memref.store %0, %m[%i] {nontemporal = true} : memref<7xi32>
  memref.prefetch %m[%i], read, locality<2>, data : memref<7xi32>
  memref.copy %m, %far : memref<7xi32> to memref<7xi32, 1>
  %1 = memref.atomic_rmw maxu %0, %m[%i] : (i32, memref<7xi32>) -> i32
  %2 = memref.generic_atomic_rmw %m[%i] : memref<7xi32> {
  ^bb0(%old: i32):
    memref.atomic_yield %old : i32
  }
  memref.dma_start %m[%i], %far[%i], %i, %tag[], %i, %i : memref<7xi32>, memref<7xi32, 1>, memref<i32>
  memref.dma_wait %tag[], %i : memref<i32>
  return
}

// -----

// CHECK-LABEL: @views
// CHECK-NEXT: %subview = memref.subview %arg0[2, 0] [1, 3] [1, 2] : memref<6x5xf32> to memref<3xf32, strided<[2], offset: 10>>
// CHECK-NEXT: %expand_shape = memref.expand_shape %subview {{\[}}[0, 1]] output_shape [1, 3] : memref<3xf32, strided<[2], offset: 10>> into memref<1x3xf32, strided<[6, 2], offset: 10>>
// CHECK-NEXT: %collapse_shape = memref.collapse_shape %arg0 {{\[}}[0, 1]] : memref<6x5xf32> into memref<30xf32>
// CHECK-NEXT: %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<6x5xf32> to memref<5x6xf32, strided<[1, 5]>>
// CHECK-NEXT: %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [%arg3], sizes: [4], strides: [%arg3] : memref<6x5xf32> to memref<4xf32, strided<[?], offset: ?>>
// CHECK-NEXT: %view = memref.view %arg1[%arg3][%arg3] : memref<96xi8> to memref<?x2xf32>
// CHECK-NEXT: %reshape = memref.reshape %arg0(%arg2) : (memref<6x5xf32>, memref<1xindex>) -> memref<?xf32>
// CHECK-NEXT: %cast = memref.cast %arg0 : memref<6x5xf32> to memref<*xf32>
// CHECK-NEXT: %memspacecast = memref.memory_space_cast %arg2 : memref<1xindex> to memref<1xindex, 3>
// CHECK-NEXT: %assume_align = memref.assume_alignment %arg0, 8 : memref<6x5xf32>
// CHECK-NEXT: %0:2 = memref.distinct_objects %arg0, %arg2 : memref<6x5xf32>, memref<1xindex>
// CHECK-NEXT: %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<6x5xf32> -> memref<f32>, index, index, index, index, index
// CHECK-NEXT: %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<6x5xf32> -> index
// CHECK-NEXT: %dim = memref.dim %cast, %arg3 : memref<*xf32>
// CHECK-NEXT: %1 = memref.rank %cast : memref<*xf32>
// CHECK-NEXT: return
func.func @views(%m: memref<6x5xf32>, %bytes: memref<96xi8>, %s: memref<1xindex>, %i: index) {
  %0 = memref.subview %m[2, 0][1, 3][1, 2] : memref<6x5xf32> to memref<3xf32, strided<[2], offset: 10>>
  %1 = memref.expand_shape %0 [[0, 1]] output_shape [1, 3] : memref<3xf32, strided<[2], offset: 10>> into memref<1x3xf32, strided<[6, 2], offset: 10>>
  %2 = memref.collapse_shape %m [[0, 1]] : memref<6x5xf32> into memref<30xf32>
  %3 = memref.transpose %m (i, j) -> (j, i) : memref<6x5xf32> to memref<5x6xf32, strided<[1, 5]>>
  %4 = memref.reinterpret_cast %m to offset: [%i], sizes: [4], strides: [%i] : memref<6x5xf32> to memref<4xf32, strided<[?], offset: ?>>
  %5 = memref.view %bytes[%i][%i] : memref<96xi8> to memref<?x2xf32>
  %6 = memref.reshape %m(%s) : (memref<6x5xf32>, memref<1xindex>) -> memref<?xf32>
  %7 = memref.cast %m : memref<6x5xf32> to memref<*xf32>
  %8 = memref.memory_space_cast %s : memref<1xindex> to memref<1xindex, 3>
  %9 = memref.assume_alignment %m, 8 : memref<6x5xf32>
  %10:2 = memref.distinct_objects %m, %s : memref<6x5xf32>, memref<1xindex>
  %11:6 = memref.extract_strided_metadata %m : memref<6x5xf32> -> memref<f32>, index, index, index, index, index
  %12 = memref.extract_aligned_pointer_as_index %m : memref<6x5xf32> -> index
  %13 = memref.dim %7, %i : memref<*xf32>
  %14 = memref.rank %7 : memref<*xf32>
  return
}
