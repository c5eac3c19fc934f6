"""Gives each elementwise producer the cheapest of three fates.

It is inlined into its one reader; or recomputed in each reader and slice; or merged with its first
reader, as an extra result for the others. Readers come before producers, so that a producer sees
the kernels that its readers have finally become.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator

from linopt.dialects.linalg.structured import Structured
from linopt.ir.core import PROGRAM_ORDER, Operation, Value
from linopt.rewrite.greedy import Statistics
from linopt.rewrite.rewriter import Rewriter
from linopt.transforms.fusion.construction import fuse_producer
from linopt.transforms.fusion.legality import Pair
from linopt.transforms.fusion.motion import dependents_between, move_after
from linopt.transforms.fusion.operands import prune_inputs
from linopt.transforms.fusion.policy import rereads
from linopt.transforms.optimize.graph import generics_in, is_elementwise
from linopt.transforms.optimize.policy import (
    can_inline,
    has_room,
    reads_of,
    recomputing_pays,
    spoils_layout,
)
from linopt.transforms.optimize.slices import compute_slice


def fuse_chains_and_slices(root: Operation) -> Statistics:
    """The fusions that are sure to pay, and those that a moved reshape could get in the way of."""
    fuser = _Fuser()
    for op in _producers(root):
        fuser.inline(op, under_broadcast=False)
    for op in _producers(root):
        if any(user.name == "tensor.extract_slice" for user in op.results[0].uses):
            fuser.recompute(op)
    return fuser.statistics


def fuse_by_cost(root: Operation) -> Statistics:
    fuser = _Fuser()
    # Chains of equal rank go first: only a whole chain shows what recomputing it would cost.
    for op in _producers(root):
        fuser.inline(op, under_broadcast=False)
    for op in _producers(root):
        if not (fuser.inline(op) or fuser.recompute(op)):
            fuser.keep(op)
    return fuser.statistics


def _producers(root: Operation) -> Iterator[Operation]:
    return (op for op in generics_in(root)[::-1] if op.block is not None and is_elementwise(op))


class _Fuser:
    def __init__(self) -> None:
        self.rewriter = Rewriter()
        self.statistics: Statistics = Counter()

    def inline(self, producer: Operation, *, under_broadcast: bool = True) -> bool:
        reads = reads_of(producer)
        if reads is None or len(reads) != 1 or not can_inline(*reads[0]):
            return False
        consumer, position = reads[0]
        if not under_broadcast and rereads(Structured(consumer), position):
            return False
        self._fuse(consumer, position, "producers inlined")
        return True

    def recompute(self, producer: Operation) -> bool:
        if not recomputing_pays(producer):
            return False
        while producer.block is not None and (reads := reads_of(producer)):
            user, position = reads[0]
            if user.name == "tensor.extract_slice":
                copy = compute_slice(self.rewriter, producer, user)
                self.statistics["slices computed directly"] += 1
                self.inline(copy)
            elif can_inline(user, position):
                self._fuse(user, position, "producers recomputed")
            else:
                return True
        if producer.block is not None:
            self.rewriter.erase(producer)
        return True

    def keep(self, producer: Operation) -> bool:
        consumers = [
            user
            for result in producer.results
            for user in result.uses
            if has_room(user) and user.block is producer.block
        ]
        for consumer in sorted(dict.fromkeys(consumers), key=PROGRAM_ORDER)[:2]:
            positions = [at for at, x in enumerate(consumer.operands) if x.op is producer]
            if not all(can_inline(consumer, at) for at in positions):
                continue
            loops = {Pair(consumer, at).to_producer for at in positions}
            if len(loops) != 1 or not loops.pop().is_permutation:
                continue
            kept = [x for x in producer.results if x.uses.keys() - {consumer}]
            if spoils_layout(Pair(consumer, positions[0]), kept):
                continue
            if (dependents := dependents_between(producer, consumer)) is not None:
                move_after(self.rewriter, dependents, consumer)
                self._fuse(consumer, positions[0], "producers kept as extra results", kept)
                return True
        return False

    def _fuse(
        self, consumer: Operation, position: int, outcome: str, keep: Collection[Value] = ()
    ) -> None:
        fused = fuse_producer(self.rewriter, consumer, position, keep)
        _put_busiest_twins_first(Structured(fused))
        prune_inputs(fused, self.rewriter)
        self.statistics[outcome] += 1


def _put_busiest_twins_first(view: Structured) -> None:
    """Of equal inputs, pruning keeps the first. Moving the fewer uses keeps long chains linear."""
    arguments = view.body.args
    first: dict[object, int] = {}
    for at, key in enumerate(zip(view.inputs, view.maps)):
        twin = first.setdefault(key, at)
        if len(arguments[at].uses) > len(arguments[twin].uses):
            arguments[at], arguments[twin] = arguments[twin], arguments[at]
