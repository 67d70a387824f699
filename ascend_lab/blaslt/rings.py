"""Buffers that two pipes pass back and forth. A trace shows these flags at the kernel's line that asked."""

from .. import asc


class Ring:
    """`slots` buffers, which pipe `writer` fills and pipe `reader` empties in turn."""

    def __init__(self, slots: int, writer: str, reader: str) -> None:
        self._slots, self._used = slots, 0
        self._filled, self._emptied = asc.HardEvent[f"{writer}_{reader}"], asc.HardEvent[f"{reader}_{writer}"]

    def acquire(self) -> int:
        """The next slot's number. The writer waits until it is empty."""
        if self._used >= self._slots:
            asc.wait_flag(self._emptied, self._used % self._slots)
        return self._used % self._slots

    def hand_over(self) -> None:
        """The reader waits until the slot is full."""
        asc.set_flag(self._filled, self._used % self._slots)
        asc.wait_flag(self._filled, self._used % self._slots)

    def release(self) -> None:
        asc.set_flag(self._emptied, self._used % self._slots)
        self._used += 1

    def drain(self) -> None:
        """Leave no flag set."""
        for slot in range(min(self._used, self._slots)):
            asc.wait_flag(self._emptied, slot)
