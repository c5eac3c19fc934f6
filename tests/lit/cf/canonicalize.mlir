// RUN: linopt %s --canonicalize --split-input-file | filecheck %s
// RUN: linopt %s --mlir-print-op-generic --split-input-file | linopt --canonicalize --split-input-file | filecheck %s

func.func @constants(%a: i32, %b: i32) -> i32 {
  %true = arith.constant true
  %k = arith.constant -2 : i8
  cf.assert %true, "holds"
  cf.cond_br %true, ^one, ^exit(%b : i32)
^one:
  cf.switch %k : i8, [default: ^exit(%b : i32), -2: ^exit(%a : i32)]
^exit(%r: i32):
  return %r : i32
}
// CHECK: func.func @constants(%arg0: i32, %arg1: i32) -> i32 {
// CHECK-NEXT: return %arg0 : i32

// -----

func.func @same_successor(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^forward(%a : i32), ^exit(%b : i32)
^forward(%x: i32):
  cf.br ^exit(%x : i32)
^exit(%r: i32):
  return %r : i32
}
// CHECK: func.func @same_successor(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 {
// CHECK-NEXT: %0 = arith.select %arg0, %arg1, %arg2 : i32
// CHECK-NEXT: return %0 : i32

// -----

func.func private @use(i1)
func.func @known_condition(%c: i1, %d: i1) {
  cf.cond_br %c weights([3, 1]), ^yes(%c : i1), ^exit
^yes(%x: i1):
  call @use(%x) : (i1) -> ()
  cf.cond_br %c, ^again, ^exit
^again:
  call @use(%d) : (i1) -> ()
  cf.cond_br %d, ^never, ^exit
^never:
  ub.unreachable
^exit:
  return
}
// CHECK: func.func private @use(i1)
// CHECK-NEXT: func.func @known_condition(%arg0: i1, %arg1: i1) {
// CHECK-NEXT: cf.cond_br %arg0 weights([3, 1]), ^bb1(%arg0 : i1), ^bb2
// CHECK-NEXT: ^bb1(%0: i1):
// CHECK-NEXT: call @use(%0) : (i1) -> ()
// CHECK-NEXT: call @use(%arg1) : (i1) -> ()
// CHECK-NEXT: cf.br ^bb2
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: return

// -----

func.func private @use(i8)
func.func @repeated_switch(%k: i8, %a: i8, %b: i8) {
  cf.switch %k : i8, [default: ^rest, -1: ^case, 2: ^rest, 3: ^exit(%k : i8)]
^case:
  call @use(%a) : (i8) -> ()
  cf.switch %k : i8, [default: ^exit(%a : i8), -1: ^exit(%b : i8)]
^rest:
  call @use(%b) : (i8) -> ()
  cf.switch %k : i8, [default: ^exit(%a : i8), 3: ^exit(%b : i8), 4: ^exit(%k : i8)]
^exit(%r: i8):
  call @use(%r) : (i8) -> ()
  return
}
// CHECK: func.func private @use(i8)
// CHECK-NEXT: func.func @repeated_switch(%arg0: i8, %arg1: i8, %arg2: i8) {
// CHECK-NEXT: cf.switch %arg0 : i8, [
// CHECK-NEXT: default: ^bb2,
// CHECK-NEXT: 255: ^bb1,
// CHECK-NEXT: 3: ^bb3(%arg0 : i8)
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: call @use(%arg1) : (i8) -> ()
// CHECK-NEXT: cf.br ^bb3(%arg2 : i8)
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: call @use(%arg2) : (i8) -> ()
// CHECK-NEXT: cf.switch %arg0 : i8, [
// CHECK-NEXT: default: ^bb3(%arg1 : i8),
// CHECK-NEXT: 4: ^bb3(%arg0 : i8)
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb3(%0: i8):
// CHECK-NEXT: call @use(%0) : (i8) -> ()
// CHECK-NEXT: return

// -----

func.func private @more() -> i1
func.func @dead_cycle(%a: i32) {
  cf.br ^loop(%a : i32)
^loop(%x: i32):
  %y = arith.addi %x, %a : i32
  %c = call @more() : () -> i1
  cf.cond_br %c, ^loop(%y : i32), ^exit
^exit:
  return
}
// CHECK: func.func private @more() -> i1
// CHECK-NEXT: func.func @dead_cycle(%arg0: i32) {
// CHECK-NEXT: cf.br ^bb1
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: %0 = call @more() : () -> i1
// CHECK-NEXT: cf.cond_br %0, ^bb1, ^bb2
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: return

// -----

func.func @endless(%c: i1) {
  cf.cond_br %c, ^a, ^exit
^a:
  cf.br ^b
^b:
  cf.br ^a
^exit:
  return
}
// CHECK: func.func @endless(%arg0: i1) {
// CHECK-NEXT: cf.cond_br %arg0, ^bb1, ^bb2
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: cf.br ^bb1
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: return

// -----

func.func private @callee(i32) -> i32
func.func @known_callee(%a: i32) -> i32 {
  %f = constant @callee : (i32) -> i32
  %r = call_indirect %f(%a) : (i32) -> i32
  return %r : i32
}
// CHECK: func.func private @callee(i32) -> i32
// CHECK-NEXT: func.func @known_callee(%arg0: i32) -> i32 {
// CHECK-NEXT: %0 = call @callee(%arg0) : (i32) -> i32
// CHECK-NEXT: return %0 : i32
