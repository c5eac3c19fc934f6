"""How the command treats files, pipes, terminals and signals."""

import io
import mmap
import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from linopt.cli import files, progress

EMPTY = "module {\n}\n\n"
COMMAND = [sys.executable, "-m", "linopt"]
WEIGHTS = bytes(range(256)).hex().upper() * 1024
LARGE = f'module attributes {{a.a = dense<"0x{WEIGHTS}"> : tensor<262144xi8>}} {{\n}}\n\n'


@pytest.mark.parametrize("spelling", [["-o", "out"], ["-o=out"], ["--o", "out"]])
def test_output_file(cli, tmp_path, spelling):
    assert cli(*spelling) == (0, "", "")
    assert os.listdir() == ["out"]
    assert (tmp_path / "out").read_text() == EMPTY


def test_output_may_be_the_mapped_input(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_LARGEST_COPY", 16)
    path = tmp_path / "model.mlir"
    path.write_text("// a comment\n" + LARGE)
    path.chmod(0o640)
    assert isinstance(files.read_input(str(path)), mmap.mmap)
    assert cli(path, "-o", path).status == 0
    assert path.read_text() == LARGE
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_failure_leaves_the_output_as_it_was(cli, tmp_path):
    (tmp_path / "old").write_text("precious")
    for name in ("old", "new"):
        assert cli("--split-input-file", "-o", name, stdin="// -----\n%").status == 1
    assert os.listdir() == ["old"]
    assert (tmp_path / "old").read_text() == "precious"


def test_output_goes_through_a_symlink(cli, tmp_path):
    (tmp_path / "link").symlink_to("target")
    assert cli("-o", "link").status == 0
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "target").read_text() == EMPTY


def test_output_to_a_fifo(cli, tmp_path):
    os.mkfifo("fifo")
    reader = os.open("fifo", os.O_RDONLY | os.O_NONBLOCK)
    assert cli("-o", "fifo").status == 0
    assert os.read(reader, 100).decode() == EMPTY
    assert (tmp_path / "fifo").is_fifo()
    os.close(reader)


def test_output_to_the_null_device(cli):
    assert cli("-o", os.devnull) == (0, "", "")
    assert not os.path.isfile(os.devnull)


def test_a_large_pipe_is_mapped_too(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_LARGEST_COPY", 16)
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    threading.Thread(target=fifo.write_text, args=[LARGE]).start()
    data = files.read_input(str(fifo))
    assert isinstance(data, mmap.mmap)
    assert data[:] == LARGE.encode()


def start(*arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([*COMMAND, *arguments], **pipes)


def test_a_closed_pipe_ends_quietly():
    with start() as process:
        process.stdout.close()
        process.stdin.write(LARGE.encode())
        process.stdin.close()
        assert process.stderr.read() == b""
    assert process.returncode == 128 + signal.SIGPIPE


def test_closed_standard_streams_are_no_obstacle(tmp_path):
    arguments = [*COMMAND, "-o", tmp_path / "out"]
    subprocess.run(["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *arguments], check=True)
    assert (tmp_path / "out").read_text() == EMPTY


def test_ctrl_c_ends_quietly():
    with start("--dump-pass-pipeline") as process:
        assert process.stderr.readline() == b"builtin.module()\n"
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b""
    assert process.returncode == 128 + signal.SIGINT


def test_a_plain_run_imports_nothing_heavy():
    subprocess.run(COMMAND, input=b"", check=True, capture_output=True)  # Fills the table cache.
    traced = [sys.executable, "-X", "importtime", "-m", "linopt", "--linalg-fuse-elementwise"]
    source = "func.func @f(%a: f32) { %0 = arith.negf %a : f32\n return }"
    log = subprocess.run(traced, input=source, text=True, capture_output=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "lark", "json", "linopt.syntax.legacy.upgrade"}


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_progress_shows_on_a_terminal_and_is_erased(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with progress.Progress("linopt") as shown:
        while not sys.stderr.getvalue():
            time.sleep(0.001)
        shown.write("message\n")
    assert sys.stderr.getvalue().startswith("\r\x1b[Klinopt: reading (")
    assert " s)\r\x1b[Kmessage\n" in sys.stderr.getvalue()


def test_a_quick_run_shows_no_progress(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    with progress.Progress("linopt"):
        pass
    assert sys.stderr.getvalue() == ""
