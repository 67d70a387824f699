"""Addresses and tensors: typed windows on GM and on a core's buffers."""

import operator
from typing import Any, Self

from ..hardware import DType, dtypes
from ..hardware.units import size_text
from ..machine.auto_sync import AutoSync
from ..machine.core import Core, current_core
from ..machine.findings import Fault
from ..machine.instruction import Instruction
from ..machine.isa import scalar
from ..machine.regions import Operand
from ..machine.trace import Event
from ..tiling import Int
from .enums import MEMORY_AT, TPosition
from .values import as_scalar, scalar_bytes

__all__ = ["GlobalAddress", "GlobalTensor", "LocalTensor"]


def whole_number(name: str, value: Any) -> int:
    try:
        return int(operator.index(value))
    except TypeError:
        raise Fault(
            "bad-parameter",
            f"{name} is {value!r}, not an integer",
            "Addresses and sizes are whole numbers. If this came from a division, use // and not /.",
        ) from None


def _bytes_of(name: str, count: Any, dtype: DType) -> int:
    bits = whole_number(name, count) * dtype.bits
    if bits % 8:
        raise Fault(
            "misaligned", f"{name} is {count} elements of {dtype}", "Two share a byte; use an even number."
        )
    return bits // 8


class GlobalAddress:
    """A typed pointer into GM. `address + n` is n elements on.

    Arrays that are passed to a kernel arrive as these. On the host, `GlobalAddress(pointer, dtype)` gives a
    type to a pointer from `acl.rt.malloc`; in a kernel, `GlobalAddress(address, dtype)` casts.
    """

    def __init__(self, handle: "int | GlobalAddress", dtype: Any = None) -> None:
        if isinstance(handle, GlobalAddress):
            self.space: str | None = handle.space
            self.byte: int = handle.byte
            self.dtype: DType = handle.dtype if dtype is None else dtypes.dtype(dtype)
        else:
            self.space, self.byte = None, whole_number("a device pointer", handle)
            self.dtype = dtypes.dtype("uint8" if dtype is None else dtype)

    def __add__(self, offset: int) -> "GlobalAddress":
        moved = GlobalAddress(self)
        moved.byte += _bytes_of("an offset", offset, self.dtype)
        return moved

    __radd__ = __add__

    def __sub__(self, offset: int) -> "GlobalAddress":
        return self + -offset

    def __repr__(self) -> str:
        return f"GlobalAddress({self.dtype}, {f'{self.space} + {self.byte} B' if self.space else hex(self.byte)})"


class BaseTensor:
    """What both kinds of tensor can do. `tensor[n:]` is the same tensor from element n on."""

    _operand: Operand | None = None

    @property
    def operand(self) -> Operand:
        """The tensor as an instruction sees it."""
        if self._operand is None:
            raise Fault(
                "buffer-misuse",
                f"this {type(self).__name__} has no memory behind it",
                "Call set_global_buffer on a GlobalTensor; take a LocalTensor from a queue or a TBuf, or give "
                "it a position, an address and a size.",
            )
        return self._operand

    @property
    def dtype(self) -> DType:
        return self.operand.dtype

    def __getitem__(self, index: Any) -> Self:
        if not isinstance(index, slice) or index.stop is not None or index.step is not None:
            raise Fault(
                "bad-parameter",
                f"a tensor is indexed with {index!r}",
                "A tensor is only a start address: write tensor[offset:], or get_value(i) for one element.",
            )
        operand = self.operand
        return self._with(operand.at(_bytes_of("an offset", index.start or 0, operand.dtype)))

    def __call__(self, index: int) -> float:
        return self.get_value(index)

    def get_size(self) -> int:
        """The elements from here to the tensor's end; 0 if it was given no size."""
        operand = self.operand
        return Int(
            0 if operand.limit is None else (operand.limit - operand.address) * 8 // operand.dtype.bits
        )

    def get_value(self, index: int) -> float:
        """One element, read by the scalar unit."""
        core, element = current_core(), self[index:].operand
        instruction = scalar.load(element, size=element.dtype.sizeof())
        event = _issue_scalar(core, instruction)
        if event is None:
            return as_scalar(0, element.dtype)
        core.wait_for(event)
        raw = core.data[element.space][element.address : element.address + element.dtype.sizeof()]
        if raw.size < element.dtype.sizeof():
            raw = scalar_bytes(-1, dtypes.int64)[: element.dtype.sizeof()]
        value = as_scalar(element.dtype.decode(raw)[0], element.dtype)
        if element.memory == "GM":
            core.launch.scheduler.give_way(core)
        return value

    def set_value(self, index: int, value: float) -> None:
        """One element, written by the scalar unit."""
        element = self[index:].operand
        _issue_scalar(
            current_core(), scalar.store(element, data=scalar_bytes(value, element.dtype).tobytes())
        )

    def _with(self, operand: Operand) -> Self:
        view = object.__new__(type(self))
        vars(view).update(vars(self))
        view._operand = operand
        return view

    def __repr__(self) -> str:
        if self._operand is None:
            return f"{type(self).__name__}(no memory)"
        space, address, dtype, _ = self._operand
        return f"{type(self).__name__}({dtype}, {space} byte {address})"


def _issue_scalar(core: Core, instruction: Instruction) -> Event | None:
    if not core.launch.options.auto_sync:
        return core.issue(instruction)
    tracker = core.state(AutoSync)
    after = tracker.dependencies(instruction.reads, instruction.writes)
    tracker.forget(after)
    return core.issue(instruction, after=after)


class GlobalTensor(BaseTensor):
    """A window on GM."""

    def set_global_buffer(self, buffer: GlobalAddress, buffer_size: int | None = None) -> None:
        """Point it at GM. With `buffer_size`, in elements, accesses past that are findings."""
        if not isinstance(buffer, GlobalAddress) or buffer.space is None:
            raise Fault(
                "bad-parameter",
                f"set_global_buffer is given a {type(buffer).__name__} that is not an address in GM",
                "A kernel sees only what its launch passed. Pass the array or pointer as an argument.",
            )
        limit = None
        if buffer_size is not None:
            limit = buffer.byte + buffer.dtype.nbytes(whole_number("buffer_size", buffer_size))
        self._operand = Operand(buffer.space, buffer.byte, buffer.dtype, limit)

    def get_phy_addr(self, offset: int = 0) -> GlobalAddress:
        operand = self[offset:].operand
        address = GlobalAddress(operand.address, operand.dtype)
        address.space = operand.space
        return address

    def get_value(self, offset: int) -> float:
        return super().get_value(offset)

    def set_value(self, offset: int, value: float) -> None:
        super().set_value(offset, value)


class LocalTensor(BaseTensor):
    """A window on one of the core's buffers: `tile_size` elements from byte `addr` of the buffer at `pos`."""

    def __init__(
        self, dtype: Any = None, pos: TPosition | None = None, addr: int = 0, tile_size: int = 0
    ) -> None:
        self.position = pos
        if dtype is None or pos is None:
            return
        kind, addr = dtypes.dtype(dtype), whole_number("addr", addr)
        if not isinstance(pos, TPosition) or pos not in MEMORY_AT:
            raise Fault(
                "bad-parameter",
                f"a LocalTensor cannot lie at position {getattr(pos, 'name', pos)}",
                f"Choose one of {', '.join(position.name for position in MEMORY_AT)}.",
            )
        memory, size = MEMORY_AT[pos], kind.nbytes(whole_number("tile_size", tile_size))
        capacity = current_core().arch.memory[memory]
        if addr < 0 or size < 0 or addr + size > capacity:
            raise Fault(
                "capacity",
                f"{memory} holds {size_text(capacity)}; {tile_size:,} {kind} elements from byte {addr} end at "
                f"{size_text(addr + size)}",
                "A card would crash on it. Work in smaller tiles, one after the other.",
            )
        self._operand = Operand(memory, addr, kind, addr + size if size else None)

    def reinterpret_cast(self, dtype: Any) -> "LocalTensor":
        """The same bytes, seen as another type."""
        return self._with(self.operand._replace(dtype=dtypes.dtype(dtype)))

    def get_length(self) -> int:
        """The size in bytes."""
        return Int(self.dtype.nbytes(self.get_size()))

    def get_phy_addr(self, offset: int = 0) -> int:
        return Int(self[offset:].operand.address)

    def get_position(self) -> TPosition | None:
        return self.position


def operand_of(tensor: Any, role: str) -> Operand:
    """The operand of an argument that has to be a tensor."""
    if not isinstance(tensor, BaseTensor):
        raise Fault(
            "bad-parameter",
            f"{role} is a {type(tensor).__name__}, not a tensor",
            "Pass a LocalTensor, or a GlobalTensor after set_global_buffer.",
        )
    return tensor.operand
