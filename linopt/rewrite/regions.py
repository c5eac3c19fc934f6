"""The clean-up around each sweep of the greedy driver."""

from __future__ import annotations

from linopt.ir.core import Operation, Region
from linopt.ir.effects import is_dead
from linopt.ir.opdef import Trait
from linopt.rewrite.rewriter import Rewriter


def without_unreachable(ops: list[Operation], rewriter: Rewriter) -> list[Operation]:
    """Erase the blocks that the branches among `ops` never reach, and return the other ops."""
    regions = {op.block.region: None for op in ops if op.successors and op.block}
    if not regions:
        return ops
    from linopt.rewrite.blocks import erase_unreachable_blocks

    for region in filter(None, regions):
        erase_unreachable_blocks(region, rewriter)
    return [op for op in ops if op.block is not None]


def simplify_region(region: Region, rewriter: Rewriter, *, merge_blocks: bool) -> bool:
    """Erase dead ops and simplify control flow, at any depth. Returns whether anything changed."""
    changed = False
    for block in reversed(region.blocks):
        op = block.last
        while op is not None:
            previous = op.prev
            if not (op.results and op.results[0].uses) and is_dead(op):
                changed = rewriter.erase(op)
            else:
                for inner in op.regions:
                    changed |= simplify_region(inner, rewriter, merge_blocks=merge_blocks)
            op = previous
    if len(region.blocks) > 1:
        from linopt.rewrite.blocks import simplify_blocks

        changed |= simplify_blocks(region, rewriter, merge=merge_blocks)
    elif region.op.has(Trait.GRAPH_REGIONS | Trait.FOREIGN) and _has_values(region):
        from linopt.rewrite.blocks import erase_dead_values

        changed |= erase_dead_values(region, rewriter)  # In a graph, dead ops can form a cycle.
    return changed


def _has_values(region: Region) -> bool:
    return any(op.results for block in region.blocks for op in block)
