"""On inputs with one token damaged, linopt accepts and rejects what mlir-opt does."""

import os
from pathlib import Path

from damage import LIT, damaged_inputs, is_accepted, small_parts
from reference import run_each

import linopt

UPSTREAM = Path(os.environ.get("SHARED", "../shared")) / "upstream"
SAMPLE = 1500


def test_verdicts_and_error_lines_agree():
    parts = small_parts(LIT) + small_parts(UPSTREAM)
    verdicts = zip(parts, run_each(parts))
    valid = [part for part, verdict in verdicts if verdict and verdict.output and is_accepted(part)]
    inputs = damaged_inputs(valid, SAMPLE, seed=1)
    same_verdict, same_line = [], []
    for text, verdict in zip(inputs, run_each(inputs)):
        try:
            str(linopt.parse(text))
            error = None
        except linopt.LinoptError as raised:
            error = raised
        if verdict is not None:
            same_verdict.append((error is None) == bool(verdict.output))
            if error and verdict.error_line:
                same_line.append(error.position.line == verdict.error_line)
    print(f"verdicts: {sum(same_verdict)} of {len(same_verdict)} agree")
    print(f"error lines: {sum(same_line)} of {len(same_line)} agree")
    assert sum(same_verdict) >= 0.98 * SAMPLE
    assert sum(same_line) >= 0.9 * len(same_line)
