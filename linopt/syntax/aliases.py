"""Renders types and attributes for one printed file, giving aliases to maps, sets and locations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from linopt.ir.attributes import DistinctAttr
from linopt.ir.elements import Blob, Resource
from linopt.ir.interned import Attribute, Renderer


class AliasRenderer(Renderer):
    """Remembers each attribute's text. A blob's text is its number in `blobs`, between NULs.

    Aliases are numbered as they are met. MLIR numbers them by depth first, which differs only
    when aliases nest; `final_names` then gives the names to print again with.
    """

    def __init__(
        self, *, use_aliases: bool, elide_elements_above: int | None, names: dict[Attribute, str]
    ) -> None:
        self.elide_elements_above = elide_elements_above
        self.names = names
        self.blobs: list[Blob] = []
        self.resources: dict[Resource, None] = {}
        self._use_aliases = use_aliases
        self._texts: dict[Attribute, str] = {}
        self._bodies: dict[Attribute, str] = {}
        self._children: dict[Attribute, list[Attribute]] = {}
        self._depths: dict[Attribute, int] = {}
        self._open: list[Attribute] = []
        self._counts: Counter[str] = Counter()
        # Alias definitions print first, so they take the first ids.
        self._distinct = {x: number for number, x in enumerate(_distinct_among(names))}
        self.borrowing = _Borrower(self)
        """Renders with the aliases that the rest of the file defines, and adds none."""

    def __call__(self, attribute: Attribute) -> str:
        self._open.append(attribute)
        text = self._texts.get(attribute)
        if text is None:
            text = self._texts[attribute] = self._render(attribute)
        return text

    def _render(self, attribute: Attribute) -> str:
        prefix = attribute.alias_prefix if self._use_aliases else None
        if prefix:
            self._bodies[attribute] = ""  # An alias takes its turn before those inside it.
            self.names.setdefault(attribute, _next_name(prefix, self._counts))
        outer, self._open = self._open, []
        text = attribute.render(self)
        children, self._open = self._open, outer
        self._children[attribute] = children
        depth = max([self._depths[child] for child in children], default=0)
        self._depths[attribute] = depth + 1 if depth or prefix else 0
        if not prefix:
            return text
        self._bodies[attribute] = text
        return self.names[attribute]

    def unaliased(self, attribute: Attribute) -> str:
        text = self(attribute)
        return self._bodies.get(attribute, text)

    def blob(self, blob: Blob) -> str:
        self.blobs.append(blob)
        return f"\0{len(self.blobs) - 1}\0"

    def resource(self, resource: Resource) -> str:
        self.resources[resource] = None
        return super().resource(resource)

    def distinct_id(self, attribute: Attribute) -> int:
        return self._distinct.setdefault(attribute, len(self._distinct))

    def final_names(self) -> dict[Attribute, str]:
        """Every alias, in the order of its definition."""
        counts: Counter[str] = Counter()
        order = sorted(self._bodies, key=lambda x: (self._depths[x], x.alias_prefix))
        return {x: _next_name(x.alias_prefix or "", counts) for x in order}

    def is_settled(self) -> bool:
        """Whether printing again with `final_names` would give the same text."""
        names = self.final_names()
        return (
            names == self.names
            and names.keys().isdisjoint(self.borrowing.spelt_out)
            and all(self._distinct[x] == number for number, x in enumerate(_distinct_among(names)))
        )

    def definitions(self, needed_early: Iterable[Attribute]) -> tuple[str, str]:
        """The alias lines to print before the IR, and those that can wait until after it."""
        early: set[Attribute] = set()
        pending = [attribute for attribute in needed_early if self._depths[attribute]]
        while pending:
            attribute = pending.pop()
            if attribute not in early:
                early.add(attribute)
                pending += self._children[attribute]
        before: list[str] = []
        after: list[str] = []
        for attribute, name in self.final_names().items():
            line = f"{name} = {self._bodies[attribute]}\n"
            (before if attribute in early else after).append(line)
        return "".join(before), "".join(after)


class _Borrower(Renderer):
    def __init__(self, owner: AliasRenderer) -> None:
        self.elide_elements_above = owner.elide_elements_above
        self.spelt_out: set[Attribute] = set()
        self._owner = owner

    def __call__(self, attribute: Attribute) -> str:
        name = self._owner.names.get(attribute)
        if name is None:
            self.spelt_out.add(attribute)
        return name or attribute.render(self)

    def blob(self, blob: Blob) -> str:
        return self._owner.blob(blob)

    def resource(self, resource: Resource) -> str:
        return self._owner.resource(resource)

    def distinct_id(self, attribute: Attribute) -> int:
        return self._owner.distinct_id(attribute)


def _distinct_among(attributes: Iterable[Attribute]) -> list[Attribute]:
    return [attribute for attribute in attributes if isinstance(attribute, DistinctAttr)]


def _next_name(prefix: str, counts: Counter[str]) -> str:
    counts[prefix] += 1
    return f"{prefix}{counts[prefix] - 1 or ''}"
