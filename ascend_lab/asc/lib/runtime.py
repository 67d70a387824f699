"""The little of pyasc's runtime that its programs call."""

from ... import acl
from ...acl import process
from ...acl.runtime import Stream
from ..runtime.config import Platform

__all__ = ["current_device", "current_stream", "device_count", "get_soc_version", "is_model", "synchronize"]


def current_stream(device_id: int | None = None) -> Stream:
    """The default stream."""
    return process.RUNTIME.default_stream


def synchronize(stream_handle: Stream | None = None, timeout: int = 0) -> None:
    """Wait for a stream. A launch that was given arrays has already been waited for."""
    if process.RUNTIME.has_device:
        acl.rt.synchronize_stream(stream_handle)


def get_soc_version() -> Platform | str:
    """A chip from a user's file has no `Platform`, so it gives its name."""
    name = acl.get_soc_name()
    return next((known for known in Platform if known.value == name), name)


def current_device() -> int:
    return 0


def device_count() -> int:
    return 1


def is_model() -> bool:
    return True
