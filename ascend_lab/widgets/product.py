"""The three ways in which a learner names a product: by its sizes, by a `Problem`, or by its matrices."""

from typing import Any

import numpy as np

from .. import hardware
from ..errors import InputError
from ..tiling import Problem

Operands = tuple[Any, Any, Any]

_DEFAULT_SIZES = (1024, 1024, 512)


def read_product(
    sizes: tuple[Any, Any, Any], operands: Operands, dtype: Any, **flags: Any
) -> tuple[Problem, Operands | None]:
    """The problem, and (a, b, bias) if the learner brought them. `flags` are `Problem`'s."""
    a, b, bias = operands
    if a is not None and b is not None:
        if any(size is not None for size in sizes):
            raise InputError("Give either M, N and K or the matrices a and b, whose shapes say them.")
        return _own_product(a, b, bias, dtype, **flags)
    if a is not None or b is not None or np.ndim(sizes[0]) or np.ndim(bias):
        raise InputError("Pass your own matrices by name, and both of them: a=..., b=....")
    if isinstance(sizes[0], Problem):
        if any(
            other is not None and other is not False for other in (*sizes[1:], dtype, bias, *flags.values())
        ):
            raise InputError("A Problem already says the sizes, dtypes, bias and transposes; leave them out.")
        return sizes[0], None
    m, n, k = (usual if size is None else size for size, usual in zip(sizes, _DEFAULT_SIZES, strict=True))
    return Problem(m, n, k, "float16" if dtype is None else dtype, bias=bias, **flags), None


def _own_product(a: Any, b: Any, bias: Any, dtype: Any, **flags: Any) -> tuple[Problem, Operands]:
    a, b = np.asarray(a), np.asarray(b)
    if dtype is not None:
        a, b = (matrix.astype(hardware.dtype(dtype).numpy) for matrix in (a, b))
    if a.ndim != 2 or b.ndim != 2:
        raise InputError(f"a and b must be matrices, but their shapes are {a.shape} and {b.shape}.")
    m, k = a.shape[::-1] if flags["transpose_a"] else a.shape
    rows, n = b.shape[::-1] if flags["transpose_b"] else b.shape
    if k != rows:
        raise InputError(f"A has K = {k} and B has K = {rows}; they must agree.")
    bias = None if bias is False else bias
    return Problem(m, n, k, a.dtype, bias=bias is not None, **flags), (a, b, bias)
