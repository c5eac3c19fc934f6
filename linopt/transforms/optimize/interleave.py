"""Lets a reduction work on several rows at once.

A float sum along the innermost loop waits for each addition before it starts the next. With

    for i: for j: s[i] += x[i, j]    as    for i0: for j: for i1: s[i0, i1] += x[i0, i1, j]

the sums of neighbouring rows overlap, and each row is still added in its original order.
"""

from __future__ import annotations

from collections import Counter
from math import prod

from linopt.dialects.linalg.structured import PARALLEL, REDUCTION, Structured, generic_attrs
from linopt.dialects.tensor.build import expand_shape
from linopt.ir.affine import Dim
from linopt.ir.attributes import IntegerAttr
from linopt.ir.core import Operation
from linopt.ir.effects import is_pure
from linopt.rewrite.greedy import Statistics
from linopt.rewrite.rewriter import Rewriter
from linopt.transforms.fusion.expansion import expand_loops, expansion_obstacle
from linopt.transforms.fusion.policy import is_serial
from linopt.transforms.optimize import cost
from linopt.transforms.optimize.graph import generics_in, is_compute_bound

_ROWS_AT_ONCE = (4, 5, 6, 3, 7)
"""The first of these that divides the number of rows. More streams would thrash the cache."""


def interleave_reductions(root: Operation) -> Statistics:
    statistics: Statistics = Counter()
    rewriter = Rewriter()
    for op in generics_in(root):
        choice = rows_to_interleave(op)
        if choice and _waits_on_sums(Structured(op)) and (split := _split(rewriter, op, *choice)):
            _move_innermost(*split)
            statistics["reductions interleaved"] += 1
    return statistics


def rows_to_interleave(op: Operation) -> tuple[int, int] | None:
    """The loop over rows and how many to take at once, if `op` is a large sum that allows it."""
    view = Structured(op)
    if view.iterators[-1:] != (REDUCTION,) or not (is_serial(view) or _accumulators(view) > 1):
        return None
    if not (cost.is_large(view) and is_pure(op)) or is_compute_bound(op):
        return None
    rows = [loop for loop, kind in enumerate(view.iterators) if kind is PARALLEL]
    if not rows or not all(rows[-1] in map_.dim_positions for map_ in view.init_maps):
        return None
    size, *inner_sizes = view.known_loop_sizes()[rows[-1] :]
    if prod(inner_sizes) < cost.SHORT_SUM and not cost.calls_library(op):
        return None
    return next(((rows[-1], count) for count in _ROWS_AT_ONCE if size % count == 0), None)


def is_interleaved(op: Operation) -> bool:
    view = Structured(op)
    return (
        view.iterators[-2:] == (REDUCTION, PARALLEL)
        and view.known_loop_sizes()[-1] in _ROWS_AT_ONCE
        and cost.is_large(view)
    )


def _waits_on_sums(view: Structured) -> bool:
    """Whether the additions bound the op's time. With several streams, memory does."""
    streams = sum(len(map_.used_dims) == view.loop_count for map_ in view.maps)
    return _accumulators(view) > 1 or streams == 1 or cost.calls_library(view.op)


def _accumulators(view: Structured) -> int:
    return sum(not map_.is_permutation for map_ in view.init_maps)


def _split(rewriter: Rewriter, op: Operation, row: int, count: int) -> tuple[Operation, int] | None:
    """The op with a loop of `count` trips split off the loop `row`, and that new loop."""
    view = Structured(op)
    if view.known_loop_sizes()[row] == count:
        return op, row
    result = op.results[0]
    dim = view.init_maps[0].results.index(Dim(row))
    shape = list(result.type.shape)
    shape[dim : dim + 1] = shape[dim] // count, count
    groups = tuple((x, x + 1) if x == dim else (x + (x > dim),) for x in range(result.type.rank))
    rewriter.after(op)
    reshape = expand_shape(rewriter, result, result.type.with_shape(shape), groups).op
    assert reshape is not None
    if expansion_obstacle(op, view.input_count, reshape):
        rewriter.erase(reshape)
        return None
    return expand_loops(rewriter, op, view.input_count, reshape), row + 1


def _move_innermost(op: Operation, loop: int) -> None:
    view = Structured(op)
    order = [*range(loop), *range(loop + 1, view.loop_count), loop]
    renamed = [Dim(order.index(old)) for old in range(view.loop_count)]
    maps = [map_.replace(renamed, (), view.loop_count) for map_ in view.maps]
    op.attrs = op.attrs.updated(**generic_attrs(maps, [view.iterators[old] for old in order]))
    for index in view.index_ops():
        index.set_attr("dim", IntegerAttr(order.index(index.integer("dim"))))
