// RUN: linopt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{'memref.alloc' op incorrect number of dynamic sizes, has 0, expected 1}}
  %0 = memref.alloc() : memref<?xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{'memref.alloc' op symbol operand count does not equal memref symbol count: expected 1, got 0}}
  %0 = memref.alloc() : memref<3xf32, strided<[?]>>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{'memref.alloca' op attribute 'alignment' failed to satisfy constraint: 64-bit signless integer attribute whose value is positive and whose value is a power of two > 0}}
  %0 = memref.alloca() {alignment = 24} : memref<3xf32>
  return
}

// -----

func.func @f(%m: memref<3xf32>) {
  // expected-error @+1 {{'memref.cast' op operand type 'memref<3xf32>' and result type 'memref<3xf32, strided<[2]>>' are cast incompatible}}
  %0 = memref.cast %m : memref<3xf32> to memref<3xf32, strided<[2]>>
  return
}

// -----

func.func @f(%m: memref<3xf32>) {
  // expected-error @+1 {{'memref.memory_space_cast' op operand type 'memref<3xf32>' and result type 'memref<?xf32, 2>' are cast incompatible}}
  %0 = memref.memory_space_cast %m : memref<3xf32> to memref<?xf32, 2>
  return
}

// -----

func.func @f(%m: memref<3xf32>, %n: memref<5xf32>) {
  // expected-error @+1 {{'memref.copy' op requires the same shape for all operands}}
  memref.copy %m, %n : memref<3xf32> to memref<5xf32>
  return
}

// -----

func.func @f(%m: memref<3xf32>) {
  // expected-error @+1 {{'memref.load' op incorrect number of indices for load, expected 1 but got 0}}
  %0 = memref.load %m[] : memref<3xf32>
  return
}

// -----

func.func @f(%m: memref<3xf32>, %f: f32) {
  // expected-error @+1 {{'memref.store' op store index operand count not equal to memref rank}}
  memref.store %f, %m[] : memref<3xf32>
  return
}

// -----

func.func @f(%m: memref<f32>, %f: f32) {
  // expected-error @+1 {{'memref.atomic_rmw' op with kind 'addi' expects an integer type}}
  %0 = memref.atomic_rmw addi %f, %m[] : (f32, memref<f32>) -> f32
  return
}

// -----

func.func @f(%m: memref<3xf32>) {
  // expected-error @+1 {{'memref.assume_alignment' op alignment must be power of 2}}
  %0 = memref.assume_alignment %m, 12 : memref<3xf32>
  return
}

// -----

func.func @f(%m: memref<3xf32>) {
  // expected-error @+1 {{missing dimension operand for result type 'memref<?xf32>'}}
  %0 = memref.realloc %m : memref<3xf32> to memref<?xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{'memref.get_global' op 'absent' does not reference a valid global memref}}
  %0 = memref.get_global @absent : memref<3xf32>
  return
}

// -----

func.func @f(%m: memref<9xf32>) {
  // expected-error @+1 {{expected result type to be 'memref<3xf32, strided<[1], offset: 2>>' or a rank-reduced version. (mismatch of result layout), but got 'memref<3xf32>'}}
  %0 = memref.subview %m[2] [3] [1] : memref<9xf32> to memref<3xf32>
  return
}

// -----

func.func @f(%m: memref<9xf32>) {
  // expected-error @+1 {{slice along dimension 0 runs out-of-bounds: 9 >= 9}}
  %0 = memref.subview %m[0] [10] [1] : memref<9xf32> to memref<10xf32>
  return
}

// -----

func.func @f(%m: memref<9xf32>) {
  // expected-error @+1 {{expected result type with stride = 2 instead of 1 in dim = 0}}
  %0 = memref.reinterpret_cast %m to offset: [0], sizes: [3], strides: [2] : memref<9xf32> to memref<3xf32>
  return
}

// -----

func.func @f(%m: memref<2x3xf32, strided<[7, 1]>>) {
  // expected-error @+1 {{'memref.collapse_shape' op invalid source layout map or collapsing non-contiguous dims}}
  %0 = memref.collapse_shape %m [[0, 1]] : memref<2x3xf32, strided<[7, 1]>> into memref<6xf32>
  return
}

// -----

func.func @f(%m: memref<6xf32, strided<[2]>>) {
  // expected-error @+1 {{'memref.expand_shape' op expected expanded type to be 'memref<2x3xf32, strided<[6, 2]>>' but found 'memref<2x3xf32>'}}
  %0 = memref.expand_shape %m [[0, 1]] output_shape [2, 3] : memref<6xf32, strided<[2]>> into memref<2x3xf32>
  return
}

// -----

func.func @f(%m: memref<2x3xf32>) {
  // expected-error @+1 {{'memref.transpose' op expected a permutation map}}
  %0 = memref.transpose %m (i, j) -> (i, i) : memref<2x3xf32> to memref<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<64xi8>, %i: index) {
  // expected-error @+1 {{'memref.view' op incorrect number of dynamic sizes, has 0, expected 1}}
  %0 = memref.view %m[%i][] : memref<64xi8> to memref<?xf32>
  return
}

// -----

func.func @dma_too_short(%a: memref<3x3xf32>, %i: index) {
  // expected-error @below {{'memref.dma_start' op expected at least 6 operands}}
  "memref.dma_start"(%a, %i, %i, %i) : (memref<3x3xf32>, index, index, index) -> ()
  return
}

// -----

func.func @dma_count_type(%a: memref<f32>, %s: f32) {
  // expected-error @below {{'memref.dma_start' op expected num elements to be of index type}}
  "memref.dma_start"(%a, %a, %s, %a) : (memref<f32>, memref<f32>, f32, memref<f32>) -> ()
  return
}

// -----

func.func @expand_to_lower_rank(%a: memref<3x3xf32>) {
  // expected-error @below {{'memref.expand_shape' op has source rank 2 and result rank 1. This is not an expansion (2 > 1).}}
  %r = memref.expand_shape %a [[0], [1]] output_shape [9] : memref<3x3xf32> into memref<9xf32>
  return
}

// -----

func.func @group_size(%a: memref<3x3xf32>) {
  // expected-error @below {{'memref.collapse_shape' op collapsed dim size (8) must equal reassociation group size (9)}}
  %r = memref.collapse_shape %a [[0, 1]] : memref<3x3xf32> into memref<8xf32>
  return
}

// -----

func.func @group_out_of_bounds(%a: memref<3x3xf32>) {
  // expected-error @below {{'memref.collapse_shape' op reassociation index 2 is out of bounds}}
  %r = memref.collapse_shape %a [[0, 1, 2]] : memref<3x3xf32> into memref<9xf32>
  return
}

// -----

func.func @transpose_layout(%a: memref<3x5xf32>) {
  // expected-error @below {{'memref.transpose' op result type 'memref<5x3xf32>' is not equivalent to the canonical transposed input type 'memref<5x3xf32, affine_map<(d0, d1) -> (d0 + d1 * 5)>>'}}
  %r = memref.transpose %a (i, j) -> (j, i) : memref<3x5xf32> to memref<5x3xf32>
  return
}

// -----

func.func @subview_element(%a: memref<9xf32>) {
  // expected-error @below {{expected result element type to be 'f32', but got 'memref<3xi8>'}}
  %r = memref.subview %a[0] [3] [1] : memref<9xf32> to memref<3xi8>
  return
}

// -----

func.func @metadata_results(%a: memref<3xf32>) {
  // expected-error @below {{'memref.extract_strided_metadata' op inferred type(s) 'memref<f32>', 'index', 'index', 'index' are incompatible with return type(s) of operation 'memref<f32>', 'index'}}
  // expected-error @below {{'memref.extract_strided_metadata' op failed to infer returned types}}
  %r:2 = memref.extract_strided_metadata %a : memref<3xf32> -> memref<f32>, index
  return
}

// -----

func.func @load_from_unranked(%a: tensor<4xf32>) {
  // expected-error @below {{custom op 'memref.load' invalid kind of type specified: expected builtin.memref, but found 'memref<*xf32>'}}
  %r = memref.load %a[] : memref<*xf32>
  return
}
