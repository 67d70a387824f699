"""Walks one core's share in the Matmul library's order, with equal blocks and equal steps counted, not listed.

The order takes a group of blocks along one axis, the grouped one, and sweeps the other axis past it.
"""

from collections.abc import Callable
from typing import NamedTuple

from ...hardware import Architecture, costs
from ...hardware.timing import GmModel
from ...hardware.units import FRACTAL_LINES, ceil_div
from .operand import Operand, Stored
from .pipeline import IDLE, Fetch, Pipeline, Supply, Turn

# A turn's wait for L0, its hand-over to the cube, the Mmad, and the release of L0.
_TURN_INSTRUCTIONS = 5
# The bias's two copies, and the flags of its buffer in L1 and of the bias table.
_BIAS_INSTRUCTIONS = 6
_BIAS_BYTES = 4


class Visit(NamedTuple):
    """A block's length along one axis, whether it starts a step, and how much of the axis it fetches."""

    size: int
    opens: bool
    fetches: int


Step = list[tuple[int, Visit]]
Stretch = tuple[float, Turn, Supply, Supply]


class Output(NamedTuple):
    matrix: Stored
    miss: float
    bias: bool


class _Block(NamedTuple):
    """A block of C: its first stretch, then its loops over K, then its store."""

    first: Stretch
    bias: Supply
    rest: list[tuple[int, Callable[..., None], tuple[object, ...]]]
    store: Fetch


class Walk:
    def __init__(
        self,
        pipeline: Pipeline,
        arch: Architecture,
        model: GmModel,
        a: Operand,
        b: Operand,
        c: Output,
        k: int,
    ) -> None:
        self._pipeline, self._arch, self._model = pipeline, arch, model
        self._a, self._b, self._c = a, b, c
        base_k, name = a.footprint.base_k, a.side.kind.name
        last = costs.mmad_cycles(arch, 1, 1, k - (a.deep - 1) * base_k, name)
        full = costs.mmad_cycles(arch, 1, 1, base_k, name) if a.deep > 1 else last
        self._fractal_cycles = mean = ((a.deep - 1) * full + last) / a.deep
        self._last_is_shorter, self._others_are_longer = 1 - last / mean, full / mean - 1
        self._blocks: dict[tuple[Visit, Visit], _Block] = {}

    def share(self, iterate_order: int, passes: int) -> None:
        self._a_is_grouped = bool(iterate_order)
        grouped, swept = (self._a, self._b) if iterate_order else (self._b, self._a)
        self._grouped, self._swept = grouped, swept
        repeat = self._pipeline.repeat
        groups = _steps(grouped, grouped.footprint.step if grouped.stays or swept.stays else 1)
        self._sweep = _steps(swept, swept.footprint.step if swept.stays else 1)
        if not (grouped.stays or swept.stays):
            # Every block fetches all that it needs, so their order does not matter.
            for across, [(_, one)] in groups:
                for along, [(_, other)] in self._sweep:
                    repeat(passes * across * along, self._block, one, other)
        else:
            repeat(passes, self._groups, groups)

    def _groups(self, groups: list[tuple[int, Step]]) -> None:
        swept = self._swept
        fetched_once = swept.stays and swept.count <= swept.footprint.step
        for i, (count, group) in enumerate(groups):
            if fetched_once and not i:
                self._group(group, False)
                count -= 1
            self._pipeline.repeat(count, self._group, group, fetched_once)

    def _group(self, group: Step, swept_is_held: bool) -> None:
        held = self._grouped.stays
        for i, (count, step) in enumerate(self._sweep):
            if held and not i:
                (_, first), *others = step
                self._row(group, first, False, swept_is_held)
                self._swept_step(group, others, True, swept_is_held)
                count -= 1
            self._pipeline.repeat(count, self._swept_step, group, step, held, swept_is_held)

    def _swept_step(self, group: Step, step: Step, group_is_held: bool, swept_is_held: bool) -> None:
        for count, visit in step:
            self._pipeline.repeat(count, self._row, group, visit, group_is_held, swept_is_held)

    def _row(self, group: Step, swept: Visit, group_is_held: bool, swept_is_held: bool) -> None:
        for count, visit in group:
            self._pipeline.repeat(
                count,
                self._block,
                (visit.size, False, 0) if group_is_held else visit,
                (swept.size, False, 0) if swept_is_held else swept,
            )
            swept_is_held = self._swept.stays

    def _block(self, grouped: Visit, swept: Visit) -> None:
        key = (grouped, swept) if self._a_is_grouped else (swept, grouped)
        block = self._blocks.get(key)
        if block is None:
            block = self._blocks[key] = self._price(Visit(*key[0]), Visit(*key[1]))
        pipeline = self._pipeline
        pipeline.claim_l0c()
        pipeline.stretch(*block.first, block.bias)
        for count, body, arguments in block.rest:
            pipeline.repeat(count, body, *arguments)
        pipeline.store(block.store, block.first[1])

    def _long_step(self, opening: Stretch, count: int, following: Stretch) -> None:
        self._pipeline.stretch(*opening)
        self._pipeline.repeat(count, self._pipeline.stretch, *following)

    def _price(self, down: Visit, across: Visit) -> _Block:
        """K is cut at the longer of the two operands' steps, and each part evenly at the shorter."""
        a, b, pipeline = self._a, self._b, self._pipeline
        turn = self._turn(down.size, across.size)
        step_a, step_b = a.footprint.step_k, b.footprint.step_k
        long, short = max(step_a, step_b), min(step_a, step_b)
        full, left = divmod(a.deep, long)
        starts = ceil_div(a.deep, short)
        cuts = max(round((starts - ceil_div(left, short)) / full), 1)

        def stretches(turns: int, parts: int) -> tuple[Stretch, int, Stretch]:
            each = turns / parts
            of_a = _supply(a, down, turns if step_a == long else each)
            of_b = _supply(b, across, turns if step_b == long else each)
            opening = each, turn, of_a, of_b
            if parts == 1:
                return opening, 0, opening
            later = (_going_on(of_a), of_b) if step_a == long else (of_a, _going_on(of_b))
            return opening, parts - 1, (each, turn, *later)

        opening, count, following = whole = stretches(long, cuts)
        rest: list[tuple[int, Callable[..., None], tuple[object, ...]]] = []
        if count:
            rest.append((count, pipeline.stretch, following))
        if full > 1:
            rest.append(
                (full - 1, self._long_step, whole) if count else (full - 1, pipeline.stretch, opening)
            )
        if left:
            rest.append((1, self._long_step, stretches(left, ceil_div(left, short))))
        return _Block(opening, self._bias(across.size), rest, self._store(down.size, across.size))

    def _turn(self, rows: int, cols: int) -> Turn:
        a, b = self._a, self._b
        (load_a, count_a), (load_b, count_b) = a.load(self._arch, rows), b.load(self._arch, cols)
        mmad = ceil_div(rows, FRACTAL_LINES) * ceil_div(cols, FRACTAL_LINES) * self._fractal_cycles
        ragged = mmad * self._last_is_shorter + (load_a + load_b) * self._others_are_longer
        single_a, single_b = a.footprint.l0_buffers == 1, b.footprint.l0_buffers == 1
        others = _TURN_INSTRUCTIONS + 2 * (single_a != single_b)
        latency = self._model.constants.mmad_latency
        if max(rows // FRACTAL_LINES, rows == 1) * (cols // FRACTAL_LINES) < costs.SETTLING_FRACTALS:
            # A small Mmad needs a barrier before the next one adds to its result.
            mmad, latency, others = mmad + latency, 0, others + 1
        if self._c.bias:
            load_a += cols * _BIAS_BYTES / self._arch.bytes_per_cycle["l1_to_table"] / a.deep
        return Turn(load_a, load_b, count_a + count_b, mmad, latency, others, single_a, single_b, ragged)

    def _bias(self, cols: int) -> Supply:
        if not self._c.bias:
            return IDLE
        cost = self._model.transfer(1, cols * _BIAS_BYTES, cols * _BIAS_BYTES, 0)
        return Supply(False, False, Fetch(*cost, _BIAS_INSTRUCTIONS), False)

    def _store(self, rows: int, cols: int) -> Fetch:
        matrix = self._c.matrix
        port, shared = matrix.transfer(self._model, rows, cols, self._c.miss, written=True)
        converting = costs.fixpipe_cycles(self._arch, rows * cols, matrix.kind.nbytes(rows * cols))
        return Fetch(max(port, converting), shared, 1)


def _steps(operand: Operand, blocks: int) -> list[tuple[int, Step]]:
    """The operand's axis in steps of so many blocks: the full ones, then the ragged one."""
    base = operand.footprint.base
    full, rest = divmod(operand.side.size, blocks * base)
    return [
        (count, _step(operand, size)) for count, size in ((full, blocks * base), (1, rest)) if count and size
    ]


def _step(operand: Operand, size: int) -> Step:
    base = operand.footprint.base
    first = min(base, size)
    one_panel = operand.stays and operand.panel_blocks > 1
    step = [(1, Visit(first, True, size if one_panel else first))]
    full, rest = divmod(size - first, base)
    for count, length in ((full, base), (1, rest)):
        if count and length:
            step.append((count, Visit(length, not operand.stays, 0 if one_panel else length)))
    return step


def _supply(operand: Operand, visit: Visit, turns: float) -> Supply:
    """For a step of so many turns."""
    if not visit.fetches:
        return IDLE
    fetch, every_turn = operand.fetch(visit.fetches), operand.panel_turns == 1
    if not every_turn:
        fetch = Fetch(fetch.port * turns, fetch.shared * turns, fetch.instructions)
    return Supply(visit.opens, operand.footprint.l1_buffers == 1, fetch, every_turn)


def _going_on(supply: Supply) -> Supply:
    """The same step, in a later stretch."""
    return Supply(False, False, supply.fetch, True) if supply.every_turn else IDLE
