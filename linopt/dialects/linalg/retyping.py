"""Whether a linalg op can take operands of more or less precise types."""

from __future__ import annotations

from collections.abc import Sequence

from linopt.diagnostics import LinoptError
from linopt.dialects.linalg.relayout import verify_relayout
from linopt.dialects.linalg.structured import Structured, is_structured
from linopt.dialects.linalg.verify import verify_structured
from linopt.ir.affine import AffineExpr, Dim
from linopt.ir.core import Operation, Value
from linopt.ir.types import DYNAMIC, Type


def result_types_for(op: Operation, operand_types: Sequence[Type]) -> list[Type]:
    """The results follow the inits: a structured op's last operands, else the second one."""
    first = len(operand_types) - len(op.results) if is_structured(op.opdef) else 1
    return list(operand_types[first : first + len(op.results)])


def is_valid(op: Operation) -> bool:
    """Whether the op's shapes agree.

    Those that must be equal in full, as a transpose's, are left to static shape inference.
    """
    check = verify_structured if is_structured(op.opdef) else op.opdef.verify
    try:
        (check or verify_relayout)(op)
    except LinoptError:
        return False
    return True


def accepts_types(op: Operation, types: Sequence[Type]) -> bool:
    """False if `types` contradict each other. That can happen in code that never runs."""
    sizes: dict[AffineExpr, int] = {}
    for map_, type in zip(Structured(op).maps if is_structured(op.opdef) else (), types):
        for expr, size in zip(map_.results, type.shape):
            if isinstance(expr, Dim) and size != DYNAMIC and sizes.setdefault(expr, size) != size:
                return False
    operands = list(map(Value, types))
    return is_valid(Operation(op.opdef, operands, result_types_for(op, types), op.attrs))
