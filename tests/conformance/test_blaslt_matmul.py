import pytest

from ascend_lab import blaslt
from tests.blaslt.harness import Call
from tests.conformance.cases import every_row

pytestmark = pytest.mark.filterwarnings("ignore::ascend_lab.blaslt.BeyondReleaseWarning")


@every_row("blaslt_matmul.jsonl")
def test_blaslt_matmul(row):
    call = Call(
        row["m"],
        row["n"],
        row["k"],
        chip="950",
        types=tuple(row[f"dtype_{x}"] for x in "abcd"),
        lds=tuple(row[f"ld{x}"] for x in "abcd"),
        transposes=row["trans_a"] + row["trans_b"],
        alpha=row["alpha"],
        beta=row["beta"],
        zero_mx_scales="".join(x for x in "AB" if row[f"scale_{x.lower()}_fill"] == "zero_bytes"),
        pick=0 if row["algo"] == "heuristic" else None,
        null=tuple(row["null_args"]),
    )
    try:
        call.run()
        status = blaslt.Status.SUCCESS
    except blaslt.BlasLtError as error:
        status = error.status
    assert (status.name, status) == (row["expected_status"], row["expected_code"])
