"""A write that fails halfway, as on a full disk, leaves the older file whole."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager

import numpy as np
import pytest

import ascend_lab as lab
from ascend_lab.bundled import NOTEBOOKS
from ascend_lab.cli import app
from ascend_lab.course import lay_out
from ascend_lab.errors import InputError
from ascend_lab.files import write_whole

resource = pytest.importorskip("resource")
ONES = np.ones((16, 16), np.float16)


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def command(*arguments):
    app([str(argument) for argument in arguments], standalone_mode=False)


WRITERS = {
    "trace.json": lambda path: lab.matmul(ONES, ONES).timing.save_perfetto(path),
    "picture.svg": lambda path: lab.plots.timeline(lab.matmul(ONES, ONES)).save(path),
    "report.json": lambda path: command("run", "--report", path, os.devnull),
    "class.csv": lambda path: command("progress", NOTEBOOKS, "--csv", path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_an_older_export_survives(name, tmp_path):
    path = tmp_path / name
    WRITERS[name](path)
    older = path.read_bytes()
    with pytest.raises(InputError, match=name), room_for(len(older) // 2):
        WRITERS[name](path)
    assert path.read_bytes() == older and list(tmp_path.iterdir()) == [path]


def test_half_an_update_is_not_taken_for_the_learners_edit(tmp_path):
    source, mine = tmp_path / "source", tmp_path / "mine"
    source.mkdir()
    (source / "01-a.ipynb").write_text("first")
    lay_out(mine, source)
    (source / "01-a.ipynb").write_text("second")
    with pytest.raises(InputError, match="cannot be put"), room_for(3):
        lay_out(mine, source)
    assert lay_out(mine, source) == [mine / "01-a.ipynb"]
    assert (mine / "01-a.ipynb").read_text() == "second"


def test_a_link_and_the_files_mode_are_kept(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    write_whole(link, b"new")
    assert link.is_symlink() and file.read_bytes() == b"new" and file.stat().st_mode & 0o777 == 0o600


def test_a_pipe_and_standard_output_are_written_in_place(tmp_path, capfd):
    pipe, heard = tmp_path / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: heard.append(pipe.read_bytes()), daemon=True)
    reader.start()
    write_whole(pipe, b"piped")
    reader.join(10)
    write_whole("/dev/stdout", b"shown")
    assert heard == [b"piped"] and pipe.is_fifo() and capfd.readouterr().out == "shown"


def test_a_report_to_standard_output_reaches_the_open_file(tmp_path):
    line = [sys.executable, "-m", "ascend_lab", "run", "--report", "/dev/stdout", os.devnull]
    with (tmp_path / "out").open("w+") as file:
        subprocess.run(line, stdout=file, check=True)
        assert json.load(file) == {"version": 1, "findings": []}
