// RUN: linopt %s --mlir-print-local-scope | filecheck %s
// RUN: linopt %s --mlir-print-op-generic | linopt --mlir-print-local-scope | filecheck %s

#trait = {indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>], iterator_types = ["parallel"], doc = "d", tag}

// CHECK-LABEL: @generic
// CHECK: linalg.generic {doc = "d", indexing_maps = [affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg0 : index) outs(%arg1 : memref<?xindex>) attrs = {more, tag} {
// CHECK-NEXT: ^bb0(%in: index, %out: index):
// CHECK-NEXT: %0 = linalg.index 0 : index
// CHECK-NEXT: linalg.yield %0 {note} : index
func.func @generic(%n: index, %b: memref<?xindex>) {
  linalg.generic #trait ins(%n : index) outs(%b : memref<?xindex>) attrs = {more} {
  ^bb0(%x: index, %y: index):
    %i = linalg.index 0 : index
    linalg.yield %i {note} : index
  }
  return
}

// CHECK-LABEL: @fill_as_in_mlir_13
// CHECK-NEXT: linalg.fill ins(%arg0 : f32) outs(%arg1 : memref<f32>)
// CHECK-NEXT: %0 = linalg.fill {tag} ins(%arg0 : f32) outs(%arg2 : tensor<2xf32>) -> tensor<2xf32>
func.func @fill_as_in_mlir_13(%f: f32, %b: memref<f32>, %t: tensor<2xf32>) {
  linalg.fill(%f, %b) : f32, memref<f32>
  %0 = linalg.fill(%f, %t) {tag} : f32, tensor<2xf32> -> tensor<2xf32>
  return
}

// CHECK-LABEL: @default_maps_are_left_out
// CHECK-NEXT: linalg.matmul ins(
// CHECK-NEXT: linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, {{.*}}] ins(
// CHECK-NEXT: linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(
func.func @default_maps_are_left_out(%m: memref<2x2xf32>) {
  linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>] ins(%m, %m : memref<2x2xf32>, memref<2x2xf32>) outs(%m : memref<2x2xf32>)
  linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>] ins(%m, %m : memref<2x2xf32>, memref<2x2xf32>) outs(%m : memref<2x2xf32>)
  linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%m : memref<2x2xf32>) outs(%m : memref<2x2xf32>)
  return
}

// The short form of a reduction puts the accumulator first, so the second body cannot use it.
// CHECK-LABEL: @short_forms
// CHECK-NEXT: %mapped = linalg.map { math.exp {fastmath = #arith.fastmath<fast>} } ins(%arg0 : tensor<3xf32>) outs(%arg0 : tensor<3xf32>)
// CHECK-NEXT: %reduced = linalg.reduce { arith.subf } ins(%arg0 : tensor<3xf32>) outs(%arg1 : tensor<f32>) dimensions = [0]
// CHECK-NEXT: %reduced_0 = linalg.reduce ins(
// CHECK-NEXT: (%in: f32, %init: f32) {
// CHECK-NEXT: arith.subf %in, %init
func.func @short_forms(%v: tensor<3xf32>, %z: tensor<f32>) {
  %0 = linalg.map ins(%v : tensor<3xf32>) outs(%v : tensor<3xf32>) (%x: f32, %y: f32) {
    %e = math.exp %x fastmath<fast> : f32
    linalg.yield %e : f32
  }
  %1 = linalg.reduce { arith.subf } ins(%v : tensor<3xf32>) outs(%z : tensor<f32>) dimensions = [0]
  %2 = linalg.reduce ins(%v : tensor<3xf32>) outs(%z : tensor<f32>) dimensions = [0] (%x: f32, %y: f32) {
    %d = arith.subf %x, %y : f32
    linalg.yield %d : f32
  }
  return
}

// CHECK-LABEL: @without_bodies
// CHECK-NEXT: %pack = linalg.pack %arg0 padding_value(%arg2 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%arg3] into %arg1 : tensor<5x3xf32> -> tensor<3x?x?xf32>
// CHECK-NEXT: %unpack = linalg.unpack %pack outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%arg3] into %arg0 {tag} : tensor<3x?x?xf32> -> tensor<5x3xf32>
// CHECK-NEXT: linalg.softmax dimension(1) ins(%unpack : tensor<5x3xf32>) outs(%arg0 : tensor<5x3xf32>) -> tensor<5x3xf32>
// CHECK-NEXT: linalg.winograd_input_transform fmr(F_2_3) ins(%arg4 : tensor<1x6x6x2xf32>) outs(%arg5 : tensor<4x4x2x2x1x2xf32>) -> tensor<4x4x2x2x1x2xf32>
// CHECK-NEXT: linalg.winograd_output_transform fmr(F_2_3) ins(%1 : tensor<4x4x2x2x1x2xf32>) outs(%arg6 : tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
func.func @without_bodies(%m: tensor<5x3xf32>, %p: tensor<3x?x?xf32>, %f: f32, %n: index, %image: tensor<1x6x6x2xf32>, %tiles: tensor<4x4x2x2x1x2xf32>, %out: tensor<1x4x4x2xf32>) {
  %0 = linalg.pack %m padding_value(%f : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%n] into %p : tensor<5x3xf32> -> tensor<3x?x?xf32>
  %1 = linalg.unpack %0 outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%n] into %m {tag} : tensor<3x?x?xf32> -> tensor<5x3xf32>
  %2 = linalg.softmax dimension(1) ins(%1 : tensor<5x3xf32>) outs(%m : tensor<5x3xf32>) -> tensor<5x3xf32>
  %3 = linalg.winograd_input_transform fmr(F_2_3) ins(%image : tensor<1x6x6x2xf32>) outs(%tiles : tensor<4x4x2x2x1x2xf32>) -> tensor<4x4x2x2x1x2xf32>
  %4 = linalg.winograd_output_transform fmr(F_2_3) ins(%3 : tensor<4x4x2x2x1x2xf32>) outs(%out : tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  return
}
