"""The course: the learner's own copy of the lessons."""

from .lessons import lay_out

__all__ = ["lay_out"]
