"""The number formats that ml_dtypes lacks: HiFloat8, fp4 e1m2 and HF32."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_HIF8_NAN, _HIF8_INFINITY, _HIF8_SIGN = 0x80, 0x6F, 0x80
# The prefix after the sign, its length, and the exponent bits that it announces. The rest is mantissa.
_HIF8_DOTS = ((0b11, 2, 4), (0b10, 2, 3), (0b01, 2, 2), (0b001, 3, 1), (0b0001, 4, 0))


class Codec(NamedTuple):
    """The value of every code, and the rounding of float64 values to codes."""

    values: np.ndarray
    codes_of: Callable[[np.ndarray], np.ndarray]


def _hifloat8_magnitude(code: int) -> float:
    for prefix, length, exponent_bits in _HIF8_DOTS:
        if code >> (7 - length) == prefix:
            mantissa_bits = 7 - length - exponent_bits
            field, mantissa = divmod(code % (1 << (7 - length)), 1 << mantissa_bits)
            # The exponent is a sign and a magnitude whose leading 1 is not stored.
            lead = (1 << exponent_bits) >> 1
            exponent = -field if field & lead else field | lead
            return 2.0**exponent * (1 + mantissa / (1 << mantissa_bits))
    return 2.0 ** (code - 23) if code else 0.0


def _hifloat8() -> Codec:
    magnitudes = np.array([_hifloat8_magnitude(code) for code in range(128)])
    ascending = magnitudes.argsort().astype(np.uint8)
    midpoints = (magnitudes[ascending[1:]] + magnitudes[ascending[:-1]]) / 2
    magnitudes[_HIF8_INFINITY] = np.inf
    values = np.concatenate((magnitudes, -magnitudes)).astype(np.float32)
    values[_HIF8_NAN] = np.nan

    def codes_of(numbers: np.ndarray) -> np.ndarray:
        # Ties go away from zero, and there is no negative zero: its code is NaN.
        codes = ascending[np.searchsorted(midpoints, np.abs(numbers), "right")]
        codes = np.where((numbers < 0) & (codes != 0), codes | _HIF8_SIGN, codes)
        return np.where(np.isnan(numbers), _HIF8_NAN, codes).astype(np.uint8)

    return Codec(values, codes_of)


def _e1m2_codes(numbers: np.ndarray) -> np.ndarray:
    quarters = np.rint(np.nan_to_num(np.abs(numbers)).clip(0, 1.75) * 4)
    return np.asarray(quarters + 8 * (np.signbit(numbers) & ~np.isnan(numbers)), np.uint8)


HIFLOAT8 = _hifloat8()
E1M2 = Codec(np.outer([0.25, -0.25], np.arange(8)).astype(np.float32).reshape(-1), _e1m2_codes)


def round_mantissa(values: np.ndarray, kept_bits: int, ties_away: bool) -> np.ndarray:
    """float32 values rounded to the nearest with `kept_bits` of mantissa, which is what HF32 is."""
    dropped = 23 - kept_bits
    bits = values.view(np.uint32)
    tie_breaker = 1 if ties_away else bits >> dropped & 1
    rounded = (bits + ((1 << dropped - 1) - 1) + tie_breaker) >> dropped << dropped
    return np.where(np.isnan(values), values, rounded.view(np.float32))
