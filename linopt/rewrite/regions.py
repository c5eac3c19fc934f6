"""The clean-up that follows each sweep of the greedy driver."""

from __future__ import annotations

from linopt.ir.core import Region
from linopt.ir.dominance import reachable_blocks
from linopt.ir.effects import is_dead
from linopt.rewrite.rewriter import Rewriter


def simplify_region(region: Region, rewriter: Rewriter, *, merge_blocks: bool) -> bool:
    """Erase unreachable blocks and dead ops, at any depth. Returns whether anything changed."""
    changed = len(region.blocks) > 1 and _erase_unreachable_blocks(region, rewriter)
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
    return changed


def _erase_unreachable_blocks(region: Region, rewriter: Rewriter) -> bool:
    reachable = set(reachable_blocks(region))
    doomed = [block for block in region.blocks if block not in reachable]
    for block in doomed:
        for op in reversed(block):
            rewriter.erase(op)
    region.blocks = [block for block in region.blocks if block in reachable]
    return bool(doomed)
