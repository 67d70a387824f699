"""A call made through the C-like interface on device memory, and a float64 reference that shares no code with it."""

from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import ml_dtypes
import numpy as np

from ascend_lab import acl, blaslt
from ascend_lab.acl import process

TYPES = {
    "float16": np.float16,
    "bfloat16": ml_dtypes.bfloat16,
    "float32": np.float32,
    "int8": np.int8,
    "int32": np.int32,
    "float8_e4m3fn": ml_dtypes.float8_e4m3fn,
    "float8_e5m2": ml_dtypes.float8_e5m2,
    "float4_e2m1": ml_dtypes.float4_e2m1fn,
}
ROUNDING = {"float16": 2.0**-10, "bfloat16": 2.0**-7, "float32": 2.0**-22, "int8": 0, "int32": 0}


class Device:
    def __init__(self, stream):
        self.stream, self.pointers = stream, []

    def malloc(self, size):
        self.pointers.append(acl.rt.malloc(max(size, 1), acl.ACL_MEM_MALLOC_HUGE_FIRST)[0])
        return self.pointers[-1]

    def upload(self, array):
        raw = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        pointer = self.malloc(raw.size)
        process.RUNTIME.write(pointer, raw)
        return pointer

    def download(self, pointer, size):
        acl.rt.synchronize_stream(self.stream)
        return process.RUNTIME.read(pointer, size).copy()


@contextmanager
def device(chip):
    acl.set_chip(chip)
    acl.init()
    acl.rt.set_device(0)
    made = Device(acl.rt.create_stream()[0])
    try:
        yield made
    finally:
        acl.rt.synchronize_stream(made.stream)
        for pointer in made.pointers:
            acl.rt.free(pointer)
        acl.rt.destroy_stream(made.stream)
        acl.rt.reset_device(0)
        acl.finalize()


class Buffer:
    """Matrices in GM. Their gaps are never written, and the allocation ends with the last element."""

    def __init__(self, gm, dtype, shape, order, ld, batch_gap=0, values=None):
        self.gm, self.dtype, self.shape, self.order, self.ld = gm, dtype, shape, order, ld
        _, rows, cols = shape
        self.bits = 4 if "float4" in dtype else np.dtype(TYPES[dtype]).itemsize * 8
        pitch = ld + ld % 2 * (self.bits == 4)
        self.stride = (cols if order == "COL" else rows) * pitch + 2 * batch_gap
        batch, row, col = np.indices(shape)
        self.places = batch * self.stride + (col * pitch + row if order == "COL" else row * pitch + col)
        self.count = int(self.places.max(initial=0)) + 1
        self.size = -(-self.count * self.bits // 8)
        self.pointer = gm.malloc(self.size)
        if values is not None and values.size:
            self._fill(values)
        self.before = gm.download(self.pointer, self.size)

    def _fill(self, values):
        flat = np.zeros(self.count + 1, TYPES[self.dtype])
        flat[self.places] = values.astype(TYPES[self.dtype])
        self.values = flat[self.places].astype(np.float64)
        raw = flat.view(np.uint8)
        if self.bits == 4:
            raw = raw[0:-1:2] | raw[1::2] << 4
        lines = (self.places.swapaxes(1, 2) if self.order == "COL" else self.places)[..., [0, -1]]
        for first, last in lines.reshape(-1, 2).tolist():
            start, end = first * self.bits // 8, -(-(last + 1) * self.bits // 8)
            process.RUNTIME.write(self.pointer + start, raw[start:end])

    def layout(self):
        layout = blaslt.matrix_layout_create(self.dtype, *self.shape[1:], self.ld)
        blaslt.matrix_layout_set_attribute(layout, blaslt.MATRIX_LAYOUT_ORDER, blaslt.Order[self.order])
        blaslt.matrix_layout_set_attribute(layout, blaslt.MATRIX_LAYOUT_BATCH_COUNT, self.shape[0])
        blaslt.matrix_layout_set_attribute(layout, blaslt.MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, self.stride)
        return layout

    def check(self, expected, error):
        """The elements are within `error` and their own rounding, and every other byte is as it was."""
        raw = self.gm.download(self.pointer, self.size)
        found = raw.view(TYPES[self.dtype])[self.places].astype(np.float64)
        if "int" in self.dtype:
            limits = np.iinfo(self.dtype)
            expected, error = expected.clip(limits.min, limits.max), error + 0.5
        slack = (
            error + np.abs(expected) * ROUNDING[self.dtype] + 2.0**-24 * (self.dtype == "float16") + 2.0**-126
        )
        assert (np.abs(found - expected) <= slack).all(), np.nanmax(np.abs(found - expected))
        gaps = np.ones(self.count, bool)
        gaps[self.places] = False
        gaps = gaps.repeat(self.bits // 8)
        assert (raw[gaps] == self.before[gaps]).all()
        return found


def gelu(x):
    return 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


def sigmoid(x):
    return 0.5 + 0.5 * np.tanh(x / 2)


CLAMP = (-0.75, 1.5)
ACTIVATIONS = {
    "RELU": lambda x, aux: np.maximum(x, 0),
    "GELU": lambda x, aux: gelu(x),
    "SIGMOID": lambda x, aux: sigmoid(x),
    "SWISH": lambda x, aux: x * sigmoid(x),
    "CLAMP": lambda x, aux: x.clip(*CLAMP),
    "DRELU": lambda x, aux: x * (aux > 0),
    "DGELU": lambda x, aux: x * (gelu(aux + 1e-5) - gelu(aux - 1e-5)) / 2e-5,
}


@dataclass
class Call:
    m: int
    n: int
    k: int
    chip: str = "A2"
    types: tuple = ("float16", "float16", "float32", "float32")
    orders: tuple = ("ROW",) * 4
    gaps: tuple = (0,) * 4
    lds: tuple | None = None
    transposes: str = "NN"
    batches: int = 1
    alpha: float = 1.0
    beta: float = 0.0
    c: str = "own"
    """Or "absent", or "d"."""
    epilogue: str = "DEFAULT"
    side_type: str | None = None
    """Of the bias and aux."""
    scale_type: str = "float32"
    scales: dict = field(default_factory=dict)
    zero_mx_scales: str = ""
    amax: bool = False
    workspace: int = 1 << 22
    pick: object = 0
    """A place in the ranking, modulo its length; an algorithm; or None."""
    null: tuple = ()
    seed: int = 0

    def run(self):
        with device(self.chip) as gm, ExitStack() as stack:
            self.gm, self.random = gm, np.random.default_rng(self.seed)
            return self._run(stack.enter_context)

    def _buffer(self, index, rows, cols, dtype=None, filled=True):
        dtype, order = dtype or self.types[index], self.orders[index]
        shape = (self.batches, rows, cols)
        values = self.random.integers(-9, 10, shape) if "int" in dtype else self.random.normal(size=shape)
        ld = self.lds[index] if self.lds else (rows if order == "COL" else cols) + self.gaps[index]
        if ld < (rows if order == "COL" else cols):
            filled = False
        buffer = Buffer(self.gm, dtype, shape, order, ld, self.gaps[index], values if filled else None)
        if not hasattr(buffer, "values"):
            buffer.values = np.zeros(shape)
        return buffer

    def _operand(self, index, outer, put):
        """The buffer, and its numbers as [batch, outer, k]."""
        name, k_last = "AB"[index], (index == 0) == (self.transposes[index] == "N")
        buffer = self._buffer(index, *((outer, self.k) if k_last else (self.k, outer)))
        values = buffer.values if k_last else buffer.values.swapaxes(1, 2)
        put(f"TRANS{name}", self.transposes[index])
        if self.types[index].startswith(("float8", "float4")):
            codes = self.random.integers(124, 130, (self.batches, outer, -(-self.k // 64), 2), np.uint8)
            codes *= name not in self.zero_mx_scales
            factors = 2.0 ** (codes.reshape(*codes.shape[:2], codes.shape[2] * 2) - 127.0)
            values = values * factors.repeat(32, axis=2)[..., : self.k]
            k_along_lines = k_last == (buffer.order == "ROW")
            put(f"{name}_SCALE_POINTER", self.gm.upload(codes if k_along_lines else codes.swapaxes(1, 2)))
        return buffer, values

    def _run(self, enter):
        gm, m, n, words = self.gm, self.m, self.n, self.epilogue.split("_")
        handle = enter(blaslt.create())
        compute = blaslt.COMPUTE_32I if self.types[0] == "int8" else blaslt.COMPUTE_32F
        desc = enter(blaslt.matmul_desc_create(compute, self.scale_type))

        def put(name, value):
            blaslt.matmul_desc_set_attribute(desc, blaslt.MatmulDescAttribute[name], value)

        (a, left), (b, right) = self._operand(0, m, put), self._operand(1, n, put)
        d = self._buffer(3, m, n, filled=self.c == "d")
        c = d if self.c == "d" else self._buffer(2, m, n, filled=self.beta != 0)
        put("EPILOGUE", blaslt.Epilogue[self.epilogue])
        put("EPILOGUE_ACT_ARG0_EXT", CLAMP[0])
        put("EPILOGUE_ACT_ARG1_EXT", CLAMP[1])
        scale = dict.fromkeys(("A", "B", "C", "D", "EPILOGUE_AUX"), 1.0) | self.scales
        for name, value in self.scales.items():
            put(f"{name}_SCALE_POINTER", gm.upload(np.float32([value])))
        side_type = self.side_type or d.dtype
        if self.side_type:
            put("BIAS_DATA_TYPE", side_type)
            put("EPILOGUE_AUX_DATA_TYPE", side_type)
        aux = self._buffer(3, m, n, side_type, filled=words[0] in ("DRELU", "DGELU"))
        put("EPILOGUE_AUX_POINTER", aux.pointer)
        put("EPILOGUE_AUX_LD", aux.ld)
        put("EPILOGUE_AUX_BATCH_STRIDE", aux.stride)
        length = n if self.epilogue == "BGRADB" else m
        numbers = self.random.normal(size=(1, length, 1)) * 3 if "BIAS" in words else None
        bias = Buffer(gm, side_type, (1, length, 1), "ROW", 1, values=numbers)
        put("BIAS_POINTER", bias.pointer)
        amax = Buffer(gm, "float32", (1, 1, 1), "ROW", 1)
        put("AMAX_D_POINTER", amax.pointer if self.amax else None)

        layouts = [enter(x.layout()) for x in (a, b, c, d)]
        algo, size = self._choose(handle, desc, layouts, enter)
        arguments = {
            "handle": handle,
            "compute_desc": desc,
            "alpha": self.alpha,
            "a": a.pointer,
            "a_desc": layouts[0],
            "b": b.pointer,
            "b_desc": layouts[1],
            "beta": self.beta,
            "c": None if self.c == "absent" else c.pointer,
            "c_desc": layouts[2],
            "d": d.pointer,
            "d_desc": layouts[3],
        }
        given = (arguments | dict.fromkeys(self.null)).values()
        run = blaslt.matmul(*given, algo, gm.malloc(size) if size else None, size, gm.stream)
        if not (m and n):
            assert run is None
            assert (gm.download(d.pointer, d.size) == d.before).all()
            return None
        assert run.findings == []

        alpha, beta = self.alpha * scale["A"] * scale["B"], self.beta * scale["C"]
        x = alpha * left @ right.swapaxes(1, 2) + beta * c.values
        magnitude = abs(alpha) * np.abs(left) @ np.abs(right).swapaxes(1, 2) + np.abs(beta * c.values)
        if "BIAS" in words:
            x, magnitude = x + bias.values, magnitude + np.abs(bias.values)
        error = 0 if self.scale_type == "int32" else 2e-6 * (magnitude + (words[0] == "SIGMOID"))
        if "AUX" in words:
            aux.check(x * scale["EPILOGUE_AUX"], error * scale["EPILOGUE_AUX"])
        x = ACTIVATIONS.get(words[0], lambda x, aux: x)(x, aux.values * scale["EPILOGUE_AUX"])
        stored = d.check(x * scale["D"], 2 * error * scale["D"])
        if "BGRAD" in self.epilogue:
            terms = {"BGRADA": left, "BGRADB": right}.get(self.epilogue, stored)
            bias.check(terms.sum((0, 2))[None, :, None], 2e-6 * np.abs(terms).sum((0, 2))[None, :, None])
        if self.amax:
            amax.check(np.abs(stored).max(keepdims=True), 0)
        return run

    def _choose(self, handle, desc, layouts, enter):
        if not isinstance(self.pick, int):
            return self.pick, self.workspace
        pref = enter(blaslt.matmul_preference_create())
        blaslt.matmul_preference_set_attribute(pref, blaslt.MATMUL_PREF_MAX_WORKSPACE_BYTES, self.workspace)
        found = blaslt.matmul_algo_get_heuristic(handle, desc, *layouts, pref, 99)
        chosen = found[self.pick % len(found)]
        return chosen.algo, chosen.workspace_size
