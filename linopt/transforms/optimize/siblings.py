"""Chooses which kernels over the same loops to merge."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from linopt.dialects.linalg.structured import Structured
from linopt.ir.core import Operation
from linopt.rewrite.greedy import Statistics
from linopt.rewrite.rewriter import Rewriter
from linopt.transforms.fusion.siblings import can_merge, merge_siblings
from linopt.transforms.optimize.cost import is_serial, needs_vectors
from linopt.transforms.optimize.graph import generics_in, is_compute_bound

MAX_STREAMS = 12
"""Merging stops at this many operands: more would evict each other from the cache."""
_CANDIDATES = 4


def merge_sibling_kernels(root: Operation) -> Statistics:
    """Merge each generic with a recent one that shares a tensor, or else just its loops."""
    statistics: Statistics = Counter()
    rewriter = Rewriter()
    recent: dict[Hashable, list[Operation]] = {}
    for op in generics_in(root):
        if is_compute_bound(op):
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
    whole = [x for x, map_ in zip(view.inputs, view.maps) if len(map_.used_dims) == view.loop_count]
    loops = (op.block, tuple(view.known_loop_sizes()), view.iterators)
    return list(dict.fromkeys([*whole, *(op.results if results else ()), loops]))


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
    return streams <= MAX_STREAMS and not (
        (is_serial(one) and needs_vectors(two)) or (is_serial(two) and needs_vectors(one))
    )
