// RUN: linopt %s --linalg-fold-unit-extent-dims --split-input-file --mlir-print-local-scope | filecheck %s
// RUN: linopt %s --linalg-fold-unit-extent-dims=use-rank-reducing-slices --split-input-file --mlir-print-local-scope | filecheck %s --check-prefix=SLICES

// Generics on buffers.

func.func @unit_loops(%a: memref<1x?x?xf32>, %s: f32, %e: memref<?x1x1x?xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j, k, l) -> (j, i, l)>, affine_map<(i, j, k, l) -> ()>, affine_map<(i, j, k, l) -> (i, j, k, l)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%a, %s : memref<1x?x?xf32>, f32) outs(%e : memref<?x1x1x?xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    linalg.yield %v0 : f32
  }
  return
}

// CHECK-LABEL: func.func @unit_loops(
// CHECK: %collapse_shape = memref.collapse_shape %arg0 {{\[}}[0, 1], [2]] : memref<1x?x?xf32> into memref<?x?xf32>
// CHECK: %collapse_shape_0 = memref.collapse_shape %arg2 {{\[}}[0, 1, 2], [3]] : memref<?x1x1x?xf32> into memref<?x?xf32>
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%collapse_shape, %arg1 : memref<?x?xf32>, f32) outs(%collapse_shape_0 : memref<?x?xf32>)
// CHECK: return

// SLICES-LABEL: func.func @unit_loops(
// SLICES: %dim = memref.dim %arg0, %c1 : memref<1x?x?xf32>
// SLICES: %dim_0 = memref.dim %arg0, %c2 : memref<1x?x?xf32>
// SLICES: %subview = memref.subview %arg0[0, 0, 0] [1, %dim, %dim_0] [1, 1, 1] : memref<1x?x?xf32> to memref<?x?xf32, strided<[?, 1]>>
// SLICES: %dim_1 = memref.dim %arg2, %c0 : memref<?x1x1x?xf32>
// SLICES: %dim_2 = memref.dim %arg2, %c3 : memref<?x1x1x?xf32>
// SLICES: %subview_3 = memref.subview %arg2[0, 0, 0, 0] [%dim_1, 1, 1, %dim_2] [1, 1, 1, 1] : memref<?x1x1x?xf32> to memref<?x?xf32, strided<[?, 1]>>
// SLICES: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>],
// SLICES-SAME:   iterator_types = ["parallel", "parallel"]}
// SLICES-SAME:   ins(%subview, %arg1 : memref<?x?xf32, strided<[?, 1]>>, f32) outs(%subview_3 : memref<?x?xf32, strided<[?, 1]>>)
// SLICES: return

// -----

// A dropped index is 0, and the others are renumbered.
func.func @unit_loops_with_indices(%a: memref<1x?x?xf32>, %e: memref<?x1x1x?xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j, k, l) -> (j, i, l)>, affine_map<(i, j, k, l) -> (i, j, k, l)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%a : memref<1x?x?xf32>) outs(%e : memref<?x1x1x?xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %i_index = linalg.index 0 : index
    %j_index = linalg.index 1 : index
    %j_mix = arith.xori %i_index, %j_index : index
    %k_index = linalg.index 2 : index
    %k_mix = arith.xori %j_mix, %k_index : index
    %l_index = linalg.index 3 : index
    %l_mix = arith.xori %k_mix, %l_index : index
    %int = arith.index_cast %l_mix : index to i32
    %position = arith.sitofp %int : i32 to f32
    %v0 = arith.subf %in0, %position : f32
    linalg.yield %v0 : f32
  }
  return
}

// CHECK-LABEL: func.func @unit_loops_with_indices(
// CHECK: %collapse_shape = memref.collapse_shape %arg0 {{\[}}[0, 1], [2]] : memref<1x?x?xf32> into memref<?x?xf32>
// CHECK: %collapse_shape_0 = memref.collapse_shape %arg1 {{\[}}[0, 1, 2], [3]] : memref<?x1x1x?xf32> into memref<?x?xf32>
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%collapse_shape : memref<?x?xf32>) outs(%collapse_shape_0 : memref<?x?xf32>)
// CHECK: %0 = linalg.index 0 : index
// CHECK: %1 = linalg.index 1 : index
// CHECK: %2 = arith.xori %0, %1 : index
// CHECK: return

// SLICES-LABEL: func.func @unit_loops_with_indices(
// SLICES: %dim = memref.dim %arg0, %c1 : memref<1x?x?xf32>
// SLICES: %dim_0 = memref.dim %arg0, %c2 : memref<1x?x?xf32>
// SLICES: %subview = memref.subview %arg0[0, 0, 0] [1, %dim, %dim_0] [1, 1, 1] : memref<1x?x?xf32> to memref<?x?xf32, strided<[?, 1]>>
// SLICES: %dim_1 = memref.dim %arg1, %c0 : memref<?x1x1x?xf32>
// SLICES: %dim_2 = memref.dim %arg1, %c3 : memref<?x1x1x?xf32>
// SLICES: %subview_3 = memref.subview %arg1[0, 0, 0, 0] [%dim_1, 1, 1, %dim_2] [1, 1, 1, 1] : memref<?x1x1x?xf32> to memref<?x?xf32, strided<[?, 1]>>
// SLICES: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// SLICES-SAME:   iterator_types = ["parallel", "parallel"]}
// SLICES-SAME:   ins(%subview : memref<?x?xf32, strided<[?, 1]>>) outs(%subview_3 : memref<?x?xf32, strided<[?, 1]>>)
// SLICES: %0 = linalg.index 0 : index
// SLICES: %1 = linalg.index 1 : index
// SLICES: %2 = arith.xori %0, %1 : index
// SLICES: return

// -----

func.func @every_loop(%a: memref<1x1x1xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a : memref<1x1x1xf32>) outs(%a : memref<1x1x1xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  }
  return
}

// CHECK-LABEL: func.func @every_loop(
// CHECK: %collapse_shape = memref.collapse_shape %arg0 [] : memref<1x1x1xf32> into memref<f32>
// CHECK: %collapse_shape_0 = memref.collapse_shape %arg0 [] : memref<1x1x1xf32> into memref<f32>
// CHECK: linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>],
// CHECK-SAME:   iterator_types = []}
// CHECK-SAME:   ins(%collapse_shape : memref<f32>) outs(%collapse_shape_0 : memref<f32>)
// CHECK: return

// SLICES-LABEL: func.func @every_loop(
// SLICES: %subview = memref.subview %arg0[0, 0, 0] [1, 1, 1] [1, 1, 1] : memref<1x1x1xf32> to memref<f32, strided<[]>>
// SLICES: %subview_0 = memref.subview %arg0[0, 0, 0] [1, 1, 1] [1, 1, 1] : memref<1x1x1xf32> to memref<f32, strided<[]>>
// SLICES: linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>],
// SLICES-SAME:   iterator_types = []}
// SLICES-SAME:   ins(%subview : memref<f32, strided<[]>>) outs(%subview_0 : memref<f32, strided<[]>>)
// SLICES: return

// -----

func.func @every_loop_with_indices(%a: memref<1x1xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<1x1xf32>) outs(%a : memref<1x1xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %i_index = linalg.index 0 : index
    %j_index = linalg.index 1 : index
    %j_mix = arith.xori %i_index, %j_index : index
    %int = arith.index_cast %j_mix : index to i32
    %position = arith.sitofp %int : i32 to f32
    %v0 = arith.subf %in0, %position : f32
    linalg.yield %v0 : f32
  }
  return
}

// CHECK-LABEL: func.func @every_loop_with_indices(
// CHECK: %collapse_shape = memref.collapse_shape %arg0 [] : memref<1x1xf32> into memref<f32>
// CHECK: %collapse_shape_0 = memref.collapse_shape %arg0 [] : memref<1x1xf32> into memref<f32>
// CHECK: linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>],
// CHECK-SAME:   iterator_types = []}
// CHECK-SAME:   ins(%collapse_shape : memref<f32>) outs(%collapse_shape_0 : memref<f32>)
// CHECK: return

// SLICES-LABEL: func.func @every_loop_with_indices(
// SLICES: %subview = memref.subview %arg0[0, 0] [1, 1] [1, 1] : memref<1x1xf32> to memref<f32, strided<[]>>
// SLICES: %subview_0 = memref.subview %arg0[0, 0] [1, 1] [1, 1] : memref<1x1xf32> to memref<f32, strided<[]>>
// SLICES: linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>],
// SLICES-SAME:   iterator_types = []}
// SLICES-SAME:   ins(%subview : memref<f32, strided<[]>>) outs(%subview_0 : memref<f32, strided<[]>>)
// SLICES: return

// -----

func.func @leading_unit_dim(%a: memref<1x7xf32>, %e: memref<7xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i) -> (0, i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : memref<1x7xf32>) outs(%e : memref<7xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  }
  return
}

// CHECK-LABEL: func.func @leading_unit_dim(
// CHECK: %collapse_shape = memref.collapse_shape %arg0 {{\[}}[0, 1]] : memref<1x7xf32> into memref<7xf32>
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%collapse_shape : memref<7xf32>) outs(%arg1 : memref<7xf32>)
// CHECK: return

// SLICES-LABEL: func.func @leading_unit_dim(
// SLICES: %subview = memref.subview %arg0[0, 0] [1, 7] [1, 1] : memref<1x7xf32> to memref<7xf32, strided<[1]>>
// SLICES: linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// SLICES-SAME:   iterator_types = ["parallel"]}
// SLICES-SAME:   ins(%subview : memref<7xf32, strided<[1]>>) outs(%arg1 : memref<7xf32>)
// SLICES: return

// -----

func.func @broadcast_through_reshapes(%a: memref<3xf32>, %b: memref<4xf32>, %e: memref<3x4xf32>) {
  %x = memref.expand_shape %a [[0, 1]] output_shape [3, 1] : memref<3xf32> into memref<3x1xf32>
  %y = memref.expand_shape %b [[0, 1]] output_shape [1, 4] : memref<4xf32> into memref<1x4xf32>
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, 0)>, affine_map<(i, j) -> (0, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %y : memref<3x1xf32>, memref<1x4xf32>) outs(%e : memref<3x4xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v0 = arith.subf %in0, %in1 : f32
    linalg.yield %v0 : f32
  }
  return
}

// CHECK-LABEL: func.func @broadcast_through_reshapes(
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0, %arg1 : memref<3xf32>, memref<4xf32>) outs(%arg2 : memref<3x4xf32>)
// CHECK: return

// SLICES-LABEL: func.func @broadcast_through_reshapes(
// SLICES: %expand_shape = memref.expand_shape %arg0 {{\[}}[0, 1]] output_shape [3, 1] : memref<3xf32> into memref<3x1xf32>
// SLICES: %expand_shape_0 = memref.expand_shape %arg1 {{\[}}[0, 1]] output_shape [1, 4] : memref<4xf32> into memref<1x4xf32>
// SLICES: %subview = memref.subview %expand_shape[0, 0] [3, 1] [1, 1] : memref<3x1xf32> to memref<3xf32, strided<[1]>>
// SLICES: %subview_1 = memref.subview %expand_shape_0[0, 0] [1, 4] [1, 1] : memref<1x4xf32> to memref<4xf32, strided<[1]>>
// SLICES: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// SLICES-SAME:   iterator_types = ["parallel", "parallel"]}
// SLICES-SAME:   ins(%subview, %subview_1 : memref<3xf32, strided<[1]>>, memref<4xf32, strided<[1]>>) outs(%arg2 : memref<3x4xf32>)
// SLICES: return

// -----

func.func @broadcast_scalar(%a: memref<1x1x1xf32>, %e: memref<?x?xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (0, 0, 0)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<1x1x1xf32>) outs(%e : memref<?x?xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  }
  return
}

// CHECK-LABEL: func.func @broadcast_scalar(
// CHECK: %collapse_shape = memref.collapse_shape %arg0 [] : memref<1x1x1xf32> into memref<f32>
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%collapse_shape : memref<f32>) outs(%arg1 : memref<?x?xf32>)
// CHECK: return

// SLICES-LABEL: func.func @broadcast_scalar(
// SLICES: %subview = memref.subview %arg0[0, 0, 0] [1, 1, 1] [1, 1, 1] : memref<1x1x1xf32> to memref<f32, strided<[]>>
// SLICES: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>],
// SLICES-SAME:   iterator_types = ["parallel", "parallel"]}
// SLICES-SAME:   ins(%subview : memref<f32, strided<[]>>) outs(%arg1 : memref<?x?xf32>)
// SLICES: return

// -----

func.func @allocated_init(%a: memref<1x50xf32>) -> memref<1xf32> {
  %e = memref.alloc() : memref<1xf32>
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a : memref<1x50xf32>) outs(%e : memref<1xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    %sum = arith.addf %v0, %out0 : f32
    linalg.yield %sum : f32
  }
  return %e : memref<1xf32>
}

// CHECK-LABEL: func.func @allocated_init(
// CHECK: %alloc = memref.alloc() : memref<1xf32>
// CHECK: %collapse_shape = memref.collapse_shape %arg0 {{\[}}[0, 1]] : memref<1x50xf32> into memref<50xf32>
// CHECK: %collapse_shape_0 = memref.collapse_shape %alloc [] : memref<1xf32> into memref<f32>
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>],
// CHECK-SAME:   iterator_types = ["reduction"]}
// CHECK-SAME:   ins(%collapse_shape : memref<50xf32>) outs(%collapse_shape_0 : memref<f32>)
// CHECK: return %alloc : memref<1xf32>

// SLICES-LABEL: func.func @allocated_init(
// SLICES: %alloc = memref.alloc() : memref<1xf32>
// SLICES: %subview = memref.subview %arg0[0, 0] [1, 50] [1, 1] : memref<1x50xf32> to memref<50xf32, strided<[1]>>
// SLICES: %subview_0 = memref.subview %alloc[0] [1] [1] : memref<1xf32> to memref<f32, strided<[]>>
// SLICES: linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>],
// SLICES-SAME:   iterator_types = ["reduction"]}
// SLICES-SAME:   ins(%subview : memref<50xf32, strided<[1]>>) outs(%subview_0 : memref<f32, strided<[]>>)
// SLICES: return %alloc : memref<1xf32>

// -----

func.func @result_reshape(%a: memref<6xf32>) -> memref<3x6xf32> {
  %e = memref.alloc() : memref<1x3x6xf32>
  linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (k)>, affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a : memref<6xf32>) outs(%e : memref<1x3x6xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  }
  %flat = memref.collapse_shape %e [[0, 1], [2]] : memref<1x3x6xf32> into memref<3x6xf32>
  return %flat : memref<3x6xf32>
}

// CHECK-LABEL: func.func @result_reshape(
// CHECK: %alloc = memref.alloc() : memref<1x3x6xf32>
// CHECK: %collapse_shape = memref.collapse_shape %alloc {{\[}}[0, 1], [2]] : memref<1x3x6xf32> into memref<3x6xf32>
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0 : memref<6xf32>) outs(%collapse_shape : memref<3x6xf32>)
// CHECK: %collapse_shape_0 = memref.collapse_shape %alloc {{\[}}[0, 1], [2]] : memref<1x3x6xf32> into memref<3x6xf32>
// CHECK: return %collapse_shape_0 : memref<3x6xf32>

// SLICES-LABEL: func.func @result_reshape(
// SLICES: %alloc = memref.alloc() : memref<1x3x6xf32>
// SLICES: %subview = memref.subview %alloc[0, 0, 0] [1, 3, 6] [1, 1, 1] : memref<1x3x6xf32> to memref<3x6xf32, strided<[6, 1]>>
// SLICES: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// SLICES-SAME:   iterator_types = ["parallel", "parallel"]}
// SLICES-SAME:   ins(%arg0 : memref<6xf32>) outs(%subview : memref<3x6xf32, strided<[6, 1]>>)
// SLICES: %collapse_shape = memref.collapse_shape %alloc {{\[}}[0, 1], [2]] : memref<1x3x6xf32> into memref<3x6xf32>
// SLICES: return %collapse_shape : memref<3x6xf32>

// -----

func.func @layout_is_left_alone(%a: memref<1x4xf32, strided<[?, 2]>>, %e: memref<1x4xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<1x4xf32, strided<[?, 2]>>) outs(%e : memref<1x4xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  }
  return
}

// CHECK-LABEL: func.func @layout_is_left_alone(
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// CHECK-SAME:   iterator_types = ["parallel", "parallel"]}
// CHECK-SAME:   ins(%arg0 : memref<1x4xf32, strided<[?, 2]>>) outs(%arg1 : memref<1x4xf32>)
// CHECK: return

// SLICES-LABEL: func.func @layout_is_left_alone(
// SLICES: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>],
// SLICES-SAME:   iterator_types = ["parallel", "parallel"]}
// SLICES-SAME:   ins(%arg0 : memref<1x4xf32, strided<[?, 2]>>) outs(%arg1 : memref<1x4xf32>)
// SLICES: return

// -----

func.func @memory_space_is_kept(%a: memref<1x4xf32, 2>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<1x4xf32, 2>) outs(%a : memref<1x4xf32, 2>) {
  ^bb0(%in0: f32, %out0: f32):
    %v0 = math.absf %in0 : f32
    linalg.yield %v0 : f32
  }
  return
}

// CHECK-LABEL: func.func @memory_space_is_kept(
// CHECK: %collapse_shape = memref.collapse_shape %arg0 {{\[}}[0, 1]] : memref<1x4xf32, 2> into memref<4xf32, 2>
// CHECK: %collapse_shape_0 = memref.collapse_shape %arg0 {{\[}}[0, 1]] : memref<1x4xf32, 2> into memref<4xf32, 2>
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// CHECK-SAME:   iterator_types = ["parallel"]}
// CHECK-SAME:   ins(%collapse_shape : memref<4xf32, 2>) outs(%collapse_shape_0 : memref<4xf32, 2>)
// CHECK: return

// SLICES-LABEL: func.func @memory_space_is_kept(
// SLICES: %subview = memref.subview %arg0[0, 0] [1, 4] [1, 1] : memref<1x4xf32, 2> to memref<4xf32, strided<[1]>, 2>
// SLICES: %subview_0 = memref.subview %arg0[0, 0] [1, 4] [1, 1] : memref<1x4xf32, 2> to memref<4xf32, strided<[1]>, 2>
// SLICES: linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>],
// SLICES-SAME:   iterator_types = ["parallel"]}
// SLICES-SAME:   ins(%subview : memref<4xf32, strided<[1]>, 2>) outs(%subview_0 : memref<4xf32, strided<[1]>, 2>)
// SLICES: return
