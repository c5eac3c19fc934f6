"""Checks that the tensor, memref and bufferization verifiers share, in mlir-opt's words."""

from __future__ import annotations

from linopt.ir.core import Operation
from linopt.ir.types import DYNAMIC, Type


def require(op: Operation, holds: bool, rule: str) -> None:
    if not holds:
        raise op.error(f"failed to verify that {rule}")


def require_cast_compatible(op: Operation, compatible: bool) -> None:
    if not compatible:
        source, target = op.operands[0].type, op.result.type
        raise op.error(f"operand type '{source}' and result type '{target}' are cast incompatible")


def require_one_block(op: Operation, name: str) -> None:
    if len(op.regions[0].blocks) != 1:
        raise op.error(f"region #0 ('{name}') failed to verify constraint: region with 1 blocks")


def require_dynamic_sizes(op: Operation, count: int) -> None:
    expected = op.result.type.shape.count(DYNAMIC)
    if count != expected:
        raise op.error(f"incorrect number of dynamic sizes, has {count}, expected {expected}")


def verify_shape_operand(op: Operation, shape: Type) -> None:
    """A `reshape` to a ranked tensor or buffer takes one size for each dimension."""
    kind = op.opdef.dialect
    if not shape.is_static:
        raise op.error(
            "cannot use shape operand with dynamic length to reshape to statically-ranked "
            f"{kind} type"
        )
    if shape.shape[0] != op.result.type.rank:
        raise op.error(f"length of shape operand differs from the result's {kind} rank")
