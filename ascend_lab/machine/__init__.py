"""The emulated chip: memories, instructions, pipes, the checker and the trace."""

from .findings import Finding, KernelError, KernelWarning
from .run import Run
from .trace import Event, Trace

__all__ = ["Event", "Finding", "KernelError", "KernelWarning", "Run", "Trace"]
