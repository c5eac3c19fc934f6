"""Applies an op's scalar semantics to constant operands: scalars, splats and dense tensors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from linopt.ir.attributes import POISON, FloatAttr, IntegerAttr, scalar_from_bits
from linopt.ir.core import Operation
from linopt.ir.elements import Blob, DenseAttr, storage_size
from linopt.ir.interned import Attribute

Kernel = Callable[..., int | None]
"""Maps the bits of each operand, unsigned, to a number whose low bits are the result's. None
means that the op is not to be folded on these operands."""


def _bits(constant: Attribute | None) -> Sequence[int] | None:
    """Each element's bits; only one for a splat."""
    if isinstance(constant, IntegerAttr):
        return [constant.unsigned]
    if isinstance(constant, FloatAttr):
        return [constant.bits]
    if not isinstance(constant, DenseAttr):
        return None
    element = constant.type.element
    data, size, mask = constant.data.read(), storage_size(element), (1 << element.width) - 1
    starts = range(0, len(data), size)
    return [int.from_bytes(data[at : at + size], "little") & mask for at in starts]


def evaluate(op: Operation, kernel: Kernel, result: int = 0) -> Attribute | None:
    """The constant for one of the op's results. Poison in any operand gives poison."""
    constants = [operand.constant for operand in op.operands]
    if POISON in constants:
        return POISON
    type = op.results[result].type
    if None in constants or not type.is_static:
        return None
    columns = [bits for bits in map(_bits, constants) if bits is not None]
    if len(columns) < len(constants):
        return None
    if max(map(len, columns)) > 1:
        columns = [[*bits] * type.element_count if len(bits) == 1 else bits for bits in columns]
        kernel = cache(kernel)
    mask, size = (1 << type.element.width) - 1, storage_size(type.element)
    data = bytearray()
    for bits in map(kernel, *columns):
        if bits is None:
            return None
        if not type.is_shaped:
            return scalar_from_bits(bits, type)
        data += (bits & mask).to_bytes(size, "little")
    return DenseAttr(type, Blob(bytes(data)))
