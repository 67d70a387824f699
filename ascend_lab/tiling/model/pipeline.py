"""One cube core's pipes, advanced by whole stretches of the Matmul loop. Times are cycles from its start.

It follows the clock's rules, but a stretch of equal turns has a closed form, and a loop is stepped only until
it has settled. So the cost does not grow with the product. Comparisons stand in for `max` and `min`, which would
take most of the time.
"""

from collections.abc import Callable
from typing import Any

from ...hardware.timing import FLAG_CYCLES, QUEUE_DEPTH, Constants

# Double buffers remember two stretches, so loops with a shorter body settle later and may alternate.
_MEMORY = 2
_HAND_OVER = 2
"""The instructions of a set and its wait."""

Fetch = tuple[float, float, float]
"""A transfer between GM and the core: its cycles on the pipe and on the shared bandwidth, and its instructions."""

Supply = tuple[bool, bool, Fetch, bool]
"""What one operand does at the start of a stretch: whether it gives up its L1 buffer and takes the next, whether
it has only one, what it fetches, and whether that fetch comes again on each turn of the stretch."""

State = tuple[float, ...]
"""As `Pipeline.state` gives it."""
_S, _FIX, _PORT, _CUBE, _FETCHED = 0, 4, 9, 10, 12
_TIMES = range(10, 22)
_SATURATED = 0.9


class Turn:
    """One pass of the K loop: both loads into L0, and the Mmad. The cycles are means over K."""

    def __init__(
        self,
        load_a: float,
        load_b: float,
        load_instructions: float,
        mmad: float,
        mmad_latency: float,
        other_instructions: int,
        single_a: bool,
        single_b: bool,
        ragged: float,
    ) -> None:
        self.load_a, self.load_b, self.load = load_a, load_b, load_a + load_b
        self.mmad, self.mmad_latency = mmad, mmad_latency
        self.load_instructions, self.other_instructions = load_instructions, other_instructions
        self.single_a, self.single_b = single_a, single_b
        self.ragged = ragged
        """A short last turn hides so many cycles less of the next block's first load."""


class Pipeline:
    """Each `*_free` is when a pipe or buffer can next be used, and each `*_busy` a running total."""

    __slots__ = (
        "_after_fetch",
        "_c_lead",
        "_gm_latency",
        "_issue",
        "_lag",
        "_lead",
        "_load_latency",
        "_port_busy",
        "_put_off",
        "_single_c",
        "_turns_since_fetch",
        "_unit_flag",
        "a_free",
        "b_free",
        "bias_free",
        "c_free",
        "first_loads",
        "fix_busy",
        "fix_free",
        "last_store",
        "last_use",
        "m_before",
        "m_busy",
        "m_free",
        "mte1_busy",
        "mte1_free",
        "mte2_busy",
        "mte2_free",
        "s_busy",
        "scalar",
        "shared_loads",
        "shared_stores",
        "shared_until_last_use",
        "stretches",
        "table_free",
    )  # fmt: skip

    def __init__(self, constants: Constants, issue: float, single_c: bool, unit_flag: bool) -> None:
        self._issue, self._single_c, self._unit_flag = issue, single_c, unit_flag
        self._gm_latency, self._load_latency = constants.gm_latency, constants.load_latency
        # At first there is nothing in L1, L0 or L0C to hand back; those flags come at the end.
        self._put_off = (3 * _HAND_OVER + 1) * issue
        self.scalar = -self._put_off
        never = -constants.gm_latency - constants.load_latency - constants.mmad_latency
        self.mte2_free = self.mte1_free = self.m_free = self.m_before = self.fix_free = never
        self.a_free = self.b_free = self.c_free = self.bias_free = self.table_free = issue
        self._c_lead = 0.0
        """How much sooner than `c_free` the other buffer in L0C is free."""
        self.s_busy = self.mte2_busy = self.mte1_busy = self.m_busy = self.fix_busy = 0.0
        self.shared_loads = self.shared_stores = self.stretches = self._port_busy = 0.0
        self.last_use = self.shared_until_last_use = 0.0
        """When the cube starts on the last data from GM, and the shared bandwidth spent by then."""
        self.first_loads = (0.0, 0.0)
        self.last_store: Fetch = (0, 0, 0)
        self._turns_since_fetch = 0.0
        self._after_fetch = 0.0
        """The least time from the end of the last fetch to the end of the Mmads that use it."""
        self._lag = self._lead = 0.0
        """The most that MTE1 has been behind the scalar unit's work, and how much of that its queue makes up."""

    @property
    def end(self) -> float:
        return max(self.fix_free + self._gm_latency, self.scalar + self._put_off, self.mte2_free)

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
            self.carry_on(settled, count - 1)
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
        (
            self.m_free, self.scalar, self.mte2_free, self.mte1_free, self.m_before, self.a_free, self.b_free,
            self.last_use, self.fix_free, self.c_free, self.bias_free, self.table_free,
        ) = [
            now[i] + (gained if (gained := now[i] - then[i]) < pace else pace) * times for i in _TIMES
        ]  # fmt: skip
        # The cube may have been using up what was fetched during a stall.
        if (late := self.mte2_free + self._after_fetch - self.m_free) > 0.0:
            self._delay(late)

    def go_as(self, before: State, after: State, turns: int, turn: Turn) -> None:
        """Take as long as an earlier loop of so many turns took from `before` to `after`, and end as that did."""
        shift, took = self.m_free - before[_CUBE], after[_CUBE] - before[_CUBE]
        if after[_PORT] - before[_PORT] > _SATURATED * took:
            # MTE2 sets the pace, so the cube makes up for a late start in the time that it would have waited.
            lap = turn.mmad + turn.mmad_latency + self._load_latency + 2 * FLAG_CYCLES
            lap = (
                lap + turn.load
                if turn.single_a
                else lap + turn.load_b
                if turn.single_b
                else (lap + turn.load) / 2
            )
            waited = took - max(turns * max(turn.mmad, turn.load, lap), after[_S] - before[_S])
            shift = min(max(self.mte2_free - before[_FETCHED], shift - waited), shift)
        self._add_totals(before, after, 1.0)
        (
            self.m_free, self.scalar, self.mte2_free, self.mte1_free, self.m_before, self.a_free, self.b_free,
            self.last_use,
        ) = [time + shift for time in after[_CUBE : _CUBE + 8]]  # fmt: skip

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

    def stretch(
        self, turns: float, turn: Turn, a: Supply | None, b: Supply | None, bias: Fetch | None = None
    ) -> None:
        """Some turns in a row, of which only the first may change an L1 buffer."""
        issue, gm_latency, load_latency = self._issue, self._gm_latency, self._load_latency
        scalar = began = self.scalar
        mte2, mte1, cube = self.mte2_free, self.mte1_free, self.m_free
        arrival = port_each = issue_each = last_port = 0.0
        queued = turn.load_instructions + 2.0

        if a or b or bias:
            released = (mte1 + load_latency if mte1 + load_latency > scalar else scalar) + FLAG_CYCLES
            for supply in (a, b, (False, False, bias, False)) if bias else (a, b):
                if not supply:
                    continue
                opens, single, (port, shared, instructions), every_turn = supply
                start = 0.0
                if opens:
                    scalar += _HAND_OVER * issue
                    if supply is a:
                        start, self.a_free = released if single else self.a_free, released
                    else:
                        # B's release stands behind the wait for A's data in MTE1's queue.
                        if arrival + FLAG_CYCLES > released:
                            released = arrival + FLAG_CYCLES
                        start, self.b_free = released if single else self.b_free, released
                elif supply[2] is bias:
                    start = self.bias_free
                if scalar + issue > start:
                    start = scalar + issue
                if start < mte2:
                    start = mte2
                self.mte2_busy += port + (start - mte2 if start - mte2 < gm_latency else gm_latency)
                issuing = (instructions + _HAND_OVER) * issue
                scalar += issuing
                mte2 = start + port
                arrival = (mte2 + gm_latency if mte2 + gm_latency > scalar else scalar) + FLAG_CYCLES
                if not self.stretches:
                    self.first_loads = self.first_loads[0] + port, self.first_loads[1] + shared
                if every_turn:
                    port_each, last_port, queued = port_each + port, port, queued + 1.0
                    issue_each += issuing
                    port, shared = port * turns, shared * turns
                self._port_busy += port
                self.shared_loads += shared

        load, load_b, mmad, mmad_latency = turn.load, turn.load_b, turn.mmad, turn.mmad_latency
        to_cube, from_cube = load_latency + FLAG_CYCLES, mmad_latency + FLAG_CYCLES
        turn_issue = (turn.load_instructions + turn.other_instructions) * issue
        after_loads = (turn.other_instructions - 1) * issue

        # The first turn's loads into L0.
        start = (cube if turn.single_a else self.m_before) + from_cube
        if mte1 > start:
            start = mte1
        if arrival > start:
            start = arrival
        if scalar + issue + issue > start:
            start = scalar + issue + issue
        if bias:
            if self.table_free > start:
                start = self.table_free
            self.bias_free = start + to_cube
        if start - self.s_busy > self._lag:
            self._lag = start - self.s_busy
        scalar += turn_issue
        loaded = (cube if turn.single_b else self.m_before) + from_cube
        if start + turn.load_a > loaded:
            loaded = start + turn.load_a
        if scalar - after_loads > loaded:
            loaded = scalar - after_loads
        loaded += load_b
        idle = loaded - load - mte1
        self.mte1_busy += load + (idle if idle < load_latency else load_latency)

        # Its Mmad.
        start = loaded + to_cube
        if cube > start:
            start = cube
        if scalar - issue > start:
            start = scalar - issue
        if self.c_free - self._c_lead > start:
            start = self.c_free - self._c_lead
        self.m_busy += mmad + (start - cube if start - cube < mmad_latency else mmad_latency)
        period = start + mmad - cube
        mte1, before, cube = loaded, cube, start + mmad
        if bias:
            self.table_free = cube + from_cube
        if a or b:
            self.last_use, self._turns_since_fetch = start, 0.0
            self.shared_until_last_use = self.shared_loads + self.shared_stores
            self._after_fetch = gm_latency + load + to_cube + (mmad if port_each else turns * mmad)

        # The other turns. MTE1's queue lets the scalar unit run only so many of them ahead.
        ahead, more = QUEUE_DEPTH / queued, turns - 1.0
        self.s_busy += scalar - began
        if more > 0.0:
            issue_each += turn_issue
            self.s_busy += more * issue_each
            scalar += more * issue_each
            loaded = mte1 + more * load
            if scalar - after_loads + load_b > loaded:
                loaded = scalar - after_loads + load_b
            if port_each:
                fetched = scalar - turn_issue - _HAND_OVER * issue + last_port
                if mte2 + more * port_each > fetched:
                    fetched = mte2 + more * port_each
                most = more * (port_each + gm_latency)
                self.mte2_busy += fetched - mte2 if fetched - mte2 < most else most
                mte2 = fetched
                if mte2 + gm_latency + FLAG_CYCLES + load > loaded:
                    loaded = mte2 + gm_latency + FLAG_CYCLES + load
            # An L0 buffer goes round from MTE1 to the cube and back.
            if turn.single_a or turn.single_b:
                refill = load if turn.single_a else load_b
                lap = refill + to_cube + mmad + from_cube
                freed = cube + (more - 1.0) * (lap if lap > load else load)
            elif more < 2.0:
                refill, freed = load, before
            else:
                refill, pace = load, (load + to_cube + mmad + from_cube) * 0.5
                if mmad > pace or load > pace:
                    pace = mmad if mmad > load else load
                freed = cube + (more - 2.0) * pace
            if freed + from_cube + refill > loaded:
                loaded = freed + from_cube + refill
            done = loaded + to_cube
            if scalar - issue > done:
                done = scalar - issue
            done = done + mmad if done + mmad > cube + more * mmad else cube + more * mmad
            period = (done - cube) / more
            most = more * (load + load_latency)
            self.mte1_busy += loaded - mte1 if loaded - mte1 < most else most
            most = more * (mmad + mmad_latency)
            self.m_busy += done - cube if done - cube < most else most
            mte1, before, cube = loaded, done - period, done
            if port_each:
                self.last_use = cube - mmad

        self._lead = ahead * (scalar - began) / turns
        self._turns_since_fetch += turns
        if self._turns_since_fetch > ahead and mte1 - ahead * period > scalar:
            scalar = mte1 - ahead * period
        self.scalar, self.mte2_free, self.mte1_free = scalar, mte2, mte1
        self.m_free, self.m_before = cube, before
        self.stretches += 1.0

    def _catch_up(self) -> None:
        """A stall holds the scalar unit up as well once the queue is full, and it cannot win that time back."""
        if (late := self._lag - self._lead + self.s_busy - self.m_free) > 0.0:
            self._delay(late)
            self.scalar = max(self.scalar, self.m_free)

    def _delay(self, late: float) -> None:
        self.mte1_free += late
        self.m_before += late
        self.m_free += late
        self.last_use += late

    def claim_l0c(self) -> None:
        self.scalar += _HAND_OVER * self._issue
        self.s_busy += _HAND_OVER * self._issue

    def store(self, store: Fetch, turn: Turn) -> None:
        """Send a block of C to GM. With the unit flag, that overlaps the Mmad before it and the one after."""
        port, shared, instructions = self.last_store = store
        self._catch_up()
        issuing = (_HAND_OVER + instructions) * self._issue
        self.scalar += issuing
        self.s_busy += issuing
        mmad, ready = turn.mmad, self.m_free + turn.mmad_latency + FLAG_CYCLES
        start = max(self.fix_free, self.scalar, ready - mmad if self._unit_flag else ready)
        idle = start - self.fix_free
        self.fix_busy += port + (idle if idle < self._gm_latency else self._gm_latency)
        self.fix_free = start + port if start + port > ready else ready
        released = self.fix_free + (-mmad if self._unit_flag else self._gm_latency + FLAG_CYCLES)
        self.c_free, self._c_lead = released, 0.0 if self._single_c else released - self.c_free
        self.shared_stores += shared
        self.m_before += turn.ragged
