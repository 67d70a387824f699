"""The time of a tiling, without moving data."""

from .. import hardware
from ..hardware import Chip, costs, timing
from ..hardware.chips import DEFAULT_CHIP
from ..hardware.units import ceil_div
from .cube_tiling import TCubeTiling
from .prediction import Estimate
from .problem import Problem
from .rules import TilingError, validate


def estimate(
    tiling: TCubeTiling,
    problem: Problem,
    chip: str | Chip = DEFAULT_CHIP,
    template: str = "norm",
    *,
    check: bool = True,
) -> Estimate:
    """The modelled time of the Matmul library with this tiling. `check=False` trusts that it is valid."""
    chip, t = hardware.chip(chip), tiling
    if check and (broken := validate(t, problem, chip, template=template, split_k=t.singleCoreK < problem.k)):
        raise TilingError(f"This tiling cannot run, so it has no time. {broken[0]}", broken)
    model, kind, arch = timing.GmModel(chip), problem.input_type, chip.arch
    m, n, k = min(t.singleCoreM, problem.m), min(t.singleCoreN, problem.n), int(t.singleCoreK)
    bm, bn, bk = min(t.baseM, m), min(t.baseN, n), min(t.baseK, k)
    blocks = ceil_div(m, bm) * ceil_div(n, bn)
    turns, a, b = blocks * ceil_div(k, bk), kind.nbytes(bm * bk), kind.nbytes(bn * bk)
    cycles = {
        "S": turns * 12 * model.constants.library_issue_cycles,
        "MTE2": turns * model.transfer(bm + bn, kind.nbytes(bk), 512, 0).port,
        "MTE1": turns * (costs.move_cycles(arch, "l1_to_l0a", a) + costs.move_cycles(arch, "l1_to_l0b", b)),
        "M": turns * costs.mmad_cycles(arch, bm, bn, bk, kind.name),
        "FIX": blocks * model.transfer(bm, problem.output_type.nbytes(bn), 512, 0).port,
    }
    pipe_us = {pipe: float(count / chip.clock_mhz) for pipe, count in cycles.items()}
    busiest = max(pipe_us, key=pipe_us.__getitem__)
    loaded, stored = int(turns * (a + b) * t.usedCoreNum), problem.output_type.nbytes(problem.m * problem.n)
    gm = kind.nbytes((problem.m + problem.n) * problem.k)
    return Estimate(
        time_us=pipe_us[busiest] + pipe_us["FIX"] + model.constants.launch_us,
        pipe_us=pipe_us,
        bottleneck=busiest,
        bytes_moved={"GM": gm, "L2": loaded + stored, "L1": loaded, "L0": loaded},
        flops=2 * problem.m * problem.n * problem.k,
        peak_tflops=512 * arch.mmad_k_per_cycle[kind.name] * chip.cube_cores * chip.clock_mhz / 1e6,
        peak_tb_per_s={"GM": chip.gm_tb_per_s, "L2": chip.l2_tb_per_s},
        limit=f"{busiest} is the busiest pipe.",
        helpful_fields=("baseM", "baseN"),
    )
