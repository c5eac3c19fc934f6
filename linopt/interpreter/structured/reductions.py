"""Reductions that NumPy can do in one call. All arrays are over the iteration space."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from linopt.interpreter.numbers import is_integer, wrap
from linopt.interpreter.values import Array
from linopt.ir.types import F32, F64, ComplexType, Type

PRODUCTS = {"arith.addf": "arith.mulf", "arith.addi": "arith.muli", "complex.add": "complex.mul"}
"""For each sum, the product that makes it a contraction."""


def _in_order(function: np.ufunc) -> Callable[[Array], Any]:
    # `reduce` adds pairwise, which rounds differently; `accumulate` goes from left to right.
    return lambda rows: function.accumulate(rows, -1, rows.dtype)[..., -1]


def _extreme(function: np.ufunc, zero_is_negative: Callable[..., Any]) -> Callable[[Array], Any]:
    def reduce(rows: Array) -> Any:
        extreme = function.reduce(rows, -1)
        if extreme.all():
            return extreme
        negative = zero_is_negative(np.signbit(rows), axis=-1, where=rows == 0)
        return np.where(extreme == 0, np.where(negative, -0.0, 0.0), extreme).astype(rows.dtype)

    return reduce


FOLDS = {
    "arith.addf": _in_order(np.add),
    "arith.mulf": _in_order(np.multiply),
    "arith.addi": _in_order(np.add),
    "arith.muli": _in_order(np.multiply),
    "arith.andi": _in_order(np.bitwise_and),
    "arith.ori": _in_order(np.bitwise_or),
    "arith.xori": _in_order(np.bitwise_xor),
    "arith.maxsi": _in_order(np.maximum),
    "arith.minsi": _in_order(np.minimum),
    "arith.maximumf": _extreme(np.maximum, np.all),
    "arith.minimumf": _extreme(np.minimum, np.any),
    "arith.maxnumf": _extreme(np.fmax, np.all),
    "arith.minnumf": _extreme(np.fmin, np.any),
    "complex.add": _in_order(np.add),
}
"""For commutative ops, the reduction of the last axis."""


def is_native(element: Type) -> bool:
    """Whether NumPy's arithmetic on this type is the type's own, up to wrapping afterwards."""
    is_float = element in (F32, F64) or isinstance(element, ComplexType)
    return is_float or (is_integer(element) and element.width > 1)


def _over(array: Array, sizes: Sequence[int], loops: Sequence[int]) -> Array:
    """`array`, with every iteration of `loops` present."""
    shape = array.shape or (1,) * len(sizes)
    return np.broadcast_to(array, [sizes[x] if x in loops else n for x, n in enumerate(shape)])


def _grouped(array: Array, *groups: Sequence[int]) -> Array:
    """One axis per group of loops. The loops that are left out have size 1."""
    order = [loop for group in groups for loop in group]
    order += [loop for loop in range(array.ndim) if loop not in order]
    return array.transpose(order).reshape([math.prod(array.shape[x] for x in g) for g in groups])


def _finished(array: Array, element: Type) -> Array:
    return wrap(array, element.width) if is_integer(element) else array


def fold(
    name: str,
    start: Array,
    terms: Array,
    sizes: Sequence[int],
    reduced: Sequence[int],
    element: Type,
) -> Array:
    kept = [loop for loop in range(len(sizes)) if loop not in reduced]
    start, terms = _over(start, sizes, kept), _over(terms, sizes, range(len(sizes)))
    rows = np.concatenate([_grouped(start, kept, ()), _grouped(terms, kept, reduced)], 1)
    return _finished(FOLDS[name](rows).reshape(start.shape), element)


def contract(
    start: Array,
    lhs: Array,
    rhs: Array,
    sizes: Sequence[int],
    reduced: Sequence[int],
    element: Type,
) -> Array:
    """`start` plus the sum of `lhs * rhs` over the loops `reduced`, as a batched matmul."""
    lhs, rhs = _over(lhs, sizes, reduced), _over(rhs, sizes, reduced)
    kept = [loop for loop in range(len(sizes)) if loop not in reduced]
    batch = [loop for loop in kept if lhs.shape[loop] == rhs.shape[loop]]
    rows = [loop for loop in kept if lhs.shape[loop] > rhs.shape[loop]]
    columns = [loop for loop in kept if lhs.shape[loop] < rhs.shape[loop]]
    product = _grouped(lhs, batch, rows, reduced) @ _grouped(rhs, batch, reduced, columns)
    order = [*batch, *rows, *columns, *reduced]
    shape = [1 if loop in reduced else max(lhs.shape[loop], rhs.shape[loop]) for loop in order]
    return _finished(start + product.reshape(shape).transpose(np.argsort(order)), element)
