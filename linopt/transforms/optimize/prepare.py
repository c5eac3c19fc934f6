"""Turns kernels into generics where that lets them fuse.

A named op with nothing to fuse with keeps its name, as matmuls and convolutions always do.
"""

from __future__ import annotations

from collections import Counter

from linopt.ir.core import Operation, Value
from linopt.rewrite.greedy import Statistics
from linopt.rewrite.rewriter import Rewriter
from linopt.transforms.generalize import generalize
from linopt.transforms.optimize.gathers import gathered_producer
from linopt.transforms.optimize.graph import (
    is_compute_bound,
    is_elementwise,
    is_generic,
    on_plain_tensors,
    readers_of,
    source_of,
)
from linopt.transforms.optimize.joins import concat_to_generic, pad_to_generic


def generalize_for_fusion(root: Operation) -> Statistics:
    statistics: Statistics = Counter()
    rewriter = Rewriter()
    for op in reversed(root.walk()):
        if op.block is not None and op.opdef.dialect in ("linalg", "tensor"):
            rewriter.before(op)
            rewriter.loc = op.loc
            if _open(op, rewriter):
                statistics["ops made generic"] += 1
    return statistics


def _open(op: Operation, rewriter: Rewriter) -> bool:
    if op.name in ("tensor.concat", "tensor.pad"):
        if not on_plain_tensors(op):
            return False
        is_fused_away = all(map(_takes_producers, readers_of(op.result)))
        has_partner = is_fused_away or any(gathered_producer(x, op) for x in op.operands)
        if op.name == "tensor.pad":
            return has_partner and pad_to_generic(op, rewriter)
        stacks = len(set(op.operand_types)) == 1 and _follows_elementwise(op.operands)
        return (has_partner or stacks) and concat_to_generic(op, rewriter)
    if op.name == "linalg.generic" or not _takes_producers(op):
        return False
    has_partner = _follows_elementwise(op.operands) or (
        is_elementwise(op) and any(map(_may_fuse, readers_of(op.result)))
    )
    return has_partner and generalize(op, rewriter) is not None


def _may_fuse(reader: Operation) -> bool:
    if reader.name == "tensor.extract":
        return is_generic(reader.parent)
    return _takes_producers(reader)


def _takes_producers(op: Operation) -> bool:
    """Whether `op` is a memory-bound kernel, which gains from computing its inputs itself."""
    if op.name == "linalg.generic":
        return is_generic(op) and not is_compute_bound(op)
    if op.name == "linalg.reduce":
        return on_plain_tensors(op)
    return op.name != "linalg.fill" and is_elementwise(op)


def _follows_elementwise(operands: list[Value]) -> bool:
    producers = [source_of(operand).op for operand in operands]
    return any(op and op.name != "linalg.fill" and is_elementwise(op) for op in producers)
