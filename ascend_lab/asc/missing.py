"""What to say about a name that we lack."""

import difflib
import enum
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from ..errors import AscendLabError
from ..machine.sites import is_library


class NotEmulatedError(AscendLabError, AttributeError):
    """A name that pyasc may have, but Ascend Lab does not."""


def no_such_name(owner: str, name: str, known: Collection[str]) -> NotEmulatedError:
    snake_case = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
    near = [snake_case] if snake_case in known else difflib.get_close_matches(name, known, 1, cutoff=0.8)
    hint = f" Did you mean {near[0]}?" if near else ""
    return NotEmulatedError(
        f"{owner}.{name} is not emulated by Ascend Lab, or is not a pyasc name; "
        f"docs/kernel-language.md lists what runs here.{hint}"
    )


@contextmanager
def explaining_missing_members() -> Iterator[None]:
    """Says the same of a method, field or enum member that a kernel asks one of our classes for."""
    try:
        yield
    except AttributeError as error:
        owner = error.obj if isinstance(error.obj, type) else type(error.obj)
        last = error.__traceback__
        assert last is not None
        while last.tb_next and last.tb_next.tb_frame.f_code.co_filename != enum.__file__:
            last = last.tb_next
        asker = last.tb_frame.f_code.co_filename
        is_ours = owner.__module__.partition(".")[0] == __name__.partition(".")[0]
        if isinstance(error, AscendLabError) or not error.name or not is_ours or is_library(asker):
            raise
        last.tb_next = None  # The kernel's line comes last, not one of the enum module's.
        known = [name for name in dir(error.obj) if not name.startswith("_")]
        raise no_such_name(owner.__name__, error.name, known).with_traceback(error.__traceback__) from None
