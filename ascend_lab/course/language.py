"""Words in both of the course's languages, and which of them this notebook speaks."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError

LANGUAGES = ("en", "zh")
MANIFEST = ".ascend-lab.json"

Text = str | tuple[str, str]
"""One string for every reader, or (English, Chinese)."""


class Words(NamedTuple):
    en: str
    zh: str

    @classmethod
    def of(cls, text: Text) -> "Words":
        if isinstance(text, str):
            return cls(text, text)
        if isinstance(text, tuple | list) and len(text) == 2 and all(isinstance(part, str) for part in text):
            return cls(*text)
        raise InputError(f"A text is a string or a pair (English, Chinese), not {text!r}.")

    def said_in(self, language: str) -> str:
        return self.zh if language == "zh" else self.en


def known_language(name: str) -> str:
    """ "zh" for zh, ZH or zh_CN."""
    language = name.strip().lower().replace("_", "-").partition("-")[0]
    if language not in LANGUAGES:
        raise InputError(f"The course has no edition in {name!r}; choose {' or '.join(LANGUAGES)}.")
    return language


def current_language() -> str:
    """What ASCEND_LAB_LANG says, else the edition in the working folder, which is the notebook's."""
    if chosen := os.environ.get("ASCEND_LAB_LANG"):
        return known_language(chosen)
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        return known_language(json.loads(Path(MANIFEST).read_bytes())["language"])
    return "en"
