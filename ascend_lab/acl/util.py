"""Pointers to host memory: pyACL's `acl.util`."""

from typing import Any

import numpy as np

from ..hardware.arrays import as_array, is_torch_tensor
from .host_findings import refuse

__all__ = ["bytes_to_ptr", "numpy_to_ptr", "ptr_to_bytes"]


class HostPointer(int):
    """An address that keeps the bytes from there on, so that a copy can be checked against their end."""

    memory: np.ndarray

    def __new__(cls, memory: np.ndarray) -> "HostPointer":
        pointer = super().__new__(cls, memory.ctypes.data)
        pointer.memory = memory
        return pointer

    def __add__(self, offset: int) -> int:
        return HostPointer(self.memory[offset:]) if offset >= 0 else int(self) + offset


def numpy_to_ptr(array: Any) -> int:
    """The address of a C-contiguous array."""
    array = as_array(array, "The array")
    if array.dtype.hasobject:
        raise refuse("bad-parameter", "the array holds Python objects", "Pass a numpy array of numbers.")
    if not array.flags.c_contiguous:
        raise refuse(
            "bad-parameter",
            "the array is not contiguous, as happens after a transpose or a slice",
            "A pointer sees only the bytes. Pass np.ascontiguousarray(array).",
        )
    return HostPointer(array.reshape(-1).view(np.uint8))


def bytes_to_ptr(data: bytes) -> int:
    """The address of a bytes object."""
    try:
        return HostPointer(np.frombuffer(data, np.uint8))
    except (TypeError, ValueError, BufferError):
        what = f"bytes_to_ptr is given a {type(data).__name__}"
        raise refuse("bad-parameter", what, "Pass bytes, such as array.tobytes().") from None


def ptr_to_bytes(ptr: int, size: int) -> bytes:
    """A copy of `size` bytes of host memory."""
    return host_bytes(ptr, byte_count("ptr_to_bytes' size", size)).tobytes()


def byte_count(name: str, value: Any) -> int:
    if not isinstance(value, int | np.integer) or value < 0:
        raise refuse("bad-parameter", f"{name} is {value!r}", "Pass a whole number of bytes, from 0 up.")
    return int(value)


def host_bytes(pointer: Any, count: int) -> np.ndarray:
    """A view of `count` bytes at a host pointer. An array stands for its own address."""
    if isinstance(pointer, np.ndarray) or is_torch_tensor(pointer):
        pointer = numpy_to_ptr(pointer)
    if not isinstance(pointer, HostPointer):
        raise refuse(
            "bad-parameter",
            f"a host pointer is needed, but this {type(pointer).__name__} is not one",
            "Get it from acl.util.numpy_to_ptr, bytes_to_ptr or acl.rt.malloc_host, and check the copy's direction.",
        )
    if count > pointer.memory.size:
        raise refuse(
            "out-of-bounds",
            f"{count:,} B are copied, but the host memory holds {pointer.memory.size:,} B",
            "Sizes are in bytes: use the array's nbytes, and check its dtype.",
        )
    return pointer.memory[:count]
