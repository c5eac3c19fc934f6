"""Moves an `expand_shape` above a `collapse_shape` that touches other dimensions."""

from __future__ import annotations

from linopt.dialects.reassociation import reassociation_of
from linopt.dialects.sizes import Size, dim_size, split
from linopt.dialects.tensor.build import collapse_shape, expand_shape, output_sizes
from linopt.ir.core import Operation
from linopt.ir.types import DYNAMIC, TensorType
from linopt.rewrite.rewriter import Rewriter


def expand_before_collapsing(op: Operation, rewriter: Rewriter) -> bool:
    """expand(collapse(x)) = collapse(expand(x)), so each can fuse with the op on its side.

    Each middle dimension must be only collapsed, only expanded, or restored to the same sizes.
    """
    collapse = op.operands[0].defined_by("tensor.collapse_shape")
    if collapse is None:
        return False
    source = collapse.operands[0]
    groups = list(zip(reassociation_of(collapse), reassociation_of(op)))
    if not groups:
        return False
    for merged, parts in groups:
        before = [source.type.shape[dim] for dim in merged]
        after = [op.result.type.shape[dim] for dim in parts]
        if len(merged) == len(parts):
            if before != after or before.count(DYNAMIC) > 1:
                return False
        elif len(merged) > 1 and len(parts) > 1:
            return False

    source_sizes = [dim_size(rewriter, source, dim) for dim in range(source.type.rank)]
    result_sizes = output_sizes(op)
    sizes: list[Size] = []
    expansion: list[tuple[int, ...]] = []
    collapsing: list[tuple[int, ...]] = []
    for merged, parts in groups:
        dims = tuple(range(len(sizes), len(sizes) + max(len(merged), len(parts))))
        singles = [(dim,) for dim in dims]
        expansion += [dims] if len(merged) == 1 else singles
        collapsing += [dims] if len(parts) == 1 else singles
        if len(merged) == 1:
            sizes += [result_sizes[dim] for dim in parts]
        else:
            sizes += [source_sizes[dim] for dim in merged]
    shape = split(sizes)[0]
    expanded = expand_shape(
        rewriter, source, TensorType(shape, source.type.element), tuple(expansion), sizes
    )
    collapsed = collapse_shape(rewriter, expanded, tuple(collapsing))
    if collapsed.type is not op.result.type:
        collapsed = rewriter.value("tensor.cast", [collapsed], op.result.type)
    return rewriter.replace(op, collapsed)
