"""The linalg dialect's canonicalisations, some of which start from tensor ops.

The order is MLIR's: cast folding, the other dialect-wide patterns, then each op's own.
Only `structured` loads with the package, as the fusion passes need nothing else.
"""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module

from linopt.ir.opdef import OpDef
from linopt.rewrite.patterns import Pattern, Patterns
from linopt.transforms.canonicalize.linalg.structured import (
    DIALECT_PATTERNS,
    GENERIC_PATTERNS,
    PRODUCER_CAST_PATTERNS,
)

_MODULES = {
    "linalg.broadcast": ("rearranging",),
    "linalg.copy": ("fills",),
    "linalg.pack": ("relayout", "fills"),
    "linalg.transpose": ("fills", "rearranging"),
    "linalg.unpack": ("relayout",),
    "tensor.collapse_shape": ("fills",),
    "tensor.concat": ("fills",),
    "tensor.expand_shape": ("fills",),
    "tensor.extract": ("fills",),
    "tensor.insert_slice": ("fills",),
    "tensor.pad": ("fills",),
}
"""Where an op's further patterns are."""


def _own_patterns(opdef: OpDef) -> Sequence[Pattern]:
    modules = [import_module(f"{__name__}.{name}") for name in _MODULES.get(opdef.name, ())]
    return [pattern for module in modules for pattern in module.PATTERNS(opdef)]


PATTERNS = Patterns(PRODUCER_CAST_PATTERNS, DIALECT_PATTERNS, GENERIC_PATTERNS, _own_patterns)
