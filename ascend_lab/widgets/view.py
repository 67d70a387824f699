"""The base of every live picture."""

from collections.abc import Callable
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import traitlets

from ..plots import Scene
from ..plots.palette import Theme
from ..plots.shapes import Raster, Shape
from .live import Live, bundle, failure, module


class Event(NamedTuple):
    """What the learner did. Positions and distances are in the scene's pixels.

    `kind` is "select" (a click, or arrow keys over the hit ids), "hover", "leave", "key", "drag" or "wheel".
    `dx` and `dy` sum a drag or a wheel since the last event.
    """

    kind: str
    hit: str | None = None
    x: float = 0
    y: float = 0
    dx: float = 0
    dy: float = 0
    key: str = ""


class View(Live):
    """A live picture of some models. Override `draw`, or pass it: `View(model, draw=lambda width: scene)`.

    A model is anything with traitlets, stock ipywidgets included. Override `handle` to act on events.
    """

    _esm = module("view.js")
    _frame = traitlets.Dict().tag(sync=True)

    width = traitlets.Int(640, help="The room for the picture in pixels, as the browser last measured it.")
    selected = traitlets.Unicode(None, allow_none=True, help="The hit id last chosen.").tag(sync=True)
    hovered = traitlets.Unicode(None, allow_none=True, help="The hit id under the pointer, with 'hover'.")
    listens: tuple[str, ...] = ()
    """The events wanted besides "select": "hover" (with "leave"), "drag", "wheel", and names of keys."""

    def __init__(
        self, *models: traitlets.HasTraits, draw: Callable[[int], Scene] | None = None, **traits: Any
    ) -> None:
        self._draw = draw
        self.scene = Scene(0, 0)
        self.error: Exception | None = None
        super().__init__(*models, **traits)
        self.observe(self._on_change, ["width", "selected", "hovered"])

    def draw(self) -> Scene:
        """The picture of the models as they are now, `self.width` wide."""
        if self._draw is None:
            raise NotImplementedError("Pass draw= to a View, or override its draw method.")
        return self._draw(self.width)

    def handle(self, event: Event) -> None:
        """Acts on an event, usually by changing a model. `selected` and `hovered` are already set."""

    def refresh(self) -> None:
        """Draws again. If that fails, the reason replaces the picture and `error` keeps the exception."""
        try:
            self._show(self.draw(), None)
        except Exception as error:
            self._show(failure(error, self.width), error)

    def save(self, path: str | PathLike[str], theme: Theme = "light") -> None:
        """Writes the picture as it is now to a .png or .svg file."""
        self.scene.save(path, theme)

    def _show(self, scene: Scene, error: Exception | None) -> None:
        self._frame = {
            "width": float(scene.width),
            "height": float(scene.height),
            "title": scene.title,
            "listens": list(self.listens),
            "shapes": [_for_browser(shape) for shape in scene.shapes],
        }
        self.scene, self.error = scene, error

    def _receive(self, event: dict[str, Any]) -> None:
        try:
            match event["kind"]:
                case "resize":
                    self.width = max(int(event["width"]), 160)
                case "save":
                    image = self.scene.image(event["format"], event["theme"])
                    name = f"{type(self).__name__}.{event['format']}"
                    self.send({"download": name, "to": event["from"]}, [image])
                case kind:
                    if kind == "select":
                        self.selected = event.get("hit")
                    elif kind in ("hover", "leave"):
                        self.hovered = event.get("hit")
                    self.handle(Event(**event))
        except Exception as error:
            self._show(failure(error, self.width), error)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        return bundle(self, lambda: self.scene)


def _for_browser(shape: Shape) -> list[Any]:
    """A shape as its kind and then its fields, in the order in which view.js takes them."""
    fields = [_plain(value) for value in shape]
    if isinstance(shape, Raster):
        fields[4] = {"rows": shape.codes.shape[0], "bytes": shape.codes.tobytes()}
    return [type(shape).__name__, *fields]


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    # round() also refuses NaN and infinity, which JSON cannot carry.
    return round(value * 100) / 100 if isinstance(value, float) else value
