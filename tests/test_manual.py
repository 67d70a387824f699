import re
from pathlib import Path

import ascend_lab as lab

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "datasets/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\(([^)#]+)[^)]*\)", prose)
    return {(page.parent / target).resolve() for target in targets if "://" not in target}


def test_every_link_leads_somewhere_and_every_page_is_linked():
    linked = set().union(*map(links, PAGES))
    assert [path for path in linked if not path.exists()] == []
    assert set(PAGES[1:]) - linked == set()


def test_the_api_page_names_the_whole_top_level():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert [name for name in lab.__all__ if f"`lab.{name}`" not in page] == []


def test_the_readme_and_the_tour_run_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for page in ("README.md", "docs/tour.md"):
        names = {}
        exec(
            "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)),
            names,
        )
        assert names["run"].golden.passed
    assert lab.load_run("product.alrun").time_us == names["run"].time_us
