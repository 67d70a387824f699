"""Keeps one operand's L1 and L0 buffers filled."""

from ...hardware.pipes import Pipe
from ...machine.instruction import Instruction
from ...machine.regions import Operand
from ...tiling.footprint import Footprint
from ..basic.sync import barrier
from .cube_pipes import CubePipes, flag
from .job import Side
from .transfers import Rectangle, gm_to_l1, l1_to_l0, zero_missing_rows


class Feeder:
    """A step stays in L1 until the loop asks for another, which then goes to the next buffer."""

    def __init__(self, pipes: CubePipes, footprint: Footprint[Side], k: int, l0: str, l1_start: int) -> None:
        self.footprint = footprint
        self._pipes, self._arch, self._k = pipes, pipes.core.arch, k
        self._side = footprint.side
        self._panel_blocks = footprint.panel_blocks
        self._panel_shape = self._as_stored(0, 0, *footprint.panel_shape)[2:]
        self._panel_bytes = footprint.panel_bytes
        kind = self._side.matrix.operand.dtype
        first_id = 0 if l0 == "L0A" else 2
        self._l1 = [
            (
                Operand("L1", l1_start + i * footprint.step_bytes, kind),
                flag(Pipe.MTE1, Pipe.MTE2, first_id + i),
            )
            for i in range(footprint.l1_buffers)
        ]
        self.l0 = [Operand(l0, i * footprint.l0_block_bytes, kind) for i in range(footprint.l0_buffers)]
        self._steps_loaded = 0
        self._step: tuple[int, int] | None = None
        self._panels: dict[tuple[int, int], Operand] = {}
        self._loads: dict[tuple[Operand, Operand, int, int, int, int], list[Instruction | None]] = {}

    def stage(self, block: int, block_k: int) -> Operand:
        """The panel in L1 that holds a base block, loading it if it is not there."""
        blocks, blocks_k = self._panel_blocks
        key = (block // blocks, block_k // blocks_k)
        panel = self._panels.get(key)
        if panel is None:
            found = self.footprint
            step = (block // found.step, block_k // found.step_k)
            if step != self._step:
                self.vacate()
                self._step = step
                self._steps_loaded += 1
                self._pipes.acquire(self._buffer[1])
            place = key[0] % (found.step // blocks) * (found.step_k // blocks_k) + key[1] % (
                found.step_k // blocks_k
            )
            panel = self._panels[key] = self._buffer[0].at(place * self._panel_bytes)
            self._fetch(panel, key[0] * blocks * found.base, key[1] * blocks_k * found.base_k)
        return panel

    def load(self, l0: Operand, panel: Operand, block: int, block_k: int, size: int, k: int) -> None:
        """Move a base block of `size` × `k` from its panel to L0."""
        blocks, blocks_k = self._panel_blocks
        key = (l0, panel, block % blocks, block_k % blocks_k, size, k)
        loads = self._loads.get(key)
        if loads is None:
            part = self._as_stored(key[2] * self.footprint.base, key[3] * self.footprint.base_k, size, k)
            loads = self._loads[key] = l1_to_l0(
                self._arch, l0, panel, self._panel_shape, part, not self._side.k_inner
            )
        for instruction in loads:
            if instruction is None:
                barrier(self._pipes.core, Pipe.MTE1, self._pipes.site)
            else:
                self._pipes.issue(instruction)

    def vacate(self) -> None:
        if self._step is not None:
            self._pipes.release(self._buffer[1])
        self._step = None
        self._panels.clear()

    @property
    def _buffer(self) -> tuple[Operand, tuple[Instruction, Instruction]]:
        return self._l1[(self._steps_loaded - 1) % len(self._l1)]

    def _fetch(self, panel: Operand, start: int, start_k: int) -> None:
        (blocks, blocks_k), found = self._panel_blocks, self.footprint
        size, k = (
            min(blocks * found.base, self._side.size - start),
            min(blocks_k * found.base_k, self._k - start_k),
        )
        rows = self._panel_shape[0]
        transfers = gm_to_l1(
            self._arch, panel, rows, self._side.matrix, self._as_stored(start, start_k, size, k)
        )
        if not self._side.k_inner:
            transfers += zero_missing_rows(self._arch, panel, rows, k, size)
        for instruction in transfers:
            self._pipes.issue(instruction)
        self._pipes.hand_over(Pipe.MTE2)

    def _as_stored(self, start: int, start_k: int, size: int, k: int) -> Rectangle:
        return (start, start_k, size, k) if self._side.k_inner else (start_k, start, k, size)
