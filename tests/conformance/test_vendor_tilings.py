"""The vendor library's tilings: we refuse where it does, accept what it makes, and can run them."""

import numpy as np
import pytest

import ascend_lab as lab
from ascend_lab.tiling import Problem, TCubeTiling, TilingError, plan, validate
from tests.conformance.cases import every_row

LARGEST_RUN = 2**28


def operand(random, shape, kind):
    values = random.integers(-128, 128, shape) if kind.is_int() else random.uniform(-1, 1, shape)
    return values.astype(kind.numpy)


@every_row("vendor_tilings.jsonl")
def test_vendor_tilings(row):
    flags = {name: row[name] for name in ("out_dtype", "transpose_a", "transpose_b")}
    m, n, k = row["m"], row["n"], row["k"]
    problem = Problem(m, n, k, row["dtype"], bias=row["bias"], **flags)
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

    if m * n * k <= LARGEST_RUN:
        random, kind = np.random.default_rng(0), problem.input_type
        a = operand(random, (k, m) if problem.transpose_a else (m, k), kind)
        b = operand(random, (n, k) if problem.transpose_b else (k, n), kind)
        bias = operand(random, n, kind.accumulator) if problem.bias else None
        run = lab.matmul(a, b, bias=bias, chip=row["chip"], tiling=theirs, template="mdl", **flags)
        assert run.golden.passed
        assert not run.findings
