"""Canonicalisation of memref ops."""

from linopt.rewrite.patterns import Patterns
from linopt.transforms.canonicalize.memref import accesses, allocations, views

PATTERNS = Patterns(accesses.PATTERNS, allocations.PATTERNS, views.PATTERNS)
