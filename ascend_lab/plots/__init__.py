"""Pictures as plain drawing data. A `Scene` shows itself in a notebook and saves as PNG or SVG."""

from . import palette
from .fractal_copy import copy
from .fractal_layout import layout
from .scene import Scene, beside, stacked
from .tilings import tiling
from .verdict import golden

__all__ = ["Scene", "beside", "copy", "golden", "layout", "palette", "stacked", "tiling"]
