import pickle

import numpy as np
import pytest

import ascend_lab as lab
from ascend_lab import asc, hardware
from ascend_lab.errors import InputError
from ascend_lab.hardware.formats import decode, encode, quant_parameter, quantize_mx, round_to_hf32, table


def rounded(values, dtype):
    return list(decode(encode(values, dtype)))


@pytest.mark.parametrize(
    ("dtype", "smallest", "largest", "nans", "infinities"),
    [
        # The OCP 8-bit and MX specifications, the devkit's built-in types, and the HiFloat8 paper.
        ("fp8_e4m3fn", 2**-9, 448, [0x7F, 0xFF], []),
        ("fp8_e5m2", 2**-16, 57344, [0x7D, 0x7E, 0x7F, 0xFD, 0xFE, 0xFF], [0x7C, 0xFC]),
        ("fp8_e8m0", 2.0**-127, 2.0**127, [0xFF], []),
        ("hifloat8", 2**-22, 2**15, [0x80], [0x6F, 0xEF]),
        ("fp4_e2m1", 0.5, 6, [], []),
        ("fp4_e1m2", 0.25, 1.75, [], []),
        ("int4", 1, 7, [], []),
    ],
)
def test_ranges_and_special_codes_are_the_published_ones(dtype, smallest, largest, nans, infinities):
    values = table(dtype)
    positive = values[np.isfinite(values) & (values > 0)]
    assert (positive.min(), positive.max()) == (smallest, largest)
    assert list(np.flatnonzero(np.isnan(values))) == nans
    assert list(np.flatnonzero(np.isinf(values))) == infinities
    codes = np.flatnonzero(~np.isnan(values))
    assert np.array_equal(encode(values[codes], dtype).view(np.uint8), codes)


def test_four_bit_tables_and_their_packing():
    assert list(table("fp4_e2m1")[:8]) == [0, 0.5, 1, 1.5, 2, 3, 4, 6]
    assert list(table("fp4_e1m2")[8:]) == [0, -0.25, -0.5, -0.75, -1, -1.25, -1.5, -1.75]
    assert list(table("int4")) == [*range(8), *range(-8, 0)]
    assert list(hardware.dtype("fp4_e1m2").encode([0.25, -0.5, 1])) == [0xA1, 0x04]


def test_hifloat8_tapers_as_published():
    want = [2.0**exponent for exponent in range(-22, -15)]
    for exponent in range(-15, 16):
        steps = 8 if abs(exponent) <= 3 else 4 if abs(exponent) <= 7 else 2
        want += [2.0**exponent * (1 + i / steps) for i in range(steps)]
    assert sorted(table("hifloat8")[1:128]) == [*want[:-1], np.inf]
    assert table("hifloat8")[[0b0_01_01_110, 0b0_0001_000, 0b0_001_1_000]].tolist() == [14, 1, 0.5]


def test_rounding_ties_and_overflow():
    ties = [1.0625, -1.0625, 1.06, 2**-23, -(2**-24), 40959, 40960]
    assert rounded(ties, "hifloat8") == [1.125, -1.125, 1, 2**-22, 0, 32768, np.inf]
    assert np.isnan(rounded([np.nan], "hifloat8"))
    assert rounded([0.125, 0.375, 9, -np.inf, np.nan], "fp4_e1m2") == [0, 0.5, 1.75, -1.75, 0]
    assert rounded([2.5, 3.5, 100], "fp4_e2m1") == [2, 4, 6]
    assert np.isnan(rounded([500], "fp8_e4m3fn"))
    assert rounded([1e6], "fp8_e5m2") == [np.inf]


def test_the_950s_hf32_has_the_precision_of_half_and_the_range_of_float():
    values = np.random.default_rng(0).uniform(1, 1000, 5000).astype(np.float32)
    assert np.array_equal(round_to_hf32(values, "950"), values.astype(np.float16))
    special = [np.inf, -np.inf, np.nan, 2.0**100, 2.0**-130]
    assert np.array_equal(round_to_hf32(special), special, equal_nan=True)


@pytest.mark.parametrize("dtype", ["hifloat8", "fp4_e1m2"])
def test_opaque_arrays_keep_their_type(dtype):
    array, kind = encode(np.random.default_rng(0).normal(size=(20, 70)), dtype), hardware.dtype(dtype)
    back = lab.layouts.unpack(lab.layouts.pack(array, "nZ"), "nZ", array.shape)
    assert hardware.dtype(back.dtype) is kind is pickle.loads(pickle.dumps(kind))
    assert np.array_equal(decode(back), decode(array))
    assert np.array_equal(decode(array.T[::2]), decode(array).T[::2])
    assert asc.number(1.5, kind) == 1.5


@pytest.mark.parametrize(("transpose_a", "transpose_b"), [(False, False), (True, True)])
def test_hifloat8_goes_through_matmul_and_the_golden_check(transpose_a, transpose_b):
    a, b = encode(np.random.default_rng(0).normal(size=(2, 48, 48)), "hifloat8")
    run = lab.matmul(a, b, chip="950", transpose_a=transpose_a, transpose_b=transpose_b)
    want = decode(a.T if transpose_a else a) @ decode(b.T if transpose_b else b)
    assert np.allclose(run.output, want, atol=1e-4)
    assert run.golden.passed
    assert not lab.golden_check(run.output + 1, a, b).passed
    with pytest.raises(InputError, match="cannot multiply hifloat8"):
        lab.matmul(a, b)


@pytest.mark.parametrize(
    ("dtype", "top"), [("fp8_e4m3fn", 8), ("fp8_e5m2", 15), ("fp4_e2m1", 2), ("fp4_e1m2", 0)]
)
def test_mx_scales_follow_the_ocp_rule(dtype, top):
    matrix = np.zeros((2, 70))
    matrix[0, [0, 32, 64]] = 1.5, -96, 2.0**-20
    matrix[1, 40] = np.inf
    mx = quantize_mx(matrix, dtype)
    assert list(np.log2(decode(mx.scales[0])) + top) == [0, 6, -20]
    assert np.array_equal(mx.dequantize()[0], matrix[0])
    assert list(np.isnan(mx.dequantize()[1])) == [False] * 32 + [True] * 32 + [False] * 6
    assert np.array_equal(quantize_mx(matrix.T, dtype, 0).dequantize(), mx.dequantize().T, equal_nan=True)


def test_mx_clamps_what_would_overflow():
    assert quantize_mx([[511.0]]).dequantize() == 448


def test_quant_parameter_fills_the_bit_fields():
    assert quant_parameter(1 + 2**-11, -1) == 0x3F800000 | 0x1FF << 37 | 1 << 46
    assert list(quant_parameter([2, -2], signed=False)) == [0x40000000, 0xC0000000]


@pytest.mark.parametrize(
    "call",
    [
        lambda: encode(["x"], "hifloat8"),
        lambda: encode([8], "int4"),
        lambda: encode([np.nan], "int8"),
        lambda: table("float"),
        lambda: quantize_mx([1.0]),
        lambda: quantize_mx([[1.0]], "half"),
        lambda: quant_parameter(np.inf),
        lambda: quant_parameter(1, 256),
        lambda: quant_parameter([1, 2], [1, 2, 3]),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(InputError):
        call()
