"""Number types and scalar values in a kernel."""

from typing import Any, Generic, TypeVar

import numpy as np

from ..hardware import DType, dtypes
from ..hardware.dtypes import (
    bfloat16,
    float4_e1m2,
    float4_e2m1fn,
    float8_e4m3fn,
    float8_e5m2,
    float8_e8m0,
    float16,
    float32,
    float64,
    hifloat8,
    int4,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
)
from ..tiling import Int

__all__ = [
    "ConstExpr",
    "DataType",
    "bfloat16",
    "bool_",
    "ceildiv",
    "double",
    "float4_e1m2",
    "float4_e2m1fn",
    "float8_e4m3fn",
    "float8_e5m2",
    "float8_e8m0",
    "float16",
    "float32",
    "float64",
    "float_",
    "fp4x2_e1m2",
    "fp4x2_e2m1",
    "fp8_e4m3fn",
    "fp8_e5m2",
    "fp8_e8m0",
    "half",
    "hifloat8",
    "int4",
    "int4b",
    "int8",
    "int16",
    "int32",
    "int64",
    "int_",
    "number",
    "range",
    "static_range",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]

half, float_, double, int_, bool_ = float16, float32, float64, int32, int8
# Ascend C's names, less the _t. Sizes and offsets count single values, in the fp4x2 types too.
fp8_e4m3fn, fp8_e5m2, fp8_e8m0 = float8_e4m3fn, float8_e5m2, float8_e8m0
fp4x2_e2m1, fp4x2_e1m2, int4b = float4_e2m1fn, float4_e1m2, int4
static_range = range = range

T = TypeVar("T")


class _DataTypeMeta(type):
    def __call__(cls, name: Any) -> DType:
        return dtypes.dtype(name)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, DType)


class DataType(metaclass=_DataTypeMeta):
    """`DataType("float16")` is `asc.float16`."""


class ConstExpr(Generic[T]):
    """Marks a value that pyasc bakes into the compiled kernel. Here it is simply the value."""

    def __new__(cls, value: T) -> T:  # type: ignore[misc]
        return value

    @staticmethod
    def unwrap(value: T) -> T:
        return value


def ceildiv(lhs: int, rhs: int) -> int:
    """`lhs / rhs`, rounded up."""
    return Int(lhs).ceildiv(rhs)


def number(value: float, dtype: DType) -> float:
    """The value as that type would hold it."""
    return as_scalar(dtype.decode(scalar_bytes(value, dtype))[0], dtype)


def scalar_bytes(value: Any, dtype: DType) -> Any:
    """The bytes of one value. An integer that does not fit wraps around, as a C++ conversion does."""
    if dtype.is_int():
        wrapped = int(value) % (1 << dtype.bits)
        value = wrapped - (1 << dtype.bits) if dtype.is_signed() and wrapped >> (dtype.bits - 1) else wrapped
    return dtype.encode(value)


def as_scalar(value: Any, dtype: DType) -> float:
    return Int(value) if dtype.is_int() else float(dtypes.as_numbers(np.asarray(value)))
