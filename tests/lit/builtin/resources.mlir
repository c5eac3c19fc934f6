// RUN: linopt %s | filecheck %s
// RUN: linopt %s --mlir-elide-elementsattrs-if-larger=2 | filecheck %s --check-prefix=ELEMENTS
// RUN: linopt %s --mlir-elide-resource-strings-if-larger=20 | filecheck %s --check-prefix=STRINGS

// Resources print in order of use and in upper case; an unused one is dropped.
"x.op"() {
  bias = dense_resource<bias> : tensor<1xi32>,
  lost = dense_resource<__elided__> : tensor<2xf32>,
  table = dense<[1, 2, 3]> : tensor<3xi8>,
  weights = dense_resource<weights> : tensor<3xi32>
} : () -> ()
{-#
  dialect_resources: {
    builtin: {
      unused: "0x0100000007",
      weights: "0x040000000a0000000b0000000c000000",
      bias: "0x0400000009000000"
    }
  }
#-}

// CHECK: module {
// CHECK: "x.op"() {bias = dense_resource<bias> : tensor<1xi32>, lost = dense_resource<__elided__> : tensor<2xf32>, table = dense<[1, 2, 3]> : tensor<3xi8>, weights = dense_resource<weights> : tensor<3xi32>} : () -> ()
// CHECK: }
// CHECK: {-#
// CHECK: dialect_resources: {
// CHECK: builtin: {
// CHECK: bias: "0x0400000009000000",
// CHECK: weights: "0x040000000A0000000B0000000C000000"
// CHECK: }
// CHECK: }
// CHECK: #-}

// ELEMENTS: module {
// ELEMENTS: "x.op"() {bias = dense_resource<bias> : tensor<1xi32>, lost = dense_resource<__elided__> : tensor<2xf32>, table = dense_resource<__elided__> : tensor<3xi8>, weights = dense_resource<weights> : tensor<3xi32>} : () -> ()
// ELEMENTS: }
// ELEMENTS: {-#
// ELEMENTS: dialect_resources: {
// ELEMENTS: builtin: {
// ELEMENTS: bias: "0x0400000009000000",
// ELEMENTS: weights: "0x040000000A0000000B0000000C000000"
// ELEMENTS: }
// ELEMENTS: }
// ELEMENTS: #-}
// ELEMENTS-NOT: 0x

// STRINGS: module {
// STRINGS: "x.op"() {bias = dense_resource<bias> : tensor<1xi32>, lost = dense_resource<__elided__> : tensor<2xf32>, table = dense<[1, 2, 3]> : tensor<3xi8>, weights = dense_resource<weights> : tensor<3xi32>} : () -> ()
// STRINGS: }
// STRINGS: {-#
// STRINGS: dialect_resources: {
// STRINGS: builtin: {
// STRINGS: bias: "0x0400000009000000"
// STRINGS: }
// STRINGS: }
// STRINGS: #-}
// STRINGS-NOT: 0x
