// RUN: linopt %s --canonicalize=region-simplify=aggressive --split-input-file | filecheck %s

func.func private @use(i32, i32)
func.func @differing_operands(%c: i1, %a: i32, %b: i32) {
  cf.cond_br %c, ^left, ^right
^left:
  call @use(%a, %a) : (i32, i32) -> ()
  return
^right:
  call @use(%b, %b) : (i32, i32) -> ()
  return
}
// CHECK: func.func private @use(i32, i32)
// CHECK-NEXT: func.func @differing_operands(%arg0: i1, %arg1: i32, %arg2: i32) {
// CHECK-NEXT: %0 = arith.select %arg0, %arg1, %arg2 : i32
// CHECK-NEXT: call @use(%0, %0) : (i32, i32) -> ()
// CHECK-NEXT: return

// -----

func.func @different_ops(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^left(%a : i32), ^right
^left(%x: i32):
  %0 = arith.addi %x, %b : i32
  return %0 : i32
^right:
  %1 = arith.muli %a, %b : i32
  return %1 : i32
}
// CHECK: func.func @different_ops(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 {
// CHECK-NEXT: cf.cond_br %arg0, ^bb1, ^bb2
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: %0 = arith.addi %arg1, %arg2 : i32
// CHECK-NEXT: return %0 : i32
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: %1 = arith.muli %arg1, %arg2 : i32
// CHECK-NEXT: return %1 : i32

// -----

func.func private @more(i32) -> i1
func.func @loops(%c: i1, %a: i32, %b: i32) {
  cf.cond_br %c, ^left, ^right
^left:
  %0 = call @more(%a) : (i32) -> i1
  cf.cond_br %0, ^left, ^exit
^right:
  %1 = call @more(%b) : (i32) -> i1
  cf.cond_br %1, ^left, ^exit
^exit:
  return
}
// CHECK: func.func private @more(i32) -> i1
// CHECK-NEXT: func.func @loops(%arg0: i1, %arg1: i32, %arg2: i32) {
// CHECK-NEXT: cf.cond_br %arg0, ^bb1(%arg1 : i32), ^bb1(%arg2 : i32)
// CHECK-NEXT: ^bb1(%0: i32):
// CHECK-NEXT: %1 = call @more(%0) : (i32) -> i1
// CHECK-NEXT: cf.cond_br %1, ^bb1(%arg1 : i32), ^bb2
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: return

// -----
// Another dialect's branch can be redirected, but not given more operands.
func.func @foreign_branches(%a: i32, %b: i32) {
  "x.choose"()[^left, ^right] : () -> ()
^left:
  "x.choose"()[^first, ^second] : () -> ()
^right:
  "x.choose"()[^first, ^second] : () -> ()
^first:
  "x.use"(%a) : (i32) -> ()
  return
^second:
  "x.use"(%b) : (i32) -> ()
  return
}
// CHECK-LABEL: @foreign_branches
// CHECK-NEXT: "x.choose"()[^bb1, ^bb1]
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: "x.choose"()[^bb2, ^bb3]

// -----
func.func @dead_cycle_in_graph() {
  "x.graph"() ({
    %0 = arith.negf %1 : f32
    %1 = math.sqrt %0 : f32
    "x.end"() : () -> ()
  }) : () -> ()
  return
}
// CHECK-LABEL: @dead_cycle_in_graph
// CHECK-NEXT: "x.graph"
// CHECK-NEXT: "x.end"
