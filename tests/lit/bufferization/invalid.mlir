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
  // expected-error @+1 {{'bufferization.to_tensor' op requires the same shape for all operands and results}}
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
