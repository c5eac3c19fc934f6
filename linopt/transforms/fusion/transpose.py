"""Permutes the elements of a dense constant."""

from __future__ import annotations

from collections.abc import Sequence

from linopt.ir.elements import Blob, DenseAttr, storage_size
from linopt.ir.types import Type


def transposed(value: DenseAttr, permutation: Sequence[int], type: Type) -> DenseAttr:
    """`value` as a `type`, whose dimension i is `value`'s dimension `permutation[i]`."""
    if value.splat is not None or not type.element_count:
        return value.reshaped(type)
    import numpy as np

    elements = np.frombuffer(value.data.read(), f"V{storage_size(type.element)}")
    data = elements.reshape(value.type.shape).transpose(permutation).tobytes()
    return DenseAttr(type, Blob(data))
