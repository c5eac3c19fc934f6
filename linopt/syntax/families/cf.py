"""The families of `cf.lark`."""

from __future__ import annotations

from linopt.ir.attributes import StringAttr
from linopt.ir.core import Operation
from linopt.ir.types import I1
from linopt.syntax.family import Attrs, Family, OpSyntax, Ref
from linopt.syntax.printer import Printer


def _build_assert(op: OpSyntax, condition: Ref, message: str, attrs: Attrs) -> None:
    op.add_operand(condition, I1)
    op.add_attrs(attrs, msg=StringAttr(message))


def _print_assert(printer: Printer, op: Operation) -> str:
    message = printer.attr(op.attrs["msg"])
    return f" {printer.value(op.operands[0])}, {message}{printer.attrs(op, ('msg',))}"


ASSERT = Family("_CF_ASSERT", _build_assert, _print_assert)
