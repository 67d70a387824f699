"""The vector unit's calls."""

# ruff: noqa: F403
from . import arithmetic, comparisons, conversions, gathers, masks, params, rearrange, reductions, sorting
from .arithmetic import *
from .comparisons import *
from .conversions import *
from .gathers import *
from .masks import *
from .params import *
from .rearrange import *
from .reductions import *
from .sorting import *

__all__: list[str] = []
__all__ += arithmetic.__all__
__all__ += comparisons.__all__
__all__ += conversions.__all__
__all__ += masks.__all__
__all__ += params.__all__
__all__ += gathers.__all__
__all__ += rearrange.__all__
__all__ += reductions.__all__
__all__ += sorting.__all__
