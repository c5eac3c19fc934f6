// RUN: linopt %s --split-input-file --verify-diagnostics

func.func @no_else(%c: i1) {
  // expected-error @+1 {{must have an else block if defining values}}
  %0 = scf.if %c -> i1 {
    scf.yield %c : i1
  }
  return
}

// -----

func.func @wrong_yield(%n: index, %c: i1) {
  // expected-error @+1 {{0-th region iter_arg and 0-th yielded value have different type}}
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %c) -> i1 {
    scf.yield %i : index
  }
  return
}

// -----

func.func @no_condition() {
  // expected-error @+1 {{expects the 'before' region to terminate with 'scf.condition'}}
  scf.while : () -> () {
    scf.yield
  } do {
    scf.yield
  }
  return
}

// -----

func.func @repeated_case(%i: index) {
  // expected-error @+1 {{has duplicate case value: 1}}
  scf.index_switch %i
  case 1 { scf.yield }
  case 1 { scf.yield }
  default { scf.yield }
  return
}

// -----

func.func @branch_type(%i: index) {
  // expected-error @+1 {{type mismatch for bb argument #0 of successor #0}}
  cf.br ^next(%i : index)
^next(%x: i1):
  return
}
