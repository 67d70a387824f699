import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

CELL = """import ascend_lab as lab
def largest(base_n, itemsize, buffers):
    return base_n // 0
lab.course.check("first.largest_base_k", largest)"""


def test_a_mistake_shows_its_line_and_help_opens_a_step_at_a_time(open_notebook):
    output = open_notebook([CELL]).run_all().output(0)
    expect(output.get_by_text("line 3  return base_n // 0")).to_be_visible()
    second, solution = output.get_by_text("Hint 2 of 2"), output.get_by_text("def largest_base_k")
    expect(second).to_be_hidden()
    output.get_by_text("Hint 1 of 2").press("Enter")
    expect(second).to_be_visible()
    expect(solution).to_be_hidden()
    output.get_by_text("Show a solution").click()
    expect(solution).to_be_visible()
