// RUN: linopt %s --mlir-print-local-scope | filecheck %s

// Scalars.
// CHECK: func.func private @t1(i0, i1, i7, si12, ui128, index, none)
func.func private @t1(i0, i1, i7, si12, ui128, index, none)
// CHECK: func.func private @t2(f16, bf16, tf32, f32, f64, f80, f128)
func.func private @t2(f16, bf16, tf32, f32, f64, f80, f128)
// CHECK: func.func private @t3(f8E5M2, f8E4M3, f8E4M3FN, f8E3M4, f8E8M0FNU, f6E2M3FN, f6E3M2FN, f4E2M1FN)
func.func private @t3(f8E5M2, f8E4M3, f8E4M3FN, f8E3M4, f8E8M0FNU, f6E2M3FN, f6E3M2FN, f4E2M1FN)
// CHECK: func.func private @t4(f8E5M2FNUZ, f8E4M3FNUZ, f8E4M3B11FNUZ)
func.func private @t4(f8E5M2FNUZ, f8E4M3FNUZ, f8E4M3B11FNUZ)

// Containers. `0xf32` is a size of zero, not a hexadecimal number.
// CHECK: func.func private @t5(complex<i8>, tuple<>, tuple<f32, tuple<i1>>)
func.func private @t5(complex<i8>, tuple<>, tuple<f32, tuple<i1>>)
// CHECK: func.func private @t6(tensor<f32>, tensor<0xf32>, tensor<3x?xi8>, tensor<*xcomplex<f32>>)
func.func private @t6(tensor<f32>, tensor<0xf32>, tensor<3 x ? x i8>, tensor<*xcomplex<f32>>)
// CHECK: func.func private @t7(tensor<2xvector<3xf16>>, tensor<2xf32, "rows">)
func.func private @t7(tensor<2xvector<3xf16>>, tensor<2xf32, "rows">)
// CHECK: func.func private @t8(vector<f32>, vector<3x[5]xindex>)
func.func private @t8(vector<f32>, vector<3x[5]xindex>)

// Default layouts and memory spaces are dropped.
// CHECK: func.func private @t9(memref<3xf32>)
func.func private @t9(memref<3xf32, affine_map<(i) -> (i)>, 0>)
// CHECK: func.func private @t10(memref<3x?xf32, strided<[?, -1]>>, memref<f32, strided<[], offset: ?>, 2>)
func.func private @t10(memref<3x?xf32, strided<[?, -1], offset: 0>>, memref<f32, strided<[], offset: ?>, 2>)
// CHECK: func.func private @t11(memref<6xf32, affine_map<(d0)[s0] -> (d0 + s0)>, "shared">, memref<*xi8, 3 : i32>)
func.func private @t11(memref<6xf32, affine_map<(i)[n] -> (n + i)>, "shared">, memref<*xi8, 3 : i32>)

// Functions, and other dialects.
// CHECK: func.func private @t12(() -> (), (i1) -> i8, (i1) -> (() -> i8))
func.func private @t12(() -> (), (i1) -> (i8), (i1) -> (() -> i8))
// CHECK: func.func private @t13(!shop.cart, !shop.list<(a -> b), "]">, !shop.crate<4>)
func.func private @t13(!shop.cart, !shop.list<(a -> b), "]">, !shop<crate<4>>)
