"""The families of `scalar.lark`."""

from __future__ import annotations

from linopt.ir.attributes import TypedAttr
from linopt.ir.core import Operation
from linopt.ir.interned import Attribute
from linopt.syntax.family import Attrs, Family, OpSyntax
from linopt.syntax.printer import Printer


def _build_constant(op: OpSyntax, attrs: Attrs, value: Attribute) -> None:
    if not isinstance(value, TypedAttr):
        raise op.error("invalid kind of attribute specified")
    op.add_attrs(attrs, value=value)
    op.result_types = [value.type]


def _print_constant(printer: Printer, op: Operation) -> str:
    return f"{printer.attrs(op, ('value',))} {printer.attr(op.attrs['value'])}"


CONSTANT = Family("_CONSTANT", _build_constant, _print_constant)
