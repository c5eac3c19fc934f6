"""Computes an element where a body extracts it, in place of storing the whole tensor.

t[i, j] = x[i, j] - m[i];  y[i] = t[i, k[i]]    becomes    y[i] = x[i, k[i]] - m[i]
"""

from __future__ import annotations

from collections import Counter
from math import prod

from linopt.dialects.linalg.structured import Structured, create_generic
from linopt.dialects.sizes import index_value
from linopt.ir.affine import Dim
from linopt.ir.affine_map import AffineMap
from linopt.ir.core import Operation, Value
from linopt.ir.effects import is_pure
from linopt.ir.types import DYNAMIC
from linopt.rewrite.greedy import Statistics
from linopt.rewrite.rewriter import Rewriter
from linopt.transforms.optimize import cost
from linopt.transforms.optimize.graph import (
    RESHAPES,
    generics_in,
    is_elementwise,
    is_generic,
    on_plain_tensors,
)
from linopt.transforms.optimize.policy import MAX_OPERANDS

_MOST_OPS = 64
"""A larger body is not copied, which keeps a chain of gathers linear."""


def fuse_gathers(root: Operation) -> Statistics:
    statistics: Statistics = Counter()
    rewriter = Rewriter()
    for consumer in generics_in(root):
        for op in consumer.body:
            if op.name != "tensor.extract":
                continue
            producer = gathered_producer(op.operands[0], consumer)
            if producer is not None:
                _compute_element(rewriter, producer, op)
                statistics["producers computed where extracted"] += 1
    return statistics


def gathered_producer(tensor: Value, reader: Operation) -> Operation | None:
    """The generic behind `tensor`, if `reader`, a generic, pad or concat, should compute it."""
    value = tensor
    if value.op is not None and value.op.name in RESHAPES:
        value = value.op.operands[0]
    producer = value.op
    if producer is None or not (is_generic(producer) and is_elementwise(producer)):
        return None
    if not (tensor.has_one_use and value.has_one_use and len(producer.results) == 1):
        return None
    if not value.type.is_static or _long_sizes(value) != _long_sizes(tensor):
        return None
    view = Structured(producer)
    if producer.block is not reader.block or len(producer.walk()) > _MOST_OPS:
        return None
    if any(op.regions for op in view.body):
        return None
    if not (is_pure(producer) and all(x.is_projected_permutation_or_zero for x in view.maps)):
        return None
    sizes = (
        Structured(reader).known_loop_sizes() if is_generic(reader) else reader.result.type.shape
    )
    if DYNAMIC in sizes:
        return None
    # Each further tensor of full size takes an extract of its own.
    streams = sum(map_.is_permutation for map_ in view.input_maps)
    work = cost.body_work(producer) + cost.SLOW_OP * max(streams - 1, 0)
    extra_work = (prod(sizes) - cost.iterations(producer)) * work
    return producer if extra_work <= 2 * cost.byte_count(value.type) + cost.KERNEL else None


def read_extracted_as_input(op: Operation, rewriter: Rewriter) -> bool:
    """A tensor that the body extracts from at plain loop indices becomes an input."""
    if len(op.operands) >= MAX_OPERANDS:
        return False
    for extract in op.body:
        if extract.name == "tensor.extract" and (map_ := _plain_access(Structured(op), extract)):
            view = Structured(op)
            element = view.body.add_arg(extract.result.type, extract.loc, view.input_count)
            inputs = [*view.inputs, extract.operands[0]]
            maps = [*view.input_maps, map_, *view.init_maps]
            rewriter.replace(extract, element)
            rewriter.before(op)
            body = op.take_body()
            new = create_generic(rewriter, inputs, view.inits, maps, view.iterators, body)
            return rewriter.replace(op, new.results)
    return False


def _plain_access(view: Structured, extract: Operation) -> AffineMap | None:
    tensor, *indices = extract.operands
    if tensor.block is view.body or not tensor.type.is_static or not on_plain_tensors(extract):
        return None
    loops = [x.op.integer("dim") for x in indices if x.op and x.op.name == "linalg.index"]
    if len(set(loops)) < len(indices) or any(x.block is not view.body for x in indices):
        return None
    sizes = view.known_loop_sizes()
    covers = indices and tensor.type.shape == tuple(sizes[loop] for loop in loops)
    return AffineMap.of_dims(view.loop_count, loops) if covers else None


def _long_sizes(value: Value) -> list[int]:
    return [size for size in value.type.shape if size != 1]


def _compute_element(rewriter: Rewriter, producer: Operation, extract: Operation) -> None:
    view = Structured(producer)
    tensor, *indices = extract.operands
    rewriter.before(extract)
    rewriter.loc = extract.loc
    zero = index_value(rewriter, 0)
    long_indices = (index for index, size in zip(indices, tensor.type.shape) if size != 1)
    point = {
        loop: zero if size == 1 else next(long_indices)
        for loop, size in zip(view.init_maps[0].results, producer.result.type.shape)
    }
    copies: dict[Value, Value] = {}
    for operand, map_, arg in zip(producer.operands, view.maps, view.body.args):
        if not operand.type.is_tensor:
            copies[arg] = operand
        elif arg.uses:
            at = [point.get(expr, zero) for expr in map_.results]
            copies[arg] = rewriter.value("tensor.extract", [operand, at], arg.type)
    for op in list(view.body)[:-1]:
        if op.name == "linalg.index":
            copies[op.result] = point[Dim(op.integer("dim"))]
        else:
            rewriter.clone(op, copies)
    rewriter.replace(extract, copies.get(view.yielded[0], view.yielded[0]))
    if tensor.op is not None and tensor.op is not producer:
        rewriter.erase(tensor.op)
    rewriter.erase(producer)
