"""Evaluates one op on constants, for passes that fold whole kernels."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from linopt.interpreter.constants import array_of, attribute_of
from linopt.interpreter.errors import ExecutionError
from linopt.interpreter.machine import OP_WORK, Machine
from linopt.interpreter.numbers import is_integer
from linopt.interpreter.values import Data, pruned
from linopt.ir.core import Operation
from linopt.ir.interned import Attribute

_BUDGET = 100_000 * OP_WORK
_EXACT = {
    "math": {
        "absf", "absi", "ceil", "clampf", "copysign", "ctlz", "ctpop", "cttz", "floor", "fma",
        "ipowi", "isfinite", "isinf", "isnan", "isnormal", "round", "roundeven", "rsqrt", "sqrt",
        "trunc",
    },
    "complex": {
        "add", "bitcast", "conj", "constant", "create", "eq", "im", "neg", "neq", "re", "sub",
    },
}  # fmt: skip
"""In these dialects, the ops whose results do not depend on a math library. MLIR lowers `rsqrt`
to a square root and a division, which is also how the interpreter computes it."""


def _is_exact(op: Operation) -> bool:
    dialect, _, name = op.name.partition(".")
    if op.name == "math.rsqrt" and op.result.type.element.width < 32:
        return False
    if dialect in _EXACT:
        return name in _EXACT[dialect]
    return op.name not in ("linalg.softmax", "tm_tensor.attention", "func.call")


def evaluate_op(op: Operation, operands: Sequence[Attribute | None]) -> list[Attribute] | None:
    """The results of `op`, bit for bit as compiled code would give them, or else None.

    An operand of None is uninitialised. Values that the op's regions capture must be constants.
    """
    inside = op.walk()
    types = op.operand_types + op.result_types
    if not all(map(_is_exact, inside)) or any(x.is_memref or not x.is_static for x in types):
        return None
    local = {
        x for y in inside for region in y.regions for block in region.blocks for x in block.args
    }
    local.update(result for inner in inside for result in inner.results)
    captured = {x: x.constant for inner in inside[1:] for x in inner.operands if x not in local}
    if None in captured.values():
        return None
    machine = Machine(in_order=True, budget=_BUDGET)
    try:
        with np.errstate(all="ignore"):
            given = [
                machine.undefined(op, "uninitialised", value.type.shape, value.type.element)
                if attr is None
                else Data(array_of(attr, value.type))
                for value, attr in (*captured.items(), *zip(op.operands, operands))
            ]
            machine.values.update(zip([*captured, *op.operands], given))
            results = machine.apply(op, given[len(captured) :])
            for data, type in zip(results, op.result_types):
                # The sign and payload of a computed NaN vary between processors.
                has_nan = not is_integer(type.element) and np.isnan(data.array).any()
                if has_nan or pruned(data.undefined) is not None:
                    return None
    except ExecutionError:
        return None
    return [attribute_of(data.array, type) for data, type in zip(results, op.result_types)]
