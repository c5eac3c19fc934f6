"""The families of `ops.lark`, which several dialects share."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from linopt.ir.core import Operation
from linopt.ir.types import Type
from linopt.syntax.families.flags import Flags, add_flags_and_attrs, flags_and_attrs
from linopt.syntax.family import Attrs, Family, OpSyntax, Ref, TypedRefs
from linopt.syntax.printer import Printer


def add_all_operands(op: OpSyntax, refs: Sequence[Ref], types: Type | Sequence[Type]) -> None:
    """Give an op with a fixed number of operands all of them."""
    if len(refs) != len(op.opdef.operands):
        raise op.error(f"expected {len(op.opdef.operands)} operands, but found {len(refs)}")
    op.add_operands(refs, types)


def print_uniform(printer: Printer, op: Operation) -> str:
    extras = flags_and_attrs(printer, op)
    return f" {printer.values(op.operands)}{extras} : {printer.type(op.operands[0].type)}"


def uniform(
    result_type: Callable[[Type], Type],
    print: Callable[[Printer, Operation], str] = print_uniform,
) -> Family:
    """Ops that spell their operands' one type, from which that of the results follows."""

    def build(op: OpSyntax, refs: list[Ref], flags: Flags, attrs: Attrs, type: Type) -> None:
        add_all_operands(op, refs, type)
        op.result_types = [result_type(type)] * len(op.opdef.results)
        add_flags_and_attrs(op, flags, attrs)

    return Family("_UNIFORM", build, print)


UNIFORM = uniform(lambda type: type)


def _build_cast(
    op: OpSyntax, ref: Ref, flags: Flags, attrs: Attrs, source: Type, target: Type
) -> None:
    op.add_operand(ref, source)
    op.result_types = [target]
    add_flags_and_attrs(op, flags, attrs)


def _print_cast(printer: Printer, op: Operation) -> str:
    source = op.operands[0]
    head = f" {printer.value(source)}{flags_and_attrs(printer, op)}"
    return f"{head} : {printer.type(source.type)} to {printer.type(op.result.type)}"


CAST = Family("_CAST", _build_cast, _print_cast)


def _build_return(op: OpSyntax, attrs: Attrs, operands: TypedRefs | None) -> None:
    op.add_group(operands)
    op.add_attrs(attrs)


def _print_return(printer: Printer, op: Operation) -> str:
    return printer.attrs(op) + (f" {printer.typed_values(op.operands)}" if op.operands else "")


RETURN = Family("_RETURN", _build_return, _print_return)

NO_OPERANDS = Family("_NO_OPERANDS", OpSyntax.add_attrs, Printer.attrs)
