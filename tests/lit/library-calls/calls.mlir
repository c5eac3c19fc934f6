// RUN: linopt %s --convert-linalg-to-std --split-input-file --verify-diagnostics | filecheck %s
// RUN: linopt %s --convert-linalg-to-std=dynamic-size=x --split-input-file --verify-diagnostics | filecheck %s --check-prefix=BARE

// CHECK: func.func private @linalg_fill_f32_viewsx2xf32(f32, memref<?x2xf32, strided<[?, ?], offset: ?>>) attributes {llvm.emit_c_interface}
// CHECK-NEXT: func.func @value_then_buffer
// CHECK-NEXT: %cast = memref.cast %arg1 : memref<?x2xf32> to memref<?x2xf32, strided<[?, ?], offset: ?>>
// CHECK-NEXT: call @linalg_fill_f32_viewsx2xf32(%arg0, %cast)
// CHECK: call @linalg_fill_f32_viewsx2xf32(%arg0, %cast_0)
// BARE: call @linalg_fill_f32_viewx2xf32(
func.func @value_then_buffer(%f: f32, %a: memref<?x2xf32>, %b: memref<?x2xf32, strided<[8, 2], offset: 1>>) {
  linalg.fill ins(%f : f32) outs(%a : memref<?x2xf32>)
  linalg.fill(%f, %b) : f32, memref<?x2xf32, strided<[8, 2], offset: 1>>
  return
}

// -----

// CHECK-LABEL: func.func @types
// CHECK: call @linalg_copy_view2xi8as3_view2xi8asZ22sharedZ22(
// CHECK: call @linalg_copy_viewcomplexf32_viewcomplexf32(
// CHECK: call @linalg_copy_view2xvector2x4f16_view2xvector2x4f16(
func.func @types(%a: memref<2xi8, 3>, %b: memref<2xi8, "shared">, %z: memref<complex<f32>>, %v: memref<2xvector<2x4xf16>>) {
  linalg.copy ins(%a : memref<2xi8, 3>) outs(%b : memref<2xi8, "shared">)
  linalg.copy ins(%z : memref<complex<f32>>) outs(%z : memref<complex<f32>>)
  linalg.copy ins(%v : memref<2xvector<2x4xf16>>) outs(%v : memref<2xvector<2x4xf16>>)
  return
}

// -----

!m = memref<2x2xf32>
!c = memref<?x?x?xf32>

// CHECK-LABEL: func.func @suffixes
// CHECK: call @linalg_elementwise_view2x2xf32_view2x2xf32_log(
// CHECK: call @linalg_matmul_view2x2xf32_view2x2xf32_view2x2xf32(
// CHECK: call @linalg_matmul_view2x2xf32_view2x2xf32_view2x2xf32_cast_unsigned_maps_d2xd0_d2xd1_d0xd1(
// CHECK: call @linalg_conv_1d_nwc_wcf_viewsxsxsxf32_viewsxsxsxf32_viewsxsxsxf32_dilations_3(
// CHECK: call @linalg_transpose_view2x2xf32_view2x2xf32_permutation_1x0(
func.func @suffixes(%m: !m, %c: !c) {
  linalg.elementwise kind=#linalg.elementwise_kind<log> ins(%m : !m) outs(%m : !m)
  linalg.matmul {cast = #linalg.type_fn<cast_signed>} ins(%m, %m : !m, !m) outs(%m : !m)
  linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>] {cast = #linalg.type_fn<cast_unsigned>} ins(%m, %m : !m, !m) outs(%m : !m)
  linalg.conv_1d_nwc_wcf {strides = dense<1> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>} ins(%c, %c : !c, !c) outs(%c : !c)
  linalg.transpose ins(%m : !m) outs(%m : !m) permutation = [1, 0]
  return
}

// -----

// A captured constant is as good as one in the body. A cast is looked through.
// CHECK: func.func private @set_to_one(memref<4xf32, strided<[?], offset: ?>>)
// CHECK: call @set_to_one(
func.func @named_by_the_user(%a: memref<4xf32>) {
  %one = arith.constant 1.0 : f32
  %b = memref.cast %a : memref<4xf32> to memref<?xf32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], library_call = "set_to_one"} outs(%b : memref<?xf32>) {
  ^bb0(%x: f32):
    linalg.yield %one : f32
  }
  return
}

// -----

// expected-note @+1 {{captured value defined here}}
func.func @captures(%a: memref<f32>, %k: f32) {
  // expected-error @+1 {{its body captures a value}}
  linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = [], library_call = "set"} outs(%a : memref<f32>) {
  ^bb0(%x: f32):
    linalg.yield %k : f32
  }
  return
}

// -----

func.func @nameless(%a: memref<f32>) {
  // expected-error @+1 {{it has no library name}}
  linalg.map { math.exp } ins(%a : memref<f32>) outs(%a : memref<f32>)
  return
}

// -----

func.func @tensors(%t: tensor<2xf32>, %f: f32) {
  // expected-error @+1 {{operand #1 is a tensor}}
  %0 = linalg.fill ins(%f : f32) outs(%t : tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @not_strided(%a: memref<6xf32, affine_map<(i) -> (i mod 3)>>, %f: f32) {
  // expected-error @+1 {{operand #1 has a layout that is not strided}}
  linalg.fill ins(%f : f32) outs(%a : memref<6xf32, affine_map<(i) -> (i mod 3)>>)
  return
}

// -----

// expected-note @+1 {{name taken here}}
func.func private @linalg_fill_i8_viewi8()
func.func @name_taken(%a: memref<i8>, %v: i8) {
  // expected-error @+1 {{the name 'linalg_fill_i8_viewi8' is taken}}
  linalg.fill ins(%v : i8) outs(%a : memref<i8>)
  return
}

// -----

func.func @linalg_fill_i8_viewi8(%v: i8, %a: memref<i8, strided<[], offset: ?>>) {
  // expected-error @+1 {{would then call itself}}
  linalg.fill ins(%v : i8) outs(%a : memref<i8, strided<[], offset: ?>>)
  return
}
