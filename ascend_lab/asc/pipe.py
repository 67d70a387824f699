"""`TPipe`, the keeper of a core's buffers."""

from collections import Counter

from ..machine.core import Core, current_core

__all__ = ["TPipe"]


class BufferUsage(Counter[str]):
    """The bytes of each memory that the core's `TPipe` has handed out, from address 0 on."""

    def __init__(self, core: Core) -> None:
        super().__init__()


class TPipe:
    """Hands out the core's buffers."""

    def __init__(self) -> None:
        self.used = current_core().state(BufferUsage)
