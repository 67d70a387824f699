"""`pytest -p ascend_lab.pytest_plugin` runs tests that `import asc` on the emulated chip."""

from .asc.alias import provide_asc

__all__: list[str] = []

provide_asc()
