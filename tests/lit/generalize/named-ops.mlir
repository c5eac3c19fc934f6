// RUN: linopt %s --linalg-generalize-named-ops --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @strided_convolution
// CHECK: (d0, d4, d2 * 2 + d5 * 3, d3 + d6 * 4)>, {{.*}} -> (d1, d4, d5, d6)>, {{.*}} -> (d0, d1, d2, d3)>]
// CHECK-SAME: ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]
// CHECK: %0 = arith.mulf %in, %in_0
// CHECK: %1 = arith.addf %out, %0
func.func @strided_convolution(%a: memref<?x?x?x?xf32>) {
  linalg.conv_2d_nchw_fchw {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[3, 4]> : tensor<2xi64>} ins(%a, %a : memref<?x?x?x?xf32>, memref<?x?x?x?xf32>) outs(%a : memref<?x?x?x?xf32>)
  return
}

// CHECK-LABEL: @unsigned_pooling
// CHECK: (d0, d1 + d3, d2)>, {{.*}} -> (d3)>
// CHECK: %0 = arith.extui %in : i8 to i32
// CHECK: arith.minui %out, %0
func.func @unsigned_pooling(%a: memref<?x?x?xi8>, %w: memref<3xf32>, %c: memref<?x?x?xi32>) {
  linalg.pooling_nwc_min_unsigned ins(%a, %w : memref<?x?x?xi8>, memref<3xf32>) outs(%c : memref<?x?x?xi32>)
  return
}

// CHECK-LABEL: @quantized
// CHECK: %0 = arith.extsi %in : i8 to i32
// CHECK: %1 = arith.subi %0, %in_1
// CHECK: %3 = arith.subi %2, %in_2
// CHECK: arith.muli %1, %3
func.func @quantized(%a: memref<2x2xi8>, %zero: i32, %c: memref<2x2xi32>) {
  linalg.quantized_matmul ins(%a, %a, %zero, %zero : memref<2x2xi8>, memref<2x2xi8>, i32, i32) outs(%c : memref<2x2xi32>)
  return
}

// CHECK-LABEL: @body_follows_element_type
// CHECK: arith.andi
// CHECK-NEXT: arith.ori
// CHECK: complex.mul
// CHECK-NEXT: complex.add
func.func @body_follows_element_type(%p: memref<2xi1>, %q: memref<i1>, %z: memref<2xcomplex<f32>>, %w: memref<complex<f32>>) {
  linalg.dot ins(%p, %p : memref<2xi1>, memref<2xi1>) outs(%q : memref<i1>)
  linalg.dot ins(%z, %z : memref<2xcomplex<f32>>, memref<2xcomplex<f32>>) outs(%w : memref<complex<f32>>)
  return
}

// CHECK-LABEL: @conversions
// CHECK: arith.uitofp %in : i8 to f32
// CHECK: arith.fptosi %in : f32 to i8
// CHECK: complex.create %in, %cst : complex<f32>
func.func @conversions(%i: memref<2xi8>, %f: memref<2xf32>, %z: memref<2xcomplex<f32>>) {
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%i : memref<2xi8>) outs(%f : memref<2xf32>)
  linalg.copy ins(%f : memref<2xf32>) outs(%i : memref<2xi8>)
  linalg.copy ins(%f : memref<2xf32>) outs(%z : memref<2xcomplex<f32>>)
  return
}

// CHECK-LABEL: @scalar_operand
// CHECK: indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>]
// CHECK: arith.maximumf %in, %in_0
func.func @scalar_operand(%v: tensor<?xf32>, %floor: f32) -> tensor<?xf32> {
  %0 = linalg.max ins(%v, %floor : tensor<?xf32>, f32) outs(%v : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @primitives
// CHECK: [affine_map<(d0, d1, d2) -> (d2, d0, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>]
// CHECK: [affine_map<(d0, d1, d2) -> (d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>]
// CHECK: ["reduction", "parallel", "reduction"]
// CHECK: arith.mulf %out, %in
// CHECK: linalg.generic
// CHECK: math.absf %in
func.func @primitives(%c: memref<2x2x2xf32>, %d: memref<2x2x2xf32>, %v: memref<2xf32>) {
  linalg.transpose ins(%c : memref<2x2x2xf32>) outs(%d : memref<2x2x2xf32>) permutation = [1, 2, 0]
  linalg.broadcast ins(%v : memref<2xf32>) outs(%c : memref<2x2x2xf32>) dimensions = [0, 2]
  linalg.reduce { arith.mulf } ins(%c : memref<2x2x2xf32>) outs(%v : memref<2xf32>) dimensions = [0, 2]
  linalg.map { math.absf } ins(%v : memref<2xf32>) outs(%v : memref<2xf32>)
  return
}

// CHECK-LABEL: @not_structured
// CHECK-NEXT: linalg.softmax
func.func @not_structured(%v: memref<2xf32>) {
  linalg.softmax dimension(0) ins(%v : memref<2xf32>) outs(%v : memref<2xf32>)
  return
}
