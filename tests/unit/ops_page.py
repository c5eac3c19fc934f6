"""Prints docs/ops.md from the op registry. `make docs` runs this."""

import textwrap

from linopt.dialects.foreign import CONSTANTS
from linopt.ir.registry import DIALECTS, builtin_ops, load_dialect

INTRODUCTION = """\
# Supported ops

linopt reads, verifies and prints these {count} ops, in custom and generic form. `make docs`
generates this page from the op registry. [Input](input.md) covers older spellings and other
dialects.
"""


def _paragraph(names):
    return textwrap.fill(", ".join(f"`{name}`" for name in sorted(names)), 100) + "\n"


def render():
    sections = [INTRODUCTION.format(count=len(builtin_ops()))]
    for dialect in DIALECTS:
        names = [name.partition(".")[2] for name in load_dialect(dialect).ops]
        sections += [f"## {dialect}\n", _paragraph(names)]
    sections += ["## Constants of other dialects\n", _paragraph(CONSTANTS)]
    return "\n".join(sections)


if __name__ == "__main__":
    print(render(), end="")
