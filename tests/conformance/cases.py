"""The outside cases: rows of the files in `../shared/cases`, or in the folder ASCEND_LAB_CASES names."""

import csv
import json
import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("ASCEND_LAB_CASES") or Path(__file__).parents[3] / "shared" / "cases")


def rows_of(file_name):
    """The rows of the file; none where it is missing."""
    path = FOLDER / file_name
    text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    lines = [line for line in text.splitlines() if line.strip()]
    return list(csv.DictReader(lines)) if path.suffix == ".csv" else [json.loads(line) for line in lines]


def every_row(file_name):
    """Parametrise a test with each `row` of the file, or skip it where the file is missing."""
    path = FOLDER / file_name
    if not path.exists():
        return pytest.mark.parametrize("row", [pytest.param(None, marks=pytest.mark.skip(f"no {file_name}"))])
    rows = rows_of(file_name)
    return pytest.mark.parametrize("row", rows, ids=[row.get("id", str(i)) for i, row in enumerate(rows)])
