"""Creates named ops, with the bodies that they imply."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from linopt.dialects.linalg.named import NamedDef
from linopt.ir.attributes import ArrayAttr, DenseArray
from linopt.ir.builder import Builder
from linopt.ir.core import Operation, Value
from linopt.ir.interned import Attribute
from linopt.ir.registry import lookup_op


def create_named(
    builder: Builder,
    name: str,
    inputs: Sequence[Value],
    inits: Sequence[Value],
    attrs: Mapping[str, Attribute] = {},
) -> Operation:
    """A named op such as "linalg.matmul", with a result for each tensor init."""
    opdef = lookup_op(name)
    assert isinstance(opdef, NamedDef)
    types = [value.type for value in (*inputs, *inits)]
    if opdef.default_maps is not None:
        attrs = {"indexing_maps": ArrayAttr(opdef.default_maps(types)), **attrs}
    body = opdef.template(types, attrs).instantiate()
    results = [init.type for init in inits if init.type.is_tensor]
    return builder.create(name, [inputs, inits], results, attrs, [[body]])


def fill(builder: Builder, value: Value, init: Value) -> Value:
    return create_named(builder, "linalg.fill", [value], [init]).result


def transpose(builder: Builder, source: Value, init: Value, permutation: Iterable[int]) -> Value:
    attrs = {"permutation": DenseArray(tuple(permutation))}
    return create_named(builder, "linalg.transpose", [source], [init], attrs).result


def broadcast(builder: Builder, source: Value, init: Value, dimensions: Iterable[int]) -> Value:
    attrs = {"dimensions": DenseArray(tuple(dimensions))}
    return create_named(builder, "linalg.broadcast", [source], [init], attrs).result
