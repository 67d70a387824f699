"""Which exercises pass, from the records that checks leave in a notebook's outputs."""

import csv
import io
import json
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import InputError
from .catalogue import catalogue
from .feedback import RECORD, RECORD_VERSION

REPORT_VERSION = 1
STATUSES = ("missing", "untouched", "failed", "passed")
"""From worst to best. Of several copies of an exercise, such as one in each edition, the best counts."""

# What a spreadsheet leaves alone: it starts with a letter, and is neither a truth value nor a date.
_PLAIN_TEXT = re.compile(
    r"(?!(true|false)\s*$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d)[^\W\d_]",
    re.IGNORECASE,
)


@dataclass
class Progress:
    """One learner's results."""

    name: str
    rerun: bool
    found: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    @property
    def evidence(self) -> str:
        return "re-run" if self.rerun else "stored outputs"

    def status(self, exercise: str) -> str:
        return self.found.get(exercise, "missing")

    def passed(self, exercises: Sequence[str]) -> int:
        return sum(self.status(exercise) == "passed" for exercise in exercises)


def course_exercises() -> list[str]:
    return list(dict.fromkeys(entry.exercise for entry in catalogue()))


def other_exercises(learners: Sequence[Progress]) -> list[str]:
    """Those that are not the course's, such as a teacher's own. They are listed, and not counted."""
    return sorted({name for learner in learners for name in learner.found} - set(course_exercises()))


def hand_ins(folder: Path) -> list[Path]:
    """Each folder and each notebook directly in `folder` is one learner's."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; give the one that holds the hand-ins.")
    visible = (path for path in folder.iterdir() if not path.name.startswith((".", "__")))
    if found := sorted(path for path in visible if path.is_dir() or path.suffix == ".ipynb"):
        return found
    raise InputError(f"{folder} holds no hand-ins; put a folder or a notebook in it for each learner.")


def progress_of(work: Path, *, rerun: bool = False, timeout: int = 120) -> Progress:
    """The results in a notebook, or in all those under a folder. Only `rerun` executes anything."""
    progress = Progress(work.resolve().name if work.is_dir() else work.stem, rerun)
    notebooks = _notebooks(work)
    if not notebooks:
        progress.problems.append("no notebooks")
    for path in notebooks:
        label = path.relative_to(work).as_posix() if work.is_dir() else path.name
        try:
            notebook = json.loads(path.read_bytes())
            if rerun:
                notebook, trouble = _run_again(notebook, path, work, timeout)
                progress.problems += [f"{label} {trouble}"] * bool(trouble)
            for exercise, status in _records(notebook):
                progress.found[exercise] = max(status, progress.status(exercise), key=STATUSES.index)
        except InputError as error:
            progress.problems.append(f"{label} {error}")
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            progress.problems.append(f"{label} cannot be read as a notebook")
    return progress


def as_json(learners: Sequence[Progress]) -> str:
    counted = course_exercises()
    names = counted + other_exercises(learners)
    rows = [
        {
            "name": learner.name,
            "evidence": learner.evidence,
            "passed": learner.passed(counted),
            "total": len(counted),
            "problems": learner.problems,
            "exercises": {name: learner.status(name) for name in names},
        }
        for learner in learners
    ]
    return json.dumps({"version": REPORT_VERSION, "learners": rows}, indent=1)


def as_csv(learners: Sequence[Progress]) -> str:
    counted = course_exercises()
    names = counted + other_exercises(learners)
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["name", "passed", "total", "evidence", "problems", "version", *map(_as_text, names)])
    for learner in learners:
        summary = [_as_text(learner.name), learner.passed(counted), len(counted), learner.evidence]
        problems = _as_text("; ".join(learner.problems))
        writer.writerow([*summary, problems, REPORT_VERSION, *map(learner.status, names)])
    return text.getvalue()


def _as_text(value: str) -> str:
    """An apostrophe keeps a spreadsheet from reading a formula, a number or a date."""
    return value if not value or _PLAIN_TEXT.match(value) else f"'{value}"


def _notebooks(work: Path) -> list[Path]:
    if not work.is_dir():
        return [work]
    found = (path for path in sorted(work.rglob("*.ipynb")) if path.is_file())
    return [path for path in found if not any(part.startswith(".") for part in path.relative_to(work).parts)]


def _records(notebook: Any) -> Iterator[tuple[str, str]]:
    for cell in notebook["cells"]:
        for output in cell.get("outputs", ()):
            if (record := output.get("metadata", {}).get(RECORD)) is None:
                continue
            if record["version"] > RECORD_VERSION:
                raise InputError("was checked by a newer Ascend Lab; upgrade to read it")
            if not isinstance(record["exercise"], str) or record["status"] not in STATUSES:
                raise ValueError(record)
            if record["part"] == "verdict":
                yield record["exercise"], record["status"]


def _run_again(stored: Any, path: Path, work: Path, timeout: int) -> tuple[Any, str]:
    """The notebook's code, run in a scratch folder, and what stopped it if anything did."""
    from nbclient import NotebookClient
    from nbclient.exceptions import CellTimeoutError, DeadKernelError
    from nbformat.v4 import new_code_cell, new_notebook

    sources = ["".join(cell["source"]) for cell in stored["cells"] if cell["cell_type"] == "code"]
    # New cells, so that no stored output outlives a run that ends early. Nothing after the last check matters.
    last = max((index for index, source in enumerate(sources) if "check(" in source), default=-1)
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources[: last + 1]])
    if not notebook.cells:
        return notebook, ""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for module in path.parent.glob("*.py") if work.is_dir() else ():
            shutil.copy(module, scratch)
        client = NotebookClient(
            notebook,
            kernel_name="python3",
            timeout=timeout,
            allow_errors=True,
            store_widget_state=False,
            extra_arguments=["--IPKernelApp.log_level=ERROR"],
            shutdown_kernel="immediate",
            resources={"metadata": {"path": scratch}},
        )
        try:
            client.execute()
        except CellTimeoutError:
            return notebook, f"was stopped in a cell that ran for over {timeout} s"
        except DeadKernelError:
            return notebook, "ended its kernel"
    return notebook, ""
