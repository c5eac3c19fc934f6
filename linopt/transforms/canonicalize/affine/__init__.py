"""Canonicalisation of the affine dialect. Rare ops load their patterns when they are met."""

from __future__ import annotations

from importlib import import_module

from linopt.ir.opdef import OpDef
from linopt.rewrite.patterns import Pattern, Patterns

_MODULES = {
    "affine.if": "conditionals",
    "affine.linearize_index": "basis",
    "affine.delinearize_index": "basis",
}


def _patterns(opdef: OpDef) -> list[Pattern]:
    patterns: Patterns = import_module(f"{__name__}.{_MODULES.get(opdef.name, 'maps')}").PATTERNS
    return patterns(opdef)


PATTERNS = Patterns(_patterns)
