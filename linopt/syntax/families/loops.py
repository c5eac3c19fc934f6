"""Pieces of syntax that the loops and conditionals of scf and affine share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from linopt.ir.attributes import DenseArray
from linopt.ir.core import Operation, Value
from linopt.ir.types import DYNAMIC, INDEX, Type
from linopt.syntax.family import Argument, OpSyntax, Ref, RegionSyntax
from linopt.syntax.printer import Printer

Bindings = list[tuple[Ref, Ref]]
"""The value of the `loop_bindings` rule: each block argument, and its initial value."""
Carried = list[Any]
"""The value of the `loop_carried` rule: nothing, or bindings and their types."""
IndexTuple = list[Ref | int]


def arguments(refs: Iterable[Ref], type: Type = INDEX) -> list[Argument]:
    return [(ref, type, None) for ref in refs]


def add_bindings(op: OpSyntax, bindings: Bindings, types: Sequence[Type]) -> list[Argument]:
    """Add the initial values as a group, and return the block arguments."""
    if len(bindings) != len(types):
        raise op.error("mismatch in number of loop-carried values and defined values")
    op.add_operands([initial for _, initial in bindings], types)
    return [(argument, type, None) for (argument, _), type in zip(bindings, types)]


def add_carried(op: OpSyntax, carried: Carried) -> list[Argument]:
    bindings, op.result_types = carried or ([], [])
    return add_bindings(op, bindings, op.result_types)


def bindings(printer: Printer, args: Sequence[Value], initial: Sequence[Value]) -> str:
    """`(%a = %x, %b = %y)`"""
    pairs = (f"{printer.value(a)} = {printer.value(x)}" for a, x in zip(args, initial))
    return f"({', '.join(pairs)})"


def carried(printer: Printer, op: Operation, keyword: str = "iter_args") -> str:
    """` iter_args(%a = %x) -> (f32)`, from the op's last operands and its body's last arguments."""
    if not (count := len(op.results)):
        return ""
    pairs = bindings(printer, op.body.args[-count:], op.operands[-count:])
    return f" {keyword}{pairs} -> ({printer.types_of(op.results)})"


def arrow_types(printer: Printer, op: Operation) -> str:
    return f" -> {printer.result_types(op.result_types)}" if op.results else ""


def body(printer: Printer, op: Operation, position: int = 0) -> str:
    """A region whose arguments the op spells, and whose terminator is implicit without results."""
    return printer.region(op.regions[position], entry_args=False, terminator=bool(op.results))


def add_branches(op: OpSyntax, then: RegionSyntax, otherwise: RegionSyntax | None) -> None:
    op.add_region(then)
    op.add_region(otherwise)


def branches(printer: Printer, op: Operation) -> str:
    """`{ ... } else { ... }`"""
    return body(printer, op) + (f" else {body(printer, op, 1)}" if op.regions[1].blocks else "")


def add_index_tuple(op: OpSyntax, name: str, entries: IndexTuple) -> None:
    """Add the values as a group, and the numbers as the attribute `name`."""
    op.add_operands([entry for entry in entries if not isinstance(entry, int)], INDEX)
    op.add_attrs({name: DenseArray(tuple(x if isinstance(x, int) else DYNAMIC for x in entries))})


def index_tuple(printer: Printer, static: Iterable[int], dynamic: Iterable[Value]) -> str:
    names = map(printer.value, dynamic)
    return f"({', '.join([next(names) if x == DYNAMIC else str(x) for x in static])})"
