"""What older builds of mlir-opt print is read as mlir-opt 22 prints the same program."""

import shutil

import pytest
from reference import run_each

import linopt

FUNCTION = """
!t = tensor<4x?xf32>
!s = tensor<4x4xf32>
func.func @f(%n: index, %x: f32, %t: !t, %s: !s, %p: tensor<4x2x2xf32>) {{
  %0 = {}
  return
}}
"""
MATMUL = "ins(%s, %s : !s, !s) outs(%s : !s) -> !s"
PACK = "pack %s inner_dims_pos = [1] inner_tiles = [2] into %p : !s -> tensor<4x2x2xf32>"
EXPAND = "tensor.expand_shape %s [[0], [1, 2]] {} : !s into tensor<4x2x2xf32>"
MAP = "linalg.map ins(%t : !t) outs(%t : !t) (%a: f32{}) {{ linalg.yield %x : f32 }}"

UNCHANGED = [
    "tensor.extract_slice %t[1, %n] [2, %n] [1, %n] : !t to tensor<2x?xf32>",
    "tensor.insert_slice %s into %t[0, %n] [4, 4] [1, 1] : !s into !t",
    "tensor.pad %s low[0, %n] high[0, 1] {^b(%i: index, %j: index): tensor.yield %x : f32}"
    " : !s to !t",
    "linalg.fill ins(%x : f32) outs(%t : !t) -> !t",
    f"linalg.matmul {MATMUL}",
    """linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
        iterator_types = ["parallel", "parallel"]} outs(%t : !t) {
      ^b(%old: f32): linalg.yield %x : f32
    } -> !t""",
]
CHANGED = [
    ((15,), "linalg.init_tensor [4, %n] : !t", "tensor.empty(%n) : !t"),
    ((15,), "math.abs %x : f32", "math.absf %x : f32"),
    ((15, 16), "arith.maxf %x, %x : f32", "arith.maximumf %x, %x : f32"),
    ((15, 16), EXPAND.format(""), EXPAND.format("output_shape [4, 2, 2]")),
    (
        (15, 16),
        f"linalg.matmul_unsigned {MATMUL}",
        f"linalg.matmul {{cast = #linalg.type_fn<cast_unsigned>}} {MATMUL}",
    ),
    (
        (16, 19),
        f"linalg.matmul_transpose_b {MATMUL}",
        "linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>,"
        f"affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>] {MATMUL}",
    ),
    (
        (15, 16, 19),
        f"linalg.elemwise_binary {{fun = #linalg.binary_fn<mul>}} {MATMUL}",
        f"linalg.elementwise kind=#linalg.elementwise_kind<mul> {MATMUL}",
    ),
    ((16, 19), f"tensor.{PACK}", f"linalg.{PACK}"),
    ((16, 19), MAP.format(""), MAP.format(", %b: f32")),
]


@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic"]], ids=["custom", "generic"])
@pytest.mark.parametrize("release", [15, 16, 19])
def test_older_output_is_read(release, flags):
    tool = f"mlir-opt-{release}"
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    pairs = [(op, op) for op in UNCHANGED]
    pairs += [(then, now) for releases, then, now in CHANGED if release in releases]
    older = run_each([FUNCTION.format(then) for then, _ in pairs], *flags, tool=tool)
    current = run_each([FUNCTION.format(now) for _, now in pairs])
    for printed, expected in zip(older, current):
        assert f"{linopt.parse(printed.output)}\n" == expected.output
