"""The library's softmax, normalisation and quantisation."""

from dataclasses import dataclass
from math import prod

from ...hardware.dtypes import float32, int32
from ...machine.findings import Fault
from ...machine.isa.vector import routines
from ..basic.cube_fields import integer_fields
from ..basic.vector.issuing import integers, issue, operands
from ..structs import Field, Struct
from ..tensors import LocalTensor
from .maths import extent, real_number

__all__ = ["QuantConfig", "RmsNormTiling", "SoftmaxConfig", "SoftmaxTiling", "quant", "rmsnorm", "softmax"]

_INT = Field(int32, 0)


class SoftmaxTiling(Struct):
    """Only `src_m` and `src_k` matter here, and only for a source with no ShapeInfo."""

    src_m = src_k = src_size = out_max_m = out_max_k = out_max_size = split_m = split_k = split_size = _INT
    reduce_m = reduce_k = reduce_size = range_m = tail_m = tail_split_size = tail_reduce_size = _INT


class RmsNormTiling(Struct):
    """Only the shape matters here: `b_length`, `s_length`, `h_length` and `original_h_length`."""

    b_length = s_length = h_length = original_h_length = _INT
    reciprocal_of_h_length = Field(float32, 0.0)
    main_bsh_length = main_bs_length = main_bs_length_align = loop_round = _INT
    input_tail_pos = tail_bsh_length = tail_bs_length = _INT


@dataclass
class SoftmaxConfig:
    """With both sizes set, they give the source's shape before padding."""

    is_check_tiling: bool = True
    ori_src_m: int = 0
    ori_src_k: int = 0


@dataclass
class QuantConfig:
    """With `calc_count` and `work_local_size` both set, `calc_count` replaces the call's count."""

    calc_count: int = 0
    offset_count: int = 0
    scale_count: int = 0
    work_local_size: int = 0


def _check_tiling(api: str, tiling: object, kind: type) -> None:
    if not isinstance(tiling, kind):
        raise Fault(
            "bad-parameter", f"{api}'s tiling is a {type(tiling).__name__}", f"Pass a {kind.__name__}."
        )


def softmax(
    dst: LocalTensor,
    sum: LocalTensor,
    max: LocalTensor,
    src: LocalTensor,
    tiling: SoftmaxTiling,
    temp_buffer: LocalTensor | None = None,
    reuse_source: bool = False,
    basic_block: bool = False,
    data_format_nz: bool = False,
    config: SoftmaxConfig | None = None,
) -> None:
    """Along the last axis of the source's ShapeInfo. `sum` and `max` get one 32 B block per row."""
    tensors = operands("softmax", dst=dst, sum=sum, max=max, src=src)
    _check_tiling("softmax", tiling, SoftmaxTiling)
    if data_format_nz:
        raise Fault("unsupported", "softmax of NZ data is not emulated by Ascend Lab", "Use the ND format.")
    info, fixed = src.get_shape_info(), integer_fields("softmax", config or SoftmaxConfig(), SoftmaxConfig)
    shape, original = (
        tuple(info._shape) or (vars(tiling)["src_m"], vars(tiling)["src_k"]),
        tuple(info._original),
    )
    if fixed["ori_src_m"] and fixed["ori_src_k"]:
        original = fixed["ori_src_m"], fixed["ori_src_k"]
        shape = original[0], original[1] + -original[1] % src.dtype.c0
    if not prod(shape):
        raise Fault(
            "bad-parameter",
            "softmax does not know its source's shape",
            "Call src.set_shape_info first, or set the tiling's src_m and src_k.",
        )
    issue(
        routines.softmax,
        *tensors,
        basic_block=bool(basic_block),
        work=extent(src, 0, temp_buffer)["work"],
        **integers(rows=prod(shape[:-1]), width=shape[-1], valid=(original or shape)[-1]),
    )


def rmsnorm(
    dst: LocalTensor,
    src: LocalTensor,
    gamma: LocalTensor,
    epsilon: float,
    tiling: RmsNormTiling,
    temp_buffer: LocalTensor | None = None,
    basic_block: bool = False,
) -> None:
    """Divides each row by the root of its mean square plus epsilon, and multiplies it by gamma."""
    tensors = operands("rmsnorm", dst=dst, src=src, gamma=gamma)
    _check_tiling("rmsnorm", tiling, RmsNormTiling)
    sizes = vars(tiling)
    issue(
        routines.rmsnorm,
        *tensors,
        epsilon=real_number("epsilon", epsilon),
        basic_block=bool(basic_block),
        work=extent(src, 0, temp_buffer)["work"],
        **integers(
            rows=sizes["b_length"] * sizes["s_length"],
            width=sizes["h_length"],
            valid=sizes["original_h_length"] or sizes["h_length"],
        ),
    )


def quant(
    dst: LocalTensor,
    src: LocalTensor,
    scale: float,
    offset: float,
    count: int | None = None,
    temp_buffer: LocalTensor | None = None,
    reuse_source: bool = False,
    config: QuantConfig | None = None,
) -> None:
    """Rounds `src * scale + offset` to int8."""
    tensors, fixed = (
        operands("quant", dst=dst, src=src),
        integer_fields("quant", config or QuantConfig(), QuantConfig),
    )
    if fixed["calc_count"] and fixed["work_local_size"]:
        count = fixed["calc_count"]
    numbers = {"scale": real_number("scale", scale), "offset": real_number("offset", offset)}
    issue(routines.quant, *tensors, **numbers, **extent(src, count, temp_buffer))
