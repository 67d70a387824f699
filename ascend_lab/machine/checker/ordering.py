"""Which events are certain to have finished before another starts, as vector clocks."""

from collections.abc import Iterable, Iterator

from ...hardware.pipes import Pipe
from ..trace import Event, Trace

Clock = dict[int, int]
"""For each lane (one pipe of one core), the `issued` count up to which its events have finished."""

_PIPES = len(Pipe)


def with_clocks(trace: Trace, only: Iterable[Event] | None = None) -> Iterator[tuple[Event, int, Clock]]:
    """Each event of the trace with its lane, and what is known to have finished when it starts.

    With `only`, the other events are left out, and so is the order that they would pass on.
    """
    lanes = len(trace.cores) * _PIPES
    current: list[Clock] = [{}] * lanes
    gates: list[Event | None] = [None] * lanes
    # A clock is never changed once made, so most events share their lane's.
    clocks: list[Clock] = [{}] * len(trace)
    for event in trace if only is None else only:
        lane = event.core.slot * _PIPES + event.instruction.pipe
        clock = current[lane]
        awaited = event.after
        if (gate := event.gate) is not gates[lane] and gate is not None:
            gates[lane] = gate
            awaited = (*awaited, gate)
        for earlier in awaited:
            its_lane = earlier.core.slot * _PIPES + earlier.instruction.pipe
            if clock.get(its_lane, 0) < earlier.issued:
                clock = clock.copy()
                for other, count in clocks[earlier.step].items():
                    if clock.get(other, 0) < count:
                        clock[other] = count
                clock[its_lane] = earlier.issued
                current[lane] = clock
        clocks[event.step] = clock
        yield event, lane, clock
