import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings

import ascend_lab as lab
from ascend_lab.ops import random_operands
from ascend_lab.tiling import Problem, TCubeTiling, plan
from tests.tiling.strategies import valid_cases


def multiply(problem, tiling=None, **options):
    flags = {
        "transpose_a": problem.transpose_a,
        "transpose_b": problem.transpose_b,
        "out_dtype": problem.out_dtype,
    }
    return lab.matmul(*random_operands(problem), tiling=tiling, **flags, **options)


@settings(max_examples=300)
@given(valid_cases())
def test_any_valid_tiling_passes(case):
    run = multiply(case.problem, case.tiling, chip=case.chip, template=case.template)
    assert run.golden.passed, run.golden
    assert run.findings == []
    assert run.tiling == case.tiling
    assert run.output.dtype == case.problem.output_type.numpy


def tiling_for(p, **fields):
    ones = dict.fromkeys(
        [
            "usedCoreNum",
            "stepM",
            "stepN",
            "stepKa",
            "stepKb",
            "depthA1",
            "depthB1",
            "dbL0A",
            "dbL0B",
            "dbL0C",
        ],
        1,
    )
    shape = {
        "M": p.m,
        "N": p.n,
        "Ka": p.k,
        "Kb": p.k,
        "singleCoreM": p.m,
        "singleCoreN": p.n,
        "singleCoreK": p.k,
    }
    return TCubeTiling(**ones | shape | {"baseM": 32, "baseN": 32, "baseK": 32} | fields)


@pytest.mark.parametrize("chip", ["A2", "950"])
@pytest.mark.parametrize(
    ("problem", "fields"),
    [
        (
            Problem(144, 144, 200, "float32", transpose_a=True),
            {"baseM": 144, "baseN": 144, "baseK": 56, "dbL0A": 2, "dbL0B": 2},
        ),
        (Problem(20, 40, 4100, "int8"), {"baseM": 16, "baseN": 16, "baseK": 4080}),
        (Problem(600, 40, 1100, "int8"), {"baseM": 512, "baseK": 16, "stepKa": 30, "depthA1": 60}),
    ],
)
def test_valid_tilings_that_only_fit_unpadded(chip, problem, fields):
    run = multiply(problem, tiling_for(problem, **fields), chip=chip)
    assert run.golden.passed
    assert run.findings == []


def test_rows_longer_than_a_copys_stride():
    assert multiply(Problem(3, 70000, 5)).golden.passed


CUBE = Problem(128, 128, 128)


def program(template="mdl", **fields):
    run = multiply(CUBE, tiling_for(CUBE, **fields), template=template)
    assert run.golden.passed
    return run.trace.program()


def touched(events, memory):
    return [region for event in events for region in event.instruction.writes if region.space == memory]


def test_the_base_block_sets_the_mmads():
    mmads = [
        event.instruction.params for event in program(baseM=64, baseN=32, baseK=48) if event.name == "Mmad"
    ]
    assert [(p["m"], p["n"], p["k"]) for p in mmads] == [(64, 32, 48), (64, 32, 48), (64, 32, 32)] * 8


@pytest.mark.parametrize(
    ("field", "memory"),
    [("dbL0A", "L0A"), ("dbL0B", "L0B"), ("dbL0C", "L0C"), ("depthA1", "L1"), ("depthB1", "L1")],
)
def test_double_buffering_adds_one_buffer(field, memory):
    single, double = (
        {region.low for region in touched(program(**{field: count}), memory)} for count in (1, 2)
    )
    assert len(double) == len(single) + 1


@pytest.mark.parametrize(
    ("template", "fields", "a_transfers", "b_transfers"),
    [
        ("mdl", {}, [32 * 32] * 64, [32 * 32] * 64),
        ("mdl", {"stepKa": 2, "depthA1": 2}, [32 * 64] * 32, [32 * 32] * 64),
        ("norm", {"stepKa": 2, "depthA1": 2}, [32 * 32] * 64, [32 * 32] * 64),
        ("mdl", {"stepKb": 4, "depthB1": 4}, [32 * 32] * 64, [128 * 32] * 4),
        ("norm", {"stepKb": 4, "depthB1": 4}, [32 * 32] * 64, [32 * 32] * 16),
        ("mdl", {"stepKb": 4, "depthB1": 4, "iterateOrder": 1}, [32 * 32] * 64, [128 * 32] * 16),
        ("mdl", {"stepKa": 4, "stepM": 4, "depthA1": 16}, [128 * 128], [32 * 32] * 64),
        (
            "mdl",
            {"stepKa": 4, "depthA1": 4, "stepKb": 4, "stepN": 2, "depthB1": 8},
            [32 * 128] * 8,
            [128 * 64] * 2,
        ),
    ],
)
def test_steps_order_and_template_set_the_transfers(template, fields, a_transfers, b_transfers):
    reads = [region for event in program(template, **fields) for region in event.instruction.reads]
    assert [region.nbytes // 2 for region in reads if region.space == "GM:a"] == a_transfers
    assert [region.nbytes // 2 for region in reads if region.space == "GM:b"] == b_transfers


def test_split_k_adds_atomically_from_several_cores():
    problem = Problem(32, 32, 4096, bias=True)
    run = multiply(problem, plan(problem, cores=4, split_k=True))
    stores = [event for event in run.trace if event.name == "Fixpipe"]
    assert run.tiling.singleCoreK < 4096
    assert {event.instruction.atomic for event in stores} == {"add"}
    assert run.golden.passed


def test_any_order_stride_or_byte_order_and_inputs_stay_unchanged():
    a, b, _ = random_operands(Problem(20, 30, 40))
    odd_a, odd_b = np.asfortranarray(a).astype(">f2"), np.repeat(b[::-1], 2, axis=1)[::-1, ::2]
    odd_a.flags.writeable = False
    run = lab.matmul(odd_a, odd_b)
    assert np.array_equal(odd_b, b)
    odd_b[...] = 0
    assert np.array_equal(run.output, lab.matmul(a, b).output)
    assert run.golden.passed


def test_lists_and_a_bias_row():
    assert lab.matmul([[1, 2], [3, 4]], [[1], [10]], [[0.5]]).output.tolist() == [[21.5], [43.5]]


@pytest.mark.parametrize(
    ("chip", "dtype"), [("A2", "int4"), ("950", "float8_e4m3fn"), ("950", "float8_e5m2")]
)
@pytest.mark.parametrize("transpose_b", [False, True])
def test_the_narrow_types(chip, dtype, transpose_b):
    assert multiply(Problem(40, 70, 130, dtype, transpose_b=transpose_b), chip=chip).golden.passed


def test_progress_rises_to_one():
    seen = []
    multiply(CUBE, tiling_for(CUBE, baseK=16), progress=seen.append)
    assert len(seen) > 2
    assert seen == sorted(seen)
    assert seen[-1] == 1


HALF = np.ones((4, 4), np.float16)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"b": HALF[:3]}, "A is 4 × 4 and B is 3 × 4"),
        ({"a": HALF[:0]}, "A is empty"),
        ({"a": HALF[0]}, "two axes"),
        ({"a": [[1, 2], [3]]}, "rectangular"),
        ({"a": "matrix"}, "real numbers"),
        ({"a": HALF.astype("f4")}, "float32 but B is float16"),
        ({"a": HALF.astype("f8"), "b": HALF.astype("f8")}, "cannot multiply float64"),
        (
            {"a": HALF.astype(ml_dtypes.float8_e5m2), "b": HALF.astype(ml_dtypes.float8_e5m2)},
            "cannot multiply",
        ),
        ({"bias": np.ones(3)}, "one value per column"),
        ({"a": HALF.astype("i1"), "b": HALF.astype("i1"), "bias": np.full(4, 0.5)}, "whole numbers"),
        ({"chip": "H100"}, "no chip named"),
        ({"out_dtype": "int8"}, "not as int8"),
        ({"cores": 0}, "at least 1"),
        ({"template": "fast"}, "no Matmul template"),
        ({"tiling": {"baseM": 16}}, "must be a TCubeTiling"),
        ({"tiling": plan(Problem(4, 4, 4)).replace(baseM=4000, baseK=64)}, "L0A holds 64 KiB"),
        (
            {"a": np.broadcast_to(HALF[0, 0], (10**6, 4)), "b": np.broadcast_to(HALF[0, 0], (4, 10**6))},
            "too large",
        ),
    ],
)
def test_bad_input_gets_one_clear_message(arguments, words):
    with pytest.raises(lab.AscendLabError, match=words) as caught:
        lab.matmul(**{"a": HALF, "b": HALF} | arguments)
    assert "\n" not in str(caught.value)
