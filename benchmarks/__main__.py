"""Runs every benchmark, or those whose names contain an argument. Exits with 1 if one misses its target."""

import sys

from .matmul import matmul_1024
from .timeline import timeline_redraw

BENCHMARKS = [matmul_1024, timeline_redraw]

missed = False
print("| work | ours | yardstick | ratio | at most |\n| --- | --- | --- | --- | --- |")
for benchmark in BENCHMARKS:
    if not sys.argv[1:] or any(part in benchmark.__name__ for part in sys.argv[1:]):
        r = benchmark()
        missed |= r.value > r.target
        print(
            f"| {r.work} | {r.ours:.4g} {r.unit} | {r.yardstick:.4g} {r.unit} | {r.value:.3g} | {r.target:g} |",
            flush=True,
        )
sys.exit(missed)
