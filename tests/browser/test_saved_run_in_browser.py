import runpy

import pytest
from playwright.sync_api import expect

from tests.kernels import failure
from tests.saved.samples import members_of, write_members
from tests.saved.scripts import HANGS

pytestmark = pytest.mark.browser

CELL = """
import ascend_lab as lab
run = lab.load_run({path!r})
model = lab.widgets.RunModel(run, 0)
display(lab.widgets.Timeline(model), lab.widgets.Stepper(model), lab.widgets.Follower(run), run)
"""


def test_markup_in_a_saved_run_stays_text_in_the_views(open_notebook, tmp_path):
    script, saved = tmp_path / "hangs.py", tmp_path / "run.alrun"
    script.write_text(HANGS)
    failure(runpy.run_path, str(script)).run.save(saved)
    members = members_of(saved)
    for old in (b"GM:x", b"GM:z", b"hangs.py"):
        members["run.json"] = members["run.json"].replace(old, old + b"<img src=x>")
    notebook = open_notebook([CELL.format(path=str(write_members(saved, members)))]).run_all()
    page = notebook.page
    expect(page.get_by_role("img", name="Modelled timeline")).to_contain_text("</title><img")
    expect(page.get_by_role("img", name="and the memories after it")).to_contain_text("<img src=x>")
    expect(page.get_by_text("<script>alert(1)</script>").last).to_be_attached()
    expect(page.locator("img[src*='x']:not([src^='data:']), .jp-OutputArea script")).to_have_count(0)
