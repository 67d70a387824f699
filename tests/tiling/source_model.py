"""The estimate's modules as plain Python, whether or not a compiled copy is installed."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

from ascend_lab.tiling import estimator, model

_NAME = "ascend_lab.tiling.source_model"


def use_source_model(monkeypatch):
    """Makes `estimate` run on them, and gives their package, which a test can patch."""
    package = sys.modules.setdefault(_NAME, ModuleType(_NAME))
    package.__path__ = [str(Path(model.__file__).parent)]
    monkeypatch.setattr(estimator, "Product", import_module(f"{_NAME}.product").Product)
    return package
