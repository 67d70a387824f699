from contextlib import suppress
from random import Random

import pytest

from ascend_lab.errors import InputError
from ascend_lab.tiling import Problem, TCubeTiling, explain, plan, validate
from ascend_lab.tiling.fields import MEANINGS

SLOW = "M=2048 N=2048 K=2048 baseM=64 baseN=64 baseK=64"


def test_a_slow_tiling_gets_its_bottleneck_and_a_better_one():
    [found] = explain(SLOW)
    assert not found.broken and found.estimate.limit.split()[0] in str(found)
    assert validate(found.better, Problem(2048, 2048, 2048)) == []
    assert found.better_estimate.time_us < found.estimate.time_us / 10
    assert "usedCoreNum" in found.tiling.derived and "Derived" in str(found)


def test_the_planners_own_tiling_is_left_alone():
    [found] = explain(plan(Problem(512, 512, 512)))
    assert found.better is None and "nothing that is over 1% faster" in str(found)


def test_only_what_was_left_out_is_assumed():
    assert len(explain(SLOW)[0].assumed) == 6
    [found] = explain(SLOW, "950", dtype="int8", transpose_a=False, transpose_b=True, template="mdl")
    assert found.assumed == ("output int32",)
    assert found.problem == Problem(2048, 2048, 2048, "int8", transpose_b=True)


def test_the_dtype_decides_whether_a_block_fits():
    text = "M=512 N=512 K=512 baseM=128 baseN=256 baseK=64 dbL0B=2"
    assert not explain(text)[0].broken
    [found] = explain(text, dtype="float32")
    assert [rule.rule for rule in found.broken] == ["L0B"]
    assert found.estimate is None and found.better is not None


def test_split_k_and_row_strides_are_recognised():
    [split] = explain(f"{SLOW} singleCoreK=512")
    assert (split.broken, split.tiling.usedCoreNum) == ((), 4) and "split-K" in split.assumed[-1]
    assert explain(f"{SLOW} singleCoreK=512", split_k=False)[0].broken[0].rule == "whole K"
    [strided] = explain("M=64 N=64 Ka=96 Kb=64 singleCoreK=64 baseM=64 baseN=64 baseK=64")
    assert not strided.broken and "row stride" in strided.assumed[-1]


@pytest.mark.parametrize("seed", range(4))
def test_any_values_are_explained_or_refused(seed):
    random, valid = Random(seed), TCubeTiling.parse("M=64 N=96 K=64 baseM=32 baseN=32 baseK=32")
    for _ in range(10):
        odd = {name: random.choice([0, -1, 3, 4096, 2**31 - 1]) for name in random.sample(list(MEANINGS), 2)}
        with suppress(InputError):
            [found] = explain(valid.replace(**odd).to_bytes())
            assert bool(found.broken) != bool(found.estimate) and "Rules" in str(found)
