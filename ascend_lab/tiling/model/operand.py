"""What the Matmul library's loads of one operand cost. It mirrors `asc.adv.transfers`."""

from dataclasses import dataclass
from math import gcd

from ...hardware import Architecture, DType
from ...hardware.timing import GmModel, Transfer
from ...hardware.units import FRACTAL_LINES, ceil_div, round_up
from ..footprint import Footprint
from .pipeline import Fetch

_MAX_STRIDE = 65535
"""The longest GM row that one ND2NZ copy can step over."""


@dataclass(slots=True)
class Side:
    """A or B with its part of the tiling. Its outer axis is M for A and N for B."""

    kind: DType
    k_inner: bool
    whole: int
    """The whole matrix's length along the outer axis."""
    fractal: bool
    l0: str
    size: int
    base: int
    step: int
    step_k: int
    depth: int
    l0_buffers: int


@dataclass(slots=True)
class Stored:
    """A matrix in GM. Its tiles start `offset` columns past multiples of `column_step`."""

    kind: DType
    rows: int
    cols: int
    fractal_width: int
    """0 if it is row-major."""
    column_step: int
    offset: int = 0

    def transfer(self, model: GmModel, rows: int, cols: int, miss: float, written: bool = False) -> Transfer:
        """For one tile."""
        bits, width = self.kind.bits, self.fractal_width
        if width:
            count, length = ceil_div(cols, width), (rows * width * bits + 7) >> 3
            stride, alignment, offset = (self.rows * width * bits + 7) >> 3, length, 0
        else:
            count, length, stride = rows, (cols * bits + 7) >> 3, (self.cols * bits + 7) >> 3
            alignment, offset = (self.column_step * bits + 7) >> 3, self.offset * bits >> 3
        if length == stride:
            return model.transfer(1, count * length, count * length, miss, written)
        return model.transfer(count, length, gcd(stride, alignment), miss, written, offset)


def column_step(whole: int, share: int, tile: int) -> int:
    """What the start of every tile along an axis is a multiple of; 0 if there is only one."""
    return gcd(share if share < whole else 0, tile if tile < share else 0)


class Operand:
    """One operand of one share."""

    def __init__(
        self, found: Footprint[Side], k: int, whole_k: int, arch: Architecture, model: GmModel, miss: float
    ) -> None:
        self.footprint, self.k, self._arch, self._model, self._miss = found, k, arch, model, miss
        side = self.side = found.side
        self.deep = deep = -(-k // found.base_k)
        self.count = -(-side.size // found.base)
        self.stays = found.step_k >= deep
        """A step covers all of K, so it can serve several blocks of C."""
        self.refills_a_single_buffer = found.l1_buffers == 1 and not (self.stays and self.count <= found.step)
        self.panel_blocks, self.panel_turns = found.panel_blocks
        self._panel, self._panel_k = self.panel_blocks * found.base, self.panel_turns * found.base_k
        width = side.kind.c0 if side.fractal else 0
        if side.k_inner:
            self._stored = Stored(
                side.kind, side.whole, whole_k, width, column_step(whole_k, k, self._panel_k)
            )
        else:
            step = column_step(side.whole, side.size, self._panel)
            self._stored = Stored(side.kind, whole_k, side.whole, width, step)
        self._fetches: dict[int, Fetch] = {}
        self._loads: dict[int, tuple[float, float]] = {}

    def fetch(self, size: int) -> Fetch:
        """For `size` of the outer axis: the mean cycles per turn, and the instructions per panel."""
        if size not in self._fetches:
            self._fetches[size] = self._fetch(self._stored, size)
        return self._fetches[size]

    def reading(self, size: int) -> float:
        """The mean cycles on MTE2 per turn for a share's whole `size`. A smaller share is the last on its axis."""
        side, panel, (full, rest) = self.side, self._panel, divmod(size, self._panel)
        if size == side.size or side.k_inner:
            return (full and full * self.fetch(panel)[0]) + (rest and self.fetch(rest)[0])
        # Its rows start at a known place in their cache lines.
        every = self._stored
        step = column_step(size, size, panel)
        last = Stored(side.kind, every.rows, every.cols, every.fractal_width, step, side.whole - size)
        return (full and full * self._fetch(last, panel)[0]) + (rest and self._fetch(last, rest)[0])

    def load(self, size: int) -> tuple[float, float]:
        """The mean cycles and instructions that bring one base block from L1 to L0."""
        if size not in self._loads:
            side, base_k, deep = self.side, self.footprint.base_k, self.deep
            outer, unit = self.footprint.padding
            last = self.k - (deep - 1) * base_k
            pieces = ((deep - 1) * -(-base_k // unit) - (-last // unit)) / deep
            rate = self._arch.bytes_per_cycle["l1_to_l0a" if side.l0 == "L0A" else "l1_to_l0b"]
            padded = round_up(size, outer)
            cycles = side.kind.nbytes(padded * unit) * pieces / rate
            loads, barriers = self._load_instructions(size, padded, pieces)
            self._loads[size] = cycles + barriers * self._model.constants.load_latency, loads + barriers
        return self._loads[size]

    def _fetch(self, stored: Stored, size: int) -> Fetch:
        port = shared = instructions = 0.0
        side, (full, rest) = self.side, divmod(self.k, self._panel_k)
        row_by_row = not side.fractal and stored.cols // (2 if side.kind.bits == 4 else 1) > _MAX_STRIDE
        for count, k in ((full, self._panel_k), (1, rest)):
            if count and k:
                rows, cols = (size, k) if side.k_inner else (k, size)
                its_port, its_shared = stored.transfer(self._model, rows, cols, self._miss)
                port, shared = port + count * its_port, shared + count * its_shared
                zeroes_padding = not side.k_inner and k % side.kind.c0 > 0
                instructions += count * ((rows if row_by_row else 1) + zeroes_padding)
        return port / self.deep, shared / self.deep, instructions / (full + (rest > 0))

    def _load_instructions(self, size: int, padded: int, pieces: float) -> tuple[float, float]:
        """The loads and the barriers between them, for a block of `pieces` fractals or squares along K."""
        side, lines = self.side, round_up(size, FRACTAL_LINES)
        spills = lines != padded
        if self._arch.has("load_2d_v2"):
            return (pieces, pieces - 1) if spills else (1, 0)
        if not side.k_inner and side.kind.bits <= 8:
            squares = padded // self.footprint.padding[0]
            return (squares, 0) if side.l0 == "L0A" else (pieces, (pieces - 1) * spills)
        if side.l0 == "L0B" and side.k_inner and lines != self._panel:
            return pieces, 0
        return 1, 0
