"""Reads and edits the edges between blocks: the successors of `cf` ops, and what they pass."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from linopt.ir.attributes import DenseArray, IntegerAttr
from linopt.ir.core import Block, Operation, Region, Value
from linopt.ir.dominance import successors
from linopt.ir.elements import DenseAttr
from linopt.ir.types import I32, VectorType

BRANCHES = ("cf.br", "cf.cond_br", "cf.switch")
CASE_SIZES = "case_operand_segments"

Edge = tuple[Block, list[Value]]
"""A successor, and the values of its arguments."""


def forwarded(branch: Operation) -> list[list[Value]]:
    """The values passed to each successor."""
    if branch.name == "cf.br":
        return [list(branch.operands)]
    _, first, rest = branch.opdef.operand_sizes(branch)
    sizes = branch.ints(CASE_SIZES) if branch.name == "cf.switch" else (rest,)
    operands = iter(branch.operands[1:])
    return [list(islice(operands, size)) for size in (first, *sizes)]


def edges(branch: Operation) -> list[Edge]:
    return list(zip(branch.successors, forwarded(branch)))


def set_edges(branch: Operation, new: Sequence[Edge]) -> None:
    branch.set_successors(block for block, _ in new)
    first, *rest = (values for _, values in new)
    flag = [] if branch.name == "cf.br" else branch.operands[:1]
    others = [value for values in rest for value in values]
    branch.set_operands(flag + first + others)
    branch.attrs = branch.opdef.complete(branch.attrs, [1, len(first), len(others)])
    if branch.name == "cf.switch":
        branch.set_attr(CASE_SIZES, DenseArray(tuple(map(len, rest)), I32))


def incoming(region: Region) -> dict[Block, list[tuple[Operation, int]]]:
    """For each block, the terminators that lead to it and the position of that successor."""
    found: dict[Block, list[tuple[Operation, int]]] = {block: [] for block in region.blocks}
    for block in region.blocks:
        for position, target in enumerate(successors(block)):
            found[target].append((block.terminator, position))
    return found


def only_predecessor(block: Block) -> Operation | None:
    """The terminator of the one edge into `block`, if there is just one. Amortised O(1)."""
    found = None
    entrances = block.entrances
    while entrances:
        op = entrances[-1]
        if op is not found and op.block is not None and block in op.successors:
            if found is not None:
                break
            found = op
        entrances.pop()
    if found is None:
        return None
    entrances.append(found)
    return found if len(entrances) == found.successors.count(block) == 1 else None


def case_values(switch: Operation) -> list[IntegerAttr]:
    values = switch.attrs.get("case_values")
    elements = values.elements() if isinstance(values, DenseAttr) else ()
    return [value for value in elements if isinstance(value, IntegerAttr)]


def switch_values(values: Sequence[IntegerAttr]) -> DenseAttr | None:
    """The `case_values` attribute of a `cf.switch`."""
    return DenseAttr.of(VectorType((len(values),), values[0].type), values) if values else None
