"""`MatmulApiTiling`: setters describe a product, and `get_tiling` hands the description to the planner."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ....errors import AscendLabError, InputError
from ....hardware import DType, dtypes
from ....hardware.units import FRACTAL_LINES, round_up
from ....tiling import Limits, Problem, TCubeTiling, plan
from ....tiling.integers import int32, positive
from ....tiling.limits import ALL_FREE, FREE, Triple, triple
from .enums import (
    CubeFormat,
    DequantType,
    MatrixMadType,
    MatrixTraverse,
    ScheduleType,
    TPosition,
    member,
    number_type,
)
from .platform import PlatformAscendC
from .spelling import CppSpelling

OK, FAILED = 0, -1

_UB_POSITIONS = (TPosition.VECIN, TPosition.VECOUT, TPosition.VECCALC, TPosition.CO2)
_WIDEST_BLOCK = 1024
_ITERATE_ORDERS = {MatrixTraverse.NOSET: FREE, MatrixTraverse.FIRSTM: 0, MatrixTraverse.FIRSTN: 1}


class TilingWarning(UserWarning):
    """A host call returned -1. The text is the reason, which a card would leave in its log."""


@dataclass
class MatmulConfigParams:
    """Kernel options that the tiling must know. `mm_config_type` is 0 for Norm and 1 for MDL."""

    mm_config_type: int = 1
    enable_l1_cache_ub: bool = False
    schedule_type: ScheduleType = ScheduleType.INNER_PRODUCT
    traverse: MatrixTraverse = MatrixTraverse.NOSET
    en_vec_nd2nz: bool = False


class _Matrix(NamedTuple):
    """As on a card, a matrix whose type is never set is float32, ND and in GM."""

    dtype: DType = dtypes.float32
    format: str = "ND"
    in_ub: bool = False
    transposed: bool = False


def not_modelled(what: str, instead: str) -> InputError:
    return InputError(f"Ascend Lab's Matmul tiling does not model {what}; {instead}.")


def _matrix(name: str, pos: Any, form: Any, data_type: Any, transposed: bool = False) -> _Matrix:
    position, layout = member(TPosition, pos), member(CubeFormat, form)
    if position is not TPosition.GM and position not in _UB_POSITIONS:
        raise not_modelled(f"{name} at {position.name}", "keep it in GM or UB")
    if layout not in (CubeFormat.ND, CubeFormat.NZ):
        raise not_modelled(f"{name} in the format {layout.name}", "use ND or NZ")
    return _Matrix(number_type(data_type), layout.name, position in _UB_POSITIONS, bool(transposed))


class MatmulApiTilingBase(CppSpelling):
    """What the tiling classes share. A call returns 0, or -1 with a warning and the reason in `error`."""

    def __init__(self, platform: PlatformAscendC | None = None) -> None:
        if platform is not None and not isinstance(platform, PlatformAscendC):
            raise InputError(
                f"{type(self).__name__} takes host.get_ascendc_platform(), not {platform!r:.60}."
            )
        self.error: str | None = None
        self._chip = (platform or PlatformAscendC()).chip
        self._a = self._b = self._c = _Matrix()
        self._bias_type: DType | None = None
        self._bias = self._split_k = False
        self._shape = self._base = ALL_FREE
        self._original = (FREE, FREE, FREE, FREE)
        self._cores = 1
        self._template = "mdl"
        self._limits = Limits()
        self._dequant: DequantType | None = None
        self._batch_fields: dict[str, int] = {}
        self._planned: TCubeTiling | None = None

    def set_a_type(self, pos: Any, type: Any, data_type: Any, is_trans: bool = False) -> int:
        """Where A lies, its format and dtype, and whether it is stored as K × M. The kernel must agree."""
        self._a = _matrix("A", pos, type, data_type, is_trans)
        return OK

    def set_b_type(self, pos: Any, type: Any, data_type: Any, is_trans: bool = False) -> int:
        """The same for B, which is stored as N × K when transposed."""
        self._b = _matrix("B", pos, type, data_type, is_trans)
        return OK

    def set_c_type(self, pos: Any, type: Any, data_type: Any) -> int:
        self._c = _matrix("C", pos, type, data_type)
        return OK

    def set_bias_type(self, pos: Any, type: Any, data_type: Any) -> int:
        self._bias_type = _matrix("the bias", pos, type, data_type).dtype
        return OK

    def enable_bias(self, is_bias_in: bool = False) -> int:
        self._bias = bool(is_bias_in)
        return OK

    def set_bias(self, is_bias_in: bool = False) -> int:
        """The older name of `enable_bias`."""
        return self.enable_bias(is_bias_in)

    def set_shape(self, m: int, n: int, k: int) -> int:
        """The part to compute. A size of -1 is that of the whole matrix."""
        self._shape = (int32("m", m), int32("n", n), int32("k", k))
        return OK

    def set_org_shape(
        self,
        org_m_in: int,
        org_n_in: int,
        org_k_in: int | None = None,
        org_kb_in: int | None = None,
        *,
        org_ka_in: int | None = None,
    ) -> int:
        """The whole matrices, which give the row strides: (M, N, K), or (M, N, Ka, Kb)."""
        k_a = int32("Ka", org_k_in if org_ka_in is None else org_ka_in)
        k_b = k_a if org_kb_in is None else int32("Kb", org_kb_in)
        self._original = (int32("M", org_m_in), int32("N", org_n_in), k_a, k_b)
        return OK

    def set_fix_split(self, base_m_in: int = FREE, base_n_in: int = FREE, base_k_in: int = FREE) -> int:
        """Fix the base block; -1 leaves a size to the planner. A refused call fixes nothing."""
        m, n, k = int32("baseM", base_m_in), int32("baseN", base_n_in), int32("baseK", base_k_in)
        for name, size, multiple in (
            ("M", m, FRACTAL_LINES),
            ("N", n, FRACTAL_LINES),
            ("K", k, self._a.dtype.c0),
        ):
            if size != FREE and (size < 1 or size % multiple):
                return self._fail(
                    "set_fix_split",
                    f"base{name} must be -1 or a positive multiple of {multiple}, not {size}.",
                )
        self._base = (m, n, k)
        return OK

    def set_split_range(
        self,
        max_base_m: int = FREE,
        max_base_n: int = FREE,
        max_base_k: int = FREE,
        min_base_m: int = FREE,
        min_base_n: int = FREE,
        min_base_k: int = FREE,
    ) -> int:
        """Bound the sizes of the base block that `set_fix_split` leaves free."""
        return self._limit(
            max_base=(max_base_m, max_base_n, max_base_k), min_base=(min_base_m, min_base_n, min_base_k)
        )

    def set_buffer_space(
        self, l1_size: int = FREE, l0_c_size: int = FREE, ub_size: int = FREE, bt_size: int = FREE
    ) -> int:
        """The bytes of L1, L0C, UB and the bias table that the product may take; -1 is the whole buffer."""
        return self._limit(l1_bytes=l1_size, l0c_bytes=l0_c_size, ub_bytes=ub_size, bias_table_bytes=bt_size)

    def set_traverse(self, traverse: Any) -> int:
        """Make `Iterate` move down M first (FIRSTM) or across N first (FIRSTN)."""
        return self._limit(iterate_order=_ITERATE_ORDERS[member(MatrixTraverse, traverse)])

    def set_matmul_config_params(self, *args: Any, **options: Any) -> None:
        """Takes a `MatmulConfigParams`, or its fields. Without this call the tiling is for MDL."""
        params = options.get("config_params", args[0] if args else None)
        if not isinstance(params, MatmulConfigParams):
            params = MatmulConfigParams(*args, **{name.removesuffix("_in"): v for name, v in options.items()})
        if params.mm_config_type not in (0, 1):
            raise InputError(f"mm_config_type is 0 for Norm or 1 for MDL, not {params.mm_config_type!r}.")
        if member(ScheduleType, params.schedule_type) is not ScheduleType.INNER_PRODUCT:
            raise not_modelled("the outer-product schedule", "use ScheduleType.INNER_PRODUCT")
        if params.enable_l1_cache_ub or params.en_vec_nd2nz:
            raise not_modelled("loads that pass through UB", "leave enable_l1_cache_ub and en_vec_nd2nz off")
        self._template = "mdl" if params.mm_config_type else "norm"
        if member(MatrixTraverse, params.traverse) is not MatrixTraverse.NOSET:
            self.set_traverse(params.traverse)

    def set_double_buffer(
        self, a: bool, b: bool, c: bool, bias: bool, trans_nd2nz: bool = True, trans_nz2nd: bool = True
    ) -> int:
        """Reserved by the vendor: it changes nothing, here as on a card."""
        return OK

    def set_mad_type(self, mad_type: Any) -> int:
        """NORMAL and HF32 give the same tiling."""
        if member(MatrixMadType, mad_type) is MatrixMadType.MXMODE:
            raise not_modelled("MX scales", "use MatrixMadType.NORMAL")
        return OK

    def set_dequant_type(self, dequant_type: Any) -> int:
        """Whether C is scaled by one parameter, or by one for each column, which takes room in L1."""
        self._dequant = member(DequantType, dequant_type)
        return OK

    def set_sparse(self, is_sparse_in: bool = False) -> int:
        if is_sparse_in:
            raise not_modelled("a sparse B", "pass B as a dense matrix")
        return OK

    def set_a_layout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        """The axes of a batch of A. They are recorded in the tiling; the NORMAL layout does not need them."""
        return self._layout("A", B=b, S=s, N=n, G=g, D=d)

    def set_b_layout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        return self._layout("B", B=b, S=s, N=n, G=g, D=d)

    def set_c_layout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        return self._layout("C", B=b, S1=s, N=n, G=g, S2=d)

    def set_batch_info_for_normal(self, batch_a: int, batch_b: int, m: int, n: int, k: int) -> int:
        """A batch in the NORMAL layout: the number of matrices A and B, and the shape of one product."""
        self.set_a_layout(batch_a, m, 1, 1, k)
        self.set_b_layout(batch_b, n, 1, 1, k)
        self.set_c_layout(max(batch_a, batch_b), m, 1, 1, n)
        if self._shape == ALL_FREE and FREE in self._original:
            self.set_shape(m, n, k)
        return self.set_batch_num(max(batch_a, batch_b))

    def set_batch_num(self, batch: int) -> int:
        """The most products in one `iterate_batch`. Each is then tiled for one core."""
        self._batch_fields["BatchNum"] = positive("batch", batch)
        return OK

    def get_tiling(self, tiling: TCubeTiling) -> int:
        """Fill `tiling` in place. After -1 it is as it was."""
        if not isinstance(tiling, TCubeTiling):
            raise InputError(f"get_tiling fills an asc.adv.TCubeTiling(), not a {type(tiling).__name__}.")
        self._planned = self.error = None
        try:
            self._planned = self._plan()
        except AscendLabError as refusal:
            return self._fail("get_tiling", str(refusal))
        vars(tiling).update(vars(self._planned))
        return OK

    def get_base_m(self) -> int:
        """baseM of the last tiling. Before there is one it is the fixed size, or -1."""
        return self._planned.baseM if self._planned else self._base[0]

    def get_base_n(self) -> int:
        return self._planned.baseN if self._planned else self._base[1]

    def get_base_k(self) -> int:
        return self._planned.baseK if self._planned else self._base[2]

    def _layout(self, matrix: str, **axes: int) -> int:
        self._batch_fields |= {
            f"{matrix}LayoutInfo{axis}": positive(axis, size) for axis, size in axes.items()
        }
        return OK

    def _l1_room(self, problem: Problem) -> int:
        """The L1 on offer, less a base block's worth of parameters if each column may have its own."""
        room, out = self._limits.l1_bytes, problem.output_type
        needs_scale = out.bits == 8 or (problem.input_type.is_int() and out.is_float())
        if not (self._dequant is DequantType.TENSOR or (self._dequant is None and needs_scale)):
            return room
        columns = max(self._base[1], min(round_up(problem.n, FRACTAL_LINES), _WIDEST_BLOCK))
        return (self._chip.arch.memory["L1"] if room == FREE else room) - dtypes.uint64.nbytes(columns)

    def _limit(self, **bounds: Any) -> int:
        self._limits = replace(self._limits, **bounds)
        return OK

    def _fail(self, call: str, reason: str) -> int:
        self.error = reason
        warnings.warn(f"{call} returned -1. {reason}", TilingWarning, stacklevel=3)
        return FAILED

    def _plan(self) -> TCubeTiling:
        problem = self._problem()
        whole = {}
        parts = (problem.m, problem.n, problem.k, problem.k)
        for field, original, part in zip(("M", "N", "Ka", "Kb"), self._original, parts, strict=True):
            if FREE != original < part:
                raise InputError(
                    f"set_shape asks for {part} along {field}, but the whole matrix of set_org_shape has "
                    f"only {original}; the part to compute must lie inside it."
                )
            whole[field] = max(original, part)
        limits = replace(
            self._limits,
            min_base=self._where_free(self._limits.min_base),
            max_base=self._where_free(self._limits.max_base),
            c_to_ub=self._c.in_ub,
            fill_cores=True,
            l1_bytes=self._l1_room(problem),
        )
        cores = 1 if "BatchNum" in self._batch_fields else self._cores
        tiling = plan(
            problem, self._chip, cores, self._base, self._template, split_k=self._split_k, limits=limits
        )
        tiling = tiling.replace(**whole, **self._batch_fields)
        tiling.derived = tuple(
            field for field, size in zip(whole, self._original, strict=True) if size == FREE
        )
        return tiling

    def _where_free(self, bounds: Triple) -> Triple:
        return triple(
            "base", [b if fixed == FREE else FREE for b, fixed in zip(bounds, self._base, strict=True)]
        )

    def _problem(self) -> Problem:
        a, b, c, bias = self._a, self._b, self._c, self._bias_type
        whole = (*self._original[:2], min(self._original[2:]))
        m, n, k = (size if part == FREE else part for part, size in zip(self._shape, whole, strict=True))
        if FREE in (m, n, k):
            raise InputError(
                "The shape is not set; call set_shape(m, n, k) and set_org_shape(m, n, k) first."
            )
        both_fp8 = all(matrix.dtype.is_float() and matrix.dtype.bits == 8 for matrix in (a, b))
        if a.dtype is not b.dtype and not both_fp8:
            raise InputError(
                f"A is {a.dtype} and B is {b.dtype}; give set_a_type and set_b_type the same dtype."
            )
        if self._bias and bias is not None:
            halves = () if a.dtype.is_int() else (dtypes.float16, dtypes.bfloat16)
            if bias not in (a.dtype.accumulator, *halves):
                raise InputError(
                    f"A product of {a.dtype} matrices cannot add a bias of {bias}; use {a.dtype.accumulator}."
                )
        if self._split_k and c.in_ub:
            raise InputError(
                "Split-K adds its partial sums in GM, so C cannot go to UB; set C's position to GM."
            )
        formats = {"a_format": a.format, "b_format": b.format, "c_format": c.format}
        return Problem(
            m, n, k, a.dtype, c.dtype, self._bias, a.transposed, b.transposed, scaled=True, **formats
        )


class MatmulApiTiling(MatmulApiTilingBase):
    """Tiles a product for one core."""
