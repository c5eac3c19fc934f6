"""What running an op does besides producing its results."""

from __future__ import annotations

from linopt.ir.core import Block, Operation
from linopt.ir.opdef import Effect, Trait

_REMOVABLE = Effect.READ | Effect.ALLOCATE


def effects_of(op: Operation) -> int:
    """The op's `Effect` flags, those of nested ops included."""
    declared = op.opdef.effects
    effects = declared if isinstance(declared, int) else declared(op)
    if effects & Effect.NESTED:
        effects ^= Effect.NESTED
        for region in op.regions:
            for block in region.blocks:
                effects |= effects_in(block)
    return effects


def effects_in(block: Block) -> int:
    effects = Effect.NONE
    for op in block.notable:
        effects |= effects_of(op)
    return effects


def is_pure(op: Operation) -> bool:
    return not effects_of(op)


def is_removable(op: Operation) -> bool:
    """Whether the op could go if nothing used its results."""
    return not op.opdef.traits & (Trait.TERMINATOR | Trait.SYMBOL) and not _leaves_trace(op)


def _leaves_trace(op: Operation) -> bool:
    """Stops at the first such effect, as a long loop is asked again after each edit inside it."""
    declared = op.opdef.effects
    if not isinstance(declared, int) or not declared & Effect.NESTED:
        return bool(effects_of(op) & ~_REMOVABLE)
    blocks = (block for region in op.regions for block in region.blocks)
    return bool(declared & ~(_REMOVABLE | Effect.NESTED)) or any(
        _leaves_trace(inner) for block in blocks for inner in reversed(block.notable)
    )


def is_dead(op: Operation) -> bool:
    if op.opdef.traits & Trait.TERMINATOR:
        return False
    for result in op.results:
        if result.uses:
            return False
    return is_removable(op)
