"""How findings and runs show. The machine cannot draw or save, so the package's root lends it the means."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

__all__: list[str] = []

MAX_PICTURES = 3

painter: Callable[[Any], Any] = lambda finding: None  # noqa: E731
"""Gives the picture of a finding, or None if it has none."""
savers: dict[str, Callable[[Any, Any], None]] = {}
"""Each writes a run to a path: "run" as a file that opens again, and "report" as a page."""


def show(findings: Sequence[Any], *, title: str = "", messages: bool = True) -> bool:
    """Displays each finding's message and picture. Says whether there was a notebook to do it in."""
    ipython = sys.modules.get("IPython")
    if ipython is None or not hasattr(ipython.get_ipython(), "kernel"):
        return False
    display = ipython.display.display
    if title:
        display({"text/plain": title}, raw=True)
    for index, finding in enumerate(findings):
        if messages:
            display({"text/plain": finding.message}, raw=True)
        if index < MAX_PICTURES and (picture := painter(finding)) is not None:
            display(picture)
    return True
