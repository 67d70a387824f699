"""Who owns which bytes of a core's memories: `TPipe`, its queues and buffers, and the other allocators."""

from .allocator import Hardware, LocalMemAllocator
from .automatic import LocalTensorAuto
from .buffers import BufferUsage as BufferUsage
from .queues import TBuf, TQue, TQueBind
from .tpipe import TBufPool, TPipe, get_tpipe_ptr

__all__ = [
    "Hardware",
    "LocalMemAllocator",
    "LocalTensorAuto",
    "TBuf",
    "TBufPool",
    "TPipe",
    "TQue",
    "TQueBind",
    "get_tpipe_ptr",
]
