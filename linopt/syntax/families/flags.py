"""The clauses between an op's operands and its attributes: `exact`, `fastmath<fast>`, ..."""

from __future__ import annotations

from linopt.diagnostics import LinoptError
from linopt.ir.attributes import UNIT, Enum, EnumAttr, IntegerAttr
from linopt.ir.core import Operation
from linopt.ir.interned import Attribute
from linopt.ir.types import I32
from linopt.syntax.family import Attrs, OpSyntax
from linopt.syntax.printer import Printer

Flags = list[tuple[str, list[str] | None]]
"""The value of the `flags` rule: `fastmath<nnan,ninf>` is ("fastmath", ["nnan", "ninf"])."""

FASTMATH = Enum(
    "arith.fastmath", ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"), ",", "fast"
)
OVERFLOW = Enum("arith.overflow", ("nsw", "nuw"), ", ")
ROUNDING_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")

_FLAG_SETS = {"overflow": ("overflowFlags", OVERFLOW), "fastmath": ("fastmath", FASTMATH)}
_CLAUSE_ORDER = ("isExact", "roundingmode", "overflowFlags", "fastmath")


def _parse_clause(keyword: str, words: list[str] | None) -> tuple[str, Attribute | None]:
    if words and keyword in _FLAG_SETS:
        name, enum = _FLAG_SETS[keyword]
        return name, enum(*words)
    if words is None and keyword == "exact":
        return "isExact", UNIT
    if words is None and keyword in ROUNDING_MODES:
        return "roundingmode", IntegerAttr(ROUNDING_MODES.index(keyword), I32)
    return "", None


def add_flags_and_attrs(op: OpSyntax, flags: Flags, attrs: Attrs) -> None:
    for keyword, words in flags:
        try:
            name, value = _parse_clause(keyword, words)
        except LinoptError as error:
            raise op.error(error.message) from None
        if name not in op.opdef.attrs:
            raise op.error(f"unexpected keyword '{keyword}'")
        op.add_attrs(**{name: value})
    op.add_attrs(attrs)


def _clause_text(value: Attribute) -> str:
    if isinstance(value, EnumAttr):
        return f" {value.enum.name.partition('.')[2]}<{value.value}>"
    return f" {ROUNDING_MODES[value.value]}" if isinstance(value, IntegerAttr) else " exact"


def flags_and_attrs(printer: Printer, op: Operation, elided: tuple[str, ...] = ()) -> str:
    """The op's clauses, then its remaining attributes."""
    opdef, attrs = op.opdef, op.attrs
    if attrs == opdef.defaults:
        return ""
    names = [name for name in _CLAUSE_ORDER if name in attrs and name in opdef.attrs]
    clauses = [_clause_text(attrs[x]) for x in names if attrs[x] is not opdef.defaults.get(x)]
    return "".join(clauses) + printer.attrs(op, (*elided, *names))
