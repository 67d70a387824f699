"""Models, and the live views and controls that share them."""

from .blaslt_explorer import BlasLtControls, BlasLtExplorer, MatricesView, RankingView
from .blaslt_model import BlasLtModel
from .chip_copies import CopyOnBothExplorer, CopyOnBothView
from .controls import Choice, Controls, Slider, Toggle
from .copy_explorer import CopyControls, CopyExplorer, CopyModel, CopyView
from .core_map import PipeExplorer, PipeMapView, PipeModel, PipeTableView
from .dashboard import Dashboard
from .explorer import TilingExplorer
from .follower import Follower, FollowView
from .layout_explorer import LayoutControls, LayoutExplorer, LayoutModel, LayoutView
from .model import Model
from .orders import OrderExplorer, OrderModel, OrderView
from .run_model import RunModel
from .speed_views import HeatMapView, PipeLoadView, RooflineView, TimeView, TrafficView
from .stepper import Stepper, StepView
from .tiling_controls import HeatMapControls, ProblemControls, RunBar, TilingSliders
from .tiling_model import TilingModel
from .tiling_views import CoreSplitView, GaugesView, RulesView, TilingTableView, VerdictView
from .timeline import CoreMapView, Timeline, TimelineView, TimeWindow
from .view import Event, View

__all__ = [
    "BlasLtControls",
    "BlasLtExplorer",
    "BlasLtModel",
    "Choice",
    "Controls",
    "CopyControls",
    "CopyExplorer",
    "CopyModel",
    "CopyOnBothExplorer",
    "CopyOnBothView",
    "CopyView",
    "CoreMapView",
    "CoreSplitView",
    "Dashboard",
    "Event",
    "FollowView",
    "Follower",
    "GaugesView",
    "HeatMapControls",
    "HeatMapView",
    "LayoutControls",
    "LayoutExplorer",
    "LayoutModel",
    "LayoutView",
    "MatricesView",
    "Model",
    "OrderExplorer",
    "OrderModel",
    "OrderView",
    "PipeExplorer",
    "PipeLoadView",
    "PipeMapView",
    "PipeModel",
    "PipeTableView",
    "ProblemControls",
    "RankingView",
    "RooflineView",
    "RulesView",
    "RunBar",
    "RunModel",
    "Slider",
    "StepView",
    "Stepper",
    "TilingExplorer",
    "TilingModel",
    "TilingSliders",
    "TilingTableView",
    "TimeView",
    "TimeWindow",
    "Timeline",
    "TimelineView",
    "Toggle",
    "TrafficView",
    "VerdictView",
    "View",
]
