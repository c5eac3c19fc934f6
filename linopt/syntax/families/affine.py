"""The families of `affine.lark` that compute indices."""

from __future__ import annotations

from collections.abc import Sequence

from linopt.ir.affine_map import AffineMap
from linopt.ir.core import Operation, Value
from linopt.ir.interned import Attribute
from linopt.ir.types import INDEX
from linopt.syntax.family import Attrs, Family, OpSyntax, Ref
from linopt.syntax.printer import Printer

MapOperands = tuple[list[Ref], list[Ref] | None]
"""The value of the `affine_operands` rule: dims and symbols."""


def add_map_operands(op: OpSyntax, map: Attribute, operands: MapOperands) -> None:
    dims, symbols = operands[0], operands[1] or []
    if not isinstance(map, AffineMap):
        raise op.error("invalid kind of attribute specified")
    if (len(dims), len(symbols)) != (map.dim_count, map.symbol_count):
        raise op.error("dimension or symbol index mismatch")
    op.add_operands(dims + symbols, INDEX)


def map_operands(printer: Printer, map: AffineMap, operands: Sequence[Value]) -> str:
    """`(dims)[symbols]`"""
    symbols = printer.values(operands[map.dim_count :])
    return f"({printer.values(operands[: map.dim_count])})" + (f"[{symbols}]" if symbols else "")


def _build_apply(op: OpSyntax, map: Attribute, operands: MapOperands, attrs: Attrs) -> None:
    add_map_operands(op, map, operands)
    op.add_attrs(attrs, map=map)
    op.result_types = [INDEX]


def _print_apply(printer: Printer, op: Operation) -> str:
    map = op.attr("map", AffineMap)
    head = f" {printer.attr(map)}{map_operands(printer, map, op.operands)}"
    return head + printer.attrs(op, ("map",))


APPLY = Family("_AFFINE_APPLY", _build_apply, _print_apply)
