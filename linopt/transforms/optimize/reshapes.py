"""Moves reshapes from between generics, by splitting the loops of one of the two."""

from __future__ import annotations

from linopt.ir.core import Operation
from linopt.rewrite.greedy import Statistics, apply_patterns
from linopt.rewrite.rewriter import Rewriter
from linopt.transforms.fusion.expansion import expansion_patterns
from linopt.transforms.fusion.reshape_order import expand_before_collapsing
from linopt.transforms.optimize.graph import is_elementwise, is_generic
from linopt.transforms.optimize.policy import COST_MODEL
from linopt.transforms.optimize.simplify import kernel_patterns


def move_reshapes(root: Operation) -> Statistics:
    patterns = kernel_patterns()
    patterns.include(expansion_patterns(COST_MODEL.moves_reshape, generics_only=True))
    patterns.add(_reorder_reshapes, "tensor.expand_shape")
    return apply_patterns(root, patterns, top_down=True)


def _reorder_reshapes(op: Operation, rewriter: Rewriter) -> bool | None:
    """A collapse and then an expand can only be fused in the opposite order."""
    collapse = op.operands[0].defined_by("tensor.collapse_shape")
    if collapse is None or not is_elementwise(collapse.operands[0].op):
        return False
    return any(map(is_generic, op.result.uses)) and expand_before_collapsing(op, rewriter)
