// RUN: linopt %s --split-input-file --verify-diagnostics

func.func @yield_outside(%s: f32) {
  // expected-error @+1 {{expected parent op with LinalgOp interface}}
  linalg.yield %s : f32
}

// -----

func.func @index_outside() {
  // expected-error @+1 {{expected parent op with LinalgOp interface}}
  %0 = linalg.index 0 : index
  return
}

// -----

func.func @index_past_loops(%b: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%b : memref<4xf32>) {
  ^bb0(%x: f32):
  // expected-error @+1 {{expected dim (1) to be lower than the number of loops (1) of the enclosing LinalgOp}}
    %1 = linalg.index 1 : index
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @unknown_iterator(%b: memref<4xf32>) {
  // expected-error @+1 {{unexpected iterator_type (sideways)}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["sideways"]} outs(%b : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @map_count(%b: memref<4xf32>) {
  // expected-error @+1 {{expected the number of indexing_map (2) to be equal to the number of input/output operands (1)}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%b : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @map_symbols(%b: memref<4xf32>) {
  // expected-error @+1 {{unexpected symbols in indexing_map #0}}
  linalg.generic {indexing_maps = [affine_map<(i)[s] -> (i)>], iterator_types = ["parallel"]} outs(%b : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @map_rank(%b: memref<4xf32>) {
  // expected-error @+1 {{expected operand #0 rank (1) to match the result rank of indexing_map (2)}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]} outs(%b : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @loop_count(%b: memref<4xf32>) {
  // expected-error @+1 {{expected indexing_map #0 to have 2 dim(s) to match the number of loops}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel", "parallel"]} outs(%b : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @not_invertible(%b: memref<4xf32>) {
  // expected-error @+1 {{invalid indexing maps are non-invertible: ((d0, d1) -> (d0 + d1))}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>], iterator_types = ["parallel", "parallel"]} outs(%b : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @negative_index(%b: memref<4xf32>) {
  // expected-error @+1 {{unexpected result less than 0 at expression #0 in (d0) -> (d0 - 1)}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i - 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%b : memref<4xf32>) outs(%b : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @window_too_wide(%b: memref<4xf32>) {
  // expected-error @+1 {{inferred input/output operand #0 has shape's dimension #0 to be greater than or equal to 7, but found 4}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i * 2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%b : memref<4xf32>) outs(%b : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @argument_count(%b: memref<4xf32>) {
  // expected-error @+1 {{expected as many non-induction variable region arguments as the number of input/output operands}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%b : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @argument_type(%b: memref<4xf32>) {
  // expected-error @+1 {{expected type of bb argument #1 ('i8') to match element or self type of the corresponding operand ('f32')}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%b : memref<4xf32>) outs(%b : memref<4xf32>) {
  ^bb0(%x: f32, %y: i8):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @yield_count(%b: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%b : memref<4xf32>) {
  ^bb0(%x: f32):
  // expected-error @+1 {{expected number of yield values (0) to match the number of inits / outs operands of the enclosing LinalgOp (1)}}
    linalg.yield
  }
  return
}

// -----

func.func @yield_type(%i: i32, %b: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%b : memref<4xf32>) {
  ^bb0(%x: f32):
  // expected-error @+1 {{type of yield operand 1 ('i32') doesn't match the element type of the enclosing linalg.generic op ('f32')}}
    linalg.yield %i : i32
  }
  return
}

// -----

func.func @empty_region(%b: memref<4xf32>) {
  // expected-error @+1 {{expects to have 1 region with 1 block}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%b : memref<4xf32>) {
  
  }
  return
}

// -----

func.func @missing_result(%v: tensor<4xf32>) {
  // expected-error @+1 {{expected the number of tensor results (0) to be equal to the number of output tensors (1)}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : tensor<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @sizes_differ(%v: tensor<4xf32>, %w: tensor<5xf32>) {
  // expected-error @+1 {{inferred input/output operand #1 has shape's dimension #0 to be 4, but found 5}}
  %0 = linalg.add ins(%v, %w : tensor<4xf32>, tensor<5xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @mixed_semantics(%v: tensor<4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{expected to have pure tensor or buffer semantics}}
  %0 = linalg.copy ins(%b : memref<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @result_type(%v: tensor<4xf32>) {
  // expected-error @+1 {{expected type of operand #1 ('tensor<4xf32>') to match type of corresponding result ('tensor<5xf32>')}}
  %0 = linalg.copy ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @arity(%v: tensor<4xf32>) {
  %0 = linalg.add ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+1 {{[parseNamedStructuredOpRegion] ods-gen generated region expects 3 args, got 2}}
  return
}

// -----

func.func @float_and_integer(%v: tensor<4xf32>, %k: tensor<4xi32>) {
  // expected-error @+1 {{Cannot build binary Linalg operation: expects allComplex, allFloatingPoint, or allInteger, got 'f32' and 'i32'}}
  %0 = linalg.add ins(%v, %k : tensor<4xf32>, tensor<4xi32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @subtract_booleans(%p: tensor<4xi1>) {
  // expected-error @+1 {{unsupported operation: sub with bools}}
  %0 = linalg.sub ins(%p, %p : tensor<4xi1>, tensor<4xi1>) outs(%p : tensor<4xi1>) -> tensor<4xi1>
  return
}

// -----

func.func @unsigned_floats(%v: tensor<4xf32>) {
  // expected-error @+1 {{unsupported operation: unsigned div not on uint}}
  %0 = linalg.div_unsigned ins(%v, %v : tensor<4xf32>, tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @exp_of_integer(%k: tensor<4xi32>) {
  // expected-error @+1 {{unsupported non numeric type}}
  %0 = linalg.exp ins(%k : tensor<4xi32>) outs(%k : tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @fill_type(%i: i32, %v: tensor<4xf32>) {
  // expected-error @+1 {{expected fill value type ('i32') to match output element type ('f32')}}
  %0 = linalg.fill ins(%i : i32) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @fill_with_tensor(%v: tensor<4xf32>, %z: tensor<f32>) {
  // expected-error @+1 {{expected op with scalar input}}
  %0 = linalg.fill ins(%z : tensor<f32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @scalar_init(%s: f32) {
  // expected-error @+1 {{operand #1 must be variadic of shaped of any type values, but got 'f32'}}
  linalg.fill ins(%s : f32) outs(%s : f32)
  return
}

// -----

func.func @stride_shape(%q: tensor<1x4x1xf32>) {
  // expected-error @+1 {{attribute 'strides' failed to satisfy constraint: 64-bit signless int elements attribute of shape [1]}}
  %0 = linalg.conv_1d_nwc_wcf {strides = dense<1> : tensor<2xi64>} ins(%q, %q : tensor<1x4x1xf32>, tensor<1x4x1xf32>) outs(%q : tensor<1x4x1xf32>) -> tensor<1x4x1xf32>
  return
}

// -----

func.func @zero_stride(%q: tensor<1x4x1xf32>) {
  // expected-error @+1 {{unexpected loop dimension for convolution op}}
  %0 = linalg.conv_1d_nwc_wcf {strides = dense<0> : tensor<1xi64>} ins(%q, %q : tensor<1x4x1xf32>, tensor<1x4x1xf32>) outs(%q : tensor<1x4x1xf32>) -> tensor<1x4x1xf32>
  return
}

// -----

func.func @matmul_foreign_loop(%m: tensor<4x4xf32>) {
  // expected-error @+1 {{Unexpected dim expression in map result.}}
  %0 = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>] ins(%m, %m : tensor<4x4xf32>, tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @matmul_broadcast(%v: tensor<4xf32>, %m: tensor<4x4xf32>) {
  // expected-error @+1 {{Invalid broadcast requested, should be (d2).}}
  %0 = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>] ins(%v, %m : tensor<4xf32>, tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @matmul_map_count(%m: tensor<4x4xf32>) {
  // expected-error @+1 {{expected the number of indexing_map (2) to be equal to the number of input/output operands (3)}}
  %0 = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>] ins(%m, %m : tensor<4x4xf32>, tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @batch_position(%c: tensor<4x4x4xf32>) {
  // expected-error @+1 {{Invalid batch dimension expression.}}
  %0 = linalg.batch_matmul indexing_maps = [affine_map<(b, i, j, k) -> (i, b, k)>, affine_map<(b, i, j, k) -> (b, k, j)>, affine_map<(b, i, j, k) -> (b, i, j)>] ins(%c, %c : tensor<4x4x4xf32>, tensor<4x4x4xf32>) outs(%c : tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
  return
}

// -----

func.func @batch_broadcast(%m: tensor<4x4xf32>, %c: tensor<4x4x4xf32>) {
  // expected-error @+1 {{Invalid broadcast requested.}}
  %0 = linalg.batch_matmul indexing_maps = [affine_map<(b, i, j, k) -> (b, i)>, affine_map<(b, i, j, k) -> (b, k, j)>, affine_map<(b, i, j, k) -> (b, i, j)>] ins(%m, %c : tensor<4x4xf32>, tensor<4x4x4xf32>) outs(%c : tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
  return
}

// -----

func.func @batch_output(%m: tensor<4x4xf32>, %c: tensor<4x4x4xf32>) {
  // expected-error @+1 {{Invalid output map result dimension.}}
  %0 = linalg.batch_reduce_matmul indexing_maps = [affine_map<(b, i, j, k) -> (b, i, k)>, affine_map<(b, i, j, k) -> (b, k, j)>, affine_map<(b, i, j, k) -> (j, i)>] ins(%c, %c : tensor<4x4x4xf32>, tensor<4x4x4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @contract_without_maps(%m: tensor<4x4xf32>) {
  // expected-error @+1 {{expected 'indexing_maps' attribute}}
  %0 = linalg.contract ins(%m, %m : tensor<4x4xf32>, tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @contract_nothing(%v: tensor<4xf32>, %m: tensor<4x4xf32>) {
  // expected-error @+1 {{do not specify a contracting dimension}}
  %0 = linalg.contract indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>] ins(%v, %v : tensor<4xf32>, tensor<4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @contract_lone_loop(%v: tensor<4xf32>, %m: tensor<4x4xf32>) {
  // expected-error @+1 {{iteration space dim at index 1 is neither a contracting dim nor of parallel iteration type}}
  %0 = linalg.contract indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i)>] ins(%m, %m : tensor<4x4xf32>, tensor<4x4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @elementwise_arity(%v: tensor<4xf32>) {
  %0 = linalg.elementwise kind=#linalg.elementwise_kind<add> ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+2 {{[parseNamedStructuredOpRegion] ods-gen generated region expects 3 args, got 2}}
  // expected-error @+1 {{unable to parse elemwise op}}
  return
}

// -----

func.func @map_shapes(%v: tensor<4xf32>, %w: tensor<5xf32>) {
  // expected-error @+1 {{expected shape of input (5) to match shape of output (4)}}
  %0 = linalg.map { math.exp } ins(%w : tensor<5xf32>) outs(%v : tensor<4xf32>)
  return
}

// -----

func.func @reduce_range(%v: tensor<4xf32>, %m: tensor<4x4xf32>) {
  // expected-error @+1 {{dimensions for reduction should be in the range [0, 1].}}
  %0 = linalg.reduce { arith.addf } ins(%m : tensor<4x4xf32>) outs(%v : tensor<4xf32>) dimensions = [2]
  return
}

// -----

func.func @reduce_order(%m: tensor<4x4xf32>, %z: tensor<f32>) {
  // expected-error @+1 {{attribute 'dimensions' failed to satisfy constraint: i64 dense array attribute should be in increasing order}}
  %0 = linalg.reduce { arith.addf } ins(%m : tensor<4x4xf32>) outs(%z : tensor<f32>) dimensions = [1, 0]
  return
}

// -----

func.func @reduce_shape(%v: tensor<4xf32>, %r: tensor<4x6xf32>) {
  // expected-error @+1 {{init dimensions [4] doesn't match input dimensions after reduction [6]}}
  %0 = linalg.reduce { arith.addf } ins(%r : tensor<4x6xf32>) outs(%v : tensor<4xf32>) dimensions = [0]
  return
}

// -----

func.func @transpose_repeats(%m: tensor<4x4xf32>) {
  // expected-error @+1 {{permutation is not valid}}
  %0 = linalg.transpose ins(%m : tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) permutation = [0, 0]
  return
}

// -----

func.func @transpose_shape(%r: tensor<4x6xf32>) {
  // expected-error @+1 {{dim(result, 0) = 4 doesn't match dim(input, permutation[0]) = 6}}
  %0 = linalg.transpose ins(%r : tensor<4x6xf32>) outs(%r : tensor<4x6xf32>) permutation = [1, 0]
  return
}

// -----

func.func @broadcast_rank(%v: tensor<4xf32>, %c: tensor<4x4x4xf32>) {
  // expected-error @+1 {{input rank plus added dimensions does not match init rank. input rank: 1, dimensions size: 1, init rank: 3}}
  %0 = linalg.broadcast ins(%v : tensor<4xf32>) outs(%c : tensor<4x4x4xf32>) dimensions = [0]
  return
}

// -----

func.func @broadcast_shape(%v: tensor<4xf32>, %r: tensor<4x6xf32>) {
  // expected-error @+1 {{input dim 0 should match init dim 1. input: 4, init: 6}}
  %0 = linalg.broadcast ins(%v : tensor<4xf32>) outs(%r : tensor<4x6xf32>) dimensions = [0]
  return
}

// -----

func.func @softmax_dimension(%v: tensor<4xf32>) {
  // expected-error @+1 {{incorrect dimension specified}}
  %0 = linalg.softmax dimension(1) ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @winograd_shape(%f: tensor<2x3x3x5xf32>, %g: tensor<6x5x5x2xf32>) {
  // expected-error @+1 {{the output shape is not expected}}
  %0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%f : tensor<2x3x3x5xf32>) outs(%g : tensor<6x5x5x2xf32>) -> tensor<6x5x5x2xf32>
  return
}

// -----

func.func @pack_partial_tile(%w: tensor<5xf32>, %d: tensor<2x4xf32>) {
  // expected-error @+1 {{invalid tile factor or output size provided. Only full tiles are supported when padding_value is not set}}
  %0 = linalg.pack %w inner_dims_pos = [0] inner_tiles = [4] into %d : tensor<5xf32> -> tensor<2x4xf32>
  return
}

// -----

func.func @pack_outer_size(%v: tensor<4xf32>, %m: tensor<4x4xf32>) {
  // expected-error @+1 {{expected 'tensor<1x4xf32>' for the packed domain value, got 'tensor<4x4xf32>'}}
  %0 = linalg.pack %v inner_dims_pos = [0] inner_tiles = [4] into %m : tensor<4xf32> -> tensor<4x4xf32>
  return
}

// -----

func.func @unpack_tile_size(%n: index, %v: tensor<4xf32>, %t: tensor<2x2xf32>) {
  // expected-error @+1 {{mismatch in inner tile sizes specified and shaped of tiled dimension in the packed type}}
  %0 = linalg.unpack %t inner_dims_pos = [0] inner_tiles = [%n] into %v : tensor<2x2xf32> -> tensor<4xf32>
  return
}

// -----

func.func @unpack_position(%v: tensor<4xf32>, %t: tensor<2x2xf32>) {
  // expected-error @+1 {{invalid inner_dims_pos vector}}
  %0 = linalg.unpack %t inner_dims_pos = [1] inner_tiles = [2] into %v : tensor<2x2xf32> -> tensor<4xf32>
  return
}

// -----

func.func @unknown_dialect_attribute() {
  // expected-error @below {{attribute '"linalg.hint"' not supported by the linalg dialect}}
  %r = arith.constant {linalg.hint = 1} 1 : i32
  return
}

// -----

func.func @no_terminator(%b: memref<?xi8>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%b : memref<?xi8>) {
  ^bb0(%y: i8):
  // expected-error @below {{block with no terminator, has %0 = "arith.xori"(%arg1, %arg1) : (i8, i8) -> i8}}
  %k = arith.xori %y, %y : i8
  }
  return
}

// -----

func.func @mapper_without_yield(%a: memref<3xi8>, %b: memref<3xi8>) {
  linalg.map ins(%a : memref<3xi8>) outs(%b : memref<3xi8>)
  (%x: i8, %y: i8) {
  // expected-error @below {{block with no terminator, has %0 = "arith.xori"(%arg2, %arg2) : (i8, i8) -> i8}}
  %k = arith.xori %x, %x : i8
  }
  return
}

// -----

func.func @named_without_operands() {
  linalg.mul
  // expected-error @below {{custom op 'linalg.mul' [parseNamedStructuredOpRegion] ods-gen generated region expects 3 args, got 0}}
  return
}

// -----

func.func @map_without_operands() {
  // expected-error @below {{'linalg.map' op expected 1 or more operands, but found 0}}
  linalg.map { math.exp }
  return
}

// -----

func.func @transpose_without_operands() {
  // expected-error @below {{'linalg.transpose' op expected 2 operands, but found 0}}
  linalg.transpose permutation = [0]
  return
}

// -----

func.func @broadcast_without_input(%b: memref<3xi8>) {
  // expected-error @below {{'linalg.broadcast' op expected 2 operands, but found 1}}
  linalg.broadcast outs(%b : memref<3xi8>) dimensions = [0]
  return
}

// -----

func.func @contract_without_maps(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) {
  linalg.contract
  // expected-error @below {{custom op 'linalg.contract' expected 'indexing_maps' attribute}}
  ins(%a, %b : memref<3xf32>, memref<3xf32>) outs(%c : memref<f32>)
  return
}

// -----

func.func @maps_after_operands(%a: tensor<3x3xf32>) {
  linalg.matmul ins(%a, %a : tensor<3x3xf32>, tensor<3x3xf32>) outs(%a : tensor<3x3xf32>)
  // expected-error @below {{custom op 'indexing_maps' is unknown (tried 'func.indexing_maps' as well)}}
  indexing_maps = []
  return
}

// -----

func.func @unknown_kind(%a: tensor<4xf32>) {
  // expected-error @below {{expected ::mlir::linalg::ElementwiseKind to be one of: exp, log, abs, ceil, floor, negf, reciprocal, round, sqrt, rsqrt, square, tanh, erf, add, sub, mul, div, div_unsigned, max_signed, min_signed, max_unsigned, min_unsigned, powf, select}}
  // expected-error @below {{failed to parse ElementwiseKindAttr parameter 'value' which is to be a `::mlir::linalg::ElementwiseKind`}}
  // expected-error @below {{custom op 'linalg.elementwise' expected operation 'kind' attribute}}
  linalg.elementwise kind=#linalg.elementwise_kind<cube> ins(%a : memref<3xf32>) outs(%a : memref<3xf32>)
  return
}

// -----

func.func @unknown_cast(%a: tensor<4xf32>) {
  // expected-error @below {{expected ::mlir::linalg::TypeFn to be one of: cast_signed, cast_unsigned}}
  // expected-error @below {{failed to parse TypeFnAttr parameter 'value' which is to be a `::mlir::linalg::TypeFn`}}
  linalg.copy {cast = #linalg.type_fn<round>} ins(%a : memref<3xf32>) outs(%a : memref<3xf32>)
  return
}

// -----

func.func @float_strides_property(%a: memref<?x?x?xf32>) {
  // expected-error @below {{invalid properties {operandSegmentSizes = array<i32: 2, 1>, strides = dense<1.500000e+00> : vector<1xf32>} for op linalg.conv_1d_nwc_wcf: Invalid attribute `strides` in property conversion: dense<1.500000e+00> : vector<1xf32>}}
  linalg.conv_1d_nwc_wcf <{strides = dense<1.5> : vector<1xf32>}> ins(%a, %a : memref<?x?x?xf32>, memref<?x?x?xf32>) outs(%a : memref<?x?x?xf32>)
  return
}

// -----

func.func @memoized_maps_divide(%a: memref<?x?x?xf32>) {
  // expected-error @below {{unexpected input index map for convolutions}}
  linalg.conv_1d_nwc_wcf {linalg.memoized_indexing_maps = [affine_map<(n, w, f, x, c) -> (n, w floordiv 2, c)>, affine_map<(n, w, f, x, c) -> (x, c, f)>, affine_map<(n, w, f, x, c) -> (n, w, f)>]} ins(%a, %a : memref<?x?x?xf32>, memref<?x?x?xf32>) outs(%a : memref<?x?x?xf32>)
  return
}

// -----

func.func @pack_of_buffers(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [3] into %b
  // expected-error @below {{custom op 'linalg.pack' invalid kind of type specified: expected builtin.tensor, but found 'memref<9xf32>'}}
  : memref<9xf32> -> memref<3x3xf32>
  return
}

// -----

func.func @contraction_with_other_body(%a: memref<3xf32>, %b: memref<f32>) {
  // expected-error @below {{expected add/mul op in the body}}
  "linalg.dot"(%a, %a, %b) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: f32, %y: f32, %z: f32):
  %k = arith.subf %x, %y : f32
  linalg.yield %k : f32
  }) : (memref<3xf32>, memref<3xf32>, memref<f32>) -> ()
  return
}

// -----

func.func @generic_without_region(%b: memref<i8>) {
  // expected-error @below {{expected '{' to begin a region}}
  linalg.generic {indexing_maps = [], iterator_types = []} outs(%b : memref<i8>)
  return
}
