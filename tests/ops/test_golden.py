import numpy as np
import pytest

import ascend_lab as lab
from ascend_lab.ops import random_operands
from ascend_lab.tiling import Problem, plan, shares

TYPES = [
    ("float16", None),
    ("bfloat16", "bfloat16"),
    ("float16", "float16"),
    ("float32", None),
    ("int8", None),
]


def a_run(dtype="float16", out_dtype=None, k=256):
    problem = Problem(64, 96, k, dtype, out_dtype)
    a, b, _ = random_operands(problem)
    return lab.matmul(a, b, tiling=plan(problem, cores=4, base=(16, 16, -1)), out_dtype=out_dtype), a, b


@pytest.mark.parametrize(("dtype", "out_dtype"), TYPES)
def test_one_wrong_element_fails_and_names_its_core_and_block(dtype, out_dtype):
    run, a, b = a_run(dtype, out_dtype)
    output = run.output.copy()
    output[37, 70] += 1 if dtype == "int8" else 0.25
    golden = lab.golden_check(output, a, b, run=run)
    (share,) = [s for s in shares(run.tiling) if 0 <= 37 - s.row < s.rows and 0 <= 70 - s.col < s.cols]
    assert run.golden.passed
    assert not golden.passed
    assert np.argwhere(golden.wrong).tolist() == [[37, 70]]
    assert golden.places == [(f"cube core {share.core}", 32, 64, 16, 16, 1)]
    assert "C[37, 70]" in str(golden)


@pytest.mark.parametrize("k", [32, 16384])
@pytest.mark.parametrize(("dtype", "out_dtype"), TYPES)
def test_a_dropped_k_block_fails(dtype, out_dtype, k):
    a, b, _ = random_operands(Problem(16, 16, k, dtype))
    short = lab.matmul(a[:, :-16], b[:-16], out_dtype=out_dtype).output
    assert lab.golden_check(short, a, b).wrong.mean() > 0.5


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_nan_or_infinity_fails(bad):
    run, a, b = a_run()
    run.output[5, 6] = bad
    assert np.argwhere(lab.golden_check(run.output, a, b).wrong).tolist() == [[5, 6]]


def test_sums_in_half_precision_fail():
    a, b, _ = random_operands(Problem(16, 16, 512))
    assert not lab.golden_check(
        np.cumsum(a[:, :, None] * b, axis=1, dtype=np.float16)[:, -1].astype("f4"), a, b
    )


def test_nan_infinity_and_overflow_pass_where_they_are_due():
    a = np.array([[np.nan, 1], [np.inf, 1], [60000, 60000], [6e-8, 0]], np.float16)
    run = lab.matmul(a, np.array([[1, -1], [1, -1]], np.float16), out_dtype="float16")
    assert np.isnan(run.output[0]).all()
    assert run.output[1:3].tolist() == [[np.inf, -np.inf]] * 2
    assert run.golden.passed
    assert not lab.golden_check(np.abs(run.output), a, np.array([[1, -1], [1, -1]], np.float16)).passed


@pytest.mark.parametrize("k", [64, 1000, 16384])
def test_errors_of_one_sign_stay_within_the_tolerance(k):
    assert lab.matmul(np.full((16, k), 0.1, "f4"), np.full((k, 16), 0.7, "f4")).golden.passed


def test_what_no_store_covers_is_put_down_to_no_core():
    run, a, b = a_run()
    run.trace._events[:] = [event for event in run.trace if event.core.number != 0]
    share = shares(run.tiling)[0]
    run.output[: share.rows, : share.cols] = np.nan
    assert lab.golden_check(run.output, a, b, run=run).places == [
        ("no core", 0, 0, share.rows, share.cols, share.rows * share.cols)
    ]
