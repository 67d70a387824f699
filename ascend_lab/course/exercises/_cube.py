"""What the exercises on the cube's loads share."""

from typing import Any

import numpy as np

CATLASS_NAMES = """
    from ascend_lab.asc.runtime.config import KernelType
    from ascend_lab.catlass import Arch, CopyL1ToL0A, GemmType, TileCopyTla, layout, steps, tla
"""


def exact_product(
    rng: np.random.Generator, m: int, n: int, k: int, dtype: Any = "float16"
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """A, B, an empty C and the right C. The values are small whole numbers, so no sum rounds."""
    a, b = (rng.integers(-60, 61, shape) for shape in ((m, k), (k, n)))
    c = np.zeros((m, n), np.int32 if np.dtype(dtype).kind == "i" else np.float32)
    return a.astype(dtype), b.astype(dtype), c, a @ b
