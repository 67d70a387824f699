"""`ascend-lab` with no command: the lessons, in JupyterLab."""

import os
from pathlib import Path
from typing import Annotated

import typer

from .. import __version__
from ..course import lay_out


def open_lessons(
    context: typer.Context,
    folder: Annotated[Path, typer.Option("--dir", help="Where your copy of the lessons lives.")] = Path(
        "lessons"
    ),
    browser: Annotated[bool, typer.Option(help="Open a browser, or only print the address.")] = True,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The first port to try.")] = 8888,
    version: Annotated[bool, typer.Option("--version", help="Print the version and stop.")] = False,
) -> None:
    """Learn to program Ascend NPUs on an emulated chip. With no command, open the lessons in JupyterLab."""
    if version:
        print(f"ascend-lab {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is not None:
        return
    written = lay_out(folder)
    print(
        f"Your lessons are in {folder.resolve()} ({len(written)} written now; your edits are kept).",
        flush=True,
    )
    _serve(folder.resolve(), browser, port)


def _serve(folder: Path, browser: bool, port: int) -> None:
    from jupyterlab.labapp import LabApp

    first = min(path.name for path in folder.glob("[0-9][0-9]-*.ipynb") if "-new-" not in path.name)
    arguments = [
        "--ServerApp.ip=127.0.0.1",
        f"--ServerApp.port={port}",
        f"--ServerApp.root_dir={folder}",
        f"--LabApp.default_url=/lab/tree/{first}",
    ]
    arguments += ["--no-browser"] * (not browser)
    arguments += ["--allow-root"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    LabApp.launch_instance(arguments)
