"""Binary floating-point formats: exact conversion between bits, Python floats and text."""

from __future__ import annotations

import math
import struct

# How a format spells its special values.
_IEEE = "ieee"  # The top exponent holds the infinities and NaNs.
_ALL_ONES_NAN = "fn"  # No infinity; all ones is NaN.
_SIGN_NAN = "fnuz"  # No infinity and no -0; the sign bit alone is NaN.
_FINITE = "finite"


class FloatFormat:
    """One format. Values travel as their bits, so NaN payloads and signed zeros survive."""

    def __init__(
        self,
        exponent_bits: int,
        fraction_bits: int,
        specials: str = _IEEE,
        bias: int | None = None,
        *,
        signed: bool = True,
        explicit_one: bool = False,
        struct_code: str = "",
    ) -> None:
        self.fraction_bits = fraction_bits
        self.precision = fraction_bits + 1
        self.specials = specials
        self.bias = (1 << exponent_bits - 1) - 1 if bias is None else bias
        self.struct_code = struct_code
        self._exponent_shift = fraction_bits + explicit_one
        self.width = signed + exponent_bits + self._exponent_shift
        self.sign_bit = signed << self.width - 1
        self._top_exponent = (1 << exponent_bits) - 1
        self._magnitude_mask = (1 << self.width - signed) - 1
        self._infinity = self._pack(self._top_exponent, 1 << fraction_bits)
        # A format with no fraction has neither zero nor subnormals.
        self._lowest_exponent = 1 if fraction_bits else 0
        self.largest = {
            _IEEE: self._pack(self._top_exponent - 1, (2 << fraction_bits) - 1),
            _ALL_ONES_NAN: self._magnitude_mask - 1,
        }.get(specials, self._magnitude_mask)

    def _pack(self, exponent: int, significand: int) -> int:
        return exponent << self._exponent_shift | significand & (1 << self._exponent_shift) - 1

    @property
    def nan(self) -> int:
        """The default quiet NaN; the largest value in a format that has none."""
        if self.specials == _IEEE:
            return self._infinity | 1 << self.fraction_bits - 1
        return self.sign_bit if self.specials == _SIGN_NAN else self._magnitude_mask

    def is_nan(self, bits: int) -> bool:
        if self.specials == _SIGN_NAN:
            return bits == self.sign_bit
        return bits & self._magnitude_mask > self.largest and not self.is_infinite(bits)

    def is_infinite(self, bits: int) -> bool:
        return self.specials == _IEEE and bits & self._magnitude_mask == self._infinity

    def split(self, bits: int) -> tuple[int, int]:
        """(m, e) such that a finite value's magnitude is m * 2**e."""
        exponent = (bits & self._magnitude_mask) >> self._exponent_shift
        significand = bits & (1 << self.fraction_bits) - 1
        if exponent >= self._lowest_exponent:
            significand |= 1 << self.fraction_bits
        return significand, max(exponent, self._lowest_exponent) - self.bias - self.fraction_bits

    def decode(self, bits: int) -> float:
        """The value as a Python float: exact for every format of up to 64 bits."""
        if self.is_nan(bits):
            return math.nan
        significand, exponent = self.split(bits)
        if self.is_infinite(bits) or significand.bit_length() + exponent > 1024:
            magnitude = math.inf
        else:
            magnitude = math.ldexp(significand, exponent)
        return -magnitude if bits & self.sign_bit else magnitude

    def encode(self, value: float) -> int:
        """The bits nearest to `value`, ties to even."""
        if value != value:
            return self.nan
        negative = math.copysign(1.0, value) < 0
        if math.isinf(value):
            return self._overflow(negative)
        return self.round_ratio(negative, *abs(value).as_integer_ratio())

    def round_ratio(self, negative: bool, numerator: int, denominator: int = 1) -> int:
        """The bits nearest to an exact fraction, ties to even."""
        magnitude = 0
        if numerator:
            power = numerator.bit_length() - denominator.bit_length()
            power -= numerator << max(-power, 0) < denominator << max(power, 0)
            exponent = max(power + self.bias, self._lowest_exponent)
            shift = self.fraction_bits + self.bias - exponent
            denominator <<= max(-shift, 0)
            significand, rest = divmod(numerator << max(shift, 0), denominator)
            significand += 2 * rest + (significand & 1) > denominator
            if significand >> self.precision:
                significand, exponent = significand >> 1, exponent + 1
            magnitude = self._pack(
                exponent if significand >> self.fraction_bits else 0, significand
            )
        if magnitude > self.largest:
            return self._overflow(negative)
        if negative and (magnitude or self.specials != _SIGN_NAN):
            return magnitude | self.sign_bit
        return magnitude

    def _overflow(self, negative: bool) -> int:
        magnitude = self._infinity if self.specials == _IEEE else self.nan
        return magnitude | (self.sign_bit if negative else 0)

    def encode_all(self, values: list[float]) -> bytes:
        """Little-endian storage for many values at once."""
        if self.struct_code and max(map(abs, values), default=0) <= self.decode(self.largest):
            return struct.pack(f"<{len(values)}{self.struct_code}", *values)
        size = (self.width + 7) // 8
        return b"".join([self.encode(value).to_bytes(size, "little") for value in values])

    def text(self, bits: int) -> str:
        """MLIR's spelling: six digits if they read back exactly, else all digits, else hex."""
        if self.is_nan(bits) or self.is_infinite(bits):
            return f"0x{bits:X}"
        negative = bool(bits & self.sign_bit)
        sign = "-" * negative
        significand, exponent = self.split(bits)
        if not significand:
            return sign + "0.000000e+00"
        digits, power = _decimal_digits(significand, exponent, 6)
        ratio = int(digits) * 10 ** max(power, 0), 10 ** max(-power, 0)
        if self.round_ratio(negative, *ratio) == bits:
            return f"{sign}{digits[0]}.{digits[1:]:0<6}e{power + len(digits) - 1:+03}"
        precision = 2 + self.precision * 59 // 196
        digits, power = _decimal_digits(significand, exponent, precision)
        whole = len(digits) + power
        if power > 3 or whole > precision or whole < -2:
            return f"{sign}{digits[0]}.{digits[1:] or '0'}E{whole - 1:+}"
        if power >= 0:
            return f"0x{bits:X}"
        if whole > 0:
            return f"{sign}{digits[:whole]}.{digits[whole:]}"
        return f"{sign}0.{'0' * -whole}{digits}"


def _decimal_digits(significand: int, exponent: int, precision: int) -> tuple[str, int]:
    """Digits and a power of ten for significand * 2**exponent, rounded as LLVM rounds.

    LLVM truncates to about `precision` digits before it rounds half up, which is why the f32
    nearest to 1e-5 prints as 9.99999974E-6. 196/59 approximates log2(10).
    """
    zeros = (significand & -significand).bit_length() - 1
    significand, exponent = significand >> zeros, exponent + zeros
    power = min(exponent, 0)
    number = significand << exponent if exponent > 0 else significand * 5**-exponent
    surplus = max(number.bit_length() - (precision * 196 + 58) // 59, 0) * 59 // 196
    number, power = number // 10**surplus, power + surplus
    surplus = len(str(number)) - precision
    if surplus > 0:
        number, power = (number // 10 ** (surplus - 1) + 5) // 10, power + surplus
    digits = str(number).rstrip("0")
    return digits, power + len(str(number)) - len(digits)


FORMATS = {
    "f16": FloatFormat(5, 10, struct_code="e"),
    "f32": FloatFormat(8, 23, struct_code="f"),
    "f64": FloatFormat(11, 52, struct_code="d"),
    "f80": FloatFormat(15, 63, explicit_one=True),
    "f128": FloatFormat(15, 112),
    "bf16": FloatFormat(8, 7),
    "tf32": FloatFormat(8, 10),
    "f8E5M2": FloatFormat(5, 2),
    "f8E4M3": FloatFormat(4, 3),
    "f8E3M4": FloatFormat(3, 4),
    "f8E4M3FN": FloatFormat(4, 3, _ALL_ONES_NAN),
    "f8E5M2FNUZ": FloatFormat(5, 2, _SIGN_NAN, 16),
    "f8E4M3FNUZ": FloatFormat(4, 3, _SIGN_NAN, 8),
    "f8E4M3B11FNUZ": FloatFormat(4, 3, _SIGN_NAN, 11),
    "f8E8M0FNU": FloatFormat(8, 0, _ALL_ONES_NAN, signed=False),
    "f6E2M3FN": FloatFormat(2, 3, _FINITE),
    "f6E3M2FN": FloatFormat(3, 2, _FINITE),
    "f4E2M1FN": FloatFormat(2, 1, _FINITE),
}
