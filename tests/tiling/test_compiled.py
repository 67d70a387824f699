"""The compiled copy of the estimate is the same program, and nothing needs it."""

import os
import random
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings

from ascend_lab.tiling import Problem, estimate, plan
from ascend_lab.tiling.model import compiled
from tests.tiling.large_tilings import large_case
from tests.tiling.source_model import use_source_model
from tests.tiling.strategies import valid_cases

ROOT = Path(__file__).parents[2]
needs_the_copy = pytest.mark.skipif(not compiled.is_in_use(), reason="this install has no compiled estimate")


def assert_both_agree(*arguments, **options):
    found = estimate(*arguments, **options)
    with pytest.MonkeyPatch.context() as patch:
        use_source_model(patch)
        assert estimate(*arguments, **options) == found


@needs_the_copy
@settings(max_examples=300, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(valid_cases())
def test_it_gives_the_same_bits_as_the_source(case):
    assert_both_agree(case.tiling, case.problem, case.chip, case.template)


@needs_the_copy
def test_so_it_does_on_large_products_with_each_option():
    for seed in range(200):
        case, options = large_case(seed), {"static_tiling": seed % 2, "unit_flag": seed % 3}
        assert_both_agree(case.tiling, case.problem, case.chip, case.template, **options)


@needs_the_copy
@pytest.mark.parametrize("seed", range(12))
def test_and_on_plans_whose_counts_overflow_a_machine_word(seed):
    rng, layout = random.Random(seed), "NZ" if seed % 2 else "ND"
    sizes = (32 * rng.randint(1, 2 ** rng.choice([8, 25])) for _ in "mnk")
    problem = Problem(*sizes, bias=seed % 3 == 0, a_format=layout, b_format=layout, c_format=layout)
    assert_both_agree(plan(problem, template="mdl"), problem, template="mdl")


def test_an_edit_to_the_source_sets_the_copy_aside(tmp_path, monkeypatch):
    monkeypatch.delenv("ASCEND_LAB_COMPILED", raising=False)
    source = shutil.copytree(Path(compiled.__file__).parent, tmp_path / "model")
    copy = runpy.run_path(str(source / "compiled.py"))
    built = tmp_path / copy["folder"]()
    built.mkdir(parents=True)
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    assert [Path(path) for path in copy["installed_folders"]()] == [built]
    with monkeypatch.context() as patch:
        patch.setenv("ASCEND_LAB_COMPILED", "0")
        assert copy["installed_folders"]() == []
    with (source / "walk.py").open("a") as file:
        file.write("\n")
    assert copy["installed_folders"]() == []


@pytest.mark.skipif(sys.platform == "win32", reason="CC does not choose the compiler there")
def test_without_a_compiler_the_package_builds_as_plain_python(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", str(tmp_path)]
    environment = os.environ | {"CC": str(tmp_path / "no-compiler"), "ASCEND_LAB_COMPILED": "1"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=True)
    assert "The estimate was not compiled" in done.stderr
    (wheel,) = tmp_path.glob("*-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name.partition("/")[0] for name in archive.namelist() if "dist-info" not in name} == {
            "ascend_lab"
        }
