"""Models, and the live views and controls that share them."""

from .controls import Choice, Controls, Slider, Toggle
from .copy_explorer import CopyControls, CopyExplorer, CopyModel, CopyView
from .dashboard import Dashboard
from .explorer import TilingExplorer
from .layout_explorer import LayoutControls, LayoutExplorer, LayoutModel, LayoutView
from .model import Model
from .run_model import RunModel
from .tiling_controls import ProblemControls, RunBar, TilingSliders
from .tiling_model import TilingModel
from .tiling_views import CoreSplitView, GaugesView, RulesView, TilingTableView, VerdictView
from .view import Event, View

__all__ = [
    "Choice",
    "Controls",
    "CopyControls",
    "CopyExplorer",
    "CopyModel",
    "CopyView",
    "CoreSplitView",
    "Dashboard",
    "Event",
    "GaugesView",
    "LayoutControls",
    "LayoutExplorer",
    "LayoutModel",
    "LayoutView",
    "Model",
    "ProblemControls",
    "RulesView",
    "RunBar",
    "RunModel",
    "Slider",
    "TilingExplorer",
    "TilingModel",
    "TilingSliders",
    "TilingTableView",
    "Toggle",
    "VerdictView",
    "View",
]
