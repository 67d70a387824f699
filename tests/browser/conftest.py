import os
from contextlib import ExitStack

import pytest

from tests.browser.harness import NoBrowserError, running_lab


@pytest.fixture(scope="session")
def jupyterlab():
    with ExitStack() as stack:
        try:
            lab = stack.enter_context(running_lab())
        except NoBrowserError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
        yield lab


@pytest.fixture
def open_notebook(jupyterlab):
    """`Lab.open`, with each notebook closed after the test. An uncaught error in our modules fails it."""
    opened = []

    def open_one(source, **options):
        opened.append(jupyterlab.open(source, **options))
        return opened[-1]

    yield open_one
    for notebook in opened:
        notebook.close()
    # anywidget loads each module from a blob, which tells our errors from JupyterLab's own.
    assert not [error for notebook in opened for error in notebook.script_errors if "blob:" in error]
