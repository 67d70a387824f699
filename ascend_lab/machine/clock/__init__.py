"""The clock: when each instruction of a trace would run on the chip, by our model."""

from .clocking import simulate
from .timing import Timing

__all__ = ["Timing", "simulate"]
