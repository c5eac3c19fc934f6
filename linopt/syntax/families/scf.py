"""The families of `scf.lark`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from linopt.ir.attributes import UNIT, DenseArray, IntegerAttr
from linopt.ir.core import Operation
from linopt.ir.types import DYNAMIC, I1, INDEX, FunctionType, Type
from linopt.syntax.families import loops
from linopt.syntax.families.common import RETURN
from linopt.syntax.families.loops import Bindings, Carried, IndexTuple
from linopt.syntax.family import Attrs, BlockSyntax, Family, OpSyntax, Ref, RegionSyntax, TypedRefs
from linopt.syntax.printer import Printer

Types = Sequence[Type] | None

FORALL_BOUNDS = {
    "staticLowerBound": "dynamicLowerBound",
    "staticUpperBound": "dynamicUpperBound",
    "staticStep": "dynamicStep",
}
"""The attribute and the operand group of each list in the header of `scf.forall`."""


def _build_for(
    op: OpSyntax,
    unsigned: str | None,
    variable: Ref,
    lower: Ref,
    upper: Ref,
    step: Ref,
    carried: Carried,
    type: Type | None,
    body: RegionSyntax,
    attrs: Attrs,
) -> None:
    for bound in (lower, upper, step):
        op.add_operand(bound, type or INDEX)
    op.add_region(body, loops.arguments([variable], type or INDEX) + loops.add_carried(op, carried))
    op.add_attrs(attrs, unsignedCmp=UNIT if unsigned else None)


def _print_for(printer: Printer, op: Operation) -> str:
    variable = op.body.args[0]
    lower, upper, step = map(printer.value, op.operands[:3])
    text = " unsigned" if "unsignedCmp" in op.attrs else ""
    text += f" {printer.value(variable)} = {lower} to {upper} step {step}"
    text += loops.carried(printer, op)
    if variable.type is not INDEX:
        text += f"  : {variable.type}"
    return f"{text} {loops.body(printer, op)}{printer.attrs(op, ('unsignedCmp',))}"


FOR = Family("_SCF_FOR", _build_for, _print_for)


def _build_if(
    op: OpSyntax,
    condition: Ref,
    types: Types,
    then: RegionSyntax,
    otherwise: RegionSyntax | None,
    attrs: Attrs,
) -> None:
    op.add_operand(condition, I1)
    op.result_types = types or ()
    loops.add_branches(op, then, otherwise)
    op.add_attrs(attrs)


def _print_if(printer: Printer, op: Operation) -> str:
    types = f" -> ({printer.types_of(op.results)})" if op.results else ""
    head = f" {printer.value(op.operands[0])}{types}"
    return f"{head} {loops.branches(printer, op)}{printer.attrs(op)}"


IF = Family("_SCF_IF", _build_if, _print_if)


def _build_while(
    op: OpSyntax,
    bindings: Bindings | None,
    signature: FunctionType,
    before: RegionSyntax,
    after: RegionSyntax,
    attrs: Attrs,
) -> None:
    op.add_region(before, loops.add_bindings(op, bindings or [], signature.inputs))
    op.add_region(after)
    op.result_types = signature.results
    op.add_attrs(attrs)


def _print_while(printer: Printer, op: Operation) -> str:
    head = f" {loops.bindings(printer, op.body.args, op.operands)}" if op.operands else ""
    head += f" : {printer.signature(op)} {printer.region(op.regions[0], entry_args=False)}"
    return f"{head} do {printer.region(op.regions[1])}{printer.attrs(op, (), 'attributes')}"


WHILE = Family("_SCF_WHILE", _build_while, _print_while)


def _build_condition(op: OpSyntax, condition: Ref, attrs: Attrs, values: TypedRefs | None) -> None:
    op.add_operand(condition, I1)
    RETURN.build(op, attrs, values)


def _print_condition(printer: Printer, op: Operation) -> str:
    condition, *values = op.operands
    head = f"({printer.value(condition)}){printer.attrs(op)}"
    return f"{head} {printer.typed_values(values)}" if values else head


CONDITION = Family("_SCF_CONDITION", _build_condition, _print_condition)


def _build_execute(
    op: OpSyntax, types: Types, no_inline: str | None, body: RegionSyntax, attrs: Attrs
) -> None:
    op.result_types = types or ()
    op.add_region(body)
    op.add_attrs(attrs, no_inline=UNIT if no_inline else None)


def _print_execute(printer: Printer, op: Operation) -> str:
    head = loops.arrow_types(printer, op) + (" no_inline" if "no_inline" in op.attrs else "")
    return f"{head} {printer.region(op.regions[0])}{printer.attrs(op, ('no_inline',))}"


EXECUTE = Family("_SCF_EXECUTE", _build_execute, _print_execute)


def _build_switch(
    op: OpSyntax,
    index: Ref,
    attrs: Attrs,
    types: Types,
    cases: list[tuple[int, RegionSyntax]],
    default: RegionSyntax,
) -> None:
    op.add_operand(index, INDEX)
    op.result_types = types or ()
    op.add_attrs(attrs, cases=DenseArray(tuple(value for value, _ in cases)))
    op.add_region(default)
    op.regions += [region for _, region in cases]  # These get no implicit terminator.


def _print_switch(printer: Printer, op: Operation) -> str:
    text = f" {printer.value(op.operands[0])}{printer.attrs(op, ('cases',))}"
    text += f" -> {printer.types_of(op.results)} " if op.results else " "
    for value, region in zip(op.ints("cases"), op.regions[1:]):
        text += f"{printer.newline}case {value} {printer.region(region)}"
    spelled = bool(op.results or op.body.terminator.attrs)
    return f"{text}{printer.newline}default {printer.region(op.regions[0], terminator=spelled)}"


SWITCH = Family("_SCF_SWITCH", _build_switch, _print_switch)


def _check_bound_count(op: OpSyntax, variables: list[Ref], bounds: list[IndexTuple]) -> None:
    if any(len(entries) != len(variables) for entries in bounds):
        raise op.error(f"expected {len(variables)} operands")


def _build_parallel(
    op: OpSyntax,
    variables: list[Ref],
    bounds: list[IndexTuple],
    initial: list[Ref] | None,
    types: Types,
    body: RegionSyntax,
    attrs: Attrs,
) -> None:
    _check_bound_count(op, variables, bounds)
    for entries in bounds:
        refs = [entry for entry in entries if not isinstance(entry, int)]
        if refs != entries:
            raise op.error("expected SSA operand")
        op.add_operands(refs, INDEX)
    op.result_types = types or ()
    op.add_operands(initial or [], op.result_types)
    op.add_region(body, loops.arguments(variables))
    op.add_attrs(attrs)


def _print_parallel(printer: Printer, op: Operation) -> str:
    lower, upper, step, initial = (printer.values(op.group(name)) for name in op.opdef.operands)
    text = f" ({printer.values(op.body.args)}) = ({lower}) to ({upper}) step ({step})"
    text += (f" init ({initial})" if initial else "") + loops.arrow_types(printer, op)
    return f"{text} {printer.region(op.regions[0], entry_args=False)}{printer.attrs(op)}"


PARALLEL = Family("_SCF_PARALLEL", _build_parallel, _print_parallel)


def _build_reduce(op: OpSyntax, reductions: list[Any], attrs: Attrs) -> None:
    RETURN.build(op, attrs, reductions[0] if reductions else None)
    op.regions = reductions[1:]


def _print_reduce(printer: Printer, op: Operation) -> str:
    head = f"({printer.typed_values(op.operands)})" if op.operands else ""
    return f"{head} {', '.join(map(printer.region, op.regions))}{printer.attrs(op)}"


REDUCE = Family("_SCF_REDUCE", _build_reduce, _print_reduce)


def _build_reduce_return(op: OpSyntax, value: Ref, attrs: Attrs, type: Type) -> None:
    RETURN.build(op, attrs, [(value, type)])


def _print_reduce_return(printer: Printer, op: Operation) -> str:
    return f" {printer.values(op.operands)}{printer.attrs(op)} : {printer.types_of(op.operands)}"


REDUCE_RETURN = Family("_SCF_REDUCE_RETURN", _build_reduce_return, _print_reduce_return)


def _build_forall(
    op: OpSyntax,
    variables: list[Ref],
    bounds: list[IndexTuple],
    shared: Carried,
    body: RegionSyntax,
    attrs: Attrs,
) -> None:
    if len(bounds) == 1:
        bounds = [[0 for _ in variables], bounds[0], [1 for _ in variables]]
    _check_bound_count(op, variables, bounds)
    for name, entries in zip(FORALL_BOUNDS, bounds):
        loops.add_index_tuple(op, name, entries)
    body = body or [BlockSyntax("", (), [], op.offset)]
    if terminator := op.ensure_terminator(body[-1], "scf.forall.in_parallel"):
        _build_in_parallel(terminator, [], None)
    op.add_region(body, loops.arguments(variables) + loops.add_carried(op, shared))
    op.add_attrs(attrs)


def _all_equal(op: Operation, name: str, number: int) -> bool:
    known = IntegerAttr(number, INDEX)
    return set(op.ints(name)) <= {number, DYNAMIC} and all(
        value.constant is known for value in op.group(FORALL_BOUNDS[name])
    )


def _print_forall(printer: Printer, op: Operation) -> str:
    lower, upper, step = (
        loops.index_tuple(printer, op.ints(name), op.group(group))
        for name, group in FORALL_BOUNDS.items()
    )
    normalized = _all_equal(op, "staticLowerBound", 0) and _all_equal(op, "staticStep", 1)
    text = f" ({printer.values(op.body.args[: len(op.ints('staticStep'))])})"
    text += f" in {upper}" if normalized else f" = {lower} to {upper} step {step}"
    text += loops.carried(printer, op, "shared_outs")
    spelled = bool(op.results or op.body.terminator.body.first)
    body = printer.region(op.regions[0], entry_args=False, terminator=spelled)
    return f"{text} {body}{printer.attrs(op, tuple(FORALL_BOUNDS))}"


FORALL = Family("_SCF_FORALL", _build_forall, _print_forall)


def _build_in_parallel(op: OpSyntax, body: RegionSyntax, attrs: Attrs) -> None:
    op.add_region(body or [BlockSyntax("", (), [], op.offset)])
    op.add_attrs(attrs)


def _print_in_parallel(printer: Printer, op: Operation) -> str:
    return f" {printer.region(op.regions[0], entry_args=False)}{printer.attrs(op)}"


IN_PARALLEL = Family("_SCF_IN_PARALLEL", _build_in_parallel, _print_in_parallel)
