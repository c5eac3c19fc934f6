"""The checks that all structured ops share, in mlir-opt's words."""

from __future__ import annotations

from collections.abc import Sequence

from linopt.diagnostics import LinoptError
from linopt.dialects.linalg.structured import StructuredDef, scalar_type
from linopt.ir.affine import Dim
from linopt.ir.affine_map import AffineMap, concat_maps
from linopt.ir.core import Operation
from linopt.ir.types import DYNAMIC, Shape, Type


def indexed_shape(type: Type) -> Shape:
    """A vector counts as a scalar."""
    return type.shape if type.is_tensor or type.is_memref else ()


def verify_structured(op: Operation) -> None:
    """All that depends only on attributes and types."""
    try:
        _verify_signature(op)
    except LinoptError:
        if op.regions and op.regions[0].blocks:
            _verify_yield(op)  # mlir-opt looks at the body first.
        raise


def verify_destinations(op: Operation, input_count: int) -> None:
    """Each init is a tensor with a result of its type, or a buffer."""
    tensors = []
    for position, type in enumerate(op.operand_types[input_count:], input_count):
        if type.is_tensor:
            tensors.append((position, type))
        elif not type.is_memref:
            raise op.error(f"expected that operand #{position} is a tensor or a memref")
    if len(tensors) != len(op.results):
        raise op.error(
            f"expected the number of tensor results ({len(op.results)}) to be equal to the "
            f"number of output tensors ({len(tensors)})"
        )
    for (position, type), result in zip(tensors, op.results):
        if type is not result.type:
            raise op.error(
                f"expected type of operand #{position} ('{type}') to match type of corresponding "
                f"result ('{result.type}')"
            )


def _verify_signature(op: Operation) -> None:
    opdef = op.opdef
    assert isinstance(opdef, StructuredDef)
    verify_destinations(op, opdef.input_count(op))
    types = op.operand_types
    if types and any(x.is_tensor for x in types) == any(x.is_memref for x in types):
        raise op.error("expected to have pure tensor or buffer semantics")
    maps, iterators = opdef.loops(op)
    if len(maps) != len(types):
        raise op.error(
            f"expected the number of indexing_map ({len(maps)}) to be equal to the number of "
            f"input/output operands ({len(types)})"
        )
    shapes = list(map(indexed_shape, types))
    for position, (map_, shape) in enumerate(zip(maps, shapes)):
        if map_.symbol_count:
            raise op.error(f"unexpected symbols in indexing_map #{position}")
        if types[position].is_unranked:
            raise op.error(f"operand #{position} must be ranked, but got '{types[position]}'")
        if len(map_.results) != len(shape):
            raise op.error(
                f"expected operand #{position} rank ({len(shape)}) to match the result rank of "
                f"indexing_map ({len(map_.results)})"
            )
    loop_sizes: dict[int, int] = {}
    for map_, shape in zip(maps, shapes):
        for expr, size in zip(map_.results, shape):
            if isinstance(expr, Dim):
                loop_sizes.setdefault(expr.position, size)
    dim_count = max([map_.dim_count for map_ in maps], default=0)
    if len(loop_sizes) < dim_count:
        raise op.error(f"invalid indexing maps are non-invertible: ({concat_maps(maps).text})")
    if DYNAMIC not in loop_sizes.values():
        _verify_bounds(op, maps, shapes, [loop_sizes[loop] - 1 for loop in range(dim_count)])
    for position, map_ in enumerate(maps):
        if map_.dim_count != len(iterators):
            raise op.error(
                f"expected indexing_map #{position} to have {len(iterators)} dim(s) to match the "
                "number of loops"
            )


def _verify_bounds(
    op: Operation, maps: Sequence[AffineMap], shapes: Sequence[Shape], last: list[int]
) -> None:
    """The first and the last iteration stay inside every operand."""
    for position, (map_, shape) in enumerate(zip(maps, shapes)):
        if len(map_.dim_positions) == len(shape):
            starts: list[int] | None = [0] * len(shape)
            ends: list[int] | None = [last[loop] for loop in map_.dim_positions]
        else:
            starts, ends = map_.evaluate([0] * len(last)), map_.evaluate(last)
        if starts is None or ends is None:
            raise op.error(f"indexing_map #{position} is undefined: {map_.text}")
        for dim, (size, start, end) in enumerate(zip(shape, starts, ends)):
            if size == DYNAMIC or size == 0:
                continue
            if start < 0 or end < 0:
                raise op.error(f"unexpected result less than 0 at expression #{dim} in {map_.text}")
            needed = max(start, end) + 1
            if needed == size:
                continue
            exact = isinstance(map_.results[dim], Dim)
            if exact or needed > size:
                raise op.error(
                    f"inferred input/output operand #{position} has shape's dimension #{dim} to "
                    f"be {'' if exact else 'greater than or equal to '}{needed}, but found {size}"
                )


def verify_body(op: Operation) -> None:
    """The body takes an element of each operand, and yields one for each init."""
    blocks = op.regions[0].blocks
    if not blocks:
        raise op.error("expects to have 1 region with 1 block")
    _verify_yield(op)
    args = blocks[0].args
    if len(args) != len(op.operands):
        raise op.error(
            "expected as many non-induction variable region arguments as the number of "
            "input/output operands"
        )
    for arg, operand in zip(args, op.operands):
        type = operand.type
        if arg.type is not (type.element if type.is_tensor else scalar_type(type)):
            raise op.error(
                f"expected type of bb argument #{arg.index} ('{arg.type}') to match element or "
                f"self type of the corresponding operand ('{scalar_type(type)}')"
            )


def _body_type(init: Type) -> Type:
    return init if init.is_unranked else scalar_type(init)


def _verify_yield(op: Operation) -> None:
    terminator = op.regions[0].blocks[0].last
    if terminator is None or terminator.name != "linalg.yield":
        return
    inits = op.operands[op.opdef.input_count(op) :]  # type: ignore[attr-defined]
    if len(terminator.operands) != len(inits):
        raise _yield_error(
            op,
            f"expected number of yield values ({len(terminator.operands)}) to match the number "
            f"of inits / outs operands of the enclosing LinalgOp ({len(inits)})",
        )
    for position, value in enumerate(terminator.operands):
        element = _body_type(inits[position].type)
        if value.type is not element:
            raise _yield_error(
                op,
                f"type of yield operand {position + 1} ('{value.type}') doesn't match the "
                f"element type of the enclosing linalg.generic op ('{element}')",
            )


def _yield_error(op: Operation, message: str) -> LinoptError:
    """An implied body has no place in the input, so its faults point at the op."""
    position = op.body.terminator.loc.position() or op.loc.position()
    return LinoptError(f"'linalg.yield' op {message}", position)


def enclosing_structured(op: Operation) -> Operation:
    parent = op.parent
    if parent is None or not isinstance(parent.opdef, StructuredDef):
        raise op.error("expected parent op with LinalgOp interface")
    return parent


def verify_yield_parent(op: Operation) -> None:
    enclosing_structured(op)


def verify_index(op: Operation) -> None:
    parent = enclosing_structured(op)
    assert isinstance(parent.opdef, StructuredDef)
    loop_count = len(parent.opdef.loops(parent)[1])
    if op.integer("dim") >= loop_count:
        raise op.error(
            f"expected dim ({op.integer('dim')}) to be lower than the number of loops "
            f"({loop_count}) of the enclosing LinalgOp"
        )
