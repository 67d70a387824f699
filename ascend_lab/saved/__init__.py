"""A run as one file, which opens later without the kernel's source. docs/saved-runs.md has the format."""

from .runs import load_run, save_run

__all__ = ["load_run", "save_run"]
