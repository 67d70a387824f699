"""The 3D load with a 1 × 1 filter, which moves a block of a zN matrix in one instruction."""

from ...hardware import Architecture
from ...hardware.units import BLOCK_BYTES, FRACTAL_BYTES, round_up
from ..instruction import Move, builder
from ..regions import Operand
from .checks import U15, U16, check_dtype, check_multiple, check_range
from .fractals import Grid, plain, square_side, transposed
from .load_2d import check_l1_to_l0, l0_load, path_to


@builder
def load_3d(
    arch: Architecture,
    dst: Operand,
    src: Operand,
    *,
    l1_h: int = 1,
    l1_w: int,
    channel_size: int,
    k_extension: int,
    m_extension: int,
    k_start_pt: int = 0,
    m_start_pt: int = 0,
    en_transpose: bool = False,
) -> Move:
    """The source has `l1_h × l1_w` rows of `channel_size`. On the way to L0B the block is always transposed."""
    api = "LoadData"
    check_l1_to_l0(api, dst, src)
    check_range(api, 0, U15, l1_h=l1_h, l1_w=l1_w, m_start_pt=m_start_pt)
    check_range(api, 0, U16, channel_size=channel_size, k_extension=k_extension, m_extension=m_extension)
    check_range(api, 0, U16, k_start_pt=k_start_pt)
    kind = src.dtype
    check_multiple(api, kind.c0, "A block starts at a whole 32 B line.", k_start_pt=k_start_pt)
    strip = l1_h * l1_w * BLOCK_BYTES
    source = Grid(src.at(k_start_pt // kind.c0 * strip + m_start_pt * BLOCK_BYTES), FRACTAL_BYTES, strip)
    layout = arch.l0a_layout if dst.memory == "L0A" else "zN"
    if en_transpose or dst.memory == "L0B":
        check_dtype(api, "transposed source", kind, ("float16", "bfloat16", "float32", "int32", "uint32"))
        target = Grid.of(layout, dst, k_extension, round_up(m_extension, square_side(kind)))
        copy = transposed(target, source, m_extension, k_extension)
    else:
        copy = plain(Grid.of(layout, dst, m_extension, k_extension), source, m_extension, k_extension)
    moves = strip and channel_size and k_extension and m_extension
    return l0_load(arch, api, [copy] if moves else [], path_to(dst))
