"""What to say about a name that we lack."""

import difflib
import re
from collections.abc import Collection

from ..errors import AscendLabError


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
