"""The families of `affine.lark` that compute indices."""

from __future__ import annotations

from collections.abc import Sequence

from linopt.ir.affine_map import AffineMap
from linopt.ir.attributes import FALSE, UNIT
from linopt.ir.core import Operation, Value
from linopt.ir.interned import Attribute
from linopt.ir.types import INDEX, Type
from linopt.syntax.families.loops import IndexTuple, add_index_tuple, index_tuple
from linopt.syntax.family import Attrs, Family, OpSyntax, Ref
from linopt.syntax.printer import Printer

MapOperands = tuple[list[Ref], list[Ref] | None]
"""The value of the `affine_operands` rule: dims and symbols."""


def add_map_operands(op: OpSyntax, map: Attribute, operands: MapOperands) -> None:
    dims, symbols = operands[0], operands[1] or []
    if not isinstance(map, AffineMap):
        raise op.error("invalid kind of attribute specified")
    # mlir-opt counts only the total for `min` and `max`, which their verifier does.
    is_extremum = op.opdef.name in ("affine.min", "affine.max")
    if (len(dims), len(symbols)) != (map.dim_count, map.symbol_count) and not is_extremum:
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


def _build_delinearize(
    op: OpSyntax, index: Ref, basis: IndexTuple, attrs: Attrs, types: list[Type]
) -> None:
    op.add_operand(index, INDEX)
    add_index_tuple(op, "static_basis", basis)
    op.result_types = types
    op.add_attrs(attrs)


def _basis_and_types(printer: Printer, op: Operation) -> str:
    basis = index_tuple(printer, op.ints("static_basis"), op.group("dynamic_basis"))
    attrs = printer.attrs(op, ("static_basis", "disjoint"))
    return f"{basis}{attrs} : {printer.types_of(op.results)}"


def _print_delinearize(printer: Printer, op: Operation) -> str:
    return f" {printer.value(op.operands[0])} into {_basis_and_types(printer, op)}"


DELINEARIZE = Family("_AFFINE_DELINEARIZE", _build_delinearize, _print_delinearize)


def _build_linearize(
    op: OpSyntax,
    disjoint: str | None,
    indices: list[Ref],
    basis: IndexTuple,
    attrs: Attrs,
    type: Type,
) -> None:
    op.add_operands(indices, INDEX)
    add_index_tuple(op, "static_basis", basis)
    op.result_types = [type]
    op.add_attrs(attrs, disjoint=UNIT if disjoint else None)


def is_disjoint(linearize: Operation) -> bool:
    return linearize.attrs["disjoint"] is not FALSE


def _print_linearize(printer: Printer, op: Operation) -> str:
    head = " disjoint" if is_disjoint(op) else ""
    return f"{head} [{printer.values(op.group('multi_index'))}] by {_basis_and_types(printer, op)}"


LINEARIZE = Family("_AFFINE_LINEARIZE", _build_linearize, _print_linearize)
