"""Chooses which kernels over the same loops to merge."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from linopt.dialects.linalg.structured import REDUCTION, Structured
from linopt.ir.core import Operation, Value
from linopt.ir.effects import is_pure
from linopt.rewrite.greedy import Statistics
from linopt.rewrite.rewriter import Rewriter
from linopt.transforms.fusion.policy import is_serial
from linopt.transforms.fusion.siblings import can_merge, merge_siblings
from linopt.transforms.optimize.cost import is_large, needs_vectors
from linopt.transforms.optimize.graph import generics_in, is_compute_bound
from linopt.transforms.optimize.interleave import is_interleaved, rows_to_interleave

MAX_STREAMS = 12
"""Merging stops at this many operands: more would evict each other from the cache."""
_CANDIDATES = 4


def merge_sibling_kernels(root: Operation) -> Statistics:
    """Merge each generic with a recent one that shares a tensor, or else just its loops."""
    statistics: Statistics = Counter()
    rewriter = Rewriter()
    recent: dict[Hashable, list[Operation]] = {}
    for op in generics_in(root):
        if is_compute_bound(op) or is_interleaved(op):
            continue
        while earlier := _find_sibling(op, recent):
            op = merge_siblings(rewriter, earlier, op)
            statistics["siblings merged"] += 1
        for key in _keys(op, results=True):
            kept = [other for other in recent.get(key, ()) if other.block is not None]
            recent[key] = [op, *kept[: _CANDIDATES - 1]]
    return statistics


def _keys(op: Operation, *, results: bool = False) -> list[Hashable]:
    """What siblings have in common, the most valuable first."""
    view = Structured(op)
    loops = (op.block, tuple(view.known_loop_sizes()), view.iterators)
    return list(dict.fromkeys([*_whole_inputs(view), *(op.results if results else ()), loops]))


def _find_sibling(op: Operation, recent: dict[Hashable, list[Operation]]) -> Operation | None:
    for key in _keys(op):
        for other in recent.get(key, ()):
            in_order = other.block is op.block and other.is_before(op)
            if in_order and _pays(other, op) and can_merge(other, op):
                return other
    return None


def _pays(first: Operation, second: Operation) -> bool:
    one, two = Structured(first), Structured(second)
    streams = len({*one.inputs, *two.inputs}) + len(first.results) + len(second.results)
    if streams > MAX_STREAMS:
        return False
    if is_large(one) and not is_pure(second):
        return False  # An assert would stop the other's arithmetic from being vectorised.
    if (is_serial(one) and needs_vectors(two)) or (is_serial(two) and needs_vectors(one)):
        return False
    if not (is_large(one) and one.iterators[-1:] == two.iterators[-1:] == (REDUCTION,)):
        return True
    # Two accumulators in an inner loop go through memory, as compilers fear that they alias.
    # Interleaving hides that, and it is worth the trouble only to read a tensor once.
    return (
        not set(_whole_inputs(one)).isdisjoint(_whole_inputs(two))
        and not any(map_.is_permutation for map_ in one.init_maps + two.init_maps)
        and all(map(rows_to_interleave, (first, second)))
    )


def _whole_inputs(view: Structured) -> list[Value]:
    return [x for x, map_ in zip(view.inputs, view.maps) if len(map_.used_dims) == view.loop_count]
