"""Shows what a long run is doing, when stderr is a terminal."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

QUIET_SECONDS = 2.0
_REFRESH_SECONDS = 0.25
_ERASE_LINE = "\r\x1b[K"


class Progress:
    """Use as a context manager, and set `activity` as work goes on.

    Write to the terminal through `write` or inside `hidden`, so that the lines do not mix.
    """

    def __init__(self, command: str) -> None:
        self.command = command
        self.activity = "reading"
        self._visible = False
        self._terminal = threading.Lock()
        self._finished = threading.Event()

    def __enter__(self) -> Progress:
        if sys.stderr.isatty():
            threading.Thread(target=self._show, args=[time.monotonic()], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self.hidden():
            self._finished.set()

    @contextmanager
    def hidden(self) -> Iterator[None]:
        with self._terminal:
            if self._visible:
                print(end=_ERASE_LINE, file=sys.stderr, flush=True)
                self._visible = False
            yield

    def write(self, text: str) -> None:
        """Write to stderr."""
        with self.hidden():
            sys.stderr.write(text)

    def _show(self, start: float) -> None:
        self._finished.wait(QUIET_SECONDS)
        while True:
            with self._terminal:
                if self._finished.is_set():
                    return
                line = f"{self.command}: {self.activity} ({time.monotonic() - start:.0f} s)"
                print(end=_ERASE_LINE + line, file=sys.stderr, flush=True)
                self._visible = True
            self._finished.wait(_REFRESH_SECONDS)
