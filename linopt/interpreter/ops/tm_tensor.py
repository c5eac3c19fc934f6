"""torch-mlir's tm_tensor dialect. Each op takes its inputs, then its inits."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cmp_to_key
from typing import Any

import numpy as np

from linopt.interpreter.indexing import check_bounds
from linopt.interpreter.machine import Machine, runs
from linopt.interpreter.numbers import round_to, widened
from linopt.interpreter.ops.linalg import deliver, softmax
from linopt.interpreter.structured.bodies import run_at_each
from linopt.interpreter.structured.space import contents
from linopt.interpreter.values import Buffer, Data, assemble
from linopt.ir.core import Operation


@runs("tm_tensor.scan")
def _scan(machine: Machine, op: Operation, source: Any, *inits: Any) -> list[Data]:
    data, dim, inclusive = contents(source), op.integer("dimension"), op.integer("inclusive")
    output, total = Buffer.holding(contents(inits[0])), contents(inits[1])

    def row(step: int) -> tuple[Any, ...]:
        return (*[slice(None)] * dim, step)

    for step in range(data.shape[dim]):
        if step:
            term = data.at(row(step if inclusive else step - 1))
            total = run_at_each(machine, op.body, [output.view().at(row(step - 1)), term])
        output.write(row(step), data.at(row(0)) if inclusive and not step else total)
    return deliver([output.snapshot(), total], inits)


@runs("tm_tensor.scatter")
def _scatter(machine: Machine, op: Operation, source: Any, indices: Any, init: Any) -> list[Data]:
    updates, output = contents(source), Buffer.holding(contents(init))
    window = updates.shape[1:]
    leading = [0] * (len(output.shape) - len(window))
    for number, start in enumerate(machine.defined(contents(indices), "uses an index")):
        key: list[Any] = [*leading, *np.indices(window, sparse=True)]
        for dim, offset in zip(op.ints("dimension_map") or range(len(start)), start):
            key[dim] = key[dim] + int(offset)
        for dim, index in enumerate(key):
            check_bounds(index, dim, output.shape)
        pair = [updates.at(number), output.view().at(tuple(key))]
        output.write(tuple(key), run_at_each(machine, op.body, pair))
    return deliver([output.snapshot()], [init])


def _sorted(
    op: Operation, columns: Sequence[Data], precedes: Callable[[list[Data]], int]
) -> list[Data]:
    """`columns`, stably sorted together. `precedes` takes each column's two elements in turn."""
    dim, shape = op.integer("dimension"), columns[0].shape
    order = np.empty(shape, np.intp)
    for lane in np.ndindex(*shape[:dim], *shape[dim + 1 :]):
        key: tuple[int | slice, ...] = (*lane[:dim], slice(None), *lane[dim:])
        rows = [column.at(key) for column in columns]

        def compare(*pair: int, rows: list[Data] = rows) -> int:
            first, second = [
                precedes([x.at(i) for x in rows for i in p]) for p in (pair, pair[::-1])
            ]
            return second - first

        order[key] = sorted(range(shape[dim]), key=cmp_to_key(compare))
    return [column.moved(lambda x: np.take_along_axis(x, order, dim)) for column in columns]


@runs("tm_tensor.sort")
def _sort(machine: Machine, op: Operation, *inits: Any) -> list[Data]:
    def precedes(pairs: list[Data]) -> int:
        return machine.integer(machine.run_block(op.body, pairs)[0])

    return deliver(_sorted(op, list(map(contents, inits)), precedes), inits)


@runs("tm_tensor.topk")
def _top_k(machine: Machine, op: Operation, *operands: Any) -> list[Data]:
    """The inits take part, as the best elements so far."""
    values, *given, best, positions = map(contents, operands)
    dim = op.integer("dimension")
    counted = np.indices(values.shape)[dim].astype(positions.array.dtype)
    columns = [
        assemble(lambda arrays: np.concatenate(arrays, dim), pair)
        for pair in ([values, best], [given[0] if given else Data(counted), positions])
    ]
    ranked = _sorted(op, columns, lambda x: machine.integer(machine.run_block(op.body, x[:2])[0]))
    key = tuple(map(slice, best.shape))
    return deliver([column.at(key) for column in ranked], operands[-2:])


@runs("tm_tensor.attention")
def _attention(machine: Machine, op: Operation, *operands: Any) -> list[Data]:
    query, key, value, *masks = [
        machine.defined(contents(x), "reads a value") for x in operands[:-1]
    ]
    scores = widened(query) @ widened(key).swapaxes(-1, -2) / math.sqrt(query.shape[-1])
    for mask in masks:
        scores = np.where(mask, scores, -np.inf) if mask.dtype == bool else scores + widened(mask)
    # As in PyTorch, a row that is masked throughout attends to nothing.
    weights = np.where((scores == -np.inf).all(-1, keepdims=True), 0, softmax(scores, -1))
    return deliver([Data(round_to(weights @ widened(value), query.dtype))], operands[-1:])
