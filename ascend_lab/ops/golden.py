"""The golden check: the only product in Ascend Lab that is computed beside the machine."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

from ..errors import InputError
from ..hardware.arrays import as_array, native
from ..hardware.dtypes import as_numbers
from ..machine import Run
from ..machine.regions import is_gm
from .diagnosis import Diagnosis, Operands, diagnose
from .operands import as_bias, as_matrices, check_work, holds_numbers, product_shape

NO_CORE = "no core"

_FLOAT32_ROUNDING = 2.0**-24
_ROWS_AT_ONCE = 512


class WrongBlock(NamedTuple):
    """A block of C with `wrong` bad elements, and the core that stored it."""

    core: str
    row: int
    col: int
    rows: int
    cols: int
    wrong: int

    def __str__(self) -> str:
        return (
            f"{self.core} wrote rows {self.row}..{self.row + self.rows - 1}, "
            f"columns {self.col}..{self.col + self.cols - 1} ({self.wrong:,} wrong)"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Golden:
    """The verdict on one result. `str()` gives it in words."""

    expected: np.ndarray
    """The float64 or int64 product."""
    actual: np.ndarray
    error_ratio: np.ndarray
    """Each element's error over its tolerance. Above 1 is wrong."""
    max_error: float
    tolerance: str
    places: list[WrongBlock]
    """Who wrote the wrong elements, if the run was given."""
    _operands: Operands | None = None
    """Copies, kept only when the check fails."""

    @cached_property
    def diagnosis(self) -> Diagnosis:
        """The known causes that the errors fit, or that none does. Computed on first use."""
        if self._operands is None:
            return Diagnosis()
        return diagnose(self.actual, self.expected, self.wrong, self._operands, _mismatch)

    @property
    def wrong(self) -> np.ndarray:
        return self.error_ratio > 1

    @property
    def passed(self) -> bool:
        return not self.wrong.any()

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        reference = f"the {self.expected.dtype} product"
        if self.passed:
            return (
                f"Golden check passed: all {self.actual.size:,} elements match {reference} {self.tolerance}."
            )
        wrong = self.wrong
        row, col = divmod(int(wrong.argmax()), wrong.shape[1])
        lines = [
            f"Golden check FAILED: {np.count_nonzero(wrong):,} of {wrong.size:,} elements do not match {reference} "
            f"{self.tolerance}.",
            f"The first is C[{row}, {col}] = {self.actual[row, col].item():.10g}, "
            f"which should be {self.expected[row, col]:.10g}.",
            *(f"  {place}" for place in self.places[:5]),
        ]
        if len(self.places) > 5:
            lines.append(f"  and {len(self.places) - 5} more blocks")
        return "\n".join(lines)


def golden_check(
    output: Any,
    a: Any,
    b: Any,
    bias: Any = None,
    *,
    transpose_a: bool = False,
    transpose_b: bool = False,
    run: Run | None = None,
) -> Golden:
    """Compare `output` with A × B + bias. With the `run` that made it, also say who wrote what is wrong.

    Integers must match exactly. A float may be off by what float32 sums of K terms can lose, which grows with
    the terms' magnitudes and not with the result's, plus one rounding to the output's dtype.
    """
    stored = as_matrices(a, b)
    m, n, k = product_shape(*stored, transpose_a, transpose_b)
    check_work(m, n, k)
    a, b = map(as_numbers, stored)
    actual = native(as_array(output, "The output"))
    if not holds_numbers(actual.dtype) or actual.dtype == bool or actual.dtype.names:
        raise InputError(f"The output must hold ints or floats, not {actual.dtype}; convert it first.")
    if actual.shape != (m, n):
        raise InputError(f"The product is {m} × {n}, but the output's shape is {actual.shape}; reshape it.")
    exact = "int" in actual.dtype.name
    a, b = a.T if transpose_a else a, (b.T if transpose_b else b).astype(np.float64)
    offsets = np.zeros(n) if bias is None else as_bias(bias, n, np.dtype(np.float64))
    # Rounding errors of random sign add up as the square root of their number, and never past the number.
    share = min(k + 1, 8 * sqrt(k)) * _FLOAT32_ROUNDING
    magnitudes = None if exact else np.abs(b)

    expected = np.empty((m, n), np.int64 if exact else np.float64)
    ratio, max_error = np.empty((m, n), np.float32), 0.0
    with np.errstate(all="ignore"):
        for first in range(0, m, _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            part, got = a[rows].astype(np.float64), actual[rows].astype(np.float64)
            # float64 holds every sum of 8-bit products exactly, so the integer result is exact too.
            expected[rows] = want = part @ b + offsets
            if magnitudes is None:
                limits = ml_dtypes.iinfo(actual.dtype)
                error, allowed = np.abs(got - want.clip(limits.min, limits.max)), np.array(0.5)
            else:
                summing = share * (np.abs(part) @ magnitudes + np.abs(offsets)) + k * 2.0**-149
                error, allowed = _float_error(got, want, summing, ml_dtypes.finfo(actual.dtype))
            ratio[rows] = error / allowed
            max_error = max(max_error, float(error.max()))

    tolerance = "exactly"
    if not exact:
        tolerance = f"within {share:.1e} × |A|·|B| + {float(ml_dtypes.finfo(actual.dtype).eps) / 2:.1e} × |C|"
    places = _writers(run, ratio > 1, actual.itemsize) if run is not None and (ratio > 1).any() else []
    if not (ratio > 1).any():
        return Golden(expected, actual, ratio, max_error, tolerance, places)
    operands = Operands(stored[0].copy(), stored[1].copy(), offsets, bool(transpose_a), bool(transpose_b))
    return Golden(expected, actual.copy(), ratio, max_error, tolerance, places, operands)


def _mismatch(output: np.ndarray, a: np.ndarray, b: np.ndarray, bias: np.ndarray) -> np.ndarray:
    return golden_check(output, a, b, bias).wrong


def _float_error(
    got: np.ndarray, want: np.ndarray, summing: np.ndarray, info: Any
) -> tuple[np.ndarray, np.ndarray]:
    """Each element's error and its tolerance. NaN and infinity are right only where they are due."""
    allowed = summing + float(info.eps) / 2 * (np.abs(want) + summing) + float(info.smallest_subnormal) / 2
    allowed[~np.isfinite(allowed) | (allowed == 0)] = np.finfo(np.float64).tiny
    error = np.abs(got - want)
    overflowed = np.isinf(got) & (np.sign(got) * want + allowed > float(info.max))
    error[np.isnan(error)] = np.inf
    error[overflowed | (np.isnan(got) & np.isnan(want))] = 0
    return error, allowed


def _writers(run: Run, wrong: np.ndarray, itemsize: int) -> list[WrongBlock]:
    """From the trace: the stores that cover wrong elements, and then what no store covers."""
    stores: dict[str, list[tuple[str, list[Any]]]] = {}
    for event in run.trace:
        if (writes := event.instruction.writes) and is_gm(writes[0].space):
            stores.setdefault(writes[0].space, []).append((str(event.core), list(writes)))
    size, width = wrong.size * itemsize, wrong.shape[1]
    space = next((space for space in reversed(stores) if run.trace.initial[space].size == size), None)
    if space is None and stores:
        return []
    wrong_bytes, unexplained = wrong.repeat(itemsize).view(np.uint8), wrong.repeat(itemsize).view(np.uint8)
    places = []
    for core, regions in stores[space] if space else ():
        regions = [region for region in regions if region.high <= size]
        if count := sum(np.count_nonzero(region.flat_bytes(wrong_bytes)) for region in regions):
            row, col = divmod(min(region.low for region in regions) // itemsize, width)
            last_row, last_col = divmod((max(region.high for region in regions) - 1) // itemsize, width)
            col, last_col = (col, last_col) if col <= last_col else (0, width - 1)
            places.append(
                WrongBlock(core, row, col, last_row - row + 1, last_col - col + 1, int(count) // itemsize)
            )
            for region in regions:
                region.flat_bytes(unexplained)[...] = 0
    places.sort(key=lambda place: (place.row, place.col, len(place.core), place.core))
    rows, cols = np.nonzero(unexplained[::itemsize].reshape(wrong.shape))
    if rows.size:
        row, col = int(rows.min()), int(cols.min())
        places.insert(
            0, WrongBlock(NO_CORE, row, col, int(rows.max()) - row + 1, int(cols.max()) - col + 1, rows.size)
        )
    return places
