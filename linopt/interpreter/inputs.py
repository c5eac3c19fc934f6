"""Seeded inputs for a function."""

from __future__ import annotations

import math
from collections.abc import Iterator

import ml_dtypes
import numpy as np

from linopt.interpreter.errors import Unsupported
from linopt.interpreter.numbers import dtype_of, is_integer, round_to, wrap
from linopt.interpreter.size_classes import SizeClasses
from linopt.interpreter.values import Array, Shape
from linopt.ir.core import Operation, Value
from linopt.ir.types import DYNAMIC, INDEX, ComplexType, Type

MIXED, POSITIVE, EDGES, LOW, ZERO = "mixed", "positive", "edges", "low", "zero"
"""Styles of value. The later a style, the likelier its integers are to be valid indices."""

_INTEGER_RANGES = {MIXED: (-9, 10), POSITIVE: (1, 8), EDGES: (-2, 3), LOW: (0, 2), ZERO: (0, 1)}
_SMALL, _TINY = (2, 3, 4, 5), (0, 1, 1, 2)
_LARGEST_INPUT = 1 << 27
_LARGEST_GUESS = 256

Recipe = tuple[str, tuple[int, ...]]
"""A style, and the sizes to choose among."""


class InputGenerator:
    def __init__(self, function: Operation, seed: int) -> None:
        self.function = function
        self.arguments = function.body.args
        self.seed = seed
        self.is_dynamic = any(not x.type.is_static or x.type is INDEX for x in self.arguments)
        self.classes = SizeClasses(function) if self.is_dynamic else None

    def varied(self) -> Iterator[list[Array]]:
        """Inputs that between them cover signs, special values, and sizes of 0 and 1."""
        recipes: list[Recipe] = [(MIXED, _SMALL), (POSITIVE, _SMALL), (EDGES, _SMALL)]
        recipes += [(LOW, _TINY), (POSITIVE, _TINY)] if self.is_dynamic else [(LOW, _SMALL)]
        return self._make(recipes, 0)

    def cautious(self) -> Iterator[list[Array]]:
        """Inputs for a function that is choosy about sizes or indices."""
        sizes = [4]
        if self.classes is not None:
            mentioned = self.classes.numbers.union(*[x.type.shape for x in self.arguments])
            sizes += [2, 1, 16, 12, *sorted(n for n in mentioned if 4 < n <= _LARGEST_GUESS)[-3:]]
        return self._make([(style, (size,)) for size in sizes for style in (LOW, ZERO)], 1)

    def ordinary(self) -> Iterator[list[Array]]:
        yield from self._make([(MIXED, _SMALL), (POSITIVE, _SMALL)], 0)
        yield from self.cautious()

    def _make(self, recipes: list[Recipe], stream: int) -> Iterator[list[Array]]:
        for number, (style, sizes) in enumerate(recipes if self.arguments else recipes[:1]):
            random = np.random.default_rng([self.seed, stream, number])
            try:
                with np.errstate(all="ignore"):
                    arrays = self._arguments(random, style, sizes)
            except Unsupported as error:
                error.blame(self.function)
                raise
            yield arrays

    def _arguments(self, random: np.random.Generator, style: str, sizes: Shape) -> list[Array]:
        classes = self.classes
        if classes is None:
            return [_random(random, style, x.type.shape, x.type.element) for x in self.arguments]
        size_of = classes.assignment(lambda: int(random.choice(sizes)))

        def make(value: Value) -> Array:
            type = value.type
            if type is INDEX and classes.is_size(value):
                return np.asarray(size_of(value), np.int64)
            static = (DYNAMIC, DYNAMIC) if type.is_unranked else type.shape
            shape = [
                max(size_of((value, i)), 0) if n == DYNAMIC else n for i, n in enumerate(static)
            ]
            return _random(random, style, tuple(shape), type.element)

        return list(map(make, self.arguments))


def _random(random: np.random.Generator, style: str, shape: Shape, element: Type) -> Array:
    dtype = dtype_of(element)
    if math.prod(shape) > _LARGEST_INPUT:
        raise Unsupported(f"has an argument of {math.prod(shape)} elements, too many to generate")
    if isinstance(element, ComplexType):
        return _random(random, style, (*shape, 2), element.part).view(dtype).reshape(shape)
    if is_integer(element):
        low, high = _INTEGER_RANGES[style]
        values = wrap(
            random.integers(max(low, 0) if element is INDEX else low, high, shape), element.width
        )
        half = 1 << element.width - 1
        # An index is usually a size or a loop bound, where an extreme value tests nothing.
        extremes = [0] if element is INDEX else [-half, half - 1, 1 - half, half // 2]
        edges = wrap(np.array(extremes, object), element.width)
    else:
        normal = random.standard_normal(shape, np.float64 if element.width > 32 else np.float32)
        values = round_to(abs(normal) + 0.25 if style == POSITIVE else normal, dtype)
        info = ml_dtypes.finfo(dtype)
        special = [0, 1, 0.5, np.inf, np.nan, float(info.max), float(info.smallest_subnormal)]
        edges = round_to(np.array([special, np.negative(special)]).ravel(), dtype)
    if style != EDGES:
        return values
    # In a large array, dense special values would turn every sum into NaN.
    values, count = values.copy(), min(-(-values.size // 2), 32)
    values.flat[random.integers(max(values.size, 1), size=count)] = random.choice(edges, count)
    return values
