"""Models, and the live views and controls that share them."""

from .blaslt_explorer import BlasLtControls, BlasLtExplorer, MatricesView, RankingView
from .blaslt_model import BlasLtModel
from .chip_copies import CopyOnBothExplorer, CopyOnBothView
from .controls import Choice, Controls, Slider, Toggle
from .copy_explorer import CopyExplorer, CopyModel, CopyView
from .core_map import PipeExplorer, PipeMapView, PipeModel, PipeTableView
from .dashboard import Dashboard
from .explorer import TilingExplorer
from .follower import Follower
from .layout_explorer import LayoutExplorer, LayoutModel, LayoutView
from .model import Model
from .orders import OrderExplorer, OrderModel, OrderView
from .run_model import RunModel
from .speed_views import HeatMapView, PipeLoadView, RooflineView, TimeView, TrafficView
from .stepper import Stepper
from .tiling_controls import RunBar, TilingSliders
from .tiling_model import TilingModel
from .tiling_views import CoreSplitView, GaugesView, RulesView, TilingTableView, VerdictView
from .timeline import SharesView, Timeline
from .view import Event, View

__all__ = [
    "BlasLtControls",
    "BlasLtExplorer",
    "BlasLtModel",
    "Choice",
    "Controls",
    "CopyExplorer",
    "CopyModel",
    "CopyOnBothExplorer",
    "CopyOnBothView",
    "CopyView",
    "CoreSplitView",
    "Dashboard",
    "Event",
    "Follower",
    "GaugesView",
    "HeatMapView",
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
    "RankingView",
    "RooflineView",
    "RulesView",
    "RunBar",
    "RunModel",
    "SharesView",
    "Slider",
    "Stepper",
    "TilingExplorer",
    "TilingModel",
    "TilingSliders",
    "TilingTableView",
    "TimeView",
    "Timeline",
    "Toggle",
    "TrafficView",
    "VerdictView",
    "View",
]
