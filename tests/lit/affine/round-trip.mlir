// RUN: linopt %s --split-input-file | filecheck %s
// RUN: linopt %s --split-input-file --mlir-print-op-generic | linopt --split-input-file | filecheck %s

func.func @loops(%n: index, %m: memref<?x8xf32>, %x: f32) -> f32 {
  %r = affine.for %i = max affine_map<()[s0] -> (0, s0 - 4)>()[%n] to %n step 2 iter_args(%a = %x) -> f32 {
    affine.for %j = -1 to min affine_map<(d0) -> (d0, 8)>(%i) {
      affine.if affine_set<(d0)[s0] : (d0 <= s0)>(%j)[%n] {
        affine.store %a, %m[%j + %i * 2 - %j, symbol(%n) mod 8] {tag} : memref<?x8xf32>
      } else {
      }
    } {unroll}
    affine.yield %a : f32
  }
  %s = affine.parallel (%i, %j) = (max(0, %n), 0) to (symbol(%n), min(8, symbol(%n) + 1)) step (1, 2) reduce ("addf") -> f32 {
    %v = affine.load %m[%i, %j] : memref<?x8xf32>
    affine.yield %v : f32
  }
  return %s : f32
}
// CHECK: #map = affine_map<()[s0] -> (0, s0 - 4)>
// CHECK: #map1 = affine_map<(d0) -> (d0, 8)>
// CHECK: #set = affine_set<(d0)[s0] : (-d0 + s0 >= 0)>
// CHECK: func.func @loops(%arg0: index, %arg1: memref<?x8xf32>, %arg2: f32) -> f32 {
// CHECK-NEXT: %0 = affine.for %arg3 = max #map()[%arg0] to %arg0 step 2 iter_args(%arg4 = %arg2) -> (f32) {
// CHECK-NEXT: affine.for %arg5 = -1 to min #map1(%arg3) {
// CHECK-NEXT: affine.if #set(%arg5)[%arg0] {
// CHECK-NEXT: affine.store %arg4, %arg1[%arg5 + %arg3 * 2 - %arg5, symbol(%arg0) mod 8] {tag} : memref<?x8xf32>
// CHECK-NEXT: } else {
// CHECK-NEXT: }
// CHECK-NEXT: } {unroll}
// CHECK-NEXT: affine.yield %arg4 : f32
// CHECK-NEXT: }
// CHECK-NEXT: %1 = affine.parallel (%arg3, %arg4) = (max(0, %arg0), 0) to (symbol(%arg0), min(8, symbol(%arg0) + 1)) step (1, 2) reduce ("addf") -> (f32) {
// CHECK-NEXT: %2 = affine.load %arg1[%arg3, %arg4] : memref<?x8xf32>
// CHECK-NEXT: affine.yield %2 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return %1 : f32

// -----

func.func @transfers(%i: index, %n: index, %a: memref<64xf32>, %b: memref<64xf32, 1>, %tag: memref<1xi32>) {
  %v = affine.vector_load %a[%i + 4] : memref<64xf32>, vector<4xf32>
  affine.vector_store %v, %a[0] : memref<64xf32>, vector<4xf32>
  affine.prefetch %a[%i floordiv 2], write, locality<2>, instr : memref<64xf32>
  affine.dma_start %a[%i], %b[%i + symbol(%n)], %tag[0], %n : memref<64xf32>, memref<64xf32, 1>, memref<1xi32>
  affine.dma_start %a[%i], %b[0], %tag[0], %n, %i, %n : memref<64xf32>, memref<64xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  %d:3 = affine.delinearize_index %i into (%n, 4) {tag} : index, index, index
  %l = affine.linearize_index disjoint [%d#0, %d#2] by (2, %n) : index
  %k = affine.linearize_index [%l, %i] by (4) : index
  return
}
// CHECK: func.func @transfers(%arg0: index, %arg1: index, %arg2: memref<64xf32>, %arg3: memref<64xf32, 1>, %arg4: memref<1xi32>) {
// CHECK-NEXT: %0 = affine.vector_load %arg2[%arg0 + 4] : memref<64xf32>, vector<4xf32>
// CHECK-NEXT: affine.vector_store %0, %arg2[0] : memref<64xf32>, vector<4xf32>
// CHECK-NEXT: affine.prefetch %arg2[%arg0 floordiv 2], write, locality<2>, instr : memref<64xf32>
// CHECK-NEXT: affine.dma_start %arg2[%arg0], %arg3[%arg0 + symbol(%arg1)], %arg4[0], %arg1 : memref<64xf32>, memref<64xf32, 1>, memref<1xi32>
// CHECK-NEXT: affine.dma_start %arg2[%arg0], %arg3[0], %arg4[0], %arg1, %arg0, %arg1 : memref<64xf32>, memref<64xf32, 1>, memref<1xi32>
// CHECK-NEXT: affine.dma_wait %arg4[0], %arg1 : memref<1xi32>
// CHECK-NEXT: %1:3 = affine.delinearize_index %arg0 into (%arg1, 4) {tag} : index, index, index
// CHECK-NEXT: %2 = affine.linearize_index disjoint [%1#0, %1#2] by (2, %arg1) : index
// CHECK-NEXT: %3 = affine.linearize_index [%2, %arg0] by (4) : index
// CHECK-NEXT: return
