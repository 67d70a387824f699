"""The `Matmul` object and its life cycle: register, set the operands, iterate, end."""

from collections.abc import Iterator
from typing import Any

from ...hardware.pipes import CoreKind
from ...machine.core import Core, KernelExit, current_core
from ...machine.findings import Fault, Kind, Note, Severity
from ...machine.isa.bias_table import bias_dtypes
from ...machine.isa.checks import check_dtype, check_range
from ...machine.isa.nd2nz import MAX_ROW_LENGTH
from ...machine.regions import Operand
from ...machine.sites import Site, kernel_site
from ...tiling import Int, TCubeTiling
from ..basic.atomics import AtomicMode
from ..enums import MEMORY_AT, CubeFormat, IterateOrder, TPosition
from ..missing import no_such_name
from ..pipe import TPipe
from ..tensors import BaseTensor, GlobalAddress, operand_of, whole_number
from .agreement import checked_tiling, system_workspace
from .backends import CubeNextDoor, OwnCube, Server
from .config import MatmulConfig, MatmulType
from .job import Block, Job, Output, Side, Stored

MAX_OBJECTS = 4
_ATOMICS = (None, "add", "max", "min")
_INT32_MAX = 2**31 - 1


class _Registry(list["Matmul"]):
    """The Matmul objects of one core."""

    def __init__(self, core: Core) -> None:
        super().__init__()
        core.exit_hooks.append(self._report_unfinished)

    def _report_unfinished(self) -> None:
        for matmul in self:
            if matmul._working_since is not None:
                advice = "end() hands back the cube's buffers and flags, which the next kernel needs. Call it last."
                matmul._core.report(
                    Note("call-order", "the Matmul is never ended", advice), matmul._working_since
                )


def register_matmul(
    pipe: TPipe, workspace: GlobalAddress, matmul: "Matmul", tiling: TCubeTiling | None = None
) -> None:
    """Set up a Matmul object. In a mixed kernel the cube core stays in here, serving its vector cores."""
    core = current_core()
    if not isinstance(pipe, TPipe) or not isinstance(matmul, Matmul):
        raise Fault(
            "bad-parameter",
            "register_matmul is given the wrong arguments",
            "Pass pipe, workspace, matmul, tiling.",
        )
    if not core.launch.options.cube_cores:
        raise Fault(
            "unsupported",
            "a Matmul needs a cube core, but the kernel has none",
            "Leave out kernel_type, or use MIX_AIC_1_2.",
        )
    if core.launch.is_mixed and core.id.kind is CoreKind.AIC:
        core.state(Server).serve()
        raise KernelExit
    registry = core.state(_Registry)
    if matmul not in registry:
        registry.append(matmul)
    if len(registry) > MAX_OBJECTS:
        raise Fault(
            "capacity",
            f"a kernel can register {MAX_OBJECTS} Matmul objects",
            "Reuse one with set_org_shape and set_tail.",
        )
    area = system_workspace(core, workspace)
    matmul._backend = CubeNextDoor(core, area) if core.launch.is_mixed and area else OwnCube(core)
    if tiling is not None:
        matmul.init(tiling)


class Matmul:
    """C = A × B + bias over one core's share, block by block as a tiling says."""

    def __init__(
        self,
        a: MatmulType,
        b: MatmulType,
        c: MatmulType,
        bias: MatmulType | None = None,
        matmul_config: MatmulConfig | None = None,
        matmul_policy: int | None = 0,
    ) -> None:
        self._core = current_core()
        self._types = {"A": a, "B": b, "C": c, "bias": bias}
        self._a, self._b, self._c = a, b, c
        self._config = matmul_config or MatmulConfig()
        self._backend: OwnCube | CubeNextDoor | None = None
        self._tiling: TCubeTiling | None = None
        self._operands: dict[str, Operand | None] = {}
        self._transposed = {"A": False, "B": False}
        self._operands_are_fresh = False
        self._hf32 = self._hf32_ties_away = False
        self._working_since: Site | None = None
        self._job: Job | None = None
        self._remaining: Iterator[Block] = iter(())
        self._block: Block | None = None
        self._check_types(matmul_policy)

    def init(self, tiling: TCubeTiling) -> None:
        """Give the tiling, if `register_matmul` did not."""
        self._worker("init")
        tiling = self._tiling = checked_tiling(
            self._core, tiling, self._a, self._b, self._c, self._config.do_multi_data_load
        )
        self._whole = [int(size) for size in (tiling.m, tiling.n, tiling.k_a, tiling.k_b, tiling.n)]
        self._share = [
            int(size) for size in (tiling.single_core_m, tiling.single_core_n, tiling.single_core_k)
        ]
        # A share may be larger than the whole matrix, and then only the matrix is computed.
        self._share = [min(pair) for pair in zip(self._share, self._whole, strict=False)]
        self._job = None

    def set_org_shape(
        self, org_m: int, org_n: int, org_ka: int, org_kb: int | None = None, org_kc: int | None = None
    ) -> None:
        """The whole matrices' shape, which gives the row strides. `org_kc` is C's row length, if not N."""
        self._tiled("set_org_shape")
        if self._operands_are_fresh:
            self._report(
                "call-order",
                "set_org_shape comes after the operands were set",
                "The library takes its strides when they are set. Call it first.",
            )
        sizes = {
            "org_m": org_m,
            "org_n": org_n,
            "org_ka": org_ka,
            "org_kb": org_kb or org_ka,
            "org_kc": org_kc or org_n,
        }
        self._whole = [whole_number(name, size) for name, size in sizes.items()]
        check_range("set_org_shape", 1, _INT32_MAX, **dict(zip(sizes, self._whole, strict=True)))
        self._job = None

    def set_tail(self, tail_m: int = -1, tail_n: int = -1, tail_k: int = -1) -> None:
        """This core's share, where it is shorter than the tiling's. -1 keeps a size."""
        self._tiled("set_tail")
        for axis, (name, size) in enumerate({"tail_m": tail_m, "tail_n": tail_n, "tail_k": tail_k}.items()):
            if (size := whole_number(name, size)) != -1:
                check_range("set_tail", 1, _INT32_MAX, **{name: size})
                self._share[axis] = size
        self._job = None

    def set_single_shape(self, single_m: int, single_n: int, single_k: int) -> None:
        """The same as `set_tail`."""
        self.set_tail(single_m, single_n, single_k)

    def set_tensor_a(self, tensor: BaseTensor, transpose: bool = False) -> None:
        """This core's corner of A. With `transpose`, A is stored as K × M."""
        self._set_factor("A", self._a, tensor, bool(transpose))

    def set_tensor_b(self, tensor: BaseTensor, transpose: bool = False) -> None:
        """This core's corner of B. With `transpose`, B is stored as N × K."""
        self._set_factor("B", self._b, tensor, bool(transpose))

    def set_bias(self, tensor: BaseTensor) -> None:
        """One value per column of the share."""
        wanted = self._tiled("set_bias").is_bias
        self._operands["bias"] = self._typed("bias", tensor) if wanted else None
        if not wanted:
            self._report(
                "tiling-mismatch",
                "the kernel sets a bias, but the tiling's isBias is 0",
                "No room was planned for it, so it is not added. Call enable_bias(True) on the host.",
            )
        self._job = None

    def set_hf32(self, enable_hf32: bool = False, trans_mode: int = 0) -> None:
        """From the next product on, round float32 inputs to HF32: ties to even (0) or away from zero (1)."""
        if trans_mode not in (0, 1):
            raise Fault("bad-parameter", f"set_hf32's trans_mode is {trans_mode!r}", "Pass 0 or 1.")
        self._hf32, self._hf32_ties_away = bool(enable_hf32), bool(trans_mode)

    def disable_bias(self) -> None:
        """Compute without the bias from here on."""
        self._tiled("disable_bias")
        self._operands["bias"], self._job = None, None

    def iterate(
        self, en_partial_sum: bool = False, sync: bool = True, local_c_matrix: None = None
    ) -> "Iteration":
        """Compute block after block: `with matmul.iterate() as count:` is a loop, as is `for` or `while`.

        With `en_partial_sum`, add to the sums that L0C holds.
        """
        if local_c_matrix is not None:
            raise Fault(
                "unsupported", "iterate into an L0C tensor of your own is not emulated", "Use mmad for that."
            )
        return Iteration(self, bool(en_partial_sum))

    def get_tensor_c(
        self, tensor: BaseTensor, en_atomic: int = 0, en_sequential_write: bool = False, sync: bool = True
    ) -> None:
        """Fetch the block that `iterate` computed: to its place in the share, or packed at the tensor's start."""
        worker = self._worker("get_tensor_c")
        if self._block is None:
            raise Fault(
                "call-order", "get_tensor_c comes with no block computed", "Call it inside the iterate loop."
            )
        output, block = self._output(tensor, en_atomic), self._block
        packed = output._replace(rows=block.rows, cols=block.cols)
        worker.store(kernel_site(), block, packed if en_sequential_write else output.for_block(block))

    def iterate_all(
        self,
        tensor: BaseTensor,
        en_atomic: int = 0,
        sync: bool = True,
        en_sequential_write: bool | None = None,
        wait_iterate_all: bool | None = None,
        fake_msg: bool | None = None,
    ) -> None:
        """Compute the whole share into `tensor`. `en_atomic` 1 adds to what is there, as split-K needs."""
        site, job = kernel_site(), self._start("iterate_all")
        output = self._output(tensor, en_atomic)
        block_bytes = output.operand.dtype.nbytes(job.a.base * job.b.base)
        outputs = [
            (
                block,
                Output(
                    output.operand.at(i * block_bytes), block.rows, block.cols, output.fractal, output.atomic
                ),
            )
            if en_sequential_write
            else (block, output.for_block(block))
            for i, block in enumerate(self._remaining)
        ]
        self._worker("iterate_all").multiply_all(site, job, outputs, sync)
        self._job, self._block = None, None

    def wait_iterate_all(self) -> None:
        """Wait for an `iterate_all(sync=False)`."""
        self._worker("wait_iterate_all").wait(kernel_site())

    def end(self) -> None:
        """Hand back the cube's buffers."""
        worker = self._worker("end")
        if self._working_since is not None:
            worker.end(kernel_site())
        self._working_since, self._job, self._block, self._operands_are_fresh = None, None, None, False

    def __getattr__(self, name: str) -> Any:
        raise no_such_name("Matmul", name, [known for known in dir(Matmul) if not known.startswith("_")])

    def _advance(self, onto_previous: bool) -> bool:
        site, job = kernel_site(), self._start("iterate")
        self._block = next(self._remaining, None)
        if self._block is None:
            self._job = None
            return False
        if onto_previous and (job.a.size > job.a.base or job.b.size > job.b.base):
            raise Fault(
                "bad-parameter",
                "en_partial_sum is used on a share of several blocks",
                "L0C keeps one block; make singleCoreM and singleCoreN equal baseM and baseN.",
            )
        self._worker("iterate").multiply(site, job, self._block, onto_previous)
        return True

    def _start(self, call: str) -> Job:
        """The job in progress, or a new one from what was set since."""
        if self._job is not None:
            return self._job
        tiling = self._tiled(call)
        for other in self._core.state(_Registry):
            if other is not self and other._working_since is not None:
                self._report(
                    "call-order",
                    f"{call} comes while another Matmul is still at work",
                    "They share the cube's buffers. Call end() on the other one first.",
                )
        a, b = self._operands.get("A"), self._operands.get("B")
        if a is None or b is None:
            raise Fault(
                "call-order",
                f"{call} comes before set_tensor_{'a' if a is None else 'b'}",
                "Set A and B first.",
            )
        if tiling.is_bias and "bias" not in self._operands:
            self._report(
                "tiling-mismatch",
                "the tiling's isBias is 1, but the kernel sets no bias",
                "C would silently lack it. Call set_bias, or disable_bias if that is meant.",
            )
        (whole_m, whole_n, whole_ka, whole_kb, _), (m, n, k) = self._whole, self._share
        order = self._config.iterate_order
        self._job = Job(
            a=self._side(
                a,
                self._a,
                not self._transposed["A"],
                whole_m,
                whole_ka,
                m,
                tiling.base_m,
                tiling.step_m,
                tiling.step_k_a,
                tiling.depth_a1,
                tiling.db_l0a,
            ),
            b=self._side(
                b,
                self._b,
                self._transposed["B"],
                whole_n,
                whole_kb,
                n,
                tiling.base_n,
                tiling.step_n,
                tiling.step_k_b,
                tiling.depth_b1,
                tiling.db_l0b,
            ),
            bias=self._operands.get("bias"),
            k=k,
            base_k=int(tiling.base_k),
            l0c_buffers=int(tiling.db_l0c),
            iterate_order=int(tiling.iterate_order if order == IterateOrder.UNDEF else order),
            whole_steps=self._config.do_multi_data_load,
            hf32=self._hf32,
            hf32_ties_away=self._hf32_ties_away,
        )
        self._remaining = iter(self._job.blocks())
        self._working_since, self._operands_are_fresh = kernel_site(), False
        return self._job

    def _side(
        self, operand: Operand, kind: MatmulType, k_inner: bool, whole: int, whole_k: int, *sizes: int
    ) -> Side:
        rows, cols = (whole, whole_k) if k_inner else (whole_k, whole)
        matrix = Stored(operand, rows, cols, kind.format == CubeFormat.NZ)
        if cols > MAX_ROW_LENGTH and not (
            matrix.fractal or self._config.intrinsics_check or self._core.arch.has("long_matmul_rows")
        ):
            raise Fault(
                "bad-parameter",
                f"a matrix has rows of {cols:,} elements, and a copy's stride ends at {MAX_ROW_LENGTH:,}",
                "Pass matmul_config=get_normal_config(intrinsics_limit=True), which copies such rows one by one.",
            )
        return Side(matrix, k_inner, *map(int, sizes))

    def _output(self, tensor: BaseTensor, en_atomic: int) -> Output:
        operand = self._typed("C", tensor)
        check_range("Matmul", 0, len(_ATOMICS) - 1, en_atomic=int(en_atomic))
        fractal = self._c.format == CubeFormat.NZ
        if operand.memory == "GM":
            return Output(
                operand,
                self._whole[0],
                self._whole[4],
                fractal,
                _ATOMICS[en_atomic] or self._core.state(AtomicMode).operation,
            )
        if not self._core.launch.is_mixed:
            raise Fault(
                "unsupported",
                "C goes to UB, but a cube-only kernel has none",
                "Drop matmul_cube_only, or send C to GM.",
            )
        return Output(operand, self._share[0], self._share[1], fractal)

    def _set_factor(self, name: str, kind: MatmulType, tensor: BaseTensor, transpose: bool) -> None:
        self._tiled(f"set_tensor_{name.lower()}")
        self._operands[name], self._transposed[name] = self._typed(name, tensor), transpose
        self._job, self._operands_are_fresh = None, True
        if transpose != bool(kind.is_trans):
            # Only a 16-bit operand that is declared transposed may also be used plain.
            self._report(
                "tiling-mismatch",
                f"{name} is set with transpose={transpose}, but its MatmulType has is_trans={bool(kind.is_trans)}",
                "The call decides how the bytes are read, and the type how the buffers are sized. Make them agree.",
                "error" if transpose or kind.dtype.bits != 16 else "warning",
            )

    def _typed(self, name: str, tensor: BaseTensor) -> Operand:
        """The tensor's bytes, seen as the type that the object was declared with."""
        operand = operand_of(tensor, f"the Matmul's {name}")
        kind = self._types[name] or MatmulType(
            TPosition.GM,
            CubeFormat.ND,
            self._c.dtype if self._c.dtype is operand.dtype else self._a.dtype.accumulator,
        )
        declared = MEMORY_AT.get(kind.position, "GM")
        if operand.memory != declared:
            raise Fault(
                "tiling-mismatch",
                f"{name} lies in {operand.memory}, but its MatmulType says {kind.position.name}",
                "Make them agree.",
            )
        if operand.dtype is not kind.dtype:
            self._report(
                "tiling-mismatch",
                f"{name} holds {operand.dtype}, but its MatmulType says {kind.dtype}",
                f"Its bytes are taken for {kind.dtype}. Make them agree.",
            )
        if name == "bias":
            floats = [known for known in bias_dtypes(self._core.arch) if known != "int32"]
            check_dtype("Matmul", "bias", kind.dtype, ["int32"] if self._a.dtype.is_int() else floats)
        return operand._replace(dtype=kind.dtype)

    def _check_types(self, policy: int | None) -> None:
        if policy:
            raise Fault("unsupported", "Matmul policies are not emulated", "Leave matmul_policy out.")
        for name, kind in self._types.items():
            if kind is None and name == "bias":
                continue
            if not isinstance(kind, MatmulType):
                raise Fault(
                    "bad-parameter",
                    f"the Matmul's {name} is a {type(kind).__name__}",
                    "Pass an asc.adv.MatmulType.",
                )
            if kind.position != TPosition.GM and (name != "C" or MEMORY_AT.get(kind.position) != "UB"):
                raise Fault(
                    "unsupported",
                    f"a Matmul with {name} at {kind.position.name} is not emulated",
                    "Keep A, B and the bias in GM, and send C to GM or UB.",
                )
        if self._a.dtype is not self._b.dtype and not (
            self._a.dtype.name.startswith("float8") and self._b.dtype.name.startswith("float8")
        ):
            raise Fault(
                "bad-parameter",
                f"A is {self._a.dtype} but B is {self._b.dtype}",
                "The cube multiplies equal types. Cast one on the host.",
            )

    def _worker(self, call: str) -> OwnCube | CubeNextDoor:
        if self._backend is None:
            raise Fault(
                "call-order",
                f"{call} comes before register_matmul",
                "Register the object first; that gives it its buffers.",
            )
        return self._backend

    def _tiled(self, call: str) -> TCubeTiling:
        self._worker(call)
        if self._tiling is None:
            raise Fault(
                "call-order",
                f"{call} comes before the Matmul has a tiling",
                "Pass one to register_matmul, or call init(tiling).",
            )
        return self._tiling

    def _report(self, kind: Kind, what: str, advice: str, severity: Severity = "error") -> None:
        self._core.report(Note(kind, what, advice, severity))


class Iteration:
    """What `iterate` gives: a loop over the blocks, or, as a condition, whether one more was computed."""

    def __init__(self, matmul: Matmul, onto_previous: bool) -> None:
        self._matmul, self._onto_previous = matmul, onto_previous

    def __bool__(self) -> bool:
        return self._matmul._advance(self._onto_previous)

    def __iter__(self) -> Iterator[int]:
        count = Int(0)
        while self:
            yield count
            count = Int(count + 1)

    def __enter__(self) -> int:
        raise Fault(
            "unsupported",
            "`with matmul.iterate()` is a loop only in an @asc.jit function whose source can be read",
            "Put @asc.jit on this function, or write `for count in matmul.iterate():`.",
        )

    def __exit__(self, *error: object) -> None:
        """Never reached; Python looks it up before it calls `__enter__`."""
