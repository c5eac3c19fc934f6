"""The families of `ops.lark`, which several dialects share."""

from __future__ import annotations

from collections.abc import Sequence

from linopt.diagnostics import LinoptError
from linopt.ir.attributes import EnumAttr
from linopt.ir.core import Operation
from linopt.ir.types import Type
from linopt.syntax.family import Attrs, Family, OpSyntax, Ref, TypedRefs
from linopt.syntax.printer import Printer

Flags = list[tuple[str, list[str] | None]]
"""The value of the `flags` rule: `fastmath<nnan,ninf>` is ("fastmath", ["nnan", "ninf"])."""

_FLAG_ATTRS = {"overflow": "overflowFlags", "fastmath": "fastmath"}
_FLAG_NAMES = tuple(_FLAG_ATTRS.values())


def add_flags(op: OpSyntax, flags: Flags) -> None:
    """Set the attributes that `keyword<...>` clauses spell; each has a default on the op."""
    for keyword, words in flags:
        name = _FLAG_ATTRS.get(keyword, "")
        default = op.opdef.defaults.get(name)
        if not isinstance(default, EnumAttr) or not words:
            raise op.error(f"unexpected keyword '{keyword}'")
        try:
            op.add_attrs({name: default.enum(*words)})
        except LinoptError as error:
            raise op.error(error.message) from None


def flags_and_attrs(printer: Printer, op: Operation, elided: Sequence[str] = ()) -> str:
    """The op's `keyword<...>` clauses, then its remaining attributes."""
    if op.attrs == op.opdef.defaults:
        return ""
    text = ""
    for keyword, name in _FLAG_ATTRS.items():
        if name in op.opdef.defaults and op.attrs[name] is not op.opdef.defaults[name]:
            text += f" {keyword}<{op.attr(name, EnumAttr).value}>"
    return text + printer.attrs(op, (*elided, *[x for x in _FLAG_NAMES if x in op.opdef.defaults]))


def _build_uniform(op: OpSyntax, refs: list[Ref], flags: Flags, attrs: Attrs, type: Type) -> None:
    if len(refs) != len(op.opdef.operands):
        raise op.error(f"expected {len(op.opdef.operands)} operands, but found {len(refs)}")
    op.add_operands(refs, type)
    op.result_types = [type]
    add_flags(op, flags)
    op.add_attrs(attrs)


def _print_uniform(printer: Printer, op: Operation) -> str:
    extras = flags_and_attrs(printer, op)
    return f" {printer.values(op.operands)}{extras} : {printer.type(op.results[0].type)}"


UNIFORM = Family("_UNIFORM", _build_uniform, _print_uniform)


def _build_cast(
    op: OpSyntax, ref: Ref, flags: Flags, attrs: Attrs, source: Type, target: Type
) -> None:
    op.add_operand(ref, source)
    op.result_types = [target]
    add_flags(op, flags)
    op.add_attrs(attrs)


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
