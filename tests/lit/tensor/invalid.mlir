// RUN: linopt %s --split-input-file --verify-diagnostics

func.func @f(%t: tensor<3xf32>) {
  // expected-error @+1 {{'tensor.cast' op operand type 'tensor<3xf32>' and result type 'tensor<5xf32>' are cast incompatible}}
  %0 = tensor.cast %t : tensor<3xf32> to tensor<5xf32>
  return
}

// -----

func.func @f(%t: tensor<3xf32>) {
  // expected-error @+1 {{'tensor.bitcast' op operand type 'tensor<3xf32>' and result type 'tensor<3xi16>' are cast incompatible}}
  %0 = tensor.bitcast %t : tensor<3xf32> to tensor<3xi16>
  return
}

// -----

func.func @f(%t: tensor<f32>, %i: index) {
  // expected-error @+1 {{'tensor.dim' op operand #0 must be non-0-ranked or unranked tensor, but got 'tensor<f32>'}}
  %0 = tensor.dim %t, %i : tensor<f32>
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @+1 {{'tensor.empty' op incorrect number of dynamic sizes, has 1, expected 2}}
  %0 = tensor.empty(%i) : tensor<?x?xi8>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{custom op 'tensor.empty' invalid kind of type specified: expected builtin.tensor, but found 'memref<2xi8>'}}
  %0 = tensor.empty() : memref<2xi8>
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @+1 {{'tensor.splat' op incorrect number of dynamic sizes, has 0, expected 1}}
  %0 = tensor.splat %f : tensor<?xf32>
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @+1 {{custom op 'tensor.splat' invalid kind of type specified: expected builtin.tensor, but found 'vector<3xf32>'}}
  %0 = tensor.splat %f : vector<3xf32>
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @+1 {{custom op 'tensor.from_elements' number of operands and types do not match: got 1 operands and 3 types}}
  %0 = tensor.from_elements %f : tensor<3xf32>
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @+1 {{custom op 'tensor.from_elements' invalid kind of type specified: expected builtin.tensor, but found 'memref<1xf32>'}}
  %0 = tensor.from_elements %f : memref<1xf32>
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @+1 {{custom op 'tensor.from_elements' 'result' must be statically shaped tensor of any type values, but got 'tensor<?xf32>'}}
  %0 = tensor.from_elements %f : tensor<?xf32>
  return
}

// -----

func.func @f(%t: tensor<3xf32>) {
  // expected-error @+1 {{'tensor.extract' op incorrect number of indices for extract_element}}
  %0 = tensor.extract %t[] : tensor<3xf32>
  return
}

// -----

func.func @f(%t: tensor<*xf32>) {
  // expected-error @+1 {{custom op 'tensor.extract' invalid kind of type specified: expected builtin.tensor, but found 'tensor<*xf32>'}}
  %0 = tensor.extract %t[] : tensor<*xf32>
  return
}

// -----

func.func @f(%t: tensor<3xf32>, %f: f32) {
  // expected-error @+1 {{'tensor.insert' op incorrect number of indices}}
  %0 = tensor.insert %f into %t[] : tensor<3xf32>
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @+1 {{custom op 'tensor.rank' invalid kind of type specified}}
  %0 = tensor.rank %f : f32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{'tensor.concat' op requires at least one input}}
  %0 = tensor.concat dim(0) : () -> tensor<3xf32>
  return
}

// -----

func.func @f(%t: tensor<3xf32>) {
  // expected-error @+1 {{'tensor.concat' op concatenation dim must be less than the tensor rank}}
  %0 = tensor.concat dim(1) %t : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%t: tensor<3xf32>) {
  // expected-error @+1 {{'tensor.concat' op result type 'tensor<7xf32>'does not match inferred shape 'tensor<6xf32>' static sizes}}
  %0 = tensor.concat dim(0) %t, %t : (tensor<3xf32>, tensor<3xf32>) -> tensor<7xf32>
  return
}

// -----

func.func @f(%a: tensor<3x2xf32>, %b: tensor<3x5xf32>) {
  // expected-error @+1 {{'tensor.concat' op static concatenation size mismatch along non-concatenated dimension 1}}
  %0 = tensor.concat dim(0) %a, %b : (tensor<3x2xf32>, tensor<3x5xf32>) -> tensor<6x?xf32>
  return
}

// -----

func.func @f(%t: tensor<9xf32>) {
  // expected-error @+1 {{expected type to be 'tensor<3xf32>' or a rank-reduced version. (size mismatch)}}
  %0 = tensor.extract_slice %t[0] [3] [1] : tensor<9xf32> to tensor<2xf32>
  return
}

// -----

func.func @f(%t: tensor<9xf32>) {
  // expected-error @+1 {{expected element type to be 'f32'}}
  %0 = tensor.extract_slice %t[0] [3] [1] : tensor<9xf32> to tensor<3xi8>
  return
}

// -----

func.func @f(%t: tensor<9xf32>) {
  // expected-error @+1 {{expected rank to be smaller or equal to the other rank.}}
  %0 = tensor.extract_slice %t[0] [3] [1] : tensor<9xf32> to tensor<3x1xf32>
  return
}

// -----

func.func @f(%t: tensor<9xf32>) {
  // expected-error @+1 {{offset 0 is out-of-bounds: 9 >= 9}}
  %0 = tensor.extract_slice %t[9] [1] [1] : tensor<9xf32> to tensor<1xf32>
  return
}

// -----

func.func @f(%t: tensor<9xf32>) {
  // expected-error @+1 {{expected offsets to be non-negative, but got -2}}
  %0 = tensor.extract_slice %t[-2] [1] [1] : tensor<9xf32> to tensor<1xf32>
  return
}

// -----

func.func @f(%t: tensor<9x9xf32>) {
  // expected-error @+1 {{expected 2 offset values, got 1}}
  %0 = tensor.extract_slice %t[0] [1] [1] : tensor<9x9xf32> to tensor<1xf32>
  return
}

// -----

func.func @f(%t: tensor<9x9xf32>) {
  // expected-error @+1 {{expected mixed offsets rank to match mixed sizes rank (1 vs 2) so the rank of the result type is well-formed.}}
  %0 = tensor.extract_slice %t[0] [1, 1] [1, 1] : tensor<9x9xf32> to tensor<1xf32>
  return
}

// -----

func.func @f(%s: tensor<3xf32>, %t: tensor<9xf32>) {
  // expected-error @+1 {{slice along dimension 0 runs out-of-bounds: 9 >= 9}}
  %0 = tensor.insert_slice %s into %t[1] [3] [4] : tensor<3xf32> into tensor<9xf32>
  return
}

// -----

func.func @f(%t: tensor<9xf32>) {
  // expected-error @+1 {{expected InParallelOpInterface parent, got:'func.func'}}
  tensor.parallel_insert_slice %t into %t[0] [9] [1] : tensor<9xf32> into tensor<9xf32>
  return
}

// -----

func.func @f(%t: tensor<2x3xf32>) {
  // expected-error @+1 {{'tensor.collapse_shape' op expected dimension 0 of collapsed type to be static value of 6}}
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<2x3xf32> into tensor<5xf32>
  return
}

// -----

func.func @f(%t: tensor<2x?xf32>) {
  // expected-error @+1 {{'tensor.collapse_shape' op expected dimension 0 of collapsed type to be dynamic since one or more of the corresponding dimensions in the expanded type is dynamic}}
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<2x?xf32> into tensor<6xf32>
  return
}

// -----

func.func @f(%t: tensor<2x3xf32>) {
  // expected-error @+1 {{'tensor.collapse_shape' op expected reassociation map #0 to be valid and contiguous.}}
  %0 = tensor.collapse_shape %t [[1, 0]] : tensor<2x3xf32> into tensor<6xf32>
  return
}

// -----

func.func @f(%t: tensor<2x3xf32>) {
  // expected-error @+1 {{'tensor.collapse_shape' op expected reassociation map #0 to have size equal to the expanded rank (2), but it is  1.}}
  %0 = tensor.collapse_shape %t [[0]] : tensor<2x3xf32> into tensor<6xf32>
  return
}

// -----

func.func @f(%t: tensor<2x3xf32>) {
  // expected-error @+1 {{'tensor.collapse_shape' op expected collapsed rank (1) to equal the number of reassociation maps (2).}}
  %0 = tensor.collapse_shape %t [[0], [1]] : tensor<2x3xf32> into tensor<6xf32>
  return
}

// -----

func.func @f(%t: tensor<2x3xf32>) {
  // expected-error @+1 {{'tensor.collapse_shape' op reassociation indices must not be empty}}
  %0 = tensor.collapse_shape %t [[0, 1], []] : tensor<2x3xf32> into tensor<6x1xf32>
  return
}

// -----

func.func @f(%t: tensor<*xf32>) {
  // expected-error @+1 {{'tensor.collapse_shape' op expects ranked tensors}}
  %0 = tensor.collapse_shape %t [[0]] : tensor<*xf32> into tensor<?xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>) {
  // expected-error @+1 {{'tensor.expand_shape' op expected number of static shape dims to be equal to the output rank (2) but found 1 inputs instead}}
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [2] : tensor<6xf32> into tensor<2x3xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>) {
  // expected-error @+1 {{'tensor.expand_shape' op expected collapsed type to be 'tensor<6xi8>', but got 'tensor<6xf32>'}}
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xi8>
  return
}

// -----

func.func @f(%t: tensor<6x1xf32>) {
  // expected-error @+1 {{'tensor.expand_shape' op expected the expanded type, 'tensor<6xf32>' to have a higher (or same) rank than the collapsed type, 'tensor<6x1xf32>'.}}
  %0 = tensor.expand_shape %t [[0]] output_shape [6] : tensor<6x1xf32> into tensor<6xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>, %s: tensor<2xindex>) {
  // expected-error @+1 {{'tensor.reshape' op source and destination tensor should have the same number of elements}}
  %0 = tensor.reshape %t(%s) : (tensor<6xf32>, tensor<2xindex>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>, %s: tensor<3xindex>) {
  // expected-error @+1 {{'tensor.reshape' op length of shape operand differs from the result's tensor rank}}
  %0 = tensor.reshape %t(%s) : (tensor<6xf32>, tensor<3xindex>) -> tensor<?x?xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>, %f: f32) {
  // expected-error @+1 {{specified type 'tensor<9xf32>' does not match the inferred type 'tensor<8xf32>'}}
  %0 = tensor.pad %t low[1] high[1] {
  ^bb0(%x: index):
    tensor.yield %f : f32
  } : tensor<6xf32> to tensor<9xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>, %f: f32) {
  // expected-error @+1 {{'tensor.pad' op expected yield type to match shape element type}}
  %0 = tensor.pad %t low[1] high[1] {
  ^bb0(%x: index):
    tensor.yield %f : f32
  } : tensor<6xf32> to tensor<8xi8>
  return
}

// -----

func.func @f(%t: tensor<6xi8>, %f: f32) {
  // expected-error @+1 {{'tensor.pad' op expected yield type to match shape element type}}
  %0 = tensor.pad %t low[1] high[1] {
  ^bb0(%x: index):
    tensor.yield %f : f32
  } : tensor<6xi8> to tensor<8xi8>
  return
}

// -----

func.func @f(%t: tensor<6x1xf32>, %f: f32) {
  // expected-error @+1 {{expected the block to have 2 arguments}}
  %0 = tensor.pad %t low[1, 0] high[1, 0] {
  ^bb0(%x: index):
    tensor.yield %f : f32
  } : tensor<6x1xf32> to tensor<8x1xf32>
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @+1 {{'tensor.generate' op incorrect number of dynamic sizes, has 0, expected 1}}
  %0 = tensor.generate {
  ^bb0(%x: index):
    tensor.yield %f : f32
  } : tensor<?xf32>
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @+1 {{must have one body argument per input dimension}}
  %0 = tensor.generate {
  ^bb0(%x: index):
    tensor.yield %f : f32
  } : tensor<2x2xf32>
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @+1 {{'tensor.generate' op body must be terminated with a `yield` operation of the tensor element type}}
  %0 = tensor.generate {
  ^bb0(%x: index):
    tensor.yield %f : f32
  } : tensor<2xi8>
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @+1 {{'tensor.yield' op expects parent op to be one of 'tensor.generate, tensor.pad'}}
  tensor.yield %f : f32
  return
}

// -----

func.func @f(%t: tensor<3x7xf32>, %i: tensor<5x2xi32>) {
  // expected-error @+1 {{'tensor.gather' op gather_dims values must be strictly increasing}}
  %0 = tensor.gather %t[%i] gather_dims([1, 0]) : (tensor<3x7xf32>, tensor<5x2xi32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%t: tensor<3x7xf32>, %i: tensor<5x1xi32>) {
  // expected-error @+1 {{'tensor.gather' op result type mismatch: expected 'tensor<5x1x7xf32>' or its rank-reduced variant 'tensor<5x7xf32>' (got: 'tensor<5x3xf32>')}}
  %0 = tensor.gather %t[%i] gather_dims([0]) : (tensor<3x7xf32>, tensor<5x1xi32>) -> tensor<5x3xf32>
  return
}

// -----

func.func @f(%t: tensor<3xf32>, %i: tensor<3x1xi32>) {
  // expected-error @+1 {{'tensor.scatter' op requires 'unique' attribute to be set}}
  %0 = tensor.scatter %t into %t[%i] scatter_dims([0]) : (tensor<3xf32>, tensor<3xf32>, tensor<3x1xi32>) -> tensor<3xf32>
  return
}

// -----

func.func @expand_to_unranked(%t: tensor<9xf32>) {
  // expected-error @below {{'tensor.expand_shape' op expects ranked tensors}}
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [3, 3] : tensor<9xf32> into tensor<*xf32>
  return
}

// -----

func.func @slice_of_buffer(%a: tensor<4xf32>) {
  %r = tensor.extract_slice %a[0] [3] [1]
  // expected-error @below {{custom op 'tensor.extract_slice' invalid kind of type specified: expected builtin.tensor, but found 'memref<9xf32>'}}
  : memref<9xf32> to tensor<3xf32>
  return
}

// -----

func.func @cast_to_vector(%a: tensor<4xf32>) {
  // expected-error @below {{custom op 'tensor.cast' invalid kind of type specified}}
  %r = tensor.cast %a : tensor<4xf32> to vector<4xf32>
  return
}

// -----

func.func @negative_group(%a: tensor<3x3xf32>) {
  // expected-error @below {{'tensor.collapse_shape' op expected reassociation map #0 to have size equal to the expanded rank (2), but it is  0.}}
  %r = tensor.collapse_shape %a [[-1, 0, 1]] : tensor<3x3xf32> into tensor<9xf32>
  return
}

// -----

func.func @splat_with_empty_sizes(%s: f32) {
  // expected-error @below {{'tensor.splat' op incorrect number of dynamic sizes, has 0, expected 1}}
  %r = tensor.splat %s[] : tensor<?xf32>
  return
}

// -----

func.func @generate_returns() {
  %r = tensor.generate {
  // expected-error @below {{'func.return' op expects parent op 'func.func'}}
  func.return
  } : tensor<f32>
  return
}
