import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

CELL = """
import ascend_lab as lab
explorer = lab.widgets.BlasLtExplorer(64, 48, 4096)
explorer
"""


def test_descriptors_workspace_and_run_by_keyboard(open_notebook):
    notebook = open_notebook([CELL], width=1024).run_all()
    page = notebook.page
    matrices, ranking = (page.get_by_role("img", name=name) for name in ("in memory", "Ranked algorithms"))
    expect(ranking).not_to_have_accessible_name(re.compile("parts"))
    page.get_by_role("slider", name="workspace limit").press("End")
    expect(ranking).to_have_accessible_name(re.compile(r"K in \d+ parts"))

    page.get_by_role("combobox", name="A order").select_option("row-major")
    expect(matrices).to_have_accessible_name(re.compile("A is 64 × 4096, row-major, ld 4096"))
    page.get_by_role("slider", name="A ld").press("ArrowRight")
    expect(matrices).to_contain_text("a gap of 1 after each row")
    # Elements are reused between frames, and a cell must not inherit the outline of a strip.
    expect(matrices.locator("rect[data-hit][stroke]")).to_have_count(0)
    matrices.press("ArrowRight")
    expect(matrices).to_contain_text("is at offset")

    ranking.press("ArrowDown")
    notebook.settle()
    page.locator(".al-button", has_text="Run").press("Enter")
    expect(page.get_by_role("img", name="aclblasLt on")).to_be_visible()
    assert notebook.evaluate("explorer.model.run.algo == explorer.model.algorithms[1].algo")
