"""Cores that issued the same instructions, but for their addresses in GM, and never wait for another core.

Most cores of a launch are such twins. Each moves its own bytes. But the order of its instructions, the races in its
own memories and the way of its never-written bytes follow from the instructions alone, so they are worked out once.
"""

from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from .instruction import Instruction
from .regions import is_gm
from .shared_tiles import Origin, SharedTiles, origins
from .sites import Site
from .trace import Event, Twin

if TYPE_CHECKING:
    from .core import Core

_UNIQUE = -1


class Pattern(NamedTuple):
    """How a core's events ran, each named by its place in the program."""

    original: "Core"
    sites: list[Site]
    order: list[int]
    waits: list[tuple[int, int]]
    """Each event that waited for one other, with that one."""
    longer_waits: list[tuple[int, list[int]]]
    work: list[tuple[int, Origin | None]]
    """Those that write bytes, in order, each with the origin of a tile that other cores may share."""
    stores: list[int]
    """Those that write to GM."""

    @classmethod
    def of(cls, core: "Core") -> "Pattern":
        ran = sorted(core.program, key=lambda event: event.step)
        first = core.program[0].issued
        writing = [event for event in ran if event.instruction.writes]
        tiles = origins(writing, first, core.launch.written)
        return cls(
            core,
            [event.site for event in core.program],
            [event.issued - first for event in ran],
            [(e.issued - first, e.after[0].issued - first) for e in ran if len(e.after) == 1],
            [(e.issued - first, [each.issued - first for each in e.after]) for e in ran if len(e.after) > 1],
            [(event.issued - first, origin) for event, origin in zip(writing, tiles, strict=True)],
            [event.issued - first for event in writing if event.instruction.writes_gm],
        )

    def impose(self, core: "Core", events: list[Event]) -> None:
        """Enter a twin's program in the trace, as the scheduler would have."""
        program = core.program
        ran = [program[place] for place in self.order]
        for step, event in enumerate(ran, len(events)):
            event.step = step
        events += ran
        model = self.original.program
        if [event.site for event in program] == self.sites:
            shift, steps = program[0].step - model[0].step, range(ran[0].step, len(events))
            core.launch.trace.twins[core.id.slot] = Twin(self.original.id.slot, shift, steps)
        for place, earlier in self.waits:
            program[place].after = (program[earlier],)
        for place, several in self.longer_waits:
            program[place].after = tuple([program[earlier] for earlier in several])
        for queue in core.queues:
            queue.clear()


class Twins:
    """Cores are twins if they have one outline."""

    def __init__(self) -> None:
        self.originals: dict[Hashable, Pattern | Core] = {}
        """For each outline, the core that ran to its end with nothing to report; later, its pattern."""
        self.followers: dict[Core, Pattern] = {}
        """The cores that ran by another's pattern."""
        self.tiles = SharedTiles()
        self._numbers: dict[Instruction, int] = {}
        self._forms: dict[Hashable, int] = {}
        self._gm_inputs: list[list[str]] = []

    def pattern(self, outline: Hashable | None) -> Pattern | None:
        found = self.originals.get(outline)
        if found is not None and not isinstance(found, Pattern):
            found = self.originals[outline] = Pattern.of(found)
        return found

    def outline(self, core: "Core") -> Hashable | None:
        """All that decides how a core runs, if it has issued everything, run nothing, and stands alone."""
        launch, program = core.launch, core.program
        if (
            len(launch.cores) == 1
            or launch.is_mixed
            or not (core.finished and 0 < len(program) == sum(map(len, core.queues)))
            or program[-1].issued - program[0].issued >= len(program)
            or any(core.signals.values())
            or core.overrunning
            or launch.repeats.surplus
            or launch.scheduler.before
        ):
            return None
        numbers, first = self._numbers, program[0].issued
        for instruction in core.instructions.keys() - numbers.keys():
            numbers[instruction] = self._number(instruction)
        sequence = tuple([numbers[event.instruction] for event in program])
        distinct = set(sequence)
        if _UNIQUE in distinct or not all(
            launch.gm[space].wholly_defined for number in distinct for space in self._gm_inputs[number]
        ):
            return None
        ties = [
            (
                event.issued - first,
                *[earlier and earlier.issued - first for earlier in (event.gate, *event.after)],
            )
            for event in program
            if event.after or event.gate
        ]
        return sequence, tuple(ties)

    def _number(self, instruction: Instruction) -> int:
        """The same for instructions that differ only in their addresses in GM."""
        if instruction.limits_values or any(channel.receiver is not None for channel in instruction.posts):
            return _UNIQUE
        form = _form(instruction)
        if form not in self._forms:
            self._forms[form] = len(self._forms)
            self._gm_inputs.append([region.space for region in instruction.reads if is_gm(region.space)])
        return self._forms[form]


def _form(instruction: Instruction) -> Hashable:
    regions = instruction.reads + instruction.writes
    shapes = [(r.space, r.item, r.shape, r.strides) if is_gm(r.space) else r for r in regions]
    if instruction.recipe is None or shapes == [*regions]:
        return instruction
    dtypes = [operand.dtype for operand in instruction.operands]
    return (
        instruction.recipe.build,
        instruction.name,
        *instruction.params,
        *instruction.params.values(),
        *dtypes,
        *shapes,
    )
