"""Pictures as plain drawing data. A `Scene` shows itself in a notebook and saves as PNG or SVG."""

from . import palette
from .chip_copies import copy_on_both
from .fractal_copy import copy
from .fractal_layout import layout
from .journey import follow
from .scene import Scene, beside, stacked
from .stepper import step
from .tilings import tiling
from .verdict import golden

__all__ = [
    "Scene",
    "beside",
    "copy",
    "copy_on_both",
    "follow",
    "golden",
    "layout",
    "palette",
    "stacked",
    "step",
    "tiling",
]
