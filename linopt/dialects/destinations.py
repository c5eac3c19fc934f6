"""Destination-passing style: ops whose results are updated copies of some of their operands."""

from __future__ import annotations

from linopt.ir.core import Value

_SECOND_OPERAND = frozenset((
    "bufferization.materialize_in_destination", "linalg.pack", "linalg.unpack", "tensor.insert",
    "tensor.insert_slice",
))  # fmt: skip


def init_position(result: Value) -> int:
    """Where a result's init is, in an op whose last operands are its inits."""
    op = result.op
    assert op is not None
    return len(op.operands) - len(op.results) + result.index


def tied_init(value: Value) -> Value | None:
    """The operand that `value` is an updated copy of, if it is such a result."""
    op = value.op
    if op is None or not value.type.is_tensor:
        return None
    if op.name in _SECOND_OPERAND:
        return op.operands[1]
    if op.name == "scf.forall" or op.opdef.dialect in ("linalg", "tm_tensor"):
        return op.operands[init_position(value)]
    return None


def size_in_init(value: Value, dim: int) -> tuple[Value, int] | None:
    init = tied_init(value)
    return None if init is None else (init, dim)
