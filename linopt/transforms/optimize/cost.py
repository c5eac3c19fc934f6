"""The cost model: bytes moved, scalar work and kernels, in one unit.

One unit is the time to move a byte, which is also about one lane of a simple vector operation.
docs/passes/linalg-optimize.md explains the figures.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import prod

from linopt.dialects.linalg.structured import Structured, is_structured
from linopt.ir.affine_map import AffineMap
from linopt.ir.core import Operation, Value
from linopt.ir.effects import is_pure
from linopt.ir.elements import storage_size
from linopt.ir.opdef import Trait
from linopt.ir.types import DYNAMIC, INDEX, Type
from linopt.transforms.fusion.policy import is_library_call, is_serial

ASSUMED_SIZE = 128
"""Stands for a dynamic size."""
KERNEL = 256
"""Allocating a result and entering a loop nest."""
LARGE = 1 << 14
"""The iterations from which the shape of an inner loop matters."""
UNCACHED = 1 << 18
"""The iterations from which operands are taken not to fit in the cache."""
SHORT_SUM = 32
"""Back ends unroll a sum of fewer terms, and then vectorise across its rows."""
SLOW_OP = 8
LIBRARY_CALL = 40
HIDDEN_WORK = 4
"""The work per element that hides behind a kernel's memory accesses."""
SERIAL_WORK = 16
"""The work per element above which losing vector instructions costs more than a round trip."""

_FREE = frozenset({"linalg.index", "arith.index_cast", "arith.index_castui", "arith.bitcast"})
_SLOW = frozenset(
    {"math.sqrt", "math.rsqrt", "math.fpowi", "math.ipowi", "tensor.extract", "memref.load"}
    | {"cf.assert", "complex.mul"}
)
_OTHER_KERNELS = frozenset(
    {"tensor.pad", "tensor.concat", "tensor.generate", "tensor.insert_slice"}
)


def is_kernel(op: Operation) -> bool:
    """Whether `op` loops over the elements of a tensor or buffer."""
    if op.opdef.dialect in ("linalg", "tm_tensor"):
        return any(operand.type.is_tensor or operand.type.is_memref for operand in op.operands)
    return op.name in _OTHER_KERNELS


def point_count(sizes: Iterable[int]) -> int:
    return prod([ASSUMED_SIZE if size == DYNAMIC else size for size in sizes])


def byte_count(type: Type) -> int:
    """The size of a tensor or buffer; 0 for a scalar, which lives in a register."""
    if not (type.is_tensor or type.is_memref):
        return 0
    return point_count(type.shape) * storage_size(type.element)


def weight(op: Operation) -> int:
    """The work of running one scalar op once."""
    name = op.name
    if op.regions:
        return SLOW_OP + sum(weight(inner) for inner in op.walk()[1:] if not inner.regions)
    if name in _FREE or op.opdef.constant is not None or op.opdef.traits & Trait.TERMINATOR:
        return 0
    if op.opdef.dialect == "arith" and all(x.constant is not None for x in op.operands):
        return 0  # An inexact conversion, which only the back end folds.
    if name == "math.fpowi" and op.operands[1].constant is not None:
        return 2  # Back ends expand it into multiplications.
    if name in _SLOW or "div" in name or ".rem" in name:
        return SLOW_OP
    if any(operand.type is INDEX for operand in op.operands) and op.opdef.dialect != "func":
        return 0  # Address arithmetic folds into the loops.
    if is_library_call(op):
        return LIBRARY_CALL
    return 1 if op.opdef.dialect in ("math", "arith", "index", "affine", "complex") else SLOW_OP


def body_work(op: Operation) -> int:
    """The work of one iteration of a structured op."""
    return sum(map(weight, op.body))


def calls_library(op: Operation) -> bool:
    return LIBRARY_CALL in map(weight, op.body)


def iterations(op: Operation) -> int:
    return point_count(Structured(op).known_loop_sizes())


def work(kernel: Operation) -> int:
    return iterations(kernel) * body_work(kernel) if is_structured(kernel.opdef) else 0


def tensors_read(kernel: Operation) -> list[Value]:
    """The distinct tensors and buffers that a kernel reads, through its body too."""
    operands = kernel.operands
    if is_structured(kernel.opdef):
        view = Structured(kernel)
        operands = [value for at, value in enumerate(operands) if view.reads(at)]
    captured = [value for inner in kernel.walk()[1:] for value in inner.operands]
    values = dict.fromkeys(operands + captured)
    return [value for value in values if value.type.is_tensor or value.type.is_memref]


def traffic(kernel: Operation) -> int:
    """The bytes that a kernel reads and writes, taking each tensor once."""
    written = Structured(kernel).inits if is_structured(kernel.opdef) else kernel.results
    read = [value for value in tensors_read(kernel) if value not in written]
    return sum(byte_count(value.type) for value in read + written)


def worth_storing(work: int, repeats: int, values: Iterable[Value]) -> bool:
    """Whether to store scalar `values`, rather than do their `work` `repeats` times over."""
    round_trip = 2 * sum(storage_size(value.type) for value in values)
    return work > HIDDEN_WORK and work * (repeats - 1) > round_trip


def is_large(view: Structured) -> bool:
    """Whether the op is known to run so long that only the speed of its inner loop counts."""
    sizes = view.known_loop_sizes()
    return DYNAMIC not in sizes and prod(sizes) >= LARGE


def strided_count(maps: Iterable[AffineMap]) -> int:
    """How many of these maps take an operand of full size across its rows in the inner loop."""
    return sum(
        map_.is_permutation and map_.dim_positions[-1:] != (map_.dim_count - 1,) for map_ in maps
    )


def needs_vectors(view: Structured) -> bool:
    """Whether the op vectorises now, and would be much slower inside a serial loop."""
    if is_serial(view) or iterations(view.op) < LARGE or not is_pure(view.op):
        return False
    return body_work(view.op) > SERIAL_WORK and not calls_library(view.op)
