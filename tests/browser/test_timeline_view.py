import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

CELL = """
import numpy as np, ascend_lab as lab
a = np.ones((128, 128), np.float16)
tiling = lab.tiling.plan(lab.tiling.Problem(128, 128, 128), cores=1, base=(64, 128, 128))
model = lab.widgets.RunModel(lab.matmul(a, a, tiling=tiling.replace(usedCoreNum=2, singleCoreM=64)))
timeline = lab.widgets.Timeline(model)
lab.widgets.Dashboard(timeline, lab.widgets.Stepper(model))
"""


def test_the_timeline_by_pointer_wheel_and_key(open_notebook):
    notebook = open_notebook([CELL], width=1024).run_all()
    page = notebook.page
    view = page.get_by_role("img", name="Modelled timeline")
    stepper = page.get_by_role("img", name="and the memories after it")
    view.get_by_text("not started").first.hover(force=True)
    expect(view).to_have_accessible_name(re.compile("has not started yet"))
    view.get_by_text("not started").first.click(force=True)
    page.mouse.wheel(0, -240)
    expect(view.locator("rect[stroke-width='2']")).not_to_have_count(2)  # the overview's frame
    notebook.settle()
    start = float(notebook.evaluate("timeline.window.start_us"))
    box = view.get_by_text("MTE1", exact=True).first.bounding_box()
    page.mouse.move(box["x"] + 400, box["y"])
    page.mouse.down()
    page.mouse.move(box["x"] + 200, box["y"], steps=5)
    page.mouse.up()
    notebook.settle()
    assert float(notebook.evaluate("timeline.window.start_us")) > start
    for key in ("PageDown", "ArrowUp", "End"):
        view.press(key)
    expect(stepper).to_have_accessible_name(re.compile("^Fixpipe"))
    assert notebook.evaluate("model.core") == "1"
