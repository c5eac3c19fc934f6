"""The handler of each op. Importing this package registers them all."""

from linopt.interpreter.ops import (
    affine,
    complexes,
    control,
    floats,
    integers,
    linalg,
    memref,
    tensor,
    tm_tensor,
)
from linopt.interpreter.structured import kernel

__all__ = [
    "affine",
    "complexes",
    "control",
    "floats",
    "integers",
    "kernel",
    "linalg",
    "memref",
    "tensor",
    "tm_tensor",
]
