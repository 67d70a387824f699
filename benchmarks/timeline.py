"""A timeline's redraw should hardly grow with the run."""

from collections.abc import Callable
from typing import Any

import numpy as np

import ascend_lab as lab

from .timing import Ratio, in_turn


def _zoom_in_and_out(depth: int) -> Callable[[], None]:
    a: Any = np.ones((256, depth), np.float16)
    tiling = lab.tiling.plan(lab.tiling.Problem(256, 256, depth), cores=1, base=(32, 32, 32))
    timeline = lab.widgets.Timeline(lab.matmul(a, a.T, tiling=tiling))
    whole = timeline.model.run.time_us

    def zoom() -> None:
        for halvings in range(10):
            timeline.window.show(
                whole / 2 - whole / 2 ** (halvings + 1), whole / 2 + whole / 2 ** (halvings + 1)
            )

    return zoom


def timeline_redraw() -> Ratio:
    long, short = in_turn(_zoom_in_and_out(4608), _zoom_in_and_out(448))
    return Ratio("timeline redraw, against a run a tenth as long", long / 10, short / 10, 2)
