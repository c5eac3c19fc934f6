"""Converts between constant attributes and arrays."""

from __future__ import annotations

import numpy as np

from linopt.interpreter.errors import Unsupported
from linopt.interpreter.numbers import dtype_of, is_integer, unsigned, wrap
from linopt.interpreter.values import Array, stretched
from linopt.ir.attributes import ArrayAttr, FloatAttr, IntegerAttr
from linopt.ir.elements import (
    Blob,
    DenseAttr,
    ResourceAttr,
    SparseAttr,
    decode_element,
    encode_element,
    storage_size,
)
from linopt.ir.interned import Attribute
from linopt.ir.types import Type


def _decode(data: bytes, element: Type) -> Array:
    dtype, size = dtype_of(element), storage_size(element)
    if not is_integer(element):
        return np.frombuffer(data, dtype)
    if size in (1, 2, 4, 8):
        return wrap(np.frombuffer(data, f"i{size}"), element.width)
    starts = range(0, len(data), size)
    numbers = [int.from_bytes(data[start : start + size], "little") for start in starts]
    return wrap(np.array(numbers, object), element.width)


def array_of(value: Attribute, type: Type) -> Array:
    """The read-only contents of a constant of `type`. A splat takes no memory."""
    element = type.element
    if isinstance(value, IntegerAttr | FloatAttr | ArrayAttr):
        return _decode(encode_element(value), element).reshape(())
    if isinstance(value, DenseAttr):
        flat, shape = _decode(value.data.read(), element), value.type.shape
        return stretched(flat.reshape(()), shape) if flat.size == 1 else flat.reshape(shape)
    if isinstance(value, ResourceAttr):
        data = value.resource.read()
        if data is None or len(data) != type.element_count * storage_size(element):
            problem = "is not in the file" if data is None else f"does not hold a '{type}'"
            raise Unsupported(f"reads the resource '{value.resource.name}', which {problem}")
        return _decode(data, element).reshape(type.shape)
    if isinstance(value, SparseAttr):
        return array_of(value.densified(), type)
    raise Unsupported("holds a kind of constant that the interpreter does not support")


def attribute_of(array: Array, type: Type) -> Attribute:
    element, size = type.element, storage_size(type.element)
    if array.size and not any(array.strides):
        array = array.flat[:1]
    if is_integer(element):
        array = unsigned(array, element.width)
    if array.dtype == object or array.itemsize != size:
        data = b"".join([int(number).to_bytes(size, "little") for number in array.flat])
    else:
        data = array.tobytes()
    return DenseAttr(type, Blob(data)) if type.is_shaped else decode_element(data, element)
