"""A script with a race, an overrun and a hang, and markup wherever its author can put any."""

MARKUP = "<img src=x onerror=alert(1)>"

HANGS = f"""\
import numpy as np
from ascend_lab import asc

def hangs(x, z):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    for tile in range(2):
        ub = asc.LocalTensor(asc.half, asc.TPosition.VECIN, 256 * tile, 128)
        asc.data_copy(ub, x_gm[128 * tile :], 128)  # </pre></svg>{MARKUP}
        asc.data_copy(z_gm[128 * tile + 16 :], ub, 128)  # "><script>alert(1)</script>
    asc.wait_flag(asc.HardEvent.MTE3_V, 1)  # {MARKUP}

hangs.__name__ = hangs.__qualname__ = "</title>{MARKUP}"
asc.jit(hangs)[1](np.ones(256, np.float16), np.zeros(256, np.float16))
"""
