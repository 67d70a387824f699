"""The device, streams and memory: pyACL's `acl.rt`."""

from typing import Any

import numpy as np

from ..hardware.units import size_text
from ..machine.memory import poisoned
from . import process
from .host_findings import refuse, report
from .runtime import MAX_ALLOCATED, Stream
from .util import HostPointer, byte_count, host_bytes

__all__ = [
    "create_stream",
    "destroy_stream",
    "free",
    "free_host",
    "get_device_count",
    "malloc",
    "malloc_host",
    "memcpy",
    "memset",
    "reset_device",
    "set_device",
    "synchronize_device",
    "synchronize_stream",
]

ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY = range(3)
ACL_MEMCPY_HOST_TO_HOST, ACL_MEMCPY_HOST_TO_DEVICE, ACL_MEMCPY_DEVICE_TO_HOST, ACL_MEMCPY_DEVICE_TO_DEVICE = (
    range(4)
)


def get_device_count() -> tuple[int, int]:
    return 1, 0


def set_device(device_id: int) -> int:
    process.RUNTIME.set_device(device_id)
    return 0


def reset_device(device_id: int) -> int:
    process.RUNTIME.reset_device(device_id)
    return 0


def create_stream() -> tuple[Stream, int]:
    return process.RUNTIME.create_stream(), 0


def destroy_stream(stream: Stream) -> int:
    process.RUNTIME.destroy_stream(stream)
    return 0


def synchronize_stream(stream: Stream | None) -> int:
    """Wait for every launch on the stream."""
    process.RUNTIME.synchronize(process.RUNTIME.stream(stream, "synchronize_stream"))
    return 0


def synchronize_device() -> int:
    process.RUNTIME.synchronize_device()
    return 0


def malloc(size: int, policy: int = ACL_MEM_MALLOC_HUGE_FIRST) -> tuple[int, int]:
    """`size` bytes of GM, poisoned until written. The policy picks a page size, which we do not model."""
    return process.RUNTIME.malloc(size), 0


def free(dev_ptr: int) -> int:
    process.RUNTIME.free(dev_ptr)
    return 0


def malloc_host(size: int) -> tuple[int, int]:
    size = byte_count("malloc_host's size", size)
    if size > MAX_ALLOCATED:
        what = f"malloc_host is asked for more than the emulator's limit of {size_text(MAX_ALLOCATED)}"
        raise refuse("capacity", what, "Use a smaller problem.")
    return HostPointer(poisoned(size)), 0


def free_host(host_ptr: int) -> int:
    """Python reclaims the memory itself, so this only checks the pointer."""
    host_bytes(host_ptr, 0)
    return 0


def memcpy(dst: Any, dest_max: int, src: Any, count: int, kind: int) -> int:
    """Copy `count` bytes to a destination that has room for `dest_max`."""
    count = _checked_count(count, dest_max)
    if not isinstance(kind, int | np.integer) or kind not in range(4):
        raise refuse(
            "bad-parameter", f"memcpy's kind is {kind!r}", "Pass one of the acl.ACL_MEMCPY_ constants."
        )
    runtime = process.RUNTIME
    from_device = kind in (ACL_MEMCPY_DEVICE_TO_HOST, ACL_MEMCPY_DEVICE_TO_DEVICE)
    data = runtime.read(src, count) if from_device else host_bytes(src, count)
    if kind in (ACL_MEMCPY_HOST_TO_DEVICE, ACL_MEMCPY_DEVICE_TO_DEVICE):
        runtime.write(dst, data)
    else:
        target = host_bytes(dst, count)
        if not target.flags.writeable:
            raise refuse("bad-parameter", "memcpy's destination is read-only", "Copy into a new numpy array.")
        target[...] = data
    if from_device and (undefined := runtime.undefined_bytes(src, count)):
        report(
            "uninitialised",
            f"{undefined:,} of the {count:,} B that memcpy reads were never written",
            "A card would return whatever GM held; here they are poison (NaN or -1). "
            "Check that the cores' shares cover the whole result.",
            "warning",
        )
    return 0


def memset(dev_ptr: int, max_count: int, value: int, count: int) -> int:
    """Set `count` bytes of GM to the low byte of `value`."""
    count = _checked_count(count, max_count)
    if not isinstance(value, int | np.integer):
        raise refuse("bad-parameter", f"memset's value is {value!r}", "It sets bytes: pass a whole number.")
    process.RUNTIME.read(dev_ptr, count)
    process.RUNTIME.write(dev_ptr, np.full(count, int(value) & 0xFF, np.uint8))
    return 0


def _checked_count(count: int, room: int) -> int:
    if not all(isinstance(size, int | np.integer) for size in (count, room)) or not 0 <= count <= room:
        raise refuse(
            "bad-parameter",
            f"the count is {count!r} bytes and the destination has room for {room!r}",
            "The count must be a whole number from 0 up to that room.",
        )
    return int(count)
