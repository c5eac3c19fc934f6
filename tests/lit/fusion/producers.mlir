// RUN: linopt %s --linalg-fuse-elementwise-ops --split-input-file --mlir-print-local-scope | filecheck %s
// RUN: linopt %s --linalg-fuse-elementwise --split-input-file --mlir-print-local-scope | filecheck %s

// The producer's inputs take the place of the fused operand.
// CHECK-LABEL: func.func @dynamic_pair(
// CHECK: linalg.generic
// CHECK-SAME: ins(%arg2, %arg0, %arg1 :
// CHECK: %[[D:.+]] = arith.subf %in_{{[0-9]+}}, %in_{{[0-9]+}}
// CHECK-NEXT: arith.maximumf %in, %[[D]]
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @dynamic_pair(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>, %z: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %y : tensor<?x?xf32>, tensor<?x?xf32>) outs(%x : tensor<?x?xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<?x?xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%z, %0 : tensor<?x?xf32>, tensor<?x?xf32>) outs(%z : tensor<?x?xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.maximumf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// -----

// Scalar operands keep their empty maps.
// CHECK-LABEL: func.func @scalar_operands(
// CHECK: linalg.generic
// CHECK-SAME: indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>
// CHECK-SAME: ins(%arg0, %arg1, %arg2 :
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @scalar_operands(%x: tensor<3x5xf32>, %s: f32, %t: f32) -> tensor<3x5xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %s : tensor<3x5xf32>, f32) outs(%x : tensor<3x5xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<3x5xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%0, %t : tensor<3x5xf32>, f32) outs(%x : tensor<3x5xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.maximumf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<3x5xf32>
  return %1 : tensor<3x5xf32>
}

// -----

// A transposed producer input stays transposed.
// CHECK-LABEL: func.func @producer_transposes(
// CHECK: linalg.generic
// CHECK-SAME: indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @producer_transposes(%x: tensor<5x3xf32>, %y: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<5x3xf32>) outs(%y : tensor<3x5xf32>) {
  ^bb0(%a: f32, %o: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<3x5xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%0, %y : tensor<3x5xf32>, tensor<3x5xf32>) outs(%y : tensor<3x5xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.maximumf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<3x5xf32>
  return %1 : tensor<3x5xf32>
}

// -----

// Two transposes cancel.
// CHECK-LABEL: func.func @consumer_transposes(
// CHECK: linalg.generic
// CHECK-SAME: indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @consumer_transposes(%x: tensor<3x5xf32>, %e: tensor<5x3xf32>, %y: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<3x5xf32>) outs(%e : tensor<5x3xf32>) {
  ^bb0(%a: f32, %o: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<5x3xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%0, %y : tensor<5x3xf32>, tensor<3x5xf32>) outs(%y : tensor<3x5xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.maximumf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<3x5xf32>
  return %1 : tensor<3x5xf32>
}

// -----

// A cheap producer is recomputed under a broadcast.
// CHECK-LABEL: func.func @broadcast(
// CHECK: linalg.generic
// CHECK-SAME: indexing_maps = [affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @broadcast(%x: tensor<5xf32>, %y: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<5xf32>) outs(%x : tensor<5xf32>) {
  ^bb0(%a: f32, %o: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<5xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%0, %y : tensor<5xf32>, tensor<3x5xf32>) outs(%y : tensor<3x5xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.maximumf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<3x5xf32>
  return %1 : tensor<3x5xf32>
}

// -----

// Ops with no loops fuse too.
// CHECK-LABEL: func.func @rank_zero(
// CHECK: linalg.generic
// CHECK: math.exp
// CHECK-NEXT: arith.subf
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @rank_zero(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>],
      iterator_types = []}
      ins(%x : tensor<f32>) outs(%x : tensor<f32>) {
  ^bb0(%a: f32, %o: f32):
    %r = math.exp %a : f32
    linalg.yield %r : f32
  } -> tensor<f32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>],
      iterator_types = []}
      ins(%0, %y : tensor<f32>, tensor<f32>) outs(%y : tensor<f32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<f32>
  return %1 : tensor<f32>
}

// -----

// A producer without inputs moves into the body whole.
// CHECK-LABEL: func.func @gather_of_rank_zero(
// CHECK: linalg.generic
// CHECK-SAME: ins(%arg3 :
// CHECK: tensor.extract %arg0[%arg1]
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @gather_of_rank_zero(%table: tensor<6xf32>, %k: index, %e: tensor<f32>, %y: tensor<6xf32>) -> tensor<6xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<() -> ()>],
      iterator_types = []}
      outs(%e : tensor<f32>) {
  ^bb0(%o: f32):
    %r = tensor.extract %table[%k] : tensor<6xf32>
    linalg.yield %r : f32
  } -> tensor<f32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%0, %y : tensor<f32>, tensor<6xf32>) outs(%y : tensor<6xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<6xf32>
  return %1 : tensor<6xf32>
}

// -----

// A reduction absorbs its elementwise producer.
// CHECK-LABEL: func.func @reduction_consumer(
// CHECK: linalg.generic
// CHECK-SAME: ["parallel", "reduction"]} ins(%arg0 : tensor<3x5xf32>) outs(%arg1 :
// CHECK: math.exp
// CHECK-NEXT: arith.addf
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @reduction_consumer(%x: tensor<3x5xf32>, %z: tensor<3xf32>) -> tensor<3xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<3x5xf32>) outs(%x : tensor<3x5xf32>) {
  ^bb0(%a: f32, %o: f32):
    %r = math.exp %a : f32
    linalg.yield %r : f32
  } -> tensor<3x5xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%0 : tensor<3x5xf32>) outs(%z : tensor<3xf32>) {
  ^bb0(%a: f32, %o: f32):
    %r = arith.addf %a, %o : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// -----

// The consumer's indices are left as they are.
// CHECK-LABEL: func.func @consumer_reads_index(
// CHECK: linalg.generic
// CHECK: %[[P:.+]] = arith.muli
// CHECK-NEXT: %[[J:.+]] = linalg.index 1
// CHECK-NEXT: arith.subi %[[P]], %[[J]]
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @consumer_reads_index(%x: tensor<3x5xindex>) -> tensor<3x5xindex> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<3x5xindex>) outs(%x : tensor<3x5xindex>) {
  ^bb0(%a: index, %o: index):
    %r = arith.muli %a, %a : index
    linalg.yield %r : index
  } -> tensor<3x5xindex>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%0 : tensor<3x5xindex>) outs(%x : tensor<3x5xindex>) {
  ^bb0(%a: index, %o: index):
    %i0 = linalg.index 1 : index
    %r = arith.subi %a, %i0 : index
    linalg.yield %r : index
  } -> tensor<3x5xindex>
  return %1 : tensor<3x5xindex>
}

// -----

// Under a transpose, the producer's loop 0 is the consumer's loop 1.
// CHECK-LABEL: func.func @both_read_indices(
// CHECK: linalg.generic
// CHECK: %[[P:.+]] = linalg.index 1
// CHECK-NEXT: %[[C:.+]] = linalg.index 0
// CHECK-NEXT: arith.subi %[[P]], %[[C]]
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @both_read_indices(%e: tensor<3x5xindex>, %f: tensor<5x3xindex>) -> tensor<5x3xindex> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      outs(%e : tensor<3x5xindex>) {
  ^bb0(%o: index):
    %i0 = linalg.index 0 : index
    linalg.yield %i0 : index
  } -> tensor<3x5xindex>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%0 : tensor<3x5xindex>) outs(%f : tensor<5x3xindex>) {
  ^bb0(%a: index, %o: index):
    %i0 = linalg.index 0 : index
    %r = arith.subi %a, %i0 : index
    linalg.yield %r : index
  } -> tensor<5x3xindex>
  return %1 : tensor<5x3xindex>
}

// -----

// A one-loop producer reads the consumer loop that indexes it.
// CHECK-LABEL: func.func @index_under_broadcast(
// CHECK: linalg.generic
// CHECK: %[[J:.+]] = linalg.index 1
// CHECK-NEXT: arith.subi %in, %[[J]]
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @index_under_broadcast(%e: tensor<5xindex>, %y: tensor<3x5xindex>) -> tensor<3x5xindex> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      outs(%e : tensor<5xindex>) {
  ^bb0(%o: index):
    %i0 = linalg.index 0 : index
    linalg.yield %i0 : index
  } -> tensor<5xindex>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%y, %0 : tensor<3x5xindex>, tensor<5xindex>) outs(%y : tensor<3x5xindex>) {
  ^bb0(%a: index, %b: index, %o: index):
    %r = arith.subi %a, %b : index
    linalg.yield %r : index
  } -> tensor<3x5xindex>
  return %1 : tensor<3x5xindex>
}

// -----

// A strided read scales the producer's index.
// CHECK-LABEL: func.func @index_through_strided_read(
// CHECK: linalg.generic
// CHECK: %[[I:.+]] = linalg.index 0
// CHECK-NEXT: affine.apply affine_map<()[s0] -> (s0 * 2 + 1)>()[%[[I]]]
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @index_through_strided_read(%e: tensor<8xindex>, %f: tensor<4xindex>) -> tensor<4xindex> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      outs(%e : tensor<8xindex>) {
  ^bb0(%o: index):
    %i0 = linalg.index 0 : index
    linalg.yield %i0 : index
  } -> tensor<8xindex>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (2 * i + 1)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%0 : tensor<8xindex>) outs(%f : tensor<4xindex>) {
  ^bb0(%a: index, %o: index):
    linalg.yield %a : index
  } -> tensor<4xindex>
  return %1 : tensor<4xindex>
}

// -----

// Producers along different axes meet in one op.
// CHECK-LABEL: func.func @two_axes(
// CHECK: linalg.generic
// CHECK-SAME: indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @two_axes(%x: tensor<3xf32>, %y: tensor<5xf32>, %e: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<3xf32>) outs(%x : tensor<3xf32>) {
  ^bb0(%a: f32, %o: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%y : tensor<5xf32>) outs(%y : tensor<5xf32>) {
  ^bb0(%a: f32, %o: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<5xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%0, %1 : tensor<3xf32>, tensor<5xf32>) outs(%e : tensor<3x5xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<3x5xf32>
  return %2 : tensor<3x5xf32>
}

// -----

// An unused result of the producer disappears.
// CHECK-LABEL: func.func @second_result(
// CHECK: linalg.generic
// CHECK-NOT: math.sin
// CHECK: math.cos
// CHECK-NEXT: arith.negf
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @second_result(%x: tensor<6xf32>) -> tensor<6xf32> {
  %0:2 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<6xf32>) outs(%x, %x : tensor<6xf32>, tensor<6xf32>) {
  ^bb0(%a: f32, %o: f32, %p: f32):
    %r = math.sin %a : f32
    %s = math.cos %a : f32
    linalg.yield %r, %s : f32, f32
  } -> (tensor<6xf32>, tensor<6xf32>)
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%0#1 : tensor<6xf32>) outs(%x : tensor<6xf32>) {
  ^bb0(%a: f32, %o: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<6xf32>
  return %1 : tensor<6xf32>
}

// -----

// A value that one consumer reads twice is computed once.
// CHECK-LABEL: func.func @read_twice(
// CHECK: linalg.generic
// CHECK: %[[E:.+]] = math.exp
// CHECK-NEXT: arith.mulf %[[E]], %[[E]]
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @read_twice(%x: tensor<6xf32>) -> tensor<6xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<6xf32>) outs(%x : tensor<6xf32>) {
  ^bb0(%a: f32, %o: f32):
    %r = math.exp %a : f32
    linalg.yield %r : f32
  } -> tensor<6xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%0, %0 : tensor<6xf32>, tensor<6xf32>) outs(%x : tensor<6xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.mulf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<6xf32>
  return %1 : tensor<6xf32>
}

// -----

// The producer's init becomes an input, so that it does not accumulate.
// CHECK-LABEL: func.func @init_read_under_reduction(
// CHECK: linalg.generic
// CHECK-SAME: ins(%arg0, %arg1, %arg2 :
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @init_read_under_reduction(%x: tensor<3xf32>, %y: tensor<3xf32>, %w: tensor<3x5xf32>, %z: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<3xf32>) outs(%y : tensor<3xf32>) {
  ^bb0(%a: f32, %o: f32):
    %r = arith.addf %a, %o : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%0, %w : tensor<3xf32>, tensor<3x5xf32>) outs(%z : tensor<3x5xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<3x5xf32>
  return %1 : tensor<3x5xf32>
}
