// RUN: linopt %s --canonicalize --split-input-file | filecheck %s

func.func @compose(%a: index, %b: index) -> (index, index, index, index) {
  %c3 = arith.constant 3 : index
  %0 = affine.apply affine_map<(d0)[s0] -> (d0 * 4 + s0)>(%a)[%c3]
  %1 = affine.apply affine_map<(d0, d1) -> (d0 floordiv 2 + d1 mod 3 - d0)>(%0, %b)
  %2 = affine.apply affine_map<()[s0, s1] -> ((s0 * s1) floordiv s1 + s1 ceildiv s0)>()[%a, %b]
  %3 = affine.apply affine_map<(d0) -> (-7 floordiv 2 + d0 mod 2)>(%c3)
  %4 = affine.apply affine_map<()[s0] -> (s0 floordiv (s0 - 3))>()[%c3]
  return %1, %2, %3, %4 : index, index, index, index
}
// CHECK: #map = affine_map<()[s0, s1] -> (s0 * -2 + s1 mod 3 - 2)>
// CHECK: #map1 = affine_map<()[s0, s1] -> (s0 + s1 ceildiv s0)>
// CHECK: func.func @compose(%arg0: index, %arg1: index) -> (index, index, index, index) {
// CHECK-NEXT: %0 = ub.poison : index
// CHECK-NEXT: %c-3 = arith.constant -3 : index
// CHECK-NEXT: %1 = affine.apply #map()[%arg0, %arg1]
// CHECK-NEXT: %2 = affine.apply #map1()[%arg0, %arg1]
// CHECK-NEXT: return %1, %2, %c-3, %0 : index, index, index, index

// -----

func.func @extrema(%a: index, %b: index) -> (index, index, index) {
  %c3 = arith.constant 3 : index
  %0 = affine.min affine_map<(d0, d1) -> (d0, 16, d1 + 1, d0)>(%a, %b)
  %1 = affine.min affine_map<(d0, d1) -> (d0, d1 * 2)>(%0, %b)
  %2 = affine.max affine_map<(d0) -> (d0 * 2, 5)>(%c3)
  %3 = affine.max affine_map<(d0) -> (d0 + 1)>(%0)
  return %1, %2, %3 : index, index, index
}
// CHECK: #map = affine_map<()[s0, s1] -> (16, s1 + 1, s0)>
// CHECK: #map1 = affine_map<()[s0, s1] -> (16, s1 + 1, s1 * 2, s0)>
// CHECK: #map2 = affine_map<()[s0] -> (s0 + 1)>
// CHECK: func.func @extrema(%arg0: index, %arg1: index) -> (index, index, index) {
// CHECK-NEXT: %c6 = arith.constant 6 : index
// CHECK-NEXT: %0 = affine.min #map()[%arg0, %arg1]
// CHECK-NEXT: %1 = affine.min #map1()[%arg0, %arg1]
// CHECK-NEXT: %2 = affine.apply #map2()[%0]
// CHECK-NEXT: return %1, %c6, %2 : index, index, index

// -----

func.func @loop_ranges(%m: memref<64x64xf32>, %n: index) {
  %c8 = arith.constant 8 : index
  %any = memref.cast %m : memref<64x64xf32> to memref<?x?xf32>
  affine.for %i = 0 to 64 step 8 {
    affine.for %j = 0 to %c8 {
      %k = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%i, %j)
      %v = affine.load %any[%k floordiv 8, %k mod 8] : memref<?x?xf32>
      affine.for %l = max affine_map<(d0) -> (d0, -1)>(%j) to min affine_map<(d0)[s0] -> (d0 + 64, 32, s0)>(%i)[%n] {
        affine.store %v, %any[%j floordiv 8 + %i mod 4, %l floordiv 8] : memref<?x?xf32>
      }
      affine.parallel (%p) = (%k) to (%k + 2) {
        affine.store %v, %m[%p, symbol(%c8)] : memref<64x64xf32>
      }
    }
  }
  return
}
// CHECK: #map = affine_map<(d0) -> (d0)>
// CHECK: #map1 = affine_map<()[s0] -> (32, s0)>
// CHECK: func.func @loop_ranges(%arg0: memref<64x64xf32>, %arg1: index) {
// CHECK-NEXT: affine.for %arg2 = 0 to 64 step 8 {
// CHECK-NEXT: affine.for %arg3 = 0 to 8 {
// CHECK-NEXT: %0 = affine.load %arg0[%arg2 floordiv 8, %arg3] : memref<64x64xf32>
// CHECK-NEXT: affine.for %arg4 = #map(%arg3) to min #map1()[%arg1] {
// CHECK-NEXT: affine.store %0, %arg0[0, %arg4 floordiv 8] : memref<64x64xf32>
// CHECK-NEXT: }
// CHECK-NEXT: affine.parallel (%arg4) = (%arg2 + %arg3) to (%arg2 + %arg3 + 2) {
// CHECK-NEXT: affine.store %0, %arg0[%arg4, 8] : memref<64x64xf32>
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return

// -----

func.func @trivial_regions(%a: f32, %b: f32, %n: index, %m: memref<f32>) -> (f32, f32, f32, f32) {
  %0 = affine.for %i = 4 to 2 iter_args(%x = %a) -> f32 {
    %y = arith.addf %x, %x : f32
    affine.yield %y : f32
  }
  %1 = affine.for %i = 0 to 2 iter_args(%x = %a) -> f32 {
    affine.yield %b : f32
  }
  %2 = affine.for %i = 0 to %n iter_args(%x = %a) -> f32 {
    affine.yield %b : f32
  }
  %3 = affine.if affine_set<() : (1 == 0)>() -> f32 {
    affine.yield %a : f32
  } else {
    affine.yield %b : f32
  }
  %k = affine.apply affine_map<(d0) -> (d0 * 2)>(%n)
  affine.if affine_set<(d0) : (d0 - 3 >= 0)>(%k) {
    affine.store %a, %m[] : memref<f32>
  } else {
  }
  return %0, %1, %2, %3 : f32, f32, f32, f32
}
// CHECK: #set = affine_set<()[s0] : (s0 * 2 - 3 >= 0)>
// CHECK: func.func @trivial_regions(%arg0: f32, %arg1: f32, %arg2: index, %arg3: memref<f32>) -> (f32, f32, f32, f32) {
// CHECK-NEXT: %0 = affine.for %arg4 = 0 to %arg2 iter_args(%arg5 = %arg0) -> (f32) {
// CHECK-NEXT: affine.yield %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: affine.if #set()[%arg2] {
// CHECK-NEXT: affine.store %arg0, %arg3[] : memref<f32>
// CHECK-NEXT: }
// CHECK-NEXT: return %arg0, %arg1, %0, %arg1 : f32, f32, f32, f32

// -----

memref.global "private" constant @table : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
func.func @constant_table() -> i32 {
  %m = memref.get_global @table : memref<2x2xi32>
  %0 = affine.load %m[1, 0] : memref<2x2xi32>
  return %0 : i32
}
// CHECK: memref.global "private" constant @table : memref<2x2xi32> = dense<{{\[\[}}1, 2], [3, 4]]>
// CHECK-NEXT: func.func @constant_table() -> i32 {
// CHECK-NEXT: %c3_i32 = arith.constant 3 : i32
// CHECK-NEXT: return %c3_i32 : i32

// -----

func.func @constant_digits(%a: index) -> (index, index, index, index) {
  %c4 = arith.constant 4 : index
  %k = arith.constant -22 : index
  %0:3 = affine.delinearize_index %k into (%c4, 3) : index, index, index
  %1 = affine.linearize_index [%c4, %k] by (5) : index
  return %0#0, %0#1, %0#2, %1 : index, index, index, index
}
// CHECK: func.func @constant_digits(%arg0: index) -> (index, index, index, index) {
// CHECK-NEXT: %c-2 = arith.constant -2 : index
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: return %c-2, %c0, %c2, %c-2 : index, index, index, index

// -----

func.func @unit_digits(%a: index, %n: index) -> (index, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %0:3 = affine.delinearize_index %a into (%n, 1, 4) : index, index, index
  %1 = affine.linearize_index disjoint [%c0, %a, %n, %a] by (2, 3, 1, 5) : index
  %2 = affine.linearize_index [%a, %n] by (3, 1) : index
  return %0#0, %0#1, %0#2, %1, %2 : index, index, index, index, index
}
// CHECK: func.func @unit_digits(%arg0: index, %arg1: index) -> (index, index, index, index, index) {
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %0:2 = affine.delinearize_index %arg0 into (%arg1, 4) : index, index
// CHECK-NEXT: %1 = affine.linearize_index disjoint [%arg0, %arg0] by (3, 5) : index
// CHECK-NEXT: %2 = affine.linearize_index [%arg0, %arg1] by (3, 1) : index
// CHECK-NEXT: return %0#0, %c0, %0#1, %1, %2 : index, index, index, index, index

// -----

func.func @split_of_join(%a: index, %b: index, %c: index) -> (index, index, index, index, index, index) {
  %0 = affine.linearize_index disjoint [%a, %b, %c] by (4, 6, 8) : index
  %1:3 = affine.delinearize_index %0 into (2, 12, 8) : index, index, index
  %2:3 = affine.delinearize_index %0 into (2, 4) : index, index, index
  return %1#0, %1#1, %1#2, %2#0, %2#1, %2#2 : index, index, index, index, index, index
}
// CHECK: func.func @split_of_join(%arg0: index, %arg1: index, %arg2: index) -> (index, index, index, index, index, index) {
// CHECK-NEXT: %0 = affine.linearize_index disjoint [%arg0, %arg1] by (4, 6) : index
// CHECK-NEXT: %1:2 = affine.delinearize_index %0 into (2, 12) : index, index
// CHECK-NEXT: %2 = affine.linearize_index disjoint [%arg0, %arg1] by (4, 6) : index
// CHECK-NEXT: %3:2 = affine.delinearize_index %arg2 into (2, 4) : index, index
// CHECK-NEXT: return %1#0, %1#1, %arg2, %2, %3#0, %3#1 : index, index, index, index, index, index

// -----

func.func @join_of_split(%a: index, %b: index, %n: index) -> (index, index, index, index) {
  %0:3 = affine.delinearize_index %a into (%n, 4, 8) : index, index, index
  %1 = affine.linearize_index [%0#0, %0#1, %0#2] by (%n, 4, 8) : index
  %2:3 = affine.delinearize_index %b into (2, %n, 8) : index, index, index
  %3 = affine.linearize_index [%a, %2#1, %2#2] by (3, %n, 8) : index
  %4:2 = affine.delinearize_index %n into (4, 8) : index, index
  %5 = affine.apply affine_map<()[s0, s1, s2] -> (s0 * 8 + s1 + s2)>()[%4#0, %4#1, %b]
  return %1, %2#1, %3, %5 : index, index, index, index
}
// CHECK: #map = affine_map<()[s0] -> (s0 * 8)>
// CHECK: #map1 = affine_map<()[s0, s1] -> (s0 + s1)>
// CHECK: func.func @join_of_split(%arg0: index, %arg1: index, %arg2: index) -> (index, index, index, index) {
// CHECK-NEXT: %0 = affine.apply #map()[%arg2]
// CHECK-NEXT: %1:2 = affine.delinearize_index %arg1 into (2, %0) : index, index
// CHECK-NEXT: %2:2 = affine.delinearize_index %1#1 into (%arg2, 8) : index, index
// CHECK-NEXT: %3 = affine.linearize_index [%arg0, %1#1] by (3, %0) : index
// CHECK-NEXT: %4 = affine.apply #map1()[%arg1, %arg2]
// CHECK-NEXT: return %arg0, %2#0, %3, %4 : index, index, index, index

// -----
func.func @loose_operand_lists(%buffer: memref<?xf32>, %a: index, %b: index) -> (index, f32) {
  %0 = affine.max affine_map<(d0)[s0] -> (d0, s0 + 2)>(%a, %b)
  %1 = affine.load %buffer[%a] {note} : memref<?xf32>
  affine.for %i = 0 to 4 {
    affine.dma_wait %buffer[symbol(%i)], %a : memref<?xf32>
  }
  return %0, %1 : index, f32
}
// CHECK-LABEL: @loose_operand_lists
// CHECK-NEXT: affine.max #map()[%arg2, %arg1]
// CHECK-NEXT: affine.load %arg0[symbol(%arg1)] : memref<?xf32>

// -----
func.func @merged_size_goes_first(%i: index, %n: index) -> (index, index) {
  %0:3 = affine.delinearize_index %i into (%n, 2, 5) : index, index, index
  %1 = affine.linearize_index [%0#0, %0#1, %n] by (%n, 2, 7) : index
  return %0#1, %1 : index, index
}
// CHECK-LABEL: @merged_size_goes_first
// CHECK-NEXT: %0 = affine.apply
// CHECK-NEXT: %1:2 = affine.delinearize_index %arg0 into (%0, 5)
// CHECK-NEXT: %2:2 = affine.delinearize_index %1#0 into (%arg1, 2)
