"""The memref dialect's families in `memref.lark`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from linopt.ir.affine_map import AffineMap
from linopt.ir.attributes import (
    UNIT,
    IntegerAttr,
    StringAttr,
    SymbolRef,
    TypedAttr,
)
from linopt.ir.core import Operation
from linopt.ir.interned import Attribute
from linopt.ir.types import I32, INDEX, FunctionType, MemRefType, TensorType, Type
from linopt.syntax import number_actions
from linopt.syntax.families.prefetch import HINT_ATTRS, add_hints, hints_text
from linopt.syntax.families.reduction_kinds import REDUCTION_KINDS
from linopt.syntax.families.shaped import (
    SLICE_ATTRS,
    access_attrs,
    build_slice,
    conversion,
    of_any_rank,
    print_typed_operands,
    ranked,
    size_lists,
    subscripted,
)
from linopt.syntax.family import Attrs, Family, OpSyntax, Ref, RegionSyntax
from linopt.syntax.printer import Printer

Subscripted = tuple[Ref, list[Ref]]
"""The value of the `subscripted_buffer` rule."""


_GLOBAL_ATTRS = ("sym_name", "sym_visibility", "type", "initial_value", "constant")


def _add_access(op: OpSyntax, access: Subscripted, type: Type) -> None:
    # The verifier checks the types of a DMA's buffers.
    op.add_operand(access[0], type if op.opdef.name == "memref.dma_start" else ranked(op, type))
    op.add_operands(access[1], INDEX)


def _buffer_type(printer: Printer, op: Operation, position: int = 0) -> str:
    return f" : {printer.type(op.operands[position].type)}"


def _build_alloca_scope(
    op: OpSyntax, types: Sequence[Type] | None, body: RegionSyntax, attrs: Attrs
) -> None:
    op.result_types = types or ()
    op.add_region(body)
    op.add_attrs(attrs)


def _print_alloca_scope(printer: Printer, op: Operation) -> str:
    types = f" -> ({printer.types_of(op.results)})" if op.results else ""
    body = printer.region(op.regions[0], terminator=bool(op.results))
    return f" {types} {body}{printer.attrs(op)}"


ALLOCA_SCOPE = Family("_ALLOCA_SCOPE", _build_alloca_scope, _print_alloca_scope)


def _build_assume_alignment(
    op: OpSyntax, ref: Ref, alignment: int, attrs: Attrs, type: Type
) -> None:
    op.add_operand(ref, ranked(op, type))
    op.result_types = [type]
    op.add_attrs(attrs, alignment=IntegerAttr(alignment, I32))


def _print_assume_alignment(printer: Printer, op: Operation) -> str:
    head = f" {printer.values(op.operands)}, {op.integer('alignment')}"
    return head + printer.attrs(op, ("alignment",)) + _buffer_type(printer, op)


ASSUME_ALIGNMENT = Family("_ASSUME_ALIGNMENT", _build_assume_alignment, _print_assume_alignment)


def _build_atomic_rmw(
    op: OpSyntax,
    kind: str,
    value: Ref,
    buffer: Ref,
    indices: list[Ref],
    attrs: Attrs,
    signature: FunctionType,
) -> None:
    if kind not in REDUCTION_KINDS:
        raise op.error(f"expected the kind to be one of: {', '.join(REDUCTION_KINDS)}")
    op.add_operands([value, buffer], signature.inputs)
    op.add_operands(indices, INDEX)
    op.result_types = signature.results
    op.add_attrs(attrs, kind=IntegerAttr(REDUCTION_KINDS.index(kind)))


def _print_atomic_rmw(printer: Printer, op: Operation) -> str:
    value = f"{REDUCTION_KINDS[op.integer('kind')]} {printer.value(op.operands[0])}"
    head = f" {value}, {subscripted(printer, op.operands[1:])}{printer.attrs(op, ('kind',))}"
    return f"{head} : ({printer.types_of(op.operands[:2])}) -> {printer.type(op.result.type)}"


ATOMIC_RMW = Family("_ATOMIC_RMW", _build_atomic_rmw, _print_atomic_rmw)


def _build_copy(
    op: OpSyntax, source: Ref, target: Ref, attrs: Attrs, source_type: Type, target_type: Type
) -> None:
    op.add_operands([source, target], [of_any_rank(op, x) for x in (source_type, target_type)])
    op.add_attrs(attrs)


def _print_copy(printer: Printer, op: Operation) -> str:
    head = f" {printer.values(op.operands)}{printer.attrs(op)}"
    return f"{head} : {' to '.join(map(printer.type, op.operand_types))}"


COPY = Family("_BUFFER_COPY", _build_copy, _print_copy)


def _build_transpose(
    op: OpSyntax, ref: Ref, permutation: AffineMap, attrs: Attrs, type: Type, result: Type
) -> None:
    op.add_operand(ref, ranked(op, type))
    op.result_types = [ranked(op, result)]
    op.add_attrs(attrs, permutation=permutation)


def _print_transpose(printer: Printer, op: Operation) -> str:
    head = f" {printer.values(op.operands)} {op.attr('permutation', AffineMap).text}"
    return head + printer.attrs(op, ("permutation",)) + conversion(printer, op)


TRANSPOSE = Family("_BUFFER_TRANSPOSE", _build_transpose, _print_transpose)


def _build_describe(op: OpSyntax, ref: Ref, type: Type, results: list[Type], attrs: Attrs) -> None:
    op.add_operand(ref, ranked(op, type) if len(op.opdef.results) > 1 else of_any_rank(op, type))
    op.result_types = results
    op.add_attrs(attrs)


def _print_describe(printer: Printer, op: Operation) -> str:
    source = printer.typed_values(op.operands)
    return f" {source} -> {printer.types_of(op.results)}{printer.attrs(op)}"


DESCRIBE = Family("_DESCRIBE", _build_describe, _print_describe)


def _build_distinct_objects(op: OpSyntax, refs: list[Ref], attrs: Attrs, types: list[Type]) -> None:
    op.add_operands(refs, types)
    op.result_types = types
    op.add_attrs(attrs)


DISTINCT_OBJECTS = Family("_DISTINCT_OBJECTS", _build_distinct_objects, print_typed_operands)


def _build_dma_start(
    op: OpSyntax,
    source: Subscripted,
    target: Subscripted,
    count: Ref,
    tag: Subscripted,
    stride: Ref | None,
    per_stride: Ref | None,
    attrs: Attrs,
    types: list[Type],
) -> None:
    if len(types) != 3:
        raise op.error("fewer/more types expected")
    _add_access(op, source, types[0])
    _add_access(op, target, types[1])
    op.add_operand(count, INDEX)
    _add_access(op, tag, types[2])
    op.add_operands([stride, per_stride] if stride and per_stride else [], INDEX)
    op.add_attrs(attrs)


def _print_dma_start(printer: Printer, op: Operation) -> str:
    parts, buffers, rest = [], [], op.operands
    while rest:
        head, length = rest[0], 1 + rest[0].type.rank
        parts.append(
            subscripted(printer, rest[:length]) if head.type.is_memref else printer.value(head)
        )
        buffers += [head] * head.type.is_memref
        rest = rest[length:]
    return f" {', '.join(parts)}{printer.attrs(op)} : {printer.types_of(buffers)}"


DMA_START = Family("_DMA_START", _build_dma_start, _print_dma_start)


def _build_dma_wait(op: OpSyntax, tag: Subscripted, count: Ref, attrs: Attrs, type: Type) -> None:
    _add_access(op, tag, type)
    op.add_operand(count, INDEX)
    op.add_attrs(attrs)


def _print_dma_wait(printer: Printer, op: Operation) -> str:
    head = f" {subscripted(printer, op.operands[:-1])}, {printer.value(op.operands[-1])}"
    return head + printer.attrs(op) + _buffer_type(printer, op)


DMA_WAIT = Family("_DMA_WAIT", _build_dma_wait, _print_dma_wait)


def _build_generic_atomic_rmw(
    op: OpSyntax, access: Subscripted, type: Type, body: RegionSyntax, attrs: Attrs
) -> None:
    _add_access(op, access, type)
    op.result_types = [type.element]
    op.add_region(body)
    op.add_attrs(attrs)


def _print_generic_atomic_rmw(printer: Printer, op: Operation) -> str:
    head = f" {subscripted(printer, op.operands)}{_buffer_type(printer, op)}"
    return f"{head} {printer.region(op.regions[0])}{printer.attrs(op)}"


GENERIC_ATOMIC_RMW = Family(
    "_GENERIC_ATOMIC_RMW", _build_generic_atomic_rmw, _print_generic_atomic_rmw
)


def _build_get_global(op: OpSyntax, name: str, type: Type, attrs: Attrs) -> None:
    op.result_types = [type]
    op.add_attrs(attrs, name=SymbolRef(name))


def _print_get_global(printer: Printer, op: Operation) -> str:
    return f" {op.attrs['name']} : {printer.type(op.result.type)}{printer.attrs(op, ('name',))}"


GET_GLOBAL = Family("_GET_GLOBAL", _build_get_global, _print_get_global)


def _initial_value(op: OpSyntax, tokens: list[Any], type: Type) -> Attribute:
    keyword, *rest = tokens
    if keyword.startswith('"'):
        raise op.error("initial value should be a unit or elements attribute")
    if keyword == "uninitialized":
        return UNIT
    action = number_actions.ACTIONS[keyword]
    parts = [part for part in rest[1:-1] if part != ","]
    value: Attribute = action(op.reader, *parts, TensorType(type.shape, type.element))
    return value


def _build_global(
    op: OpSyntax,
    visibility: str | None,
    constant: list[str],
    name: str,
    type: Type,
    value: list[Any] | None,
    attrs: Attrs,
) -> None:
    if not isinstance(type, MemRefType) or not type.is_static:
        raise op.error(f"type should be static shaped memref, but got '{type}'")
    op.add_attrs(
        attrs,
        sym_name=StringAttr(name),
        sym_visibility=None if visibility is None else StringAttr(visibility),
        constant=UNIT if constant else None,
        type=type,
        initial_value=None if value is None else _initial_value(op, value, type),
    )


def _print_global(printer: Printer, op: Operation) -> str:
    text = f" {op.attrs['sym_visibility']}" if "sym_visibility" in op.attrs else ""
    text += " constant" * ("constant" in op.attrs)
    text += f" {SymbolRef(op.string('sym_name'))} : {printer.attr(op.attrs['type'])}"
    value = op.attrs.get("initial_value")
    if isinstance(value, TypedAttr):
        text += " = " + printer.attr(value).removesuffix(f" : {printer.type(value.type)}")
    elif value is not None:
        text += " = uninitialized"
    return text + printer.attrs(op, _GLOBAL_ATTRS)


GLOBAL = Family("_GLOBAL", _build_global, _print_global)


def _build_prefetch(
    op: OpSyntax,
    access: Subscripted,
    mode: str,
    locality: int,
    cache: str,
    attrs: Attrs,
    type: Type,
) -> None:
    add_hints(op, mode, locality, cache)
    _add_access(op, access, type)
    op.add_attrs(attrs)


def _print_prefetch(printer: Printer, op: Operation) -> str:
    hints = hints_text(op)
    attrs = printer.attrs(op, HINT_ATTRS)
    return f" {subscripted(printer, op.operands)}, {hints}{attrs}{_buffer_type(printer, op)}"


PREFETCH = Family("_PREFETCH", _build_prefetch, _print_prefetch)


def _build_realloc(
    op: OpSyntax, ref: Ref, size: Ref | None, attrs: Attrs, type: Type, result: Type
) -> None:
    _add_access(op, (ref, [size] if size else []), type)
    op.result_types = [ranked(op, result)]
    op.add_attrs(attrs)


def _print_realloc(printer: Printer, op: Operation) -> str:
    source, *sizes = map(printer.value, op.operands)
    size = f"({sizes[0]})" if sizes else ""
    return f" {source}{size}{printer.attrs(op)}{conversion(printer, op)}"


REALLOC = Family("_REALLOC", _build_realloc, _print_realloc)


def _print_reinterpret_cast(printer: Printer, op: Operation) -> str:
    offset, sizes, strides = size_lists(printer, op, SLICE_ATTRS, op.operands[1:])
    head = f" {printer.value(op.operands[0])} to offset: {offset}, sizes: {sizes}"
    return f"{head}, strides: {strides}{printer.attrs(op, SLICE_ATTRS)}{conversion(printer, op)}"


REINTERPRET_CAST = Family("_REINTERPRET_CAST", build_slice, _print_reinterpret_cast)


def _build_store(op: OpSyntax, value: Ref, access: Subscripted, attrs: Attrs, type: Type) -> None:
    op.add_operand(value, type.element)
    _add_access(op, access, type)
    op.add_attrs(attrs)


def _print_store(printer: Printer, op: Operation) -> str:
    head = f" {printer.value(op.operands[0])}, {subscripted(printer, op.operands[1:])}"
    return head + access_attrs(printer, op) + _buffer_type(printer, op, 1)


STORE = Family("_STORE", _build_store, _print_store)


def _build_view(
    op: OpSyntax, ref: Ref, shift: Ref, sizes: list[Ref], attrs: Attrs, type: Type, result: Type
) -> None:
    _add_access(op, (ref, [shift, *sizes]), type)
    op.result_types = [ranked(op, result)]
    op.add_attrs(attrs)


def _print_view(printer: Printer, op: Operation) -> str:
    head = f" {subscripted(printer, op.operands[:2])}[{printer.values(op.operands[2:])}]"
    return head + printer.attrs(op) + conversion(printer, op)


VIEW = Family("_VIEW", _build_view, _print_view)
