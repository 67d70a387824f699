import pytest

import ascend_lab as lab
from ascend_lab.course import lay_out


@pytest.fixture
def source(tmp_path):
    (tmp_path / "source").mkdir()
    for name in ("01-a", "02-b"):
        (tmp_path / "source" / f"{name}.ipynb").write_text("first")
    return tmp_path / "source"


def contents(folder):
    return sorted(path.read_text() for path in folder.glob("*.ipynb"))


def test_an_edit_survives_and_the_newer_lesson_goes_beside_it(source, tmp_path):
    mine = tmp_path / "mine"
    lay_out(mine, source)
    (mine / "01-a.ipynb").write_text("edited")
    assert lay_out(mine, source) == []
    for lesson in source.iterdir():
        lesson.write_text("second")
    assert len(lay_out(mine, source)) == 2
    assert (mine / "01-a.ipynb").read_text() == "edited"
    assert contents(mine) == ["edited", "second", "second"]
    assert lay_out(mine, source) == []


def test_a_damaged_record_loses_nothing(source, tmp_path):
    (tmp_path / ".ascend-lab.json").write_text("[")
    (tmp_path / "01-a.ipynb").write_text("edited")
    lay_out(tmp_path, source)
    assert contents(tmp_path) == ["edited", "first", "first"]


def test_a_file_in_the_way_is_explained(source):
    with pytest.raises(lab.AscendLabError, match="choose another folder"):
        lay_out(source / "01-a.ipynb", source)
