"""Patterns that start from `memref.copy`, `memref.dim` and `memref.load`."""

from __future__ import annotations

from linopt.ir.core import Operation, Value
from linopt.rewrite.patterns import Patterns
from linopt.rewrite.rewriter import Rewriter
from linopt.transforms.canonicalize.tensor.sizes import dim_of_conversion, replace_with_shape_entry

PATTERNS = Patterns()
PATTERNS.add(dim_of_conversion, "memref.dim")


@PATTERNS.on("memref.copy")
def erase_idle_copy(op: Operation, rewriter: Rewriter) -> bool:
    source, target = op.operands
    idle = source is target or 0 in source.type.shape or 0 in target.type.shape
    return idle and rewriter.erase(op)


def _is_available_at(value: Value, op: Operation) -> bool:
    """Whether `value`, which some op that `op` dominates uses, also dominates `op`."""
    for outer in op.ancestors():
        if outer.block is value.block:
            return value.op is None or value.op.is_before(outer)
    return False


@PATTERNS.on("memref.dim")
def dim_of_reshape(op: Operation, rewriter: Rewriter) -> bool:
    reshape = op.operands[0].defined_by("memref.reshape")
    if reshape is None or not _is_available_at(op.operands[1], reshape):
        return False
    rewriter.after(reshape)  # Later, the shape buffer may hold something else.
    return replace_with_shape_entry(op, reshape, rewriter)


@PATTERNS.on("memref.load")
def load_from_tensor(op: Operation, rewriter: Rewriter) -> bool:
    """load(to_buffer(t)) -> extract(t), if nothing can write to the buffer."""
    buffer = op.operands[0]
    conversion = buffer.defined_by("bufferization.to_buffer")
    if conversion is None or conversion.operands[0].type.is_unranked:
        return False
    if "read_only" not in conversion.attrs and not all(
        user.name in ("memref.load", "memref.dim", "func.return") for user in buffer.uses
    ):
        return False
    # All loads go at once, so that the uses are not searched again for each.
    for load in [user for user in buffer.uses if user.name == "memref.load"]:
        rewriter.before(load)
        rewriter.loc = load.loc
        operands = [*conversion.operands, *load.operands[1:]]
        rewriter.replace(load, rewriter.value("tensor.extract", operands, load.result.type))
    return True
