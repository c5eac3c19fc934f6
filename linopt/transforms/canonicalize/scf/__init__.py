"""Canonicalisation of the scf dialect."""

from linopt.rewrite.patterns import Patterns
from linopt.transforms.canonicalize.scf import conditionals, dataflow, loops, parallel

PATTERNS = Patterns(conditionals.PATTERNS, loops.PATTERNS, parallel.PATTERNS, dataflow.PATTERNS)
