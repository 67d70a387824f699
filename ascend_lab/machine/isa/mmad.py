"""Mmad: the cube multiplies L0A by L0B into L0C."""

from dataclasses import dataclass

import numpy as np

from ...hardware import Architecture, DType
from ...hardware.costs import mmad_cycles
from ...hardware.pipes import CoreKind, Pipe
from ...hardware.units import BLOCK_BYTES, FRACTAL_BYTES, FRACTAL_LINES, ceil_div, round_up
from ..findings import Note
from ..instruction import Bytes, Instruction, builder
from ..regions import Operand, Region
from .bias_table import BIAS_ALIGNMENT
from .checks import U12, check_aligned, check_dtype, check_feature, check_memory, check_range
from .fractals import Grid

C_LINE_BYTES = 64
C_FRACTAL_BYTES = FRACTAL_LINES * C_LINE_BYTES
SETTLING_FRACTALS = 10
"""From this many fractals of C on, the next Mmad needs no barrier."""

_EXACT_INT8_K = 1024  # float32 holds sums of this many 8-bit products exactly
_FP8 = ("float8_e4m3fn", "float8_e5m2")
_INT32 = np.iinfo(np.int32)


@dataclass(eq=False, repr=False, kw_only=True)
class Mmad(Instruction):
    """`a` is M × K and `b` is N × K, both as 32 B lines; `c` is [column of fractals, row] of 16 values."""

    a: Region
    b: Region
    c: Region
    bias: Region | None
    a_dtype: DType
    b_dtype: DType
    k: int
    accumulates: bool

    def apply(self, data: Bytes) -> None:
        a = self.a_dtype.widen(self._rows(self.a, data, self.c.shape[1]))[:, : self.k]
        b = self.b_dtype.widen(self._rows(self.b, data, self.c.shape[0] * FRACTAL_LINES))[:, : self.k]
        kind = self.a_dtype.accumulator
        c = self.c.values(data[self.c.space], kind)
        start = c if self.accumulates else None
        if self.bias is not None:
            start = self.bias.values(data[self.bias.space], kind)
        if kind.is_int():
            product = a @ b.T if self.k <= _EXACT_INT8_K else a.astype(np.float64) @ b.T
            total = _in_fractal_order(product.astype(np.int32))
            # Integers on the cube saturate.
            c[...] = (
                total if start is None else np.add(total, start, dtype=np.int64).clip(_INT32.min, _INT32.max)
            )
        elif start is None:
            c[...] = _in_fractal_order(a @ b.T)
        else:
            np.add(start, _in_fractal_order(a @ b.T), out=c)

    def spread(self, marks: Bytes) -> Note | None:
        strips, rows = self.c.shape
        a, stale_a = self._row_marks(self._rows(self.a, marks, rows), self.a_dtype)
        b, stale_b = self._row_marks(self._rows(self.b, marks, strips * FRACTAL_LINES), self.b_dtype)
        result = np.maximum(a[:, None], b.repeat(4).reshape(strips, 1, C_LINE_BYTES))
        start = self.c if self.accumulates else self.bias
        if start is not None:
            np.maximum(result, start.bytes(marks[start.space]), out=result)
        self.c.bytes(marks[self.c.space])[...] = result
        if not (stale_a or stale_b):
            return None
        return Note(
            "uninitialised",
            f"the padding past k = {self.k} in the last fractal of {'A' if stale_a else 'B'} was never written",
            "The vendor's manual says that Mmad ignores it, and so do we, but a real card has been reported "
            "to multiply it in. Fill it with zeros (init_const_value) before loading.",
            "warning",
        )

    def _row_marks(self, lines: np.ndarray, kind: DType) -> tuple[np.ndarray, bool]:
        """Each row's highest mark, and whether some sound row has marked padding."""
        valid = kind.nbytes(self.k)
        rows = lines[:, :valid].max(axis=1)
        return rows, bool(lines[rows == 0, valid:].any())

    @staticmethod
    def _rows(region: Region, plane: Bytes, count: int) -> np.ndarray:
        return np.ascontiguousarray(region.pieces(plane[region.space])).view(np.uint8).reshape(count, -1)


def _in_fractal_order(product: np.ndarray) -> np.ndarray:
    """A row-major product as [column of fractals, row, 16]. Moving whole lines beats a strided add."""
    lines = np.ascontiguousarray(product.view(f"V{C_LINE_BYTES}").T)
    return lines.view(product.dtype).reshape(*lines.shape, FRACTAL_LINES)


@builder
def mmad(
    arch: Architecture,
    dst: Operand,
    fm: Operand,
    filter: Operand,
    bias: Operand | None = None,
    *,
    m: int,
    n: int,
    k: int,
    cmatrix_init_val: bool = True,
    k_direction_align: bool = False,
    disable_gemv: bool = False,
) -> Instruction:
    """C = A × B, plus the bias if one is given, or else plus C unless `cmatrix_init_val`."""
    api = "Mmad"
    _check_operands(api, arch, dst, fm, filter, bias)
    check_range(api, 0, U12, m=m, n=n, k=k)
    if k_direction_align:
        check_feature(arch, "k_direction_align", "Mmad's k_direction_align", "Leave it False here.")
    if disable_gemv:
        check_feature(arch, "gemv_switch", "Mmad's disable_gemv", "To read A as fractals, pass m = 16.")
    if not (m and n and k):
        return Instruction(name=api, pipe=Pipe.M, runs_on=CoreKind.AIC)

    strips, padded_m = ceil_div(n, FRACTAL_LINES), round_up(m, FRACTAL_LINES)
    if m == 1 and not disable_gemv:
        rows, a = 1, fm.region(BLOCK_BYTES, (ceil_div(k, fm.dtype.c0), BLOCK_BYTES))
    else:
        stored_k = round_up(k, FRACTAL_LINES) if k_direction_align else k
        rows, a = padded_m, Grid.of(arch.l0a_layout, fm, m, stored_k).lines(m, k)
    b = Grid.of("zN", filter, n, k).lines(n, k)
    c = dst.region(C_LINE_BYTES, (strips, padded_m * C_LINE_BYTES), (rows, C_LINE_BYTES))
    table = None if bias is None else bias.region(C_LINE_BYTES, (strips, C_LINE_BYTES), (1, 0))
    accumulates = bias is None and not cmatrix_init_val
    start = c if accumulates else table
    return Mmad(
        name=api,
        pipe=Pipe.M,
        runs_on=CoreKind.AIC,
        reads=(a, b) if start is None else (a, b, start),
        writes=(c,),
        cycles=mmad_cycles(arch, m, n, k, fm.dtype.name),
        settles=padded_m // FRACTAL_LINES * strips >= SETTLING_FRACTALS,
        a=a,
        b=b,
        c=c,
        bias=table,
        a_dtype=fm.dtype,
        b_dtype=filter.dtype,
        k=k,
        accumulates=accumulates,
    )


def _check_operands(
    api: str, arch: Architecture, dst: Operand, a: Operand, b: Operand, bias: Operand | None
) -> None:
    places = [
        ("A", a, "L0A", FRACTAL_BYTES),
        ("B", b, "L0B", FRACTAL_BYTES),
        ("C", dst, "L0C", C_FRACTAL_BYTES),
    ]
    if bias is not None:
        places.append(("bias", bias, "BT", BIAS_ALIGNMENT))
    for role, operand, memory, alignment in places:
        check_memory(api, role, operand, memory)
        check_aligned(api, role, operand, alignment)
    check_dtype(api, "A", a.dtype, arch.cube_inputs)
    check_dtype(api, "B", b.dtype, _FP8 if a.dtype.name in _FP8 else [a.dtype.name])
    for role, operand, *_ in places[2:]:
        check_dtype(api, role, operand.dtype, [a.dtype.accumulator.name])
