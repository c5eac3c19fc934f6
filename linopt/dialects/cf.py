"""The cf dialect."""

from __future__ import annotations

from linopt.ir.constraints import BOOL, STRING_ATTR
from linopt.ir.opdef import Effect, OpDef
from linopt.ir.registry import Dialect
from linopt.syntax.families.cf import ASSERT

DIALECT = Dialect(
    [
        OpDef(
            "cf.assert",
            ASSERT,
            operands={"arg": BOOL},
            attrs={"msg": STRING_ATTR},
            effects=Effect.ABORT,
        ),
    ]
)
