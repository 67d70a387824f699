from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascend_lab import AscendLabError
from ascend_lab.ops import matrix_text
from tests.mutations import mutations

MATRIX = [[1.5, -2.0, 0.25], [4.0, 1234.5, -0.001]]
TEXT = "1.5,-2.0,0.25\n4.0,1234.5,-1e-3\n"
EUROPEAN = TEXT.replace(",", ";").replace(".", ",")


def parse(text, shape=None):
    return matrix_text.parse_matrix(text if isinstance(text, bytes) else text.encode(), "a.csv", shape)[0]


SAVED = {
    "bom-crlf": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16-tabs": TEXT.replace(",", "\t").encode("utf-16"),
    "gbk": ("矩阵 A\n甲，乙，丙\n" + TEXT.replace(",", "，")).encode("gbk"),
    "full-width": TEXT.replace("1", "１").replace(".", "．").replace("-", "−"),
    "savetxt": "# a, b; c\n" + TEXT.replace(",", "   ").upper(),
    "fenced": f"```csv\n{TEXT}```\n",
    "units": ",x,y,z\n-,-,-,-\n0,1.5,-2.0,0.25\n1,4.0,1234.5,-1e-3",
    "printed": "[[1.5, -2.0, 0.25],\n [4.0, 1234.5, -1e-3]]",
    "empty-rows": "\n,,\n" + TEXT.replace("\n", ",,\n\n"),
    "margin": "Weights; layer 3,,,\n,1.5,-2.0,0.25\n,4.0,1234.5,-1e-3",
    "decimal-commas": "sep=;\n" + EUROPEAN.replace("1234", "1.234"),
    "decimal-commas-spaces": EUROPEAN.replace(";", " "),
    "decimal-commas-quoted": '"1,5","-2","0,25"\n"4","1234,5","-0,001"',
    "thousands": TEXT.replace("1234.5", '"1,234.5"'),
    "pandas": ",0,1,2\n0,1.5,-2.0,0.25\n1,4.0,1234.5,-1e-3",
    "pandas-no-index": "0,1,2\n" + TEXT,
    "pandas-names": ",x,y,z\n7,1.5,-2.0,0.25\n9,4.0,1234.5,-1e-3",
    "row-names": "x,y,z\nr1,1.5,-2.0,0.25\nr2,4.0,1234.5,-1e-3",
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("shape", [None, (2, 3)])
def test_files_as_people_save_them(name, shape):
    assert parse(SAVED[name], shape).tolist() == MATRIX


def test_the_shape_settles_what_the_text_cannot():
    counting = "0,1,2\n3,4,5\n6,7,8"
    assert parse(counting, (3, 3))[0, 0] == 0 and parse(counting, (2, 3))[0, 0] == 3
    assert parse("0,5\n1,6\n2,7", (3, 1)).ravel().tolist() == [5, 6, 7]
    assert parse("0,5\n3,25\n-2,5", (3,)).ravel().tolist() == [0.5, 3.25, -2.5]
    assert parse(",0\n0,1.5\n1,2.5", (2,)).ravel().tolist() == [1.5, 2.5]
    assert parse("0\n1.5\n2.5", (2,)).ravel().tolist() == [1.5, 2.5]


def test_small_and_special_matrices():
    assert parse("1,2,3\n4,5,6").tolist() == [[1, 2, 3], [4, 5, 6]]
    assert parse("7").tolist() == [[7]]
    assert np.array_equal(parse("NaN,-Inf\n1.234,2"), [[np.nan, -np.inf], [1.234, 2]], equal_nan=True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0,1,2\n3,4,5", "line 1 counts 0, 1, 2, so it may be labels"),
        ("0,5\n1,6\n2,7", "the first column counts"),
        ("1,234;5\n6;7", "1,234 may be 1234 or 1.234"),
        ("1.5;2,5", "line 1, value 2: '2,5'"),
        ("1,x,3\n4,5,6", "line 1, value 2: 'x'"),
        ("x,2,3\n4,5,6", "line 1, value 1: 'x'"),
        ("1O\n2\n3", "line 1, value 1: '1O'"),
        ("#N/A,#N/A\n1,2", "line 1, value 1"),
        ("1,,3\n4,5,6", "it is empty"),
        ("1,2,3\n4,5\n6,7,8", "line 2: there are 2 values"),
        ("a,b\n", "no rows of numbers"),
        ("", "no rows of numbers"),
    ],
)
def test_doubts_and_faults_are_named(text, words):
    with pytest.raises(AscendLabError, match=words):
        parse(text)


def test_too_many_cells(monkeypatch):
    monkeypatch.setattr(matrix_text, "MAX_CELLS", 5)
    with pytest.raises(AscendLabError, match="more than 5 cells"):
        parse(TEXT)


@given(
    st.binary() | mutations(SAVED["pandas"].encode()) | mutations(EUROPEAN.encode()),
    st.sampled_from([None, (2, 3), (3,)]),
)
def test_any_bytes_give_a_matrix_or_our_error(raw, shape):
    with suppress(AscendLabError):
        assert min(parse(raw, shape).shape) >= 1
