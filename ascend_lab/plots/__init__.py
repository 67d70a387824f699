"""Pictures as plain drawing data. A `Scene` shows itself in a notebook and saves as PNG or SVG."""

from . import palette
from .chip_copies import copy_on_both
from .core_map import core_map
from .findings import finding
from .fractal_copy import copy
from .fractal_layout import layout
from .journey import follow
from .orders import orders
from .scene import Scene, beside, stacked
from .stepper import step
from .tilings import tiling
from .timelines import timeline
from .verdict import golden

__all__ = [
    "Scene",
    "beside",
    "copy",
    "copy_on_both",
    "core_map",
    "finding",
    "follow",
    "golden",
    "layout",
    "orders",
    "palette",
    "stacked",
    "step",
    "tiling",
    "timeline",
]
