"""The `linopt-run` command."""

import ml_dtypes
import numpy as np
import pytest

from linopt.cli.process import run_command
from linopt.cli.run import command

PROGRAM = """
func.func @scale(%x: tensor<?xbf16>, %by: bf16) -> tensor<?xbf16> {
  %r = linalg.map ins(%x : tensor<?xbf16>) outs(%x : tensor<?xbf16>) (%a: bf16, %o: bf16) {
    %p = arith.mulf %a, %by : bf16
    linalg.yield %p : bf16
  }
  return %r : tensor<?xbf16>
}
func.func @same(%x: ui8) -> ui8 { return %x : ui8 }
"""
SCALE = ("--function", "scale")


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.mlir").write_text(PROGRAM)
    (tmp_path / "junk.npy").write_text("not an array")
    return lambda *words: (
        run_command(command, "linopt-run", ["in.mlir", *words]),
        *capsys.readouterr(),
    )


def test_prints_outputs(run):
    assert run("--function=@same", "--input=200") == (0, "output 0: uint8[]\n200\n", "")


def test_saves_and_expects(run):
    np.save("x.npy", np.array([1, 2, 3], ml_dtypes.bfloat16))
    inputs = (*SCALE, "--input", "x.npy", "--input", "-0.5")
    assert run(*inputs, "--output", "y.npy") == (0, "", "")
    assert np.load("y.npy").tolist() == [-0.5, -1, -1.5]
    assert run(*inputs, "--expect", "y.npy")[0] == 0
    status, _, err = run(*inputs, "--expect", "[-0.6, -1, -2]")
    assert status == 1
    assert "differs in 2 of 3 elements; the worst is [2]: got -1.5, expected -2.0" in err
    assert run(*inputs, "--expect", "[-0.6, -1, -2]", "--atol", "0.5")[0] == 0


def test_random_inputs_follow_the_seed(run):
    assert run(*SCALE) == run(*SCALE, "--seed=0") != run(*SCALE, "--seed=1")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "name the function to run: one of scale, same"),
        (("--function=scal",), "did you mean 'scale'"),
        ((*SCALE, "--input=1"), "@scale takes 2 inputs, but got 1"),
        ((*SCALE, "--input=1", "--input=1"), "input 0 has shape [], which does not fit"),
        (("--function=same", "--input=256"), "input 0 holds 256, which does not fit 'ui8'"),
        (("--function=same", "--input=1.5"), "has dtype float64"),
        (("--function=same", "--input=what"), "neither a literal nor a file"),
        (("--function=same", "--input=junk.npy"), "cannot read 'junk.npy' as a .npy file"),
        (("--function=same", "--input=missing.npy"), "No such file"),
        (("--function=same", "--expect=1", "--expect=1"), "the function has 1 output"),
        (("--function=same", "--expect=[1]"), "has shape [], but expected [1]"),
    ],
)
def test_bad_usage(run, words, message):
    status, out, err = run(*words)
    assert (status, out) == (1, "")
    assert message in err
