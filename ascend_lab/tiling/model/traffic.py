"""The work of each kind of share, the bytes that all cores move, and how many of them miss L2."""

from typing import NamedTuple

from ...hardware.units import FRACTAL_LINES, ceil_div
from ..footprint import Footprint
from ..problem import Problem
from .operand import Side


class Work(NamedTuple):
    """What a share gives each pipe to do, in elements or turns."""

    turns: int
    fetched_a: int
    fetched_b: int
    loaded: int
    multiplied: int
    stored: int


class Traffic:
    """For one pass over M. `a` and `b` lay out the largest share, which is `k` deep."""

    def __init__(self, a: Footprint[Side], b: Footprint[Side], k: int, whole_k: int, order: int) -> None:
        self._a, self._b, self._whole_k, self._order = a, b, whole_k, order
        self._cuts = downs, acrosses, deeps = (
            _cut(a.side.whole, a.side.size),
            _cut(b.side.whole, b.side.size),
            _cut(whole_k, k),
        )
        self.kinds: list[Work] = []
        """The largest share comes first."""
        self.cores: list[int] = []
        """Each core's place in `kinds`."""
        counts = []
        for slices, depth in deeps:
            in_slice: list[int] = []
            for across, cols in acrosses:
                column: list[int] = []
                for down, rows in downs:
                    column += [len(self.kinds)] * down
                    self.kinds.append(self._work(rows, cols, depth))
                    counts.append(slices * across * down)
                in_slice += column * across
            self.cores += in_slice * slices
        scaled = [[count * amount for amount in work] for count, work in zip(counts, self.kinds, strict=True)]
        self.total = Work(*map(sum, zip(*scaled, strict=True)))

    def from_gm(self, problem: Problem, l2_bytes: int, passes: int) -> tuple[float, float, bool]:
        """The elements of A and of B that a pass reads from GM, and whether C goes there as well.

        As in the clock, the cores move in step and the data unused for longest leaves L2 first. So a second
        read hits if all that the cores touched since the first one fits.
        """
        a, b, k = self._a, self._b, self._whole_k
        size, out_size = a.side.kind.bits / 8, problem.output_type.bits / 8

        def fits(rows: int, cols: int) -> bool:
            return (rows + cols) * k * size + rows * cols * out_size <= l2_bytes

        m, n = a.side.whole, b.side.whole
        if fits(m, n):
            return m * k, n * k / passes, not fits(m * passes, n)
        grouped, swept = (a, b) if self._order else (b, a)
        group, row = _at_once(grouped, grouped.step), _at_once(swept, 1)
        if not fits(group, row):
            reads = self._reads(a.side.size, b.side.size, self._cuts[2][0][1])
        elif fits(group, swept.side.whole):
            reads = 1, 1
        else:
            largest = self._reads(a.side.size, b.side.size, self._cuts[2][0][1])
            again = min(ceil_div(grouped.side.size, grouped.base * grouped.step), largest[self._order])
            reads = (1, again) if self._order else (again, 1)
        return m * k * reads[0], n * k * reads[1], True

    def _reads(self, rows: int, cols: int, k: int) -> tuple[int, int]:
        """How often a share fetches its part of A, and of B."""
        a, b = self._a, self._b
        grouped, swept, across, along = (a, b, rows, cols) if self._order else (b, a, cols, rows)
        of_grouped = 1 if grouped.step_k * grouped.base_k >= k else ceil_div(along, swept.base)
        if swept.step_k * swept.base_k < k:
            of_swept = ceil_div(across, grouped.base)
        else:
            of_swept = (
                1 if along <= swept.step * swept.base else ceil_div(across, grouped.base * grouped.step)
            )
        return (of_grouped, of_swept) if self._order else (of_swept, of_grouped)

    def _work(self, rows: int, cols: int, k: int) -> Work:
        down, across = ceil_div(rows, self._a.base), ceil_div(cols, self._b.base)
        reads_a, reads_b = self._reads(rows, cols, k)
        return Work(
            down * across * ceil_div(k, self._a.base_k),
            rows * k * reads_a,
            cols * k * reads_b,
            (rows * across + cols * down) * k,
            ceil_div(rows, FRACTAL_LINES) * ceil_div(cols, FRACTAL_LINES) * k,
            rows * cols,
        )


def _cut(whole: int, share: int) -> list[tuple[int, int]]:
    """How many shares an axis has of each length."""
    full, rest = divmod(whole, share)
    return [(full, share), (1, rest)] if rest else [(full, share)]


def _at_once(found: Footprint[Side], blocks: int) -> int:
    """How much of an axis all cores cover, when each is at work on so many blocks."""
    side = found.side
    return sum(count * min(size, blocks * found.base) for count, size in _cut(side.whole, side.size))
