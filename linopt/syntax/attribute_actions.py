"""Builds attributes, locations and file metadata from the grammar's rules."""

from __future__ import annotations

from linopt.diagnostics import LinoptError, Position
from linopt.ir.attributes import (
    FALSE,
    TRUE,
    UNIT,
    ArrayAttr,
    DictAttr,
    DistinctAttr,
    OpaqueAttr,
    StridedLayout,
    StringAttr,
    SymbolRef,
)
from linopt.ir.elements import Resource
from linopt.ir.interned import Attribute, quote
from linopt.ir.locations import UNKNOWN, CallSiteLoc, FileLoc, Location, NameLoc, fuse_locations
from linopt.ir.registry import load_dialect
from linopt.ir.types import DYNAMIC, NONE, Type
from linopt.syntax.opaque import dialect_of, opaque_text, usual_spelling
from linopt.syntax.reader import Actions, Reader, parse_int64, unquote

ACTIONS = Actions(
    true=lambda reader: TRUE,
    false=lambda reader: FALSE,
    unit=lambda reader: UNIT,
    dynamic=lambda reader: DYNAMIC,
    unknown_location=lambda reader: UNKNOWN,
    integer=lambda reader, text: parse_int64(text),
    array=lambda reader, *items: ArrayAttr(items),
    symbol_reference=lambda reader, name, *nested: SymbolRef(name, nested),
    opaque_body=lambda reader, *parts: opaque_text(reader),
)

Entry = tuple[str, str | Attribute, int]


@ACTIONS.rule
def string(reader: Reader, literal: str) -> str:
    return unquote(reader.source.with_blobs(literal) if "\0" in literal else literal)


@ACTIONS.rule
def string_attribute(reader: Reader, literal: str, type: Type | None) -> Attribute:
    return StringAttr(string(reader, literal), None if type is NONE else type)


@ACTIONS.rule
def symbol(reader: Reader, token: str) -> str:
    return string(reader, token[1:]) if token[1] == '"' else token[1:]


@ACTIONS.rule
def dictionary(reader: Reader, *entries: tuple[str, Attribute | None]) -> DictAttr:
    found: dict[str, Attribute] = {}
    for name, value in entries:
        if not name:
            raise LinoptError("expected valid attribute name")
        if name in found:
            raise LinoptError(f"duplicate key '{name}' in dictionary attribute")
        found[name] = UNIT if value is None else value
    return DictAttr.of(found)


@ACTIONS.rule
def strided(reader: Reader, strides: list[int], offset: int | None) -> Attribute:
    return StridedLayout(tuple(strides), offset or 0)


@ACTIONS.rule
def distinct(reader: Reader, number: str, wrapped: Attribute | None) -> Attribute:
    wrapped = UNIT if wrapped is None else wrapped
    found = reader.distinct.setdefault(parse_int64(number), DistinctAttr(wrapped))
    if found.wrapped is not wrapped:
        raise LinoptError(
            f"referenced attribute does not match previous definition: {found.wrapped}"
        )
    return found


@ACTIONS.rule
def named_attribute(reader: Reader, name: str, type: Type | None) -> Attribute:
    if "." in name:
        return opaque_attribute(reader, usual_spelling(name), type)
    if name not in reader.aliases:
        raise LinoptError(f"undefined symbol alias id '{name[1:]}'")
    if type is not None:
        raise LinoptError("an attribute alias cannot be followed by a type")
    return reader.aliases[name]


@ACTIONS.rule
def opaque_attribute(reader: Reader, text: str, type: Type | None) -> Attribute:
    dialect = load_dialect(dialect_of(text))
    if dialect is None:
        return OpaqueAttr(text, None if type is NONE else type)
    if (parsed := dialect.parse_attribute(text)) is not None:
        return parsed
    name, _, body = text[1:].partition("<")
    if name not in dialect.enums:
        raise LinoptError(f"unknown attribute `{name}` in dialect `{dialect_of(text)}`")
    return dialect.enums[name](*map(str.strip, body[:-1].split(",")))


@ACTIONS.rule
def alias_definition(reader: Reader, name: str, value: Attribute) -> None:
    kind = "attribute" if name[0] == "#" else "type"
    if name in reader.aliases:
        raise LinoptError(f"redefinition of {kind} alias id '{name[1:]}'")
    if "." in name:
        raise LinoptError(f"{kind} names with a '.' are reserved for dialect-defined names")
    reader.alias_limits.define(name, reader.start + len(name), reader.end)
    reader.aliases[name] = value


class ForwardLoc(Location):
    """An op's or argument's `loc(#alias)`, whose definition comes later in the file."""

    def __init__(self, name: str, aliases: dict[str, Attribute]) -> None:
        self.name = name
        self.aliases = aliases

    def resolved(self) -> Location:
        location = self.aliases[self.name]
        assert isinstance(location, Location)
        return location

    def position(self) -> Position | None:
        return self.resolved().position()


@ACTIONS.rule
def location_alias(reader: Reader, name: str) -> Location:
    location = reader.aliases.get(name)
    if location is None:
        reader.forward_locations.setdefault(name, reader.start)
        return ForwardLoc(name, reader.aliases)
    if not isinstance(location, Location):
        raise LinoptError(f"expected location, but found '{location}'")
    return location


@ACTIONS.rule
def trailing_location(reader: Reader, location: Location) -> Location:
    return location


@ACTIONS.rule
def location_attribute(reader: Reader, location: Location) -> Location:
    if isinstance(location, ForwardLoc):
        raise LinoptError(f"undefined symbol alias id '{location.name[1:]}'")
    return location


@ACTIONS.rule
def file_location(
    reader: Reader, file: str, line: str, column: str | None, end: tuple[str | None, str] | None
) -> Location:
    last = (parse_int64(end[0] or line), parse_int64(end[1])) if end else None
    return FileLoc(string(reader, file), parse_int64(line), parse_int64(column or "0"), last)


@ACTIONS.rule
def name_location(reader: Reader, name: str, child: Location | None) -> Location:
    return NameLoc(string(reader, name), location_attribute(reader, child or UNKNOWN))


@ACTIONS.rule
def call_site(reader: Reader, callee: Location, caller: Location) -> Location:
    return CallSiteLoc(location_attribute(reader, callee), location_attribute(reader, caller))


@ACTIONS.rule
def fused_location(reader: Reader, metadata: Attribute | None, *parts: Location) -> Location:
    return fuse_locations([location_attribute(reader, part) for part in parts], metadata)


@ACTIONS.rule
def resource(reader: Reader, key: str, value: str | Attribute) -> Entry:
    return key, value, reader.start


@ACTIONS.rule
def metadata_section(reader: Reader, section: str, *groups: tuple[str, Entry]) -> None:
    if section not in ("dialect_resources", "external_resources"):
        raise LinoptError(f"unknown key '{section}' in file metadata dictionary")
    for group, *entries in groups:
        for key, value, offset in entries:
            reader.start = offset
            if (section, group) == ("dialect_resources", "builtin"):
                _load_blob(reader, reader.resource(key), value)
            else:
                text = quote(string(reader, value)) if isinstance(value, str) else str(value)
                reader.passed_through.setdefault(section, {}).setdefault(group, {})[key] = text


@ACTIONS.rule
def metadata(reader: Reader, *sections: None) -> None:
    """Adds no op to the file: its sections are already loaded."""


def _load_blob(reader: Reader, resource: Resource, value: str | Attribute) -> None:
    blob = reader.source.blob(value) if isinstance(value, str) else None
    expected = f"expected hex string blob for key '{resource.name}'"
    if blob is None:
        raise LinoptError(expected)
    if blob.size < 4:
        raise LinoptError(f"{expected} to encode alignment in first 4 bytes")
    alignment = int.from_bytes(blob.read(0, 4), "little")
    if alignment & alignment - 1:
        raise LinoptError(
            f"{expected} to encode alignment in first 4 bytes, "
            f"but got non-power-of-2 value: {alignment}"
        )
    resource.blob = blob
