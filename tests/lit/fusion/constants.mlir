// RUN: linopt %s --linalg-fuse-elementwise-ops --split-input-file --mlir-print-local-scope | filecheck %s
// RUN: linopt %s --linalg-fuse-elementwise --split-input-file --mlir-print-local-scope | filecheck %s

// A splat becomes a scalar.
// CHECK-LABEL: func.func @splat(
// CHECK-NOT: dense<
// CHECK: %[[K:.+]] = arith.constant 2.500000e+00 : f32
// CHECK: linalg.generic
// CHECK-SAME: ins(%arg0 : tensor<6xf32>)
// CHECK: arith.subf %in, %[[K]]
func.func @splat(%x: tensor<6xf32>) -> tensor<6xf32> {
  %k = arith.constant dense<2.5> : tensor<6xf32>
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x, %k : tensor<6xf32>, tensor<6xf32>) outs(%x : tensor<6xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<6xf32>
  return %0 : tensor<6xf32>
}

// -----

// So does a tensor of rank 0.
// CHECK-LABEL: func.func @rank_zero_splat(
// CHECK-NOT: dense<
// CHECK: %[[K:.+]] = arith.constant 2.500000e+00 : f32
// CHECK: linalg.generic
// CHECK-SAME: ins(%arg0 : tensor<6xf32>)
// CHECK: arith.subf %in, %[[K]]
func.func @rank_zero_splat(%x: tensor<6xf32>) -> tensor<6xf32> {
  %k = arith.constant dense<2.5> : tensor<f32>
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x, %k : tensor<6xf32>, tensor<f32>) outs(%x : tensor<6xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<6xf32>
  return %0 : tensor<6xf32>
}

// -----

// A scalar constant stops being an operand.
// CHECK-LABEL: func.func @scalar(
// CHECK-NOT: dense<
// CHECK: %[[K:.+]] = arith.constant 2.500000e+00 : f32
// CHECK: linalg.generic
// CHECK-SAME: ins(%arg0 : tensor<6xf32>)
// CHECK: arith.subf %in, %[[K]]
func.func @scalar(%x: tensor<6xf32>) -> tensor<6xf32> {
  %k = arith.constant 2.5 : f32
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x, %k : tensor<6xf32>, f32) outs(%x : tensor<6xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<6xf32>
  return %0 : tensor<6xf32>
}

// -----

// Any constant-like op will do.
// CHECK-LABEL: func.func @tosa(
// CHECK-NOT: dense<
// CHECK: %[[K:.+]] = arith.constant 2.500000e+00 : f32
// CHECK: linalg.generic
// CHECK-SAME: ins(%arg0 : tensor<6xf32>)
// CHECK: arith.subf %in, %[[K]]
func.func @tosa(%x: tensor<6xf32>) -> tensor<6xf32> {
  %k = "tosa.const"() <{values = dense<2.5> : tensor<6xf32>}> : () -> tensor<6xf32>
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x, %k : tensor<6xf32>, tensor<6xf32>) outs(%x : tensor<6xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<6xf32>
  return %0 : tensor<6xf32>
}

// -----

// StableHLO keeps the value in a property.
// CHECK-LABEL: func.func @stablehlo(
// CHECK-NOT: dense<
// CHECK: %[[K:.+]] = arith.constant 2.500000e+00 : f32
// CHECK: linalg.generic
// CHECK-SAME: ins(%arg0 : tensor<6xf32>)
// CHECK: arith.subf %in, %[[K]]
func.func @stablehlo(%x: tensor<6xf32>) -> tensor<6xf32> {
  %k = "stablehlo.constant"() <{value = dense<2.5> : tensor<6xf32>}> : () -> tensor<6xf32>
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x, %k : tensor<6xf32>, tensor<6xf32>) outs(%x : tensor<6xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<6xf32>
  return %0 : tensor<6xf32>
}

// -----

// MHLO may keep it in an attribute.
// CHECK-LABEL: func.func @mhlo(
// CHECK-NOT: dense<
// CHECK: %[[K:.+]] = arith.constant 2.500000e+00 : f32
// CHECK: linalg.generic
// CHECK-SAME: ins(%arg0 : tensor<6xf32>)
// CHECK: arith.subf %in, %[[K]]
func.func @mhlo(%x: tensor<6xf32>) -> tensor<6xf32> {
  %k = "mhlo.constant"() {value = dense<2.5> : tensor<6xf32>} : () -> tensor<6xf32>
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x, %k : tensor<6xf32>, tensor<6xf32>) outs(%x : tensor<6xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<6xf32>
  return %0 : tensor<6xf32>
}

// -----

// The body uses a fill's scalar.
// CHECK-LABEL: func.func @fill(
// CHECK-NOT: linalg.fill
// CHECK: linalg.generic
// CHECK-SAME: ins(%arg0 :
// CHECK: arith.subf %in, %arg1
func.func @fill(%x: tensor<?x?xf32>, %v: f32) -> tensor<?x?xf32> {
  %f = linalg.fill ins(%v : f32) outs(%x : tensor<?x?xf32>) -> tensor<?x?xf32>
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %f : tensor<?x?xf32>, tensor<?x?xf32>) outs(%x : tensor<?x?xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----

// Fills fold whatever their maps.
// CHECK-LABEL: func.func @two_fills(
// CHECK-NOT: linalg.fill
// CHECK: linalg.generic
// CHECK-NOT: ins(
// CHECK: arith.subf %arg2, %arg3
func.func @two_fills(%x: tensor<3x5xf32>, %y: tensor<5x3xf32>, %u: f32, %v: f32) -> tensor<3x5xf32> {
  %f = linalg.fill ins(%u : f32) outs(%x : tensor<3x5xf32>) -> tensor<3x5xf32>
  %g = linalg.fill ins(%v : f32) outs(%y : tensor<5x3xf32>) -> tensor<5x3xf32>
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%f, %g : tensor<3x5xf32>, tensor<5x3xf32>) outs(%x : tensor<3x5xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<3x5xf32>
  return %0 : tensor<3x5xf32>
}

// -----

// A transposed constant of tensor<1x2xf32> becomes a constant.
// CHECK-LABEL: func.func @transpose_f32(
// CHECK-NEXT{LITERAL}: arith.constant dense<[[1.000000e+00], [2.000000e+00]]> : tensor<2x1xf32>
// CHECK-NEXT: return
func.func @transpose_f32(%e: tensor<2x1xf32>) -> tensor<2x1xf32> {
  %k = arith.constant dense<[[1.0, 2.0]]> : tensor<1x2xf32>
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%k : tensor<1x2xf32>) outs(%e : tensor<2x1xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<2x1xf32>
  return %0 : tensor<2x1xf32>
}

// -----

// A transposed constant of tensor<2x2xf64> becomes a constant.
// CHECK-LABEL: func.func @transpose_f64(
// CHECK-NEXT{LITERAL}: arith.constant dense<[[1.000000e+00, 3.000000e+00], [2.000000e+00, 4.000000e+00]]> : tensor<2x2xf64>
// CHECK-NEXT: return
func.func @transpose_f64(%e: tensor<2x2xf64>) -> tensor<2x2xf64> {
  %k = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf64>
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%k : tensor<2x2xf64>) outs(%e : tensor<2x2xf64>) {
  ^bb0(%a: f64, %o: f64):
    linalg.yield %a : f64
  } -> tensor<2x2xf64>
  return %0 : tensor<2x2xf64>
}

// -----

// A transposed constant of tensor<1x2x3xi32> becomes a constant.
// CHECK-LABEL: func.func @rotate_i32(
// CHECK-NEXT{LITERAL}: arith.constant dense<[[[1, 4]], [[2, 5]], [[3, 6]]]> : tensor<3x1x2xi32>
// CHECK-NEXT: return
func.func @rotate_i32(%e: tensor<3x1x2xi32>) -> tensor<3x1x2xi32> {
  %k = arith.constant dense<[[[1, 2, 3], [4, 5, 6]]]> : tensor<1x2x3xi32>
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (j, k, i)>, affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%k : tensor<1x2x3xi32>) outs(%e : tensor<3x1x2xi32>) {
  ^bb0(%a: i32, %o: i32):
    linalg.yield %a : i32
  } -> tensor<3x1x2xi32>
  return %0 : tensor<3x1x2xi32>
}

// -----

// A transposed constant of tensor<3x1x2xi16> becomes a constant.
// CHECK-LABEL: func.func @rotate_i16(
// CHECK-NEXT{LITERAL}: arith.constant dense<[[[1, 3, 5], [2, 4, -6]]]> : tensor<1x2x3xi16>
// CHECK-NEXT: return
func.func @rotate_i16(%e: tensor<1x2x3xi16>) -> tensor<1x2x3xi16> {
  %k = arith.constant dense<[[[1, 2]], [[3, 4]], [[5, -6]]]> : tensor<3x1x2xi16>
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (k, i, j)>, affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%k : tensor<3x1x2xi16>) outs(%e : tensor<1x2x3xi16>) {
  ^bb0(%a: i16, %o: i16):
    linalg.yield %a : i16
  } -> tensor<1x2x3xi16>
  return %0 : tensor<1x2x3xi16>
}

// -----

// A transposed constant of tensor<2x2xi1> becomes a constant.
// CHECK-LABEL: func.func @transpose_i1(
// CHECK-NEXT{LITERAL}: arith.constant dense<[[true, false], [true, true]]> : tensor<2x2xi1>
// CHECK-NEXT: return
func.func @transpose_i1(%e: tensor<2x2xi1>) -> tensor<2x2xi1> {
  %k = arith.constant dense<[[true, true], [false, true]]> : tensor<2x2xi1>
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%k : tensor<2x2xi1>) outs(%e : tensor<2x2xi1>) {
  ^bb0(%a: i1, %o: i1):
    linalg.yield %a : i1
  } -> tensor<2x2xi1>
  return %0 : tensor<2x2xi1>
}

// -----

// linalg.transpose folds too.
// CHECK-LABEL: func.func @named_transpose(
// CHECK-NEXT{LITERAL}: dense<[[1, 4], [2, 5], [3, 6]]>
// CHECK-NEXT: return
func.func @named_transpose(%e: tensor<3x2xi8>) -> tensor<3x2xi8> {
  %k = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %0 = linalg.transpose ins(%k : tensor<2x3xi8>) outs(%e : tensor<3x2xi8>) permutation = [1, 0]
  return %0 : tensor<3x2xi8>
}
