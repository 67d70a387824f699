"""The waits that the compiler inserts where it sees that two instructions touch the same buffer."""

from collections import defaultdict
from collections.abc import Iterable

from ..hardware.pipes import Pipe
from .core import Core
from .regions import Region, is_gm
from .trace import Event


class AutoSync:
    """Knows the last access by each pipe to each range of bytes. Get it with `core.state(AutoSync)`."""

    def __init__(self, core: Core) -> None:
        self._program = core.program
        self._seen = 0
        self._latest: dict[tuple[str, bool], dict[tuple[Pipe, int, int], Event]] = defaultdict(dict)

    def dependencies(self, reads: Iterable[Region], writes: Iterable[Region]) -> tuple[Event, ...]:
        """On each pipe but the scalar one, the last event that these accesses have to wait for."""
        self._catch_up()
        by_pipe: dict[Pipe, Event] = {}
        for regions, kinds in ((reads, (True,)), (writes, (True, False))):
            for region in regions:
                for written in kinds:
                    for (pipe, low, high), event in self._latest[region.space, written].items():
                        if (
                            low < region.high
                            and region.low < high
                            and by_pipe.get(pipe, event).issued <= event.issued
                        ):
                            by_pipe[pipe] = event
        return tuple(by_pipe.values())

    def forget(self, finished: Iterable[Event]) -> None:
        """Drop what the scalar unit has waited for: everything issued from now on comes after it anyway."""
        for last in finished:
            for ranges in self._latest.values():
                for key in [
                    key
                    for key, event in ranges.items()
                    if key[0] is last.pipe and event.issued <= last.issued
                ]:
                    del ranges[key]

    def _catch_up(self) -> None:
        for event in self._program[self._seen :]:
            instruction = event.instruction
            if instruction.pipe is not Pipe.S:
                for written, regions in ((False, instruction.reads), (True, instruction.writes)):
                    for region in regions:
                        self._latest[region.space, written][instruction.pipe, region.low, region.high] = event
        self._seen = len(self._program)


class InsertedSync:
    """pyasc's `insert_sync`. Once a core has this state, each access to its memories waits for earlier ones."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._tracker = core.state(AutoSync)
        core.issue_hooks.append(self._order)

    def _order(self, event: Event) -> None:
        core, instruction = self._core, event.instruction
        reads, writes = (
            [region for region in regions if not is_gm(region.space)]
            for regions in (instruction.reads, instruction.writes)
        )
        if not reads and not writes:
            return
        event.after += tuple(
            earlier
            for earlier in self._tracker.dependencies(reads, writes)
            if earlier not in event.after
            and (earlier.pipe is not event.pipe or event.pipe not in core.ordered_pipes)
        )
        if event.pipe is Pipe.S:
            core.gate = event
