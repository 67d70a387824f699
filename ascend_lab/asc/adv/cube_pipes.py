"""The flags with which the Matmul library passes buffers from pipe to pipe."""

from collections.abc import Callable
from functools import cache
from itertools import cycle

from ...hardware.pipes import Pipe
from ...machine.core import Core
from ...machine.instruction import Instruction
from ...machine.isa import sync
from ...machine.sites import Site

Flag = tuple[Instruction, Instruction]
"""A set and its wait."""

_HAND_OVER_IDS = 4


@cache
def flag(source: Pipe, target: Pipe, event_id: int) -> Flag:
    return (
        sync.set_flag(source=source, target=target, event_id=event_id),
        sync.wait_flag(source=source, target=target, event_id=event_id),
    )


class CubePipes:
    """One cube core's flags. All its Matmul objects share the buffers, so they share these too."""

    def __init__(self, core: Core) -> None:
        self.core = core
        self.site: Site | None = None
        """The kernel's call that the library is working for."""
        self._released: dict[Flag, None] = {}
        self._vacate: Callable[[], None] | None = None
        self._ready = {
            source: cycle([flag(source, target, i) for i in range(_HAND_OVER_IDS)])
            for source, target in ((Pipe.MTE2, Pipe.MTE1), (Pipe.MTE1, Pipe.M), (Pipe.M, Pipe.FIX))
        }

    def issue(self, instruction: Instruction) -> None:
        self.core.issue(instruction, self.site)

    def hand_over(self, source: Pipe) -> None:
        """Make the next pipe down the line wait for what `source` was given so far."""
        for instruction in next(self._ready[source]):
            self.core.issue(instruction, self.site)

    def release(self, buffer: Flag) -> None:
        """A buffer's reader is done with it."""
        self._released[buffer] = None
        self.core.issue(buffer[0], self.site)

    def acquire(self, buffer: Flag) -> None:
        """A buffer's writer waits for the release, unless this is the buffer's first use."""
        if buffer in self._released:
            del self._released[buffer]
            self.core.issue(buffer[1], self.site)

    def take_over(self, vacate: Callable[[], None] | None) -> None:
        """Pass the buffers to another job, or to nobody. The last one gives them up through its `vacate`."""
        if vacate != self._vacate:
            if self._vacate is not None:
                self._vacate()
            for buffer in list(self._released):
                self.acquire(buffer)
            self._vacate = vacate
