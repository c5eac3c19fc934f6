// RUN: linopt %s --split-input-file | filecheck %s

// The properties of an op that mlir-opt does not know use aliases, but add none.
// CHECK: #map = affine_map<(d0) -> (d0 * 2)>
// CHECK-NEXT: module {
// CHECK-NEXT: "x.op"() <{own = affine_map<(d0) -> (d0 * 3)>, shared = #map}>
"x.op"() <{own = affine_map<(i) -> (i * 3)>, shared = affine_map<(i) -> (i * 2)>}> : () -> ()
"x.op"() {shared = affine_map<(i) -> (i * 2)>} : () -> ()

// -----
// Those of MLIR's own dialects count as attributes, in order of name.
// CHECK: #map = affine_map<(d0) -> (d0 * 5)>
// CHECK-NEXT: #map1 = affine_map<(d0) -> (d0 * 4)>
// CHECK: "vector.op"() <{b = #map1}> {a = #map}
"vector.op"() <{b = affine_map<(i) -> (i * 4)>}> {a = affine_map<(i) -> (i * 5)>} : () -> ()

// -----
// Distinct attributes are numbered in the order of the printed file.
// CHECK: #distinct = distinct[0]<"tag">
// CHECK: {a = distinct[1]<>, b = #distinct}
"x.op"() {a = distinct[8]<>, b = distinct[9]<"tag">} : () -> ()
