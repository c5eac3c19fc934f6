"""The hints that `memref.prefetch` and `affine.prefetch` spell alike."""

from __future__ import annotations

from linopt.ir.attributes import FALSE, TRUE, IntegerAttr
from linopt.ir.core import Operation
from linopt.ir.types import I32
from linopt.syntax.family import OpSyntax

HINT_ATTRS = ("isWrite", "localityHint", "isDataCache")


def add_hints(op: OpSyntax, mode: str, locality: int, cache: str) -> None:
    if mode not in ("read", "write"):
        raise op.error("rw specifier has to be 'read' or 'write'")
    if cache not in ("data", "instr"):
        raise op.error("cache type has to be 'data' or 'instr'")
    op.add_attrs(
        isWrite=TRUE if mode == "write" else FALSE,
        localityHint=IntegerAttr(locality, I32),
        isDataCache=TRUE if cache == "data" else FALSE,
    )


def hints_text(op: Operation) -> str:
    mode = "write" if op.integer("isWrite") else "read"
    cache = "data" if op.integer("isDataCache") else "instr"
    return f"{mode}, locality<{op.integer('localityHint')}>, {cache}"
