"""A small vector kernel, with or without its flags."""

import numpy as np

from ascend_lab import asc
from tests.kernels import window

X = np.arange(512, dtype=np.float16)


@asc.jit
def doubled(x, z, flags):
    for tile in range(4):
        ub = asc.LocalTensor(asc.half, asc.TPosition.VECIN, 256 * tile, 128)
        asc.data_copy(ub, window(x + 128 * tile), 128)
        if flags:
            asc.set_flag(asc.HardEvent.MTE2_V, 0)
            asc.wait_flag(asc.HardEvent.MTE2_V, 0)
        asc.add(ub, ub, ub, 128)
        asc.set_flag(asc.HardEvent.V_MTE3, 0)
        asc.wait_flag(asc.HardEvent.V_MTE3, 0)
        asc.data_copy(window(z + 128 * tile), ub, 128)
