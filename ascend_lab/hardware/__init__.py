"""Facts about the hardware, and pure functions of them."""

from .chips import Architecture, Chip, chip, chip_names
from .dtypes import DType, dtype

__all__ = ["Architecture", "Chip", "DType", "chip", "chip_names", "dtype"]
