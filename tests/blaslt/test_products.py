"""Values, against a float64 reference. Each call also has no findings and leaves every gap alone."""

import random

import pytest

from ascend_lab import blaslt
from tests.blaslt.harness import Call

pytestmark = pytest.mark.filterwarnings("ignore::ascend_lab.blaslt.BeyondReleaseWarning")

FLOATS = ("float16", "bfloat16", "float32")
FP8 = ("float8_e4m3fn", "float8_e5m2")
EPILOGUES = [epilogue.name for epilogue in blaslt.Epilogue]


def drawn(seed):
    """Successive seeds go through the epilogues, so that each is met with several types."""
    r, epilogue = random.Random(seed), EPILOGUES[seed % len(EPILOGUES)]
    kind = r.choice([*FLOATS, "int8"] + ([] if epilogue.startswith("BGRAD") else ["fp8", "float4_e2m1"]))
    is_mx, is_int = kind in ("fp8", "float4_e2m1"), kind == "int8"
    exact = is_int and epilogue in ("DEFAULT", "RELU", "BIAS", "RELU_BIAS") and r.random() < 0.7
    results = ("int32",) if exact else (*FLOATS, "int32", "int8") if is_int else FLOATS
    m, n = (r.choice([1, r.randint(2, 40), r.randint(41, 140), r.randint(129, 300)]) for _ in "mn")
    c = r.choice(["own", "own", "absent", "d"])
    names = ["C", "D", "EPILOGUE_AUX"] + ([] if is_mx else ["A", "B"])
    return Call(
        m,
        n,
        32 * r.randint(1, 21) if is_mx else r.choice([r.randint(1, 70), r.randint(71, 700)]),
        chip="950" if is_mx else r.choice(["A2", "950"]),
        types=(*(r.choice(FP8) if kind == "fp8" else kind for _ in "ab"), *r.choices(results, k=2)),
        orders=tuple(r.choices(["ROW", "COL"], k=4)),
        gaps=tuple(r.choices([0, 1, 3, 16], k=4)),
        transposes="".join(r.choices("NTC", k=2)),
        batches=r.choice([1, 1, 2, 3]),
        alpha=r.choice([1, 1, -2] if exact else [1, 1, -0.125]),
        beta=0 if c == "absent" else r.choice([0, 1, 3]),
        c=c,
        epilogue=epilogue,
        side_type=r.choice([None, *results]),
        scale_type="int32" if exact else "float32",
        scales={name: r.choice([0.5, 1.5]) for name in names if not exact and r.random() < 0.1},
        amax=not exact and r.random() < 0.1,
        workspace=r.choice([0, 1 << 20]),
        pick=r.randrange(99),
        seed=seed,
    )


@pytest.mark.parametrize("seed", range(4 * len(EPILOGUES)))
def test_any_orders_gaps_batches_and_epilogue(seed):
    drawn(seed).run()


@pytest.mark.parametrize("chip", ["A2", "950"])
@pytest.mark.parametrize("epilogue", ["RELU", "GELU_AUX_BIAS"])
def test_a_core_takes_more_tiles_than_it_has_buffers(chip, epilogue):
    run = Call(20, 9, 24, chip, batches=100, epilogue=epilogue, workspace=0).run()
    assert run.tiling.usedCoreNum == run.chip.cube_cores


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32"])
def test_a_plain_product_needs_no_vector_core(dtype):
    run = Call(40, 33, 50, types=(dtype,) * 4, orders=("COL",) * 4, epilogue="RELU", workspace=0).run()
    assert {event.core.kind.name for event in run.trace} == {"AIC"}
    assert run.swapped
    assert (run.tiling.M, run.tiling.N) == (33, 40)


@pytest.mark.parametrize(("k", "alpha"), [(0, 1), (40, 0)])
def test_with_nothing_to_multiply_only_c_and_the_epilogue_count(k, alpha):
    run = Call(70, 20, k, gaps=(1,) * 4, alpha=alpha, beta=2, epilogue="RELU_BIAS").run()
    assert "Mmad" not in {event.name for event in run.trace}


def test_leading_dimensions_too_long_for_one_copy():
    Call(3, 5, 4, gaps=(70_000,) * 4, beta=1).run()
    Call(3, 5, 4, gaps=(70_000,) * 4).run()


def test_the_largest_tile_goes_through_gm_where_ub_is_too_small():
    algo = blaslt.MatmulAlgo()
    blaslt.matmul_algo_config_set_attribute(algo, blaslt.ALGO_CONFIG_TILE_ID, blaslt.MATMUL_TILE_256x256)
    assert "GM:relay" in Call(256, 256, 32, "950", alpha=2, pick=algo).run().trace.initial
    assert "GM:relay" not in Call(128, 128, 32, "950", alpha=2, pick=algo).run().trace.initial
    with pytest.raises(blaslt.BlasLtError, match=r"ARCH_MISMATCH.*L0C"):
        Call(256, 256, 32, "A2", pick=algo).run()
