"""The base of every immutable IR value: types, attributes, affine maps and locations."""

from __future__ import annotations

import re
from collections.abc import Iterable, MutableMapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from linopt.ir.elements import Blob, Resource

MAX_NESTING = 256
"""How deep brackets, regions and affine expressions may nest in the input."""

_BARE_NAME = re.compile(r"[A-Za-z_][\w$.]*", re.ASCII)


class Interning(type):
    """Makes equal instances identical, so that `is`, `==` and hashing cost O(1).

    Constructor arguments are positional and hashable. Two instances are equal when `__init__`
    stored equal fields.
    """

    instances: MutableMapping[tuple[Any, ...], Any]

    def __init__(cls, *args: Any) -> None:
        super().__init__(*args)
        if "instances" not in vars(cls):
            cls.instances = {}

    if not TYPE_CHECKING:  # Type checkers should keep reading `__init__`.

        def __call__(cls, *args):
            found = cls.instances.get(args)
            if found is None:
                made = super().__call__(*args)
                found = cls.instances.setdefault(tuple(vars(made).values()), made)
                cls.instances[args] = found
            return found


class Renderer:
    """Turns attributes into text. The printer's subclass adds aliases and elision."""

    elide_elements_above: int | None = None

    def __call__(self, attribute: Attribute) -> str:
        return attribute.render(self)

    def join(self, attributes: Iterable[Attribute]) -> str:
        return ", ".join(map(self, attributes))

    def blob(self, blob: Blob) -> str:
        return blob.hex()

    def resource(self, resource: Resource) -> str:
        return keyword_or_string(resource.name)

    def distinct_id(self, attribute: Attribute) -> int:
        return 0


_PLAIN = Renderer()


class Attribute:
    """Compile-time data. Types, affine maps and locations are attributes too."""

    alias_prefix: str | None = None
    """What the printer's alias for this attribute starts with, if it gets one."""

    def render(self, show: Renderer) -> str:
        """This attribute's MLIR text; `show` gives the text of the attributes inside it."""
        raise NotImplementedError

    def render_short(self, show: Renderer) -> str:
        """The text where MLIR leaves out a default type: in arrays and memory spaces."""
        return show(self)

    def __str__(self) -> str:
        return self.render(_PLAIN)

    def __repr__(self) -> str:
        return str(self)


def quote(text: str) -> str:
    """An MLIR string literal: every byte outside printable ASCII is escaped."""
    if text.isascii() and text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    return '"' + "".join(map(_escape, text.encode("utf-8", "surrogateescape"))) + '"'


def _escape(byte: int) -> str:
    if byte == ord("\\"):
        return "\\\\"
    return chr(byte) if 32 <= byte < 127 and byte != ord('"') else f"\\{byte:02X}"


def keyword_or_string(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) else quote(name)
