"""What older builds of mlir-opt print is read as mlir-opt 22 prints the same program."""

import shutil

import pytest
from damage import LIT, small_parts
from reference import run_each

import linopt


@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic"]], ids=["custom", "generic"])
@pytest.mark.parametrize("release", [15, 16, 19])
def test_older_output_is_read(release, flags):
    tool = f"mlir-opt-{release}"
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    parts = [part for name in ("legacy", "linalg", "tensor") for part in small_parts(LIT / name)]
    pairs = [
        (older.output, current.output)
        for older, current in zip(run_each(parts, *flags, tool=tool), run_each(parts))
        if older and older.output and current and current.output
    ]
    assert pairs
    for older, current in pairs:
        assert f"{linopt.parse(older)}\n" == current
