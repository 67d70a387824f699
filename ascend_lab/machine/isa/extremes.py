"""The larger and the smaller of two values, as the chip picks them: NaN wins, and 0.0 is above -0.0."""

from functools import partial

import numpy as np


def bits_of(x: np.ndarray) -> np.ndarray:
    return x.view(f"u{x.itemsize}")


def _extreme(pick: np.ufunc, on_ties: np.ufunc, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    result = pick(a, b)
    # numpy leaves the sign of a zero open.
    return result if result.all() else np.where(a == b, on_ties(bits_of(a), bits_of(b)).view(a.dtype), result)


maximum, minimum = partial(_extreme, np.maximum, np.bitwise_and), partial(_extreme, np.minimum, np.bitwise_or)
