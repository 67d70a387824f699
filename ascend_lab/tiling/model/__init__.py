"""The parts of the estimate: one core's pipes, the walk over its share, the chip around it, and advice.

An install may hold a compiled copy of these modules, which gives the same numbers sooner.
"""

from .compiled import installed_folders

__path__[:0] = installed_folders()
