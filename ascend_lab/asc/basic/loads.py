"""The loads that bring fractals into L1, L0A and L0B."""

from collections.abc import Sequence
from typing import Any

from ...machine.core import current_core
from ...machine.isa.fill import fill
from ...machine.isa.load_2d import load_2d, load_2d_v2, load_gm_to_l0a, load_with_transpose
from ...machine.isa.load_3d import load_3d
from ..enums import PipeID
from ..tensors import BaseTensor, operand_of
from .load_params import FmatrixMode, InitConstValueParams, LoadData2DParams, LoadData2DParamsV2
from .sync import pipe_barrier

__all__ = [
    "asc_copy_gm2l0a",
    "asc_copy_gm2l0a_sync",
    "init_const_value",
    "load_data",
    "load_data_with_transpose",
    "set_fmatrix",
]

_BLOCK = (
    "l1_h",
    "l1_w",
    "channel_size",
    "k_extension",
    "m_extension",
    "k_start_pt",
    "m_start_pt",
    "en_transpose",
)


def _fields(params: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(params).items() if name not in ("sid", "addr_mode")}


def load_data(dst: BaseTensor, src: BaseTensor, params: Any) -> None:
    """Move fractals into L0A or L0B."""
    core = current_core()
    operands = core.arch, operand_of(dst, "load_data's destination"), operand_of(src, "load_data's source")
    if isinstance(params, LoadData2DParams):
        core.issue(load_2d(*operands, **_fields(params)))
    elif isinstance(params, LoadData2DParamsV2):
        core.issue(load_2d_v2(*operands, **_fields(params)))
    else:
        core.issue(load_3d(*operands, **{name: getattr(params, name) for name in _BLOCK}))


def load_data_with_transpose(dst: BaseTensor, src: BaseTensor, params: Any) -> None:
    """Move squares of fractals from L1 into L0A or L0B, flipping each."""
    core = current_core()
    target, source = operand_of(dst, "the destination"), operand_of(src, "the source")
    core.issue(load_with_transpose(core.arch, target, source, **_fields(params)))


def init_const_value(dst: BaseTensor, init_const_value_params: InitConstValueParams) -> None:
    """Fill blocks of L1, L0A or L0B with one value."""
    core = current_core()
    core.issue(fill(core.arch, operand_of(dst, "the destination"), **vars(init_const_value_params)))


def set_fmatrix(l1_h: int, l1_w: int, pad_list: Sequence[int], fmatrix_mode: FmatrixMode) -> None:
    """Describe the image of later 3D loads. A LoadData3DParamsV2 carries its own."""
    current_core()


def asc_copy_gm2l0a(
    dst: BaseTensor, src: BaseTensor, base_idx: int, repeat: int, src_stride: int, dst_gap: int
) -> None:
    """Repeat r copies GM fractal `base_idx + r × src_stride` to L0A fractal `r × (dst_gap + 1)`."""
    core = current_core()
    target, source = operand_of(dst, "the destination"), operand_of(src, "the source")
    core.issue(
        load_gm_to_l0a(
            core.arch,
            target,
            source,
            base_idx=base_idx,
            repeat=repeat,
            src_stride=src_stride,
            dst_gap=dst_gap,
        )
    )


def asc_copy_gm2l0a_sync(
    dst: BaseTensor, src: BaseTensor, base_idx: int, repeat: int, src_stride: int, dst_gap: int
) -> None:
    """`asc_copy_gm2l0a`, and then a wait for every pipe."""
    asc_copy_gm2l0a(dst, src, base_idx, repeat, src_stride, dst_gap)
    pipe_barrier(PipeID.PIPE_ALL)
