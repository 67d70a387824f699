"""The multiples that a problem asks of a tiling's sizes."""

from typing import NamedTuple

from ..hardware import dtypes
from ..hardware.units import FRACTAL_LINES
from .problem import Problem

# Mmad's m, n and k are 12-bit fields.
MAX_BASE = 4095


class FractalAxis(NamedTuple):
    """An axis ("M", "N" or "K") of an NZ matrix, and the length of a fractal along it."""

    matrix: str
    axis: str
    length: int


def base_k_multiple(problem: Problem) -> int:
    """What the rules ask of baseK: whole 32 B lines where both operands have K innermost, else 16."""
    kind = problem.input_type
    if kind is dtypes.float32 or (problem.transpose_b and not problem.transpose_a):
        return kind.c0
    return FRACTAL_LINES


def fractal_axes(problem: Problem) -> list[FractalAxis]:
    """Both axes of each matrix that is stored as NZ."""
    if problem.a_format == problem.b_format == problem.c_format == "ND":
        return []
    c0 = problem.input_type.c0
    stored = (
        ("A", problem.a_format, "KM" if problem.transpose_a else "MK", c0),
        ("B", problem.b_format, "NK" if problem.transpose_b else "KN", c0),
        ("C", problem.c_format, "MN", FRACTAL_LINES),  # L0C's fractals are 16 × 16 in every type.
    )
    return [
        FractalAxis(matrix, axis, length)
        for matrix, form, axes, width in stored
        if form == "NZ"
        for axis, length in zip(axes, (FRACTAL_LINES, width), strict=True)
    ]
