import json
import re

import pytest

import ascend_lab as lab
from ascend_lab.saved import archive, values
from ascend_lab.saved.builders import BUILDERS
from tests.saved.sameness import bytes_of, story_of, weight_of
from tests.saved.samples import EXPECTED, SAMPLES, facts_of, members_of

KNOWN = json.loads(EXPECTED.read_text())
MIGRATE = (
    "Users hold files like {}, so it must open and replay as it did. Do not rewrite the sample: keep the old "
    "call working in ascend_lab/saved/builders.py, or raise the format's version and write a migration."
)


@pytest.mark.parametrize("name", KNOWN)
def test_a_sample_opens_and_replays_as_it_did(name, tmp_path):
    try:
        run = lab.load_run(SAMPLES / f"{name}.alrun")
        facts, digest = facts_of(run), bytes_of(run)
    except Exception as error:
        pytest.fail(f"{error!r}\n{MIGRATE.format(name)}")
    assert facts == KNOWN[name]["facts"], MIGRATE.format(name)
    if digest != KNOWN[name]["bytes"]:
        assert weight_of(run) == pytest.approx(KNOWN[name]["weight"], rel=1e-5), MIGRATE.format(name)
    run.save(tmp_path / "again.alrun")
    assert story_of(lab.load_run(tmp_path / "again.alrun")) == story_of(run)


def test_the_samples_cover_every_version_builder_and_value():
    assert {path.stem for path in SAMPLES.glob("*.alrun")} == set(KNOWN)
    files = [members_of(SAMPLES / f"{name}.alrun") for name in KNOWN]
    versions = {json.loads(members[archive.HEADER])["version"] for members in files}
    assert versions == set(range(1, archive.VERSION + 1))
    text = "".join(members[archive.DESCRIPTION].decode() for members in files)
    missing = set(BUILDERS) - set(re.findall(r'"builder":"(\w+)"', text))
    missing |= {*values._RECORDS, *values._READERS} - set(re.findall(r'\{"(\w+)":', text))
    assert not missing, "Add a sample with python -m tests.saved.samples RUN.alrun NAME."


def test_the_sample_product_still_passes_its_golden_check():
    run = lab.load_run(SAMPLES / "v1-matmul.alrun")
    assert (run.output.shape, run.tiling.Ka, run.golden.passed) == ((24, 20), 40, True)
