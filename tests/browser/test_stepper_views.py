import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

RUN = """
import numpy as np, ascend_lab as lab
a = np.arange(32 * 64).reshape(32, 64).astype(np.float16)
model = lab.widgets.RunModel(lab.matmul(a, np.eye(64, dtype=np.float16), cores=1))
"""


def test_the_stepper_by_button_key_and_pointer(open_notebook):
    page = open_notebook([RUN + "lab.widgets.Stepper(model, skip_flags=True)"], width=1024).run_all().page
    view = page.get_by_role("img", name="and the memories after it")
    view.press("End")
    expect(view).to_have_accessible_name(re.compile("^Fixpipe"))
    page.get_by_role("button", name="Back").click()
    expect(view.get_by_text(re.compile(r"^L0C \[0, 0\], byte"))).to_be_visible()
    view.locator("[data-hit='card:0']").hover(position={"x": 1, "y": 1}, force=True)
    expect(view.get_by_text("GM (a) [0, ")).to_be_visible()


def test_the_follower_moves_the_shared_step(open_notebook):
    notebook = open_notebook([RUN + "lab.widgets.Follower(model, 'a', (3, 20))"], theme="dark").run_all()
    page = notebook.page
    expect(page.get_by_text("[3, 20] = 212")).to_have_count(3)
    page.get_by_role("img", name="Where a").press("d")
    expect(page.get_by_text("[3, 21] = 213")).to_have_count(3)
    page.get_by_role("combobox", name="matrix").select_option("c")
    page.get_by_role("img", name="Where c[3, 21] comes from").locator("[data-hit='row:6']").click(force=True)
    notebook.settle()
    assert notebook.evaluate("model.event.name") == "Mmad"
