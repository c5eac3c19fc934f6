"""`#complex.number<:f32 1.0, 0.0>`. No op reads one, so it is kept as its canonical text."""

from __future__ import annotations

import re

from linopt.ir.attributes import FloatAttr, OpaqueAttr
from linopt.ir.floats import FORMATS
from linopt.ir.types import F64, ComplexType, FloatType

_PART = r"\s*(-?\d+\.\d*(?:[eE][-+]?\d+)?|0x[0-9a-fA-F]{1,16})\s*"


def parse_number(text: str) -> OpaqueAttr | None:
    match = re.fullmatch(rf"#complex\.number<\s*:\s*(\w+)\s{_PART},{_PART}>", text, re.ASCII)
    if match is None or match[1] not in FORMATS:
        return None
    type = FloatType(match[1])
    values = [F64.format.decode(int(x, 16)) if "x" in x else float(x) for x in match.groups()[1:]]
    real, imaginary = (FloatAttr.of(value, type).literal for value in values)
    return OpaqueAttr(f"#complex.number<:{type} {real}, {imaginary}>", ComplexType(type))
