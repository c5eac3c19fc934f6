"""The families of `tensor.lark` that only the tensor dialect uses."""

from __future__ import annotations

from linopt.ir.attributes import UNIT, DenseArray, IntegerAttr
from linopt.ir.core import Operation
from linopt.ir.types import INDEX, FunctionType, Type
from linopt.syntax.families.shaped import (
    SizeList,
    add_signature,
    add_size_list,
    add_slice_lists,
    conversion,
    ranked,
    size_lists,
    sliced,
    subscripted,
)
from linopt.syntax.family import Attrs, Family, OpSyntax, Ref, RegionSyntax
from linopt.syntax.printer import Printer

_PAD_ATTRS = ("static_low", "static_high")


def _attrs_and_result(printer: Printer, op: Operation) -> str:
    return f"{printer.attrs(op)} : {printer.type(op.result.type)}"


def _build_concat(
    op: OpSyntax, dim: int, inputs: list[Ref], attrs: Attrs, signature: FunctionType
) -> None:
    add_signature(op, inputs, signature)
    op.add_attrs(attrs, dim=IntegerAttr(dim))


def _print_concat(printer: Printer, op: Operation) -> str:
    head = f" dim({op.integer('dim')}) {printer.values(op.operands)}"
    return f"{head}{printer.attrs(op, ('dim',))} : {printer.signature(op)}"


CONCAT = Family("_CONCAT", _build_concat, _print_concat)


def _build_from_elements(op: OpSyntax, elements: list[Ref], attrs: Attrs, type: Type) -> None:
    if not ranked(op, type).is_static:
        wanted = "statically shaped tensor of any type values"
        raise op.error(f"'result' must be {wanted}, but got '{type}'")
    if len(elements) != type.element_count:
        got = f"got {len(elements)} operands and {type.element_count} types"
        raise op.error(f"number of operands and types do not match: {got}")
    op.add_operands(elements, type.element)
    op.result_types = [type]
    op.add_attrs(attrs)


def _print_from_elements(printer: Printer, op: Operation) -> str:
    return f" {printer.values(op.operands)}{_attrs_and_result(printer, op)}"


FROM_ELEMENTS = Family("_FROM_ELEMENTS", _build_from_elements, _print_from_elements)


def _build_generate(
    op: OpSyntax, sizes: list[Ref], body: RegionSyntax, attrs: Attrs, type: Type
) -> None:
    op.add_operands(sizes, INDEX)
    op.add_region(body)
    op.result_types = [ranked(op, type)]
    op.add_attrs(attrs)


def _print_generate(printer: Printer, op: Operation) -> str:
    head = f" {printer.values(op.operands)} {printer.region(op.regions[0])}"
    return head + _attrs_and_result(printer, op)


GENERATE = Family("_GENERATE", _build_generate, _print_generate)


def _build_insert(
    op: OpSyntax, scalar: Ref, dest: Ref, indices: list[Ref], attrs: Attrs, type: Type
) -> None:
    op.add_operands([scalar, dest], [type.element, type])
    op.add_operands(indices, INDEX)
    op.result_types = [ranked(op, type)]
    op.add_attrs(attrs)


def _print_insert(printer: Printer, op: Operation) -> str:
    head = f" {printer.value(op.operands[0])} into {subscripted(printer, op.operands[1:])}"
    return head + _attrs_and_result(printer, op)


INSERT = Family("_INSERT", _build_insert, _print_insert)


def _build_insert_slice(
    op: OpSyntax,
    source: Ref,
    dest: Ref,
    lists: list[SizeList],
    attrs: Attrs,
    source_type: Type,
    dest_type: Type,
) -> None:
    op.add_operand(source, ranked(op, source_type))
    op.add_operand(dest, ranked(op, dest_type))
    add_slice_lists(op, lists)
    op.result_types = [dest_type] * len(op.opdef.results)
    op.add_attrs(attrs)


def _print_insert_slice(printer: Printer, op: Operation) -> str:
    source, dest = op.operands[:2]
    head = f" {printer.value(source)} into {sliced(printer, op, op.operands[1:])}"
    return f"{head} : {printer.type(source.type)} into {printer.type(dest.type)}"


INSERT_SLICE = Family("_INSERT_SLICE", _build_insert_slice, _print_insert_slice)


def _build_pad(
    op: OpSyntax,
    source: Ref,
    nofold: list[str],
    low: SizeList,
    high: SizeList,
    body: RegionSyntax,
    attrs: Attrs,
    type: Type,
    result: Type,
) -> None:
    op.add_operand(source, ranked(op, type))
    add_size_list(op, "static_low", low)
    add_size_list(op, "static_high", high)
    op.add_region(body)
    op.result_types = [ranked(op, result)]
    op.add_attrs(attrs, nofold=UNIT if nofold else None)


def _print_pad(printer: Printer, op: Operation) -> str:
    low, high = size_lists(printer, op, _PAD_ATTRS, op.operands[1:])
    head = f" {printer.value(op.operands[0])}{' nofold' * ('nofold' in op.attrs)}"
    body = printer.region(op.regions[0])
    attrs = printer.attrs(op, (*_PAD_ATTRS, "nofold"))
    return f"{head} low{low} high{high} {body}{attrs}{conversion(printer, op)}"


PAD = Family("_PAD", _build_pad, _print_pad)


def _build_splat(
    op: OpSyntax, scalar: Ref, sizes: list[Ref] | None, attrs: Attrs, type: Type
) -> None:
    op.add_operand(scalar, type.element)
    op.add_operands(sizes or (), INDEX)
    op.result_types = [ranked(op, type)]
    op.add_attrs(attrs)


def _print_splat(printer: Printer, op: Operation) -> str:
    head = subscripted(printer, op.operands) if op.operands[1:] else printer.values(op.operands)
    return f" {head}{_attrs_and_result(printer, op)}"


SPLAT = Family("_SPLAT", _build_splat, _print_splat)


def _dims_name(op: Operation | OpSyntax) -> str:
    return "gather_dims" if "gather_dims" in op.opdef.attrs else "scatter_dims"


def _build_gather(
    op: OpSyntax,
    source: Ref,
    indices: Ref,
    dims: list[int],
    unique: list[str],
    attrs: Attrs,
    signature: FunctionType,
    dest: Ref | None = None,
) -> None:
    add_signature(op, [source, dest, indices] if dest else [source, indices], signature)
    op.add_attrs({_dims_name(op): DenseArray(tuple(dims))})
    op.add_attrs(attrs, unique=UNIT if unique else None)


def _build_scatter(
    op: OpSyntax,
    source: Ref,
    dest: Ref,
    indices: Ref,
    dims: list[int],
    unique: list[str],
    attrs: Attrs,
    signature: FunctionType,
) -> None:
    _build_gather(op, source, indices, dims, unique, attrs, signature, dest)


def _print_gather_or_scatter(printer: Printer, op: Operation) -> str:
    name = _dims_name(op)
    *tensors, indices = map(printer.value, op.operands)
    head = f" {' into '.join(tensors)}[{indices}] {name}({list(op.ints(name))})"
    attrs = " unique" * ("unique" in op.attrs) + printer.attrs(op, (name, "unique"))
    return f"{head}{attrs} : {printer.signature(op)}"


GATHER = Family("_GATHER", _build_gather, _print_gather_or_scatter)
SCATTER = Family("_SCATTER", _build_scatter, _print_gather_or_scatter)
