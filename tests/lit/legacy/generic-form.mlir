// RUN: linopt %s --mlir-print-local-scope | filecheck %s

// MLIR 15 has no properties and no dense arrays, and marks a dynamic size with -1.
// CHECK: func.func @f(
// CHECK: tensor.empty(%arg0) : tensor<?xf32>
// CHECK: tensor.extract_slice %0[%arg0] [%arg0] [-1]
// CHECK: tensor.pad %0 low[%arg0] high[2]
// CHECK: iterator_types = ["parallel"]} outs(%0 :
// CHECK: arith.minimumf %out, %arg1
// CHECK: output_shape [%dim, 1]
// CHECK: linalg.winograd_filter_transform fmr(F_4_3) ins
!t = tensor<?xf32>
"func.func"() ({
^bb0(%n: index, %x: f32):
  %0 = "linalg.init_tensor"(%n) {static_sizes = [-1]} : (index) -> !t
  %1 = "tensor.extract_slice"(%0, %n, %n) {
    operand_segment_sizes = dense<[1, 1, 1, 0]> : vector<4xi32>,
    static_offsets = [-9223372036854775808], static_sizes = [-1], static_strides = [-1]
  } : (!t, index, index) -> !t
  %2 = "tensor.pad"(%0, %n) ({
  ^bb0(%i: index):
    "tensor.yield"(%x) : (f32) -> ()
  }) {
    operand_segment_sizes = dense<[1, 1, 0]> : vector<3xi32>, static_low = [-1], static_high = [2]
  } : (!t, index) -> !t
  %3 = "linalg.generic"(%0) ({
  ^bb0(%old: f32):
    %least = "arith.minf"(%old, %x) : (f32, f32) -> f32
    "linalg.yield"(%least) : (f32) -> ()
  }) {
    indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"],
    operand_segment_sizes = dense<[0, 1]> : vector<2xi32>
  } : (!t) -> !t
  %4 = "tensor.expand_shape"(%0) {reassociation = [[0, 1]]} : (!t) -> tensor<?x1xf32>
  %5 = tensor.empty() : tensor<2x3x3x5xf32>
  %6 = tensor.empty() : tensor<6x6x5x2xf32>
  %7 = "linalg.winograd_filter_transform"(%5, %6) <{m = 4, r = 3}>
    : (tensor<2x3x3x5xf32>, tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  "func.return"() : () -> ()
}) {function_type = (index, f32) -> (), sym_name = "f"} : () -> ()
