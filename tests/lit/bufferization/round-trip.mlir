// RUN: linopt %s --split-input-file | filecheck %s
// RUN: linopt %s --split-input-file --mlir-print-op-generic | linopt --split-input-file | filecheck %s

// CHECK-LABEL: @every_op
// CHECK-NEXT: %0 = bufferization.alloc_tensor(%arg2) size_hint=%arg2 {memory_space = 1 : i64} : tensor<?x4xf32>
// CHECK-NEXT: %1 = bufferization.alloc_tensor() copy(%arg0) : tensor<?x4xf32>
// CHECK-NEXT: %2 = bufferization.clone %arg1 : memref<?x4xf32> to memref<?x4xf32>
// CHECK-NEXT: %3 = bufferization.to_tensor %arg1 restrict writable {a} : memref<?x4xf32> to tensor<?x4xf32>
// CHECK-NEXT: %4 = bufferization.to_buffer %arg0 read_only : tensor<?x4xf32> to memref<?x4xf32, strided<[?, ?], offset: ?>, 1>
// CHECK-NEXT: %5 = bufferization.materialize_in_destination %arg0 in %0 : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
// CHECK-NEXT: bufferization.materialize_in_destination %arg0 in restrict writable %arg1 : (tensor<?x4xf32>, memref<?x4xf32>) -> ()
// CHECK-NEXT: bufferization.dealloc_tensor %1 : tensor<?x4xf32>
// CHECK-NEXT: %6:2 = bufferization.dealloc (%arg1, %2 : memref<?x4xf32>, memref<?x4xf32>) if (%arg3, %arg3) retain (%arg1, %arg1 : memref<?x4xf32>, memref<?x4xf32>)
// CHECK-NEXT: %7 = bufferization.dealloc retain (%arg1 : memref<?x4xf32>)
// CHECK-NEXT: bufferization.dealloc
// CHECK-NEXT: return
func.func @every_op(%t: tensor<?x4xf32>, %m: memref<?x4xf32>, %n: index, %c: i1) {
  %0 = bufferization.alloc_tensor(%n) size_hint=%n {memory_space = 1 : i64} : tensor<?x4xf32>
  %1 = bufferization.alloc_tensor() copy(%t) : tensor<?x4xf32>
  %2 = bufferization.clone %m : memref<?x4xf32> to memref<?x4xf32>
  %3 = bufferization.to_tensor %m restrict writable {a} : memref<?x4xf32> to tensor<?x4xf32>
  %4 = bufferization.to_buffer %t read_only : tensor<?x4xf32> to memref<?x4xf32, strided<[?, ?], offset: ?>, 1>
  %5 = bufferization.materialize_in_destination %t in %0 : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  bufferization.materialize_in_destination %t in restrict writable %m : (tensor<?x4xf32>, memref<?x4xf32>) -> ()
  bufferization.dealloc_tensor %1 : tensor<?x4xf32>
  %6:2 = bufferization.dealloc (%m, %2 : memref<?x4xf32>, memref<?x4xf32>) if (%c, %c) retain (%m, %m : memref<?x4xf32>, memref<?x4xf32>)
  %7 = bufferization.dealloc retain (%m : memref<?x4xf32>)
  bufferization.dealloc
  return
}
