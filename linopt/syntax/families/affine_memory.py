"""The families of `affine.lark` that access buffers through maps of SSA names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from linopt.ir.affine import AffineExpr, Dim, Symbol
from linopt.ir.affine_map import AffineMap
from linopt.ir.core import Operation, Value
from linopt.ir.types import INDEX, Type
from linopt.syntax.affine_exprs import ExprSyntax, build_expr
from linopt.syntax.families.prefetch import add_hints, hints_text
from linopt.syntax.family import Attrs, Family, OpSyntax, Ref
from linopt.syntax.printer import Printer

Access = tuple[Ref, list[ExprSyntax]]

DMA_MAPS = {"affine.dma_start": ("src_map", "dst_map", "tag_map"), "affine.dma_wait": ("tag_map",)}


def inline_map(op: OpSyntax, exprs: Sequence[ExprSyntax]) -> tuple[AffineMap, list[Ref]]:
    """The map that expressions over `%dim` and `symbol(%symbol)` spell, and its operands."""
    dims: list[Ref] = []
    symbols: list[Ref] = []
    known: dict[tuple[str, int], AffineExpr] = {}

    def variable(syntax: Any) -> AffineExpr:
        if isinstance(syntax, str):
            raise op.error("use of undeclared identifier")
        is_symbol = syntax[0] == "symbol"
        ref = syntax[1] if is_symbol else syntax
        name = op.name_of(ref)
        if name not in known:
            known[name] = Symbol(len(symbols)) if is_symbol else Dim(len(dims))
            (symbols if is_symbol else dims).append(ref)
        return known[name]

    results = tuple([build_expr(expr, variable) for expr in exprs])
    return AffineMap(len(dims), results, len(symbols)), dims + symbols


def inline_exprs(printer: Printer, map: AffineMap, operands: Iterator[Value]) -> list[str]:
    """The text of each result. Takes the map's operands from `operands`."""
    names: dict[AffineExpr, str] = {}
    for position, value in enumerate(islice(operands, map.dim_count)):
        names[Dim(position)] = printer.value(value)
    for position, value in enumerate(islice(operands, map.symbol_count)):
        names[Symbol(position)] = f"symbol({printer.value(value)})"
    return [expr.text(names.__getitem__) for expr in map.results]


def _add_access(op: OpSyntax, access: Access, type: Type, name: str = "map") -> None:
    map, refs = inline_map(op, access[1])
    op.add_operand(access[0], type)
    op.add_operands(refs, INDEX)
    op.add_attrs({name: map})


def _access(printer: Printer, op: Operation, operands: Iterator[Value], name: str = "map") -> str:
    buffer = printer.value(next(operands))
    return f"{buffer}[{', '.join(inline_exprs(printer, op.attr(name, AffineMap), operands))}]"


def _value_type(op: OpSyntax, types: list[Type]) -> Type:
    """Only the vector forms spell the type of the value, after that of the buffer."""
    if len(types) != 1 + ("vector" in op.opdef.name):
        raise op.error("expected ','" if len(types) == 1 else "has too many types")
    return types[1] if types[1:] else types[0].element


def _attrs_and_types(printer: Printer, op: Operation, buffer: Value, value: Value) -> str:
    typed = [buffer, value] if "vector" in op.name else [buffer]
    return f"{printer.attrs(op, ('map',))} : {printer.types_of(typed)}"


def _build_load(op: OpSyntax, access: Access, attrs: Attrs, types: list[Type]) -> None:
    _add_access(op, access, types[0])
    op.result_types = [_value_type(op, types)]
    op.add_attrs(attrs)


def _print_load(printer: Printer, op: Operation) -> str:
    access = _access(printer, op, iter(op.operands))
    return f" {access}{_attrs_and_types(printer, op, op.operands[0], op.result)}"


LOAD = Family("_AFFINE_LOAD", _build_load, _print_load)


def _build_store(op: OpSyntax, value: Ref, access: Access, attrs: Attrs, types: list[Type]) -> None:
    op.add_operand(value, _value_type(op, types))
    _add_access(op, access, types[0])
    op.add_attrs(attrs)


def _print_store(printer: Printer, op: Operation) -> str:
    value, *rest = op.operands
    head = f" {printer.value(value)}, {_access(printer, op, iter(rest))}"
    return head + _attrs_and_types(printer, op, rest[0], value)


STORE = Family("_AFFINE_STORE", _build_store, _print_store)


def _build_prefetch(
    op: OpSyntax, access: Access, mode: str, locality: int, cache: str, attrs: Attrs, type: Type
) -> None:
    add_hints(op, mode, locality, cache)
    _add_access(op, access, type)
    op.add_attrs(attrs)


def _print_prefetch(printer: Printer, op: Operation) -> str:
    head = f" {_access(printer, op, iter(op.operands))}, {hints_text(op)}"
    return f"{head}{printer.attrs(op, tuple(op.opdef.attrs))} : {printer.type(op.operands[0].type)}"


PREFETCH = Family("_AFFINE_PREFETCH", _build_prefetch, _print_prefetch)


def _build_dma(op: OpSyntax, transfer: list[Any], types: list[Type]) -> None:
    *accesses, counts = transfer
    names = DMA_MAPS[op.opdef.name]
    if not len(accesses) == len(types) == len(names):
        raise op.error(f"expected {len(names)} buffers, each with a type")
    for access, type, name in zip(accesses, types, names):
        _add_access(op, access, type, name)
    op.add_operands(counts, INDEX)


def _print_dma(printer: Printer, op: Operation) -> str:
    operands = iter(op.operands)
    accesses = ", ".join([_access(printer, op, operands, name) for name in DMA_MAPS[op.name]])
    types = printer.types(type for type in op.operand_types if type.is_memref)
    return f" {accesses}, {printer.values(operands)} : {types}"


DMA = Family("_AFFINE_DMA", _build_dma, _print_dma)
