import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_a_slider_moves_the_gauge_and_run_gives_the_verdict(open_notebook):
    page = open_notebook("01-first-matmul.ipynb").run_all().page
    gauges = page.get_by_role("img", name="L0A").filter(has_text="Buffers of one core")
    before = gauges.get_attribute("aria-label")

    page.get_by_role("slider", name="baseM").press("ArrowLeft")
    expect(gauges).not_to_have_attribute("aria-label", before)

    verdict = page.locator(".al-view").get_by_text("Golden check passed")
    expect(verdict).to_have_count(0)
    page.locator(".jp-OutputArea").get_by_role("button", name="Run").click()
    expect(verdict).to_be_visible()

    page.get_by_role("slider", name="baseM").press("ArrowRight")
    expect(verdict).to_have_count(0)
    expect(gauges).to_have_attribute("aria-label", before)
