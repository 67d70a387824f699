import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ascend_lab as lab
from ascend_lab.hardware import dtypes

C0 = {np.float16: 16, ml_dtypes.bfloat16: 16, np.float32: 8, np.int8: 32, ml_dtypes.int4: 64}


def walk(name, rows, cols, c0):
    """Every (row, col) in the order of memory, spelled out from the layouts' definition."""
    height, width = (16, c0) if name[0] == "z" else (c0, 16)
    corners = [(r, c) for r in range(0, rows, height) for c in range(0, cols, width)]
    inside = [(r, c) for r in range(height) for c in range(width)]
    if name[1] == "N":
        corners.sort(key=lambda corner: corner[::-1])
    if name[0] == "n":
        inside.sort(key=lambda place: place[::-1])
    return [(r + i, c + j) for r, c in corners for i, j in inside]


@given(st.sampled_from(lab.layouts.NAMES), st.integers(1, 70), st.integers(1, 70), st.sampled_from(list(C0)))
def test_pack_follows_the_definition_at_any_shape(name, rows, cols, dtype):
    matrix = np.random.default_rng(0).integers(1, 8, (rows, cols)).astype(dtype)
    order = walk(name, rows, cols, C0[dtype])
    flat = lab.layouts.pack(matrix, name)
    assert flat.dtype == dtype
    assert flat.tolist() == [matrix[r, c].item() if r < rows and c < cols else 0 for r, c in order]
    assert np.array_equal(lab.layouts.unpack(flat, name, (rows, cols)), matrix)
    form, (down, across) = lab.layouts.layout(name, (rows, cols), dtype), np.array(order).T
    assert np.array_equal(form(down, across), np.arange(flat.size))
    assert np.array_equal(form.position(np.arange(flat.size)), (down, across))


def test_nz_bytes_are_the_zn_bytes_of_the_transpose():
    matrix = np.arange(40 * 24, dtype=np.float32).reshape(40, 24)
    assert np.array_equal(lab.layouts.pack(matrix, "nZ"), lab.layouts.pack(matrix.T, "zN"))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: lab.layouts.pack(np.ones((2, 2), "f2"), "NZ"), "NZ is zN"),
        (lambda: lab.layouts.pack(np.ones(4, "f2"), "zN"), "rows, cols"),
        (lambda: lab.layouts.pack(np.ones((0, 4), "f2"), "zN"), "at least one row"),
        (lambda: lab.layouts.unpack(np.ones(100, "f2"), "zN", (10, 10)), "takes 256 elements"),
    ],
)
def test_bad_input_is_explained(call, words):
    with pytest.raises(lab.AscendLabError, match=words):
        call()


def test_four_bit_values_go_two_to_a_byte_low_half_first():
    raw = dtypes.int4.encode(np.array([1, -2, 7], ml_dtypes.int4))
    assert raw.tolist() == [0xE1, 0x07]
    assert dtypes.int4.decode(raw).tolist() == [1, -2, 7, 0]


def test_widening_half_agrees_with_numpy_for_every_code():
    codes = np.arange(1 << 16, dtype=np.uint16)
    assert np.array_equal(
        dtypes.float16.widen(codes.view(np.uint8)), codes.view(np.float16).astype("f4"), equal_nan=True
    )
    finite = codes[np.isfinite(codes.view(np.float16))]
    assert (
        dtypes.float16.widen(finite.view(np.uint8)).tobytes()
        == finite.view(np.float16).astype("f4").tobytes()
    )
