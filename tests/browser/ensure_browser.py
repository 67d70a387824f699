"""Lets Playwright download its own Chromium where the machine has none. `make test` runs this first."""

import subprocess
import sys

from playwright.sync_api import sync_playwright

from tests.browser.harness import NoBrowserError, _find_chromium

if __name__ == "__main__":
    with sync_playwright() as playwright:
        try:
            _find_chromium(playwright)
        except NoBrowserError as missing:
            install = [sys.executable, "-m", "playwright", "install", "chromium"]
            if subprocess.run(install, check=False).returncode:
                print(missing, file=sys.stderr)
