"""pyasc's host side: the tiling classes and the runtime."""

from . import host, runtime

__all__ = ["host", "runtime"]
