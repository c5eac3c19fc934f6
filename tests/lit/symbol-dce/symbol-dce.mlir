// RUN: linopt %s --symbol-dce --allow-unregistered-dialect --split-input-file | filecheck %s

memref.global "private" @used : memref<f32>
memref.global "private" @used_by_dead : memref<f32>
func.func private @recursive() {
  %0 = memref.get_global @used_by_dead : memref<f32>
  call @recursive() : () -> ()
  return
}
func.func private @helper() {
  %0 = memref.get_global @used : memref<f32>
  return
}
func.func private @in_attribute()
func.func nested @unreachable()
func.func @main() attributes {hooks = [{first = @in_attribute}]} {
  call @helper() : () -> ()
  return
}
// CHECK: module {
// CHECK-NEXT: memref.global "private" @used : memref<f32>
// CHECK-NEXT: func.func private @helper() {
// CHECK-NEXT: %0 = memref.get_global @used : memref<f32>
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func private @in_attribute()
// CHECK-NEXT: func.func @main() attributes {hooks = [{first = @in_attribute}]} {
// CHECK-NEXT: call @helper() : () -> ()
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: }

// -----

module @open {
  func.func nested @named_from_outside()
  func.func nested @not_named()
  func.func @public() {
    return
  }
}
module @closed attributes {sym_visibility = "private"} {
  func.func @public() {
    return
  }
}
"other.user"() {target = @open::@named_from_outside} : () -> ()
// CHECK: module {
// CHECK-NEXT: module @open {
// CHECK-NEXT: func.func nested @named_from_outside()
// CHECK-NEXT: func.func @public() {
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: "other.user"() {target = @open::@named_from_outside} : () -> ()
// CHECK-NEXT: }

// -----
func.func private @layout()
func.func private @encoded() -> tensor<4xf32, @layout>
"x.keep"() {callee = @encoded} : () -> ()
// CHECK: func.func private @layout()
