"""Runs the library calls that `--convert-linalg-to-std` makes, as the ops that they stand for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from linopt.interpreter.errors import Unsupported
from linopt.interpreter.machine import Machine
from linopt.ir.core import Operation


def call_library(machine: Machine, callee: Operation, arguments: Sequence[Any]) -> list[Any]:
    name = callee.string("sym_name")
    if name not in machine.library:
        raise Unsupported(f"calls @{name}, which has no body and is no known library function")
    return machine.apply(machine.library[name], arguments)
