"""`matmul`: check the pointers, plan, and launch the kernel."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ..acl.flow import HostFlow
from ..acl.runtime import Runtime
from ..asc import GlobalAddress
from ..hardware import DType
from ..hardware.dtypes import float8_e8m0, float32, int32
from ..hardware.formats import MX_GROUP
from ..hardware.units import round_up
from ..machine import KernelError, Run
from ..machine.findings import deliver
from ..machine.run import HostSteps
from ..ops.operands import MAX_MULTIPLY_ADDS
from ..tiling import TCubeTiling
from .algorithms import MatmulAlgo
from .attributes import pointer, real, whole
from .descriptors import MatmulDesc, MatrixLayout
from .enums import MatmulDescAttribute as Desc
from .enums import PointerMode, Status
from .errors import BlasLtError, invalid, unsupported
from .estimate import estimate_us
from .handle import Handle
from .heuristic import has_device_scales, is_empty, live_descriptors, rank
from .kernels.matmul import blaslt_kernel
from .plan import K_UNIT, Plan, make_plan
from .product import Product, check_batches_apart, check_leading_dimension, describe
from .release import beyond_release, tell_once

_WORKSPACE_ALIGNMENT = 16
_MAX_BATCHES = 50_000
_SCALES = {
    "a_scale": Desc.A_SCALE_POINTER,
    "b_scale": Desc.B_SCALE_POINTER,
    "c_scale": Desc.C_SCALE_POINTER,
    "d_scale": Desc.D_SCALE_POINTER,
    "aux_scale": Desc.EPILOGUE_AUX_SCALE_POINTER,
    "amax": Desc.AMAX_D_POINTER,
}


@dataclass(eq=False, repr=False, kw_only=True)
class BlasLtRun(Run):
    """The launch that one `matmul` call became."""

    algo: MatmulAlgo
    tiling: TCubeTiling
    """As the cube sees it. A share is one tile, and the cores take the tiles in turn."""
    swapped: bool
    """Whether D is column-major, so that the cube computed its transpose, with B in L0A and A in L0B."""
    workspace_size: int
    estimate_us: float
    beyond_release: tuple[str, ...]
    """What the call used that the vendor's release does not run today."""

    def __repr__(self) -> str:
        cores = self.tiling.usedCoreNum
        return (
            f"aclblasLt on {cores} core{'s' * (cores > 1)} of an {self.chip.name}, {self.algo}: "
            f"{len(self.trace):,} instructions, {self.time_us:,.1f} µs (modelled)."
        )


class _Need(NamedTuple):
    """Device memory that the kernel will touch."""

    pointer: int | None
    dtype: DType
    size: int
    written: bool = False


def matmul(
    handle: Handle,
    desc: MatmulDesc,
    alpha: float,
    a: int | None,
    a_layout: MatrixLayout,
    b: int | None,
    b_layout: MatrixLayout,
    beta: float,
    c: int | None,
    c_layout: MatrixLayout,
    d: int | None,
    d_layout: MatrixLayout,
    algo: MatmulAlgo | None = None,
    workspace: int | None = None,
    workspace_size_in_bytes: int = 0,
    stream: object = None,
) -> BlasLtRun | None:
    """Queue D = epilogue(alpha × op(A) × op(B) + beta × C) on the stream. An empty D gives None.

    With no `algo`, the heuristic's best that fits the workspace runs.
    """
    chip = Handle.live("The handle", handle, Status.NOT_INITIALIZED).chip
    layouts = live_descriptors(desc, a_layout, b_layout, c_layout, d_layout)
    on_device = desc[Desc.POINTER_MODE] is PointerMode.DEVICE
    scalar = whole(1, 64) if on_device else real
    alpha, beta = scalar("alpha", alpha), scalar("beta", beta)
    if is_empty(d_layout):
        return None
    a, b, c, d = (pointer(name, given) for name, given in zip("ABCD", (a, b, c, d), strict=True))
    if missing := [name for name, given in zip("ABD", (a, b, d), strict=True) if given is None]:
        raise invalid(f"{missing[0]} is a null pointer; pass device memory from acl.rt.malloc.")
    workspace = pointer("The workspace", workspace)
    room = _workspace_room(workspace, workspace_size_in_bytes, algo)
    product, flow = describe(chip, desc, layouts), _flow(handle, stream)
    _check_size(product)

    scalars = {} if on_device else _host_scalars(product.scale_type, alpha=alpha, beta=beta)
    scales = has_device_scales(desc, product) or scalars != {"alpha": 1, "beta": 0}
    algo = algo or rank(chip, product, room, scales=scales)[0].algo
    plan = make_plan(chip, product, algo, scales=scales, multiplies=scalars.get("alpha") != 0)
    _check_room(plan.workspace_bytes, room)

    if c is None and scalars.get("beta"):
        raise invalid("C is a null pointer, which needs a beta of 0; pass C, or D to update it in place.")
    needs = _matrices(product, a, b, None if scalars.get("beta") == 0 else c, d)
    needs |= _epilogue_needs(product, desc) | _buffers(plan, handle, flow, workspace)
    if on_device:
        kind = product.scale_type
        needs |= {key: _Need(int(at), kind, kind.sizeof()) for key, at in (("alpha", alpha), ("beta", beta))}
    arguments: dict[str, Any] = {**scalars, **_addresses(flow.runtime, needs), "plan": plan}
    _check_apart(needs, product)
    scaled = on_device or any(need.dtype is float32 for key, need in needs.items() if key in _SCALES)
    beyond = beyond_release(chip, product, scaled=scaled, split=plan.parts > 1)
    tell_once(beyond)

    launched, mode = blaslt_kernel.launch(flow, plan.blocks, (), arguments)
    launched.scratch |= {"GM:workspace", "GM:relay"}
    run = BlasLtRun(
        **vars(launched),
        algo=algo,
        tiling=plan.tiling(),
        swapped=product.swapped,
        workspace_size=plan.workspace_bytes,
        estimate_us=estimate_us(chip, plan),
        beyond_release=beyond,
    )
    try:
        deliver(run.findings, mode, run, stopped=run.stopped)
    except KernelError as error:
        cause = f"The kernel's checker found an error.\n{error}"
        raise BlasLtError(Status.EXECUTION_FAILED, cause, run) from None
    return run


def _workspace_room(workspace: int | None, size: int, algo: MatmulAlgo | None) -> int:
    if workspace is not None and workspace % _WORKSPACE_ALIGNMENT:
        raise invalid(
            f"The workspace must start on a multiple of {_WORKSPACE_ALIGNMENT} B; pass malloc's pointer."
        )
    room = whole(0, 64)("workspace_size_in_bytes", size) if workspace else 0
    if algo is not None:
        _check_room(MatmulAlgo.live("algo", algo).max_workspace_bytes, room)
    return room


def _check_room(needed: int, room: int) -> None:
    if room < needed:
        raise invalid(
            f"The algorithm needs {needed:,} B of workspace and is given {room:,} B; allocate that much, or "
            "lower the preference's limit."
        )


def _check_size(product: Product) -> None:
    p = product
    work = p.batches * p.d.rows * p.d.cols * max(p.a.cols, 1)
    if work > MAX_MULTIPLY_ADDS or p.batches > _MAX_BATCHES:
        raise unsupported(
            f"The emulator stops at 8192³ multiply-adds and {_MAX_BATCHES:,} batches; try a smaller product."
        )


def _flow(handle: Handle, stream: object) -> HostFlow:
    runtime = handle._runtime
    if not runtime.has_device:
        raise BlasLtError(Status.NOT_INITIALIZED, "There is no device; call acl.rt.set_device(0) first.")
    if runtime.chip is not handle.chip:
        cause = f"The handle is for an {handle.chip.name} and the device is an {runtime.chip.name}; create another."
        raise BlasLtError(Status.ARCH_MISMATCH, cause)
    try:
        return HostFlow(runtime, runtime.stream(stream, "matmul"), HostSteps())
    except KernelError:
        raise invalid("The stream is not a live one; pass one from acl.rt.create_stream, or None.") from None


def _host_scalars(kind: DType, **values: float) -> dict[str, float]:
    if kind is not int32:
        return {name: float(kind.cast(value)) for name, value in values.items()}
    for name, value in values.items():
        if not (value.is_integer() and -(1 << 31) <= value < 1 << 31):
            raise invalid(f"{name} is {value}, which is no int32; for fractions, use a scale type of FLOAT.")
    return {name: int(value) for name, value in values.items()}


def _matrices(p: Product, a: int | None, b: int | None, c: int | None, d: int | None) -> dict[str, _Need]:
    given = (("a", a, p.a), ("b", b, p.b), ("c", c, p.c), ("d", d, p.d))
    return {key: _Need(at, x.dtype, x.span(p.batches), key == "d") for key, at, x in given if at}


def _epilogue_needs(p: Product, desc: MatmulDesc) -> dict[str, _Need]:
    needs = {key: _Need(desc[at], float32, 4, key == "amax") for key, at in _SCALES.items() if desc[at]}
    if needs and p.scale_type is int32:
        raise invalid(f"{_SCALES[next(iter(needs))].name} points at a float; use a scale type of FLOAT.")

    def require(key: str, attribute: Desc, user: str, kind: DType, size: int, written: bool = False) -> None:
        if desc[attribute] is None:
            raise invalid(f"{user} needs {attribute.name}; set it on the matmul descriptor.")
        needs[key] = _Need(desc[attribute], kind, size, written)

    epilogue = p.epilogue
    if p.is_mx:
        groups = p.batches * round_up(p.a.cols, K_UNIT) // MX_GROUP
        for key, lines in (("a_scale", p.d.rows), ("b_scale", p.d.cols)):
            require(key, _SCALES[key], f"A product of {p.a.dtype}", float8_e8m0, lines * groups)
    if epilogue.adds_bias or epilogue.writes_bias_gradient:
        size = p.bias_type.nbytes(p.summed.rows)
        require("bias", Desc.BIAS_POINTER, epilogue.name, p.bias_type, size, epilogue.writes_bias_gradient)
    if epilogue.reads_aux or epilogue.writes_aux:
        size = p.aux.span(p.batches)
        require("aux", Desc.EPILOGUE_AUX_POINTER, epilogue.name, p.aux.dtype, size, epilogue.writes_aux)
        check_leading_dimension("Aux (see EPILOGUE_AUX_LD), like D,", p.aux)
        if epilogue.writes_aux:
            check_batches_apart("aux (see EPILOGUE_AUX_BATCH_STRIDE)", p.aux, p.batches)
    return needs


def _buffers(plan: Plan, handle: Handle, flow: HostFlow, workspace: int | None) -> dict[str, _Need]:
    sums = plan.product.a.dtype.accumulator
    if plan.parts > 1:
        return {"workspace": _Need(workspace, sums, plan.workspace_bytes, True)}
    if plan.hands_over and not plan.ub_slots:
        try:
            return {"relay": _Need(handle._relay(flow.stream), sums, 0)}
        except KernelError:
            cause = "GM has no room for the library's own buffer; free some device memory."
            raise BlasLtError(Status.ALLOC_FAILED, cause) from None
    return {}


def _label(key: str) -> str:
    return key.upper() if len(key) == 1 else f"the {key.replace('_', ' ')}"


def _addresses(runtime: Runtime, needs: dict[str, _Need]) -> dict[str, GlobalAddress]:
    for key, need in needs.items():
        try:
            allocation, offset = runtime.resolve(need.pointer, "matmul")
        except KernelError:
            cause = f"The pointer to {_label(key)} is not live device memory; pass one from acl.rt.malloc."
            raise BlasLtError(Status.MAPPING_ERROR, cause) from None
        if offset % need.dtype.sizeof():
            raise invalid(f"The pointer to {_label(key)} is inside an element of {need.dtype}; align it.")
        if offset + need.size > allocation.size:
            hint = ", since the bias has one value for each row of D" * (key == "bias" and not need.written)
            hint += f", since MX scales come in pairs, each for {K_UNIT} of K" * (need.dtype is float8_e8m0)
            raise invalid(
                f"The descriptors give {_label(key)} {need.size:,} B of {need.dtype}{hint}, but its allocation "
                f"has {max(allocation.size - offset, 0):,} B from there; allocate more, or mend the descriptors."
            )
    return {key: GlobalAddress(need.pointer or 0, need.dtype) for key, need in needs.items()}


def _check_apart(needs: dict[str, _Need], p: Product) -> None:
    """A result may not start where another argument does. Overlaps further on are the checker's to find."""
    for key, need in needs.items():
        for other in needs if need.written else ():
            in_place = (key, other) == ("d", "c") and _alike(p)
            if other != key and needs[other].pointer == need.pointer and needs[other].size and not in_place:
                raise invalid(
                    f"The kernel would write {_label(key)} over {_label(other)}; only C may share memory with "
                    "D, and then both need the same layout."
                )


def _alike(p: Product) -> bool:
    return p.c == (p.d if p.batches > 1 else p.d._replace(batch_stride=p.c.batch_stride))
