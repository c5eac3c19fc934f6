"""Compiles a function with MLIR 22 and runs it on NumPy arrays."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from linopt.dialects.func import function_type
from linopt.interpreter.constants import attribute_of
from linopt.interpreter.functions import find_function, from_numpy
from linopt.ir.builder import Builder
from linopt.ir.types import INDEX, FloatType

TO_LLVM = [
    "--convert-linalg-to-loops", "--expand-strided-metadata", "--lower-affine",
    "--convert-scf-to-cf", "--arith-expand", "--convert-math-to-funcs", "--convert-math-to-llvm",
    "--convert-math-to-libm", "--convert-to-llvm", "--reconcile-unrealized-casts",
]  # fmt: skip
_BUFFERIZE = [
    "--convert-elementwise-to-linalg",
    "--one-shot-bufferize=bufferize-function-boundaries copy-before-write",
]


def needs(*tools):
    missing = [tool for tool in tools if shutil.which(tool) is None]
    return pytest.mark.skipif(bool(missing), reason=f"needs {' and '.join(missing)}")


def pipe(command, text):
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=120)
    if command[0] == "mlir-opt-22" and "PLEASE submit a bug report" in done.stderr:
        pytest.skip("mlir-opt crashes on this program")
    assert done.returncode == 0, f"{command[0]} failed: {done.stderr[:2000]}"
    return done.stdout


def run_lowered(text, *libraries):
    """What `@entry` prints."""
    runtime = Path(shutil.which("mlir-runner-22")).resolve().parents[1] / "lib"
    shared = ",".join(map(str, [runtime / "libmlir_c_runner_utils.so", *libraries]))
    runner = ["mlir-runner-22", "-e", "entry", "--entry-point-result=void"]
    return pipe([*runner, f"--shared-libs={shared}"], pipe(["mlir-opt-22", *TO_LLVM], text))


def _argument(name, array, type):
    static = type.with_shape(array.shape) if type.is_shaped else type
    value = attribute_of(from_numpy(array, type), static)
    if static is type:
        return f"{name} = arith.constant {value}"
    return f"{name}_s = arith.constant {value}\n{name} = tensor.cast {name}_s : {static} to {type}"


def _print_bits(name, type):
    """Code that prints the bits of each element, one to a line."""
    element, indices = type.element, [f"%i{dim}" for dim in range(type.rank)]
    lines = ["scf.execute_region {", "%c0 = index.constant 0", "%c1 = index.constant 1"]
    for dim, index in enumerate(indices):
        lines += [
            f"%d{dim} = index.constant {dim}",
            f"%n{dim} = tensor.dim {name}, %d{dim} : {type}",
            f"scf.for {index} = %c0 to %n{dim} step %c1 {{",
        ]
    steps = [f"tensor.extract {{}}[{', '.join(indices)}] : {type}"] * type.is_shaped
    if isinstance(element, FloatType):
        steps.append(f"arith.bitcast {{}} : {element} to i{element.width}")
    if element is INDEX:
        steps.append("arith.index_cast {} : index to i64")
    elif element.width < 64:
        steps.append(f"arith.extsi {{}} : i{element.width} to i64")
    for number, step in enumerate(steps):
        lines.append(f"%x{number} = {step.format(name)}")
        name = f"%x{number}"
    lines += [f"func.call @printI64({name}) : (i64) -> ()", "func.call @printNewline() : () -> ()"]
    return "\n".join([*lines, "}" * type.rank, "scf.yield }"])


def _reading_every_init(module):
    """MLIR's bufferization drops an init that the body ignores, even if it shows through."""
    module = module.clone()
    for op in module.walk("linalg.generic"):
        builder = Builder()
        builder.at_start(op.body)
        for argument in op.body.args:
            builder.value("builtin.unrealized_conversion_cast", [argument], argument.type)
    return module


def run_native(module, inputs, like):
    """The results of the module's function on tensors, as arrays shaped and typed as `like`."""
    function = find_function(module.op, None)
    signature = function_type(function)
    names = [f"%a{at}" for at in range(len(inputs))]
    results = [f"%r{at}" for at in range(len(like))]
    call = f"func.call @{function.string('sym_name')}({', '.join(names)}) : {signature}"
    harness = [
        "func.func private @printI64(i64)",
        "func.func private @printNewline()",
        "func.func @entry() {",
        *map(_argument, names, inputs, signature.inputs),
        f"{', '.join(results)} = {call}",
        *map(_print_bits, results, signature.results),
        "return } }",
    ]
    text = str(_reading_every_init(module)).rstrip().removesuffix("}") + "\n".join(harness)
    bits = np.array(run_lowered(pipe(["mlir-opt-22", *_BUFFERIZE], text)).split(), np.int64)
    assert bits.size == sum(array.size for array in like)
    parts = np.split(bits, np.cumsum([array.size for array in like]))
    return [
        (part != 0 if x.dtype == bool else part.astype(f"i{x.itemsize}").view(x.dtype)).reshape(
            x.shape
        )
        for part, x in zip(parts, like)
    ]
