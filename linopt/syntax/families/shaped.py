"""The families of `tensor.lark` that the tensor and memref dialects share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from linopt.ir.attributes import FALSE, ArrayAttr, DenseArray
from linopt.ir.core import Operation, Value
from linopt.ir.opdef import Trait
from linopt.ir.types import DYNAMIC, INDEX, FunctionType, MemRefType, TensorType, Type
from linopt.syntax.families.common import CAST
from linopt.syntax.family import Attrs, Family, OpSyntax, Ref
from linopt.syntax.op_errors import wrong_kind
from linopt.syntax.printer import Printer

SizeList = list[Ref | int]
"""The value of the `size_list` rule."""

SLICE_GROUPS = ("offsets", "sizes", "strides")
SLICE_ATTRS = ("static_offsets", "static_sizes", "static_strides")


def add_size_list(op: OpSyntax, attribute: str, entries: SizeList) -> None:
    """Put the numbers in `attribute`, and the values in the op's next operand group."""
    static = tuple([entry if isinstance(entry, int) else DYNAMIC for entry in entries])
    op.add_attrs({attribute: DenseArray(static)})
    op.add_operands([entry for entry in entries if not isinstance(entry, int)], INDEX)


def add_slice_lists(op: OpSyntax, lists: Sequence[SizeList]) -> None:
    for attribute, entries in zip(SLICE_ATTRS, lists):
        add_size_list(op, attribute, entries)


def size_lists(
    printer: Printer, op: Operation, attributes: Sequence[str], values: Sequence[Value]
) -> Iterator[str]:
    """`[%n, 4]` for each attribute. `values` fill the dynamic entries of all of them in turn."""
    names = map(printer.value, values)
    for attribute in attributes:
        entries = [next(names) if size == DYNAMIC else str(size) for size in op.ints(attribute)]
        yield f"[{', '.join(entries)}]"


def subscripted(printer: Printer, values: Sequence[Value]) -> str:
    """`%t[%i, %j]`"""
    return f"{printer.value(values[0])}[{printer.values(values[1:])}]"


def conversion(printer: Printer, op: Operation, keyword: str = "to") -> str:
    """` : type of the first operand to type of the result`"""
    return f" : {printer.type(op.operands[0].type)} {keyword} {printer.type(op.results[0].type)}"


def access_attrs(printer: Printer, op: Operation) -> str:
    """The attributes of a load or store. The default of `nontemporal` is neither kept nor shown."""
    is_default = op.attrs.get("nontemporal") is FALSE and "nontemporal" in op.opdef.attrs
    return printer.attrs(op, ("nontemporal",) if is_default else ())


def ranked(op: OpSyntax, type: Type) -> Type:
    """`type`, which must be a ranked tensor or buffer, whichever the op's dialect works on."""
    is_buffer = op.opdef.dialect == "memref"
    if not isinstance(type, MemRefType if is_buffer else TensorType):
        raise wrong_kind(op, type, "memref" if is_buffer else "tensor")
    return type


def of_any_rank(op: OpSyntax, type: Type, *, is_buffer: bool = False) -> Type:
    """Like `ranked`, but an unranked type will do."""
    if not (type.is_memref if is_buffer or op.opdef.dialect == "memref" else type.is_tensor):
        raise wrong_kind(op, type)
    return type


def cast_family(*, is_buffer: bool) -> Family:
    def build(op: OpSyntax, *children: Any) -> None:
        for type in children[-2:]:
            of_any_rank(op, type, is_buffer=is_buffer)
        CAST.build(op, *children)

    return Family("_CAST", build, CAST.print)


TENSOR_CAST, BUFFER_CAST = cast_family(is_buffer=False), cast_family(is_buffer=True)


def add_signature(op: OpSyntax, refs: Sequence[Ref], signature: FunctionType) -> None:
    op.add_operands(refs, signature.inputs)
    op.result_types = signature.results


def _build_one_operand(op: OpSyntax, ref: Ref, attrs: Attrs, type: Type) -> None:
    op.add_operand(ref, type if op.opdef.traits & Trait.TERMINATOR else of_any_rank(op, type))
    op.result_types = [INDEX] * len(op.opdef.results)
    op.add_attrs(attrs)


def print_typed_operands(printer: Printer, op: Operation) -> str:
    return f" {printer.values(op.operands)}{printer.attrs(op)} : {printer.types_of(op.operands)}"


ONE_OPERAND = Family("_ONE_OPERAND", _build_one_operand, print_typed_operands)


def _build_dim(op: OpSyntax, attrs: Attrs, source: Ref, index: Ref, type: Type) -> None:
    op.add_operands([source, index], [of_any_rank(op, type), INDEX])
    op.result_types = [INDEX]
    op.add_attrs(attrs)


def _print_dim(printer: Printer, op: Operation) -> str:
    source = op.operands[0]
    return f"{printer.attrs(op)} {printer.values(op.operands)} : {printer.type(source.type)}"


DIM = Family("_DIM", _build_dim, _print_dim)


def _build_allocate(
    op: OpSyntax, sizes: list[Ref], symbols: list[Ref] | None, attrs: Attrs, type: Type
) -> None:
    op.add_operands(sizes, INDEX)
    if op.opdef.has_segments:
        op.add_operands(symbols or (), INDEX)
    elif symbols is not None:
        raise op.error("expected ':'")
    op.result_types = [ranked(op, type)]
    op.add_attrs(attrs)


def _print_allocate(printer: Printer, op: Operation) -> str:
    count = op.opdef.operand_sizes(op)[0]
    text = f"({printer.values(op.operands[:count])})"
    if op.operands[count:]:
        text += f"[{printer.values(op.operands[count:])}]"
    return f"{text}{printer.attrs(op)} : {printer.type(op.results[0].type)}"


ALLOCATE = Family("_ALLOCATE", _build_allocate, _print_allocate)


def _build_load(op: OpSyntax, source: Ref, indices: list[Ref], attrs: Attrs, type: Type) -> None:
    op.add_operand(source, ranked(op, type))
    op.add_operands(indices, INDEX)
    op.result_types = [type.element]
    op.add_attrs(attrs)


def _print_load(printer: Printer, op: Operation) -> str:
    head = f" {subscripted(printer, op.operands)}{access_attrs(printer, op)}"
    return f"{head} : {printer.type(op.operands[0].type)}"


LOAD = Family("_LOAD", _build_load, _print_load)


def build_slice(
    op: OpSyntax, source: Ref, lists: list[SizeList], attrs: Attrs, type: Type, result: Type
) -> None:
    is_reinterpreted = op.opdef.name == "memref.reinterpret_cast"
    op.add_operand(source, of_any_rank(op, type) if is_reinterpreted else ranked(op, type))
    add_slice_lists(op, lists)
    op.result_types = [ranked(op, result)]
    op.add_attrs(attrs)


def sliced(printer: Printer, op: Operation, values: Sequence[Value]) -> str:
    """`%t[offsets] [sizes] [strides] {attributes}`"""
    lists = " ".join(size_lists(printer, op, SLICE_ATTRS, values[1:]))
    return f"{printer.value(values[0])}{lists}{printer.attrs(op, SLICE_ATTRS)}"


def _print_slice(printer: Printer, op: Operation) -> str:
    return f" {sliced(printer, op, op.operands)}{conversion(printer, op)}"


SLICE = Family("_SLICE", build_slice, _print_slice)


def _build_reshape(
    op: OpSyntax, source: Ref, shape: Ref, attrs: Attrs, signature: FunctionType
) -> None:
    add_signature(op, [source, shape], signature)
    op.add_attrs(attrs)


def _print_reshape(printer: Printer, op: Operation) -> str:
    source, shape = map(printer.value, op.operands)
    return f" {source}({shape}){printer.attrs(op)} : {printer.signature(op)}"


RESHAPE = Family("_RESHAPE", _build_reshape, _print_reshape)


def _build_collapse(
    op: OpSyntax, source: Ref, groups: ArrayAttr, attrs: Attrs, type: Type, result: Type
) -> None:
    checked = ranked if op.opdef.dialect == "memref" else of_any_rank
    op.add_operand(source, checked(op, type))
    op.result_types = [checked(op, result)]
    op.add_attrs(attrs, reassociation=groups)


def _regrouped(printer: Printer, op: Operation) -> str:
    return f" {printer.value(op.operands[0])} {printer.attr(op.attrs['reassociation'])}"


def _print_collapse(printer: Printer, op: Operation) -> str:
    attrs = printer.attrs(op, ("reassociation",))
    return f"{_regrouped(printer, op)}{attrs}{conversion(printer, op, 'into')}"


COLLAPSE_SHAPE = Family("_COLLAPSE_SHAPE", _build_collapse, _print_collapse)


def _build_expand(
    op: OpSyntax,
    source: Ref,
    groups: ArrayAttr,
    sizes: SizeList | None,
    attrs: Attrs,
    type: Type,
    result: Type,
) -> None:
    _build_collapse(op, source, groups, attrs, type, result)
    if sizes is None:
        from linopt.syntax.legacy.expand_shape import infer_output_shape

        infer_output_shape(op)
    else:
        add_size_list(op, "static_output_shape", sizes)


def _print_expand(printer: Printer, op: Operation) -> str:
    (sizes,) = size_lists(printer, op, ("static_output_shape",), op.operands[1:])
    attrs = printer.attrs(op, ("reassociation", "static_output_shape"))
    return f"{_regrouped(printer, op)} output_shape {sizes}{attrs}{conversion(printer, op, 'into')}"


EXPAND_SHAPE = Family("_EXPAND_SHAPE", _build_expand, _print_expand)
