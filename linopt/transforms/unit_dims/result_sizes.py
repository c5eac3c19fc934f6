"""Expresses the sizes of an op's results through its operands, and folds what that frees.

After unit dimensions are dropped, many reshapes are left that only give a size or an empty init.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from linopt.dialects.affine.build import composed_apply, folded_apply
from linopt.dialects.linalg import shapes
from linopt.dialects.linalg.structured import is_structured
from linopt.dialects.reassociation import reassociation_of
from linopt.dialects.sizes import Size, constant_int, dim_size, index_value, mixed, sizes_of
from linopt.dialects.tensor import build as tensor
from linopt.ir.affine import AffineExpr, Constant, Dim, Symbol
from linopt.ir.builder import Builder
from linopt.ir.core import Operation, Value
from linopt.ir.types import DYNAMIC
from linopt.rewrite.patterns import Patterns
from linopt.rewrite.rewriter import Rewriter
from linopt.transforms.reshaping import sizes_for_shape

PATTERNS = Patterns()

_ONE: AffineExpr = Constant(1)
_ZERO: AffineExpr = Constant(0)


@PATTERNS.on(
    "tensor.extract_slice", "tensor.expand_shape", "tensor.collapse_shape", "tensor.concat"
)
def rearrange_empty(op: Operation, rewriter: Rewriter) -> bool:
    """Any arrangement of undefined elements is a `tensor.empty`."""
    sources = op.operands if op.name == "tensor.concat" else op.operands[:1]
    if not all(source.defined_by("tensor.empty") for source in sources):
        return False
    type_ = op.result.type
    sizes = _RESULT_SIZES[op.name](rewriter, op)
    empty = tensor.empty(rewriter, sizes, type_.element, tensor.encoding_of(type_))
    return rewriter.replace(op, tensor.cast_if_needed(rewriter, empty, type_))


@PATTERNS.on("tensor.dim", "memref.dim")
def resolve_dim(op: Operation, rewriter: Rewriter) -> bool:
    source, dim = op.operands[0], constant_int(op.operands[1])
    producer = source.op
    if producer is None or dim is None or not 0 <= dim < source.type.rank:
        return False
    if far := rewriter.chains.far_end((source, dim), shapes.size_source):
        return rewriter.replace(op, index_value(rewriter, dim_size(rewriter, *far)))
    if is_structured(producer.opdef):
        sizes = shapes.result_sizes(rewriter, producer, source.index)
    elif producer.name in _RESULT_SIZES:
        sizes = _RESULT_SIZES[producer.name](rewriter, producer)
    else:
        return False
    return rewriter.replace(op, index_value(rewriter, sizes[dim]))


@PATTERNS.on("tensor.dim")
def dim_of_shared_output(op: Operation, rewriter: Rewriter) -> bool:
    """The shared outputs of `scf.forall` keep their sizes, unlike the iter_args of `scf.for`."""
    source = op.operands[0]
    loop = source.block.parent
    if source.op is not None or loop is None or loop.name != "scf.forall":
        return False
    rewriter.set_operand(op, 0, loop.operands[source.index - len(source.block.args)])
    return True


def _computed(value: Value, size: Callable[[int], Size]) -> list[Size]:
    return [size(dim) if x == DYNAMIC else x for dim, x in enumerate(value.type.shape)]


def _collapse_sizes(builder: Builder, op: Operation) -> list[Size]:
    def size(dim: int) -> Size:
        group = reassociation_of(op)[dim]
        parts = [index_value(builder, dim_size(builder, op.operands[0], x)) for x in group]
        return composed_apply(builder, math.prod(map(Symbol, range(len(parts))), start=_ONE), parts)

    return _computed(op.result, size)


def _concat_sizes(builder: Builder, op: Operation) -> list[Size]:
    axis, shape = op.integer("dim"), op.result.type.shape

    def across(dim: int) -> Size:
        static = [x.type.shape[dim] for x in op.operands if x.type.shape[dim] != DYNAMIC]
        return index_value(builder, static[0] if static else dim_size(builder, op.operands[0], dim))

    sizes = _computed(op.result, lambda dim: DYNAMIC if dim == axis else across(dim))
    if shape[axis] == DYNAMIC:
        parts = [dim_size(builder, operand, axis) for operand in op.operands]
        sizes[axis] = folded_apply(builder, sum(map(Dim, range(len(parts))), _ZERO), parts)
    return sizes_for_shape(builder, sizes, shape)


def _pad_sizes(builder: Builder, op: Operation) -> list[Size]:
    low, high = tensor.pad_amounts(op)

    def size(dim: int) -> Size:
        parts = [dim_size(builder, op.operands[0], dim), low[dim], high[dim]]
        return folded_apply(builder, Dim(0) + Dim(1) + Dim(2), parts)

    return _computed(op.result, size)


def _allocation_sizes(builder: Builder, op: Operation) -> list[Size]:
    copied = op.group("copy")
    return sizes_of(builder, copied[0]) if copied else mixed(op.result.type.shape, op.operands)


def _listed_in(group: str) -> Callable[[Builder, Operation], list[Size]]:
    return lambda builder, op: mixed(op.result.type.shape, op.group(group))


def _same_as(position: int) -> Callable[[Builder, Operation], list[Size]]:
    return lambda builder, op: sizes_of(builder, op.operands[position])


_RESULT_SIZES: dict[str, Callable[[Builder, Operation], list[Size]]] = {
    "bufferization.alloc_tensor": _allocation_sizes,
    "bufferization.materialize_in_destination": _same_as(1),
    "linalg.pack": _same_as(1),
    "linalg.softmax": _same_as(0),
    "linalg.unpack": _same_as(1),
    "memref.assume_alignment": _same_as(0),
    "memref.expand_shape": lambda builder, op: tensor.output_sizes(op),
    "tensor.collapse_shape": _collapse_sizes,
    "tensor.concat": _concat_sizes,
    "tensor.empty": _listed_in("dynamicSizes"),
    "tensor.expand_shape": lambda builder, op: tensor.output_sizes(op),
    "tensor.extract_slice": _listed_in("sizes"),
    "tensor.generate": _listed_in("dynamicExtents"),
    "tensor.insert_slice": _same_as(1),
    "tensor.pad": _pad_sizes,
    "tensor.splat": _listed_in("dynamicSizes"),
}
