// RUN: linopt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{'bufferization.alloc_tensor' op incorrect number of dynamic sizes, has 0, expected 1}}
  %0 = bufferization.alloc_tensor() : tensor<?xf32>
  return
}

// -----

func.func @f(%t: tensor<?xf32>, %i: index) {
  // expected-error @+1 {{dynamic sizes not needed when copying a tensor}}
  %0 = bufferization.alloc_tensor(%i) copy(%t) : tensor<?xf32>
  return
}

// -----

func.func @f(%m: memref<3xf32>) {
  // expected-error @+2 {{shapes do not match}}
  // expected-error @+1 {{failed to verify that specified tensor and buffer types match}}
  %0 = bufferization.to_tensor %m : memref<3xf32> to tensor<5xf32>
  return
}

// -----

func.func @f(%m: memref<3xf32>, %t: tensor<3xf32>) {
  // expected-error @+1 {{'bufferization.materialize_in_destination' op 'writable' must be specified if and only if the destination is of memref type}}
  bufferization.materialize_in_destination %t in %m : (tensor<3xf32>, memref<3xf32>) -> ()
  return
}

// -----

func.func @f(%m: memref<3xf32>, %c: i1) {
  // expected-error @+1 {{'bufferization.dealloc' op must have the same number of conditions as memrefs to deallocate}}
  bufferization.dealloc (%m : memref<3xf32>) if (%c, %c)
  return
}

// -----

func.func @conversion_element(%a: tensor<3xf32>) {
  // expected-error @below {{element types do not match}}
  // expected-error @below {{'bufferization.to_buffer' op failed to verify that specified tensor and buffer types match}}
  %r = bufferization.to_buffer %a : tensor<3xf32> to memref<3xi8>
  return
}

// -----

func.func @materialize_rank(%a: tensor<3x3xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{'bufferization.materialize_in_destination' op rank mismatch between source and destination shape}}
  %r = bufferization.materialize_in_destination %a in %b : (tensor<3x3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @unknown_attribute() {
  // expected-error @below {{attribute '"bufferization.hint"' not supported as an op attribute by the bufferization dialect}}
  %r = tensor.empty() {bufferization.hint} : tensor<f32>
  return
}

// -----

func.func @manual_deallocation() {
  // expected-error @below {{'tensor.empty' op attribute 'bufferization.manual_deallocation' can be used only on ops that have an allocation and/or free side effect}}
  %r = tensor.empty() {bufferization.manual_deallocation} : tensor<f32>
  return
}

// -----

// expected-error @below {{invalid value for 'bufferization.access'}}
func.func private @access(tensor<3xf32> {bufferization.access = "peek"})

// -----

// expected-error @below {{'bufferization.writable' is invalid on external functions}}
func.func private @writable(tensor<3xf32> {bufferization.writable = true})
