"""`--split-input-file`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from mmap import mmap

from linopt.diagnostics import Diagnostic, Position

DEFAULT_MARKER = "// -----"
_SLACK = 2
"""A marker that lacks at most this many of its last characters is a near miss."""


def split_input(
    name: str, data: bytes | mmap, marker: bytes, warn: Callable[[Diagnostic], None]
) -> Iterator[tuple[int, int, int]]:
    """The start, the end and the first line number of each part between markers."""
    stem = marker[:-_SLACK] or marker
    start = scanned = 0
    line = first_line = 1
    while (found := data.find(stem, scanned)) >= 0:
        line += data[scanned:found].count(b"\n")
        scanned = found + len(stem)
        if data[found : found + len(marker)] == marker:
            yield start, found, first_line
            start = scanned = found + len(marker)
            first_line = line
        else:
            begin = data.rfind(b"\n", 0, found) + 1
            text = data[begin : scanned + 80].partition(b"\n")[0].decode(errors="replace")
            position = Position(name, line, scanned - begin + 1, text)
            warn(Diagnostic("warning", "near miss with file split marker", position))
    yield start, len(data), first_line
