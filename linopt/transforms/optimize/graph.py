"""Questions about kernels and the views between them that several stages ask."""

from __future__ import annotations

from collections.abc import Iterator

from linopt.dialects.linalg.structured import Structured, is_structured
from linopt.ir.core import Operation, Value

RESHAPES = ("tensor.expand_shape", "tensor.collapse_shape")
VIEWS = (*RESHAPES, "tensor.extract_slice", "tensor.cast", "tensor.reshape")
"""Ops that present their first operand's elements in another way, and compute nothing."""

_VIEW_DEPTH = 8
_PLAIN_ATTRS = frozenset({"indexing_maps", "iterator_types", "operandSegmentSizes"})


def is_generic(op: Operation | None) -> bool:
    """Whether `op` is a generic on dense tensors that no library call or annotation claims."""
    return (
        op is not None
        and op.name == "linalg.generic"
        and op.attrs.keys() <= _PLAIN_ATTRS
        and on_plain_tensors(op)
    )


def on_plain_tensors(op: Operation) -> bool:
    """Whether `op` has results, and no operand is a buffer or has an encoding."""
    return bool(op.results) and not any(
        x.type.is_memref or getattr(x.type, "encoding", None) for x in op.operands
    )


def generics_in(root: Operation) -> list[Operation]:
    return [op for op in root.walk() if op.name == "linalg.generic" and is_generic(op)]


def is_elementwise(op: Operation | None) -> bool:
    """Whether `op` is a structured op on tensors that writes each result element once."""
    if op is None or not is_structured(op.opdef) or not on_plain_tensors(op):
        return False
    view = Structured(op)
    return view.is_parallel and all(map_.is_permutation for map_ in view.init_maps)


def is_compute_bound(op: Operation) -> bool:
    """Whether a structured op reduces over more points than any of its operands has elements."""
    view = Structured(op)
    return not view.is_parallel and not any(
        len(map_.used_dims) == view.loop_count == len(map_.results) for map_ in view.maps
    )


def source_of(value: Value) -> Value:
    """The tensor that `value` is a view of."""
    for _ in range(_VIEW_DEPTH):
        if value.op is None or value.op.name not in VIEWS:
            break
        value = value.op.operands[0]
    return value


def readers_of(value: Value, depth: int = _VIEW_DEPTH) -> Iterator[Operation]:
    """The users of `value` and of its views."""
    for user in value.uses:
        if depth and user.name in VIEWS:
            yield from readers_of(user.result, depth - 1)
        else:
            yield user
