"""Where the compiled copy of this package lies. `hatch_build.py` runs this file too, so it imports none of ours."""

import hashlib
import os
import sys
from pathlib import Path

MODULES = sorted({path.stem for path in Path(__file__).parent.glob("[a-z]*.py")} - {"compiled", "copies"})
"""Those that the estimate of a product runs."""


def is_wanted() -> bool:
    return os.environ.get("ASCEND_LAB_COMPILED") != "0"


def folder() -> str:
    """Below site-packages. It is named after the sources, so an edit to them sets an older copy aside."""
    sources = b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in MODULES)
    return f"ascend_lab_compiled/{hashlib.sha256(sources).hexdigest()[:16]}"


def installed_folders() -> list[str]:
    if not is_wanted():
        return []
    name = folder()
    return [path for entry in sys.path if os.path.isdir(path := os.path.join(entry, name))]


def is_in_use() -> bool:
    from . import pipeline

    return not pipeline.__file__.endswith(".py")
