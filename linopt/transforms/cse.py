"""`--cse`: replaces each op with an equal one that dominates it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from linopt.ir.core import Block, Operation, Region, Value
from linopt.ir.dominance import immediate_dominators
from linopt.ir.effects import effects_of, is_dead, only_yields_results
from linopt.ir.locations import UNKNOWN
from linopt.ir.opdef import Effect, Trait

Known = dict[Hashable, Operation]
"""The ops in scope, oldest first: leaving a scope pops the newest."""


def eliminate_common_subexpressions(root: Operation) -> Counter[str]:
    eliminator = _Eliminator()
    for region in root.regions:
        eliminator.visit_region(region, {})
    # As in mlir-opt, erasing waits until the end: what only dead ops use stays for another run.
    for op in eliminator.doomed:
        op.erase()
    return eliminator.statistics


class _Eliminator:
    def __init__(self) -> None:
        self.doomed: list[Operation] = []
        self.statistics: Counter[str] = Counter()
        self._effects: dict[Operation, int] = {}
        """Those of the ops with regions, so that a deep nest is not searched at each level."""

    def visit_region(self, region: Region, known: Known) -> None:
        children: dict[Block, list[Block]] = {}
        if len(region.blocks) > 1:
            for block, parent in immediate_dominators(region).items():
                if block is not parent:
                    children.setdefault(parent, []).append(block)
        outer = len(known)
        pending = [(block, outer) for block in region.blocks[:1]]
        while pending:
            block, in_scope = pending.pop()
            _forget(known, in_scope)
            self._visit_block(block, known)
            pending += [(child, len(known)) for child in children.get(block, ())]
        _forget(known, outer)

    def _visit_block(self, block: Block, known: Known) -> None:
        # Two reads are equal only within one block, with no write between them.
        memory: Block | Operation = block
        for op in block:
            traits = op.opdef.traits
            for region in op.regions:
                self.visit_region(
                    region, {} if traits & (Trait.ISOLATED | Trait.FOREIGN) else known
                )
            if traits & Trait.TERMINATOR:
                continue
            effects = effects_of(op, self._effects)
            if op.regions:
                self._effects[op] = effects
            if only_yields_results(effects) and is_dead(op):
                self.doomed.append(op)
                self.statistics["num-dce'd"] += 1
                continue
            if effects & (Effect.WRITE | Effect.ABORT):
                memory = op
            if effects and (effects != Effect.READ or op.regions):
                continue
            if any(len(region.blocks) > 1 for region in op.regions):
                continue
            kept = known.setdefault((_fingerprint(op, {}), effects and memory), op)
            if kept is not op:
                self._replace(op, kept)

    def _replace(self, op: Operation, kept: Operation) -> None:
        for old, new in zip(op.results, kept.results):
            old.replace_uses_with(new)
        if kept.loc is UNKNOWN:
            kept.loc = op.loc
        self.doomed.append(op)
        self.statistics["num-cse'd"] += 1


def _forget(known: Known, size: int) -> None:
    while len(known) > size:
        known.popitem()


def _fingerprint(op: Operation, inner: dict[Value, int], *, nested: bool = False) -> Hashable:
    """Equal for ops that compute the same. `inner` numbers the values defined in regions."""
    operands: tuple[Hashable, ...] = tuple([inner.get(value, value) for value in op.operands])
    if op.opdef.traits & Trait.COMMUTATIVE and not nested:  # As in mlir-opt.
        operands = tuple(sorted(operands, key=hash))
    parts: list[Hashable] = [op.opdef, op.attrs, operands, *op.result_types, *op.successors]
    for region in op.regions:
        parts.append(len(region.blocks))
        for block in region.blocks:
            parts.append(tuple(block.arg_types))
            for value in block.args:
                inner[value] = len(inner)
            for member in block:
                parts.append(_fingerprint(member, inner, nested=True))
                for value in member.results:
                    inner[value] = len(inner)
    return tuple(parts)
