// RUN: linopt %s --split-input-file --verify-diagnostics

func.func @symbol_varies(%m: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    // expected-error @+1 {{operand cannot be used as a symbol}}
    affine.load %m[symbol(%i)] : memref<8xf32>
  }
  return
}

// -----

func.func @loaded_subscript(%m: memref<8xindex>) {
  affine.for %i = 0 to 8 {
    %j = affine.load %m[%i] : memref<8xindex>
    // expected-error @+1 {{operand cannot be used as a dimension id}}
    affine.store %j, %m[%j] : memref<8xindex>
  }
  return
}

// -----

func.func @rank(%m: memref<8xf32>) {
  // expected-error @+1 {{affine map num results must equal memref rank}}
  %0 = affine.load %m[0, 0] : memref<8xf32>
  return
}

// -----

func.func @several_bounds() {
  // expected-error @+1 {{requires 'min' prefix}}
  affine.for %i = 0 to affine_map<() -> (4, 8)>() {
  }
  return
}

// -----

func.func @empty_digit(%i: index) {
  // expected-error @+1 {{no basis element may be statically non-positive}}
  %0:2 = affine.delinearize_index %i into (0) : index, index
  return
}
