"""The bufferization dialect, with its folders."""

from __future__ import annotations

from linopt.dialects.checks import require, require_dynamic_sizes
from linopt.dialects.memref.build import absorb_casts
from linopt.ir.constraints import (
    ANY_ATTR,
    ANY_MEMREF,
    BOOL,
    INDEX_TYPE,
    INDICES,
    SHAPED,
    TENSOR,
    UNIT_ATTR,
    optional,
    variadic,
)
from linopt.ir.core import Operation, Value
from linopt.ir.opdef import Effect, OpDef
from linopt.ir.registry import Dialect, Folders
from linopt.ir.types import shapes_compatible
from linopt.syntax.families import bufferization as families
from linopt.syntax.families.common import CAST
from linopt.syntax.families.shaped import ONE_OPERAND

_ACCESS_ATTRS = {"restrict": UNIT_ATTR, "writable": UNIT_ATTR}


def _verify_alloc_tensor(op: Operation) -> None:
    sizes, copy, type = op.group("dynamic_sizes"), op.group("copy"), op.result.type
    if copy and sizes:
        raise op.plain_error("dynamic sizes not needed when copying a tensor")
    if not copy:
        require_dynamic_sizes(op, len(sizes))
    if copy and copy[0].type is not type:
        raise op.plain_error("expected that `copy` and return type match")


def _verify_conversion(op: Operation) -> None:
    source, result = op.operands[0].type, op.result.type
    if not shapes_compatible(source, result) or source.shape != result.shape:
        raise op.error("requires the same shape for all operands and results")
    if source.element is not result.element:
        raise op.error("requires the same element type for all operands and results")


def _verify_materialize(op: Operation) -> None:
    source, dest = op.operand_types
    require(op, source.element is dest.element, "all of {source, dest} have same element type")
    if not (dest.is_tensor or dest.is_memref):
        raise op.error("'dest' must be a tensor or a memref")
    if dest.is_tensor and not op.results:
        raise op.error("tensor 'dest' implies exactly one tensor result")
    if dest.is_memref and op.results:
        raise op.error("memref 'dest' implies zero results")
    if op.results and op.result.type is not dest:
        raise op.error("result and 'dest' types must match")
    if "restrict" in op.attrs and not dest.is_memref:
        raise op.error("'restrict' is valid only for memref destinations")
    if ("writable" in op.attrs) != dest.is_memref:
        raise op.error(
            "'writable' must be specified if and only if the destination is of memref type"
        )
    if source.is_unranked != dest.is_unranked or not shapes_compatible(source, dest):
        raise op.error("source/destination shapes are incompatible")


def _verify_dealloc(op: Operation) -> None:
    buffers, conditions, retained = op.opdef.operand_sizes(op)
    if buffers != conditions:
        raise op.error("must have the same number of conditions as memrefs to deallocate")
    if retained != len(op.results):
        raise op.error(
            "must have the same number of updated conditions (results) as retained operands"
        )


FOLDERS = Folders({"bufferization.clone": absorb_casts})


@FOLDERS.of("bufferization.to_tensor")
def _fold_to_tensor(op: Operation) -> Value | None:
    # Only with no op in between is the buffer known to be unchanged.
    producer = op.operands[0].defined_by("bufferization.to_buffer")
    if producer is None or producer.next is not op:
        return None
    return producer.operands[0] if producer.operands[0].type is op.result.type else None


@FOLDERS.of("bufferization.to_buffer")
def _fold_to_buffer(op: Operation) -> Value | None:
    producer = op.operands[0].defined_by("bufferization.to_tensor")
    if producer is None or producer.operands[0].type is not op.result.type:
        return None
    return producer.operands[0]


_OPS = [
    OpDef(
        "bufferization.alloc_tensor",
        families.ALLOC_TENSOR,
        operands={
            "dynamic_sizes": INDICES,
            "copy": optional(TENSOR),
            "size_hint": optional(INDEX_TYPE),
        },
        results={"result": TENSOR},
        attrs={"memory_space": optional(ANY_ATTR)},
        effects=Effect.UNKNOWN,
        verify=_verify_alloc_tensor,
    ),
    OpDef(
        "bufferization.clone",
        CAST,
        operands={"input": ANY_MEMREF},
        results={"output": ANY_MEMREF},
        effects=Effect.READ | Effect.ALLOCATE,
    ),
    OpDef(
        "bufferization.dealloc",
        families.DEALLOC,
        operands={
            "memrefs": variadic(ANY_MEMREF),
            "conditions": variadic(BOOL),
            "retained": variadic(ANY_MEMREF),
        },
        results={"updatedConditions": variadic(BOOL)},
        effects=Effect.UNKNOWN,
        verify=_verify_dealloc,
    ),
    OpDef(
        "bufferization.dealloc_tensor",
        ONE_OPERAND,
        operands={"tensor": TENSOR},
        effects=Effect.UNKNOWN,
    ),
    OpDef(
        "bufferization.materialize_in_destination",
        families.MATERIALIZE,
        operands={"source": TENSOR, "dest": SHAPED},
        results={"result": optional(TENSOR)},
        attrs=_ACCESS_ATTRS,
        effects=lambda op: Effect.NONE if op.results else Effect.WRITE,
        verify=_verify_materialize,
    ),
    OpDef(
        "bufferization.to_buffer",
        families.CONVERSION,
        operands={"tensor": TENSOR},
        results={"buffer": ANY_MEMREF},
        attrs={"read_only": UNIT_ATTR},
        verify=_verify_conversion,
    ),
    OpDef(
        "bufferization.to_tensor",
        families.CONVERSION,
        operands={"buffer": ANY_MEMREF},
        results={"result": TENSOR},
        attrs=_ACCESS_ATTRS,
        effects=Effect.READ,
        verify=_verify_conversion,
    ),
]

DIALECT = Dialect(_OPS, folders=__name__)
