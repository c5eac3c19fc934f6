// RUN: linopt %s --cse --allow-unregistered-dialect --split-input-file | filecheck %s

func.func @operands_and_flags(%a: f32, %b: f32) -> (f32, f32, f32, f32, f32) {
  %0 = arith.addf %a, %b : f32
  %1 = arith.addf %b, %a : f32
  %2 = arith.addf %a, %b fastmath<fast> : f32
  %3 = arith.subf %0, %a : f32
  %4 = arith.subf %1, %a : f32
  %5 = arith.subf %a, %1 : f32
  %only_for_dead = arith.negf %a : f32
  %dead = arith.negf %only_for_dead : f32
  return %1, %2, %3, %4, %5 : f32, f32, f32, f32, f32
}
// CHECK: func.func @operands_and_flags(%arg0: f32, %arg1: f32) -> (f32, f32, f32, f32, f32) {
// CHECK-NEXT: %0 = arith.addf %arg0, %arg1 : f32
// CHECK-NEXT: %1 = arith.addf %arg0, %arg1 fastmath<fast> : f32
// CHECK-NEXT: %2 = arith.subf %0, %arg0 : f32
// CHECK-NEXT: %3 = arith.subf %arg0, %0 : f32
// CHECK-NEXT: %4 = arith.negf %arg0 : f32
// CHECK-NEXT: return %0, %1, %2, %2, %3 : f32, f32, f32, f32, f32

// -----

func.func @reads(%m: memref<f32>, %c: i1) {
  %0 = memref.load %m[] : memref<f32>
  %buffer = memref.alloc() : memref<f32>
  %another = memref.alloc() : memref<f32>
  %1 = memref.load %m[] : memref<f32>
  cf.assert %c, "holds"
  %2 = memref.load %m[] : memref<f32>
  scf.if %c {
    %3 = memref.load %m[] : memref<f32>
    memref.store %3, %buffer[] : memref<f32>
  }
  %4 = memref.load %m[] : memref<f32>
  "other.use"(%0, %1, %2, %4, %another) : (f32, f32, f32, f32, memref<f32>) -> ()
  %5 = memref.load %m[] : memref<f32>
  "other.use"(%5) : (f32) -> ()
  return
}
// CHECK: func.func @reads(%arg0: memref<f32>, %arg1: i1) {
// CHECK-NEXT: %0 = memref.load %arg0[] : memref<f32>
// CHECK-NEXT: %alloc = memref.alloc() : memref<f32>
// CHECK-NEXT: %alloc_0 = memref.alloc() : memref<f32>
// CHECK-NEXT: cf.assert %arg1, "holds"
// CHECK-NEXT: %1 = memref.load %arg0[] : memref<f32>
// CHECK-NEXT: scf.if %arg1 {
// CHECK-NEXT: %4 = memref.load %arg0[] : memref<f32>
// CHECK-NEXT: memref.store %4, %alloc[] : memref<f32>
// CHECK-NEXT: }
// CHECK-NEXT: %2 = memref.load %arg0[] : memref<f32>
// CHECK-NEXT: "other.use"(%0, %0, %1, %2, %alloc_0) : (f32, f32, f32, f32, memref<f32>) -> ()
// CHECK-NEXT: %3 = memref.load %arg0[] : memref<f32>
// CHECK-NEXT: "other.use"(%3) : (f32) -> ()
// CHECK-NEXT: return

// -----

func.func @regions(%t: tensor<4xf32>, %a: f32) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %0 = linalg.map ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) (%x: f32, %o: f32) {
    %y = arith.mulf %x, %a : f32
    linalg.yield %y : f32
  }
  %1 = linalg.map ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) (%x: f32, %o: f32) {
    %y = arith.mulf %x, %a : f32
    linalg.yield %y : f32
  }
  %2 = linalg.map ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) (%x: f32, %o: f32) {
    %y = arith.mulf %x, %x : f32
    linalg.yield %y : f32
  }
  return %0, %1, %2 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}
// CHECK: func.func @regions(%arg0: tensor<4xf32>, %arg1: f32) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
// CHECK-NEXT: %mapped = linalg.map ins(%arg0 : tensor<4xf32>) outs(%arg0 : tensor<4xf32>)
// CHECK-NEXT: (%in: f32, %init: f32) {
// CHECK-NEXT: %0 = arith.mulf %in, %arg1 : f32
// CHECK-NEXT: linalg.yield %0 : f32
// CHECK-NEXT: }
// CHECK-NEXT: %mapped_0 = linalg.map ins(%arg0 : tensor<4xf32>) outs(%arg0 : tensor<4xf32>)
// CHECK-NEXT: (%in: f32, %init: f32) {
// CHECK-NEXT: %0 = arith.mulf %in, %in : f32
// CHECK-NEXT: linalg.yield %0 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return %mapped, %mapped, %mapped_0 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>

// -----

func.func @dominance(%c: i1, %a: i32) -> i32 {
  %0 = arith.muli %a, %a : i32
  "other.region"() ({
    %inner = arith.muli %a, %a : i32
    "other.use"(%inner) : (i32) -> ()
  }) : () -> ()
  cf.cond_br %c, ^left, ^join(%0 : i32)
^left:
  %1 = arith.muli %a, %a : i32
  %2 = arith.addi %1, %a : i32
  cf.br ^join(%2 : i32)
^join(%x: i32):
  %3 = arith.addi %0, %a : i32
  %4 = arith.subi %3, %x : i32
  return %4 : i32
}
// CHECK: func.func @dominance(%arg0: i1, %arg1: i32) -> i32 {
// CHECK-NEXT: %0 = arith.muli %arg1, %arg1 : i32
// CHECK-NEXT: "other.region"() ({
// CHECK-NEXT: %5 = arith.muli %arg1, %arg1 : i32
// CHECK-NEXT: "other.use"(%5) : (i32) -> ()
// CHECK-NEXT: }) : () -> ()
// CHECK-NEXT: cf.cond_br %arg0, ^bb1, ^bb2(%0 : i32)
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: %1 = arith.addi %0, %arg1 : i32
// CHECK-NEXT: cf.br ^bb2(%1 : i32)
// CHECK-NEXT: ^bb2(%2: i32):
// CHECK-NEXT: %3 = arith.addi %0, %arg1 : i32
// CHECK-NEXT: %4 = arith.subi %3, %2 : i32
// CHECK-NEXT: return %4 : i32

// -----
func.func @swapped_inside_regions(%a: tensor<4xf32>, %k: f32) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = linalg.map ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) (%x: f32, %out: f32) {
    %y = arith.mulf %x, %k : f32
    linalg.yield %y : f32
  }
  %1 = linalg.map ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) (%x: f32, %out: f32) {
    %y = arith.mulf %k, %x : f32
    linalg.yield %y : f32
  }
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}
// CHECK-LABEL: @swapped_inside_regions
// CHECK: return %mapped, %mapped_0
