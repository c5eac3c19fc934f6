"""Merges two generics that run over the same loops into one with the results of both.

Each result is still computed by the same operations in the same order, so two reductions merge
without any change in rounding. The second op may read a result of the first at the very point
that writes it.
"""

from __future__ import annotations

from linopt.dialects.linalg.structured import Structured, create_generic
from linopt.dialects.sizes import dynamic_size
from linopt.ir.affine import Dim
from linopt.ir.core import Block, Operation, Value
from linopt.ir.effects import effects_of, is_pure
from linopt.ir.opdef import Effect
from linopt.ir.types import DYNAMIC
from linopt.rewrite.rewriter import Rewriter
from linopt.transforms.fusion.motion import dependents_between, move_after


def can_merge(first: Operation, second: Operation) -> bool:
    """Whether `merge_siblings` is legal. Both are generics on tensors, in order in one block."""
    one, two = Structured(first), Structured(second)
    return (
        _iterators_agree(one, two)
        and all(
            _is_forwarded(one, two, at) for at, x in enumerate(second.operands) if x.op is first
        )
        and _sizes_agree(one, two)
        and is_pure(first)
        and not effects_of(second) & ~Effect.ABORT
        and dependents_between(first, second) is not None
    )


def _iterators_agree(one: Structured, two: Structured) -> bool:
    if one.loop_count != two.loop_count:
        return False
    if not (one.is_parallel or two.is_parallel):
        return one.iterators == two.iterators
    parallel = [view for view in (one, two) if view.is_parallel]
    return all(map_.is_permutation for view in parallel for map_ in view.init_maps)


def _is_forwarded(one: Structured, two: Structured, position: int) -> bool:
    """Whether `two` reads, at `position`, the finished element that `one` has just yielded."""
    written = one.init_maps[two.op.operands[position].index]
    return position < two.input_count and written.is_permutation and two.maps[position] is written


def _sizes_agree(one: Structured, two: Structured) -> bool:
    for loop, (size, other) in enumerate(zip(one.known_loop_sizes(), two.known_loop_sizes())):
        if size != other or (size == DYNAMIC and not _witnesses(one, loop) & _witnesses(two, loop)):
            return False
    return True


def _witnesses(view: Structured, loop: int) -> set[Value | tuple[Value, int]]:
    """The tensor dimensions and index values that equal a dynamic loop's size."""
    found: set[Value | tuple[Value, int]] = set()
    for value, map_ in zip(view.op.operands + view.op.results, view.maps + view.init_maps):
        for dimension, expr in enumerate(map_.results):
            if expr is Dim(loop):
                found.add((value, dimension))
                if empty := value.defined_by("tensor.empty"):
                    found.add(dynamic_size(value.type, empty.operands, dimension))
    return found


def merge_siblings(rewriter: Rewriter, first: Operation, second: Operation) -> Operation:
    """Replace both ops with one, where `second` was. `can_merge` must hold."""
    move_after(rewriter, dependents_between(first, second) or [], second)
    one, two = Structured(first), Structured(second)
    body = Block()
    inputs: dict[tuple[Value, object], Value] = {}
    maps = []
    for view in (one, two):
        for value, map_, arg in zip(view.inputs, view.maps, view.body.args):
            if value.op is first:
                arg.replace_uses_with(one.yielded[value.index])
                continue
            if (value, map_) not in inputs:
                inputs[value, map_] = body.add_arg(arg.type, arg.loc)
                maps.append(map_)
            arg.replace_uses_with(inputs[value, map_])
    # LLVM keeps an accumulator in a register only if it is the last to be stored.
    early, late = (two, one) if two.is_parallel and not one.is_parallel else (one, two)
    yielded = []
    for view in (early, late):
        maps += view.init_maps
        for arg in view.body.args[view.input_count :]:
            arg.replace_uses_with(body.add_arg(arg.type, arg.loc))
        yielded += view.yielded
    for view in (one, two):
        view.body.terminator.erase()
        for op in view.body:
            op.detach()
            body.insert(op)
    rewriter.loc = second.loc
    rewriter.at_end(body)
    rewriter.create("linalg.yield", [yielded])
    rewriter.before(second)
    values = [value for value, _ in inputs]
    merged = create_generic(rewriter, values, early.inits + late.inits, maps, late.iterators, body)
    for old, new in zip(early.op.results + late.op.results, merged.results):
        rewriter.replace_uses(old, new)
    rewriter.erase(second)
    rewriter.erase(first)
    return merged
