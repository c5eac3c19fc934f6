"""Lets a named matmul read an operand transposed, in place of a transposed copy.

The matmul stays a `linalg.matmul` or `linalg.batch_matmul`, with explicit indexing maps. Only
transposes that leave the reduction running along contiguous memory are absorbed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from linopt.dialects.linalg.structured import PARALLEL, Structured, create_generic
from linopt.dialects.reassociation import reassociation_of
from linopt.dialects.sizes import sizes_of
from linopt.dialects.tensor.build import collapse_shape, empty
from linopt.ir.affine import Dim
from linopt.ir.affine_map import AffineMap
from linopt.ir.attributes import ArrayAttr
from linopt.ir.core import Operation, Value
from linopt.rewrite.greedy import Statistics
from linopt.rewrite.rewriter import Rewriter
from linopt.transforms.optimize.graph import is_elementwise, on_plain_tensors

T = TypeVar("T")


def absorb_transposes(root: Operation) -> Statistics:
    statistics: Statistics = Counter()
    rewriter = Rewriter()
    for op in root.walk():
        if op.name in ("linalg.matmul", "linalg.batch_matmul") and on_plain_tensors(op):
            while _absorb(rewriter, op, 0) or _absorb(rewriter, op, 1):
                statistics["transposes absorbed"] += 1
    return statistics


def _absorb(rewriter: Rewriter, matmul: Operation, position: int) -> bool:
    view = Structured(matmul)
    map_ = view.maps[position]
    if len(map_.results) < 2 or map_.results[-2] is not Dim(view.loop_count - 1):
        return False
    operand = value = matmul.operands[position]
    collapse = value.defined_by("tensor.collapse_shape")
    if collapse is not None:
        if any(len(group) != 1 for group in reassociation_of(collapse)[-2:]):
            return False
        value = collapse.operands[0]
    order = _transposition(value.op)
    if value.op is None or order is None or order[-2] != len(order) - 1:
        return False
    order = _swapped(order)
    source = value.op.operands[0]
    rewriter.before(matmul)
    rewriter.loc = value.op.loc
    if order != sorted(order):
        if not (value.has_one_use and operand.has_one_use):
            return False
        source = _transpose(rewriter, source, order)
    if collapse is not None:
        source = collapse_shape(rewriter, source, reassociation_of(collapse))
    maps = list(view.maps)
    maps[position] = map_.with_results(_swapped(map_.results))
    matmul.set_operand(position, source)
    matmul.set_attr("indexing_maps", ArrayAttr(tuple(maps)))
    for op in (collapse, value.op):
        if op is not None and op.is_unused:
            rewriter.erase(op)
    return True


def _transposition(op: Operation | None) -> list[int] | None:
    """For an op that only permutes its one input, the input dimension of each result dimension."""
    if op is None or len(op.operands) != 2 or not is_elementwise(op):
        return None
    view = Structured(op)
    only_copies = view.body.first is view.body.last and view.yielded == view.body.args[:1]
    if not (only_copies and view.input_count == 1 and view.maps[0].is_permutation):
        return None
    order = [view.maps[0].results.index(expr) for expr in view.maps[1].results]
    shape = op.operands[0].type.shape
    return order if op.result.type.shape == tuple(shape[dim] for dim in order) else None


def _swapped(items: Sequence[T]) -> list[T]:
    return [*items[:-2], items[-1], items[-2]]


def _transpose(rewriter: Rewriter, source: Value, order: list[int]) -> Value:
    rank = len(order)
    sizes = sizes_of(rewriter, source)
    init = empty(rewriter, [sizes[dim] for dim in order], source.type.element)
    maps = [AffineMap.of_dims(rank, map(order.index, range(rank))), AffineMap.identity(rank)]
    op = create_generic(rewriter, [source], [init], maps, [PARALLEL] * rank)
    with rewriter.excursion():
        rewriter.at_end(op.body)
        rewriter.create("linalg.yield", [op.body.args[:1]])
    return op.result
