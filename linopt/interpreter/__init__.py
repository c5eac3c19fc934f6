"""Runs functions with NumPy, and checks that two modules compute the same. See docs/checking.md."""

from linopt.interpreter import ops
from linopt.interpreter.errors import (
    AssertionFailed,
    ExecutionError,
    UndefinedBehavior,
    Unsupported,
)
from linopt.interpreter.functions import run_function

__all__ = [
    "AssertionFailed",
    "ExecutionError",
    "UndefinedBehavior",
    "Unsupported",
    "ops",
    "run_function",
]
