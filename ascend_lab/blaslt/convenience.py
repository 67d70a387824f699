"""`gemm`: numpy arrays in and out, with every descriptor call written down."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from .. import hardware
from ..acl.flow import HostFlow, own_device
from ..errors import InputError
from ..hardware import Chip, DType, dtypes
from ..hardware.chips import DEFAULT_CHIP
from ..hardware.formats import MxMatrix
from ..hardware.units import MIB, size_text
from ..machine.run import HostSteps
from ..ops.operands import MAX_BYTES, with_dtypes
from . import descriptors as api
from .algorithms import MatmulAlgo
from .attributes import data_type, is_whole, member_of, whole
from .enums import ComputeType, Epilogue, Operation, Order, constant_name
from .enums import MatmulDescAttribute as Desc
from .enums import MatmulPreferenceAttribute as Pref
from .enums import MatrixLayoutAttribute as Layout
from .execution import BlasLtRun, matmul
from .handle import Handle, destroy
from .heuristic import HeuristicResult, matmul_algo_get_heuristic
from .product import INTEGER_EPILOGUES, Matrix, check_leading_dimension
from .staging import Storage, numbers, pack_scales

_ALL = 256


@dataclass(eq=False, repr=False, kw_only=True)
class GemmRun(BlasLtRun):
    """A run of `gemm`. `host_steps` has the whole host program, with the runtime's calls."""

    output: np.ndarray
    aux: np.ndarray | None
    bias_gradient: np.ndarray | None
    algorithms: list[HeuristicResult]
    """All that the heuristic found, the fastest first."""

    @property
    def calls(self) -> HostSteps:
        """The library calls that were made, as Python."""
        return HostSteps(step for step in self.host_steps if "blaslt." in step)


def gemm(
    a: Any,
    b: Any,
    c: Any = None,
    *,
    alpha: float = 1,
    beta: float | None = None,
    epilogue: Any = None,
    bias: Any = None,
    aux: Any = None,
    clamp: tuple[float, float] = (0, 0),
    transpose_a: bool = False,
    transpose_b: bool = False,
    order: Any = "row",
    ld: Mapping[str, int] | None = None,
    out_dtype: Any = None,
    workspace: int = 32 * MIB,
    algo: int | MatmulAlgo = 0,
    chip: str | Chip = DEFAULT_CHIP,
) -> GemmRun:
    """D = epilogue(alpha × op(A) × op(B) + beta × C), on a card of its own. `print(run.calls)` shows how.

    Arrays are matrices or batches of them; fp8 and fp4 come from `lab.formats.quantize_mx`. `beta` is 1 with a C.
    `bias` has one value for each row of D, and `aux` is the input of a gradient form. `order` and `ld` say how
    the matrices lie in GM: `order` is one for all, or like `ld` a dict over "a", "b", "c" and "d". `workspace`
    is the limit in bytes, and `algo` a place in the heuristic's ranking or an algorithm.
    """
    a, b = with_dtypes(a, b)
    given = {"a": a, "b": b, "c": c, "aux": aux}
    arrays = {key: numbers(key.upper(), x) for key, x in given.items() if x is not None or key in "ab"}
    if epilogue is None:
        epilogue = Epilogue.DEFAULT if bias is None else Epilogue.BIAS
    epilogue = member_of(Epilogue, "epilogue", epilogue)
    for name, value, wanted in (("bias", bias, epilogue.adds_bias), ("aux", aux, epilogue.reads_aux)):
        if (value is not None) != wanted:
            fix = f"needs {name}; pass it" if wanted else f"takes no {name}; choose a form that does"
            raise InputError(f"The epilogue {epilogue.name} {fix}.")
    if np.shape(clamp) != (2,) or (epilogue.activation == "CLAMP") == (tuple(clamp) == (0, 0)):
        raise InputError("clamp=(low, high) and a CLAMP epilogue go together; pass both or neither.")
    inputs = dtypes.dtype(arrays["a"].dtype)
    out = inputs.accumulator if out_dtype is None else dtypes.dtype(out_dtype)
    transposes = {"a": bool(transpose_a), "b": bool(transpose_b)}
    stored = _storages(arrays, transposes, out, order, ld or {})
    beta = int(c is not None) if beta is None else beta
    vector = None if bias is None else numbers("The bias", bias, (1,))
    if vector is not None and len(vector) != stored["d"].rows:
        raise InputError(
            f"The bias has {len(vector)} values, but here it takes one for each row of D: {stored['d'].rows}."
        )
    kinds = {out, *(dtypes.dtype(x.dtype) for x in (arrays.get("c"), vector) if x is not None)}
    exact = is_whole(alpha) and is_whole(beta) and kinds == {dtypes.int32}
    in_integers = inputs.is_int() and exact and epilogue in INTEGER_EPILOGUES

    with own_device(hardware.chip(chip)) as flow:
        session = _Session(flow, stored)
        session.describe(inputs, dtypes.int32 if in_integers else dtypes.float32, arrays)
        for key, transposed in transposes.items():
            if transposed:
                session.set(Desc[f"TRANS{key.upper()}"], Operation.T)
            if isinstance(matrix := given[key], MxMatrix):
                k_axis = int((key == "a") != transposed)
                scales = pack_scales(key.upper(), matrix, k_axis, stored[key].order, stored["d"].batches)
                session.set(Desc[f"{key.upper()}_SCALE_POINTER"], session.upload(f"{key}_scale", scales))
        session.set_epilogue(epilogue, vector, arrays.get("aux"), clamp)
        launched, algorithms = session.run(alpha, beta, workspace, algo)
        results = session.results(batched=any(array.ndim == 3 for array in arrays.values()))
        session.close()
    launched.host_steps = flow.steps
    return GemmRun(**vars(launched), **results, algorithms=algorithms)


def _storages(
    arrays: dict[str, np.ndarray], transposes: dict[str, bool], out: DType, order: Any, ld: Mapping[str, int]
) -> dict[str, Storage]:
    orders = order if isinstance(order, Mapping) else dict.fromkeys("abcd", order)
    if not isinstance(ld, Mapping) or not {*orders, *ld} <= set("abcd"):
        raise InputError('ld, and order if it is not one for all, are dicts over "a", "b", "c" and "d".')
    counts = {len(array) for array in arrays.values() if array.ndim == 3}
    if len(counts) > 1:
        raise InputError(
            f"The batches hold {' and '.join(map(str, sorted(counts)))} matrices; make them equal."
        )
    shape = arrays["a"].shape[-1 if transposes["a"] else -2], arrays["b"].shape[-2 if transposes["b"] else -1]

    def storage(key: str, like: str) -> Storage:
        array = arrays.get(key)
        rows, cols = shape if array is None else array.shape[-2:]
        kind = out if array is None else dtypes.dtype(array.dtype)
        chosen = member_of(Order, "order", orders.get(like, Order.ROW))
        step = whole(1, 31)(f"ld of {like}", ld.get(like, rows if chosen is Order.COL else cols))
        check_leading_dimension(key.upper(), Matrix(kind, rows, cols, step, 0, chosen is Order.COL))
        batches = 1 if array is not None and array.ndim == 2 else max(counts, default=1)
        found = Storage(kind, batches, rows, cols, chosen, step)
        if found.nbytes > MAX_BYTES:
            raise InputError(
                f"{key.upper()} would take {size_text(found.nbytes)}, and the emulator's limit is "
                f"{size_text(MAX_BYTES)}; use a smaller matrix or leading dimension."
            )
        return found

    if "aux" in arrays and arrays["aux"].shape[-2:] != shape:
        raise InputError(f"aux must have D's shape, {shape}, not {arrays['aux'].shape}.")
    return {key: storage(key, key) for key in "abcd"} | {"aux": storage("aux", "d")}


@dataclass(frozen=True)
class _Named:
    """A value, and the Python that stands for it."""

    text: str
    value: Any


class _Session:
    """Makes each call, and writes it into the flow's steps."""

    def __init__(self, flow: HostFlow, stored: dict[str, Storage]) -> None:
        self._flow, self._stored = flow, stored
        self._handle = _Named("handle", Handle(flow.runtime, flow.runtime.chip))
        flow.steps.append("handle = blaslt.create()")
        self._created: list[tuple[Callable[..., None], _Named]] = [(destroy, self._handle)]
        self._pointers: dict[str, _Named] = {}
        self._layouts: dict[str, _Named] = {}
        self._outputs: dict[str, Storage] = {}

    def _call(self, function: Callable[..., Any], *arguments: Any, name: str = "") -> _Named:
        def text(value: Any) -> str:
            if isinstance(value, IntEnum):
                return f"blaslt.{constant_name(value)}"
            return value.text if isinstance(value, _Named) else str(value)

        call = f"blaslt.{function.__name__}({', '.join(map(text, arguments))})"
        self._flow.steps.append(f"{name} = {call}" if name else call)
        return _Named(name, function(*(x.value if isinstance(x, _Named) else x for x in arguments)))

    def _create(self, kind: str, name: str, *arguments: Any) -> _Named:
        created = self._call(getattr(api, f"{kind}_create"), *arguments, name=name)
        self._created.append((getattr(api, f"{kind}_destroy"), created))
        return created

    def upload(self, name: str, raw: np.ndarray) -> _Named:
        return _Named(f"{name}_dev", self._flow.upload(name, raw))

    def _output(self, name: str, storage: Storage) -> _Named:
        self._outputs[name] = storage
        return _Named(f"{name}_dev", self._flow.malloc(name, storage.nbytes))

    def set(self, attribute: Desc, value: Any) -> None:
        self._call(api.matmul_desc_set_attribute, self._desc, attribute, value)

    def describe(self, inputs: DType, scale: DType, arrays: dict[str, np.ndarray]) -> None:
        batches = self._stored["d"].batches
        for key in "abcd":
            x = self._stored[key]
            if key in arrays:
                self._pointers[key] = self.upload(key, x.pack(arrays[key]))
            kind = data_type(f"{key.upper()}'s type", x.dtype)
            layout = self._layouts[key] = self._create(
                "matrix_layout", f"{key}_layout", kind, x.rows, x.cols, x.ld
            )
            settings: dict[Layout, int] = {} if x.order is Order.COL else {Layout.ORDER: x.order}
            if batches > 1:
                settings[Layout.BATCH_COUNT] = batches
                settings[Layout.STRIDED_BATCH_OFFSET] = x.batch_stride if x.batches > 1 else 0
            for attribute, value in settings.items():
                self._call(api.matrix_layout_set_attribute, layout, attribute, value)
        self._pointers["d"] = self._output("d", self._stored["d"])
        compute = ComputeType.COMPUTE_32I if inputs.is_int() else ComputeType.COMPUTE_32F
        self._desc = self._create("matmul_desc", "desc", compute, data_type("The scale type", scale))

    def set_epilogue(
        self, epilogue: Epilogue, bias: np.ndarray | None, aux: np.ndarray | None, clamp: tuple[float, float]
    ) -> None:
        d, side = self._stored["d"], self._stored["aux"]
        if epilogue is not Epilogue.DEFAULT:
            self.set(Desc.EPILOGUE, epilogue)
        if bias is not None:
            kind = dtypes.dtype(bias.dtype)
            self.set(Desc.BIAS_POINTER, self.upload("bias", kind.encode(bias)))
            if kind is not d.dtype:
                self.set(Desc.BIAS_DATA_TYPE, data_type("The bias's type", kind))
        if epilogue.writes_bias_gradient:
            size = d.cols if epilogue is Epilogue.BGRADB else d.rows
            self.set(Desc.BIAS_POINTER, self._output("bias", Storage(d.dtype, 1, 1, size, Order.ROW, size)))
        if epilogue.reads_aux or epilogue.writes_aux:
            place = self._output("aux", side) if aux is None else self.upload("aux", side.pack(aux))
            self.set(Desc.EPILOGUE_AUX_POINTER, place)
            self.set(Desc.EPILOGUE_AUX_LD, side.ld)
            if side.batches > 1:
                self.set(Desc.EPILOGUE_AUX_BATCH_STRIDE, side.batch_stride)
            if side.dtype is not d.dtype:
                self.set(Desc.EPILOGUE_AUX_DATA_TYPE, data_type("aux's type", side.dtype))
        if epilogue.activation == "CLAMP":
            self.set(Desc.EPILOGUE_ACT_ARG0_EXT, clamp[0])
            self.set(Desc.EPILOGUE_ACT_ARG1_EXT, clamp[1])

    def run(
        self, alpha: float, beta: float, limit: int, algo: int | MatmulAlgo
    ) -> tuple[BlasLtRun, list[HeuristicResult]]:
        pref = self._create("matmul_preference", "pref")
        self._call(api.matmul_preference_set_attribute, pref, Pref.MAX_WORKSPACE_BYTES, limit)
        head, layouts = (self._handle, self._desc), self._layouts
        found = self._call(
            matmul_algo_get_heuristic, *head, *layouts.values(), pref, _ALL, name="found"
        ).value
        if isinstance(algo, MatmulAlgo):
            d = self._stored["d"]
            chosen, size = _Named("algo", algo), algo.split_k * d.batches * d.rows * d.cols * 4
            size = min(size, limit) if algo.split_k > 1 else 0
        elif is_whole(algo) and -len(found) <= algo < len(found):
            chosen, size = _Named(f"found[{algo}].algo", found[algo].algo), found[algo].workspace_size
        else:
            raise InputError(
                f"algo is {algo!r}, but the heuristic found {len(found)}; pass 0 to {len(found) - 1}."
            )
        room = _Named("workspace_dev", self._flow.malloc("workspace", size)) if size else None
        a, b, c, d_pair = ((self._pointers.get(key), layouts[key]) for key in "abcd")
        stream = _Named("stream", self._flow.stream)
        run = self._call(matmul, *head, alpha, *a, *b, beta, *c, *d_pair, chosen, room, size, stream).value
        self._flow.synchronize()
        return run, found

    def results(self, batched: bool) -> dict[str, Any]:
        found = {key: x.unpack(self._flow.download(key, x.nbytes)) for key, x in self._outputs.items()}
        matrices = {key: value if batched else value[0] for key, value in found.items()}
        gradient = found["bias"].reshape(-1) if "bias" in found else None
        return {"output": matrices["d"], "aux": matrices.get("aux"), "bias_gradient": gradient}

    def close(self) -> None:
        for destroy_it, created in reversed(self._created):
            self._call(destroy_it, created)
