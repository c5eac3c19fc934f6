"""Canonicalisation patterns of the complex dialect."""

from linopt.rewrite.patterns import Patterns

PATTERNS = Patterns()
