"""`lab.tiling.estimate` against numpy's 1024³ float32 product."""

import numpy as np

from ascend_lab.tiling import Problem, estimate, plan

from .timing import Ratio, in_turn

_CALLS = 20


def against_numpy(problem: Problem) -> Ratio:
    tiling, square = plan(problem, template="mdl"), np.ones((1024, 1024), np.float32)
    ours, numpy = in_turn(
        lambda: [estimate(tiling, problem, template="mdl") for _ in range(_CALLS)],
        lambda: square @ square,
        rounds=41,
    )
    work = f"the estimate at {problem.m} × {problem.n} × {problem.k}, against numpy at 1024³"
    return Ratio(work, ours / _CALLS, numpy, target=1 / 50)


def estimate_8192() -> Ratio:
    return against_numpy(Problem(8192, 8192, 8192))


def estimate_ragged() -> Ratio:
    return against_numpy(Problem(5001, 7003, 3001))
