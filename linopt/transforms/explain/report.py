"""The report of `--explain`."""

from __future__ import annotations

import json
from typing import Any

from linopt.ir.core import Operation
from linopt.transforms.explain.kernels import body_summary, edges, kind, measure, outer_ops
from linopt.transforms.explain.reasons import policy_of, reason_apart

_EXAMPLES = 3
_LABELS = {"kernels": "kernels", "bytes": "bytes moved", "work": "scalar work"}

Kernel = dict[str, str]
"""The keys are "op", "kind", "body" and "location"."""


class Explanation:
    """Why the kernels under `root` are apart, by the rules of the fusion pass `pass_name`.

    `unfused` maps each reason to its (producer, consumer) pairs, the commonest reason first.
    `before` and `after` give "kernels", "bytes" and "work".
    """

    def __init__(self, root: Operation, pass_name: str, before: dict[str, int]) -> None:
        self.pass_name = pass_name
        self.before = before
        self.after = measure(root)
        policy = policy_of(pass_name)
        described: dict[Operation, Kernel] = {}
        groups: dict[str, dict[tuple[Operation, Operation], None]] = {}
        for edge in edges(outer_ops(root)):
            if edge.source.op is not None and edge.joins_kernels:
                pair = edge.source.op, edge.consumer
                groups.setdefault(reason_apart(edge, policy), {})[pair] = None
                described.update({op: _describe(op) for op in pair if op not in described})
        self.unfused: dict[str, list[tuple[Kernel, Kernel]]] = {
            reason: [(described[producer], described[consumer]) for producer, consumer in pairs]
            for reason, pairs in sorted(groups.items(), key=lambda group: -len(group[1]))
        }

    def text(self) -> str:
        total = sum(map(len, self.unfused.values()))
        lines = [f"{_pairs(total)} left unfused, by the rules of --{self.pass_name}"]
        for reason, pairs in self.unfused.items():
            lines += ["", f"{_pairs(len(pairs))}: {reason}"]
            for producer, consumer in pairs[:_EXAMPLES]:
                lines += [f"  {_line(producer)}", f"    -> {_line(consumer)}"]
            if len(pairs) > _EXAMPLES:
                lines.append(f"  and {len(pairs) - _EXAMPLES} more")
        lines += ["", f"{'':12}{'before':>16} {'after':>16}"]
        for key, label in _LABELS.items():
            lines.append(f"{label:12}{self.before[key]:>16,} {self.after[key]:>16,}")
        return "\n".join(lines) + "\n"

    def json(self) -> str:
        """One line, which lists every pair."""
        unfused: list[dict[str, Any]] = [
            {
                "reason": reason,
                "count": len(pairs),
                "pairs": [{"producer": first, "consumer": second} for first, second in pairs],
            }
            for reason, pairs in self.unfused.items()
        ]
        totals = {"before": self.before, "after": self.after}
        return json.dumps({"pass": self.pass_name, "unfused": unfused, **totals}) + "\n"


def _describe(op: Operation) -> Kernel:
    location = str(op.loc.position() or "unknown location")
    return {"op": op.name, "kind": kind(op), "body": body_summary(op), "location": location}


def _line(kernel: Kernel) -> str:
    body = f" ({kernel['body']})" if kernel["body"] else ""
    return f"{kernel['location']}: {kernel['kind']}{body}"


def _pairs(count: int) -> str:
    return f"{count} pair{'s' * (count != 1)}"
