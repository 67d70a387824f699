"""Seeded random problems, and valid tilings from all over the space, drawn without the planner."""

from math import log

import ascend_lab as lab
from ascend_lab.hardware.units import ceil_div, round_up
from ascend_lab.tiling import Problem, TCubeTiling, validate
from ascend_lab.tiling.alignment import base_k_multiple


def any_size(random, most):
    return max(round(2.718 ** random.uniform(0, log(most))), 1)


def random_problem(random):
    sizes = [
        round_up(4 * any_size(random, 2048) - random.randrange(4), random.choice([1, 16, 16, 128]))
        for _ in "mnk"
    ]
    dtype = random.choice(["float16", "float16", "bfloat16", "float32", "int8"])
    return Problem(*sizes, dtype, None, *(random.random() < 0.35 for _ in range(3)))


def random_tiling(random, problem, chip, cores, template):
    memory, size = lab.chip(chip).arch.memory, problem.input_type.sizeof()
    while True:
        down = any_size(random, cores)
        across = random.choice([cores // down, any_size(random, cores // down)])
        shares = [
            round_up(ceil_div(whole, count), random.choice([1, 16, 16, 64, 128]))
            for whole, count in ((problem.m, down), (problem.n, across))
        ]
        m, n = (
            random.choice([round_up(ceil_div(share, any_size(random, 8)), 16), 16 << random.randrange(7)])
            for share in shares
        )
        unit, room = base_k_multiple(problem), memory["L0A"] // max(m, n) // size
        k = random.choice([room // 2, room // any_size(random, 8), round_up(problem.k, unit)]) // unit * unit
        if not 0 < k <= room or m * n * 4 > memory["L0C"]:
            continue
        deep = ceil_div(problem.k, k)
        ka, kb = (random.choice([deep, any_size(random, min(deep, 16))]) for _ in "ab")
        step_m, step_n = (
            random.choice([1, any_size(random, 8)]) if along == deep else 1 for along in (ka, kb)
        )
        tiling = TCubeTiling(
            usedCoreNum=ceil_div(problem.m, shares[0]) * ceil_div(problem.n, shares[1]),
            M=problem.m, N=problem.n, Ka=problem.k, Kb=problem.k, isBias=problem.bias,
            singleCoreM=shares[0], singleCoreN=shares[1], singleCoreK=problem.k, baseM=m, baseN=n, baseK=k,
            stepM=step_m, stepN=step_n, stepKa=ka, stepKb=kb, iterateOrder=random.randrange(2),
            depthA1=step_m * ka * random.choice([1, 2, 2]), depthB1=step_n * kb * random.choice([1, 2, 2]),
            dbL0A=1 + (2 * m * k * size <= memory["L0A"]), dbL0B=1 + (2 * n * k * size <= memory["L0B"]),
            dbL0C=1 + (8 * m * n <= memory["L0C"]),
        )  # fmt: skip
        if not validate(tiling, problem, chip, template=template, cores=cores):
            return tiling
