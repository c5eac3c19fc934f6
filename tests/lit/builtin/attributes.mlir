// RUN: linopt %s --mlir-print-local-scope | filecheck %s

// Numbers wrap to their type, and arrays leave out default types.
// CHECK: "x.op"() {a = [-1 : i8, 255 : ui8, 16, -3 : index, true, 1 : ui1]} : () -> ()
"x.op"() {a = [255 : i8, 255 : ui8, 0x10, -3 : index, 1 : i1, 1 : ui1]} : () -> ()
// CHECK: "x.op"() {a = [2.500000e+00, 2.500000e+00 : f32, 0xFF800000 : f32, 0x7FF8000000000000 : f64, 3.007810e-01 : bf16]} : () -> ()
"x.op"() {a = [2.5, 2.5 : f32, 0xFF800000 : f32, 0x7FF8000000000000 : f64, 0.3 : bf16]} : () -> ()

// Strings, symbols and dictionaries.
// CHECK: "x.op"() {a = ["tab\09 quote\22 \\ \C3\A9 %0", "typed" : i32]} : () -> ()
"x.op"() {a = ["tab\t quote\" \\ é %0", "typed" : i32]} : () -> ()
// CHECK: "x.op"() {a = [@plain, @"two words"::@inner, unit]} : () -> ()
"x.op"() {a = [@plain, @"two words"::@inner, unit]} : () -> ()
// CHECK: "x.op"() {a = {"a b", m = {}, z}} : () -> ()
"x.op"() {a = {z, "a b" = unit, m = {}}} : () -> ()

// Dense arrays and elements. Equal elements become a splat.
// CHECK: "x.op"() {a = [array<i64>, array<i1: true, false>, array<i8: -56>, array<f32: 1.500000e+00>]} : () -> ()
"x.op"() {a = [array<i64>, array<i1: true, false>, array<i8: 200>, array<f32: 1.5>]} : () -> ()
// CHECK: "x.op"() {a = dense<7> : tensor<2x2xi16>} : () -> ()
"x.op"() {a = dense<[[7, 7], [7, 7]]> : tensor<2x2xi16>} : () -> ()
// CHECK{LITERAL}: "x.op"() {a = dense<[[1, 2], [3, 4]]> : vector<2x2xindex>} : () -> ()
"x.op"() {a = dense<[[1, 2], [3, 4]]> : vector<2x2xindex>} : () -> ()
// CHECK: "x.op"() {a = dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>} : () -> ()
"x.op"() {a = dense<"0x0000803f00000040"> : tensor<2xf32>} : () -> ()
// CHECK: "x.op"() {a = dense<[true, false, true]> : tensor<3xi1>} : () -> ()
"x.op"() {a = dense<"0x05"> : tensor<3xi1>} : () -> ()
// CHECK: "x.op"() {a = dense<[(1.000000e+00,2.000000e+00), (3.000000e+00,-4.000000e+00)]> : tensor<2xcomplex<f32>>} : () -> ()
"x.op"() {a = dense<[(1.0, 2.0), (3.0, -4.0)]> : tensor<2xcomplex<f32>>} : () -> ()
// CHECK: "x.op"() {a = [dense<> : tensor<0x3xf32>, dense<> : tensor<2x0xi8>]} : () -> ()
"x.op"() {a = [dense<> : tensor<0x3xf32>, dense<[[], []]> : tensor<2x0xi8>]} : () -> ()
// CHECK: "x.op"() {a = dense<["a", "b"]> : tensor<2x!shop.name>} : () -> ()
"x.op"() {a = dense<["a", "b"]> : tensor<2x!shop.name>} : () -> ()
// CHECK: "x.op"() {a = dense<1.000000e+00> : tensor<1000000x1000000xf32>} : () -> ()
"x.op"() {a = dense<1.0> : tensor<1000000x1000000xf32>} : () -> ()
// CHECK{LITERAL}: "x.op"() {a = sparse<[[0, 1], [2, 0]], [5, 6]> : tensor<3x2xi32>} : () -> ()
"x.op"() {a = sparse<[[0, 1], [2, 0]], [5, 6]> : tensor<3x2xi32>} : () -> ()
// CHECK: "x.op"() {a = sparse<> : tensor<4xf32>} : () -> ()
"x.op"() {a = sparse<> : tensor<4xf32>} : () -> ()

// Affine maps and sets are simplified as they are read.
// CHECK: "x.op"() {a = affine_map<(d0, d1)[s0] -> (d0 + 5, d1 * 4 - s0, d0 * 2, 0, -d0)>} : () -> ()
"x.op"() {a = affine_map<(i, j)[n] -> (2 + i + 3, 4 * j - n, (i * 6) floordiv 3, j mod 1, -i)>} : () -> ()
// CHECK: "x.op"() {a = affine_set<(d0)[s0] : (d0 - 2 >= 0, -d0 + s0 >= 0, d0 mod 2 == 0)>} : () -> ()
"x.op"() {a = affine_set<(i)[n] : (i >= 2, i <= n, i mod 2 == 0)>} : () -> ()

// Distinct attributes are renumbered; other dialects pass through.
// CHECK: "x.op"() {a = [distinct[0]<1 : i64>, distinct[1]<>, distinct[0]<1 : i64>]} : () -> ()
"x.op"() {a = [distinct[7]<1>, distinct[3]<>, distinct[7]<1>]} : () -> ()
// CHECK: "x.op"() {a = [#shop.tag, #shop.price<12, {"}"}> : i32]} : () -> ()
"x.op"() {a = [#shop.tag, #shop.price<12, {"}"}> : i32]} : () -> ()

// Another dialect's properties may be any attribute, and a signature may be an alias.
// CHECK: "x.op"() <[1, 2]> : () -> i1
!signature = () -> i1
"x.op"() <[1, 2]> : !signature

// Elements of one bit are booleans, and a dialect's attribute has one spelling.
// CHECK: "x.op"() {a = [dense<[false, true]> : tensor<2xui1>, #x<left-to-right>, !x<_hidden>]} : () -> ()
"x.op"() {a = [dense<[0, 1]> : tensor<2xui1>, #x.left-to-right, !x._hidden]} : () -> ()
