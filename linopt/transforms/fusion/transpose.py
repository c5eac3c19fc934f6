"""Permutes the elements of a dense constant."""

from __future__ import annotations

import binascii
from collections.abc import Sequence

import numpy as np

from linopt.ir.elements import Blob, DenseAttr, storage_size
from linopt.ir.types import Type


def transposed(value: DenseAttr, permutation: Sequence[int], type: Type) -> DenseAttr:
    """`value` as a `type`, whose dimension i is `value`'s dimension `permutation[i]`."""
    if value.splat is not None or not type.element_count:
        return value.reshaped(type)
    return DenseAttr(type, _PermutedBlob(value, permutation))


class _PermutedBlob(Blob):
    """A strided view of a constant's hex digits. Weights are copied only as they are printed."""

    __slots__ = ("_elements", "_element_size")

    def __init__(self, value: DenseAttr, permutation: Sequence[int]) -> None:
        digits = value.data.hex_digits()
        self._element_size = storage_size(value.type.element)
        elements = np.frombuffer(digits, f"V{2 * self._element_size}")
        # NumPy allows 64 dimensions, and those of size 1 change no order.
        kept = [dim for dim, size in enumerate(value.type.shape) if size != 1]
        elements = elements.reshape([value.type.shape[dim] for dim in kept])
        self._elements = elements.transpose([kept.index(x) for x in permutation if x in kept])
        super().__init__(digits, is_hex=True)

    def read(self, start: int = 0, stop: int | None = None) -> bytes:
        if not start and stop is None:
            return binascii.unhexlify(self.hex_digits())
        stop = self.size if stop is None else stop
        first, skipped = divmod(start, self._element_size)
        covering = self._elements.flat[first : stop // self._element_size + 1]
        return binascii.unhexlify(covering.tobytes())[skipped : skipped + stop - start]

    def hex_digits(self) -> memoryview:
        return self._elements.copy().reshape(-1).view(np.uint8).data
