"""The families of `scalar.lark`."""

from __future__ import annotations

from collections.abc import Sequence

from linopt.ir.attributes import POISON, Enum, EnumAttr, IntegerAttr, TypedAttr
from linopt.ir.core import Operation
from linopt.ir.interned import Attribute
from linopt.ir.types import I1, I64, INDEX, ComplexType, Type
from linopt.syntax.families.common import UNIFORM, add_all_operands, uniform
from linopt.syntax.families.flags import Flags, add_flags_and_attrs, flags_and_attrs
from linopt.syntax.family import Attrs, Family, OpSyntax, Ref
from linopt.syntax.printer import Printer


def boolean_like(type: Type) -> Type:
    return type.with_element(I1)


def part_of(type: Type) -> Type:
    """The type of a complex number's parts. The verifier reports any other type."""
    return type.part if isinstance(type, ComplexType) else type


def _build_constant(op: OpSyntax, attrs: Attrs, value: Attribute) -> None:
    if not isinstance(value, TypedAttr):
        raise op.error("invalid kind of attribute specified")
    op.add_attrs(attrs, value=value)
    op.result_types = [value.type]


def _print_constant(printer: Printer, op: Operation) -> str:
    return f"{printer.attrs(op, ('value',))} {printer.attr(op.attrs['value'])}"


CONSTANT = Family("_CONSTANT", _build_constant, _print_constant)


def _predicate_number(op: OpSyntax, predicates: Sequence[str], keyword: str) -> int:
    if keyword not in predicates:
        raise op.error(f"expected the predicate to be one of: {', '.join(predicates)}")
    return predicates.index(keyword)


def comparison(predicates: Sequence[str]) -> Family:
    """Ops whose `predicate` is a position in `predicates`."""

    def build(
        op: OpSyntax, keyword: str, refs: list[Ref], flags: Flags, attrs: Attrs, type: Type
    ) -> None:
        op.add_attrs(predicate=IntegerAttr(_predicate_number(op, predicates, keyword)))
        TEST.build(op, refs, flags, attrs, type)

    def print(printer: Printer, op: Operation) -> str:
        head = f" {predicates[op.integer('predicate')]}, {printer.values(op.operands)}"
        extras = flags_and_attrs(printer, op, ("predicate",))
        return f"{head}{extras} : {printer.type(op.operands[0].type)}"

    return Family("_COMPARE", build, print)


def _print_test(printer: Printer, op: Operation) -> str:
    type = op.operands[0].type
    return f" {printer.values(op.operands)}{printer.attrs(op)} : {printer.type(type)}"


TEST = uniform(boolean_like, _print_test)
COMPLEX_PART = uniform(part_of)


def _print_with_types(printer: Printer, op: Operation, types: Sequence[Type]) -> str:
    return f" {printer.values(op.operands)}{flags_and_attrs(printer, op)} : {printer.types(types)}"


def _type_pair(op: OpSyntax, types: list[Type]) -> list[Type]:
    if len(types) != 2:
        raise op.error(f"expected 2 types, but found {len(types)}")
    return types


def _build_select(
    op: OpSyntax, refs: list[Ref], flags: Flags, attrs: Attrs, types: list[Type]
) -> None:
    condition, result = _type_pair(op, types if types[1:] else [I1, *types])
    add_all_operands(op, refs, [condition, result, result])
    op.result_types = [result]
    add_flags_and_attrs(op, flags, attrs)


def _print_select(printer: Printer, op: Operation) -> str:
    types = op.operand_types
    return _print_with_types(printer, op, types[:2] if types[0].is_shaped else types[2:])


SELECT = Family("_MIXED", _build_select, _print_select)


def _build_with_carry(
    op: OpSyntax, refs: list[Ref], flags: Flags, attrs: Attrs, types: list[Type]
) -> None:
    add_all_operands(op, refs, types[0])
    op.result_types = _type_pair(op, types)
    add_flags_and_attrs(op, flags, attrs)


WITH_CARRY = Family(
    "_MIXED", _build_with_carry, lambda printer, op: _print_with_types(printer, op, op.result_types)
)


def _build_two_types(
    op: OpSyntax,
    refs: list[Ref],
    flags: Flags,
    attrs: Attrs,
    types: list[Type],
    result: Type | None = None,
) -> None:
    add_all_operands(op, refs, types)
    op.result_types = [result or types[0]]
    add_flags_and_attrs(op, flags, attrs)


def _print_power(printer: Printer, op: Operation) -> str:
    return _print_with_types(printer, op, op.operand_types)


def _print_scaling(printer: Printer, op: Operation) -> str:
    return f"{_print_power(printer, op)} to {printer.type(op.result.type)}"


INTEGER_POWER = Family("_MIXED", _build_two_types, _print_power)
SCALING = Family("_SCALING", _build_two_types, _print_scaling)


def _build_clamp(
    op: OpSyntax, value: Ref, bounds: list[Ref], flags: Flags, attrs: Attrs, type: Type
) -> None:
    UNIFORM.build(op, [value, *bounds], flags, attrs, type)


def _print_clamp(printer: Printer, op: Operation) -> str:
    value, *bounds = op.operands
    head = f" {printer.value(value)} to [{printer.values(bounds)}]"
    return f"{head}{flags_and_attrs(printer, op)} : {printer.type(value.type)}"


CLAMP = Family("_CLAMP", _build_clamp, _print_clamp)


def _build_complex(op: OpSyntax, refs: list[Ref], flags: Flags, attrs: Attrs, type: Type) -> None:
    UNIFORM.build(op, refs, flags, attrs, part_of(type))
    op.result_types = [type]


COMPLEX_CREATE = Family(
    "_UNIFORM", _build_complex, lambda printer, op: _print_with_types(printer, op, op.result_types)
)


def _build_complex_constant(op: OpSyntax, value: Attribute, attrs: Attrs, type: Type) -> None:
    op.add_attrs(attrs, value=value)
    op.result_types = [type]


def _print_complex_constant(printer: Printer, op: Operation) -> str:
    value = printer.attr(op.attrs["value"])
    return f" {value}{printer.attrs(op, ('value',))} : {printer.type(op.result.type)}"


COMPLEX_CONSTANT = Family("_COMPLEX_CONSTANT", _build_complex_constant, _print_complex_constant)


def _build_poison(op: OpSyntax, attrs: Attrs, value: Attribute | None, type: Type) -> None:
    op.add_attrs(attrs, value=value)
    op.result_types = [type]


def _print_poison(printer: Printer, op: Operation) -> str:
    value = op.attrs["value"]
    kind = "" if value is POISON else f" <{printer.attr(value)}>"
    return f"{printer.attrs(op, ('value',))}{kind} : {printer.type(op.result.type)}"


POISON_VALUE = Family("_POISON", _build_poison, _print_poison)


def _build_index_result(op: OpSyntax, attrs: Attrs) -> None:
    op.result_types = [INDEX]
    op.add_attrs(attrs)


def _build_index_binary(op: OpSyntax, lhs: Ref, rhs: Ref, attrs: Attrs) -> None:
    op.add_operands([lhs, rhs], INDEX)
    _build_index_result(op, attrs)


def _print_index_binary(printer: Printer, op: Operation) -> str:
    return f" {printer.values(op.operands)}{printer.attrs(op)}"


INDEX_RESULT = Family("_NO_OPERANDS", _build_index_result, Printer.attrs)
INDEX_BINARY = Family("_INDEX_BINARY", _build_index_binary, _print_index_binary)


def index_comparison(predicates: Enum) -> Family:
    def build(op: OpSyntax, keyword: str, lhs: Ref, rhs: Ref, attrs: Attrs) -> None:
        _predicate_number(op, predicates.cases, keyword)
        op.add_operands([lhs, rhs], INDEX)
        op.result_types = [I1]
        op.add_attrs(attrs, pred=predicates(keyword))

    def print(printer: Printer, op: Operation) -> str:
        keyword = op.attr("pred", EnumAttr).value
        return f" {keyword}({printer.values(op.operands)}){printer.attrs(op, ('pred',))}"

    return Family("_INDEX_COMPARE", build, print)


def _build_index_constant(op: OpSyntax, attrs: Attrs, value: Attribute) -> None:
    if not isinstance(value, IntegerAttr) or value.type not in (I64, INDEX):
        raise op.error("invalid kind of attribute specified")
    _build_constant(op, attrs, IntegerAttr(value.value, INDEX))


def _print_index_constant(printer: Printer, op: Operation) -> str:
    return f"{printer.attrs(op, ('value',))} {op.integer('value')}"


INDEX_CONSTANT = Family("_CONSTANT", _build_index_constant, _print_index_constant)
