// RUN: linopt %s --linalg-inline-scalar-operands --split-input-file --mlir-print-local-scope | filecheck %s

// Inputs that every iteration reads alike.

func.func @rank_zero_tensor(%a: tensor<6xf32>, %s: tensor<f32>, %e: tensor<6xf32>) -> tensor<6xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a, %s : tensor<6xf32>, tensor<f32>) outs(%e : tensor<6xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    linalg.yield %v0 : f32
  } -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// CHECK-LABEL: func.func @rank_zero_tensor(
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<6xf32>) outs(%arg2 : tensor<6xf32>)
// CHECK: %extracted = tensor.extract %arg1[] : tensor<f32>
// CHECK: %1 = arith.subf %in, %extracted : f32
// CHECK: return %0 : tensor<6xf32>

// -----

func.func @constant_indices(%s: tensor<3x5xf32>, %a: tensor<6xf32>, %t: tensor<1xf32>, %e: tensor<6xf32>) -> tensor<6xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (2, 4)>, affine_map<(i) -> (i)>, affine_map<(i) -> (0)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%s, %a, %t : tensor<3x5xf32>, tensor<6xf32>, tensor<1xf32>) outs(%e : tensor<6xf32>) {
  ^bb0(%in0: f32, %in1: f32, %in2: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    %v1 = arith.subf %v0, %in2 : f32
    linalg.yield %v1 : f32
  } -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// CHECK-LABEL: func.func @constant_indices(
// CHECK: %c4 = arith.constant 4 : index
// CHECK: %c2 = arith.constant 2 : index
// CHECK: %c0 = arith.constant 0 : index
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%arg1 : tensor<6xf32>) outs(%arg3 : tensor<6xf32>)
// CHECK: %extracted = tensor.extract %arg2[%c0] : tensor<1xf32>
// CHECK: %extracted_0 = tensor.extract %arg0[%c2, %c4] : tensor<3x5xf32>
// CHECK: %1 = arith.subf %extracted_0, %in : f32
// CHECK: %2 = arith.subf %1, %extracted : f32
// CHECK: return %0 : tensor<6xf32>

// -----

func.func @plain_scalar(%a: tensor<6xf32>, %s: f32) -> tensor<6xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%s, %a : f32, tensor<6xf32>) outs(%a : tensor<6xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    linalg.yield %v0 : f32
  } -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// CHECK-LABEL: func.func @plain_scalar(
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<6xf32>) outs(%arg0 : tensor<6xf32>)
// CHECK: %1 = arith.subf %arg1, %in : f32
// CHECK: return %0 : tensor<6xf32>

// -----

func.func @init_is_left_alone(%a: tensor<6xf32>, %e: tensor<f32>) -> tensor<f32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%a : tensor<6xf32>) outs(%e : tensor<f32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}

// CHECK-LABEL: func.func @init_is_left_alone(
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>],
// CHECK-SAME:   iterator_types = ["reduction"]}
// CHECK-SAME:   ins(%arg0 : tensor<6xf32>) outs(%arg1 : tensor<f32>)
// CHECK: %2 = arith.addf %1, %out : f32
// CHECK: return %0 : tensor<f32>

// -----

func.func @partly_constant_map_is_left_alone(%a: tensor<1x6xf32>, %e: tensor<6xf32>) -> tensor<6xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (0, i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<1x6xf32>) outs(%e : tensor<6xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  } -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// CHECK-LABEL: func.func @partly_constant_map_is_left_alone(
// CHECK: %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (0, d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%arg0 : tensor<1x6xf32>) outs(%arg1 : tensor<6xf32>)
// CHECK: return %0 : tensor<6xf32>

// -----

func.func @buffers_are_left_alone(%s: memref<f32>, %e: memref<6xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%s : memref<f32>) outs(%e : memref<6xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  }
  return
}

// CHECK-LABEL: func.func @buffers_are_left_alone(
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%arg0 : memref<f32>) outs(%arg1 : memref<6xf32>)
// CHECK: return
