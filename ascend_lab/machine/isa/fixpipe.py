"""Fixpipe: results leave L0C, as rows or as fractals, with ReLU and a cast on the way."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...hardware import Architecture, DType
from ...hardware.costs import fixpipe_cycles
from ...hardware.pipes import CoreKind, Pipe
from ...hardware.units import BLOCK_BYTES, FRACTAL_LINES
from ..findings import Fault
from ..instruction import Bytes, Instruction, builder
from ..regions import Operand, Region
from .atomic import ATOMIC_DTYPES, COMBINE
from .checks import (
    U12,
    U16,
    check_aligned,
    check_dtype,
    check_feature,
    check_memory,
    check_multiple,
    check_range,
)
from .mmad import C_FRACTAL_BYTES, C_LINE_BYTES

_MAX_ND_ROWS = 8192
_MAX_STRIDE = 2**32 - 1

QUANT_MODES = {
    ("float32", "float32"): "NoQuant",
    ("int32", "int32"): "NoQuant",
    ("float32", "float16"): "F322F16",
    ("float32", "bfloat16"): "F322BF16",
}
"""The `quant_pre` that each (source, destination) pair of dtypes needs."""


@dataclass(eq=False, repr=False, kw_only=True)
class Fixpipe(Instruction):
    copies: Sequence[tuple[Region, Region]]
    src_dtype: DType
    dst_dtype: DType
    relu: bool

    def apply(self, data: Bytes) -> None:
        for target, source in self.copies:
            if self.dst_dtype is self.src_dtype and not (self.relu or self.atomic):
                target.pieces(data[target.space])[...] = source.pieces(data[source.space])
                continue
            values = source.values(data[source.space], self.src_dtype)
            if self.relu:
                values = np.maximum(values, 0)
            values = values.astype(self.dst_dtype.numpy)
            held = target.values(data[target.space], self.dst_dtype)
            held[...] = COMBINE[self.atomic](held, values) if self.atomic else values

    def spread(self, marks: Bytes) -> None:
        for target, source in self.copies:
            lines = source.bytes(marks[source.space])
            # Mmad marks all four bytes of a value alike.
            carried = lines[..., ::4].repeat(self.dst_dtype.sizeof(), axis=-1)
            held = target.bytes(marks[target.space])
            held[...] = np.maximum(held, carried) if self.atomic else carried


@builder
def fixpipe(
    arch: Architecture,
    dst: Operand,
    src: Operand,
    *,
    n_size: int,
    m_size: int,
    src_stride: int,
    dst_stride: int,
    layout: str = "ROW_MAJOR",
    quant_pre: str = "NoQuant",
    relu_en: bool = False,
    nd_num: int = 1,
    src_nd_stride: int = 0,
    dst_nd_stride: int = 0,
    atomic: str | None = None,
) -> Fixpipe:
    """`src_stride` counts rows. `dst_stride` counts elements for "ROW_MAJOR", and 32 B for "NZ"."""
    api = "Fixpipe"
    as_rows = layout == "ROW_MAJOR"
    _check_operands(api, arch, dst, src, quant_pre, as_rows)
    check_range(api, 0, U12, n_size=n_size)
    check_range(api, 0, _MAX_ND_ROWS if as_rows else U16, m_size=m_size)
    check_range(api, 0, U16, src_stride=src_stride, nd_num=nd_num, dst_nd_stride=dst_nd_stride)
    check_range(api, 0, 512, src_nd_stride=src_nd_stride)
    check_range(api, 1, _MAX_STRIDE, dst_stride=dst_stride)
    if not as_rows:
        check_multiple(api, FRACTAL_LINES, "NZ output is written in whole fractals.", n_size=n_size)
    atomic = atomic if dst.memory == "GM" else None
    if atomic:
        check_dtype(f"An atomic {api}", "destination", dst.dtype, ATOMIC_DTYPES)

    size = dst.dtype.sizeof()
    line = FRACTAL_LINES * size
    dst_row, dst_strip = (dst_stride * size, line) if as_rows else (line, dst_stride * BLOCK_BYTES)
    src_strip = src_stride * C_LINE_BYTES
    matrices = nd_num if as_rows else 1
    dst_rows = (matrices, dst_nd_stride * size), (m_size, dst_row)
    src_rows = (matrices, src_nd_stride * C_FRACTAL_BYTES), (m_size, C_LINE_BYTES)
    whole, rest = divmod(n_size, FRACTAL_LINES) if m_size and matrices else (0, 0)
    copies = [
        (
            dst.region(width * size, *dst_rows, (strips, dst_strip), offset=first * dst_strip),
            src.region(width * 4, *src_rows, (strips, src_strip), offset=first * src_strip),
        )
        for first, strips, width in ((0, whole, FRACTAL_LINES), (whole, 1, rest))
        if strips and width
    ]
    writes = tuple(target for target, _ in copies)
    elements = matrices * m_size * n_size
    return Fixpipe(
        name=api,
        pipe=Pipe.FIX,
        runs_on=CoreKind.AIC,
        reads=tuple(source for _, source in copies) + (writes if atomic else ()),
        writes=writes,
        cycles=fixpipe_cycles(arch, elements, elements * size),
        atomic=atomic,
        copies=copies,
        src_dtype=src.dtype,
        dst_dtype=dst.dtype,
        relu=relu_en,
    )


def _check_operands(
    api: str, arch: Architecture, dst: Operand, src: Operand, quant_pre: str, as_rows: bool
) -> None:
    check_memory(api, "source", src, "L0C")
    check_memory(api, "destination", dst, "GM", "UB")
    if dst.memory == "UB":
        check_feature(arch, "fixpipe_to_ub", "Fixpipe into UB", "Here a result reaches UB through GM.")
    check_aligned(api, "source", src, C_LINE_BYTES)
    if dst.memory != "GM" or not as_rows:
        check_aligned(api, "destination", dst, BLOCK_BYTES)
    needed = QUANT_MODES.get((src.dtype.name, dst.dtype.name))
    if quant_pre != needed:
        fix = (
            f"Pass quant_pre=QuantModes.{needed}." if needed else "Choose another dtype for the destination."
        )
        raise Fault(
            "bad-parameter",
            f"Fixpipe from {src.dtype} to {dst.dtype} does not go with quant_pre={quant_pre}",
            f"The mode, not the tensor's dtype, decides what the chip writes. {fix}",
        )
