"""Why two neighbouring kernels are apart, in the words of the rule that declined to fuse them."""

from __future__ import annotations

from linopt.diagnostics import LinoptError, did_you_mean
from linopt.dialects.linalg.structured import Structured, is_structured
from linopt.ir.core import Operation
from linopt.transforms.explain.kernels import Edge
from linopt.transforms.fusion.expansion import expansion_obstacle
from linopt.transforms.fusion.policy import ALWAYS, PROFITABLE, UPSTREAM, Policy
from linopt.transforms.optimize.graph import RESHAPES, is_compute_bound
from linopt.transforms.optimize.policy import COST_MODEL

DEFAULT_PASS = "linalg-optimize"
POLICIES = {
    "linalg-fuse-elementwise": PROFITABLE,
    "linalg-fuse-elementwise-ops": UPSTREAM,
    "test-linalg-elementwise-fusion-patterns": ALWAYS,
    "linalg-fuse-chains": COST_MODEL,
    "linalg-fuse-by-cost": COST_MODEL,
    DEFAULT_PASS: COST_MODEL,
}
NO_REASON = "nothing prevents it, but no pass that ran fuses this pair"


def policy_of(pass_name: str) -> Policy:
    if pass_name not in POLICIES:
        raise LinoptError(f"'{pass_name}' is not a fusion pass{did_you_mean(pass_name, POLICIES)}")
    return POLICIES[pass_name]


def reason_apart(edge: Edge, policy: Policy) -> str:
    producer, consumer, position = edge.source.op, edge.consumer, edge.position
    assert producer is not None
    if position is None:
        return "the consumer's body picks elements of the value by computed indices"
    if is_structured(consumer.opdef) and position >= Structured(consumer).input_count:
        return "the value is the consumer's init, not an input"
    named = [op for op in (producer, consumer) if op.name != "linalg.generic"]
    kept = [op for op in named if not is_structured(op.opdef) or is_compute_bound(op)]
    if not kept and not Structured(producer).is_parallel:
        if Structured(producer).init_maps[edge.source.index].is_permutation:
            return "the value is an extra result of a reduction, and is stored as that runs"
        return "the producer is a reduction, whose result is not ready until its loops end"
    if op := next(iter(kept + named), None):
        role = "producer" if op is producer else "consumer"
        return f"the {role} is a {op.name}, {_named_op_reason(op, policy)}"
    if edge.value is not edge.source:
        return _view_reason(edge, producer, position, policy)
    return policy.reason(consumer, position) or NO_REASON


def _named_op_reason(op: Operation, policy: Policy) -> str:
    if not is_structured(op.opdef):
        return "which has no loops to fuse into"
    if is_compute_bound(op):
        return "which stays named so that back ends can match it"
    if policy is COST_MODEL:
        return "not a linalg.generic"
    return "and this pass fuses only linalg.generic; try --linalg-optimize"


def _view_reason(edge: Edge, producer: Operation, position: int, policy: Policy) -> str:
    view = edge.value.op
    assert view is not None
    between = f"a {view.name} lies between them"
    if view.operands[0] is not edge.source:
        return f"{between}, after other views"
    if view.name not in RESHAPES:
        return between if edge.source.has_one_use else f"{between}, and the producer has other uses"
    if view.name == "tensor.collapse_shape":
        obstacle = expansion_obstacle(edge.consumer, position, view)
        is_allowed = policy.moves_reshape(edge.value, edge.consumer)
    else:
        init = Structured(producer).input_count + edge.source.index
        obstacle = expansion_obstacle(producer, init, view)
        is_allowed = policy.moves_reshape(edge.source, view)
    if obstacle:
        return f"{between}, and {obstacle}"
    if not is_allowed and not (edge.source.has_one_use and edge.value.has_one_use):
        return f"{between}, and the value has other uses"
    return between
