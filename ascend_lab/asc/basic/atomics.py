"""The switch that makes a core's stores to GM combine with what is there."""

from ...machine.core import Core


class AtomicMode:
    """ "add", "max", "min", or None for plain stores."""

    def __init__(self, core: Core) -> None:
        self.operation: str | None = None
