"""The vendor library's tilings: we refuse where it does, accept what it makes, and can run them."""

from statistics import geometric_mean

import numpy as np
import pytest

import ascend_lab as lab
from ascend_lab.tiling import Problem, TCubeTiling, TilingError, estimate, plan, validate
from tests.conformance.cases import every_row, rows_of

LARGEST_RUN = 2**28


def operand(random, shape, kind):
    values = random.integers(-128, 128, shape) if kind.is_int() else random.uniform(-1, 1, shape)
    return values.astype(kind.numpy)


def flags_of(row):
    return {name: row[name] for name in ("out_dtype", "transpose_a", "transpose_b")}


def problem_of(row):
    return Problem(row["m"], row["n"], row["k"], row["dtype"], bias=row["bias"], **flags_of(row))


def time_over_the_vendors(row):
    """By our estimate, not on silicon."""
    problem, chip = problem_of(row), row["chip"]
    tilings = plan(problem, chip, row["cores"], row["base"], "mdl"), TCubeTiling(**row["tiling"])
    ours, theirs = (estimate(tiling, problem, chip, "mdl").time_us for tiling in tilings)
    return ours / theirs


def test_vendor_tilings_are_slower_than_the_plans_on_average(record_property):
    ratios = [time_over_the_vendors(row) for row in rows_of("vendor_tilings.jsonl") if row["tiling"]]
    if not ratios:
        pytest.skip("no vendor_tilings.jsonl")
    mean = geometric_mean(ratios)
    record_property("modelled_geometric_mean", mean)
    print(
        f"Modelled time over the vendor's, {len(ratios)} rows: {mean:.3f} on average, {max(ratios):.3f} at worst"
    )
    assert mean < 1


@every_row("vendor_tilings.jsonl")
def test_vendor_tilings(row):
    problem, flags = problem_of(row), flags_of(row)
    m, n, k = problem.m, problem.n, problem.k
    request = (problem, row["chip"], row["cores"], row["base"], "mdl")
    if row["tiling"] is None:
        with pytest.raises(TilingError):
            plan(*request)
        return

    theirs, ours = TCubeTiling(**row["tiling"]), plan(*request)
    for tiling in (theirs, ours):
        assert validate(tiling, problem, row["chip"], template="mdl", cores=row["cores"]) == []
    for fixed, size in zip(row["base"], (ours.baseM, ours.baseN, ours.baseK), strict=True):
        assert fixed in (-1, size)
    assert time_over_the_vendors(row) <= 1.01

    if m * n * k <= LARGEST_RUN:
        random, kind = np.random.default_rng(0), problem.input_type
        a = operand(random, (k, m) if problem.transpose_a else (m, k), kind)
        b = operand(random, (n, k) if problem.transpose_b else (k, n), kind)
        bias = operand(random, n, kind.accumulator) if problem.bias else None
        run = lab.matmul(a, b, bias=bias, chip=row["chip"], tiling=theirs, template="mdl", **flags)
        assert run.golden.passed
        assert not run.findings
