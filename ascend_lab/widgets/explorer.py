"""The tiling explorer: every view and control of a `TilingModel` on one screen."""

from typing import Any

import traitlets

from ..errors import InputError
from ..plots import Scene, stacked, tiling
from ..tiling import Problem, TCubeTiling
from .dashboard import Dashboard, column, row
from .tiling_controls import ProblemControls, RunBar, TilingSliders
from .tiling_model import TilingModel, TilingTrait
from .tiling_views import CoreSplitView, GaugesView, RulesView, TilingTableView, VerdictView


class TilingExplorer(Dashboard):
    """Drag a tiling's sliders, see what they do to the cores and buffers, and run the kernel.

        TilingExplorer(1024, 1024, 512, dtype="int8", chip="950", cores=8)
        TilingExplorer(problem, tiling=mine)
        TilingExplorer(a=a, b=b, bias=bias)

    It takes the arguments of `TilingModel`, or a model. Setting `tiling` moves the sliders; `run` is the last
    run; `model` has a trait for each control.
    """

    tiling = TilingTrait(TCubeTiling())
    run = traitlets.Any(None)

    def __init__(self, m: int | Problem | TilingModel | None = None, *args: Any, **options: Any) -> None:
        if isinstance(m, TilingModel) and (args or options):
            raise InputError("An explorer on an existing model takes nothing else; set the model's traits.")
        self.model = model = m if isinstance(m, TilingModel) else TilingModel(m, *args, **options)
        self.choices, self.sliders, self.run_bar = ProblemControls(model), TilingSliders(model), RunBar(model)
        self.gauges, self.rules, self.split = GaugesView(model), RulesView(model), CoreSplitView(model)
        self.verdict, self.table = VerdictView(model), TilingTableView(model)
        views = row(column(self.gauges, self.rules, width=250), column(self.split, width=250))
        super().__init__(
            self.choices,
            [column(self.sliders, width=220, grow=0), column(views, width=250)],
            [column(self.run_bar, width=220, grow=0), column(self.verdict, width=250)],
            self.table,
        )
        self.layout.max_width = "1100px"
        self.layout.padding = "2px 4px"
        self._links: list[Any] = [
            traitlets.link((model, "tiling"), (self, "tiling")),
            traitlets.dlink((model, "run"), (self, "run")),
        ]

    @property
    def problem(self) -> Problem:
        return self.model.problem

    def picture(self) -> Scene:
        model = self.model
        if self.split.error:
            return super().picture()
        core = int(self.split.selected or 0)
        still = tiling(model.tiling, model.problem, model.chip, template=model.template, core=core)
        return stacked(still, self.verdict.scene) if model.run_is_current else still

    def close(self) -> None:
        while getattr(self, "_links", None):
            self._links.pop().unlink()
        super().close()

    @traitlets.validate("tiling")
    def _check_tiling(self, proposal: Any) -> TCubeTiling:
        return self.model.check_tiling(proposal["value"])
