"""What the integer ops compute, on unsigned bits. None stands for an undefined result."""

from __future__ import annotations

import operator
from collections.abc import Callable

Binary = Callable[[int, int, int], int | None]
"""Takes the width and two operands. The result is not yet wrapped to the width."""


def signed(bits: int, width: int) -> int:
    return bits - (1 << width) if 2 * bits >> width else bits


def bounds(width: int, is_signed: bool) -> tuple[int, int]:
    """The least and the greatest value."""
    least = -((1 << width) // 2) if is_signed else 0
    return least, least + (1 << width) - 1


def fits(number: int, width: int, is_signed: bool) -> bool:
    least, greatest = bounds(width, is_signed)
    return least <= number <= greatest


def _on_unsigned(function: Callable[[int, int], int]) -> Binary:
    return lambda width, a, b: function(a, b)


def _on_signed(function: Callable[[int, int], int]) -> Binary:
    return lambda width, a, b: function(signed(a, width), signed(b, width))


def _division(function: Callable[[int, int], int], is_signed: bool) -> Binary:
    def divide(width: int, a: int, b: int) -> int | None:
        if not b:
            return None
        result = function(signed(a, width), signed(b, width)) if is_signed else function(a, b)
        return result if fits(result, width, is_signed) else None

    return divide


def ceiling_quotient(a: int, b: int) -> int:
    return -(-a // b)


def truncated_quotient(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else ceiling_quotient(a, b)


BINARY: dict[str, Binary] = {
    "addi": _on_unsigned(operator.add),
    "subi": _on_unsigned(operator.sub),
    "muli": _on_unsigned(operator.mul),
    "andi": _on_unsigned(operator.and_),
    "ori": _on_unsigned(operator.or_),
    "xori": _on_unsigned(operator.xor),
    "maxui": _on_unsigned(max),
    "minui": _on_unsigned(min),
    "maxsi": _on_signed(max),
    "minsi": _on_signed(min),
    "divui": _division(operator.floordiv, False),
    "ceildivui": _division(ceiling_quotient, False),
    "remui": _division(operator.mod, False),
    "divsi": _division(truncated_quotient, True),
    "ceildivsi": _division(ceiling_quotient, True),
    "floordivsi": _division(operator.floordiv, True),
    "remsi": _division(lambda a, b: a - b * truncated_quotient(a, b), True),
    "shli": lambda width, a, b: a << b if b < width else None,
    "shrui": lambda width, a, b: a >> b if b < width else None,
    "shrsi": lambda width, a, b: signed(a, width) >> b if b < width else None,
}

EXTENDED: dict[str, Binary] = {
    "addui_extended": _on_unsigned(operator.add),
    "mului_extended": _on_unsigned(operator.mul),
    "mulsi_extended": _on_signed(operator.mul),
}
"""The whole result, which the op splits at the width."""

RELATIONS: dict[str, Callable[[int, int], bool]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}
"""By a predicate's last two letters."""


def compare(predicate: str, width: int, a: int, b: int) -> bool:
    if predicate[0] == "s":
        a, b = signed(a, width), signed(b, width)
    return RELATIONS[predicate[-2:]](a, b)
