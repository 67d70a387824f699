"""Seeded tilings of products that keep a chip busy for a while, yet emulate in a moment."""

import random

import ascend_lab as lab
from ascend_lab.hardware.units import ceil_div, round_up
from ascend_lab.tiling import Problem, TCubeTiling, plan, validate

from .strategies import DTYPES, Case

MAX_MMADS = 1500


def large_case(seed):
    """One in three is the planner's; the others have random fields."""
    rng = random.Random(seed)
    chip, template = rng.choice(["A2", "950", "Ascend910B4"]), rng.choice(["norm", "mdl"])
    sizes = [rng.choice([256, 512, 768, 1024, rng.randint(100, 1200)]) for _ in "MNK"]
    problem = Problem(*sizes, rng.choice(DTYPES), None, *(rng.random() < 0.3 for _ in range(3)))
    cores = rng.choice([1, 2, 4, 8, lab.chip(chip).cube_cores])
    if seed % 3 == 0:
        return Case(problem, chip, plan(problem, chip, cores, template=template), template, False)
    while True:
        tiling = _random_tiling(rng, problem, cores)
        blocks = (
            ceil_div(size, getattr(tiling, f"base{axis}")) for size, axis in zip(sizes, "MNK", strict=True)
        )
        if next(blocks) * next(blocks) * next(blocks) <= MAX_MMADS and not validate(
            tiling, problem, chip, template=template
        ):
            return Case(problem, chip, tiling, template, False)


def _random_tiling(rng, problem, cores):
    down = rng.choice([count for count in range(1, cores + 1) if cores % count == 0])
    share_m = round_up(ceil_div(problem.m, down), 16)
    share_n = round_up(ceil_div(problem.n, cores // down), 16)
    base_m, base_n = (rng.choice([32, 64, 96, 128, 128, 256]) for _ in "MN")
    base_k = rng.choice([32, 64, 128])
    step_ka, step_kb = (rng.choice([1, 2, 3, 4, 8, ceil_div(problem.k, base_k)]) for _ in "AB")
    step_m, step_n = (rng.choice([1, 1, 2, 3]) for _ in "MN")
    return TCubeTiling(
        usedCoreNum=ceil_div(problem.m, share_m) * ceil_div(problem.n, share_n),
        M=problem.m, N=problem.n, Ka=problem.k, Kb=problem.k, isBias=problem.bias,
        singleCoreM=share_m, singleCoreN=share_n, singleCoreK=problem.k,
        baseM=base_m, baseN=base_n, baseK=base_k, stepM=step_m, stepN=step_n, stepKa=step_ka, stepKb=step_kb,
        depthA1=step_m * step_ka * rng.randint(1, 2), depthB1=step_n * step_kb * rng.randint(1, 2),
        iterateOrder=rng.randint(0, 1), **{field: rng.randint(1, 2) for field in ("dbL0A", "dbL0B", "dbL0C")},
    )  # fmt: skip
