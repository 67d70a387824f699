"""The compile-time description of a Matmul: its operands' types and its template."""

from dataclasses import dataclass
from typing import Any

from ...errors import InputError
from ...hardware import DType, dtypes
from ..enums import CubeFormat, IterateOrder, TPosition


@dataclass(frozen=True)
class MatmulType:
    """Where one operand lies, in which format and dtype, and whether it may be stored transposed."""

    position: TPosition
    format: CubeFormat
    dtype: DType
    is_trans: bool = False
    layout: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "dtype", dtypes.dtype(self.dtype))
        if self.layout:
            raise InputError("Batched Matmul layouts are not emulated; loop over the batch in the kernel.")


# Switches that only trim or tune the vendor's compiled code. They change no result.
_HINTS = frozenset(
    "batch_mode bmm_mode do_mte2_preload en_unit_flag enable_double_cache enable_end enable_get_tensor_c "  # noqa: SIM905
    "enable_init enable_l1_cache_ub enable_quant_vector enable_reuse enable_set_bias enable_set_define_data "
    "enable_set_org_shape enable_set_tail enable_ub_reuse enable_kdim_reorder_load en_vec_nd2nz is_bias_batch "
    "is_msg_reuse is_vec_nd2_nz iterate_mode shared_co1_buffer_size".split()
)


class MatmulConfig:
    """The template. Norm loads one base block per transfer; MDL (`do_multi_data_load`) loads a whole step.

    `intrinsics_check` lets rows be longer than 65,535 elements. `iterate_order` overrides the tiling's.
    """

    def __init__(
        self,
        do_norm: bool = True,
        do_basic_block: bool = False,
        do_multi_data_load: bool = False,
        *,
        intrinsics_check: bool = False,
        iterate_order: IterateOrder = IterateOrder.UNDEF,
        **others: Any,
    ) -> None:
        others["do_basic_block"] = do_basic_block
        if refused := sorted(name for name, value in others.items() if value and name not in _HINTS):
            raise InputError(
                f"MatmulConfig's {refused[0]} is not emulated; only the Norm and MDL templates are."
            )
        self.do_multi_data_load = do_multi_data_load
        self.do_norm = do_norm and not do_multi_data_load
        self.intrinsics_check = intrinsics_check
        self.iterate_order = iterate_order


def get_normal_config(
    intrinsics_limit: bool = False, *, iterate_order: IterateOrder = IterateOrder.UNDEF, **others: Any
) -> MatmulConfig:
    """The Norm template, which is the default."""
    return MatmulConfig(intrinsics_check=intrinsics_limit, iterate_order=iterate_order, **others)


def get_mdl_config(intrinsics_limit: bool = False, **others: Any) -> MatmulConfig:
    """The MDL template."""
    return MatmulConfig(False, False, True, intrinsics_check=intrinsics_limit, **others)
