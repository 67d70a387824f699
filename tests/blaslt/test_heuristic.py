"""The ranking, the workspace and split-K."""

import numpy as np
import pytest

from ascend_lab import blaslt
from tests.blaslt.harness import Call

pytestmark = pytest.mark.filterwarnings("ignore::ascend_lab.blaslt.BeyondReleaseWarning")


def ranked(m, n, k, limit, chip="A2", count=99):
    layouts = [
        blaslt.matrix_layout_create("half", rows, cols, 0) for rows, cols in ((m, k), (k, n), (m, n), (m, n))
    ]
    desc, pref = blaslt.matmul_desc_create(blaslt.COMPUTE_32F, "float32"), blaslt.matmul_preference_create()
    blaslt.matmul_preference_set_attribute(pref, blaslt.MATMUL_PREF_MAX_WORKSPACE_BYTES, limit)
    return blaslt.matmul_algo_get_heuristic(blaslt.create(chip=chip), desc, *layouts, pref, count)


@pytest.mark.parametrize("limit", [0, 600_000, 1 << 25])
def test_distinct_algorithms_in_order_within_the_limit(limit):
    found = ranked(256, 256, 8192, limit)
    assert len({result.algo for result in found}) == len(found) > 8
    assert [result.time_us for result in found] == sorted(result.time_us for result in found)
    assert all(result.algo.max_workspace_bytes == result.workspace_size <= limit for result in found)
    assert any(result.algo.split_k > 1 for result in found) == (limit > 0)
    assert ranked(256, 256, 8192, limit, count=3) == found[:3]


def test_the_count_must_be_positive():
    with pytest.raises(blaslt.BlasLtError, match="INVALID_VALUE: requested_algo_count"):
        ranked(8, 8, 8, 0, count=0)


@pytest.mark.parametrize("chip", ["A2", "950"])
def test_split_k_wins_for_a_small_c_and_a_long_k_but_not_for_a_large_c(chip):
    a = np.random.default_rng(0).normal(size=(64, 8192)).astype(np.float16)
    split, whole = (blaslt.gemm(a, a, transpose_b=True, chip=chip, workspace=limit) for limit in (1 << 25, 0))
    assert split.algo.split_k > 1 == whole.algo.split_k
    assert split.time_us < 0.7 * whole.time_us
    np.testing.assert_allclose(split.output, whole.output, rtol=1e-5, atol=1e-2)
    for side in ("writes", "reads"):
        regions = [region for event in split.trace for region in getattr(event.instruction, side)]
        assert sum(x.nbytes for x in regions if x.space == "GM:workspace") == split.workspace_size > 0
    assert ranked(4096, 4096, 256, 1 << 30, chip)[0].algo.split_k == 1


@pytest.mark.parametrize("chip", ["A2", "950"])
@pytest.mark.parametrize(("shape", "epilogue"), [((512, 384, 512), "GELU"), ((48, 48, 4096), "DEFAULT")])
def test_the_estimate_is_near_the_clock(chip, shape, epilogue):
    m, n, k = shape
    for place in (0, -1):
        run = blaslt.gemm(
            np.ones((m, k), "f2"), np.ones((k, n), "f2"), epilogue=epilogue, chip=chip, algo=place
        )
        assert run.estimate_us == pytest.approx(run.time_us, rel=0.35)


def test_an_algorithm_made_by_hand():
    algo = blaslt.MatmulAlgo()
    blaslt.matmul_algo_config_set_attribute(algo, blaslt.ALGO_CONFIG_SPLITK_NUM, 70)
    with pytest.raises(blaslt.BlasLtError, match="set WORKSPACE"):
        Call(8, 8, 4480, pick=algo).run()
    blaslt.matmul_algo_config_set_attribute(algo, "REDUCTION_SCHEME", blaslt.REDUCTION_SCHEME_WORKSPACE)
    assert Call(8, 8, 4480, pick=algo).run().workspace_size == 70 * 8 * 8 * 4
    with pytest.raises(blaslt.BlasLtError, match="INVALID_VALUE: The algorithm needs 17,920 B"):
        Call(8, 8, 4480, pick=algo, workspace=17_919).run()
    with pytest.raises(blaslt.BlasLtError, match="NOT_SUPPORTED"):
        blaslt.matmul_algo_config_set_attribute(algo, blaslt.ALGO_CONFIG_ID, 1)
    assert blaslt.matmul_algo_config_get_attribute(algo, blaslt.ALGO_CONFIG_SPLITK_NUM) == 70


def test_with_no_algorithm_the_best_that_fits_the_workspace_runs():
    assert Call(16, 16, 16384, pick=None).run().algo.split_k > 1
    assert Call(16, 16, 16384, pick=None, workspace=0).run().algo.split_k == 1
