"""`PIPE_ALL` barriers that cost time and buy nothing that a flag would not."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator

from ...hardware.pipes import Pipe, has_flag
from ..core import Core
from ..findings import Note
from ..instruction import Channel
from ..regions import Region
from ..trace import Event

Clock = dict[Pipe, int]
Accesses = dict[tuple[Pipe, Region, bool], Event]

_NEEDLESS = Note(
    "flag-misuse",
    "this PIPE_ALL is needless",
    "It stops every pipe, yet nothing after it touches bytes that earlier work is still using. Remove it.",
    "warning",
)
_IN_A_LOOP = Note(
    "flag-misuse",
    "PIPE_ALL in a loop makes the pipes take turns",
    "The result is right, but no copy overlaps any computation, even with two buffers. Order only the two "
    "pipes that share a buffer, with a queue or with set_flag and wait_flag.",
    "warning",
)


class FullBarriers:
    """The `PIPE_ALL` barriers that the kernel wrote itself, judged when its Python ends."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self.written: set[Event] = set()
        core.exit_hooks.append(self._judge)

    def _judge(self) -> None:
        stretches: list[list[Event]] = [[]]
        barriers = sorted(self.written, key=lambda barrier: barrier.issued)
        for event in self._core.program:
            if event in self.written:
                stretches.append([])
            else:
                stretches[-1].append(event)
        last_work = max((event.issued for event in self._core.program if _accesses([event])), default=0)
        if not barriers or last_work < barriers[0].issued:
            return
        rounds = Counter(barrier.site for barrier in barriers)
        order, pending = _Order(), _accesses(stretches[0])
        order.follow(stretches[0])
        for barrier, stretch in zip(barriers, stretches[1:], strict=True):
            if barrier.issued > last_work:
                return
            order.follow(stretch)
            coming = _accesses(stretch)
            needs = set(self._unordered(pending, stretch, order))
            pipes = {pipe for pipe, _, _ in (*pending, *coming)} - {Pipe.S}
            if any(channel.receiver is not None for event in stretch for channel in event.instruction.posts):
                pending = {}  # It may be what makes the data ready for another core.
            elif rounds[barrier.site] > 1:
                if len(pipes) > 1 and all(
                    first is second or has_flag(first, second) for first, second in needs
                ):
                    self._core.report(_IN_A_LOOP, barrier.site)
                pending = {}
            elif needs:
                pending = {}
            else:
                self._core.report(_NEEDLESS, barrier.site)
            pending |= coming

    def _unordered(
        self, pending: Accesses, stretch: list[Event], order: "_Order"
    ) -> Iterator[tuple[Pipe, Pipe]]:
        """The pairs of pipes that would race without the barrier between them."""
        for (pipe, region, writes), event in _accesses(reversed(stretch)).items():
            for (its_pipe, its_region, it_writes), earlier in pending.items():
                if (
                    (writes or it_writes)
                    and region.is_near(its_region)
                    and order.clocks[event].get(its_pipe, 0) < earlier.issued
                    and not (pipe is its_pipe and pipe in self._core.ordered_pipes)
                ):
                    yield its_pipe, pipe


def _accesses(events: Iterable[Event]) -> Accesses:
    return {
        (event.pipe, region, writes): event
        for event in events
        for writes, regions in ((False, event.instruction.reads), (True, event.instruction.writes))
        for region in regions
    }


class _Order:
    """What each event of one core is known to follow, with the judged barriers left out."""

    def __init__(self) -> None:
        self.clocks: dict[Event, Clock] = {}
        self._latest: dict[Pipe, Clock] = defaultdict(dict)
        self._sets: dict[Channel, deque[Event]] = defaultdict(deque)

    def follow(self, events: list[Event]) -> None:
        for event in events:
            sets = [
                self._sets[channel].popleft() for channel in event.instruction.takes if self._sets[channel]
            ]
            clock = dict(self._latest[event.pipe])
            for earlier in (*sets, *event.after, event.gate):
                if earlier is not None and earlier in self.clocks:
                    for pipe, count in (*self.clocks[earlier].items(), (earlier.pipe, earlier.issued)):
                        clock[pipe] = max(clock.get(pipe, 0), count)
            self.clocks[event] = self._latest[event.pipe] = clock
            for channel in event.instruction.posts:
                self._sets[channel].append(event)
