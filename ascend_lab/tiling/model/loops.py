"""Gets a pipeline through its loops without stepping them, so that the cost does not grow with the product."""

from collections.abc import Callable
from typing import Any

from .pipeline import Pipeline, Turn

# Double buffers remember two stretches, so loops with a shorter body settle later and may alternate.
_MEMORY = 2
_SATURATED = 0.9

Demand = tuple[float, ...]
"""A measure of what a block asks of S, MTE2, MTE1, M and FIX, then of the shared bandwidth for loads and stores."""

State = tuple[float, ...]
"""As `LoopingPipeline.state` gives it. These are places in it:"""
_S, _FIX, _STRETCHES, _PORT, _CUBE, _FETCHED = 0, 4, 8, 9, 10, 12
_TIMES = range(10, 22)
_NOTHING = (0.0,) * _CUBE


class LoopingPipeline(Pipeline):
    __slots__ = ()

    def state(self) -> State:
        """The totals, then the times."""
        return (
            self.s_busy, self.mte2_busy, self.mte1_busy, self.m_busy, self.fix_busy, self.shared_loads,
            self.shared_stores, self.shared_until_last_use, self.stretches, self._port_busy,
            self.m_free, self.scalar, self.mte2_free, self.mte1_free, self.m_before, self.a_free, self.b_free,
            self.last_use, self.fix_free, self.c_free, self.bias_free, self.table_free,
        )  # fmt: skip

    def repeat(self, count: int, body: Callable[..., None], *arguments: Any) -> None:
        """Run `body` until it has settled, and carry every time on at the rate that it then has."""
        if count <= 1:
            if count:
                body(*arguments)
            return
        before = self.stretches
        body(*arguments)
        self.go_on(count - 1, self.stretches - before > _MEMORY, body, *arguments)

    def go_on(self, count: int, is_long: bool, body: Callable[..., None], *arguments: Any) -> None:
        """As `repeat`, for a body that has just run."""
        if count <= (1 if is_long else 3):
            for _ in range(count):
                body(*arguments)
        elif is_long:
            settled = self.state()
            body(*arguments)
            self.carry_on(settled, count - 1.0)
        else:
            body(*arguments)
            settled = self.state()
            body(*arguments)
            body(*arguments)
            self.carry_on(settled, (count - 3) / 2)

    def carry_on(self, then: State, times: float) -> None:
        """Go on as it has since `then`, so many times over."""
        now = self.state()
        self._add_totals(then, now, times)
        # In the long run nothing outpaces both the cube and each pipe's own work: such a time was catching up.
        pace = max(
            now[_CUBE] - then[_CUBE], now[_S] - then[_S], now[_PORT] - then[_PORT], now[_FIX] - then[_FIX]
        )
        self._set_times(
            [now[i] + (gain if (gain := now[i] - then[i]) < pace else pace) * times for i in _TIMES]
        )
        # The cube may have been using up what was fetched during a stall.
        if (late := self.mte2_free + self._after_fetch - self.m_free) > 0.0:
            self._delay(late)

    def go_as(self, before: State, after: State, turns: int, turn: Turn) -> None:
        """Take as long as an earlier loop of so many turns took from `before` to `after`, and end as that did."""
        shift, took = self.m_free - before[_CUBE], after[_CUBE] - before[_CUBE]
        if after[_PORT] - before[_PORT] > _SATURATED * took:
            # MTE2 sets the pace, so the cube makes up for a late start in the time that it would have waited.
            waited = took - max(turns * self.shortest(turn), after[_S] - before[_S])
            shift = min(max(self.mte2_free - before[_FETCHED], shift - waited), shift)
        self._add_totals(before, after, 1.0)
        (
            self.m_free, self.scalar, self.mte2_free, self.mte1_free, self.m_before, self.a_free, self.b_free,
            self.last_use,
        ) = [time + shift for time in after[_CUBE : _CUBE + 8]]  # fmt: skip

    def go_like(self, before: State, after: State, its: Demand, ours: Demand, count: int) -> None:
        """Go through some blocks that differ only in size from the one that led from `before` to `after`."""
        spent = [after[i] - before[i] for i in range(len(its))]
        scaled = [its[i] and spent[i] * ours[i] / its[i] for i in range(len(its))]
        # What the busiest pipe does not hide shrinks with the other pipes' work.
        busiest, its_busiest = max(scaled[:5]), max(spent[:5])
        others = (sum(scaled[:5]) - busiest) / (sum(spent[:5]) - its_busiest)
        took = busiest + (after[_CUBE] - before[_CUBE] - its_busiest) * others
        gains = (*scaled, scaled[5] + scaled[6], after[_STRETCHES] - before[_STRETCHES], scaled[1])
        self._add_totals(_NOTHING, gains, count)
        self._set_times([time + took * count for time in self.state()[_CUBE:]])

    def _set_times(self, times: list[float]) -> None:
        (
            self.m_free, self.scalar, self.mte2_free, self.mte1_free, self.m_before, self.a_free, self.b_free,
            self.last_use, self.fix_free, self.c_free, self.bias_free, self.table_free,
        ) = times  # fmt: skip

    def _add_totals(self, then: State, now: State, times: float) -> None:
        self.s_busy += (now[0] - then[0]) * times
        self.mte2_busy += (now[1] - then[1]) * times
        self.mte1_busy += (now[2] - then[2]) * times
        self.m_busy += (now[3] - then[3]) * times
        self.fix_busy += (now[4] - then[4]) * times
        self.shared_loads += (now[5] - then[5]) * times
        self.shared_stores += (now[6] - then[6]) * times
        self.shared_until_last_use += (now[7] - then[7]) * times
        self.stretches += (now[8] - then[8]) * times
        self._port_busy += (now[9] - then[9]) * times
