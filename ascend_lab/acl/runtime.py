"""The host runtime's state: the device, its streams and its GM."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from ..hardware import Chip
from ..hardware.units import GIB, round_up, size_text
from ..machine import Run
from ..machine.launch import Launch, Options
from ..machine.memory import Allocation
from ..machine.sites import Site, user_site
from .host_findings import refuse, report

MAX_ALLOCATED = 8 * GIB
REPEAT_INITIALIZE = 100002

_FIRST_ADDRESS = 0x1240_0000_0000
# Allocations lie far apart, so that a pointer past the end of one is not taken for the next.
_SPACING = 16 * GIB


@dataclass(eq=False)
class Stream:
    """A queue of launches. The host may rely on their results only after synchronising."""

    in_use: set[Allocation] = field(default_factory=set, repr=False)
    being_written: set[Allocation] = field(default_factory=set, repr=False)


class Runtime:
    """One process's view of one card."""

    def __init__(self, chip: Chip) -> None:
        self.chip = chip
        self.initialised = False
        self.has_device = False
        self.default_stream = Stream()
        self.streams: list[Stream] = []
        self.allocations: dict[int, Allocation] = {}
        self._next_address = _FIRST_ADDRESS
        self._init_site: Site | None = None

    def init(self) -> int:
        if self.initialised:
            report(
                "call-order",
                "acl.init is called again",
                "Call it once, and acl.finalize() at the end.",
                "warning",
            )
            return REPEAT_INITIALIZE
        self.initialised, self._init_site = True, user_site()
        return 0

    def report_unfinished(self) -> None:
        """For the end of a program."""
        if self.initialised:
            advice = "End it in reverse: synchronise, free, destroy_stream, reset_device, acl.finalize()."
            report(
                "call-order",
                "the host flow that starts here is never finished",
                advice,
                "warning",
                self._init_site,
            )

    def finalize(self) -> None:
        self._need_init("acl.finalize")
        if self.has_device:
            self.reset_device(0)
            report(
                "call-order",
                "acl.finalize comes while the device is still set",
                "Undo the steps in reverse: free, destroy_stream, reset_device, finalize.",
                "warning",
            )
        self.initialised = False

    def set_device(self, device_id: int) -> None:
        self._need_init("set_device")
        self._check_device(device_id)
        self.has_device = True

    def reset_device(self, device_id: int) -> None:
        self._need_device("reset_device")
        self._check_device(device_id)
        left = len(self.allocations)
        self.allocations.clear()
        self.streams.clear()
        self.default_stream, self.has_device = Stream(), False
        if left:
            report(
                "call-order",
                f"the device is reset with {left} allocation{'s' * (left > 1)} never freed",
                "A program that runs for long would fill GM. Call acl.rt.free for each malloc.",
                "warning",
            )

    def create_stream(self) -> Stream:
        self._need_device("create_stream")
        self.streams.append(Stream())
        return self.streams[-1]

    def destroy_stream(self, stream: object) -> None:
        found = self.stream(stream, "destroy_stream")
        if found in self.streams:
            self.streams.remove(found)
        if found.in_use:
            report("call-order", "a stream is destroyed with a launch still on it", _SYNCHRONISE)

    def stream(self, stream: object, call: str) -> Stream:
        """The stream that a call names. None and 0 name the default one."""
        self._need_device(call)
        if stream is None or stream is self.default_stream or (isinstance(stream, int) and stream == 0):
            return self.default_stream
        if isinstance(stream, Stream) and stream in self.streams:
            return stream
        raise refuse(
            "call-order",
            f"{call} is given {stream!r}, which is not a live stream",
            "Use `stream, ret = acl.rt.create_stream()`, and destroy it last.",
        )

    def synchronize(self, *streams: Stream) -> None:
        for stream in streams:
            stream.in_use.clear()
            stream.being_written.clear()

    def malloc(self, size: int) -> int:
        self._need_device("malloc")
        if not isinstance(size, int | np.integer) or size <= 0:
            raise refuse(
                "bad-parameter", f"malloc is asked for {size!r} bytes", "Ask for a whole number above 0."
            )
        limit = min(MAX_ALLOCATED, self.chip.gm_bytes)
        if sum(held.size for held in self.allocations.values()) + int(size) > limit:
            raise refuse(
                "capacity",
                f"{int(size):,} B more would pass the emulator's limit of {size_text(limit)} of GM",
                "Free what is no longer needed, or use a smaller problem.",
            )
        address = self._next_address
        self._next_address += round_up(int(size), _SPACING)
        self.allocations[address] = Allocation(address, int(size))
        return address

    def free(self, pointer: int) -> None:
        allocation, offset = self.resolve(pointer, "free")
        if offset:
            raise refuse(
                "bad-parameter",
                f"free is given a pointer {offset} B into an allocation",
                "Pass malloc's own.",
            )
        del self.allocations[pointer]
        self._check_idle(allocation, "free releases", writing=True)

    def resolve(self, pointer: object, call: str) -> tuple[Allocation, int]:
        """The allocation that a device pointer belongs to, and the offset into it."""
        self._need_device(call)
        if isinstance(pointer, int | np.integer) and _FIRST_ADDRESS <= pointer < self._next_address:
            offset = (int(pointer) - _FIRST_ADDRESS) % _SPACING
            if allocation := self.allocations.get(int(pointer) - offset):
                return allocation, offset
            raise refuse(
                "buffer-misuse", f"{call} is given GM that was already freed", "Free it once, and last."
            )
        raise refuse(
            "bad-parameter",
            f"{call} is given a {type(pointer).__name__} that is not a device pointer",
            "Use `pointer, ret = acl.rt.malloc(size, policy)`, and check the direction of the copy.",
        )

    def write(self, pointer: int, data: np.ndarray) -> None:
        allocation, offset = self._span(pointer, data.size)
        self._check_idle(allocation, "memcpy overwrites", writing=True)
        allocation.write(offset, data)

    def read(self, pointer: int, count: int) -> np.ndarray:
        """A view of GM's bytes."""
        allocation, offset = self._span(pointer, count)
        self._check_idle(allocation, "memcpy reads", writing=False)
        return allocation.data[offset : offset + count]

    def undefined_bytes(self, pointer: int, count: int) -> int:
        allocation, offset = self._span(pointer, count)
        return (
            0
            if allocation.wholly_defined
            else int(np.count_nonzero(allocation.marks[offset : offset + count]))
        )

    def launch(
        self,
        program: Callable[[], None],
        name: str,
        gm: Mapping[str, Allocation],
        options: Options,
        stream: object,
    ) -> tuple[Run, set[Allocation]]:
        """Run a kernel, and give the run and the allocations that it wrote."""
        queue = self.stream(stream, "the launch")
        for allocation in gm.values():
            if any(allocation in other.being_written for other in self._all_streams() if other is not queue):
                report(
                    "call-order",
                    "the launch uses GM that a launch on another stream still writes",
                    _SYNCHRONISE,
                )
        launch = Launch(self.chip, gm, options)
        spaces = launch.written
        run = launch.run(program, name)
        written = {gm[space] for space in spaces}
        queue.in_use.update(gm.values())
        queue.being_written.update(written)
        return run, written

    def synchronize_device(self) -> None:
        self._need_device("synchronize_device")
        self.synchronize(*self._all_streams())

    def _all_streams(self) -> list[Stream]:
        return [self.default_stream, *self.streams]

    def _span(self, pointer: int, count: int) -> tuple[Allocation, int]:
        allocation, offset = self.resolve(pointer, "memcpy")
        if offset + count > allocation.size:
            raise refuse(
                "out-of-bounds",
                f"memcpy touches bytes {offset}..{offset + count - 1} of an allocation of {allocation.size:,} B",
                "Sizes are in bytes: allocate elements × itemsize, and copy no more.",
            )
        return allocation, offset

    def _check_idle(self, allocation: Allocation, action: str, *, writing: bool) -> None:
        if any(
            allocation in (stream.in_use if writing else stream.being_written)
            for stream in self._all_streams()
        ):
            report("call-order", f"{action} GM that a launched kernel may still be using", _SYNCHRONISE)

    def _check_device(self, device_id: int) -> None:
        if not isinstance(device_id, int | np.integer) or device_id != 0:
            raise refuse(
                "bad-parameter", f"there is no device {device_id!r}", "We emulate one card: device 0."
            )

    def _need_init(self, call: str) -> None:
        if not self.initialised:
            raise refuse(
                "call-order", f"{call} comes before acl.init", "Start the host flow with acl.init()."
            )

    def _need_device(self, call: str) -> None:
        self._need_init(call)
        if not self.has_device:
            raise refuse("call-order", f"{call} comes with no device set", "Call acl.rt.set_device(0) first.")


_SYNCHRONISE = (
    "A launch returns before the kernel has finished. Call acl.rt.synchronize_stream(stream) first."
)
