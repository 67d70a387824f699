"""A long sitting leaves memory flat. ASCEND_LAB_ROUNDS=1000 gives the full size."""

import functools
import gc
import os
import random
import tracemalloc

import ipywidgets

from ascend_lab.widgets import RunModel, Stepper, TilingExplorer, Timeline

ROUNDS = int(os.environ.get("ASCEND_LAB_ROUNDS", 20))
SIZES = {"m": (16, 32, 48), "n": (16, 32, 64), "k": (16, 64, 96), "base_k": (16, 32), "db_l0a": (1, 2)}


def bytes_held():
    """Caches with a bound fill slowly and are no leak, so they are emptied first."""
    for each in gc.get_objects():
        if type(each) is functools._lru_cache_wrapper and each.cache_parameters()["maxsize"]:
            each.cache_clear()
    gc.collect()
    return tracemalloc.get_traced_memory()[0]


def test_slider_moves_and_runs_leave_memory_flat():
    explorer, runs, dice = TilingExplorer(32, 32, 32, cores=1), RunModel(), random.Random(0)
    model, views = explorer.model, [Timeline(runs).view, Stepper(runs).view, explorer.verdict]
    ipywidgets.dlink((model, "run"), (runs, "run"))
    start = model.setting

    def play(rounds):
        for _ in range(rounds):
            trait = dice.choice(list(SIZES))
            setattr(model, trait, dice.choice(SIZES[trait]))
            assert model.execute().golden.passed and not any(view.error for view in views)
        model.restore(start)
        model.execute()
        return bytes_held()

    play(5)
    tracemalloc.start()
    try:
        warm = play(5)
        grown = play(ROUNDS) - warm
    finally:
        tracemalloc.stop()
    print(f"{ROUNDS} moves and runs: {grown:,} bytes more")
    assert grown < 256 * 1024
