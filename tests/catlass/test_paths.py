"""Every specialisation, proved by a product on the machine."""

import numpy as np
import pytest

import ascend_lab as lab
from ascend_lab import acl
from ascend_lab.catlass import examples, planning
from ascend_lab.catlass.specialisations import TABLE
from tests.catlass.helpers import assert_product, numbers

SHAPES = [(32, 64, 64), (40, 24, 72), (7, 5, 3), (80, 48, 100), (1, 17, 40)]
A2_TYPES = ("float16", "bfloat16", "float32", "int8")
TYPES_950 = (*A2_TYPES, "float8_e4m3fn", "float8_e5m2")


def matrices(chip, dtype, a_layout="zN", b_layout="nZ", use_tla=None, batch=()):
    def case(shape):
        acl.set_chip(chip)
        m, n, k = shape
        k = min(k, 72) if batch else k
        a, b = numbers((*batch, m, k), dtype), numbers((k, n), dtype, seed=1)
        assert_product(examples.product(a, b, a_layout, b_layout, use_tla=use_tla), a, b)

    return case


def vector(shape):
    acl.set_chip("950")
    _, n, k = shape
    a, b = numbers(5 * k), numbers((5 * k, n), seed=1)
    assert_product(examples.product(a, b), a, b)


def mx(dtype, a_layout, b_layout):
    def case(shape):
        acl.set_chip("950")
        m, n, k = shape
        k, rng = -(-k // 64) * 64 + 64, np.random.default_rng(0)
        a = lab.formats.quantize_mx(
            rng.normal(size=(m, k)) * 2.0 ** rng.integers(-4, 4, (m, k)), dtype, axis=1
        )
        b = lab.formats.quantize_mx(
            rng.normal(size=(k, n)) * 2.0 ** rng.integers(-4, 4, (k, n)), dtype, axis=0
        )
        output, run = examples.mx_product(a, b, a_layout, b_layout)
        assert run.findings == []
        assert lab.golden_check(output, *(x.dequantize().astype(np.float32) for x in (a, b))).passed

    return case


def sparse(shape):
    m, n, k = shape
    k = -(-k // 4) * 4
    keep = np.random.default_rng(0).permuted(np.tile([[1], [1], [0], [0]], (k // 4, 1, n)), axis=1)
    a, b = numbers((m, k), "int8"), (numbers((k, n), "int8", 1) * keep.reshape(k, n)).astype(np.int8)
    b[::7] = 0
    assert_product(examples.sparse_product(a, b), a, b)


def convolution(dtype, stride, padding, dilation):
    def case(shape):
        height, n, width = shape[0] // 4 + 5, shape[1], shape[2] // 4 + 6
        image, filters = numbers((20, height, width), dtype), numbers((n, 20, 3, 3), dtype, 1)
        output, run = examples.convolution(image, filters, stride=stride, padding=padding, dilation=dilation)
        padded = np.pad(image.astype(float), ((0, 0), (padding,) * 2, (padding,) * 2))
        windows = np.lib.stride_tricks.sliding_window_view(padded, (2 * dilation + 1,) * 2, (1, 2))
        windows = windows[:, ::stride, ::stride, ::dilation, ::dilation]
        assert run.findings == []
        np.testing.assert_array_equal(output, np.einsum("chwij,ncij->nhw", windows, filters.astype(float)))

    return case


CASES = {
    **{
        f"{chip} {'TileCopyTla' if use_tla else 'CopyL1ToL0A'} {source} {dtype}": matrices(
            chip, dtype, source, "zN" if use_tla else "nZ", use_tla
        )
        for chip, types in (("A2", A2_TYPES), ("950", TYPES_950))
        for dtype in types
        for source in ("zN", "nZ", "nN")
        for use_tla in (True, False)
        if source != "nN" or (not use_tla and "8" not in dtype)
    },
    **{
        f"950 l0Batch {source} {dtype}": matrices("950", dtype, source, batch=(3,))
        for source in ("zN", "nZ")
        for dtype in ("float16", "int8")
    },
    **{
        f"950 MX {source} {dtype}": mx(dtype, source, other)
        for source, other in (("zN", "nZ"), ("nZ", "zN"))
        for dtype in ("float8_e4m3fn", "float8_e5m2", "float4_e2m1fn")
    },
    "A3 TileCopyTla zN int4": matrices("A3", "int4"),
    "950 l0Batch nZ float32": matrices("950", "float32", "nZ", batch=(2,)),
    "950 vector": vector,
    "A2 TileCopySparseTla": sparse,
    "A2 NDC1HWC0 float16": convolution("float16", 1, 1, 1),
    "A2 NDC1HWC0 float32": convolution("float32", 2, 0, 1),
    "A2 NDC1HWC0 int8": convolution("int8", 1, 2, 2),
}

# What CATLASS documents for L1 to L0A, and the case that proves each.
DOCUMENTED = {
    "CopyL1ToL0A on AtlasA2": "A2 CopyL1ToL0A zN float16",
    "CopyL1ToL0A on Ascend950": "950 CopyL1ToL0A zN float16",
    "TileCopyTla on AtlasA2, to zZ": "A2 TileCopyTla zN float16",
    "TileCopyTla on Ascend950, to zN": "950 TileCopyTla zN float16",
    "TileCopySparseTla on AtlasA2": "A2 TileCopySparseTla",
    "nZ to zZ without TLA": "A2 CopyL1ToL0A nZ float16",
    "nZ to zZ with TLA": "A2 TileCopyTla nZ float16",
    "nZ to zN without TLA": "950 CopyL1ToL0A nZ float16",
    "nZ to zN with TLA": "950 TileCopyTla nZ float16",
    "float32 zN on AtlasA2": "A2 TileCopyTla zN float32",
    "float32 nZ on AtlasA2": "A2 TileCopyTla nZ float32",
    "int8 nZ on AtlasA2": "A2 TileCopyTla nZ int8",
    "8-bit nZ on Ascend950": "950 TileCopyTla nZ int8",
    "nN": "A2 CopyL1ToL0A nN float16",
    "float32 nN": "A2 CopyL1ToL0A nN float32",
    "l0Batch": "950 l0Batch zN float16",
    "MX scales": "950 MX zN float8_e4m3fn",
    "transposed MX": "950 MX nZ float4_e2m1fn",
    "vector layout": "950 vector",
    "NDC1HWC0": "A2 NDC1HWC0 float16",
}


@pytest.mark.parametrize("name", CASES)
def test_a_path_gives_the_right_product_with_no_finding(name):
    for shape in SHAPES:
        CASES[name](shape)


def test_every_documented_row_has_a_case():
    assert {row for row, name in DOCUMENTED.items() if name not in CASES} == set()


def test_every_specialisation_and_overload_is_reached_by_a_case(monkeypatch):
    reached, choose = set(), planning.choose

    def recording(wanted):
        reached.add((choose(wanted), wanted.template, wanted.overload))
        return choose(wanted)

    monkeypatch.setattr(planning, "choose", recording)
    for case in CASES.values():
        acl.set_chip("A2")
        case(SHAPES[0])
    assert {(row, name) for row in TABLE for name in row.templates} == {found[:2] for found in reached}
    assert {(row, extra) for row in TABLE for extra in row.overloads} <= {found[::2] for found in reached}
