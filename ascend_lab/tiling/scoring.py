"""A rough count of cycles that ranks candidates: published rates, GM traffic, and guessed start-up costs."""

from ..hardware.units import FRACTAL_LINES, ceil_div, round_up
from .candidates import Candidate, Request, Split, Staging

# None of these is published. They only have to put tilings in a sensible order.
_CORE_GM_BYTES_PER_CYCLE = 128
_ROW_BYTES = 32  # what starting one more row of a transfer costs, as bytes
_TRANSFER_CYCLES = 32
_MMAD_CYCLES = 16
_CORE_START_CYCLES = 4
_HIDDEN_LOAD_WEIGHT = 0.1  # Loads never hide wholly behind the cube.
_GROUPED_ORDER_PENALTY = 1.05
_RAGGED_PENALTY = 1.005


class Scorer:
    """Scores the candidates of one request; lower is better."""

    def __init__(self, request: Request) -> None:
        self.request = request
        problem, chip = request.problem, request.chip
        kind = problem.input_type
        self.element = kind.bits / 8
        self.out_element = problem.output_type.bits / 8
        self.c0 = kind.c0
        self.k_per_cycle = chip.arch.mmad_k_per_cycle[kind.name]
        self.rates = chip.arch.bytes_per_cycle
        self.l2_bytes_per_cycle = chip.l2_tb_per_s * 1e6 / chip.clock_mhz
        self.mdl = request.template == "mdl"

    def misfit(self, candidate: Candidate) -> int:
        """How many of the kernel's likely assumptions a candidate breaks. This ranks before the cycles."""
        ragged = self.request.limits.c_to_ub and self._ragged(candidate)
        return self.split_misfit(candidate.split) + 2 * ragged

    def split_misfit(self, split: Split) -> int:
        request = self.request
        c_to_ub = request.limits.c_to_ub
        # A mixed kernel is launched on usedCoreNum // 2 AI cores, which would drop an odd share.
        mixed = c_to_ub or request.cores > request.chip.cube_cores
        return 4 * (mixed and split.cores % 2) + (c_to_ub and split.cores < request.cores)

    def floor(self, split: Split) -> float:
        """Cycles that no candidate with this split can beat."""
        m, n, k = self._extent(split)
        loads = (m + n) * k * self.element / self._gm_rate(split)
        return max(self._cube(m, n, k), loads) + _HIDDEN_LOAD_WEIGHT * loads

    def cycles(self, candidate: Candidate) -> float:
        """The cycles of the core with the largest share."""
        split, block, a, b, order = candidate
        problem = self.request.problem
        m, n, k = self._extent(split)
        rows, cols, deep = ceil_div(m, block.m), ceil_div(n, block.n), ceil_div(k, block.k)
        cube = self._cube(m, n, k) + rows * cols * deep * _MMAD_CYCLES
        to_l0 = k * self.element * (m * cols / self.rates["l1_to_l0a"] + n * rows / self.rates["l1_to_l0b"])
        out = (m * n * self.out_element + m * cols * _ROW_BYTES) / self.rates["fixpipe"]
        if split.k < problem.k:
            out *= 2  # An atomic add reads C as well.

        rate = self._gm_rate(split)
        pass_a, first_a = self._one_pass(m, block.m, k, block.k, a, not problem.transpose_a, rate)
        pass_b, first_b = self._one_pass(n, block.n, k, block.k, b, problem.transpose_b, rate)
        passes_a = _passes(a, rows, b, cols, deep, held=order == 1)
        passes_b = _passes(b, cols, a, rows, deep, held=order == 0)
        loads = pass_a * passes_a + pass_b * passes_b
        # With one buffer, the cube waits for each refill; with two, only for the first.
        waits = self._wait(a, rows, deep, pass_a * passes_a, first_a)
        waits += self._wait(b, cols, deep, pass_b * passes_b, first_b)

        compute = max(cube, to_l0) if min(block.db_a, block.db_b) == 2 else cube + to_l0
        exposed_out = out / (rows * cols) if block.db_c == 2 else out
        total = max(max(compute + waits, loads) + exposed_out, out) + _HIDDEN_LOAD_WEIGHT * loads
        total += split.cores * _CORE_START_CYCLES
        if (a if order else b).across > 1:
            total *= _GROUPED_ORDER_PENALTY
        return total * _RAGGED_PENALTY if self._ragged(candidate) else total

    def _extent(self, split: Split) -> tuple[int, int, int]:
        problem = self.request.problem
        return min(split.m, problem.m), min(split.n, problem.n), min(split.k, problem.k)

    def _cube(self, m: int, n: int, k: int) -> float:
        return (
            ceil_div(m, FRACTAL_LINES) * ceil_div(n, FRACTAL_LINES) * round_up(k, self.c0) / self.k_per_cycle
        )

    def _gm_rate(self, split: Split) -> float:
        return min(_CORE_GM_BYTES_PER_CYCLE, self.l2_bytes_per_cycle / split.cores)

    def _one_pass(
        self, side: int, base: int, k: int, base_k: int, staging: Staging, k_innermost: bool, rate: float
    ) -> tuple[float, float]:
        """The cycles to bring an operand's share into L1 once, and those of its first transfer."""
        if self.mdl:
            base, base_k = base * staging.across, base_k * staging.along
        across, along = ceil_div(side, base), ceil_div(k, base_k)
        gm_rows = side * along if k_innermost else k * across
        cycles = (side * k * self.element + gm_rows * _ROW_BYTES) / rate + across * along * _TRANSFER_CYCLES
        return cycles, cycles * min(base / side, 1) * min(base_k / k, 1)

    @staticmethod
    def _wait(staging: Staging, count: int, deep: int, loads: float, first: float) -> float:
        return first if staging.buffers == 2 or (staging.across >= count and staging.along >= deep) else loads

    def _ragged(self, candidate: Candidate) -> bool:
        problem, split, block = self.request.problem, candidate.split, candidate.block
        return bool(problem.m % split.m or problem.n % split.n or split.m % block.m or split.n % block.n)


def _passes(own: Staging, own_count: int, other: Staging, other_count: int, deep: int, held: bool) -> int:
    """How often an operand is loaded. `held` says that the order finishes with its panels one by one."""
    if own.along < deep:
        return other_count
    return 1 if held or own.across >= own_count else ceil_div(other_count, other.across)
