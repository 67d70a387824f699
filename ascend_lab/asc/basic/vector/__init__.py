"""The vector unit's calls."""

# ruff: noqa: F403
from . import arithmetic, comparisons, conversions, masks, params
from .arithmetic import *
from .comparisons import *
from .conversions import *
from .masks import *
from .params import *

__all__: list[str] = []
__all__ += arithmetic.__all__
__all__ += comparisons.__all__
__all__ += conversions.__all__
__all__ += masks.__all__
__all__ += params.__all__
