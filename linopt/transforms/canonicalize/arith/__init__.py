"""Canonicalisation patterns of the arith dialect."""

from linopt.rewrite.patterns import Patterns
from linopt.transforms.canonicalize.arith import arithmetic, casts, conditions

PATTERNS = Patterns(arithmetic.PATTERNS, conditions.PATTERNS, casts.PATTERNS)
