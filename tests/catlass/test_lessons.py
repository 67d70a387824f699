"""The solutions that the lessons print do solve their exercises."""

import json
import re
from pathlib import Path

LESSONS = Path(__file__).parents[2] / "notebooks"


def cells(name):
    return ["".join(cell["source"]) for cell in json.loads((LESSONS / name).read_text("utf-8"))["cells"]]


def test_the_kernel_for_both_chips(capsys):
    _, imports, *_, starter, check, answer, _ = cells("04-l1-to-l0a.ipynb")
    solved = starter[: starter.index("    tile =")] + re.search("```python\n(.*?)```", answer, re.S)[1]
    inputs = "rng = np.random.default_rng(0); b = rng.integers(-4, 5, (256, 32)).astype(np.float16)"
    exec("\n".join([imports.rsplit("\n", 1)[0], inputs, solved, check]), {})
    assert capsys.readouterr().out.count("300 of 300") == 2


def test_the_shrunken_image(capsys):
    _, imports, *_, starter, check, answer, _ = cells("06-special-paths.ipynb")
    solved = re.search("`(WINDOW.*?)`", answer)[1] + starter[starter.index("\n") :]
    exec("\n".join([imports.rsplit("\n", 1)[0], solved, check]), {})
    assert "Right!" in capsys.readouterr().out
