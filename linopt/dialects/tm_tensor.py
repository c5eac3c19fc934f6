"""torch-mlir's tm_tensor dialect: scans, scatters, sorts and attention."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from linopt.dialects.linalg.structured import buffer_effects
from linopt.dialects.linalg.syntax import Operands, ins_and_outs
from linopt.dialects.linalg.verify import verify_destinations
from linopt.ir.attributes import TRUE, IntegerAttr
from linopt.ir.constraints import (
    ANY_TYPES,
    BOOL_ATTR,
    I64_ARRAY,
    I64_ATTR,
    RANKED_TENSOR,
    Constraint,
    optional,
    variadic,
)
from linopt.ir.core import Operation
from linopt.ir.opdef import OpDef, Trait
from linopt.ir.registry import Dialect
from linopt.ir.types import DYNAMIC, I1, I32, IntegerType, Shape, Type, shapes_compatible
from linopt.syntax.families.common import RETURN
from linopt.syntax.family import Attrs, Family, OpSyntax, RegionSyntax
from linopt.syntax.printer import Printer

_CLAUSES = ("dimension", "inclusive", "unique_indices")
"""The attributes that are written `name(value)`."""

_RANKED = variadic(
    Constraint(
        "ranked tensor or memref of any type values",
        lambda type: (type.is_tensor or type.is_memref) and not type.is_unranked,
    )
)

Signature = tuple[Sequence[Type], Sequence[Type]]
"""The types that a body takes and yields."""
Check = Callable[[Operation, list[Type], list[Type]], Signature | None]
"""Verifies an op, given the types of its inputs and outputs, and says what its body must be."""


def _clauses_of(opdef: OpDef) -> tuple[str, ...]:
    return tuple(name for name in _CLAUSES if name in opdef.attrs)


def _build(
    op: OpSyntax,
    attrs: Attrs,
    clauses: list[Any],
    operands: Operands,
    body: RegionSyntax | None,
    results: list[Type] | None,
) -> None:
    op.add_attrs(attrs)
    op.add_attrs(clauses[-1] if clauses else None)
    expected = _clauses_of(op.opdef)
    if tuple(clause[0] for clause in clauses[:-1]) != expected:
        raise op.error(f"expected {' '.join(f'{name}(...)' for name in expected) or 'ins(...)'}")
    for name, _, value, _ in clauses[:-1]:
        op.add_attrs({name: IntegerAttr(value) if isinstance(value, int) else value})
    for group in operands:
        op.add_group(group)
    if body is not None:
        op.add_region(body)
    op.result_types = results or ()


def _print(printer: Printer, op: Operation) -> str:
    names = _clauses_of(op.opdef)
    clauses = "".join(f" {name}({op.attr(name, IntegerAttr).literal})" for name in names)
    attrs = printer.attrs(op, names)
    text = clauses + attrs if op.name == "tm_tensor.scan" else attrs + clauses
    text += ins_and_outs(printer, op.group("inputs"), op.group("outputs"))
    if op.regions:
        text += f" {printer.region(op.regions[0])}"
    return f"{text} -> {printer.types_of(op.results)}" if op.results else text


def _require(op: Operation, condition: bool, message: str) -> None:
    if not condition:
        raise op.error(message)


def _dimension(op: Operation, type: Type) -> int:
    dimension = op.integer("dimension")
    _require(op, 0 <= dimension < type.rank, f"dimension must be within [0, {type.rank})")
    return dimension


def _agree(*shapes: Shape) -> bool:
    return len(set(map(len, shapes))) == 1 and all(
        len(set(sizes) - {DYNAMIC}) <= 1 for sizes in zip(*shapes)
    )


def _without(shape: Shape, dim: int) -> Shape:
    return shape[:dim] + shape[dim + 1 :]


def _check_scan(op: Operation, inputs: list[Type], outputs: list[Type]) -> Signature:
    _require(op, (len(inputs), len(outputs)) == (1, 2), "expected one input and two outputs")
    source, (output, accumulator) = inputs[0], outputs
    element = source.element
    _require(op, output.element is element is accumulator.element, "expected one element type")
    _require(op, shapes_compatible(source, output), "incompatible input/output shapes")
    rest = _without(source.shape, _dimension(op, source))
    _require(op, _agree(rest, accumulator.shape), "incompatible input/accumulator shapes")
    return [element] * 2, [element]


def _check_scatter(op: Operation, inputs: list[Type], outputs: list[Type]) -> Signature:
    _require(op, (len(inputs), len(outputs)) == (2, 1), "expected two inputs and one output")
    (updates, indices), original = inputs, outputs[0]
    is_table = indices.rank == 2 and isinstance(indices.element, IntegerType)
    _require(op, is_table, "expected indices to be of rank 2 and of integer element type")
    depth = indices.shape[1]
    _require(op, depth != DYNAMIC, "expected index depth is static")
    if "dimension_map" in op.attrs:
        dims = op.ints("dimension_map")
        _require(op, len(dims) == depth, "invalid number of dimension map entries")
        valid = set(dims) & set(range(original.rank))
        _require(op, len(valid) == depth, "dimension map is invalid")
    _require(
        op,
        _agree(updates.shape[:1], indices.shape[:1]),
        "mismatch in shape of indices and update value at dim#0",
    )
    _require(
        op,
        max(depth, updates.rank - 1) <= original.rank <= depth + updates.rank - 1,
        "index depth and update value do not cover the rank of the original value",
    )
    _require(op, updates.element is original.element, "expected one element type")
    return [original.element] * 2, [original.element]


def _check_sort(op: Operation, inputs: list[Type], outputs: list[Type]) -> Signature:
    _require(op, not inputs, "does not expect to take any inputs")
    _require(op, bool(outputs), "expected at least one `outs` operand")
    _dimension(op, outputs[0])
    _require(op, len({type.shape for type in outputs}) == 1, "expected operands of one shape")
    return [type.element for type in outputs for _ in range(2)], [I1]


def _check_topk(op: Operation, inputs: list[Type], outputs: list[Type]) -> Signature:
    _require(op, len(inputs) in (1, 2), "expected one or two input operands")
    _require(op, len(outputs) == 2, "expected two output operands")
    element, dimension = inputs[0].element, _dimension(op, inputs[0])
    _require(op, outputs[0].element is element, "expected input/output value types to be identical")
    _require(op, all(x.element is I32 for x in inputs[1:]), "expected input indices of type i32")
    _require(
        op,
        all(_agree(*(type.shape for type in group)) for group in (inputs, outputs))
        and inputs[0].rank == outputs[0].rank
        and _agree(*(_without(group[0].shape, dimension) for group in (inputs, outputs))),
        "incompatible input/output shapes",
    )
    return [element] * 2, [I1]


def _check_attention(op: Operation, inputs: list[Type], outputs: list[Type]) -> None:
    _require(
        op,
        len(inputs) in (3, 4) and len(outputs) == 1,
        "expected a query, a key, a value, an optional mask and one output",
    )
    query, key, value, output = (type.shape for type in (*inputs[:3], *outputs))
    _require(op, min(map(len, (query, key, value, output))) >= 2, "expected ranks of 2 or more")
    _require(op, _agree(query[-1:], key[-1:]), "query and key head dimension mismatch")
    _require(op, _agree(key[-2:-1], value[-2:-1]), "key and value sequence length mismatch")
    _require(op, _agree(query[:-1] + value[-1:], output), "incompatible output shape")


def _define(
    name: str, check: Check, attrs: Mapping[str, Constraint] = {}, *, has_body: bool = True
) -> OpDef:
    def verify(op: Operation) -> None:
        count = len(op.group("inputs"))
        verify_destinations(op, count)
        signature = check(op, op.operand_types[:count], op.operand_types[count:])
        if signature is None:
            return
        takes, yields = (", ".join(map(str, types)) for types in signature)
        _require(
            op,
            bool(op.regions[0].blocks)
            and (op.body.arg_types, op.body.terminator.operand_types) == signature,
            f"expected a region that takes ({takes}) and yields ({yields})",
        )

    return OpDef(
        f"tm_tensor.{name}",
        Family("_TM_TENSOR", _build, _print),
        operands={"inputs": _RANKED, "outputs": _RANKED},
        results={"results": variadic(RANKED_TENSOR)},
        attrs=attrs,
        regions=int(has_body),
        traits=Trait.SINGLE_BLOCK | Trait.LOOP,
        effects=buffer_effects,
        implicit_terminator="tm_tensor.yield",
        verify_context=verify,
    )


_OPS = [
    _define("scan", _check_scan, {"dimension": I64_ATTR, "inclusive": BOOL_ATTR}),
    _define(
        "scatter",
        _check_scatter,
        {"dimension_map": optional(I64_ARRAY), "unique_indices": optional(BOOL_ATTR, TRUE)},
    ),
    _define("sort", _check_sort, {"dimension": I64_ATTR}),
    _define("topk", _check_topk, {"dimension": I64_ATTR}),
    _define("attention", _check_attention, has_body=False),
]

DIALECT = Dialect(
    [
        *_OPS,
        OpDef(
            "tm_tensor.yield",
            RETURN,
            operands={"operands": ANY_TYPES},
            traits=Trait.TERMINATOR,
            parents=[opdef.name for opdef in _OPS if opdef.regions],
        ),
    ]
)
