"""The cube's instructions, with pyasc's parameter classes."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from ...machine.core import current_core
from ...machine.isa import fixpipe as fixpipe_isa
from ...machine.isa import mmad as mmad_isa
from ...machine.regions import Operand
from ..enums import CO2Layout, QuantModes
from ..tensors import BaseTensor, LocalTensor, operand_of
from .atomics import AtomicMode

__all__ = ["FixpipeConfig", "FixpipeParamsV220", "MmadParams", "fixpipe", "mmad"]


@dataclass
class MmadParams:
    m: int = 0
    n: int = 0
    k: int = 0
    _: KW_ONLY
    unit_flag: int = 0
    cmatrix_source: bool = False
    cmatrix_init_val: bool = True
    k_direction_align: bool = False
    disable_gemv: bool = False


@dataclass
class FixpipeParamsV220:
    n_size: int
    m_size: int
    src_stride: int
    dst_stride: int
    quant_pre: QuantModes = QuantModes.NoQuant
    deq_scalar: int = 0
    nd_num: int = 1
    src_nd_stride: int = 0
    dst_nd_stride: int = 0
    relu_en: bool = False
    unit_flag: int = 0
    is_channel_split: bool = False


@dataclass(frozen=True)
class FixpipeConfig:
    layout: CO2Layout
    cfg_nz: ClassVar["FixpipeConfig"]
    cfg_row_major: ClassVar["FixpipeConfig"]

    def __call__(self) -> "FixpipeConfig":
        return self


FixpipeConfig.cfg_nz = FixpipeConfig(CO2Layout.NZ)
FixpipeConfig.cfg_row_major = FixpipeConfig(CO2Layout.ROW_MAJOR)


def mmad(
    dst: LocalTensor, fm: LocalTensor, filter: LocalTensor, bias: Any = None, params: Any = None
) -> None:
    """`mmad(dst, fm, filter, params)` or `mmad(dst, fm, filter, bias, params)`."""
    if params is None:
        bias, params = None, bias
    core = current_core()
    c, a, b = (operand_of(tensor, "Each operand of mmad") for tensor in (dst, fm, filter))
    table = None if bias is None else operand_of(bias, "mmad's bias")
    if table is None and params.cmatrix_source and not params.cmatrix_init_val:
        table = Operand("BT", 0, c.dtype)
    fields = {key: value for key, value in vars(params).items() if key not in ("unit_flag", "cmatrix_source")}
    core.issue(mmad_isa.mmad(core.arch, c, a, b, table, **fields))


def fixpipe(
    dst: BaseTensor,
    src: LocalTensor,
    params: FixpipeParamsV220,
    config: FixpipeConfig = FixpipeConfig.cfg_row_major,
) -> None:
    """Carry a result out of L0C."""
    core = current_core()
    fields = {
        k: v for k, v in vars(params).items() if k not in ("unit_flag", "deq_scalar", "is_channel_split")
    }
    fields["quant_pre"] = QuantModes(params.quant_pre).name
    target, source = operand_of(dst, "fixpipe's destination"), operand_of(src, "fixpipe's source")
    atomic = core.state(AtomicMode).operation
    core.issue(
        fixpipe_isa.fixpipe(core.arch, target, source, layout=config.layout.name, atomic=atomic, **fields)
    )
