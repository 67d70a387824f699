"""Notices a loop that reads one value again and again, waiting for another core to change it."""

from .core import Core
from .findings import Fault
from .instruction import Instruction

MAX_IDLE_READS = 50_000
_GIVE_WAY_EVERY = 16


class _Watch:
    """One for the launch, kept by its first core."""

    def __init__(self, core: Core) -> None:
        self.values: dict[tuple[int, Instruction], bytes] = {}
        self.idle_reads = 0
        self.distinct_instructions = 0


def after_scalar_read(core: Core, load: Instruction, value: bytes) -> None:
    """Let the other cores run where the value may be theirs to change, and stop a loop in which nothing does."""
    launch = core.launch
    watch = launch.cores[0].state(_Watch)
    key = (core.id.slot, load)
    watch.idle_reads = watch.idle_reads + 1 if watch.values.get(key) == value else 0
    watch.values[key] = value
    is_due = watch.idle_reads % _GIVE_WAY_EVERY == _GIVE_WAY_EVERY - 1
    if is_due:
        distinct = sum(len(other.instructions) for other in launch.cores)
        if distinct != watch.distinct_instructions:
            watch.distinct_instructions, watch.idle_reads = distinct, 0
    if watch.idle_reads > MAX_IDLE_READS:
        raise Fault(
            "deadlock",
            f"deadlock: {MAX_IDLE_READS:,} reads in a row gave the same values, and no core did anything new",
            "This loop seems to wait for a write that never comes, and a card would spin for ever. Check the "
            "writer's address and branch, or wait with cross_core_wait_flag or sync_all().",
        )
    if is_due or load.operands[0].memory == "GM":
        launch.scheduler.give_way(core)
