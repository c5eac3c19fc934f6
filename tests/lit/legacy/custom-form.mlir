// RUN: linopt %s --split-input-file --mlir-print-local-scope --verify-diagnostics | filecheck %s

// CHECK-LABEL: @renamed
// CHECK: tensor.empty(%arg0) : tensor<4x?xf32>
// CHECK: arith.maximumf %arg1, %arg1
// CHECK: arith.minimumf %arg1, %arg1
// CHECK: math.absf %arg1
// CHECK: linalg.pack %arg2 inner_dims_pos = [0] inner_tiles = [2] into %arg3
// CHECK: linalg.unpack %arg3 inner_dims_pos = [0] inner_tiles = [2] into %arg2
// CHECK: arith.constant dense_resource<__elided__> : tensor<8xf32>
// CHECK: linalg.fill ins(%arg1 : f32) outs(%arg2 : tensor<8xf32>) -> tensor<8xf32>
func.func @renamed(%n: index, %x: f32, %flat: tensor<8xf32>, %tiled: tensor<4x2xf32>) {
  %0 = linalg.init_tensor [4, %n] : tensor<4x?xf32>
  %1 = arith.maxf %x, %x : f32
  %2 = arith.minf %x, %x : f32
  %3 = math.abs %x : f32
  %4 = tensor.pack %flat inner_dims_pos = [0] inner_tiles = [2] into %tiled : tensor<8xf32> -> tensor<4x2xf32>
  %5 = tensor.unpack %tiled inner_dims_pos = [0] inner_tiles = [2] into %flat : tensor<4x2xf32> -> tensor<8xf32>
  %6 = arith.constant opaque<"elided_large_const", "0xDEADBEEF"> : tensor<8xf32>
  %7 = linalg.fill(%x, %flat) : f32, tensor<8xf32> -> tensor<8xf32>
  return
}

// -----
// CHECK-LABEL: @matmuls
// CHECK: linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, affine_map<(d0, d1, d2) -> (d2, d1)>,
// CHECK: linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>,
// CHECK: linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins
// CHECK: linalg.batch_matmul indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d3, d2)>,
// CHECK: linalg.batch_matmul indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d2, d3)>,
// CHECK: linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, affine_map<(d0, d1, d2) -> (d1, d2)>,
!m = memref<?x?xi8>
!b = memref<?x?x?xi8>
func.func @matmuls(%m: !m, %b: !b) {
  linalg.matmul_transpose_a ins(%m, %m : !m, !m) outs(%m : !m)
  linalg.matmul_transpose_b ins(%m, %m : !m, !m) outs(%m : !m)
  linalg.matmul_unsigned ins(%m, %m : !m, !m) outs(%m : !m)
  linalg.batch_matmul_transpose_a ins(%b, %b : !b, !b) outs(%b : !b)
  linalg.batch_matmul_transpose_b ins(%b, %b : !b, !b) outs(%b : !b)
  linalg.matmul ins(%m, %m : !m, !m) outs(%m : !m) indexing_maps = [
    affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
  return
}

// -----
// CHECK-LABEL: @elementwise
// CHECK: linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%arg0 :
// CHECK: linalg.elementwise kind=#linalg.elementwise_kind<mul> ins(%arg0, %arg0 :
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>,
// CHECK: %[[CAST:.+]] = arith.uitofp %in_{{.}} : i8 to f32
// CHECK-NEXT: arith.subf %in, %[[CAST]]
// CHECK: linalg.map { arith.maximumf }
// CHECK: (%in: f32, %init: f32) {
// CHECK-NEXT: arith.mulf %in, %in
!t = tensor<4xf32>
func.func @elementwise(%t: !t, %byte: i8) {
  %0 = linalg.elemwise_unary ins(%t : !t) outs(%t : !t) -> !t
  %1 = linalg.elemwise_binary {fun = #linalg.binary_fn<mul>} ins(%t, %t : !t, !t) outs(%t : !t) -> !t
  %2 = linalg.elemwise_binary {cast = #linalg.type_fn<cast_unsigned>, fun = #linalg.binary_fn<sub>}
    ins(%t, %byte : !t, i8) outs(%t : !t) -> !t
  %3 = linalg.map { arith.maxf } ins(%t, %t : !t, !t) outs(%t : !t)
  %4 = linalg.map ins(%t : !t) outs(%t : !t) (%x: f32) {
    %square = arith.mulf %x, %x : f32
    linalg.yield %square : f32
  }
  return
}

// -----
// CHECK-LABEL: @expand
// CHECK: output_shape [2, 3] : tensor<6xf32>
// CHECK: %[[DIM:.+]] = tensor.dim %arg1, %c0
// CHECK: %[[ROWS:.+]] = arith.divsi %[[DIM]], %c3
// CHECK: output_shape [%[[ROWS]], 3] : tensor<?xf32>
func.func @expand(%fixed: tensor<6xf32>, %any: tensor<?xf32>) {
  %0 = tensor.expand_shape %fixed [[0, 1]] : tensor<6xf32> into tensor<2x3xf32>
  %1 = tensor.expand_shape %any [[0, 1]] : tensor<?xf32> into tensor<?x3xf32>
  return
}

// -----
// With 2 groups of 3 features, only the older layout fits the first filter.
// CHECK-LABEL: @convolutions
// CHECK: linalg.conv_2d_ngchw_gfchw ins(%arg0, %arg1
// CHECK: linalg.conv_2d_ngchw_fgchw ins(%arg0, %arg2
// CHECK: linalg.winograd_filter_transform fmr(F_4_3)
!image = memref<1x2x4x5x5xf32>
!out = memref<1x2x3x5x5xf32>
func.func @convolutions(%image: !image, %gf: memref<2x3x4x1x1xf32>, %fg: memref<3x2x4x1x1xf32>,
                        %out: !out, %filter: tensor<2x3x3x5xf32>, %tiles: tensor<6x6x5x2xf32>) {
  linalg.conv_2d_ngchw_fgchw ins(%image, %gf : !image, memref<2x3x4x1x1xf32>) outs(%out : !out)
  linalg.conv_2d_ngchw_fgchw ins(%image, %fg : !image, memref<3x2x4x1x1xf32>) outs(%out : !out)
  %0 = linalg.winograd_filter_transform m(4) r(3) ins(%filter : tensor<2x3x3x5xf32>)
    outs(%tiles : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  return
}

// -----
// expected-error @+1 {{has sizes that do not match its result type}}
%0 = linalg.init_tensor [4] : tensor<5xf32>

// -----
func.func @ambiguous(%any: tensor<?xf32>) {
  // expected-error @+1 {{needs 'output_shape'}}
  %0 = tensor.expand_shape %any [[0, 1]] : tensor<?xf32> into tensor<?x?xf32>
  return
}
