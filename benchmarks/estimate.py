"""`lab.tiling.estimate` against numpy's 1024³ float32 product. No estimate is cached."""

import random
from functools import cache

import numpy as np

from ascend_lab.tiling import Problem, estimate, plan
from ascend_lab.tiling.model import compiled

from .timing import Ratio, in_turn

_CALLS = 20
_PLANS = 41


def against_numpy(
    work: str, problem: Problem, chip: str = "A2", template: str = "mdl", rounds: int = 41
) -> Ratio:
    tiling, square = plan(problem, chip, template=template), np.ones((1024, 1024), np.float32)
    ours, numpy = in_turn(
        lambda: [estimate(tiling, problem, chip, template) for _ in range(_CALLS)],
        lambda: square @ square,
        rounds,
    )
    kind = "compiled" if compiled.is_in_use() else "uncompiled"
    return Ratio(f"the {kind} estimate {work}, against numpy at 1024³", ours / _CALLS, numpy, target=1 / 50)


def estimate_8192() -> Ratio:
    return against_numpy("at 8192³", Problem(8192, 8192, 8192))


@cache
def _of_ragged_plans() -> list[Ratio]:
    """Its cost depends on the tiling and not on the size, so one product says little."""
    rng, ratios = random.Random(0), []
    for _ in range(_PLANS):
        problem = Problem(*(rng.randint(256, 8192) for _ in "mnk"), transpose_b=rng.random() < 0.5)
        ratios.append(
            against_numpy("of {}", problem, rng.choice(["A2", "950"]), rng.choice(["norm", "mdl"]), 9)
        )
    return sorted(ratios, key=lambda ratio: ratio.value)


def estimate_ragged_median() -> Ratio:
    ratio = _of_ragged_plans()[_PLANS // 2]
    return ratio._replace(work=ratio.work.format(f"the median of {_PLANS} ragged plans"))


def estimate_ragged_slowest() -> Ratio:
    ratio = _of_ragged_plans()[-1]
    return ratio._replace(work=ratio.work.format("the slowest of them"))
