import numpy as np

import ascend_lab as lab


def numbers(shape, dtype="float16", seed=0):
    """Whole numbers that the type holds exactly, so every product must match exactly."""
    top = 7 if dtype.startswith(("float8", "int4")) else 100
    return lab.formats.encode(np.random.default_rng(seed).integers(-top, top + 1, shape), dtype)


def assert_product(result, a, b):
    output, run = result
    assert run.findings == []
    np.testing.assert_array_equal(output, lab.formats.decode(a) @ lab.formats.decode(b))
