"""A matrix from CSV or plain text, as spreadsheets, pandas and numpy write it."""

import re
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..textfiles import decoded, records

MAX_CELLS = 5_000_000
_NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_TYPOGRAPHY = str.maketrans("−–、。“”[]", '--,.""  ')
_NUMERIC = re.compile(r"[+-]?(?:[.,]?\d[\d.,' ]*+(?:e[+-]?\d++)?|nan|inf|infinity)", re.I | re.A)
_STARTS_AS_NUMBER = re.compile(r"[-+.,=$'(]*+\d|#|(?:na|n/a|null|none|true|false|-)$", re.I)
_INDEX_TITLE = re.compile(r"|unnamed: ?0|index|idx|id|rows?|no\.?|#|序号|行号?", re.I)
_THOUSANDS = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{mark}' ]\d{{3}})+") for mark in ".,"}


class _Line(NamedTuple):
    number: int
    cells: list[str]


def parse_matrix(
    raw: bytes, source: str, shape: tuple[int, ...] | None = None
) -> tuple[np.ndarray, list[str]]:
    """The numbers as float64, and notes on what was passed over. The `shape` that is due settles doubts."""
    text = decoded(raw).rstrip("\x1a\0").translate(_TYPOGRAPHY)
    text = re.sub(r"(?mi)^(?: *+(?:# |#$|//|```)|\"?sep=).*", "", text)
    separator = _separator(text, shape)
    if separator == " ":
        text = re.sub(r"[ \t]+", " ", text)
    if text.count(separator) + text.count("\n") > MAX_CELLS:
        raise InputError(f"{source} has more than {MAX_CELLS:,} cells; save a matrix of that size as .npy.")
    lines = [_Line(*record) for record in records(text, separator, source) if any(record[1])]
    for _, cells in lines:
        while not cells[-1]:
            cells.pop()
    width = len(lines[-1].cells) if lines else 0
    start = next((i for i, line in enumerate(lines) if _is_data(line.cells, width)), None)
    if start is None:
        raise InputError(f"{source} holds no rows of numbers; write one row of the matrix on each line.")
    above = [line.cells for line in lines[:start]]
    header = next((cells for cells in above[::-1] if set(cells) != {"-"}), None)
    notes = [f"{source}: the numbers start on line {lines[start].number}."] * bool(start)
    lines = [line for line in lines[start:] if line.cells != header]
    width = len(lines[0].cells)
    if ragged := next((line for line in lines if len(line.cells) != width), None):
        raise InputError(
            f"{source}, line {ragged.number}: there are {len(ragged.cells)} values between {_NAMES[separator]}, "
            f"but line {lines[0].number} has {width}; give every row the same length, and remove any other text."
        )
    margin = min(next(i for i, cell in enumerate(line.cells) if cell) for line in lines)
    lines = [_Line(number, cells[margin:]) for number, cells in lines]
    title = header[margin] if header and len(header) == width else None
    top, left = _labels(lines, title, source, shape)
    notes += [f"{source}: line {lines[0].number} is taken as a header."] * top
    notes += [f"{source}: the first column is taken as an index."] * left
    return _numbers([_Line(number, cells[left:]) for number, cells in lines[top:]], separator, source), notes


def _separator(text: str, shape: tuple[int, ...] | None) -> str:
    """Judged by the last lines, since a title may hold any mark."""
    ending = [line.strip() for line in text.rstrip().rsplit("\n", 50)[-50:] if re.search(r"\d", line)]
    last = re.sub(r'"[^"]*"', "0", ending[-1] if ending else "")
    if re.search(r",\s", last) and ";" not in last:
        return ","
    for mark in "\t;|":
        if mark in last:
            return mark
    words = last.split()
    if len(words) > 1 and all(_NUMERIC.fullmatch(word) and word.count(",") < 2 for word in words[1:]):
        return " "
    # One column with decimal commas looks like two columns of whole numbers.
    if shape and shape[1:] in ((), (1,)) and re.fullmatch(r"[+-]?\d+,\d+(?:[eE][+-]?\d+)?", last):
        values = [line for line in ending if _NUMERIC.fullmatch(line)]
        counted = all(
            line.startswith(f"{shape[0] - i},") for i, line in enumerate(values[::-1][: shape[0]], 1)
        )
        if len(values) > 1 and not counted:
            return ";"
    return (
        ","
        if "," in last or not any("," in line for line in ending[-5:] if _NUMERIC.fullmatch(line))
        else ";"
    )


def _is_data(cells: list[str], width: int) -> bool:
    """A first row with a typing error in it is data, so that it is reported and not passed over."""
    filled = [cell for cell in cells if cell]
    if _NUMERIC.fullmatch(filled[0]):
        return len(cells) == width or len(filled) == 1 or any(map(_NUMERIC.fullmatch, filled[1:]))
    if len(cells) != width or set(filled) == {"-"}:
        return False
    return any(map(_NUMERIC.fullmatch, filled)) or all(map(_STARTS_AS_NUMBER.match, filled))


def _labels(
    lines: list[_Line], title: str | None, source: str, shape: tuple[int, ...] | None
) -> tuple[bool, bool]:
    """Whether the first row and the first column label the matrix. `title` is the header of that column."""
    first, column = lines[0].cells, [line.cells[0] for line in lines]
    height, width = len(column), len(first)
    cornered = min(height, width) > 1 and _INDEX_TITLE.fullmatch(first[0]) and _counts(first[1:])
    if cornered and (first[0] or _counts(column[1:]) or not any(map(_NUMERIC.fullmatch, column[1:]))):
        return True, True
    named = not any(not cell or _NUMERIC.fullmatch(cell) or _STARTS_AS_NUMBER.match(cell) for cell in column)
    left = width > 1 and (named or (title is not None and bool(_INDEX_TITLE.fullmatch(title))))
    may_top = height > 1 and title is None and _counts(first[left:])
    may_left = width > 1 and not left and _counts(column)
    if shape:
        shapes = [shape] if len(shape) == 2 else [(1, *shape), (*shape, 1)]
        readings = [(False, left), *[(True, left)] * may_top, *[(False, True)] * may_left]
        return next((it for it in readings if (height - it[0], width - it[1]) in shapes), readings[0])

    def is_label(what: str, labels: list[str], others: list[str]) -> bool:
        unlike = not any(cell.lstrip("+-").isdigit() for cell in others)
        from_zero = labels[0] == "0" and len(labels) > 2
        if unlike != from_zero and len(labels) > 1:
            raise InputError(
                f"{source}: {what} counts {', '.join(labels[:3])}{', …' * (len(labels) > 3)}, so it may be "
                "labels or part of the matrix; give the shape (M N K) to settle it."
            )
        return unlike and from_zero

    if may_top and is_label(
        f"line {lines[0].number}", first[left:], lines[1].cells[left:] + column[1:] * (not left)
    ):
        return True, left
    return False, left or (
        may_left and is_label("the first column", column, [line.cells[1] for line in lines])
    )


def _counts(cells: list[str]) -> bool:
    return cells[0] in ("0", "1") and all(cell == str(i) for i, cell in enumerate(cells, int(cells[0])))


def _numbers(lines: list[_Line], separator: str, source: str) -> np.ndarray:
    point = _decimal_mark(lines, separator, source)
    group = "." if point == "," else ","
    number = re.compile(
        rf"[+-]?(?:(?:(?:[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|\d+)(?:[{point}]\d*)?|[{point}]\d+)(?:e[+-]?\d+)?"
        "|nan|inf|infinity)",
        re.I | re.A,
    )
    plain = str.maketrans(point, ".", f"{group}' ")
    matrix = np.empty((len(lines), len(lines[0].cells)))
    for row, (line, cells) in zip(matrix, lines, strict=True):
        if not all(map(number.fullmatch, cells)):
            place, cell = next(it for it in enumerate(cells, 1) if not number.fullmatch(it[1]))
            fault = (
                f"{cell[:40]!r} is not a number with {point!r} as its decimal mark" if cell else "it is empty"
            )
            raise InputError(f"{source}, line {line}, value {place}: {fault}; write a number, or nan.")
        row[:] = [float(cell.translate(plain)) for cell in cells]
    return matrix


def _decimal_mark(lines: list[_Line], separator: str, source: str) -> str:
    """From the first value that can be read in only one way."""
    doubtful, bare = None, False
    for number, cells in lines:
        for cell in cells:
            mark = max(".,", key=cell.rfind)
            if mark not in cell:
                bare = True
            elif not _THOUSANDS[mark].fullmatch(cell):
                return mark
            elif cell.count(mark) > 1:
                return "." if mark == "," else ","
            elif not doubtful or mark == ",":
                doubtful = number, cell, mark
    if doubtful and (doubtful[2] == "," or (separator == ";" and bare)):
        number, cell, mark = doubtful
        raise InputError(
            f"{source}, line {number}: {cell} may be {cell.replace(mark, '')} or {cell.replace(mark, '.')}; "
            "save it with no thousands separator and a number of decimals other than three."
        )
    return "."
