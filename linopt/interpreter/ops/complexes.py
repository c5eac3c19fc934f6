"""The complex dialect."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from linopt.interpreter.ops.elementwise import elementwise
from linopt.interpreter.values import Array


def _create(real: Array, imaginary: Array) -> Array:
    # `real + 1j * imaginary` would turn an infinite part into NaN.
    result = np.empty(np.broadcast(real, imaginary).shape, np.result_type(real, np.complex64))
    result.real, result.imag = real, imaginary
    return result


def _multiply(x: Array, y: Array) -> Array:
    # NumPy's product uses fused multiply-adds on some memory layouts, so its rounding varies.
    return _create(x.real * y.real - x.imag * y.imag, x.imag * y.real + x.real * y.imag)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "create": _create,
    "re": np.real,
    "im": np.imag,
    "sub": np.subtract,
    "mul": _multiply,
    "div": np.divide,
    "neg": np.negative,
    "eq": np.equal,
    "neq": np.not_equal,
    "pow": np.power,
    "powi": np.power,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sign": lambda x: np.where(x == 0, x, x / abs(x)),
    "atan2": lambda y, x: -1j * np.log((x + 1j * y) / np.sqrt(x * x + y * y)),
    **{
        name: getattr(np, name)
        for name in (
            "abs", "add", "angle", "conj", "cos", "exp", "expm1", "log", "log1p", "sin", "sqrt",
            "tan", "tanh",
        )
    },
}  # fmt: skip


@elementwise(*[f"complex.{name}" for name in _FUNCTIONS])
def _arithmetic(op: Any, *operands: Array) -> Any:
    return _FUNCTIONS[op.name.removeprefix("complex.")](*operands)
