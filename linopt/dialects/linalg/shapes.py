"""The run-time sizes of a structured op's loops and results."""

from __future__ import annotations

from linopt.dialects.linalg.structured import Structured, is_structured
from linopt.dialects.sizes import Size, dim_size, index_value, sizes_of
from linopt.ir.affine import Dim
from linopt.ir.builder import Builder
from linopt.ir.core import Operation, Value
from linopt.ir.types import DYNAMIC, INDEX


def loop_sizes(builder: Builder, structured: Structured) -> list[Size]:
    """Each loop's trip count.

    Like MLIR, this asks every operand for its sizes, which fixes the order of the new constants.
    """
    sizes = [sizes_of(builder, operand) for operand in structured.op.operands]
    return [sizes[position][dim] for position, dim in structured.loop_sources()]


def result_sizes(builder: Builder, op: Operation, result_index: int) -> list[Size]:
    """The sizes of a result, from the inputs where they tell. Each dynamic one is a value."""
    structured = Structured(op)
    loops, sources = loop_sizes(builder, structured), structured.loop_sources()
    init = structured.inits[result_index]

    def dynamic_size(dim: int) -> Size:
        expr = structured.init_maps[result_index].results[dim]
        if isinstance(expr, Dim) and sources[expr.position][0] < structured.input_count:
            return index_value(builder, loops[expr.position])
        return dim_size(builder, init, dim)

    return [dynamic_size(dim) if x == DYNAMIC else x for dim, x in enumerate(init.type.shape)]


def size_source(result: Value, dim: int) -> tuple[Value, int] | None:
    """The operand and dimension from which `result_sizes` takes a dynamic size."""
    op = result.op
    if op is None or not is_structured(op.opdef) or result.type.shape[dim] != DYNAMIC:
        return None
    structured = Structured(op)
    expr = structured.init_maps[result.index].results[dim]
    if isinstance(expr, Dim):
        position, source_dim = structured.loop_sources()[expr.position]
        if position < structured.input_count:
            return op.operands[position], source_dim
    return structured.inits[result.index], dim


def unfolded_sizes(builder: Builder, tensor: Value) -> list[Size]:
    """A tensor's sizes, with a new `tensor.dim` for each dynamic one."""

    def dim_op(dim: int) -> Value:
        return builder.value("tensor.dim", [tensor, index_value(builder, dim)], INDEX)

    return [dim_op(dim) if size == DYNAMIC else size for dim, size in enumerate(tensor.type.shape)]
