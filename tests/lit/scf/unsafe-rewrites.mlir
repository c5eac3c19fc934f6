// RUN: linopt %s --canonicalize --split-input-file | filecheck %s

// The loop may end with a tensor of any size, so it cannot carry tensor<8xf32>.
// CHECK-LABEL: @shape_changes
// CHECK: scf.for {{.*}} -> (tensor<?xf32>)
func.func private @grow(tensor<?xf32>) -> tensor<?xf32>
func.func @shape_changes(%t: tensor<8xf32>, %lb: index, %n: index) -> tensor<?xf32> {
  %any = tensor.cast %t : tensor<8xf32> to tensor<?xf32>
  %0 = scf.for %i = %lb to %n step %n iter_args(%a = %any) -> tensor<?xf32> {
    %b = func.call @grow(%a) : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %b : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// -----

// Each result gets its own updates, all of them, whatever their order.
// CHECK-LABEL: @one_thread
// CHECK: %[[B:.*]] = tensor.insert_slice %arg2 into %arg1[0]
// CHECK: %[[A0:.*]] = tensor.insert_slice %arg2 into %arg0[0]
// CHECK: %[[A1:.*]] = tensor.insert_slice %arg2 into %[[A0]][4]
// CHECK: return %[[A1]], %[[B]]
func.func @one_thread(%a: tensor<8xf32>, %b: tensor<8xf32>, %s: tensor<2xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %0:2 = scf.forall (%i) in (1) shared_outs(%x = %a, %y = %b) -> (tensor<8xf32>, tensor<8xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %y[0] [2] [1] : tensor<2xf32> into tensor<8xf32>
      tensor.parallel_insert_slice %s into %x[0] [2] [1] : tensor<2xf32> into tensor<8xf32>
      tensor.parallel_insert_slice %s into %x[4] [2] [1] : tensor<2xf32> into tensor<8xf32>
    }
  }
  return %0#0, %0#1 : tensor<8xf32>, tensor<8xf32>
}
