"""Canonicalisation patterns of the arith dialect."""

from linopt.rewrite.patterns import Patterns

PATTERNS = Patterns()
