"""`--linalg-optimize`: runs its stages in rounds, until a whole round changes nothing."""

from __future__ import annotations

from collections import Counter

from linopt.ir.core import Operation
from linopt.rewrite.greedy import Statistics
from linopt.transforms.optimize.constants import evaluate_constants
from linopt.transforms.optimize.gathers import fuse_gathers
from linopt.transforms.optimize.hoist import hoist_invariants
from linopt.transforms.optimize.interleave import interleave_reductions
from linopt.transforms.optimize.matmul import absorb_transposes, pack_matmuls
from linopt.transforms.optimize.prepare import generalize_for_fusion
from linopt.transforms.optimize.producers import fuse_by_cost, fuse_chains_and_slices
from linopt.transforms.optimize.reshapes import move_reshapes
from linopt.transforms.optimize.siblings import merge_sibling_kernels
from linopt.transforms.optimize.simplify import simplify_kernels
from linopt.transforms.optimize.tile import tile_sums

_MOST_ROUNDS = 16


def optimize(
    root: Operation,
    *,
    constant_limit: int = 1 << 20,
    interleave: bool = True,
    pack: bool = True,
    tile: bool = False,
) -> Statistics:
    total: Statistics = Counter()
    for _ in range(_MOST_ROUNDS):
        changes = simplify_kernels(root)
        changes += absorb_transposes(root)
        if tile:
            changes += tile_sums(root)
        if pack:
            changes += pack_matmuls(root)
        changes += evaluate_constants(root, constant_limit=constant_limit)
        changes += hoist_invariants(root)
        if opened := generalize_for_fusion(root):
            changes += opened + simplify_kernels(root)
        changes += fuse_chains_and_slices(root)
        changes += move_reshapes(root)
        # Each of these makes kernels harder to fuse, so it waits until the one before is done.
        merged = fuse_by_cost(root) or fuse_gathers(root) or merge_sibling_kernels(root)
        changes += interleave_reductions(root) if interleave and not merged else merged
        if not changes:
            break
        total += changes
        total["rounds"] += 1
    return total
