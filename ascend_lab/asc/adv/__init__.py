"""The high-level API."""

from typing import Any

from ...tiling import TCubeTiling
from ..missing import no_such_name
from .config import MatmulConfig, MatmulType, get_mdl_config, get_normal_config
from .matmul import Matmul, register_matmul

__all__ = [
    "Matmul",
    "MatmulConfig",
    "MatmulType",
    "TCubeTiling",
    "get_mdl_config",
    "get_normal_config",
    "register_matmul",
]


def __getattr__(name: str) -> Any:
    raise no_such_name("asc.adv", name, __all__)
