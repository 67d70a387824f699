"""Models, and the live views and controls that share them."""

from .controls import Choice, Controls, Slider, Toggle
from .dashboard import Dashboard
from .model import Model
from .view import Event, View

__all__ = ["Choice", "Controls", "Dashboard", "Event", "Model", "Slider", "Toggle", "View"]
