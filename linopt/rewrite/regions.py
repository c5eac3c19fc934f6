"""The clean-up that follows each sweep of the greedy driver."""

from __future__ import annotations

from linopt.ir.core import Region
from linopt.ir.effects import is_dead
from linopt.rewrite.rewriter import Rewriter


def simplify_region(region: Region, rewriter: Rewriter, *, merge_blocks: bool) -> bool:
    """Erase dead ops and simplify control flow, at any depth. Returns whether anything changed."""
    changed = False
    for block in reversed(region.blocks):
        op = block.last
        while op is not None:
            previous = op.prev
            if is_dead(op):
                changed = rewriter.erase(op)
            else:
                for inner in op.regions:
                    changed |= simplify_region(inner, rewriter, merge_blocks=merge_blocks)
            op = previous
    if len(region.blocks) > 1:
        from linopt.rewrite.blocks import simplify_blocks

        changed |= simplify_blocks(region, rewriter, merge=merge_blocks)
    return changed
