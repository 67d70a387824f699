"""Plays a trace in time.

The scalar unit issues in order, and stalls at its own waits and at a full queue. Each pipe starts its
instructions in order. Transfers from and to GM also queue, first come first served, for the bandwidth that all
cores share; they are the only events whose order in time matters, so only they go through the heap.
"""

from collections import defaultdict
from heapq import heappop, heappush

import numpy as np

from ...hardware import timing
from ...hardware.pipes import CoreKind, Pipe
from ..trace import Event, Trace
from .pricing import price_list
from .timing import Timing

_UNKNOWN = -1.0
_LIBRARY = ("Matmul.", "Iteration.")


class _Lane:
    """One pipe of one core."""

    __slots__ = ("drained", "events", "free", "next", "queueing")

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.next = 0
        self.free = 0.0
        self.drained = 0.0
        self.queueing = False


class _Core:
    __slots__ = ("block", "lanes", "next", "now", "program")

    def __init__(self, block: int) -> None:
        self.block = block
        self.program: list[Event] = []
        self.lanes = [_Lane() for _ in Pipe]
        self.next = 0
        self.now = _UNKNOWN

    @property
    def finished(self) -> bool:
        return self.next == len(self.program) and all(lane.next == len(lane.events) for lane in self.lanes)

    @property
    def end(self) -> float:
        return max(self.now, *(lane.drained for lane in self.lanes))


def simulate(trace: Trace) -> Timing:
    return _Simulation(trace).run()


class _Simulation:
    """All times are in cycles, until `run` hands them over."""

    def __init__(self, trace: Trace) -> None:
        self._trace, chip = trace, trace.chip
        self._constants = timing.constants(chip.arch.name)
        self._cores = [_Core(core.block) for core in trace.cores]
        for event in sorted(trace, key=lambda event: event.issued):
            self._cores[event.core.slot].program.append(event)
        self._prices = price_list(chip, [core.program for core in self._cores])
        self._issue_costs = {
            site: self._constants.library_issue_cycles
            if site.via.startswith(_LIBRARY)
            else self._constants.issue_cycles
            for site in {event.site for event in trace}
        }
        self._issued, self._start, self._end, self._done = ([_UNKNOWN] * len(trace) for _ in range(4))
        self._issue_cost, self._contention = ([0.0] * len(trace) for _ in range(2))
        self._transfers: list[tuple[float, int, _Core, _Lane]] = []
        self._shared_free = 0.0
        self._waiting_for: dict[int, list[_Core]] = defaultdict(list)
        self._awake: list[_Core] = []
        self._queue_depth = timing.QUEUE_DEPTH

        self._blocks: dict[int, list[_Core]] = defaultdict(list)
        for core in self._cores:
            self._blocks[core.block].append(core)
        self._blocks_per_ai_core = 1 if any(core.kind is CoreKind.AIC for core in trace.cores) else 2
        self._blocks_at_once = chip.cube_cores * self._blocks_per_ai_core

    def run(self) -> Timing:
        mhz = self._trace.chip.clock_mhz
        for block in range(min(len(self._blocks), self._blocks_at_once)):
            ai_core = block // self._blocks_per_ai_core
            self._begin(block, (self._constants.launch_us + ai_core * self._constants.dispatch_us) * mhz)
        self._run_until_idle()
        if not all(core.finished for core in self._cores):
            # The queue depth is a guess, and so is running blocks in turn; neither may hang the clock.
            self._queue_depth = len(self._trace)
            for block, cores in self._blocks.items():
                self._begin(block, max(cores[0].now, self._constants.launch_us * mhz))
            self._run_until_idle()
        arrays = (self._issued, self._issue_cost, self._start, self._end, self._contention)
        issued, issue_cost, start, end, contention = (np.array(cycles) / mhz for cycles in arrays)
        return Timing(
            self._trace, issued, issue_cost, start, end, contention, max(c.end for c in self._cores) / mhz
        )

    def _begin(self, block: int, time: float) -> None:
        for core in self._blocks[block]:
            if core.now == _UNKNOWN:
                core.now = time
            self._awake.append(core)

    def _run_until_idle(self) -> None:
        while self._awake or self._transfers:
            core = self._awake.pop() if self._awake else self._grant_transfer()
            while self._issue(core) | self._work(core):
                pass
            following = self._blocks.get(core.block + self._blocks_at_once)
            if (
                following
                and following[0].now == _UNKNOWN
                and all(c.finished for c in self._blocks[core.block])
            ):
                self._begin(following[0].block, max(c.end for c in self._blocks[core.block]))

    def _issue(self, core: _Core) -> bool:
        """Issue as far as is known. Says whether that was anything."""
        program, first, now = core.program, core.next, core.now
        end, start, depth = self._end, self._start, self._queue_depth
        position = first
        while position < len(program):
            event = program[position]
            queue = core.lanes[event.instruction.pipe].events
            if event.gate is not None:
                if (released := end[event.gate.step]) < 0:
                    break
                now = max(now, released)
            if len(queue) >= depth:
                if (vacated := start[queue[-depth].step]) < 0:
                    break
                if vacated > now:
                    now = vacated
            self._issue_cost[event.step] = cost = self._issue_costs[event.site]
            self._issued[event.step] = now = now + cost
            queue.append(event)
            position += 1
        core.next, core.now = position, now
        return position > first

    def _work(self, core: _Core) -> bool:
        """Time the issued events whose predecessors are known. Says whether there were any."""
        moved = False
        issued, done, prices = self._issued, self._done, self._prices
        for lane in core.lanes:
            events = lane.events
            while lane.next < len(events) and not lane.queueing:
                event = events[lane.next]
                taken_up = ready = issued[event.step] if issued[event.step] > lane.free else lane.free
                for earlier in event.after:
                    if (finished := done[earlier.step]) < 0:
                        if earlier.core is not event.core and core not in self._waiting_for[earlier.step]:
                            self._waiting_for[earlier.step].append(core)
                        break
                    if finished > ready:
                        ready = finished
                else:
                    occupancy, latency, shared, is_work = prices[event.instruction]
                    if shared:
                        lane.queueing = True
                        heappush(self._transfers, (ready, event.step, core, lane))
                    elif is_work:
                        self._finish(lane, event.step, ready, ready + occupancy, ready + occupancy + latency)
                    elif latency:
                        # A set waits for the pipe's earlier work, but holds up nothing.
                        fires = lane.drained if lane.drained > ready else ready
                        self._finish(lane, event.step, fires, ready, fires + latency)
                    else:
                        self._finish(lane, event.step, taken_up, ready, ready)
                    moved = True
                    continue
                break
        return moved

    def _grant_transfer(self) -> _Core:
        ready, step, core, lane = heappop(self._transfers)
        occupancy, latency, shared, _ = self._prices[lane.events[lane.next].instruction]
        self._shared_free = max(self._shared_free, ready) + shared
        free = max(ready + occupancy, self._shared_free)
        self._contention[step] = free - ready - occupancy
        lane.queueing = False
        self._finish(lane, step, ready, free, free + latency)
        return core

    def _finish(self, lane: _Lane, step: int, start: float, free: float, end: float) -> None:
        self._start[step], self._end[step] = start, end
        lane.free = free
        lane.next += 1
        if end > lane.drained:
            lane.drained = end
        self._done[step] = lane.drained
        if self._waiting_for and step in self._waiting_for:
            self._awake += self._waiting_for.pop(step)
