"""Builds the op that computes a producer inside its consumer's loops."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TypeVar

from linopt.dialects.linalg.structured import Structured, create_generic, create_index
from linopt.ir.affine_map import AffineMap
from linopt.ir.core import PROGRAM_ORDER, Block, BlockArgument, Operation, Value
from linopt.ir.effects import effects_in
from linopt.ir.opdef import Effect
from linopt.ir.types import INDEX
from linopt.rewrite.rewriter import Rewriter
from linopt.transforms.fusion.legality import Pair

T = TypeVar("T")


def fuse_producer(
    rewriter: Rewriter, consumer: Operation, position: int, keep: Collection[Value] = ()
) -> Operation:
    """Fuse a pair that has no `obstacle`, and return the new op, which stands where `consumer` did.

    The producer's results in `keep` become the new op's first results. That needs the consumer to
    visit each of the producer's iterations once, and their other users to come after it. The
    producer is erased, unless some other op still uses it.
    """
    return fuse_pair(rewriter, Pair(consumer, position), keep)


def fuse_pair(
    rewriter: Rewriter, pair: Pair, keep: Collection[Value] = (), *, as_upstream: bool = False
) -> Operation:
    """`as_upstream` keeps what mlir-opt keeps: inits that the producer reads, and its asserts."""
    producer, consumer = pair.producer, pair.consumer
    old_producer, old_consumer = producer.op, consumer.op
    maps = producer.maps
    if not pair.to_producer.is_identity:
        maps = tuple(map(pair.moved, maps))
    fed = {pair.position: pair.result} if as_upstream else pair.fed_operands()
    as_inputs, as_inits = _sort_inits(pair, keep, as_upstream)
    survives = pair.has_other_uses(fed, keep) or (
        as_upstream and effects_in(producer.body) & ~Effect.READ == Effect.ABORT
    )

    last_first = sorted(fed, reverse=True)

    def merged(of_consumer: Sequence[T], of_producer: Sequence[T]) -> list[T]:
        items = list(of_consumer)
        if as_inits:
            items[consumer.input_count : consumer.input_count] = [of_producer[i] for i in as_inits]
        for position in last_first:
            del items[position]
        inputs = of_producer[: producer.input_count]
        if as_inputs:
            inputs = [*inputs, *[of_producer[i] for i in as_inputs]]
        items[position:position] = inputs
        return items

    first = old_producer.regions[0].clone_blocks({})[0] if survives else old_producer.take_body()
    second = old_consumer.take_body()
    operands = merged(old_consumer.operands, old_producer.operands)
    arguments = merged(second.args, first.args)
    produced = first.terminator.operands
    fed_arguments = [(second.args[position], produced[result]) for position, result in fed.items()]
    extra_yields = [produced[at - producer.input_count] for at in as_inits]
    first.terminator.erase()
    indices = [op for op in first.notable if op.name == "linalg.index"]
    unvisited = list(second) if second.terminator in rewriter.worklist else []
    body = join_bodies(first, second, arguments)
    if extra_yields:
        body.terminator.set_operands([*extra_yields, *body.terminator.operands])

    rewriter.before(old_consumer)
    rewriter.loc = old_consumer.loc
    split = len(operands) - len(as_inits) - (len(consumer.maps) - consumer.input_count)
    fused = create_generic(
        rewriter,
        operands[:split],
        operands[split:],
        merged(consumer.maps, maps),
        consumer.iterators,
        body,
    )
    requeue(rewriter, unvisited)
    for argument, value in fed_arguments:
        rewriter.replace_uses(argument, value)
        if value.op is not None and not value.uses:
            rewriter.modified(value.op)
    if indices:
        _remap_indices(rewriter, Structured(fused), indices, pair.to_producer)
    rewriter.replace(old_consumer, fused.results[len(as_inits) :])
    for at, result in zip(as_inits, fused.results):
        if (old := old_producer.results[at - producer.input_count]) in keep:
            rewriter.replace_uses(old, result)
    if not survives:
        rewriter.erase(old_producer)
    return fused


def _sort_inits(
    pair: Pair, keep: Collection[Value], as_upstream: bool
) -> tuple[list[int], list[int]]:
    """The positions of the producer's inits that stay: as inputs, and as inits."""
    producer = pair.producer
    as_inputs: list[int] = []
    as_inits: list[int] = []
    bounds = pair.inits_giving_bounds()
    for at, result in enumerate(producer.op.results, producer.input_count):
        is_read = producer.reads(at)
        if result in keep:
            as_inits.append(at)
        elif is_read or at in bounds:
            # An init that is read again after it was written would accumulate.
            is_safe = not is_read or pair.to_producer.is_permutation
            (as_inits if as_upstream and is_safe else as_inputs).append(at)
    return as_inputs, as_inits


def join_bodies(first: Block, second: Block, arguments: list[Value]) -> Block:
    """One block with `first`'s ops, then `second`'s. Only the shorter body moves."""
    left, right = first.first, second.first
    while left is not None and right is not None:
        left, right = left.next, right.next
    source, body = (first, second) if left is None else (second, first)
    anchor = second.first if body is second else None
    for op in source:
        op.detach()
        body.insert(op, anchor)
    for argument in source.args:
        assert isinstance(argument, BlockArgument)
        argument.owner = body
    body.args = arguments
    return body


def requeue(rewriter: Rewriter, ops: Sequence[Operation]) -> None:
    """Put `ops` next in line, where mlir-opt's copies of them would be."""
    worklist = rewriter.worklist
    for op in ops:
        for inner in op.walk() if op.regions else (op,):
            worklist.pop(inner, None)
            worklist[inner] = None


def _remap_indices(
    rewriter: Rewriter, fused: Structured, indices: list[Operation], to_producer: AffineMap
) -> None:
    rewriter.at_start(fused.body)
    loops = [create_index(rewriter, loop) for loop in range(fused.loop_count)]
    indices.sort(key=PROGRAM_ORDER)
    values = [
        rewriter.value(
            "affine.apply",
            loops,
            INDEX,
            {"map": to_producer.with_results([to_producer.results[op.integer("dim")]])},
        )
        for op in indices
    ]
    for op, value in zip(indices, values):
        rewriter.replace(op, value)
