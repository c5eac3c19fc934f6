"""Definitions for op names that release 22 no longer has."""

from __future__ import annotations

from functools import cache
from typing import Any

from linopt.ir.opdef import OpDef
from linopt.ir.registry import lookup_op
from linopt.ir.types import Type
from linopt.syntax.families.shaped import SizeList, add_size_list
from linopt.syntax.family import Attrs, Family, OpSyntax
from linopt.syntax.legacy import RENAMED, REPLACED
from linopt.syntax.printer import Printer


def _build_init_tensor(op: OpSyntax, sizes: SizeList, attrs: Attrs, type: Type) -> None:
    add_size_list(op, "static_sizes", sizes)
    op.add_attrs(attrs)
    op.result_types = [type]


def _build_named(op: OpSyntax, parts: list[Any]) -> None:
    properties, leading, operands, trailing, results = parts
    for attrs in (properties, leading, trailing):
        op.add_attrs(attrs)
    for group in operands:
        op.add_group(group)
    op.result_types = results or ()


@cache
def older_op(name: str) -> OpDef:
    """A renamed op's counterpart. A replaced op gets a stand-in, until `upgrade` converts it."""
    if name in RENAMED:
        return lookup_op(RENAMED[name])
    if name == "linalg.init_tensor":
        syntax = Family("_INIT_TENSOR", _build_init_tensor, Printer.attrs)
    else:
        syntax = Family("_NAMED", _build_named, Printer.attrs)
    return OpDef(name, syntax, operands=lookup_op(REPLACED[name]).operands)
