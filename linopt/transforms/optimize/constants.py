"""Runs kernels whose operands are all constants, and keeps the results as constants."""

from __future__ import annotations

from collections import Counter

from linopt.dialects.linalg.structured import Structured, is_structured
from linopt.ir.attributes import FloatAttr, IntegerAttr
from linopt.ir.core import Operation
from linopt.ir.elements import DenseAttr
from linopt.ir.interned import Attribute
from linopt.rewrite.greedy import Statistics
from linopt.rewrite.rewriter import Rewriter
from linopt.transforms.optimize import cost
from linopt.transforms.optimize.graph import VIEWS, is_compute_bound, is_generic, on_plain_tensors

_SMALL = 1 << 16
"""A constant of up to this many bytes may be larger than what it is computed from."""
_MOST_ITERATIONS = 1 << 22


def evaluate_constants(root: Operation, *, constant_limit: int = 1 << 20) -> Statistics:
    statistics: Statistics = Counter()
    rewriter = Rewriter()
    for op in root.walk():
        if op.block is None or not (op.name in VIEWS or cost.is_kernel(op)):
            continue
        if op.name == "linalg.fill":
            values = _starting_values(op, min(constant_limit, _SMALL))
        else:
            values = _evaluate(op, constant_limit)
        if values is None:
            continue
        rewriter.before(op)
        rewriter.loc = op.loc
        made = [rewriter.materialize(x, type) for x, type in zip(values, op.result_types)]
        if None not in made:
            rewriter.replace(op, list(filter(None, made)))
            statistics["kernels evaluated"] += 1
    return statistics


def _starting_values(fill: Operation, limit: int) -> list[Attribute] | None:
    """A small fill that only starts reductions is a splat. Back ends match on a matmul's fill."""
    value = fill.operands[0].constant
    if not isinstance(value, IntegerAttr | FloatAttr) or not on_plain_tensors(fill):
        return None
    type = fill.result.type
    if not type.is_static or type.element is not value.type or cost.byte_count(type) > limit:
        return None
    for user in fill.result.uses:
        if not is_generic(user) or Structured(user).is_parallel or is_compute_bound(user):
            return None
    return [DenseAttr.of(type, [value])] if type.element_count else None


def _evaluate(op: Operation, limit: int) -> list[Attribute] | None:
    values = [operand.constant for operand in op.operands]
    for operand, value in zip(op.operands, values):
        if value is None and not operand.defined_by("tensor.empty"):
            return None
    if not on_plain_tensors(op) or not _is_worth_evaluating(op, limit):
        return None
    from linopt.interpreter.constant_eval import evaluate_op

    return evaluate_op(op, values)


def _is_worth_evaluating(op: Operation, limit: int) -> bool:
    read = cost.tensors_read(op)
    if any(value.constant is None for value in read):
        return False
    for value in (*op.operands, *read, *op.results):
        if value.type.is_tensor and (
            not value.type.is_static or cost.byte_count(value.type) > limit
        ):
            return False
    # A broadcast or a dequantised weight is better left small.
    written = sum(map(cost.byte_count, op.result_types))
    if written > max(_SMALL, sum(cost.byte_count(value.type) for value in read)):
        return False
    if not is_structured(op.opdef):
        return op.opdef.dialect == "tensor"
    return cost.iterations(op) <= _MOST_ITERATIONS
