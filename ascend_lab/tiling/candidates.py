"""The tilings worth scoring. Each obeys the rules by construction; none is ranked here."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import lcm
from typing import NamedTuple

from ..hardware import Chip
from ..hardware.units import FRACTAL_LINES, ceil_div, round_up
from .alignment import MAX_BASE, base_k_multiple, fractal_axes, square_side
from .buffers import ACCUMULATOR_BYTES
from .cube_tiling import TCubeTiling
from .limits import FREE, Limits, Triple
from .problem import Problem

M, N, K = range(3)
_BLOCK_SIDES = (512, 256, 128, 64, 32, 16)
# Shares that start on such a boundary keep their GM rows aligned and their base blocks whole.
_SHARE_BOUNDARY = 128


@dataclass(frozen=True)
class Request:
    """Everything that the planner was asked."""

    problem: Problem
    chip: Chip
    cores: int
    base: Triple
    template: str
    split_k: bool
    limits: Limits


class Split(NamedTuple):
    """One core's share, and how many cores get one."""

    m: int
    n: int
    k: int
    cores: int


class Block(NamedTuple):
    """The base block, and its buffers in L0A, L0B and L0C."""

    m: int
    n: int
    k: int
    db_a: int
    db_b: int
    db_c: int


class Staging(NamedTuple):
    """One operand in L1: `buffers` steps, each of `across` blocks in M or N and `along` blocks in K."""

    across: int
    along: int
    buffers: int

    @property
    def depth(self) -> int:
        return self.across * self.along * self.buffers


class Candidate(NamedTuple):
    split: Split
    block: Block
    a: Staging
    b: Staging
    order: int

    def tiling(self, problem: Problem) -> TCubeTiling:
        split, block, a, b, order = self
        tiling = TCubeTiling(
            usedCoreNum=split.cores, M=problem.m, N=problem.n, Ka=problem.k, Kb=problem.k,
            singleCoreM=split.m, singleCoreN=split.n, singleCoreK=split.k,
            baseM=block.m, baseN=block.n, baseK=block.k,
            depthA1=a.depth, stepM=a.across, stepKa=a.along,
            depthB1=b.depth, stepN=b.across, stepKb=b.along,
            isBias=problem.bias, iterateOrder=order, dbL0A=block.db_a, dbL0B=block.db_b, dbL0C=block.db_c,
        )  # fmt: skip
        tiling.planned_for = problem
        return tiling


class Space:
    """The choices that a request leaves open, level by level: split, base block, then L1."""

    def __init__(self, request: Request) -> None:
        self.request = request
        problem = request.problem
        self.sizes = (problem.m, problem.n, problem.k)
        self.memory = request.chip.arch.memory
        self.bits = problem.input_type.bits
        axes = fractal_axes(problem)
        self.fractal = [lcm(*(length for _, axis, length in axes if axis == name)) for name in "MNK"]
        required = (FRACTAL_LINES, FRACTAL_LINES, base_k_multiple(problem))
        self.required = [lcm(*pair) for pair in zip(required, self.fractal, strict=True)]
        # A transposing load turns whole squares, so sizes in whole squares waste nothing.
        side = square_side(problem.input_type)
        turn_a, turn_b = problem.transpose_a, not problem.transpose_b
        turned = (turn_a, turn_b, turn_a or turn_b)
        self.preferred = [
            lcm(unit, side if turn else 1) for unit, turn in zip(self.required, turned, strict=True)
        ]
        self.widest = [
            min(MAX_BASE, self.memory[name] * 8 // self.bits // side if turn else MAX_BASE)
            for name, turn in (("L0A", turn_a), ("L0B", turn_b))
        ] + [MAX_BASE]
        if problem.bias:
            self.widest[N] = min(self.widest[N], self.memory["BT"] // ACCUMULATOR_BYTES)

    def splits(self) -> Iterator[Split]:
        """Ways to share the product out. Each cuts N as finely as the cores left by M and K allow."""
        cores = self.request.cores
        down, across = self._shares(M), self._shares(N)
        for k, slices in self._shares(K):
            for m, rows in down:
                fitting = [(n, cols) for n, cols in across if slices * rows * cols <= cores]
                # The finest cut may have ragged blocks, so the next ones are tried as well.
                for n, cols in fitting[-3:]:
                    yield Split(m, n, k, slices * rows * cols)

    def within(self, split: Split) -> Iterator[Candidate]:
        """The candidates that use this split."""
        for block in self._blocks(split):
            for a, b, order in self._stagings(split, block):
                yield Candidate(split, block, a, b, order)

    def smallest_base(self, axis: int) -> int:
        fixed = self.request.base[axis]
        return (
            fixed
            if fixed != FREE
            else round_up(max(self.request.limits.min_base[axis], 1), self.required[axis])
        )

    def ub_bytes(self, base_m: int, base_n: int) -> int:
        """What one base block of C takes in UB, if it goes there."""
        return self.request.problem.output_type.nbytes(base_m * base_n) if self.request.limits.c_to_ub else 0

    def _shares(self, axis: int) -> list[tuple[int, int]]:
        """The share lengths along an axis, longest first, each with the number of shares that it makes."""
        request, size = self.request, self.sizes[axis]
        limits = request.limits
        multiple = lcm(max(limits.share_multiple[axis], 1), self.fractal[axis])
        low, high = limits.min_share[axis], limits.max_share[axis]
        whole_k = axis == K and not request.split_k
        if limits.share[axis] != FREE:
            lengths = {limits.share[axis]}
        elif whole_k:
            lengths = {size}
        else:
            unit = lcm(multiple, self.preferred[axis])
            coarse = lcm(unit, _SHARE_BOUNDARY if request.base[axis] == FREE else request.base[axis])
            even = {max(ceil_div(size, count), low) for count in range(1, request.cores + 1)}
            whole = round_up(max(size, low), multiple)
            # Whoever fixes a base block wants to see it run, so no share is cut smaller than that.
            filled = {max(length, request.base[axis]) for length in even}
            lengths = {min(round_up(length, step), whole) for length in filled for step in (unit, coarse)}
            if high != FREE:
                lengths |= {round_up(length, multiple) for length in even}
        return [
            (length, ceil_div(size, length))
            for length in sorted(lengths, reverse=True)
            if low <= length and (high == FREE or length <= high) and (length == size or not whole_k)
        ]

    def _sides(self, axis: int, share: int) -> list[int]:
        """The lengths to try for one side of the base block, longest first."""
        if self.request.base[axis] != FREE:
            return [self.request.base[axis]]
        low, high = self.smallest_base(axis), self._largest_base(axis)
        unit = self.preferred[axis]
        cover = round_up(min(share, self.sizes[axis]), unit)
        sides = {min(side, cover) for side in _BLOCK_SIDES if side % unit == 0} | {unit}
        if self.request.limits.c_to_ub:
            sides |= {
                side for side in range(unit, min(cover, _BLOCK_SIDES[0]) + 1, unit) if share % side == 0
            }
        return sorted((side for side in sides if low <= side <= high), reverse=True) or [low] * (low <= high)

    def _largest_base(self, axis: int) -> int:
        asked = self.request.limits.max_base[axis]
        return self.widest[axis] if asked == FREE else min(asked, self.widest[axis])

    def _blocks(self, split: Split) -> Iterator[Block]:
        """The large base blocks that fit. One under a quarter of the largest only adds loads."""
        pairs = [(m, n) for m in self._sides(M, split.m) for n in self._sides(N, split.n)]
        pairs.append((self.smallest_base(M), self.smallest_base(N)))
        largest = 0
        for m, n in sorted(dict.fromkeys(pairs), key=lambda pair: -pair[0] * pair[1]):
            if m * n * 4 <= largest and not self.request.limits.c_to_ub:
                return
            if block := self._block(m, n, min(split.k, self.sizes[K])):
                largest = max(largest, m * n)
                yield block

    def _block(self, m: int, n: int, k_share: int) -> Block | None:
        """An m × n block with the deepest K that double-buffers, or failing that with one that fits."""
        sums = self.memory["L0C"] // (m * n * ACCUMULATOR_BYTES)
        if (
            not sums
            or self.ub_bytes(m, n) > self.memory["UB"]
            or m > self._largest_base(M)
            or n > self._largest_base(N)
        ):
            return None
        k_in_a, k_in_b = (
            self.memory[name] * 8 // (side * self.bits) for name, side in (("L0A", m), ("L0B", n))
        )
        room = min(k_in_a, k_in_b, self._l1_room(n) * 8 // ((m + n) * self.bits))
        k, high = self.smallest_base(K), self._largest_base(K)
        if k > min(room, high):
            return None
        if self.request.base[K] == FREE:
            unit, deepest = self.preferred[K], min(room // 2, high)
            cover = round_up(k_share, unit)
            if deepest >= unit:
                k = max(k, cover if cover <= deepest else 1 << (deepest.bit_length() - 1))
            elif min(room, high) >= unit:
                k = max(k, unit)
        return Block(m, n, k, min(k_in_a // k, 2), min(k_in_b // k, 2), min(sums, 2))

    def _l1_room(self, base_n: int) -> int:
        return self.memory["L1"] - (base_n * ACCUMULATOR_BYTES if self.request.problem.bias else 0)

    def _stagings(self, split: Split, block: Block) -> Iterator[tuple[Staging, Staging, int]]:
        """Ways to fill L1, with the order that each needs: both operands stream, or one stays."""
        limits = self.request.limits
        room = self._l1_room(block.n)
        a_bytes, b_bytes = block.m * block.k * self.bits // 8, block.n * block.k * self.bits // 8
        rows, cols, deep = ceil_div(split.m, block.m), ceil_div(split.n, block.n), ceil_div(split.k, block.k)
        forced = 0 if limits.c_to_ub and limits.iterate_order == FREE else limits.iterate_order
        yield *self._streams(room, a_bytes, b_bytes, deep), max(forced, 0)
        if forced != 1:
            for b, a in _stays(room, b_bytes, cols, a_bytes, rows, deep, may_group=forced == FREE):
                yield a, b, 0
        if forced != 0:
            for a, b in _stays(room, a_bytes, rows, b_bytes, cols, deep, may_group=forced == FREE):
                yield a, b, 1

    def _streams(self, room: int, a_bytes: int, b_bytes: int, deep: int) -> tuple[Staging, Staging]:
        """Both operands pass through L1 in double-buffered steps, as long as its two halves allow."""
        if 2 * (a_bytes + b_bytes) > room:
            return Staging(1, 1, 1), Staging(1, 1, 1)
        along_a, along_b = _stream_step(room // 2, a_bytes, deep), _stream_step(room // 2, b_bytes, deep)
        if along_a and along_b:
            loads = sorted((ceil_div(deep, along_a), ceil_div(deep, along_b)))
            if self.request.template != "mdl" or loads[1] % loads[0] == 0:
                return Staging(1, along_a, 2), Staging(1, along_b, 2)
        both = Staging(1, _stream_step(room, a_bytes + b_bytes, deep), 2)
        return both, both


def _stream_step(room: int, block_bytes: int, deep: int) -> int:
    """The blocks in one of two steps. Half of K at most, so that loading the second overlaps the first."""
    return min(room // (2 * block_bytes), ceil_div(deep, 2))


def _stays(
    room: int,
    held_bytes: int,
    held_count: int,
    other_bytes: int,
    other_count: int,
    deep: int,
    may_group: bool,
) -> Iterator[tuple[Staging, Staging]]:
    """Stagings in which one operand's panel, all of K deep, stays in L1 while the other operand passes."""
    panel, other_panel = held_bytes * deep, other_bytes * deep
    if other_count == 1 and held_count > 1:
        return  # The other order keeps the one panel that there is.
    for buffers in (2, 1) if held_count > 1 else (1,):
        held, left = Staging(1, deep, buffers), room - buffers * panel
        if other_count * other_panel <= left:
            yield held, Staging(other_count, deep, 1)
            return
        if (along := _stream_step(left, other_bytes, deep)) > 0:
            yield held, Staging(1, along, 2)
    group = min((room - 2 * other_panel) // panel, held_count)
    if may_group and group > 1:
        yield Staging(group, deep, 1), Staging(1, deep, 2)
