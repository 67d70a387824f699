"""The 2D loads, which move whole fractals from L1 into L0A and L0B."""

from collections.abc import Sequence

from ...hardware import Architecture
from ...hardware.costs import move_cycles
from ...hardware.pipes import CoreKind, Pipe
from ...hardware.units import BLOCK_BYTES, FRACTAL_BYTES, FRACTAL_LINES
from ..findings import Fault
from ..instruction import Move, builder
from ..regions import Operand, Region
from .checks import (
    U8,
    U16,
    check_aligned,
    check_feature,
    check_memory,
    check_multiple,
    check_range,
    check_same_dtype,
)
from .fractals import Grid, plain, square_side, transposed


def check_l1_to_l0(api: str, dst: Operand, src: Operand) -> None:
    check_memory(api, "source", src, "L1")
    check_memory(api, "destination", dst, "L0A", "L0B")
    check_same_dtype(api, dst, src)
    check_aligned(api, "source", src, BLOCK_BYTES)
    check_aligned(api, "destination", dst, FRACTAL_BYTES)


def l0_load(arch: Architecture, api: str, copies: Sequence[tuple[Region, Region]], path: str) -> Move:
    cycles = move_cycles(arch, path, sum(target.nbytes for target, _ in copies))
    return Move(name=api, pipe=Pipe.MTE1, runs_on=CoreKind.AIC, copies=copies, cycles=cycles)


def path_to(dst: Operand) -> str:
    return f"l1_to_{dst.memory.lower()}"


@builder
def load_2d(
    arch: Architecture,
    dst: Operand,
    src: Operand,
    *,
    start_index: int = 0,
    repeat_times: int = 1,
    src_stride: int = 0,
    dst_gap: int = 0,
    if_transpose: bool = False,
) -> Move:
    """Repeat r copies source fractal `start_index + r × src_stride` to fractal `r × (dst_gap + 1)`."""
    api = "LoadData"
    check_l1_to_l0(api, dst, src)
    check_range(api, 0, U8, repeat_times=repeat_times)
    check_range(api, 0, U16, start_index=start_index, src_stride=src_stride, dst_gap=dst_gap)
    if if_transpose and src.dtype.bits != 16:
        raise Fault(
            "bad-parameter",
            f"LoadData cannot transpose {src.dtype} with if_transpose",
            "Only a 16-bit fractal is square. Use load_data_with_transpose for other types.",
        )
    step = (dst_gap + 1 if arch.has("load_2d_dst_gap") else 1) * FRACTAL_BYTES
    source = Grid(src.at(start_index * FRACTAL_BYTES), src_stride * FRACTAL_BYTES, 0)
    rows, cols = repeat_times * FRACTAL_LINES, src.dtype.c0
    if if_transpose:
        copy = transposed(Grid(dst, 0, step), source, rows, cols)
    else:
        copy = plain(Grid(dst, step, 0), source, rows, cols)
    return l0_load(arch, api, [copy] if repeat_times else [], path_to(dst))


@builder
def load_2d_v2(
    arch: Architecture,
    dst: Operand,
    src: Operand,
    *,
    m_start_position: int = 0,
    k_start_position: int = 0,
    m_step: int,
    k_step: int,
    src_stride: int,
    dst_stride: int,
    if_transpose: bool = False,
) -> Move:
    """Takes `m_step × k_step` fractals of a zN matrix, transposes the whole if asked, and writes it as zN."""
    api = "LoadData"
    check_feature(arch, "load_2d_v2", "LoadData with LoadData2DParamsV2", "Use LoadData2DParams here.")
    check_l1_to_l0(api, dst, src)
    check_range(api, 0, U8, m_step=m_step, k_step=k_step)
    check_range(api, 0, U16, m_start_position=m_start_position, k_start_position=k_start_position)
    check_range(api, 0, U16, src_stride=src_stride, dst_stride=dst_stride)
    kind = src.dtype
    if if_transpose:
        reason = f"{kind} is transposed in squares of {square_side(kind)} × {square_side(kind)}."
        check_multiple(api, square_side(kind) // FRACTAL_LINES, reason, m_step=m_step)
        check_multiple(api, square_side(kind) // kind.c0, reason, k_step=k_step)
    start = (k_start_position * src_stride + m_start_position) * FRACTAL_BYTES
    copy = (transposed if if_transpose else plain)(
        Grid(dst, FRACTAL_BYTES, dst_stride * FRACTAL_BYTES),
        Grid(src.at(start), FRACTAL_BYTES, src_stride * FRACTAL_BYTES),
        m_step * FRACTAL_LINES,
        k_step * kind.c0,
    )
    return l0_load(arch, api, [copy] if m_step and k_step else [], path_to(dst))


@builder
def load_with_transpose(
    arch: Architecture,
    dst: Operand,
    src: Operand,
    *,
    start_index: int = 0,
    repeat_times: int = 1,
    src_stride: int = 0,
    dst_gap: int = 0,
    dst_frac_gap: int = 0,
) -> Move:
    """Flips squares of consecutive fractals. `start_index` and `src_stride` count squares."""
    api = "LoadDataWithTranspose"
    check_l1_to_l0(api, dst, src)
    if dst.memory == "L0A":
        check_feature(arch, "transpose_to_l0a", f"{api} into L0A", "Use load_data with LoadData2DParamsV2.")
    check_range(api, 0, U8, repeat_times=repeat_times)
    check_range(
        api,
        0,
        U16,
        start_index=start_index,
        src_stride=src_stride,
        dst_gap=dst_gap,
        dst_frac_gap=dst_frac_gap,
    )
    side = square_side(src.dtype)
    square = src.dtype.nbytes(side * side)
    gap = (dst_frac_gap + 1) * FRACTAL_BYTES
    one = transposed(
        Grid(dst, gap, gap), Grid(src.at(start_index * square), FRACTAL_BYTES, FRACTAL_BYTES), side, side
    )
    copy = (
        one[0].repeated(repeat_times, (dst_gap + 1) * FRACTAL_BYTES),
        one[1].repeated(repeat_times, src_stride * square),
    )
    path = path_to(dst) + "_with_transpose" * (dst.memory == "L0B")
    return l0_load(arch, api, [copy] if repeat_times else [], path)


@builder
def load_gm_to_l0a(
    arch: Architecture,
    dst: Operand,
    src: Operand,
    *,
    base_idx: int,
    repeat: int,
    src_stride: int,
    dst_gap: int,
) -> Move:
    api = "asc_copy_gm2l0a"
    check_feature(arch, "gm_to_l0", api, "Copy to L1 with data_copy, then to L0A with load_data.")
    check_memory(api, "source", src, "GM")
    check_memory(api, "destination", dst, "L0A")
    check_range(api, 1, U8, repeat=repeat)
    check_range(api, 0, U16, base_idx=base_idx, src_stride=src_stride, dst_gap=dst_gap)
    target = dst.region(FRACTAL_BYTES, (repeat, (dst_gap + 1) * FRACTAL_BYTES))
    source = src.region(FRACTAL_BYTES, (repeat, src_stride * FRACTAL_BYTES), offset=base_idx * FRACTAL_BYTES)
    return Move(name=api, pipe=Pipe.MTE2, runs_on=CoreKind.AIC, copies=[(target, source)])
