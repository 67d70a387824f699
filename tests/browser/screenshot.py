"""Runs a notebook in real JupyterLab and saves what a learner sees, one screen to a file.

python -m tests.browser.screenshot NOTEBOOK OUT_DIR [--theme dark] [--width 1024]
"""

import argparse
from pathlib import Path

from PIL import Image

from tests.browser.harness import running_lab

SCREEN_HEIGHT = 1400


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebook", type=Path)
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("--theme", choices=["light", "dark"], default="light")
    parser.add_argument("--width", type=int, default=1280)
    options = parser.parse_args()
    options.out_dir.mkdir(parents=True, exist_ok=True)
    whole = options.out_dir / f"{options.notebook.stem}-{options.theme}.png"
    with running_lab() as lab:
        notebook = lab.open(options.notebook, theme=options.theme, width=options.width)
        notebook.run_all(allow_errors=True).screenshot(whole)
        errors = notebook.tracebacks()
    with Image.open(whole) as image:
        for number, top in enumerate(range(0, image.height, SCREEN_HEIGHT), 1):
            screen = whole.with_stem(f"{whole.stem}-{number}")
            image.crop((0, top, image.width, min(top + SCREEN_HEIGHT, image.height))).save(screen)
            print(screen)
    if errors:
        raise SystemExit(f"A cell failed: {errors[0]}")


if __name__ == "__main__":
    main()
