"""Clears the way for an op to move down its block, to a later op that it merges with."""

from __future__ import annotations

from collections.abc import Iterator

from linopt.ir.core import PROGRAM_ORDER, Operation
from linopt.ir.effects import is_pure
from linopt.rewrite.rewriter import Rewriter

_SEARCH_LIMIT = 64
"""Looking at no more users than this keeps a pass linear."""


def dependents_between(first: Operation, second: Operation) -> list[Operation] | None:
    """The ops between the two that need `first`, in order, if they can all follow `second`.

    None if one has side effects or feeds `second`, or if the body of `second` uses `first`.
    """
    found: dict[Operation, None] = {}
    pending = [first]
    budget = _SEARCH_LIMIT
    while pending:
        op = pending.pop()
        for user, holder in _users(op):
            budget -= 1
            if budget < 0:
                return None
            if holder is second:
                if op is not first or user is not second:
                    return None
            elif holder is not None and holder not in found and holder.is_before(second):
                if not is_pure(holder):
                    return None
                found[holder] = None
                pending.append(holder)
    return sorted(found, key=PROGRAM_ORDER)


def _users(op: Operation) -> Iterator[tuple[Operation, Operation | None]]:
    """Each user of `op`, with the op in the same block that is or holds it."""
    for result in op.results:
        for user in result.uses:
            yield user, next((x for x in user.ancestors() if x.block is op.block), None)


def move_after(rewriter: Rewriter, ops: list[Operation], anchor: Operation) -> None:
    following = anchor.next
    assert following is not None
    for op in ops:
        rewriter.move_before(op, following)
