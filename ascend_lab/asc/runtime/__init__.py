"""Turning a Python function into a kernel, and launching it."""

from . import config

__all__ = ["config"]
