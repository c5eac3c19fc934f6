"""The families of `affine.lark` that have regions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from linopt.ir.affine import Constant, Symbol
from linopt.ir.affine_map import AffineMap, IntegerSet
from linopt.ir.attributes import ArrayAttr, IntegerAttr
from linopt.ir.core import Operation, Value
from linopt.ir.elements import DenseAttr
from linopt.ir.interned import Attribute
from linopt.ir.types import I32, INDEX, TensorType, Type
from linopt.syntax.affine_exprs import ExprSyntax
from linopt.syntax.families import loops
from linopt.syntax.families.affine import MapOperands, add_map_operands, map_operands
from linopt.syntax.families.affine_memory import inline_exprs, inline_map
from linopt.syntax.families.reduction_kinds import REDUCTION_KINDS
from linopt.syntax.family import Attrs, Family, OpSyntax, Ref, RegionSyntax
from linopt.syntax.printer import Printer

SIDES = {"lower": "max", "upper": "min"}
_OPERAND = AffineMap(0, (Symbol(0),), 1)


def _add_bound(op: OpSyntax, side: str, bound: list[Any]) -> None:
    keyword, value, *operands = bound
    if isinstance(value, int):
        value, operands = AffineMap(0, (Constant(value),)), [([], [])]
    elif not operands:
        value, operands = _OPERAND, [([], [value])]
    add_map_operands(op, value, operands[0])
    if keyword != SIDES[side] and (keyword or len(value.results) > 1):
        raise op.error(
            f"{side} loop bound affine map with multiple results requires '{SIDES[side]}' prefix"
        )
    op.add_attrs({f"{side}BoundMap": value})


def _build_for(
    op: OpSyntax,
    variable: Ref,
    lower: list[Any],
    upper: list[Any],
    step: int | None,
    carried: loops.Carried,
    body: RegionSyntax,
    attrs: Attrs,
) -> None:
    if step is not None and step < 0:
        raise op.error("expected step to be representable as a positive signed integer")
    _add_bound(op, "lower", lower)
    _add_bound(op, "upper", upper)
    op.add_region(body, loops.arguments([variable]) + loops.add_carried(op, carried))
    op.add_attrs(attrs, step=IntegerAttr(1 if step is None else step, INDEX))


def _bound(printer: Printer, op: Operation, side: str) -> str:
    map, operands = op.attr(f"{side}BoundMap", AffineMap), op.group(f"{side}BoundOperands")
    if map is _OPERAND:
        return printer.value(operands[0])
    if len(map.results) == 1 and not operands and isinstance(map.results[0], Constant):
        return map.results[0].text()
    prefix = "" if len(map.results) == 1 else f"{SIDES[side]} "
    return prefix + printer.attr(map) + map_operands(printer, map, operands)


def _print_for(printer: Printer, op: Operation) -> str:
    bounds = " to ".join([_bound(printer, op, side) for side in SIDES])
    step = "" if op.integer("step") == 1 else f" step {op.integer('step')}"
    counter = printer.argument(op.body.args[0], typed=False)
    head = f" {counter} = {bounds}{step}{loops.carried(printer, op)}"
    return f"{head} {loops.body(printer, op)}{printer.attrs(op, tuple(op.opdef.attrs))}"


FOR = Family("_AFFINE_FOR", _build_for, _print_for)


def _build_if(
    op: OpSyntax,
    condition: Attribute,
    operands: MapOperands,
    types: Sequence[Type] | None,
    then: RegionSyntax,
    otherwise: RegionSyntax | None,
    attrs: Attrs,
) -> None:
    if not isinstance(condition, IntegerSet):
        raise op.error("invalid kind of attribute specified")
    add_map_operands(op, condition.map, operands)
    op.result_types = types or ()
    loops.add_branches(op, then, otherwise)
    op.add_attrs(attrs, condition=condition)


def _print_if(printer: Printer, op: Operation) -> str:
    condition = op.attr("condition", IntegerSet)
    head = f" {printer.attr(condition)}{map_operands(printer, condition.map, op.operands)}"
    head += loops.arrow_types(printer, op)
    return f"{head} {loops.branches(printer, op)}{printer.attrs(op, ('condition',))}"


IF = Family("_AFFINE_IF", _build_if, _print_if)


def _add_groups(op: OpSyntax, side: str, groups: list[list[Any]]) -> None:
    """A group is one expression, or `min` or `max` and several."""
    if any(group[1:] and group[0] != SIDES[side] for group in groups):
        raise op.error(f"expected '{SIDES[side]}' in a {side} bound")
    exprs = [group[1] if group[1:] else group for group in groups]
    map, refs = inline_map(op, [expr for group in exprs for expr in group])
    op.add_operands(refs, INDEX)
    sizes = DenseAttr.of(TensorType((len(exprs),), I32), [IntegerAttr(len(x), I32) for x in exprs])
    op.add_attrs({f"{side}BoundsMap": map, f"{side}BoundsGroups": sizes})


def _build_parallel(
    op: OpSyntax,
    variables: list[Ref],
    lower: list[list[Any]],
    upper: list[list[Any]],
    steps: list[ExprSyntax] | None,
    kinds: list[str],
    types: Sequence[Type] | None,
    body: RegionSyntax,
    attrs: Attrs,
) -> None:
    _add_groups(op, "lower", lower)
    _add_groups(op, "upper", upper)
    exprs = inline_map(op, ["1"] * len(variables) if steps is None else steps)[0].results
    numbers = tuple(IntegerAttr(expr.value) for expr in exprs if isinstance(expr, Constant))
    if len(numbers) < len(exprs):
        raise op.error("steps must be constant integers")
    if unknown := [kind for kind in kinds if kind not in REDUCTION_KINDS]:
        raise op.error(f'invalid reduction value: "{unknown[0]}"')
    reductions = tuple(IntegerAttr(REDUCTION_KINDS.index(kind)) for kind in kinds)
    op.result_types = types or ()
    op.add_region(body, loops.arguments(variables))
    op.add_attrs(attrs, steps=ArrayAttr(numbers), reductions=ArrayAttr(reductions))


def group_sizes(op: Operation, side: str) -> list[int]:
    """How many results of an `affine.parallel`'s bound map belong to each loop."""
    sizes = op.attr(f"{side}BoundsGroups", DenseAttr).elements()
    return [size.value for size in sizes if isinstance(size, IntegerAttr)]


def _groups(printer: Printer, op: Operation, side: str, operands: Iterator[Value]) -> str:
    exprs = iter(inline_exprs(printer, op.attr(f"{side}BoundsMap", AffineMap), operands))
    texts = (
        next(exprs) if size == 1 else f"{SIDES[side]}({', '.join(islice(exprs, size))})"
        for size in group_sizes(op, side)
    )
    return f"({', '.join(texts)})"


def _print_parallel(printer: Printer, op: Operation) -> str:
    operands = iter(op.operands)
    bounds = " to ".join([_groups(printer, op, side, operands) for side in SIDES])
    text = f" ({printer.values(op.body.args)}) = {bounds}"
    if set(op.ints("steps")) - {1}:
        text += f" step {loops.index_tuple(printer, op.ints('steps'), ())}"
    if op.results:
        kinds = ", ".join(f'"{REDUCTION_KINDS[kind]}"' for kind in op.ints("reductions"))
        text += f" reduce ({kinds}) -> ({printer.types_of(op.results)})"
    return f"{text} {loops.body(printer, op)}{printer.attrs(op, tuple(op.opdef.attrs))}"


PARALLEL = Family("_AFFINE_PARALLEL", _build_parallel, _print_parallel)
