"""Canonicalisation of tensor ops. Each module loads when one of its ops is first met."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module

from linopt.ir.opdef import OpDef
from linopt.rewrite.patterns import Pattern, Patterns

_MODULES = {
    "tensor.bitcast": "casts",
    "tensor.cast": "casts",
    "tensor.collapse_shape": "reshapes",
    "tensor.concat": "concats",
    "tensor.dim": "sizes",
    "tensor.empty": "sizes",
    "tensor.expand_shape": "reshapes",
    "tensor.extract": "elements",
    "tensor.extract_slice": "slices",
    "tensor.generate": "sizes",
    "tensor.insert": "elements",
    "tensor.insert_slice": "slices",
    "tensor.pad": "pads",
    "tensor.parallel_insert_slice": "slices",
}


def _patterns_for(opdef: OpDef) -> Sequence[Pattern]:
    module = _MODULES.get(opdef.name)
    return import_module(f"{__name__}.{module}").PATTERNS(opdef) if module else ()


PATTERNS = Patterns(_patterns_for)
