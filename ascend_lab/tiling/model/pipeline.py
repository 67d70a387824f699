"""One cube core's pipes, advanced by whole stretches of the Matmul loop. Times are cycles from its start.

It follows the clock's rules, but a stretch of equal turns has a closed form, and a loop is stepped only until
it has settled. So the cost does not grow with the product.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple

from ...hardware.timing import FLAG_CYCLES, QUEUE_DEPTH, Constants

# Double buffers remember two stretches, so loops with a shorter body settle later and may alternate.
_MEMORY = 2
_HAND_OVER = 2
"""The instructions of a set and its wait."""


class Fetch(NamedTuple):
    """A transfer between GM and the core: its cycles on the pipe and on the shared bandwidth."""

    port: float
    shared: float
    instructions: float


class Supply(NamedTuple):
    """What one operand does at the start of a stretch."""

    opens: bool
    """It gives up its L1 buffer and takes the next."""
    single: bool
    fetch: Fetch | None
    every_turn: bool
    """The fetch comes again on each turn of the stretch."""


IDLE = Supply(False, False, None, False)


class Turn(NamedTuple):
    """One pass of the K loop: both loads into L0, and the Mmad."""

    load_a: float
    load_b: float
    load_instructions: float
    mmad: float
    mmad_latency: float
    other_instructions: int
    single_a: bool
    single_b: bool
    ragged: float
    """These are means over K. A short last turn hides so many cycles less of the next block's first load."""


class Pipeline:
    """Each `*_free` is when a pipe or buffer can next be used, and each `*_busy` a running total."""

    _TIMES = (
        "m_free", "scalar", "mte2_free", "mte1_free", "m_before", "fix_free", "a_free", "b_free", "c_free",
        "bias_free", "table_free", "last_use",
    )  # fmt: skip
    _RUNNING = (
        *_TIMES, "s_busy", "mte2_busy", "mte1_busy", "m_busy", "fix_busy", "shared_loads", "shared_stores",
        "shared_until_last_use", "stretches",
    )  # fmt: skip
    _snapshot = attrgetter(*_RUNNING)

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
        self.shared_loads = self.shared_stores = self.stretches = 0.0
        self.last_use = self.shared_until_last_use = 0.0
        """When the cube starts on the last data from GM, and the shared bandwidth spent by then."""
        self.first_loads = (0.0, 0.0)
        self.last_store = Fetch(0, 0, 0)
        self._turns_since_fetch = 0.0

    @property
    def end(self) -> float:
        return max(self.fix_free + self._gm_latency, self.scalar + self._put_off, self.mte2_free)

    def repeat(self, count: int, body: Callable[..., None], *arguments: Any) -> None:
        """Run `body` until it has settled, and carry every time on at the rate that it then has."""
        if count <= 1:
            if count:
                body(*arguments)
            return
        before = self.stretches
        body(*arguments)
        window = 1 if self.stretches - before > _MEMORY else 2
        if count <= 2 * window:
            for _ in range(count - 1):
                body(*arguments)
            return
        if window == 2:
            body(*arguments)
        settled = self._snapshot(self)
        for _ in range(window):
            body(*arguments)
        left = (count - 2 * window) / window
        pace = self.m_free - settled[0]
        for name, then, now in zip(self._RUNNING, settled, self._snapshot(self), strict=True):
            if window == 1 and now - then > pace and name in self._TIMES:
                # Over a long body nothing outpaces the cube: this time was only catching up with it.
                setattr(self, name, now + pace * left)
            elif now != then:
                setattr(self, name, now + (now - then) * left)

    def stretch(self, turns: float, turn: Turn, a: Supply, b: Supply, bias: Supply = IDLE) -> None:
        """Some turns in a row, of which only the first may change an L1 buffer."""
        load_a, load_b, load_instructions, mmad, mmad_latency, other_instructions, single_a, single_b, _ = (
            turn
        )
        issue, gm_latency, load_latency = self._issue, self._gm_latency, self._load_latency
        scalar = began = self.scalar
        mte2, mte1, cube = self.mte2_free, self.mte1_free, self.m_free
        arrival = port_each = issue_each = last_port = 0.0
        queued = load_instructions + 2
        more, fetches = turns - 1, a.fetch or b.fetch

        released = (mte1 + load_latency if mte1 + load_latency > scalar else scalar) + FLAG_CYCLES
        for supply in (a, b, bias):
            opens, single, fetch, every_turn = supply
            free = self.bias_free if supply is bias else 0.0
            if opens:
                scalar += _HAND_OVER * issue
                if supply is a:
                    free, self.a_free = released if single else self.a_free, released
                else:
                    # B's release stands behind the wait for A's data in MTE1's queue.
                    if arrival + FLAG_CYCLES > released:
                        released = arrival + FLAG_CYCLES
                    free, self.b_free = released if single else self.b_free, released
            if fetch:
                port, shared, instructions = fetch
                start = scalar + issue if scalar + issue > free else free
                if start < mte2:
                    start = mte2
                self.mte2_busy += port + (start - mte2 if start - mte2 < gm_latency else gm_latency)
                scalar += (instructions + _HAND_OVER) * issue
                mte2 = start + port
                arrival = (mte2 + gm_latency if mte2 + gm_latency > scalar else scalar) + FLAG_CYCLES
                if not self.stretches:
                    self.first_loads = self.first_loads[0] + port, self.first_loads[1] + shared
                if every_turn:
                    port_each, last_port, queued = port_each + port, port, queued + 1
                    issue_each += (instructions + _HAND_OVER) * issue
                    shared *= turns
                self.shared_loads += shared

        load, to_cube, from_cube = load_a + load_b, load_latency + FLAG_CYCLES, mmad_latency + FLAG_CYCLES
        turn_issue = (load_instructions + other_instructions) * issue
        after_loads = (other_instructions - 1) * issue
        start = max(mte1, arrival, scalar + 2 * issue, (cube if single_a else self.m_before) + from_cube)
        if bias.fetch:
            start = max(start, self.table_free)
            self.bias_free = start + to_cube
        scalar += turn_issue
        loaded = (
            max(start + load_a, scalar - after_loads, (cube if single_b else self.m_before) + from_cube)
            + load_b
        )
        self.mte1_busy += load + (
            loaded - load - mte1 if loaded - load - mte1 < load_latency else load_latency
        )
        start = max(cube, loaded + to_cube, scalar - issue, self.c_free - self._c_lead)
        self.m_busy += mmad + (start - cube if start - cube < mmad_latency else mmad_latency)
        period = start + mmad - cube
        mte1, before, cube = loaded, cube, start + mmad
        if bias.fetch:
            self.table_free = cube + from_cube
        if fetches:
            self.last_use, self._turns_since_fetch = start, 0

        if more > 0:
            issue_each += turn_issue
            scalar += more * issue_each
            loaded = max(mte1 + more * load, scalar - after_loads + load_b)
            if port_each:
                fetched = max(mte2 + more * port_each, scalar - turn_issue - _HAND_OVER * issue + last_port)
                self.mte2_busy += min(fetched - mte2, more * (port_each + gm_latency))
                mte2 = fetched
                loaded = max(loaded, mte2 + gm_latency + FLAG_CYCLES + load)
            # An L0 buffer goes round from MTE1 to the cube and back.
            if single_a or single_b:
                refill = load if single_a else load_b
                lap = refill + to_cube + mmad + from_cube
                freed = cube + (more - 1) * max(lap, load)
            else:
                refill, lap = load, load + to_cube + mmad + from_cube
                freed = before if more < 2 else cube + (more - 2) * max(mmad, load, lap / 2)
            loaded = max(loaded, freed + from_cube + refill)
            done = max(cube + more * mmad, loaded + to_cube + mmad, scalar - issue + mmad)
            period = (done - cube) / more
            self.mte1_busy += min(loaded - mte1, more * (load + load_latency))
            self.m_busy += min(done - cube, more * (mmad + mmad_latency))
            mte1, before, cube = loaded, done - period, done
            if port_each:
                self.last_use = cube - mmad
        if fetches:
            self.shared_until_last_use = self.shared_loads + self.shared_stores

        self.s_busy += scalar - began
        # MTE1's queue lets the scalar unit run only so far ahead, which can hold the next fetch back.
        self._turns_since_fetch += turns
        if self._turns_since_fetch * queued > QUEUE_DEPTH:
            scalar = max(scalar, mte1 - QUEUE_DEPTH / queued * period)
        self.scalar, self.mte2_free, self.mte1_free, self.m_free = scalar, mte2, mte1, cube
        self.m_before = before
        self.stretches += 1

    def claim_l0c(self) -> None:
        self.scalar += _HAND_OVER * self._issue
        self.s_busy += _HAND_OVER * self._issue

    def store(self, store: Fetch, turn: Turn) -> None:
        """Send a block of C to GM. With the unit flag, that overlaps the Mmad before it and the one after."""
        issuing = (_HAND_OVER + store.instructions) * self._issue
        self.scalar += issuing
        self.s_busy += issuing
        mmad, ready = turn.mmad, self.m_free + turn.mmad_latency + FLAG_CYCLES
        start = max(self.fix_free, self.scalar, ready - mmad * self._unit_flag)
        self.fix_busy += store.port + min(start - self.fix_free, self._gm_latency)
        self.fix_free = max(start + store.port, ready)
        released = self.fix_free + (-mmad if self._unit_flag else self._gm_latency + FLAG_CYCLES)
        self.c_free, self._c_lead = released, 0 if self._single_c else released - self.c_free
        self.shared_stores += store.shared
        self.last_store = store
        self.m_before += turn.ragged
