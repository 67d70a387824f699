"""How a job's blocks lie in L1 and L0, once padded to what the loads move."""

from dataclasses import dataclass, replace

from ...hardware import Architecture
from ...hardware.units import FRACTAL_LINES, ceil_div, round_up, size_text
from ...machine.findings import Fault
from ...machine.isa.fractals import square_side
from .job import Job, Side


@dataclass(frozen=True)
class Footprint:
    """One operand's buffers.

    L1 holds `l1_buffers` steps. A step is one panel under MDL, and a panel per base block under Norm. A panel
    is a zN matrix that one transfer fills.
    """

    side: Side
    base: int
    base_k: int
    step: int
    step_k: int
    l1_buffers: int
    l0_buffers: int
    whole_steps: bool

    @property
    def padding(self) -> tuple[int, int]:
        """What the outer axis and K are rounded up to."""
        kind = self.side.matrix.operand.dtype
        return (FRACTAL_LINES, kind.c0) if self.side.k_inner else (square_side(kind),) * 2

    @property
    def panel_blocks(self) -> tuple[int, int]:
        """The base blocks in a panel, along the outer axis and K. They share one only if each starts a fractal."""
        outer, k = self.padding
        aligned = (self.step == 1 or not self.base % outer) and (self.step_k == 1 or not self.base_k % k)
        return (self.step, self.step_k) if self.whole_steps and aligned else (1, 1)

    @property
    def panel_shape(self) -> tuple[int, int]:
        """A panel's padded extent along the outer axis and K."""
        (outer, k), (blocks, blocks_k) = self.padding, self.panel_blocks
        return round_up(blocks * self.base, outer), round_up(blocks_k * self.base_k, k)

    @property
    def panel_bytes(self) -> int:
        return self._bytes(*self.panel_shape)

    @property
    def step_bytes(self) -> int:
        blocks, blocks_k = self.panel_blocks
        return self.panel_bytes * (self.step // blocks) * (self.step_k // blocks_k)

    @property
    def l1_bytes(self) -> int:
        return self.step_bytes * self.l1_buffers

    @property
    def l0_block_bytes(self) -> int:
        outer, k = self.padding
        return self._bytes(round_up(self.base, outer), round_up(self.base_k, k))

    def _bytes(self, outer: int, k: int) -> int:
        return self.side.matrix.operand.dtype.nbytes(outer * k)


def footprints(job: Job, arch: Architecture, l1_room: int) -> tuple[Footprint, Footprint]:
    """The buffers of A and B, as the tiling asks.

    The rules of a tiling count unpadded blocks. Where a valid one overflows only through padding, it gives up
    a second buffer or some depth here. That is our model; no result depends on it.
    """
    sides = (job.a, arch.memory["L0A"]), (job.b, arch.memory["L0B"])
    unit = square_side(job.a.matrix.operand.dtype)
    base_k = min(job.base_k, round_up(job.k, unit))
    while any(_footprint(job, side, base_k, room).l0_block_bytes > room for side, room in sides):
        if base_k <= unit:
            raise Fault(
                "capacity", "a base block does not fit L0 once padded to fractals", "Lower baseM or baseN."
            )
        base_k = (base_k - 1) // unit * unit
    both = [_footprint(job, side, base_k, room) for side, room in sides]
    unpadded = sum(side.matrix.operand.dtype.nbytes(side.depth * side.base * job.base_k) for side, _ in sides)
    while both[0].l1_bytes + both[1].l1_bytes > l1_room:
        larger = int(both[1].l1_bytes > both[0].l1_bytes)
        smaller = _shallower(both[larger])
        if smaller == both[larger] or unpadded > l1_room:
            raise Fault(
                "capacity",
                f"the Matmul needs {size_text(unpadded)} of L1, and only {size_text(max(l1_room, 0))} is free",
                "Lower depthA1 and depthB1, or tell the host's set_buffer_space how much the kernel takes itself.",
            )
        both[larger] = smaller
    return both[0], both[1]


def _footprint(job: Job, side: Side, base_k: int, l0_room: int) -> Footprint:
    base = min(side.base, round_up(side.size, FRACTAL_LINES))
    found = Footprint(
        side=side,
        base=base,
        base_k=base_k,
        step=min(side.step, ceil_div(side.size, base)),
        step_k=min(side.step_k, ceil_div(job.k, base_k)),
        l1_buffers=side.depth // (side.step * side.step_k),
        l0_buffers=side.l0_buffers,
        whole_steps=job.whole_steps,
    )
    return found if found.l0_block_bytes * found.l0_buffers <= l0_room else replace(found, l0_buffers=1)


def _shallower(found: Footprint) -> Footprint:
    if found.step_k > 1:
        return replace(found, step_k=found.step_k - 1)
    return replace(found, step=found.step - 1) if found.step > 1 else replace(found, l1_buffers=1)
