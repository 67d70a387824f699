"""What the vector cores gather from a whole matrix in GM: the bias gradient, and D's largest magnitude."""

from itertools import product

from ... import asc
from ..plan import LANES
from ..product import Matrix
from .vector import VectorCore

_INTO_ONE_ROW = asc.BinaryRepeatParams(1, 1, 1, 0, 8, 0)


def row_sums(
    core: VectorCore, dst: asc.GlobalAddress, src: asc.GlobalAddress, matrix: Matrix, batches: int
) -> None:
    """The batches share one bias, so its gradient sums over them too."""
    x, total, sums = core.x, core.y, core.y[LANES:]
    for row in range(core.index * LANES, matrix.rows, core.count * LANES):
        rows = min(LANES, matrix.rows - row)
        asc.duplicate(total, 0, LANES)
        for batch, col in product(range(batches), range(0, matrix.cols, LANES)):
            cols, corner = min(LANES, matrix.cols - col), src + matrix.offset(batch, row, col)
            if matrix.by_columns:
                core.load(x, corner, cols, rows, matrix.ld, LANES)
                asc.add(total, x, total, rows, cols, _INTO_ONE_ROW)
            else:
                core.load(x, corner, rows, cols, matrix.ld, LANES)
                asc.whole_reduce_sum(sums, x, cols, rows, 1, 1, 8)
                asc.add(total, total, sums, rows)
        core.store(dst + row, total, 1, rows, rows, LANES)


def start_from_zero(core: VectorCore, dst: asc.GlobalAddress) -> None:
    if core.index == 0:
        asc.duplicate(core.y, 0, LANES)
        core.store(dst, core.y, 1, 1, 1, LANES)


def largest_magnitude(
    core: VectorCore, dst: asc.GlobalAddress, src: asc.GlobalAddress, matrix: Matrix, batches: int
) -> None:
    """`matrix` is row-major. Each core looks at its share, and the stores keep the largest."""
    x, largest = core.x, core.y
    pieces = list(product(range(batches), range(0, matrix.rows, LANES), range(0, matrix.cols, LANES)))
    asc.duplicate(largest, 0, LANES)
    for batch, row, col in pieces[core.index :: core.count]:
        rows, cols = min(LANES, matrix.rows - row), min(LANES, matrix.cols - col)
        core.load(x, src + matrix.offset(batch, row, col), rows, cols, matrix.ld, LANES)
        asc.abs(x, x, rows * LANES)
        asc.max(largest, x, largest, cols, rows, _INTO_ONE_ROW)
    asc.whole_reduce_max(x, largest, LANES, 1, 1, 1, 8)
    asc.set_atomic_max(dst.dtype)
    core.store(dst, x, 1, 1, 1, LANES)
    asc.set_atomic_none()
