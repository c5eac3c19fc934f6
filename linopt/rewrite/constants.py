"""Merges equal constants and hoists them to the top of their function."""

from __future__ import annotations

from linopt.ir.core import Block, Operation
from linopt.ir.interned import Attribute
from linopt.ir.locations import UNKNOWN
from linopt.ir.opdef import Trait
from linopt.ir.types import Type
from linopt.rewrite.rewriter import Rewriter


class ConstantPool:
    """The constants met in one sweep over the IR."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._known: dict[tuple[Block, str, Attribute, Type], Operation] = {}
        self._hoisted: set[Operation | None] = {None}

    def add(self, op: Operation) -> bool:
        """Hoist a constant op, or replace it with an equal one. Returns whether it stays."""
        value = op.result.constant
        if value is None:
            return True
        home = _home_block(op)
        kept = self._known.setdefault((home, op.opdef.dialect, value, op.result.type), op)
        if kept is not op:
            self._rewriter.replace(op, kept.result)
            kept.loc = UNKNOWN
            return False
        if op.block is not home or op.prev not in self._hoisted:
            op.detach()
            home.insert(op, home.first)
            op.loc = UNKNOWN
        self._hoisted.add(op)
        return True


def _home_block(op: Operation) -> Block:
    """The entry block of the nearest region that may not see values from outside."""
    while True:
        assert op.block is not None and op.block.region is not None
        region = op.block.region
        op = region.op
        if op.block is None or op.opdef.traits & (Trait.ISOLATED | Trait.FOREIGN):
            return region.blocks[0]
