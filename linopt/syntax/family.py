"""What a syntax family's `build` fills in, and the pair of functions that make a family."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from linopt.diagnostics import LinoptError
from linopt.ir.attributes import NO_ATTRS
from linopt.ir.interned import Attribute
from linopt.ir.locations import Location
from linopt.ir.opdef import OpDef, Trait
from linopt.ir.registry import lookup_op
from linopt.ir.types import Type

if TYPE_CHECKING:
    from linopt.ir.core import Operation
    from linopt.syntax.printer import Printer
    from linopt.syntax.reader import Reader

Ref = tuple[int, int]
"""A VALUE token: which of the source's names it is, and its `#number`."""
TypedRefs = list[tuple[Ref, Type]]
"""The value of the `typed_values` rule."""
Argument = tuple[Ref, Type, Location | None]
Attrs = Mapping[str, Attribute] | None
"""The value of the `attrs` rule."""
Placed = tuple["OpSyntax", int, int]
"""An op's syntax, and how far this occurrence is from the first: in names, and in offset."""


class Family:
    """One shape of custom syntax: `%extend custom_op: _TAG ...` in the grammar.

    `build(op, *children)` fills in an `OpSyntax` from the rule's children, and raises
    `op.error(...)` on a fault. `print(printer, op)` returns the text that follows the op's name.
    """

    __slots__ = ("tag", "build", "print")

    def __init__(
        self, tag: str, build: Callable[..., None], print: Callable[[Printer, Operation], str]
    ) -> None:
        self.tag = f" {tag}"
        self.build = build
        self.print = print


class BlockSyntax:
    __slots__ = ("label", "arguments", "operations", "offset")

    def __init__(
        self, label: str, arguments: Sequence[Argument], operations: list[Placed], offset: int
    ) -> None:
        self.label = label
        self.arguments = arguments
        self.operations = operations
        self.offset = offset


RegionSyntax = list[BlockSyntax]
"""The value of the `region` rule; `{}` has no blocks."""


class OpSyntax:
    """A parsed op whose values are still names. One is shared by all ops with the same text."""

    __slots__ = (
        "reader", "opdef", "offset", "operands", "group_sizes", "result_types", "attrs",
        "regions", "successors", "result_groups", "loc", "finish",
    )  # fmt: skip

    def __init__(self, reader: Reader, opdef: OpDef, offset: int) -> None:
        self.reader = reader
        self.opdef = opdef
        self.offset = offset
        self.operands: TypedRefs = []
        self.group_sizes: list[int] = []
        self.result_types: Sequence[Type] = ()
        self.attrs: Mapping[str, Attribute] = NO_ATTRS
        self.regions: list[RegionSyntax] = []
        self.successors: Sequence[str] = ()
        self.result_groups: Sequence[tuple[int, int]] = ()
        self.loc: Location | None = None
        self.finish: Callable[[Operation], None] | None = None
        """Runs on each op made from this syntax, once it is in its block: to add an implicit
        body, say. The op is not yet verified."""

    def error(self, message: str) -> LinoptError:
        return self.reader.source.error(f"custom op '{self.opdef.name}' {message}", self.offset)

    def add_group(self, operands: TypedRefs | None) -> None:
        """Append one of the definition's operand groups."""
        self.operands += operands or ()
        self.group_sizes.append(len(operands or ()))

    def add_operand(self, ref: Ref, type: Type) -> None:
        """Append a group of one."""
        self.add_group([(ref, type)])

    def add_operands(self, refs: Sequence[Ref], types: Type | Sequence[Type]) -> None:
        """Append one group, with a type for each value or one type for all."""
        if isinstance(types, Type):
            types = [types] * len(refs)
        elif len(types) != len(refs):
            raise self.error(count_mismatch(refs, types))
        self.add_group(list(zip(refs, types)))

    def add_attrs(self, attrs: Attrs = None, /, **named: Attribute | None) -> None:
        """Add the op's dictionary, and attributes that the syntax spells out; None is skipped."""
        new = [*(attrs or {}).items(), *[(k, v) for k, v in named.items() if v is not None]]
        if new:
            merged = dict(self.attrs)
            for name, value in new:
                if name in merged:
                    raise self.error(f"attribute '{name}' occurs more than once")
                merged[name] = value
            self.attrs = merged

    def add_region(
        self,
        region: RegionSyntax | None = None,
        arguments: Iterable[Argument] = (),
        *,
        terminate: bool = True,
    ) -> None:
        """Append a region. `arguments` are entry arguments that the op's own syntax names.

        If the definition has an `implicit_terminator`, a given region gets it where missing,
        unless `terminate` is false.
        """
        blocks = list(region or ())
        arguments = list(arguments)
        terminator = self.opdef.implicit_terminator
        if not blocks and region is not None and (arguments or terminator):
            blocks.append(BlockSyntax("", (), [], self.offset))
        if arguments and blocks:
            if blocks[0].label:
                message = "invalid block name in region with named arguments"
                raise self.reader.source.error(message, blocks[0].offset)
            blocks[0].arguments = arguments
        if terminator and terminate and blocks:
            self.ensure_terminator(blocks[-1], terminator)
        self.regions.append(blocks)

    def ensure_terminator(self, block: BlockSyntax, name: str) -> OpSyntax | None:
        """End `block` with an empty op called `name` unless it has a terminator; return that op."""
        if block.operations and block.operations[-1][0].opdef.traits & Trait.TERMINATOR:
            return None
        terminator = OpSyntax(self.reader, lookup_op(name), self.offset)
        block.operations.append((terminator, 0, 0))
        return terminator

    def name_of(self, ref: Ref) -> tuple[str, int]:
        """The name behind `ref`, for the rare syntax whose meaning depends on repeated names."""
        self.reader.unique_until = self.reader.end
        return self.reader.source.names[ref[0]], ref[1]


def count_mismatch(refs: Sequence[Ref], types: Sequence[Type]) -> str:
    got = f"got {len(refs)} operands and {len(types)} types"
    return f"number of operands and types do not match: {got}"
