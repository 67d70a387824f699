"""CATLASS's layouts, tensors and L1 to L0 copies, written with the kernel language's own instructions."""

from . import examples, layout, steps, tla
from .calls import Call, CopyPlan
from .copies import CopyL1ToL0A, TileCopySparseTla, TileCopyTla, plan_copy
from .planning import MX_SCALE_GROUP_NUM
from .tags import Arch, GemmType

__all__ = [
    "MX_SCALE_GROUP_NUM",
    "Arch",
    "Call",
    "CopyL1ToL0A",
    "CopyPlan",
    "GemmType",
    "TileCopySparseTla",
    "TileCopyTla",
    "examples",
    "layout",
    "plan_copy",
    "steps",
    "tla",
]
