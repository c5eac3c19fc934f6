"""Tests whether two modules compute the same, by running both on seeded inputs.

The second must *refine* the first: where the first has no defined result, anything goes.
"""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from linopt.dialects.func import function_type
from linopt.interpreter.comparison import excess, is_exact, rounding_tolerance, worst_element
from linopt.interpreter.errors import AssertionFailed, ExecutionError, Unsupported
from linopt.interpreter.functions import bind, defined_functions, outputs, to_numpy
from linopt.interpreter.inputs import InputGenerator
from linopt.interpreter.machine import OP_WORK, Machine
from linopt.interpreter.ops.elementwise import flags
from linopt.interpreter.ops.memref import global_buffer
from linopt.interpreter.values import Array, Buffer, Data, shape_text
from linopt.ir.core import Operation
from linopt.ir.symbols import lookup_symbol, visibility
from linopt.ir.types import Type

PASSED, UNCHECKED, DIFFERENT = "passed", "unchecked", "different"

_BUDGET = 1_000_000 * OP_WORK
_ENOUGH_WORK = _BUDGET // 20
"""After this much work on one function, one input that reached a comparison is enough."""
_ENOUGH_INPUTS = 2


@dataclass(frozen=True)
class Verdict:
    """`status` is PASSED, UNCHECKED or DIFFERENT; `detail` explains the last two."""

    name: str
    function: Operation
    status: str
    detail: str = ""
    inputs: Sequence[Array] = ()
    """Those that showed a difference."""
    cause: ExecutionError | None = None


class _Run:
    """One function on one input. `error` is set if it stopped early."""

    def __init__(self, function: Operation, inputs: Sequence[Array], machine: Machine) -> None:
        self.function = function
        self.machine = machine
        self.error: ExecutionError | None = None
        self.outputs: dict[str, tuple[Data, Type]] = {}
        try:
            arguments = bind(function, inputs, gap=1)
            self.outputs = outputs(function, arguments, machine.call(function, arguments))
        except ExecutionError as error:
            error.blame(function)
            self.error = error
            return
        for position, (argument, type) in enumerate(zip(arguments, function.body.arg_types)):
            if isinstance(argument, Buffer) and not argument.storage.freed:
                whole = Data(argument.storage.array, argument.storage.undefined)
                self.outputs[f"the allocation around argument {position}"] = whole, type

    def observe_globals(self, names: Sequence[str]) -> None:
        for name in names:
            definition = lookup_symbol(self.function, name)
            assert definition is not None
            view = global_buffer(self.machine, definition).view()
            self.outputs[f"the global @{name}"] = view, definition.attr("type", Type)

    @property
    def is_telling(self) -> bool:
        """Whether the run ended with something to compare, or could not have."""
        seen = list(self.outputs.values())
        return self.error is None and (
            all(0 in type.shape for _, type in seen) or any((x.causes == 0).any() for x, _ in seen)
        )


class EquivalenceChecker:
    """`library` gives, by name, the ops that external functions stand for."""

    def __init__(self, seed: int = 0, library: Mapping[str, Operation] = {}) -> None:
        self.seed = seed
        self.library = library

    def compare(self, before: Operation, after: Operation) -> list[Verdict]:
        """A verdict for each function of `before`, but for private ones that `after` dropped."""
        counterparts = defined_functions(after)
        return [
            self.compare_function(name, function, counterparts.get(name))
            for name, function in defined_functions(before).items()
            if name in counterparts or visibility(function) == "public"
        ]

    def compare_function(self, name: str, before: Operation, after: Operation | None) -> Verdict:
        if after is None:
            return Verdict(name, before, DIFFERENT, "the function is gone")
        if function_type(before) is not function_type(after):
            return Verdict(name, before, UNCHECKED, f"its type is now '{function_type(after)}'")
        try:
            return self._test(name, before, after)
        except ExecutionError as error:
            return Verdict(name, before, UNCHECKED, error.message, cause=error)

    def _test(self, name: str, before: Operation, after: Operation) -> Verdict:
        generator = InputGenerator(before, self.seed)
        compared = work = 0
        obstacle = None
        cautious = itertools.takewhile(lambda _: compared < _ENOUGH_INPUTS, generator.cautious())
        for inputs in itertools.chain(generator.varied(), cautious if before.body.args else ()):
            old = self._run(before, inputs, in_order=False)
            work += old.machine.work
            difference, cause = self._difference(old, after, inputs)
            if difference:
                # NumPy's matmul adds in its own order. Only a run in loop order is proof of a fault.
                exact = self._run(before, inputs, in_order=True)
                difference, cause = self._difference(exact, after, inputs)
            if difference:
                arrays = list(map(to_numpy, inputs, before.body.arg_types))
                return Verdict(name, before, DIFFERENT, difference, arrays, cause)
            compared += old.is_telling
            obstacle = obstacle or old.error
            if work > (_ENOUGH_WORK if compared else _BUDGET):
                break
        if compared:
            return Verdict(name, before, PASSED)
        reason = obstacle.message if obstacle else "it computes no defined element"
        return Verdict(name, before, UNCHECKED, f"on every input tried, {reason}", cause=obstacle)

    def _run(self, function: Operation, inputs: Sequence[Array], *, in_order: bool) -> _Run:
        run = _Run(
            function, inputs, Machine(in_order=in_order, budget=_BUDGET, library=self.library)
        )
        if isinstance(run.error, Unsupported):
            raise run.error
        return run

    def _difference(
        self, old: _Run, after: Operation, inputs: Sequence[Array]
    ) -> tuple[str, ExecutionError | None]:
        """How `after` fails to refine the run `old`; empty if it does refine it."""
        if old.error is not None and not isinstance(old.error, AssertionFailed):
            return "", None
        new = self._run(after, inputs, in_order=old.machine.in_order)
        if old.error is not None:
            stops = isinstance(new.error, AssertionFailed)
            return "" if stops else "an assertion that failed before no longer does", old.error
        if new.error is not None:
            return f"it now stops: {new.error.message}", new.error
        touched = sorted({*old.machine.globals, *new.machine.globals})
        for run in (old, new):
            run.observe_globals([x for x in touched if lookup_symbol(run.function, x) is not None])
        for label, (expected, type) in old.outputs.items():
            if label not in new.outputs:
                return f"{label} is now deallocated or gone", None
            if difference := _data_difference(expected, new.outputs[label][0], type, old, new):
                return f"{label} {difference}", None
        return "", None


def _data_difference(expected: Data, actual: Data, type: Type, old: _Run, new: _Run) -> str:
    if expected.shape != actual.shape:
        return f"had shape {shape_text(expected.shape)}, and now has {shape_text(actual.shape)}"
    x, y = to_numpy(actual.array, type), to_numpy(expected.array, type)
    if actual.undefined is None and x.dtype != object and x.tobytes() == y.tobytes():
        return ""
    errors = excess(x, y, rounding_tolerance(y), 0)
    if not is_exact(y) and y.dtype.kind != "c" and not errors.any():
        flipped = (y == 0) & (np.signbit(x.astype(float)) != np.signbit(y.astype(float)))
        if flipped.any() and not any("nsz" in flags(op, "fastmath") for op in old.function.walk()):
            errors = flipped
    errors = np.where(expected.causes != 0, 0, np.where(actual.causes != 0, np.inf, errors))
    if not errors.any():
        return ""
    where = worst_element(errors)
    cause = actual.causes[where]
    now = new.machine.explain(cause)[1] if cause else x[where]
    element = f"at element {shape_text(where)} " if where else ""
    count = f" ({np.count_nonzero(errors)} of {errors.size} elements differ)" if where else ""
    return f"{element}was {y[where]!s}, and is now {now!s}{count}"
