// RUN: linopt %s --convert-elementwise-to-linalg --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @operand_as_destination
// CHECK: iterator_types = ["parallel"]} ins(%arg0, %arg1 : {{.*}}) outs(%arg0 : tensor<?xf32>)
// CHECK: arith.subf %in, %in_0 fastmath<fast> {note} : f32
func.func @operand_as_destination(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.subf %a, %b fastmath<fast> {note} : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @rank_zero
// CHECK: iterator_types = []
// CHECK: math.tanh %in : f32
func.func @rank_zero(%a: tensor<f32>) -> tensor<f32> {
  %0 = math.tanh %a : tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @new_destination
// CHECK: %dim = tensor.dim %arg0, %c1
// CHECK: %0 = tensor.empty(%dim) : tensor<3x?xi1, "tag">
// CHECK: outs(%arg0, %0 :
// CHECK: linalg.yield %sum, %overflow : i8, i1
func.func @new_destination(%a: tensor<3x?xi8, "tag">) -> tensor<3x?xi1, "tag"> {
  %0:2 = arith.addui_extended %a, %a : tensor<3x?xi8, "tag">, tensor<3x?xi1, "tag">
  return %0#1 : tensor<3x?xi1, "tag">
}

// CHECK-LABEL: @scalar_condition
// CHECK: indexing_maps = [affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>,
// CHECK-SAME: outs(%arg1 : tensor<4xi8>)
func.func @scalar_condition(%c: i1, %a: tensor<4xi8>, %b: tensor<4xi8>) -> tensor<4xi8> {
  %0 = arith.select %c, %a, %b : tensor<4xi8>
  return %0 : tensor<4xi8>
}

// CHECK-LABEL: @folds_first
// CHECK: %0 = linalg.generic
// CHECK-NOT: linalg.generic
// CHECK: return %0, %arg0
func.func @folds_first(%a: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = arith.negf %a : tensor<4xf32>
  %1 = arith.negf %0 : tensor<4xf32>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @not_ranked_tensors
// CHECK-NOT: linalg
func.func @not_ranked_tensors(%x: f32, %v: vector<4xf32>, %t: tensor<*xf32>) {
  %0 = math.exp %x : f32
  %1 = math.exp %v : vector<4xf32>
  %2 = math.exp %t : tensor<*xf32>
  return
}
