"""Puts a race into words."""

from ...hardware.pipes import Pipe, has_flag
from ..evidence import Evidence, accesses_of
from ..findings import Note
from ..regions import Region, space_text
from ..trace import CoreId, Event, Trace


def contested_bytes(trace: Trace, first: Event, second: Event) -> tuple[str, int, int, bool, bool]:
    """The space, the first and last byte that two racing events share, and whether each one writes them."""
    for first_writes, second_writes in ((True, False), (True, True), (False, True)):
        for mine in first.instruction.writes if first_writes else first.instruction.reads:
            for theirs in second.instruction.writes if second_writes else second.instruction.reads:
                if trace.locate(first.core, mine.space) != trace.locate(second.core, theirs.space):
                    continue
                if span := mine.shared_bytes(theirs._replace(space=mine.space)):
                    return mine.space, *span, first_writes, second_writes
    raise AssertionError("racing events share no byte")


def _accesses(trace: Trace, event: Event, memory: tuple[CoreId | None, str]) -> list[tuple[str, Region]]:
    instruction = event.instruction
    spaces = dict.fromkeys(region.space for region in instruction.writes + instruction.reads)
    own = [space for space in spaces if trace.locate(event.core, space) == memory]
    return [(f"line {event.line}: {who}", at) for space in own for who, at in accesses_of(instruction, space)]


def explain_race(trace: Trace, first: Event, second: Event) -> tuple[Note, str, str]:
    """The finding, and the part that each of the two events plays in it."""
    space, low, high, first_writes, second_writes = contested_bytes(trace, first, second)
    same_core = first.core is second.core

    def role(event: Event, writes: bool) -> str:
        actor = event.pipe.name if same_core else f"{event.pipe.name} of {event.core}"
        return f"{actor} {'writes' if writes else 'reads'} them"

    if not second_writes:
        harm = f"{second.name} may see the old bytes"
    elif first_writes:
        harm = "either write may be the one that stays"
    else:
        harm = f"{second.name} may overwrite them before {first.name} has read them"

    source, target = first.pipe.name, second.pipe.name
    if not same_core and first_writes and second_writes:
        advice = (
            f"Cores run at the same time, so {harm}.\nGive each core its own share, at an offset from "
            "get_block_idx() and in whole 32 B blocks; or turn on atomic add if they are meant to sum."
        )
    elif not same_core:
        advice = (
            f"Cores run at the same time, so {harm}.\nOrder them with cross_core_set_flag and "
            "cross_core_wait_flag, or with sync_all()."
        )
    elif first.pipe is second.pipe:
        small = " An Mmad of fewer than 10 fractals of C needs one." * (first.pipe is Pipe.M)
        advice = (
            f"Instructions on one pipe start in order but overlap, so {harm}.\n"
            f"Put pipe_barrier(PipeID.PIPE_{source}) between the two lines.{small}"
        )
    elif not has_flag(first.pipe, second.pipe):
        advice = (
            f"The two pipes run at the same time, so {harm}.\nNo HardEvent leads from {source} to {target}, so "
            "put pipe_barrier(PipeID.PIPE_ALL) between the two lines."
        )
    else:
        advice = (
            f"The two pipes run at the same time, so {harm}.\nPut set_flag(HardEvent.{source}_{target}, 0) and "
            f"wait_flag(HardEvent.{source}_{target}, 0) between the two lines."
        )
    accesses = [
        (label, region)
        for event, writes in ((first, first_writes), (second, second_writes))
        for label, region in _accesses(trace, event, trace.locate(first.core, space))
        if label.endswith("writes") == writes and region.low <= high and low < region.high
    ]
    evidence = Evidence(tuple(accesses))
    note = Note("race", f"race on {space_text(space)} bytes {low}..{high}", advice, evidence=evidence)
    return note, role(first, first_writes), role(second, second_writes) + ", and nothing makes it wait"
