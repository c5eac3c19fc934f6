// RUN: linopt %s --mlir-print-debuginfo | filecheck %s
// RUN: linopt %s --mlir-print-debuginfo --mlir-print-local-scope | filecheck %s --check-prefix=LOCAL

// Aliases that an argument needs come before the IR, and the others after it.
#layer = loc("net.py":12:4)
module {
  func.func @f(%x: f32 loc("x"(#layer))) {
    "x.op"() : () -> () loc(callsite("relu" at #layer))
    "x.op"() : () -> () loc(fused<"cse">[#layer, unknown, "net.py":3:1 to :9, #layer])
    "x.op"() : () -> () loc("net.py":3:1 to 4:2)
    return loc(#later)
  } loc(#layer)
} loc(unknown)
#later = loc("net.py":20:0)

// CHECK: #loc1 = loc("net.py":12:4)
// CHECK: #loc6 = loc("x"(#loc1))
// CHECK: module {
// CHECK: func.func @f(%arg0: f32 loc("x"(#loc1))) {
// CHECK: "x.op"() : () -> () loc(#loc7)
// CHECK: "x.op"() : () -> () loc(#loc8)
// CHECK: "x.op"() : () -> () loc(#loc4)
// CHECK: return loc(#loc5)
// CHECK: } loc(#loc1)
// CHECK: } loc(#loc)
// CHECK: #loc = loc(unknown)
// CHECK: #loc2 = loc("relu")
// CHECK: #loc3 = loc("net.py":3:1 to :9)
// CHECK: #loc4 = loc("net.py":3:1 to 4:2)
// CHECK: #loc5 = loc("net.py":20:0)
// CHECK: #loc7 = loc(callsite(#loc2 at #loc1))
// CHECK: #loc8 = loc(fused<"cse">[#loc1, #loc3])

// LOCAL: module {
// LOCAL: func.func @f(%arg0: f32 loc("x"("net.py":12:4))) {
// LOCAL: "x.op"() : () -> () loc(callsite("relu" at "net.py":12:4))
// LOCAL: "x.op"() : () -> () loc(fused<"cse">["net.py":12:4, "net.py":3:1 to :9])
// LOCAL: "x.op"() : () -> () loc("net.py":3:1 to 4:2)
// LOCAL: return loc("net.py":20:0)
// LOCAL: } loc("net.py":12:4)
// LOCAL: } loc(unknown)
