"""The call that takes numpy arrays."""

import numpy as np
import pytest

import ascend_lab as lab
from ascend_lab import acl, blaslt
from tests.blaslt.harness import gelu

pytestmark = pytest.mark.filterwarnings("ignore::ascend_lab.blaslt.BeyondReleaseWarning")

RANDOM = np.random.default_rng(0)
A, B, C = (RANDOM.normal(size=shape).astype(np.float32) for shape in ((2, 20, 96), (96, 13), (2, 20, 13)))
BIAS = np.arange(20, dtype=np.float32)


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4, strict=False)


def test_a_batch_with_a_shared_b_and_a_forward_epilogue():
    options = {"order": {"a": "col", "d": "col"}, "ld": {"b": 16, "d": 23}, "epilogue": "gelu_aux_bias"}
    run = blaslt.gemm(A, B, C, alpha=0.5, bias=BIAS, **options)
    close(run.aux, 0.5 * A @ B + C + BIAS[:, None])
    close(run.output, gelu(run.aux))


def test_a_backward_epilogue():
    run = blaslt.gemm(A[0].T, B, transpose_a=True, epilogue=blaslt.EPILOGUE_DRELU_BGRAD, aux=C[0])
    close(run.output, A[0] @ B * (C[0] > 0))
    close(run.bias_gradient, run.output.sum(axis=1))


def test_integers_stay_exact():
    a = np.full((3, 2001), 127, np.int8)
    run = blaslt.gemm(a, a.T, alpha=3, bias=[1, 2, 3])
    assert run.output.dtype == np.int32
    assert run.output[:, 0].tolist() == [3 * 2001 * 127**2 + x for x in (1, 2, 3)]


@pytest.mark.parametrize("dtype", ["fp8_e4m3fn", "fp4_e1m2"])
@pytest.mark.parametrize("order", ["row", "col"])
@pytest.mark.parametrize("turned", [0, 1])
def test_mx_matrices_bring_their_scales(dtype, order, turned):
    a, b = (
        lab.formats.quantize_mx(A[0].T if turned else A[0], dtype, 1 - turned),
        lab.formats.quantize_mx(B, dtype, 0),
    )
    run = blaslt.gemm(a, b, transpose_a=turned, order=order, chip="950")
    close(run.output, (a.dequantize().T if turned else a.dequantize()) @ b.dequantize())


def test_the_steps_that_it_prints_are_a_program_that_does_the_same():
    run = blaslt.gemm(A[0], B, bias=BIAS, epilogue="clamp_bias_ext", clamp=(-1, 9))
    names = {
        "acl": acl,
        "blaslt": blaslt,
        "a": A[0],
        "b": B,
        "bias": BIAS,
        "d": np.zeros((20, 13), np.float32),
    }
    exec(str(run.host_steps), names)
    close(names["d"], (A[0] @ B + BIAS[:, None]).clip(-1, 9))
    assert (names["d"] == run.output).all()
    assert (run.calls[0], run.calls[-1]) == ("handle = blaslt.create()", "blaslt.destroy(handle)")


def test_the_trace_points_at_the_kernels_lines_and_the_views_open_it():
    run = blaslt.gemm(A[0], B, bias=BIAS)
    assert all("kernels" in event.site.file for event in run.trace)
    assert lab.widgets.Stepper(run).model.run is run
    assert lab.plots.timeline(run) is not None


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"bias": np.ones(13)}, "each row of D: 20"),
        ({"epilogue": "relu_bias"}, "needs bias"),
        ({"epilogue": "relu", "bias": BIAS}, "takes no bias"),
        ({"epilogue": "tanh"}, "GELU"),
        ({"epilogue": "clamp_ext"}, "low, high"),
        ({"epilogue": "drelu", "aux": B}, "D's shape"),
        ({"ld": {"a": 5}}, "at least 96"),
        ({"ld": {"a": 1 << 30}}, "emulator's limit"),
        ({"ld": {"x": 5}}, "dicts over"),
        ({"order": "diagonal"}, "COL, ROW"),
        ({"transpose_b": True}, "must be m × k"),
        ({"c": np.ones((3, 20, 13))}, "2 and 3"),
        ({"c": "ones"}, "real numbers"),
        ({"beta": 1}, "beta of 0"),
        ({"alpha": "big"}, "pass a number"),
        ({"algo": 99}, "the heuristic found"),
    ],
)
def test_bad_input(options, words):
    with pytest.raises(lab.AscendLabError, match=words):
        blaslt.gemm(A, B, **options)
