"""Who a core is, and the chip's constants."""

from collections.abc import Callable
from typing import NamedTuple

from ...hardware import Architecture
from ...hardware.pipes import CoreKind
from ...hardware.units import BLOCK_BYTES
from ...machine.core import current_core
from ...tiling import Int

__all__ = [
    "DEFAULT_C0_SIZE",
    "ONE_BLK_SIZE",
    "TOTAL_L0C_SIZE",
    "TOTAL_L1_SIZE",
    "ascend_is_aic",
    "ascend_is_aiv",
    "get_block_idx",
    "get_block_num",
    "get_sub_block_idx",
    "get_sub_block_num",
    "get_task_ratio",
    "property",
]


class Property(NamedTuple):
    """A constant of the chip; `asc.property` gives its value."""

    value_on: Callable[[Architecture], int]


DEFAULT_C0_SIZE = ONE_BLK_SIZE = Property(lambda arch: BLOCK_BYTES)
TOTAL_L1_SIZE = Property(lambda arch: arch.memory["L1"])
TOTAL_L0C_SIZE = Property(lambda arch: arch.memory["L0C"])


def property(prop: Property) -> int:
    return Int(prop.value_on(current_core().arch))


def get_block_idx() -> int:
    """This core's number among the cores of its kind. In a mixed kernel, vector cores count twice as far."""
    return Int(current_core().id.number)


def get_block_num() -> int:
    """The number of blocks that were launched."""
    return Int(current_core().launch.options.blocks)


def get_sub_block_num() -> int:
    """How many cores of this kind each block has."""
    core = current_core()
    return Int(core.launch.options.vector_cores if core.id.kind is CoreKind.AIV else 1)


def get_task_ratio() -> int:
    """The same as `get_sub_block_num`."""
    return get_sub_block_num()


def get_sub_block_idx() -> int:
    """Which of its block's vector cores this is; 0 on a cube core."""
    return get_block_idx() % get_sub_block_num()


def ascend_is_aic() -> bool:
    return current_core().id.kind is CoreKind.AIC


def ascend_is_aiv() -> bool:
    return current_core().id.kind is CoreKind.AIV
