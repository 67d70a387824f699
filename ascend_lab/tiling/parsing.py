"""Finds a tiling's fields in text: JSON, a print-out or log, C++ source, or `key=value` lines."""

import json
import re
from collections.abc import Iterator
from itertools import compress
from typing import Any

from .. import hardware
from ..errors import InputError
from ..hardware.dtypes import float16
from ..hardware.units import MIB, ceil_div, size_text
from ..textfiles import decoded
from .fields import FIELDS, loose_name
from .integers import int32

JSON_VERSION = 1
MAX_TEXT = 64 * MIB
MAX_LISTED = 8

Fields = dict[str, int]

_SHAPE = ("M", "N", "Ka", "Kb")
_REQUIRED = ("M", "N", "Ka", "baseM", "baseN", "baseK")
_BOOLEANS = {"true": 1, "false": 0}
_INTEGER = re.compile(r"([+-]?)(?:0x([0-9a-f]{1,32})|(\d{1,32})(?:\.0*)?)[ul]{0,3}")
# The value is only looked at, because in "MatmulTiling: baseM = 16" it starts the next entry.
_ENTRY = re.compile(
    r"""(?<!\w)(?:set_?(?P<setter>\w{1,24})[ \t]*\(|(?P<name>\w{1,24})["']?[ \t]*(?:=(?!=)|:(?!:)))
    (?=[ \t]*["']?(?P<value>[+-]?\w[\w.]{0,63})
    (?P<more>[ \t]*(?:[*/+(]|<<|>>|-)[ \t]*[\w(]|,\d{3}(?!\w))?)""",
    re.VERBOSE | re.IGNORECASE,
)
_POSITIONAL = re.compile(r"(?:TCubeTiling[ \t]*\w{0,64}\s{0,9}=?\s{0,9}|\A\s*+)\{([^{}=:]{1,8000})\}")
_COMMENT = re.compile(r"/\*(?:[^*]{1,2000}+|\*(?!/)){0,200}+\*/|(?<![:\w/])//[^\n]*|^[ \t]*#[^\n]*", re.M)
_TABLE_ROW = re.compile(r"""^[ \t|"]*+(\w{1,24})[ \t,;|"]++(-?\d{1,32})[ \t,;|"]*+$""", re.MULTILINE)
_LABELLED = re.compile(r"tiling\w{0,16}(?:\.|->|:)[ \t]*\Z", re.IGNORECASE)


def read_fields(source: str | bytes) -> tuple[Fields, Fields]:
    """The fields that the text gives, and those derived from them, both by their C++ names."""
    text = _decoded(source)
    found = [fields for fields in _tilings_in(text) if fields.keys() - {*_SHAPE, "K"}]
    distinct = list({frozenset(fields.items()): fields for fields in found}.values())
    if not distinct:
        raise InputError("This text holds no tiling: it needs fields such as baseM = 128, or their JSON.")
    if len(distinct) > 1:
        listed = "; ".join(f"({i}) {_summary(fields)}" for i, fields in enumerate(distinct[:MAX_LISTED], 1))
        rest = "; and more" if len(distinct) > MAX_LISTED else ""
        raise InputError(
            f"This text holds {len(distinct)} tilings, so pass only the one you want: {listed}{rest}."
        )
    given = distinct[0]
    if "K" in given:
        k = given.pop("K")
        given = {"Ka": k, "Kb": k} | given
    return given, _derive(given, from_library="MatmulTiling:" in text)


def _decoded(source: str | bytes) -> str:
    if not isinstance(source, str | bytes | bytearray):
        raise InputError(f"parse takes text or bytes, not {type(source).__name__}; read a file first.")
    if len(source) > MAX_TEXT:
        raise InputError(
            f"This text is longer than {size_text(MAX_TEXT)}; pass only the part with the tiling."
        )
    return decoded(source)


def _tilings_in(text: str) -> list[Fields]:
    try:
        documents = [json.loads(text)]
    except RecursionError:
        raise InputError("This JSON is nested too deeply to hold a tiling.") from None
    except ValueError:
        text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
        return [*_positional(text), *_named(_TABLE_ROW.sub(r"\1=\2", text))]
    return list(_in_json(documents))


def _in_json(pending: list[Any]) -> Iterator[Fields]:
    for node in pending:
        if isinstance(node, list):
            pending.extend(node)
        elif isinstance(node, dict):
            version = node.get("version", JSON_VERSION)
            if "tiling" in node and isinstance(version, int) and version > JSON_VERSION:
                raise InputError(
                    f"This tiling was saved in format version {version}, and this Ascend Lab reads up to "
                    f"version {JSON_VERSION}; update Ascend Lab."
                )
            fields = {field: value for key, value in node.items() if (field := _field(key))}
            if fields.keys() - {*_SHAPE, "K"}:
                yield {field: _number(field, str(value)) for field, value in fields.items()}
            else:
                pending.extend(node.values())


def _positional(text: str) -> Iterator[Fields]:
    for match in _POSITIONAL.finditer(text):
        words = [word.strip() for word in match[1].strip().rstrip(",").split(",")]
        if len(words) > len(FIELDS):
            raise InputError(
                f"This initialiser has {len(words)} values, but a TCubeTiling has {len(FIELDS)}."
            )
        if len(words) > 1:
            yield {field: _number(field, word) for field, word in zip(FIELDS, words, strict=False)}


def _named(text: str) -> list[Fields]:
    entries = [(field, m) for m in _ENTRY.finditer(text) if (field := _field(m["setter"] or m["name"]))]
    labelled = [bool(_LABELLED.search(text, max(m.start() - 32, 0), m.start())) for _, m in entries]
    # Other lines of a log say "M = 64" too. Where the tiling's own lines are labelled, only those count.
    only_labelled = {"baseM", "baseN"} <= {field for field, _ in compress(entries, labelled)}
    found: list[Fields] = [{}]
    for (field, match), label in zip(entries, labelled, strict=True):
        if only_labelled and not label:
            continue
        word = match["value"].rstrip(".") + (match["more"] or "")
        if not label and field in (*_SHAPE, "K") and not _INTEGER.fullmatch(word.lower()):
            continue
        if field in found[-1] and "baseM" in found[-1]:
            found.append({})
        found[-1][field] = _number(field, word)
    return found


def _field(word: str) -> str | None:
    return "K" if word in ("K", "k") else loose_name(word)


def _number(field: str, word: str) -> int:
    spelled = word.strip().lower()
    if spelled in _BOOLEANS:
        return _BOOLEANS[spelled]
    match = _INTEGER.fullmatch(spelled)
    if not match:
        raise InputError(f"{field} is given as {word[:40]!r}; write it as one plain whole number.")
    size = int(match[2], 16) if match[2] else int(match[3])
    return int32(field, -size if match[1] == "-" else size)


def _summary(fields: Fields) -> str:
    shown = [name for name in (*_REQUIRED, "K", "depthA1", "depthB1") if name in fields] or list(fields)
    return " ".join(f"{name}={fields[name]}" for name in shown)


def _derive(given: Fields, from_library: bool) -> Fields:
    known = dict(given)
    if k := known.get("Kb") or known.get("singleCoreK"):
        known.setdefault("Ka", k)
    if missing := [name for name in _REQUIRED if name not in known]:
        raise InputError(f"This tiling lacks {', '.join(missing)}, which cannot be derived from the rest.")
    for name, whole in (("Kb", "Ka"), ("singleCoreM", "M"), ("singleCoreN", "N"), ("singleCoreK", "Ka")):
        known.setdefault(name, known[whole])

    def pieces(whole: str, piece: str) -> int:
        return max(ceil_div(known[whole], max(known[piece], 1)), 1)

    # Ka may be a row stride wider than the K that is summed, so K slices are not counted here.
    known.setdefault("usedCoreNum", pieces("M", "singleCoreM") * pieces("N", "singleCoreN"))
    for depth, step, step_k in (("depthA1", "stepM", "stepKa"), ("depthB1", "stepN", "stepKb")):
        known.setdefault(step, 1)
        blocks = max(known.get(depth, 1) // max(known[step], 1), 1)
        covers_k = blocks == pieces("singleCoreK", "baseK")
        known.setdefault(step_k, blocks if covers_k or blocks % 2 else blocks // 2)
        known.setdefault(depth, known[step] * known[step_k])
    # The vendor's library always double-buffers L0A and L0B. Other text names no dtype, so assume half.
    memory = hardware.chip().arch.memory
    for buffer, side in (("L0A", "baseM"), ("L0B", "baseN")):
        fits_twice = 2 * float16.nbytes(known[side] * known["baseK"]) <= memory[buffer]
        known.setdefault(f"db{buffer}", 2 if from_library or fits_twice else 1)
    known.setdefault("dbL0C", 1)
    return {name: value for name, value in known.items() if name not in given}
