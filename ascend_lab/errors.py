"""The root of every error that Ascend Lab raises on purpose."""

__all__ = ["AscendLabError", "InputError"]


class AscendLabError(Exception):
    """Base class of our errors. The message names the cause, the limit and the fix."""


class InputError(AscendLabError, ValueError):
    """An argument or a file that cannot be used as it is."""
