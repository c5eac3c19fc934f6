// RUN: linopt %s | filecheck %s
// RUN: linopt %s --mlir-print-op-generic | linopt | filecheck %s

// CHECK-LABEL: @constants
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT: %c4 = arith.constant 4 : index
// CHECK-NEXT: %cst = arith.constant dense<1> : tensor<2xui8>
// CHECK-NEXT: %cst_0 = complex.constant [1.000000e+00, 0.000000e+00] : complex<f64>
// CHECK-NEXT: %idx-3 = index.constant {note} -3
// CHECK-NEXT: %false = index.bool.constant false
// CHECK-NEXT: %0 = ub.poison : f32
// CHECK-NEXT: ub.unreachable {z = #complex.number<:f32 1.500000e+00, -2.000000e+00> : complex<f32>}
func.func @constants() {
  %0 = arith.constant 1 : i1
  %1 = arith.constant 255 : i8
  %2 = arith.constant 4 : index
  %3 = arith.constant dense<[1, 1]> : tensor<2xui8>
  %4 = complex.constant [1.0, 0.0] : complex<f64>
  %5 = index.constant {note} -3
  %6 = index.bool.constant false
  %7 = ub.poison <#ub.poison> : f32
  ub.unreachable {z = #complex.number<:f32 1.5, -2.0>}
}

// CHECK-LABEL: @clauses
// CHECK-NEXT: arith.addi %arg0, %arg0 overflow<nsw, nuw> : i32
// CHECK-NEXT: arith.shrsi %arg0, %arg0 exact {note} : i32
// CHECK-NEXT: arith.addf %arg1, %arg1 : f32
// CHECK-NEXT: arith.truncf %arg1 upward fastmath<none> : f32 to f16
// CHECK-NEXT: arith.cmpf une, %arg1, %arg1 fastmath<nnan,ninf> : f32
// CHECK-NEXT: math.isnan %arg1 {fastmath = #arith.fastmath<nsz>} : f32
func.func @clauses(%n: i32, %x: f32) {
  %0 = arith.addi %n, %n overflow<nuw,nsw> : i32
  %1 = arith.shrsi %n, %n exact {note} : i32
  %2 = arith.addf %x, %x fastmath<none> : f32
  %3 = arith.truncf %x upward fastmath<none> : f32 to f16
  %4 = arith.cmpf "une", %x, %x fastmath<ninf, nnan> : f32
  %5 = math.isnan %x {fastmath = #arith.fastmath<nsz>} : f32
  return
}

// CHECK-LABEL: @shapes_of_syntax
// CHECK-NEXT: %sum, %overflow = arith.addui_extended %arg0, %arg0 : i32, i1
// CHECK-NEXT: %low, %high = arith.mulsi_extended %arg0, %arg0 : i32
// CHECK-NEXT: %sin, %cos = math.sincos %arg1 : f32
// CHECK-NEXT: arith.select %overflow, %arg2, %arg2 : vector<2xi1>
// CHECK-NEXT: arith.select %arg2, %arg2, %arg2 : vector<2xi1>, vector<2xi1>
// CHECK-NEXT: arith.scaling_extf %arg1, %arg1 : f32, f32 to f64
// CHECK-NEXT: math.clampf %arg1 to [%sin, %cos] : f32
// CHECK-NEXT: %4 = complex.create %sin, %cos : complex<f32>
// CHECK-NEXT: complex.powi %4, %arg0 : complex<f32>, i32
// CHECK-NEXT: complex.abs %4 : complex<f32>
// CHECK-NEXT: %7 = index.sizeof
// CHECK-NEXT: %8 = index.ceildivs %7, %7
// CHECK-NEXT: index.cmp ule(%7, %8)
func.func @shapes_of_syntax(%n: i32, %x: f32, %v: vector<2xi1>) {
  %a:2 = arith.addui_extended %n, %n : i32, i1
  %m:2 = arith.mulsi_extended %n, %n : i32
  %s:2 = math.sincos %x : f32
  %0 = arith.select %a#1, %v, %v : vector<2xi1>
  %1 = arith.select %v, %v, %v : vector<2xi1>, vector<2xi1>
  %2 = arith.scaling_extf %x, %x : f32, f32 to f64
  %3 = math.clampf %x to [%s#0, %s#1] : f32
  %4 = complex.create %s#0, %s#1 : complex<f32>
  %5 = complex.powi %4, %n : complex<f32>, i32
  %6 = complex.abs %4 : complex<f32>
  %7 = index.sizeof
  %8 = index.ceildivs %7, %7
  %9 = index.cmp ule(%7, %8)
  return
}
