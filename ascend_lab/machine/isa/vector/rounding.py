"""Conversion between number types, exact in every rounding mode."""

from collections.abc import Callable

import numpy as np

from ....hardware import DType
from ....hardware.dtypes import as_numbers

# Stored mantissa bits, and the exponent of the smallest normal number.
_FORMATS = {
    "float64": (52, -1022),
    "float32": (23, -126),
    "bfloat16": (7, -126),
    "float16": (10, -14),
    "float8_e5m2": (2, -14),
    "float8_e4m3fn": (3, -6),
    "float4_e2m1fn": (1, 0),
    "float4_e1m2": (2, 0),
}


def _half_away(x: np.ndarray) -> np.ndarray:
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def _to_odd(x: np.ndarray) -> np.ndarray:
    whole = np.trunc(x)
    return np.where((whole != x) & (whole % 2 == 0), whole + np.sign(x), whole)


TO_WHOLE: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "NONE": np.rint,
    "RINT": np.rint,
    "FLOOR": np.floor,
    "CEIL": np.ceil,
    "ROUND": _half_away,
    "TRUNC": np.trunc,
    "ODD": _to_odd,
}


def convert(values: np.ndarray, kind: DType, mode: str = "RINT") -> np.ndarray:
    """`values` as `kind`. Integer results saturate, and NaN gives 0 in them."""
    values = as_numbers(values)
    is_integer = values.dtype.kind in "iu"
    if kind.is_int():
        low = -(1 << kind.bits - 1) if kind.is_signed() else 0
        high = low + (1 << kind.bits) - 1
        if is_integer:
            return kind.cast(values.astype(np.int64).clip(low, high))
        whole = TO_WHOLE[mode](np.nan_to_num(values.astype(np.float64)))
        return kind.cast(np.where(whole >= high, high, whole.clip(low, high).astype(np.int64)))
    if kind.name not in _FORMATS:
        return kind.cast(values.astype(np.float64))
    if mode in ("NONE", "RINT") and values.dtype.name in ("float16", "float32") and kind.bits >= 16:
        return kind.cast(values.astype(np.float32, copy=False))
    mantissa, lowest = _FORMATS[kind.name]
    if is_integer and values.itemsize == 8:
        return kind.cast(_round_long(values, mantissa + 1, mode))
    wide = values.astype(np.float64)
    step = np.maximum(np.frexp(wide)[1] - 1, lowest) - mantissa
    rounded = np.ldexp(TO_WHOLE[mode](np.ldexp(wide, -step)), step)
    if kind.bits >= 16 and mode in ("FLOOR", "CEIL", "TRUNC", "ODD"):
        # Rounding towards zero never makes an infinity.
        largest = np.ldexp(2 - 2.0**-mantissa, 1 - lowest)
        limits = -np.inf if mode == "FLOOR" else -largest, np.inf if mode == "CEIL" else largest
        rounded = np.where(np.isinf(wide), wide, rounded.clip(*limits))
    return kind.cast(rounded)


def _round_long(values: np.ndarray, digits: int, mode: str) -> np.ndarray:
    """int64 values to `digits` significant bits. Going through float64 would round twice."""
    size = np.abs(values).view(np.uint64)
    length = np.searchsorted(1 << np.arange(64, dtype=np.uint64), size, "right")
    dropped = np.maximum(length - digits, 0).astype(np.uint64)
    kept, sign = size >> dropped, np.where(values < 0, -1.0, 1.0)
    fraction = (size - (kept << dropped)) / 2.0**dropped
    last = TO_WHOLE[mode](sign * ((kept & 1) + fraction))
    return (sign * (kept >> 1 << 1) + last) * 2.0**dropped
