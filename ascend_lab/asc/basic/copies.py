"""`data_copy`, in its several forms."""

from dataclasses import dataclass
from typing import Any

from ...hardware.units import BLOCK_BYTES
from ...machine.core import Core, current_core
from ...machine.findings import Fault, Note
from ...machine.isa.bias_table import copy_bias
from ...machine.isa.block_copy import copy_blocks
from ...machine.isa.fixpipe_buffer import block_bytes, copy_quant_parameters
from ...machine.isa.nd2nz import nd2nz
from ...machine.regions import Operand
from ..tensors import BaseTensor, operand_of, whole_number
from .atomics import AtomicMode
from .cube_output import DataCopyCO12DstParams, copy_from_l0c

__all__ = ["DataCopyParams", "Nd2NzParams", "data_copy"]


@dataclass
class DataCopyParams:
    """`block_count` runs of `block_len` 32 B blocks. Each stride is the gap after a run, in blocks."""

    block_count: int = 1
    block_len: int = 0
    src_stride: int = 0
    dst_stride: int = 0


@dataclass
class Nd2NzParams:
    """`nd_num` matrices of `n_value` rows and `d_value` columns, from rows of `src_d_value` elements.

    Row r, line c lands on 32 B line `c × dst_nz_c0_stride + r × dst_nz_n_stride`.
    """

    nd_num: int
    n_value: int
    d_value: int
    src_nd_matrix_stride: int
    src_d_value: int
    dst_nz_c0_stride: int
    dst_nz_n_stride: int
    dst_nz_matrix_stride: int


def data_copy(
    dst: BaseTensor,
    src: BaseTensor,
    count: Any = None,
    *,
    repeat_params: DataCopyParams | None = None,
    intri_params: Any = None,
) -> None:
    """Copy a count of elements, rounded down to 32 B; or by `DataCopyParams`; or by `Nd2NzParams`."""
    core = current_core()
    target, source = operand_of(dst, "data_copy's destination"), operand_of(src, "data_copy's source")
    given = [value for value in (count, repeat_params, intri_params) if value is not None]
    if len(given) != 1:
        raise Fault(
            "bad-parameter",
            "data_copy needs to know how much to copy",
            "Pass one count or one params object.",
        )
    params = given[0]
    if isinstance(params, Nd2NzParams):
        core.issue(nd2nz(target, source, **vars(params)))
        return
    if isinstance(params, DataCopyCO12DstParams):
        copy_from_l0c(core, target, source, params)
        return
    if not isinstance(params, DataCopyParams):
        params = _whole_blocks(core, target, source, whole_number("data_copy's count", params))
    if target.memory == "BT":
        core.issue(copy_bias(core.arch, target, source, **vars(params)))
    elif target.memory == "FB":
        core.issue(copy_quant_parameters(core.arch, target, source, **vars(params)))
    else:
        core.issue(
            copy_blocks(core.arch, target, source, **vars(params), atomic=core.state(AtomicMode).operation)
        )


def _whole_blocks(core: Core, dst: Operand, src: Operand, count: int) -> DataCopyParams:
    size = src.dtype.nbytes(count)
    blocks, lost = divmod(size, BLOCK_BYTES)
    if lost and count > 0:
        core.report(
            Note(
                "misaligned",
                f"data_copy is asked for {count} {src.dtype} elements, {size} B, and moves only {size - lost} B",
                f"It moves whole 32 B blocks and rounds down, silently. Use a multiple of {src.dtype.c0} "
                "elements, or data_copy_pad.",
                "warning",
            )
        )
    if dst.memory == "BT":
        blocks = -(-blocks // 2) * 2 * BLOCK_BYTES // core.arch.bias_block_bytes
    if dst.memory == "FB":
        blocks = -(-blocks * BLOCK_BYTES // block_bytes(core.arch))
    return DataCopyParams(block_len=blocks)
