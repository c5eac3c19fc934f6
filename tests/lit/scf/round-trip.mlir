// RUN: linopt %s --split-input-file | filecheck %s
// RUN: linopt %s --split-input-file --mlir-print-op-generic | linopt --split-input-file | filecheck %s

func.func @sequential(%n: i32, %i: index, %c: i1) {
  %0 = scf.for unsigned %k = %n to %n step %n iter_args(%a = %c) -> i1 : i32 {
    scf.if %a {
    } else {
    } {tag}
    scf.yield %a : i1
  }
  %1 = scf.while (%a = %n) : (i32) -> index {
    scf.condition(%c) {tag} %i : index
  } do {
  ^bb0(%b: index):
    scf.yield %n : i32
  } attributes {tag}
  %2 = scf.execute_region -> i32 no_inline {
    cf.br ^next
  ^next:
    scf.yield %n : i32
  }
  scf.index_switch %i {tag}
  case -3 {
    scf.yield
  }
  default {
  }
  return
}
// CHECK: func.func @sequential(%arg0: i32, %arg1: index, %arg2: i1) {
// CHECK-NEXT: %0 = scf.for unsigned %arg3 = %arg0 to %arg0 step %arg0 iter_args(%arg4 = %arg2) -> (i1)  : i32 {
// CHECK-NEXT: scf.if %arg4 {
// CHECK-NEXT: } else {
// CHECK-NEXT: } {tag}
// CHECK-NEXT: scf.yield %arg4 : i1
// CHECK-NEXT: }
// CHECK-NEXT: %1 = scf.while (%arg3 = %arg0) : (i32) -> index {
// CHECK-NEXT: scf.condition(%arg2) {tag} %arg1 : index
// CHECK-NEXT: } do {
// CHECK-NEXT: ^bb0(%arg3: index):
// CHECK-NEXT: scf.yield %arg0 : i32
// CHECK-NEXT: } attributes {tag}
// CHECK-NEXT: %2 = scf.execute_region -> i32 no_inline {
// CHECK-NEXT: cf.br ^bb1
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: scf.yield %arg0 : i32
// CHECK-NEXT: }
// CHECK-NEXT: scf.index_switch %arg1 {tag}
// CHECK-NEXT: case -3 {
// CHECK-NEXT: scf.yield
// CHECK-NEXT: }
// CHECK-NEXT: default {
// CHECK-NEXT: }
// CHECK-NEXT: return

// -----

func.func @parallel(%n: index, %x: f32, %t: tensor<8xf32>, %s: tensor<2xf32>) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %b : f32
    }
  }
  %1 = scf.forall (%i, %j) = (0, %n) to (8, 4) step (2, 1) shared_outs(%o = %t) -> tensor<8xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
    }
  }
  scf.forall (%i) in (%n) {
  }
  return
}
// CHECK: func.func @parallel(%arg0: index, %arg1: f32, %arg2: tensor<8xf32>, %arg3: tensor<2xf32>) {
// CHECK-NEXT: %0 = scf.parallel (%arg4) = (%arg0) to (%arg0) step (%arg0) init (%arg1) -> f32 {
// CHECK-NEXT: scf.reduce(%arg1 : f32) {
// CHECK-NEXT: ^bb0(%arg5: f32, %arg6: f32):
// CHECK-NEXT: scf.reduce.return %arg6 : f32
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: %1 = scf.forall (%arg4, %arg5) = (0, %arg0) to (8, 4) step (2, 1) shared_outs(%arg6 = %arg2) -> (tensor<8xf32>) {
// CHECK-NEXT: scf.forall.in_parallel {
// CHECK-NEXT: tensor.parallel_insert_slice %arg3 into %arg6[%arg4] [2] [1] : tensor<2xf32> into tensor<8xf32>
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: scf.forall (%arg4) in (%arg0) {
// CHECK-NEXT: }
// CHECK-NEXT: return
