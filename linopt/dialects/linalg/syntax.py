"""The families of `linalg.lark` for structured ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from linopt.diagnostics import LinoptError
from linopt.dialects.linalg.bodies import ELEMENTWISE_KIND, BodyTemplate, body_template, payload
from linopt.dialects.linalg.named import MEMOIZED_MAPS, NamedDef, OperandCountError
from linopt.dialects.linalg.structured import ITERATOR_TYPE, StructuredDef
from linopt.ir.affine_map import AffineMap
from linopt.ir.attributes import ArrayAttr, DenseArray, DictAttr, EnumAttr, IntegerAttr, StringAttr
from linopt.ir.constraints import INTEGER_OR_INDEX
from linopt.ir.core import Operation, Value
from linopt.ir.elements import DenseAttr
from linopt.ir.interned import Attribute
from linopt.ir.opdef import SEGMENTS
from linopt.ir.types import INDEX, TensorType, Type
from linopt.syntax.family import Attrs, Family, OpSyntax, Ref, RegionSyntax, TypedRefs
from linopt.syntax.op_errors import error_after, wrong_kind
from linopt.syntax.printer import Printer

Operands = Sequence[TypedRefs | None]
"""The value of the `linalg_operands` rule: the `ins`, then the `outs`."""
Results = Sequence[Type] | None

_NAME = r"[\w.]+"
_TRAIT_NAMES = ("doc", "indexing_maps", "iterator_types", "library_call")


def ins_and_outs(printer: Printer, inputs: Sequence[Value], inits: Sequence[Value]) -> str:
    text = f" ins({printer.typed_values(inputs)})" if inputs else ""
    return f"{text} outs({printer.typed_values(inits)})" if inits else text


def _operands(printer: Printer, op: Operation) -> str:
    assert isinstance(op.opdef, StructuredDef)
    count = op.opdef.input_count(op)
    return ins_and_outs(printer, op.operands[:count], op.operands[count:])


def arrow(printer: Printer, op: Operation) -> str:
    if len(op.results) == 1:
        return f" -> {printer.type(op.results[0].type)}"
    return f" -> ({printer.types_of(op.results)})" if op.results else ""


def _iterator_type(op: OpSyntax, item: Attribute) -> Attribute:
    if not isinstance(item, StringAttr):
        return item
    if item.value not in ITERATOR_TYPE.cases:
        raise error_after(op, f"unexpected iterator_type ({item.value})", r"\}")
    return ITERATOR_TYPE(item.value)


def _build_generic(
    op: OpSyntax,
    trait: Attribute,
    inputs: TypedRefs | None,
    inits: TypedRefs | None,
    extra: Attrs,
    body: RegionSyntax,
    results: Results,
) -> None:
    if not isinstance(trait, DictAttr):
        raise op.error("invalid kind of attribute specified")
    iterators = trait.get("iterator_types")
    if not isinstance(iterators, ArrayAttr):
        raise error_after(op, 'expected "iterator_types" array attribute', _NAME)
    iterators = ArrayAttr(tuple([_iterator_type(op, item) for item in iterators.items]))
    op.attrs = {**trait, "iterator_types": iterators}
    op.add_attrs(extra)
    op.add_group(inputs)
    op.add_group(inits)
    op.regions.append(body)
    op.result_types = results or ()


@cache
def _split_generic_attrs(attrs: DictAttr) -> tuple[DictAttr, DictAttr]:
    """The leading dictionary, with iterator types as strings, and the other attributes."""
    trait: dict[str, Any] = {name: attrs[name] for name in _TRAIT_NAMES if name in attrs}
    iterators = [StringAttr(item.value) for item in trait["iterator_types"].items]
    trait["iterator_types"] = ArrayAttr(tuple(iterators))
    return DictAttr.of(trait), attrs.updated(**dict.fromkeys((*_TRAIT_NAMES, SEGMENTS)))


def _print_generic(printer: Printer, op: Operation) -> str:
    trait, extra = _split_generic_attrs(op.attrs)
    head = f" {printer.attr(trait)}{_operands(printer, op)}"
    if extra:
        head += f" attrs =  {printer.attr(extra)}"
    return f"{head} {printer.region(op.regions[0])}{arrow(printer, op)}"


GENERIC = Family("_GENERIC", _build_generic, _print_generic)


def _build_yield(op: OpSyntax, refs: list[Ref], attrs: Attrs, types: list[Type] | None) -> None:
    op.add_operands(refs, types or ())
    op.add_attrs(attrs)


def _print_yield(printer: Printer, op: Operation) -> str:
    if not op.operands:
        return printer.attrs(op)
    return f" {printer.values(op.operands)}{printer.attrs(op)} : {printer.types_of(op.operands)}"


YIELD = Family("_LINALG_YIELD", _build_yield, _print_yield)


def _build_index(op: OpSyntax, loop: int, attrs: Attrs, type: Type) -> None:
    if type is not INDEX:
        raise wrong_kind(op, type, "index")
    op.add_attrs(attrs, dim=IntegerAttr(loop))
    op.result_types = [type]


def _print_index(printer: Printer, op: Operation) -> str:
    return f" {op.integer('dim')}{printer.attrs(op, ('dim',))} : index"


INDEX_OP = Family("_LINALG_INDEX", _build_index, _print_index)


def _imply_body(op: OpSyntax, template: Callable[[list[Type]], BodyTemplate]) -> None:
    try:
        op.finish = template([type for _, type in op.operands]).attach
    except OperandCountError as error:
        fault = error_after(op, error.message)
        if "kind" in op.opdef.attrs:
            fault.then(op.error("unable to parse elemwise op").message)
        raise fault from None
    except LinoptError as error:
        if error.message.startswith("'"):  # An op of the body speaks for itself.
            raise op.reader.source.error(error.message, op.offset) from None
        raise error_after(op, error.message, r"(?=\bins\b)") from None


def _imply_named_body(op: OpSyntax) -> None:
    opdef = op.opdef
    assert isinstance(opdef, NamedDef)
    _imply_body(op, lambda types: opdef.template(types, op.attrs))


def _check_properties(op: OpSyntax, properties: DictAttr) -> None:
    for name in ("dilations", "strides"):
        value = properties.get(name)
        if value is None or name not in op.opdef.attrs:
            continue
        if not isinstance(value, DenseAttr) or not INTEGER_OR_INDEX.accepts(value.type.element):
            shown = op.opdef.complete(properties, op.group_sizes)
            raise op.reader.source.error(
                f"invalid properties {shown} for op {op.opdef.name}: Invalid attribute `{name}` "
                f"in property conversion: {value}",
                op.offset,
            )


def _build_named(op: OpSyntax, parts: list[Any]) -> None:
    properties, leading, operands, trailing, results = parts
    for attrs in (properties, leading, trailing):
        op.add_attrs(attrs)
    for group in operands or (None, None):
        op.add_group(group)
    if properties:
        _check_properties(op, properties)
    op.result_types = results or ()
    _imply_named_body(op)


def _print_named(printer: Printer, op: Operation, elided: tuple[str, ...] = ()) -> str:
    attrs = printer.attrs(op, (MEMOIZED_MAPS, *elided))
    return f"{attrs}{_operands(printer, op)}{arrow(printer, op)}"


NAMED = Family("_NAMED", _build_named, _print_named)
FILL = Family("_FILL", _build_named, _print_named)


def _build_mapped(op: OpSyntax, maps: Attribute | None, parts: list[Any]) -> None:
    assert isinstance(op.opdef, NamedDef)
    default = op.opdef.default_maps
    if maps is None and default is None:
        raise error_after(op, "expected 'indexing_maps' attribute", _NAME)
    _build_named(op, parts)
    if maps is None and default is not None:
        maps = ArrayAttr(default([type for _, type in op.operands]))
    elif not isinstance(maps, ArrayAttr):
        raise op.error("invalid kind of attribute specified")
    elif not all(isinstance(item, AffineMap) for item in maps.items):
        raise error_after(op, "element of indexing_maps array is not an affine_map", r"\]")
    op.add_attrs(indexing_maps=maps)


def has_own_maps(op: Operation) -> bool:
    """Whether a named op's `indexing_maps` says more than its name does."""
    assert isinstance(op.opdef, NamedDef)
    if "indexing_maps" not in op.opdef.attrs:
        return False
    default = op.opdef.default_maps
    return default is None or op.opdef.loops(op)[0] != default(op.operand_types)


def _print_mapped(printer: Printer, op: Operation, elided: tuple[str, ...] = ()) -> str:
    text = ""
    if has_own_maps(op):
        text = f" indexing_maps = {printer.attr(op.attrs['indexing_maps'])}"
    return text + _print_named(printer, op, ("indexing_maps", *elided))


MAPPED = Family("_MAPPED", _build_mapped, _print_mapped)


def _build_elementwise(
    op: OpSyntax, kind: Attribute, maps: Attribute | None, parts: list[Any]
) -> None:
    if not isinstance(kind, EnumAttr) or kind.enum is not ELEMENTWISE_KIND:
        raise error_after(op, "expected ElementwiseKind attribute", r"=\s*\S+")
    op.add_attrs(kind=kind)
    _build_mapped(op, maps, parts)


def _print_elementwise(printer: Printer, op: Operation) -> str:
    return f" kind={op.attrs['kind']}{_print_mapped(printer, op, ('kind',))}"


ELEMENTWISE = Family("_ELEMENTWISE", _build_elementwise, _print_elementwise)


def _add_destination_operands(op: OpSyntax, operands: Operands | None) -> None:
    """These ops have a result for each tensor init, which their syntax leaves out."""
    inputs, inits = operands or (None, None)
    op.add_group(inputs)
    op.add_group(inits)
    op.result_types = [type for _, type in inits or () if isinstance(type, TensorType)]


def _integers(op: Operation, name: str) -> str:
    return f" {name} = [{', '.join(map(str, op.ints(name)))}] "


def _rearranging_family(tag: str, name: str) -> Family:
    def build(
        op: OpSyntax, leading: Attrs, operands: Operands | None, values: list[int], trailing: Attrs
    ) -> None:
        _add_destination_operands(op, operands)
        op.add_attrs(leading, **{name: DenseArray(tuple(values))})
        op.add_attrs(trailing)
        if len(op.operands) == 2:  # The verifier reports any other number.
            _imply_named_body(op)

    def print_(printer: Printer, op: Operation) -> str:
        return f"{_operands(printer, op)}{_integers(op, name)}{printer.attrs(op, (name,))}"

    return Family(tag, build, print_)


TRANSPOSE = _rearranging_family("_TRANSPOSE", "permutation")
BROADCAST = _rearranging_family("_BROADCAST", "dimensions")


def _build_map(
    op: OpSyntax, short: list[Any], operands: Operands | None, attrs: Attrs, body: list[Any]
) -> None:
    _add_destination_operands(op, operands)
    op.add_attrs(attrs)
    if short and body:
        raise op.error("expected either a payload op or a region")
    if not short and not body:
        raise op.reader.source.error("expected '(' in argument list", op.reader.end)
    if body:
        op.add_region(body[1], body[0], terminate=False)
        return
    if not operands or not operands[1]:
        return  # The verifier reports the missing init.
    scalar = payload(short[0], DictAttr.of(short[1] or {}), op.opdef.name == "linalg.reduce")
    _imply_body(op, lambda types: body_template(scalar, tuple(x.element for x in types), False))


def _build_reduce(
    op: OpSyntax, short: list[Any], operands: Operands | None, dimensions: list[int], *rest: Any
) -> None:
    op.add_attrs(dimensions=DenseArray(tuple(dimensions)))
    _build_map(op, short, operands, *rest)


def _short_form(printer: Printer, op: Operation, operands: list[Value]) -> str:
    """` { name attrs }` if the body is one op on `operands`, else ""."""
    only, terminator = op.body.first, op.body.terminator
    if only is None or only.next is not terminator or only.regions:
        return ""
    if not operands or only.operands != operands or not 0 < len(only.results) < 2:
        return ""
    if terminator.operands != only.results:
        return ""
    entries = [
        (name, value)
        for name, value in only.attrs.items()
        if name != "fastmath" or value is not only.opdef.defaults.get(name)
    ]
    return f" {{ {only.name}{' ' + printer.dictionary(entries) if entries else ''} }}"


def _long_form(printer: Printer, op: Operation) -> str:
    outer = printer.newline
    printer.newline += "  "
    arguments = ", ".join(map(printer.argument, op.body.args))
    text = f"{printer.newline}({arguments}) {printer.region(op.regions[0], entry_args=False)}"
    printer.newline = outer
    return text


def _print_map(printer: Printer, op: Operation) -> str:
    short = _short_form(printer, op, op.body.args[:-1])
    head = f"{short}{_operands(printer, op)}{printer.attrs(op)}"
    return head if short else head + _long_form(printer, op)


def _print_reduce(printer: Printer, op: Operation) -> str:
    short = _short_form(printer, op, op.body.args[::-1]) if len(op.operands) == 2 else ""
    head = f"{short}{_operands(printer, op)}{_integers(op, 'dimensions')}"
    head += printer.attrs(op, ("dimensions",))
    return head if short else head + _long_form(printer, op)


MAP = Family("_MAP", _build_map, _print_map)
REDUCE = Family("_REDUCE", _build_reduce, _print_reduce)
