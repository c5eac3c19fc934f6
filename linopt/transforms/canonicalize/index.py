"""Canonicalisation patterns of the index dialect."""

from linopt.rewrite.patterns import Patterns

PATTERNS = Patterns()
