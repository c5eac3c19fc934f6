"""Runs mlir-opt on many inputs at once."""

import re
import subprocess
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

MARKER = "// -----\n"


class Verdict(NamedTuple):
    output: str
    error_line: int | None


def run_each(texts, *flags, tool="mlir-opt-22"):
    """A `Verdict` for each text; None for one that crashes the tool."""
    texts = [text if text.endswith("\n") else text + "\n" for text in texts]
    command = [tool, "--split-input-file", "--mlir-disable-threading", *flags]
    done = subprocess.run(
        command, input=MARKER.join(texts), capture_output=True, text=True, errors="replace"
    )
    outputs = done.stdout.split(MARKER)
    if done.returncode not in (0, 1) or len(outputs) != len(texts):
        halves = texts[: len(texts) // 2], texts[len(texts) // 2 :]
        if not halves[0]:
            return [None]
        return [verdict for half in halves for verdict in run_each(half, *flags, tool=tool)]
    starts = [0, *accumulate(text.count("\n") + 1 for text in texts)]
    lines = {}
    for line in map(int, re.findall(r"(?m)^<stdin>:(\d+):\d+: error", done.stderr)):
        part = bisect_right(starts, line - 1) - 1
        lines.setdefault(part, line - starts[part])
    return [Verdict(output, lines.get(part)) for part, output in enumerate(outputs)]
