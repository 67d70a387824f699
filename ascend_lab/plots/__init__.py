"""Pictures as plain drawing data. A `Scene` shows itself in a notebook and saves as PNG or SVG."""

from .chip_copies import copy_on_both
from .climbs import climb
from .core_map import core_map
from .findings import finding
from .fractal_copy import copy
from .fractal_layout import layout
from .heat_maps import heat_map
from .journey import follow
from .library_call import blaslt, blaslt_memory
from .orders import orders
from .precision import error_and_time, number_formats
from .rooflines import roofline
from .scene import Scene, beside, stacked
from .scores import score
from .speeds import speed
from .stepper import step
from .tilings import tiling
from .timelines import timeline
from .verdict import golden

__all__ = [
    "Scene",
    "beside",
    "blaslt",
    "blaslt_memory",
    "climb",
    "copy",
    "copy_on_both",
    "core_map",
    "error_and_time",
    "finding",
    "follow",
    "golden",
    "heat_map",
    "layout",
    "number_formats",
    "orders",
    "roofline",
    "score",
    "speed",
    "stacked",
    "step",
    "tiling",
    "timeline",
]
