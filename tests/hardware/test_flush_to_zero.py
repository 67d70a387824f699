import ctypes
import platform

import numpy as np
import pytest

from ascend_lab.hardware.dtypes import float16

MXCSR, FLUSH = 7, 0x8040


@pytest.mark.skipif(
    (platform.libc_ver()[0], platform.machine()) != ("glibc", "x86_64"),
    reason="sets an x86 register through glibc",
)
def test_small_halves_survive_a_process_that_flushes_subnormals():
    libm, before = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
    libm.fegetenv(before)
    flushing = type(before)(*before)
    flushing[MXCSR] |= FLUSH
    codes, tiny = np.arange(1024, dtype=np.uint16), np.full(8, 1e-40, np.float32)
    libm.fesetenv(flushing)
    try:
        widened, doubled = float16.widen(codes.view(np.uint8)), tiny * 2
    finally:
        libm.fesetenv(before)
    assert not doubled.any()
    assert np.array_equal(widened, codes * 2.0**-24)
