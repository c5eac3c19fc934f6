"""The text of other dialects' types and attributes."""

from __future__ import annotations

import re

from linopt.syntax.reader import Reader, unquote
from linopt.syntax.source import MASK

_STRING = r'"(?:[^"\\]|\\.)*"'


def dialect_of(text: str) -> str:
    return text[1:].partition("<")[0].partition(".")[0]


def opaque_text(reader: Reader) -> str:
    """The current rule's text, with aliases expanded, since their definitions are not kept."""
    text = reader.source.text[reader.start : reader.end]
    if MASK in text or "\0" in text:
        text = reader.original(reader.start, reader.end)
    if "#" in text[1:] or "!" in text[1:]:
        aliases = reader.aliases
        text = text[0] + re.sub(
            _STRING + r"|[#!][\w$.]+", lambda name: str(aliases.get(name[0], name[0])), text[1:]
        )
    if "dense_resource" in text:
        for name in re.findall(rf"dense_resource<({_STRING}|[\w$.]+)>", text):
            resource = reader.resource(unquote(name) if name[0] == '"' else name)
            section = reader.passed_through.setdefault("dialect_resources", {})
            section.setdefault("builtin", {})[resource.name] = resource
    # MLIR prints `#dialect<name<...>>` as `#dialect.name<...>`.
    if "." not in text.partition("<")[0] and (
        verbose := re.fullmatch(r"(.\w+)<([A-Za-z][\w.]*(<.*>)?)>", text, re.ASCII | re.DOTALL)
    ):
        return f"{verbose[1]}.{verbose[2]}"
    return text
