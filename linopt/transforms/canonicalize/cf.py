"""Canonicalisation of the cf dialect."""

from __future__ import annotations

from linopt.ir.attributes import TRUE
from linopt.ir.core import Operation
from linopt.rewrite.patterns import Patterns
from linopt.rewrite.rewriter import Rewriter

PATTERNS = Patterns()


@PATTERNS.on("cf.assert")
def erase_true_assert(op: Operation, rewriter: Rewriter) -> bool:
    return op.operands[0].constant is TRUE and rewriter.erase(op)
