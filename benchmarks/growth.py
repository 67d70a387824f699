"""How time and memory grow, and what importing costs. Each memory figure comes from a process of its own."""

import subprocess
import sys
import tracemalloc

import ascend_lab as lab
from ascend_lab.ops import random_operands

from .timing import Ratio, in_turn

_PEAK = """
import resource, numpy as np, ascend_lab as lab
lab.matmul([[1]], [[1]]).time_us
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
before = peak()
a, b = np.ones((2, 4096, 4096), np.float16)
run = lab.matmul(a, b)
run.time_us
print(peak() - before, (a.nbytes + b.nbytes + run.output.nbytes) / 2**20)
"""


def _long_k(k: int) -> float:
    """Many small Mmads, so that the cost of each instruction counts and not its bytes."""
    problem = lab.tiling.Problem(64, 64, k)
    tiling = lab.tiling.plan(problem, cores=1, base=(32, 32, 32))
    tiling = tiling.replace(stepM=1, stepN=1, stepKa=1, stepKb=1, depthA1=2, depthB1=2)
    return lab.matmul(*random_operands(problem), tiling=tiling).time_us


def ten_times_the_instructions() -> Ratio:
    times = in_turn(lambda: _long_k(32_000), lambda: _long_k(3_200))
    return Ratio("ten times the instructions: time", *times, 12)


def memory_of_ten_times_the_instructions() -> Ratio:
    def peak(k: int) -> float:
        tracemalloc.start()
        _long_k(k)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size / 2**20

    return Ratio("ten times the instructions: peak memory", peak(32_000), peak(3_200), 10, "MiB")


def peak_memory_4096() -> Ratio:
    peak, matrices = map(float, _python(_PEAK).split())
    return Ratio("peak memory at 4096³, against its matrices", peak, matrices, 4, "MiB")


def import_time() -> Ratio:
    times = in_turn(lambda: _python("import ascend_lab"), lambda: _python("import numpy"))
    return Ratio("`import ascend_lab`, against `import numpy`", *times, 2)


def _python(program: str) -> str:
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
