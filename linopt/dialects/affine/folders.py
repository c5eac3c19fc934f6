"""Folders of the affine dialect."""

from __future__ import annotations

from collections.abc import Sequence

from linopt.dialects.affine.compose import operand_for
from linopt.ir.affine import AffineExpr, Binary, Constant, Symbol, combine
from linopt.ir.affine_map import AffineMap
from linopt.ir.attributes import POISON, IntegerAttr
from linopt.ir.core import Operation, Value
from linopt.ir.registry import Folded, Folders
from linopt.ir.types import INDEX

FOLDERS = Folders()


def evaluate(expr: AffineExpr, map: AffineMap, operands: Sequence[Value]) -> AffineExpr | None:
    """A `Constant`; or a `Binary` that is undefined; or None if an operand is not known."""
    if isinstance(expr, Binary):
        lhs = evaluate(expr.lhs, map, operands)
        if not isinstance(lhs, Constant):
            return lhs
        rhs = evaluate(expr.rhs, map, operands)
        return combine(expr.kind, lhs, rhs) if isinstance(rhs, Constant) else rhs
    operand = operand_for(expr, map, operands)
    if operand is None:
        return expr
    return Constant(known.value) if isinstance(known := operand.constant, IntegerAttr) else None


@FOLDERS.of("affine.apply")
def _fold_apply(op: Operation) -> Folded | None:
    map = op.attr("map", AffineMap)
    if operand := operand_for(map.results[0], map, op.operands):
        return operand
    value = evaluate(map.results[0], map, op.operands)
    if isinstance(value, Binary) and isinstance(value.rhs, Constant):
        undefined = value.rhs.value < 1 if value.kind == "mod" else value.rhs.value == 0
        return POISON if undefined else None
    return IntegerAttr(value.value, INDEX) if isinstance(value, Constant) else None


@FOLDERS.of("affine.min", "affine.max")
def _fold_extremum(op: Operation) -> Folded | bool:
    map = op.attr("map", AffineMap)
    values = [evaluate(expr, map, op.operands) for expr in map.results]
    folded = map.with_results(
        value if isinstance(value, Constant) else expr for value, expr in zip(values, map.results)
    )
    if map.symbol_count == 1 and folded.results == (Symbol(0),):
        return op.operands[-1]
    numbers = [value.value for value in values if isinstance(value, Constant)]
    if len(numbers) == len(values):
        return IntegerAttr(min(numbers) if op.name == "affine.min" else max(numbers), INDEX)
    op.set_attr("map", folded)
    return folded is not map
