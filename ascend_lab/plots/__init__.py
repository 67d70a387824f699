"""Pictures as plain drawing data. A `Scene` shows itself in a notebook and saves as PNG or SVG."""

from . import palette
from .scene import Scene, beside, stacked

__all__ = ["Scene", "beside", "palette", "stacked"]
