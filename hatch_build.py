"""Compiles the estimate with mypyc while the package is built. Where that fails, it stays plain Python."""

import runpy
import shutil
import subprocess
import sys
import tempfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_MODEL = "ascend_lab/tiling/model"
_SETUP = """
import sys
from mypyc.build import mypycify
from setuptools import setup

options = ["--follow-imports=silent", "--ignore-missing-imports", "--no-site-packages"]
built = mypycify([*options, *sys.argv[1:]], opt_level="1", debug_level="0", group_name="ascend_lab.tiling.model.all")
for extension in built if sys.platform != "win32" else ():
    # A fused multiply-add would round differently from Python.
    extension.extra_compile_args.append("-ffp-contract=off")
setup(name="model", packages=[], ext_modules=built, script_args=["build_ext", "--inplace"])
"""


class CompileEstimate(BuildHookInterface):
    _scratch: tempfile.TemporaryDirectory[str] | None = None

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        compiled = runpy.run_path(f"{self.root}/{_MODEL}/compiled.py")
        if not compiled["is_wanted"]():
            return
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        scratch = Path(self._scratch.name)
        shutil.copytree(Path(self.root, "ascend_lab"), scratch / "ascend_lab")
        command = [sys.executable, "-c", _SETUP, *(f"{_MODEL}/{name}.py" for name in compiled["MODULES"])]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, errors="replace")
        if done.returncode:
            cause = (done.stdout + done.stderr)[-1000:]
            self.app.display_warning(f"The estimate was not compiled, and will run as plain Python:\n{cause}")
            return
        for library in (scratch / _MODEL).glob(f"*{EXTENSION_SUFFIXES[0]}"):
            build_data["force_include"][str(library)] = f"{compiled['folder']()}/{library.name}"
        build_data.update(infer_tag=True, pure_python=False)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self._scratch:
            self._scratch.cleanup()
