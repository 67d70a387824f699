"""Writing a file so that a failure leaves the old one whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .errors import InputError

FilePath = str | os.PathLike[str]


def as_path(path: FilePath) -> Path:
    name = os.fspath(path) if isinstance(path, str | os.PathLike) else None
    if not isinstance(name, str) or not name or "\0" in name:
        raise InputError(f'A file is named by a path, such as "slow.alrun", not by {path!r:.60}.')
    return Path(os.path.expanduser(name))


def check_writable(path: FilePath) -> Path:
    """The file that a path leads to, unless it plainly cannot be written."""
    target = Path(os.path.realpath(as_path(path)))
    if os.path.exists(target) and not os.path.isfile(target):
        raise InputError(f"{path} is a folder or a device; give the name of a file to write.")
    if not os.path.isdir(target.parent):
        raise InputError(f"{path} cannot be written, because its folder does not exist; make it first.")
    return target


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A new file, which takes the place of `path` once it is complete."""
    try:
        with _draft_of(check_writable(path)) as file:
            yield file
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror}); choose another place.") from None


def write_whole(path: FilePath, content: bytes) -> None:
    """`Path.write_bytes`, OSError and all, except that a file is replaced only by a complete one."""
    given, target = Path(path), Path(os.path.realpath(path))
    is_replaceable = not given.exists() or (target.is_file() and os.access(target, os.W_OK))
    if is_replaceable and os.access(target.parent, os.W_OK) and not given.is_relative_to("/dev"):
        with _draft_of(target) as file:
            file.write(content)
    else:
        # A pipe, /dev/stdout or a file in a locked folder can only be written in place; a locked file refuses.
        given.write_bytes(content)


@contextmanager
def _draft_of(target: Path) -> Iterator[BinaryIO]:
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()
