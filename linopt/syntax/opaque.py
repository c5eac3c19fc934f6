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
    return usual_spelling(text)


def usual_spelling(text: str) -> str:
    """`#dialect.name<...>` where the body has that shape, and `#dialect<body>` otherwise."""
    prefix = text[0] + dialect_of(text)
    rest = text[len(prefix) :]
    body = rest[1:] if rest.startswith(".") else rest[1:-1]
    is_name = re.fullmatch(r"[A-Za-z][\w.]*(<.*>)?", body, re.ASCII | re.DOTALL)
    return f"{prefix}.{body}" if is_name else f"{prefix}<{body}>"
