"""The product that `ascend-lab matmul` is asked for: from its sizes, its files, or both."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..hardware import dtypes
from ..ops.matrix_files import MatrixFile, open_matrix
from ..ops.operands import check_size, product_shape
from ..tiling import Problem


class Loaded(NamedTuple):
    problem: Problem
    operands: tuple[np.ndarray, np.ndarray, np.ndarray | None] | None = None
    """None where they are to be random."""
    card: np.ndarray | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Request:
    """What the command line says of the product."""

    sizes: tuple[int | None, int | None, int | None]
    a: Path | None
    b: Path | None
    bias_file: Path | None
    compare: Path | None
    dtype: str | None
    bias_dtype: str | None
    out_dtype: str | None
    bias: bool
    transpose_a: bool
    transpose_b: bool

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.a, self.b, self.bias_file, self.compare) if path]

    def load(self) -> Loaded:
        sizes = tuple(size for size in self.sizes if size is not None)
        if len(sizes) in (1, 2) or not (sizes or self.paths):
            raise InputError("Give all of M N K, or files that tell them with --a and --b.")
        if self.bias_dtype and not self.bias_file:
            raise InputError("--bias-dtype describes the --bias-file; give that too.")
        if not self.paths:
            return Loaded(self._problem(sizes, self.dtype or "float16", self.out_dtype))
        if not (self.a and self.b):
            raise InputError("A product from files needs both --a and --b.")
        if self.bias and not self.bias_file:
            raise InputError("--bias draws a random bias; with --a and --b, give yours with --bias-file.")

        shapes = self._stored_shapes(*sizes) if sizes else (None, None)
        a, b = open_matrix(self.a, shapes[0]), open_matrix(self.b, shapes[1])
        sizes = sizes or self._told_sizes(a, b)
        m, n, _ = sizes
        bias = open_matrix(self.bias_file, (n,)) if self.bias_file else None
        card = open_matrix(self.compare, (m, n)) if self.compare else None
        told = card.dtype if card and card.dtype not in ("float64", "int64") else None
        problem = self._problem(sizes, self.dtype or _told_dtype(a, b), self.out_dtype or told)

        kind, (shape_a, shape_b) = problem.input_type, self._stored_shapes(*sizes)
        bias_kind = dtypes.dtype(self.bias_dtype or kind.accumulator)
        notes = [note for file in (a, b, bias, card) if file for note in file.notes]
        if card and card.stored.shape == (n, m) != (m, n):
            notes.append(f"{card.name} is {n} × {m}; its elements are read in order as {m} × {n}.")
            card = replace(card, stored=card.stored.reshape(-1))
        return Loaded(
            problem,
            (
                _values(a, shape_a, kind, "--dtype, --transpose-a"),
                _values(b, shape_b, kind, "--dtype, --transpose-b"),
                _values(bias, (n,), bias_kind, "--bias-dtype") if bias else None,
            ),
            _values(card, (m, n), problem.output_type, "--out-dtype") if card else None,
            tuple(notes),
        )

    def _problem(self, sizes: tuple[int, ...], dtype: str, out_dtype: str | None) -> Problem:
        m, n, k = sizes
        bias = self.bias or self.bias_file is not None
        problem = Problem(m, n, k, dtype, out_dtype, bias, self.transpose_a, self.transpose_b)
        check_size(problem)
        return problem

    def _stored_shapes(self, m: int, n: int, k: int) -> tuple[tuple[int, int], tuple[int, int]]:
        return (k, m) if self.transpose_a else (m, k), (n, k) if self.transpose_b else (k, n)

    def _told_sizes(self, a: MatrixFile, b: MatrixFile) -> tuple[int, int, int]:
        for file in (a, b):
            if file.stored.ndim != 2:
                raise InputError(f"{file.name} is flat and does not tell its shape; give M N K.")
        return product_shape(a.stored, b.stored, self.transpose_a, self.transpose_b)


def _told_dtype(a: MatrixFile, b: MatrixFile) -> str:
    told = {file.dtype for file in (a, b) if file.dtype}
    if len(told) > 1 or told & {"float64", "int64"}:
        holds = " and ".join(f"{file.name} holds {file.dtype}" for file in (a, b) if file.dtype)
        raise InputError(
            f"{holds}, but the cube needs one type of its own; choose it, as in --dtype float16."
        )
    return told.pop() if told else "float16"


def _values(file: MatrixFile, shape: tuple[int, ...], kind: dtypes.DType, options: str) -> np.ndarray:
    try:
        return file.values(shape, kind)
    except InputError as error:
        raise InputError(f"{error} See {options}.") from None
