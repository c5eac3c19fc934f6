"""A program as kernels, and the tensors that pass between them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from math import prod

from linopt.dialects.linalg.structured import Structured
from linopt.dialects.scf.trips import trips_of_for
from linopt.ir.core import Operation, Value
from linopt.ir.opdef import Trait
from linopt.transforms.optimize import cost
from linopt.transforms.optimize.graph import VIEWS

_OPS_SHOWN = 6


class Edge:
    """`consumer` uses `value`, which is `source` or a view of it.

    `position` is the operand's, or None if the value is used inside the consumer's body.
    """

    __slots__ = ("source", "value", "consumer", "position")

    def __init__(
        self, source: Value, value: Value, consumer: Operation, position: int | None
    ) -> None:
        self.source = source
        self.value = value
        self.consumer = consumer
        self.position = position

    @property
    def joins_kernels(self) -> bool:
        producer = self.source.op
        return producer is not None and cost.is_kernel(producer) and cost.is_kernel(self.consumer)


def outer_ops(root: Operation) -> list[Operation]:
    """The ops under `root`, in order, but for those in the bodies of kernels."""
    inner: set[Operation] = set()
    found = []
    for op in root.walk():
        if op not in inner:
            found.append(op)
            if op.regions and cost.is_kernel(op):
                inner.update(op.walk())
    return found


def edges(ops: list[Operation]) -> Iterator[Edge]:
    """One edge for each distinct tensor that each op uses. Views are looked through."""
    sources: dict[Value, Value] = {}
    for op in ops:
        if op.name in VIEWS:
            sources[op.result] = sources.get(op.operands[0], op.operands[0])
            continue
        positions: dict[Value, int | None] = {}
        for position, value in enumerate(op.operands):
            positions.setdefault(value, position)
        for value in cost.tensors_read(op) if cost.is_kernel(op) else ():
            if value.block.parent is None or not op.contains(value.block.parent):
                positions.setdefault(value, None)
        for value, at in positions.items():
            if value.type.is_tensor or value.type.is_memref:
                yield Edge(sources.get(value, value), value, op, at)


def measure(root: Operation) -> dict[str, int]:
    """The cost model's three figures."""
    kernels = list(filter(cost.is_kernel, outer_ops(root)))
    return {
        "kernels": len(kernels),
        "bytes": sum(cost.traffic(op) * _runs(op) for op in kernels),
        "work": sum(cost.work(op) * _runs(op) for op in kernels),
    }


def _runs(op: Operation) -> int:
    """The trips of the `scf.for` loops around `op`, as far as they are known."""
    counts = (trips_of_for(loop) for loop in op.ancestors() if loop.name == "scf.for")
    return prod(count for count in counts if count is not None)


def kind(op: Operation) -> str:
    if op.name != "linalg.generic":
        return op.name
    return "elementwise" if Structured(op).is_parallel else "reduction"


def body_summary(op: Operation) -> str:
    """Such as "subf, 2 mulf, rsqrt", for an op whose name does not already tell."""
    if op.name not in ("linalg.generic", "linalg.map", "linalg.reduce"):
        return ""
    counts = Counter(x.name.partition(".")[2] for x in op.body if not x.has(Trait.TERMINATOR))
    names = [name if count == 1 else f"{count} {name}" for name, count in counts.items()]
    return ", ".join(names[:_OPS_SHOWN] + ["..."] * (len(names) > _OPS_SHOWN)) or "copy"
