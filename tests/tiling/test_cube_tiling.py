import copy
import pickle

import numpy as np
import pytest

from ascend_lab.errors import InputError
from ascend_lab.tiling import Int, Problem, TCubeTiling, plan


def test_both_spellings_are_one_field():
    tiling = TCubeTiling(base_m=128, stepKa=4)
    tiling.db_l0a = np.int64(2)
    assert (tiling.baseM, tiling.step_k_a, tiling.dbL0A, tiling.base_n) == (128, 4, 2, 0)


def test_bytes_are_50_little_endian_words_in_the_vendors_order():
    tiling = TCubeTiling.from_bytes(np.arange(50, dtype="<i4"))
    assert (tiling.M, tiling.baseM, tiling.stepKa, tiling.dbL0C, tiling.mxTypePara) == (1, 8, 26, 32, 49)
    assert tiling.to_bytes() == np.arange(50, dtype="<i4").tobytes()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: TCubeTiling(basem=1), "did you mean baseM"),
        (lambda: TCubeTiling(baseM=1.5), "whole number"),
        (lambda: TCubeTiling().replace(M=2**31), "int32"),
        (lambda: TCubeTiling(baseM=16, base_m=32), "one field"),
        (lambda: TCubeTiling.from_bytes(bytes(196)), "200 bytes"),
        (lambda: TCubeTiling.from_bytes("text"), "takes bytes"),
    ],
)
def test_bad_input_is_named(make, words):
    with pytest.raises(InputError, match=words):
        make()


@pytest.mark.parametrize(
    "clone", [TCubeTiling.copy, copy.copy, copy.deepcopy, lambda tiling: pickle.loads(pickle.dumps(tiling))]
)
def test_copies_are_independent_and_remember_their_problem(clone):
    tiling = plan(Problem(64, 64, 64))
    twin = clone(tiling)
    assert (twin, twin.planned_for, twin.m.ceildiv(10)) == (tiling, Problem(64, 64, 64), 7)
    twin.M = 1
    assert twin != tiling


def test_printed_forms_show_the_values():
    tiling = plan(Problem(64, 64, 64)).replace(BatchNum=77)
    assert eval(repr(tiling)) == tiling
    assert "<td>77</td>" in tiling._repr_html_()


def test_arithmetic_keeps_ceildiv():
    x = Int(7)
    results = [x + 1, 1 + x, x - 1, 1 - x, x * 2, 2 * x, x // 2, 20 // x, x % 4, 20 % x, -x, x.ceildiv(2)]
    assert results == [8, 8, 6, -6, 14, 14, 3, 2, 3, 6, -7, 4]
    assert all(type(result) is Int for result in results)
    assert (x * 0.5, x * [0]) == (3.5, [0] * 7)
