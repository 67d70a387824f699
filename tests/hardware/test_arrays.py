"""Every entry point takes the same values in every form, and changes none of them."""

import ml_dtypes
import numpy as np
import pytest

import ascend_lab as lab
from ascend_lab import asc

A, B = (np.random.default_rng(seed).integers(-4, 5, shape) for seed, shape in enumerate([(8, 32), (32, 24)]))
BIAS = np.arange(24, dtype=np.float32)


def read_only(x):
    x = x.copy()
    x.flags.writeable = False
    return x


def unaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


def tensor(x):
    torch = pytest.importorskip("torch")
    return torch.tensor(x.astype(np.float32)).to(getattr(torch, x.dtype.name))


FORMS = {
    "fortran": np.asfortranarray,
    "strided": lambda x: x.repeat(2, -1)[..., ::2],
    "reversed": lambda x: np.flip(np.flip(x).copy()),
    "swapped": lambda x: x.byteswap().view(x.dtype.newbyteorder()),
    "read-only": read_only,
    "unaligned": unaligned,
    "torch": tensor,
    "torch-strided": lambda x: tensor(x.T.copy()).t(),
    "torch-grad": lambda x: tensor(x).requires_grad_(),
}


@pytest.fixture(params=[(form, kind) for form in FORMS for kind in ("float16", "bfloat16")], ids="-".join)
def case(request):
    form, kind = request.param
    made = []

    def snapshot(x):
        return x.tobytes() if isinstance(x, np.ndarray) else x.tolist()

    def make(x):
        made.append((shaped := FORMS[form](x), snapshot(shaped)))
        return shaped

    yield make, np.dtype(getattr(ml_dtypes, kind, kind))
    assert all(snapshot(x) == before for x, before in made)


@asc.jit
def copy_kernel(x: asc.GlobalAddress, y: asc.GlobalAddress):
    source, target = asc.GlobalTensor(), asc.GlobalTensor()
    source.set_global_buffer(x)
    target.set_global_buffer(y)
    local = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, 256)
    asc.data_copy(local, source, 256)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(target, local, 256)


def test_any_form_gives_the_same_result(case):
    make, kind = case
    a, b, bias = make(A.astype(kind)), make(B.astype(kind)), make(BIAS)
    assert np.array_equal(lab.matmul(a, b, bias).output, A @ B + BIAS)
    assert np.array_equal(lab.blaslt.gemm(a, b).output, A @ B)
    assert lab.golden_check(make((A @ B + BIAS).astype(kind)), a, b, bias)
    assert not lab.golden_check(make((A @ B).astype(kind)), a, b, bias)
    packed = lab.layouts.pack(a, "zN")
    assert packed.tobytes() == lab.layouts.pack(A.astype(kind), "zN").tobytes()
    assert np.array_equal(lab.layouts.unpack(make(packed), "zN", A.shape), A)
    copy_kernel[1](a, out := np.zeros(A.shape, kind))
    assert np.array_equal(out, A)


@pytest.mark.parametrize("form", ["fortran", "strided", "swapped", "torch-strided", "torch-grad"])
def test_a_kernel_writes_into_any_writeable_form(form):
    out = FORMS[form](np.zeros(A.shape, np.float32))
    copy_kernel[1](A.astype(np.float32), out)
    assert out.tolist() == A.tolist()


def test_lists_take_the_other_dtype_or_32_bits():
    a, b = A.tolist(), B.tolist()
    for other in (b, B.astype(">f2"), B.astype(np.int8)):
        assert np.array_equal(lab.matmul(a, other).output, A @ B)
        assert np.array_equal(lab.blaslt.gemm(a, other).output, A @ B)
    assert lab.golden_check((A @ B).tolist(), a, b)
    assert (lab.layouts.pack(a, "zN").dtype, lab.layouts.pack([[0.5]], "zN").dtype) == (np.int32, np.float32)
    copy_kernel[1](a, out := np.zeros(A.shape, np.int32))
    assert np.array_equal(out, A)
    with pytest.raises(lab.AscendLabError, match="a list"):
        copy_kernel[1](out, a)
    with pytest.raises(lab.AscendLabError, match="do not fit int32"):
        lab.layouts.pack([[2**40]], "zN")


def test_a_sparse_tensor_is_refused():
    with pytest.raises(lab.AscendLabError, match="dense"):
        lab.matmul(tensor(A.astype(np.float32)).to_sparse(), B.tolist())


@pytest.mark.parametrize("side", [20_000, 10**6])
def test_too_large_is_refused_at_once_and_points_to_estimate(side):
    huge = np.broadcast_to(np.float16(1), (side, side))
    with pytest.raises(lab.AscendLabError, match=r"too large.*estimate"):
        lab.matmul(huge, huge)
    with pytest.raises(lab.AscendLabError, match="too large"):
        lab.golden_check(huge, huge, huge)
