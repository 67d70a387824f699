"""A whole product: the largest share is walked, the others are scaled from it, and all share L2 and GM."""

from typing import NamedTuple

from ...hardware import Chip
from ...hardware.timing import GmModel
from ...hardware.units import FRACTAL_LINES, ceil_div
from ..buffers import ACCUMULATOR_BYTES
from ..cube_tiling import TCubeTiling
from ..footprint import lay_out
from ..prediction import Estimate
from ..problem import Problem
from .advice import Symptoms, advise
from .operand import Operand, Side, Stored, column_step
from .pipeline import Pipeline
from .traffic import Traffic, Work
from .walk import Output, Walk

PIPES = ("S", "MTE2", "MTE1", "M", "FIX")


class Kernel(NamedTuple):
    """What shapes the kernel beside its tiling."""

    whole_steps: bool
    m_passes: int = 1
    static_tiling: bool = False
    unit_flag: bool = False


class Product:
    """Times are in cycles until `estimate` hands them over."""

    def __init__(self, t: TCubeTiling, problem: Problem, chip: Chip, model: GmModel, kernel: Kernel) -> None:
        self._tiling, self._problem, self._chip, self._model, self._kernel = t, problem, chip, model, kernel
        arch, constants, order = chip.arch, model.constants, int(t.iterateOrder)
        k = min(int(t.singleCoreK), problem.k)
        side_a, side_b = _sides(t, problem, ceil_div(problem.m, kernel.m_passes))
        l1_room = arch.memory["L1"] - problem.bias * side_b.base * ACCUMULATOR_BYTES
        a, b = lay_out(side_a, side_b, k, int(t.baseK), kernel.whole_steps, arch, l1_room)
        self._traffic = traffic = Traffic(a, b, k, problem.k, order)
        gm_a, gm_b, self._c_misses = traffic.from_gm(problem, model.l2_bytes, kernel.m_passes)
        self._from_gm = gm_a + gm_b
        self._a = Operand(a, k, problem.k, model, min(gm_a / traffic.total.fetched_a, 1))
        self._b = Operand(b, k, problem.k, model, min(gm_b / traffic.total.fetched_b, 1))
        c = Stored(
            problem.output_type,
            problem.m,
            problem.n,
            FRACTAL_LINES * (problem.c_format == "NZ"),
            column_step(problem.n, side_b.size, b.base),
        )
        issue = constants.static_issue_cycles if kernel.static_tiling else constants.library_issue_cycles

        def walked(bias: bool) -> Pipeline:
            core = Pipeline(constants, issue, t.dbL0C == 1, kernel.unit_flag)
            Walk(core, arch, model, self._a, self._b, Output(c, self._c_misses, bias), k).share(
                order, kernel.m_passes
            )
            return core

        self._core = core = walked(problem.bias)
        # With split-K, only the cores of the first slice add the bias.
        self._later_slices = walked(False).end / core.end if problem.bias and k < problem.k else 1.0
        self._slices = ceil_div(problem.k, k)
        self._busy = (core.s_busy, core.mte2_busy, core.mte1_busy, core.m_busy, core.fix_busy)

    def estimate(self) -> Estimate:
        chip, problem, core, traffic = self._chip, self._problem, self._core, self._traffic
        constants, mhz, cores = self._model.constants, chip.clock_mhz, len(traffic.cores)
        all_cores = self._relative(traffic.total)
        apart, together = self._last_core_ends(), self._bandwidth_ends(all_cores)
        cycles = max(apart, together)
        busy = [time * scale / cores for time, scale in zip(self._busy, all_cores, strict=True)]
        # Time spent queueing for the shared bandwidth counts as busy, as on the chip.
        loads = core.shared_loads / (core.shared_loads + core.shared_stores)
        busy[1] += (cycles - apart) * loads
        busy[4] += (cycles - apart) * (1 - loads)

        moved = self._bytes_moved()
        peak = self._model.tb_per_s
        time_us = constants.launch_us + cycles / mhz
        if cycles - core.end > core.end - constants.launch_us * mhz and together < apart:
            bottleneck = "launch"
        elif together > apart:
            gm_bound = moved["GM"] / peak["GM"] > (moved["L2"] - moved["GM"]) / peak["L2"]
            bottleneck = "GM" if gm_bound else "L2"
        else:
            bottleneck = PIPES[self._busy.index(max(self._busy))]
        limit, fields = advise(self._tiling, self._symptoms(bottleneck, all_cores[3]))
        per_cycle = 2 * FRACTAL_LINES**2 * chip.arch.mmad_k_per_cycle[problem.dtype]
        return Estimate(
            time_us=time_us,
            pipe_us={pipe: min(time, cycles) / mhz for pipe, time in zip(PIPES, busy, strict=True)},
            bottleneck=bottleneck,
            bytes_moved=moved,
            flops=2 * problem.m * problem.n * problem.k,
            peak_tflops=per_cycle * chip.cube_cores * mhz / 1e6,
            peak_tb_per_s=dict(peak),
            limit=limit,
            helpful_fields=fields,
        )

    def _relative(self, work: Work) -> tuple[float, float, float, float, float]:
        """Each pipe's work, over that in the largest share."""
        most = self._traffic.kinds[0]
        return (
            work.turns / most.turns,
            (work.fetched_a + work.fetched_b) / (most.fetched_a + most.fetched_b),
            work.loaded / most.loaded,
            work.multiplied / most.multiplied,
            work.stored / most.stored,
        )

    def _last_core_ends(self) -> float:
        """With bandwidth to spare. Cores start one after another, and shares beyond them wait their turn."""
        core, constants, chip = self._core, self._model.constants, self._chip
        end, busiest = core.end, max(self._busy)
        latency = 2 * constants.gm_latency + constants.load_latency + constants.mmad_latency
        lengths = [end]
        for work in self._traffic.kinds[1:]:
            scale = max([time * part for time, part in zip(self._busy, self._relative(work), strict=True)])
            lengths.append(latency + (end - latency) * scale / busiest)
        shares = [lengths[kind] for kind in self._traffic.cores]
        first_slice, at_once = len(shares) // self._slices, min(len(shares), chip.cube_cores)
        shares[first_slice:] = [length * self._later_slices for length in shares[first_slice:]]
        # Cores that start or stop together queue for their first load and their last store.
        (port, shared), store = core.first_loads, core.last_store
        crowd = max(shared * at_once - port, store.shared * at_once - store.port) / max(at_once - 1, 1)
        gap = max(constants.dispatch_us * chip.clock_mhz, crowd)
        ends = [i * gap + length for i, length in enumerate(shares[:at_once])]
        for i in range(at_once, len(shares)):
            ends[i % at_once] += shares[i]
        return max(ends)

    def _bandwidth_ends(self, all_cores: tuple[float, ...]) -> float:
        """With the shared bandwidth never idle."""
        core = self._core
        total = core.shared_loads * all_cores[1] + core.shared_stores * all_cores[4]
        until_last_use = total * core.shared_until_last_use / (core.shared_loads + core.shared_stores)
        return max(total, until_last_use + core.end - core.last_use) + self._model.constants.gm_latency

    def _bytes_moved(self) -> dict[str, int]:
        total, passes = self._traffic.total, self._kernel.m_passes
        nbytes, problem = self._a.side.kind.nbytes, self._problem
        fetched = nbytes((total.fetched_a + total.fetched_b) * passes)
        out_bytes = problem.output_type.nbytes
        return {
            "GM": nbytes(round(self._from_gm * passes)) + out_bytes(problem.m * problem.n) * self._c_misses,
            "L2": fetched + out_bytes(total.stored * passes),
            "L1": fetched,
            "L0": nbytes(total.loaded * passes),
        }

    def _symptoms(self, bottleneck: str, cube_work: float) -> Symptoms:
        a, b, end, cube_cores = self._a, self._b, self._core.end, self._chip.cube_cores
        return Symptoms(
            bottleneck,
            {pipe: time / end for pipe, time in zip(PIPES, self._busy, strict=True)},
            tuple(
                name
                for name, it in (("depthA1", a), ("depthB1", b))
                if it.footprint.l1_buffers == 1 and not (it.stays and it.count <= it.footprint.step)
            ),
            a.count * b.count,
            self._traffic.kinds[0].turns,
            cube_work / (cube_cores * ceil_div(len(self._traffic.cores), cube_cores)),
            self._kernel.whole_steps,
        )


def _sides(t: TCubeTiling, problem: Problem, m: int) -> tuple[Side, Side]:
    kind, n = problem.input_type, problem.n
    of_a = map(int, (min(t.singleCoreM, m), t.baseM, t.stepM, t.stepKa, t.depthA1, t.dbL0A))
    of_b = map(int, (min(t.singleCoreN, n), t.baseN, t.stepN, t.stepKb, t.depthB1, t.dbL0B))
    return (
        Side._make((kind, not problem.transpose_a, *of_a, m, problem.a_format == "NZ", "L0A")),
        Side._make((kind, problem.transpose_b, *of_b, n, problem.b_format == "NZ", "L0B")),
    )
