"""Floating-point ops of the arith and math dialects."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from linopt.dialects.arith import FLOAT_PREDICATES
from linopt.interpreter.numbers import (
    dtype_of,
    float_limits,
    round_to,
    signed,
    unsigned,
    widened,
    wrap,
)
from linopt.interpreter.ops.elementwise import Poisoned, elementwise
from linopt.interpreter.values import Array
from linopt.ir.core import Operation
from linopt.ir.types import FloatType

_ORDERED: dict[str, Callable[[Array, Array], Any]] = {
    **{f"o{name}": getattr(operator, name) for name in ("eq", "gt", "ge", "lt", "le")},
    "one": lambda x, y: (x < y) | (x > y),
    "ord": lambda x, y: (x == x) & (y == y),
    "false": lambda x, y: np.zeros(np.broadcast(x, y).shape, bool),
}
_NEGATIONS = {
    "ueq": "one", "ugt": "ole", "uge": "olt", "ult": "oge", "ule": "ogt", "une": "oeq",
    "uno": "ord", "true": "false",
}  # fmt: skip
_DOWNWARD, _UPWARD, _TOWARD_ZERO, _TIES_AWAY = 1, 2, 3, 4
_ERF_STEPS = 1024
_ERF_LIMIT = 4


def maximum(x: Array, y: Array, pick: Any = np.maximum) -> Array:
    """IEEE 754's maximum: unlike NumPy's, it puts +0 above -0."""
    larger = pick(x, y)
    if larger.all():
        return larger  # type: ignore[no-any-return]
    return np.where((x == 0) & (y == 0), x + y, larger)


def minimum(x: Array, y: Array, pick: Any = np.maximum) -> Array:
    return -maximum(-x, -y, pick)


@cache
def _erf_table() -> tuple[Array, Array]:
    nodes = np.arange(_ERF_LIMIT * _ERF_STEPS + 1) / _ERF_STEPS
    return np.vectorize(math.erf)(nodes), np.exp(-nodes * nodes) * 2 / math.sqrt(math.pi)


def _erf(x: Array) -> Any:
    """NumPy has no erf. For f32, expand to second order around the nearest tabulated point."""
    if x.dtype == np.float64:
        return np.vectorize(math.erf, [x.dtype])(x)
    values, slopes = _erf_table()
    magnitude = np.minimum(abs(x), _ERF_LIMIT)
    nearest = np.rint(magnitude * _ERF_STEPS)
    at, node = nearest.astype(np.intp), nearest / _ERF_STEPS
    step = magnitude - node
    rise = slopes.take(at, mode="clip") * (step - step * step * (node + step / 3))
    return np.copysign((values.take(at, mode="clip") + rise).astype(x.dtype), x)


def _round_half_away(x: Array) -> Any:
    whole = np.trunc(x)
    return np.where(abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def _in_double(function: Callable[..., Any]) -> Callable[..., Any]:
    """NumPy's f32 functions can be a few places off, and so disagree with constant folding."""
    return lambda *operands: function(*[x.astype(np.float64, copy=False) for x in operands])


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "arith.addf": np.add,
    "arith.subf": np.subtract,
    "arith.mulf": np.multiply,
    "arith.divf": np.divide,
    "arith.remf": np.fmod,
    "arith.negf": np.negative,
    "arith.maximumf": maximum,
    "arith.minimumf": minimum,
    "arith.maxnumf": lambda x, y: maximum(x, y, np.fmax),
    "arith.minnumf": lambda x, y: minimum(x, y, np.fmax),
    "math.absf": np.abs,
    "math.clampf": lambda x, low, high: maximum(minimum(x, high), low),
    "math.erf": _erf,
    "math.erfc": np.vectorize(math.erfc, [np.float64]),
    "math.powf": _in_double(np.power),
    "math.round": _round_half_away,
    "math.roundeven": np.rint,
    "math.rsqrt": lambda x: 1 / np.sqrt(x),
    **{
        f"math.{name}": getattr(np, name) for name in ("ceil", "copysign", "floor", "sqrt", "trunc")
    },
    **{
        f"math.{name}": _in_double(getattr(np, name))
        for name in (
            "cbrt", "cos", "cosh", "exp", "exp2", "expm1", "log", "log10", "log1p", "log2", "sin",
            "sinh", "tan", "tanh",
        )
    },
    **{
        f"math.a{name}": _in_double(getattr(np, f"arc{name}"))
        for name in ("cos", "cosh", "sin", "sinh", "tan", "tanh", "tan2")
    },
}  # fmt: skip


def _promised(op: Operation, result: Array, *floats: Array) -> Array | Poisoned:
    """`result`, as poison wherever one of `floats` breaks the promise of a fast-math flag."""
    promises = op.flags("fastmath")
    tests = [test for flag, test in (("nnan", np.isnan), ("ninf", np.isinf)) if flag in promises]
    if not tests:
        return result
    return Poisoned(result, sum(test(x) for test in tests for x in floats) > 0)


@elementwise(*_FUNCTIONS)
def _arithmetic(op: Operation, *operands: Array) -> Array | Poisoned:
    result = round_to(_FUNCTIONS[op.name](*map(widened, operands)), operands[0].dtype)
    return _promised(op, result, result, *operands)


@elementwise("math.sincos")
def _sine_and_cosine(op: Operation, x: Array) -> list[Array]:
    return [round_to(_in_double(function)(x), x.dtype) for function in (np.sin, np.cos)]


@elementwise("math.fpowi")
def _integer_power(op: Operation, x: Array, y: Array) -> Array:
    exponent = signed(y, op.operands[1].type.element.width)
    if exponent.size == 1 and exponent.item() == 2:
        return round_to(np.square(widened(x)), x.dtype)
    power = np.power(abs(x.astype(np.float64)), exponent.astype(np.float64))
    return round_to(np.where((exponent & 1 != 0) & np.signbit(x), -power, power), x.dtype)


@elementwise("math.fma")
def _fused_multiply_add(op: Operation, *operands: Array) -> Array:
    element = op.result.type.element
    assert isinstance(element, FloatType)
    x, y, z = [operand.astype(np.float64) for operand in operands]
    if element.width == 64:
        return np.vectorize(_double_fma, [np.float64])(x, y, z)  # type: ignore[no-any-return]
    # The product is exact. Round the sum to odd, using its error term, so as to round only once.
    product = x * y
    total = product + z
    part = total - product
    error = (product - (total - part)) + (z - part)
    nudge = (abs(error) > 0) & (total.view(np.uint64) & np.uint64(1) == 0)
    total = np.where(nudge, np.nextafter(total, error * np.inf), total)
    return round_to(total, dtype_of(element))


def _double_fma(x: float, y: float, z: float) -> float:
    if not (math.isfinite(x) and math.isfinite(y) and x and y):
        return x * y + z
    if not math.isfinite(z):
        return z
    exact = Fraction(x) * Fraction(y) + Fraction(z)
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


@elementwise("arith.cmpf")
def _compare(op: Operation, x: Array, y: Array) -> Array | Poisoned:
    predicate = FLOAT_PREDICATES[op.integer("predicate")]
    x, y = widened(x), widened(y)
    holds = _ORDERED[_NEGATIONS.get(predicate, predicate)](x, y)
    result = ~holds if predicate in _NEGATIONS else holds
    return _promised(op, result, x, y)


elementwise("math.isnan", "math.isinf", "math.isfinite")(
    lambda op, x: getattr(np, op.name.removeprefix("math."))(widened(x))
)
elementwise("math.isnormal")(
    lambda op, x: np.isfinite(x) & (abs(x) >= float_limits(x.dtype).smallest_normal)
)


@elementwise("arith.extf", "arith.truncf")
def _convert(op: Operation, x: Array) -> Array:
    nearest = round_to(x, dtype_of(op.result.type.element))
    mode = op.integer("roundingmode") if "roundingmode" in op.attrs else 0
    if not mode:
        return nearest
    exact, rounded = x.astype(np.float64), nearest.astype(np.float64)
    other = np.nextafter(nearest, np.where(exact > rounded, np.inf, -np.inf).astype(nearest.dtype))
    is_tie = 2 * exact == rounded + other.astype(np.float64)
    wrong = {
        _DOWNWARD: rounded > exact,
        _UPWARD: rounded < exact,
        _TOWARD_ZERO: abs(rounded) > abs(exact),
        _TIES_AWAY: is_tie & (abs(rounded) < abs(exact)),
    }[mode]
    return np.where(wrong, other, nearest)


@elementwise("arith.scaling_extf", "arith.scaling_truncf")
def _scale(op: Operation, x: Array, scale: Array) -> Array:
    power = widened(round_to(scale, dtype_of(FloatType("f8E8M0FNU"))))
    scaled = widened(x) * power if op.name == "arith.scaling_extf" else widened(x) / power
    return round_to(scaled, dtype_of(op.result.type.element))


@elementwise("arith.sitofp", "arith.uitofp")
def _from_integer(op: Operation, x: Array) -> Array:
    read = signed if op.name == "arith.sitofp" else unsigned
    return round_to(read(x, op.operands[0].type.element.width), dtype_of(op.result.type.element))


@elementwise("arith.fptosi", "arith.fptoui")
def _to_integer(op: Operation, x: Array) -> Poisoned:
    width, is_signed = op.result.type.element.width, op.name == "arith.fptosi"
    whole, limit = np.trunc(x.astype(np.float64)), np.exp2(np.float64(width - is_signed))
    in_range = (whole >= (-limit if is_signed else 0)) & (whole < limit)
    whole = np.where(in_range, whole, 0)
    if width > 64:
        return Poisoned(wrap(np.frompyfunc(int, 1, 1)(whole), width), ~in_range)
    return Poisoned(wrap(whole.astype(np.int64 if is_signed else np.uint64), width), ~in_range)
