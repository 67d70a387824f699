"""Hypothesis strategies for problems, and for valid tilings of them that emulate in a moment."""

from dataclasses import dataclass
from math import lcm

from hypothesis import strategies as st

import ascend_lab as lab
from ascend_lab.hardware.units import ceil_div, round_up
from ascend_lab.tiling import Problem, TCubeTiling
from ascend_lab.tiling.alignment import base_k_multiple, fractal_axes

DTYPES = ("float16", "bfloat16", "float32", "int8")
MAX_BLOCKS = 6

chips = st.sampled_from(["A2", "950", "Ascend910B4"])
templates = st.sampled_from(["norm", "mdl"])
sizes = st.one_of(
    st.sampled_from([67, 97, 131, 13, 31, 47, 2, 3, 7]),  # primes
    st.sampled_from([33, 65, 129, 17, 9, 1]),  # one past a block
    st.sampled_from([64, 96, 128, 48, 32, 16]),
    st.integers(1, 160),
)


@dataclass(frozen=True)
class Case:
    problem: Problem
    chip: str
    tiling: TCubeTiling
    template: str
    split_k: bool


def fractal_length(problem, axis):
    return lcm(*(length for _, name, length in fractal_axes(problem) if name == axis))


@st.composite
def problems(draw, sizes=sizes, formats=("ND",), narrow_output=True):
    """A problem. With "NZ" among `formats`, sizes are padded to whole fractals where they must be."""
    dtype = draw(st.sampled_from(DTYPES))
    outputs = [None, None, "float16", "bfloat16"] if narrow_output and dtype != "int8" else [None]
    options = {"dtype": dtype, "out_dtype": draw(st.sampled_from(outputs))}
    options |= {flag: draw(st.booleans()) for flag in ("bias", "transpose_a", "transpose_b")}
    options |= {f"{matrix}_format": draw(st.sampled_from(formats)) for matrix in "abc"}
    form = Problem(1, 1, 1, **options)
    return Problem(*(round_up(draw(sizes), fractal_length(form, axis)) for axis in "MNK"), **options)


@st.composite
def valid_tilings(draw, problem, chip, template="norm", split_k=False):
    """A tiling that obeys every rule, built without the planner or `validate`. Sizes up to 160 only."""
    memory = lab.chip(chip).arch.memory
    size = problem.input_type.sizeof()

    def share(axis, whole, most_shares):
        length = ceil_div(whole, draw(st.integers(1, most_shares))) + draw(st.sampled_from([0, 0, 1, 5, 20]))
        return round_up(length, lcm(draw(st.sampled_from([1, 16])), fractal_length(problem, axis)))

    def base(axis, length, multiple):
        multiple = lcm(multiple, fractal_length(problem, axis))
        fewest = ceil_div(length, MAX_BLOCKS * multiple)
        return multiple * draw(st.integers(fewest, max(fewest, 64 // multiple)))

    share_m, share_n = share("M", problem.m, 3), share("N", problem.n, 3)
    share_k = share("K", problem.k, 4) if split_k else problem.k
    base_m, base_n = base("M", share_m, 16), base("N", share_n, 16)
    base_k = base("K", share_k, base_k_multiple(problem))
    deep = ceil_div(share_k, base_k)

    def loads(step):
        return ceil_div(deep, step)

    steps = [*range(1, deep + 2), deep]
    step_ka = draw(st.sampled_from(steps))
    if template == "mdl":
        steps = [s for s in steps if loads(s) % loads(step_ka) == 0 or loads(step_ka) % loads(s) == 0]
    step_kb = draw(st.sampled_from(steps))

    def staging(side, step_k):
        blocks = (memory["L1"] // 2 - 1024) // (side * base_k * size)
        step = draw(st.integers(1, min(3, blocks // step_k))) if template == "norm" or step_k >= deep else 1
        return step, step * step_k * draw(st.integers(1, min(2, blocks // (step * step_k))))

    (step_m, depth_a), (step_n, depth_b) = staging(base_m, step_ka), staging(base_n, step_kb)
    cores = ceil_div(problem.m, share_m) * ceil_div(problem.n, share_n) * ceil_div(problem.k, share_k)
    return TCubeTiling(
        usedCoreNum=cores, M=problem.m, N=problem.n, Ka=problem.k, Kb=problem.k,
        singleCoreM=share_m, singleCoreN=share_n, singleCoreK=share_k,
        baseM=base_m, baseN=base_n, baseK=base_k, depthA1=depth_a, depthB1=depth_b,
        stepM=step_m, stepN=step_n, stepKa=step_ka, stepKb=step_kb,
        isBias=problem.bias, iterateOrder=draw(st.integers(0, 1)),
        **{field: draw(st.integers(1, 2)) for field in ("dbL0A", "dbL0B", "dbL0C")},
    )  # fmt: skip


@st.composite
def valid_cases(draw, formats=("ND",)):
    """A problem, a chip and a valid tiling. Pass `formats=("ND", "NZ")` for fractal matrices too."""
    chip, template = draw(chips), draw(templates)
    split_k = draw(st.sampled_from([False, False, False, True]))
    problem = draw(problems(formats=formats, narrow_output=not split_k))
    return Case(problem, chip, draw(valid_tilings(problem, chip, template, split_k)), template, split_k)
