"""What the Matmul library's loads of one operand cost. It mirrors `asc.adv.transfers`."""

from math import gcd
from typing import NamedTuple

from ...hardware import Architecture, DType
from ...hardware.timing import GmModel, Transfer
from ...hardware.units import FRACTAL_LINES, ceil_div, round_up
from ..footprint import Footprint
from .pipeline import Fetch

_MAX_STRIDE = 65535
"""The longest GM row that one ND2NZ copy can step over."""


class Side(NamedTuple):
    """A or B with its part of the tiling. Its outer axis is M for A and N for B."""

    kind: DType
    k_inner: bool
    size: int
    base: int
    step: int
    step_k: int
    depth: int
    l0_buffers: int
    whole: int
    """The whole matrix's length along the outer axis."""
    fractal: bool
    l0: str


class Stored(NamedTuple):
    """A matrix in GM. Its tiles start at multiples of `column_step` columns."""

    kind: DType
    rows: int
    cols: int
    fractal_width: int
    """0 if it is row-major."""
    column_step: int

    def transfer(self, model: GmModel, rows: int, cols: int, miss: float, written: bool = False) -> Transfer:
        """For one tile."""
        nbytes = self.kind.nbytes
        if self.fractal_width:
            count, length = ceil_div(cols, self.fractal_width), nbytes(rows * self.fractal_width)
            stride, alignment = nbytes(self.rows * self.fractal_width), length
        else:
            count, length, stride, alignment = rows, nbytes(cols), nbytes(self.cols), nbytes(self.column_step)
        if length == stride:
            return model.transfer(1, count * length, count * length, miss, written)
        return model.transfer(count, length, gcd(stride, alignment), miss, written)


def column_step(whole: int, share: int, tile: int) -> int:
    """What the start of every tile along an axis is a multiple of; 0 if there is only one."""
    return gcd(share if share < whole else 0, tile if tile < share else 0)


class Operand:
    """One operand of one share."""

    def __init__(self, found: Footprint[Side], k: int, whole_k: int, model: GmModel, miss: float) -> None:
        self.footprint, self._k, self._model, self._miss = found, k, model, miss
        side = self.side = found.side
        self.deep = ceil_div(k, found.base_k)
        self.count = ceil_div(side.size, found.base)
        self.stays = found.step_k >= self.deep
        """A step covers all of K, so it can serve several blocks of C."""
        self.panel_blocks, self.panel_turns = found.panel_blocks
        self._panel_k = self.panel_turns * found.base_k
        width = side.kind.c0 * side.fractal
        self._stored = (
            Stored(side.kind, side.whole, whole_k, width, column_step(whole_k, k, self._panel_k))
            if side.k_inner
            else Stored(
                side.kind,
                whole_k,
                side.whole,
                width,
                column_step(side.whole, side.size, self.panel_blocks * found.base),
            )
        )
        self._fetches: dict[int, Fetch] = {}
        self._loads: dict[int, tuple[float, float]] = {}

    def fetch(self, size: int) -> Fetch:
        """For `size` of the outer axis: the mean cycles per turn, and the instructions per panel."""
        if size not in self._fetches:
            port = shared = instructions = 0.0
            full, rest = divmod(self._k, self._panel_k)
            side, stored = self.side, self._stored
            row_by_row = not side.fractal and stored.cols // (2 if side.kind.bits == 4 else 1) > _MAX_STRIDE
            for count, k in ((full, self._panel_k), (1, rest)):
                if count and k:
                    rows, cols = (size, k) if side.k_inner else (k, size)
                    cost = stored.transfer(self._model, rows, cols, self._miss)
                    port, shared = port + count * cost.port, shared + count * cost.shared
                    zeroes_padding = not side.k_inner and k % side.kind.c0 > 0
                    instructions += count * ((rows if row_by_row else 1) + zeroes_padding)
            self._fetches[size] = Fetch(
                port / self.deep, shared / self.deep, instructions / (full + (rest > 0))
            )
        return self._fetches[size]

    def load(self, arch: Architecture, size: int) -> tuple[float, float]:
        """The mean cycles and instructions that bring one base block from L1 to L0."""
        if size not in self._loads:
            found, side = self.footprint, self.side
            outer, unit = found.padding
            last = self._k - (self.deep - 1) * found.base_k
            pieces = ((self.deep - 1) * ceil_div(found.base_k, unit) + ceil_div(last, unit)) / self.deep
            rate = arch.bytes_per_cycle["l1_to_l0a" if side.l0 == "L0A" else "l1_to_l0b"]
            cycles = side.kind.nbytes(round_up(size, outer) * unit) * pieces / rate
            loads, barriers = self._load_instructions(arch, size, pieces)
            self._loads[size] = cycles + barriers * self._model.constants.load_latency, loads + barriers
        return self._loads[size]

    def _load_instructions(self, arch: Architecture, size: int, pieces: float) -> tuple[float, float]:
        """The loads and the barriers between them, for a block of `pieces` fractals or squares along K."""
        side, outer = self.side, self.footprint.padding[0]
        lines = round_up(size, FRACTAL_LINES)
        spills = lines != round_up(size, outer)
        if arch.has("load_2d_v2"):
            return (pieces, pieces - 1) if spills else (1, 0)
        if not side.k_inner and side.kind.bits <= 8:
            return (ceil_div(size, outer), 0) if side.l0 == "L0A" else (pieces, (pieces - 1) * spills)
        if side.l0 == "L0B" and side.k_inner and lines != self.panel_blocks * self.footprint.base:
            return pieces, 0
        return 1, 0
