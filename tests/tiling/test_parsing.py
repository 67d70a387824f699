import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascend_lab.errors import InputError
from ascend_lab.tiling import Problem, TCubeTiling, plan, validate
from ascend_lab.tiling.fields import PYASC_NAMES

TILING = plan(Problem(4096, 2048, 1024, "int8", bias=True), base=(128, 256, -1))
FIELDS = TILING.to_dict()


def lines(form, fields=FIELDS, joint="\n"):
    return joint.join(form.format(name, value, PYASC_NAMES[name]) for name, value in fields.items())


def log(fields=FIELDS):
    logged = {name: value for name, value in fields.items() if not name.startswith(("db", "usedCore"))}
    body = lines("[INFO] 12:00:01 [base.cpp:799] MatmulTiling: {:14}= {}", logged)
    return f"[DEBUG] fixed baseM: -1, M = 3\n{body}\n[INFO] stepM: unknown, K=9"


TEXTS = {
    "our JSON": TILING.to_json(),
    "nested JSON": json.dumps({"id": "x", "m": 5, "tiling": FIELDS}),
    "JSON among other lines": f"result:\n{json.dumps(FIELDS)}\ndone",
    "print-out": "starting\n" + lines("tiling.{:14}= {}") + "\ntest pass!",
    "assignments": "// t.baseM = 1;\n/* t.baseN = 2; */\n" + lines("t->{} = {};"),
    "setters": lines("tilingData.set_{}({}U);"),
    "designated": "TCubeTiling t = {" + lines(".{} = {:#x}", joint=", ") + "};",
    "positional": "const TCubeTiling t{\n" + lines("{1}, // {0}") + "\n};",
    "pyasc names": lines("{2}={1}", joint=" "),
    "table": "field,value\n" + lines("{},{}"),
    "full width": "切分\r\n" + lines("{}：{}", joint="，").upper(),
    "repr": repr(TILING),
    "log": log(),
    "one tiling logged twice": log() + "\n" + log(),
}


@pytest.mark.parametrize("form", TEXTS)
def test_every_form_gives_the_tiling(form):
    assert TCubeTiling.parse(TEXTS[form]) == TILING


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gbk"])
def test_bytes_are_decoded(encoding):
    assert TCubeTiling.parse(TEXTS["full width"].encode(encoding)) == TILING


def test_the_binary_form_is_recognised():
    assert TCubeTiling.parse(TILING.to_bytes()) == TILING


def test_left_out_fields_are_derived_and_named():
    assert TCubeTiling.parse(log()).derived == ("usedCoreNum", "dbL0A", "dbL0B", "dbL0C")
    short = TCubeTiling.parse("M=512 N=512 K=512 baseM=128 baseN=256 baseK=128 depthA1=2")
    assert validate(short, Problem(512, 512, 512)) == []
    assert (short.dbL0A, short.dbL0B) == (2, 1)
    assert "dbL0A" not in short.replace(dbL0A=1).derived


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no tiling"),
        ("M = 4", "no tiling"),
        ("baseM=16 baseN=16", "lacks M, N, Ka, baseK"),
        ("baseM = 2 * 64", "plain whole number"),
        ("baseM = 12.5", "plain whole number"),
        ("baseM = 99999999999", "int32"),
        (log() + "\n" + log(FIELDS | {"M": 77}), r"2 tilings.*M=4096.*M=77"),
        (json.dumps([FIELDS, FIELDS | {"M": 77}]), "2 tilings"),
        (json.dumps({"version": 2, "tiling": FIELDS}), "version 2"),
        ("[" * 100_000, "nested too deeply"),
        (None, "takes text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_text_is_named(text, words):
    with pytest.raises(InputError, match=words):
        TCubeTiling.parse(text)


@given(
    st.sampled_from(list(TEXTS.values())), st.integers(0, 900), st.integers(0, 40), st.text('0-9={}[],:"\n.x')
)
def test_damaged_text_gives_a_tiling_or_our_error(text, start, length, insert):
    with suppress(InputError):
        assert len(TCubeTiling.parse(text[:start] + insert + text[start + length :]).to_bytes()) == 200
