"""Ties `--explain` and `--view-op-graph` to the fusion passes of a pipeline."""

from __future__ import annotations

from collections.abc import Callable

from linopt.ir.core import Operation
from linopt.passes.manager import Instrumentation
from linopt.passes.pipeline import Pipeline
from linopt.transforms.explain.kernels import measure
from linopt.transforms.explain.reasons import DEFAULT_PASS, POLICIES
from linopt.transforms.explain.report import Explanation


class Explain(Instrumentation):
    """Hands `deliver` an explanation after each run, by the rules of the last fusion pass."""

    def __init__(self, pipeline: Pipeline, deliver: Callable[[Explanation], None]) -> None:
        fusions = [step.name for step in pipeline.steps() if step.name in POLICIES]
        self._pass_name = fusions[-1] if fusions else DEFAULT_PASS
        self._deliver = deliver
        self._before: dict[str, int] = {}

    def before_pipeline(self, root: Operation) -> None:
        self._before = measure(root)

    def after_pipeline(self, root: Operation) -> None:
        self._deliver(Explanation(root, self._pass_name, self._before))


def choose_graph_policies(pipeline: Pipeline) -> None:
    """Each `view-op-graph` takes its reasons from the fusion pass before it, or else the first."""
    steps = list(pipeline.steps())
    current = next((step.name for step in steps if step.name in POLICIES), DEFAULT_PASS)
    for step in steps:
        if step.name in POLICIES:
            current = step.name
        elif step.name == "view-op-graph":
            step.options.setdefault("policy", current)
