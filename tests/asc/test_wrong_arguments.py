"""What the wild calls found, and where the checks differed from the vendor's pages."""

import numpy as np
import pytest

import ascend_lab as lab
from ascend_lab import acl, asc
from tests.asc.ub_bench import image, refusal, run, ub
from tests.kernels import failure, kinds, window

H, P, MANY = asc.half, asc.TPosition, np.arange(4)


def misspelt(params):
    params.blockLen = 1
    return params


def filled_queue():
    queue = asc.TQue(P.VECIN, 1)
    asc.TPipe().init_buffer(queue, 1, 32)
    return queue


@pytest.mark.parametrize(
    ("kind", "mistake"),
    [
        ("bad-parameter", lambda gm: gm.set_value(0, None)),
        ("bad-parameter", lambda gm: gm.set_value(0, "8")),
        ("bad-parameter", lambda gm: gm.set_value(0, [1, 2])),
        ("bad-parameter", lambda gm: gm.set_value(0, 10**400)),
        ("bad-parameter", lambda gm: gm.get_value(None)),
        ("bad-parameter", lambda gm: gm.get_phy_addr(MANY)),
        ("bad-parameter", lambda gm: ub(asc.int32).set_value(0, float("nan"))),
        ("bad-parameter", lambda gm: asc.data_copy(ub(H), gm, misspelt(asc.DataCopyParams()))),
        ("bad-parameter", lambda gm: asc.data_copy(ub(H), gm, asc.DataCopyParams(1, [1]))),
        ("bad-parameter", lambda gm: asc.data_copy_pad(gm, ub(H), misspelt(asc.DataCopyExtParams()))),
        ("bad-parameter", lambda gm: asc.abs(ub(H), ub(H, 1), 8, 1, misspelt(asc.UnaryRepeatParams()))),
        ("bad-parameter", lambda gm: asc.mmad(gm, gm, gm, asc.MmadParams(is_bias=MANY))),
        ("bad-parameter", lambda gm: asc.create_vec_index(ub(H), MANY, 8)),
        ("bad-parameter", lambda gm: asc.cross_core_set_flag(0, MANY, asc.PipeID.PIPE_V)),
        ("bad-parameter", lambda gm: asc.dump_tensor(gm, 0, 1, H)),
        ("bad-parameter", lambda gm: asc.ceildiv(1, 0)),
        ("bad-parameter", lambda gm: asc.ceildiv(2.5, 1)),
        ("bad-parameter", lambda gm: asc.property(1)),
        ("bad-parameter", lambda gm: asc.ShapeInfo([float("inf")])),
        ("bad-parameter", lambda gm: asc.ShapeInfo([2]).shape(0.0)),
        ("bad-parameter", lambda gm: asc.Array(H, 3)),
        ("bad-parameter", lambda gm: asc.TQueBind(MANY, P.VECIN)),
        ("bad-parameter", lambda gm: filled_queue().alloc_tensor(H, True)),
        ("bad-parameter", lambda gm: ub(H).set_addr_with_offset(3, 0)),
        ("bad-parameter", lambda gm: asc.adv.concat(3, ub(H), ub(H, 1), 1)),
        ("bad-parameter", lambda gm: asc.adv.axpy(ub(H), ub(H, 1), 10**400, 8)),
        ("capacity", lambda gm: asc.array(H, 2**31)),
        ("bad-parameter", lambda gm: asc.LocalTensorAuto(H, 10**400)),
        ("bad-parameter", lambda gm: asc.create_vec_index(ub(H), 10**400, 8)),
        ("bad-parameter", lambda gm: asc.gather_mask(ub(H), ub(H, 1), 1, MANY, 0, asc.GatherMaskParams())),
        ("capacity", lambda gm: asc.array(H, -1)),
        ("out-of-bounds", lambda gm: ub(H)[2**70]),
        ("out-of-bounds", lambda gm: ub(H)[-64].print(8)),
    ],
)
def test_a_wrong_argument_is_a_finding(kind, mistake):
    assert refusal(mistake, np.zeros(64, np.float16)) == [kind]


def test_copies_take_the_dtypes_and_addresses_of_their_pages():
    def as_type(gm, dtype, byte=0):
        return window(asc.GlobalAddress(gm.get_phy_addr(byte), dtype))

    def eight_bit(gm):
        asc.data_copy(ub(asc.fp8_e5m2), as_type(gm, asc.fp8_e5m2), 32)

    data, rows = np.zeros(256, np.uint8), asc.Nd2NzParams(1, 1, 4, 0, 4, 1, 1, 0)
    assert (refusal(eight_bit, data), refusal(eight_bit, data, chip="950")) == (["unsupported"], [])
    assert refusal(lambda gm: asc.data_copy(ub(H), as_type(gm, H, 1), 16), data) == ["misaligned"]
    assert refusal(lambda gm: asc.data_copy(ub(H), as_type(gm, H, 2), 16), data) == []
    assert refusal(lambda gm: asc.data_copy(ub(asc.int64), as_type(gm, asc.int64), rows), data) == [
        "bad-parameter"
    ]


@pytest.mark.parametrize(
    ("value", "warned"), [(-32768, False), (0xFFFF, False), (70000, True), (-32769, True)]
)
@pytest.mark.parametrize("store", [lambda t, v: t.set_value(0, v), lambda t, v: asc.duplicate(t, v, 16)])
def test_a_scalar_that_loses_bits_warns(store, value, warned):
    for _ in range(2):  # The second call finds the scalar in a cache.
        after, done = run(lambda: store(ub(asc.int16), value), image())
        assert after.view(np.uint16)[0] == value % 65536
        assert any("wraps around" in finding.what for finding in done.findings) == warned


def test_a_struct_field_that_loses_bits_warns():
    class Tiling(asc.Struct):
        length = asc.Field(asc.int32, 0)

    with pytest.warns(UserWarning, match="wraps around to 5"):
        assert Tiling(length=2**32 + 5).length == 5


def test_fractals_of_bytes_become_rows_only_on_the_950():
    def body(gm):
        asc.data_copy(gm, ub(asc.int8), asc.Nz2NdParamsFull(1, 2, 16, 1, 2, 16, 1))

    found = [refusal(body, np.zeros(32, np.int8), chip=chip) for chip in ("A2", "950")]
    assert found == [["unsupported"], []]


@pytest.mark.parametrize(("count", "warned"), [(65536, False), (65537, True)])
def test_an_index_that_may_pass_16_bits_warns(count, warned):
    def body():
        asc.reduce_max(ub(H, 20), ub(H), ub(H, 21), count, cal_index=True)

    assert any("16 bits" in finding.what for finding in run(body, image())[1].findings) == warned


@pytest.mark.parametrize(
    "mistake",
    [
        lambda device, host: acl.util.ptr_to_bytes(host, -1),
        lambda device, host: acl.util.bytes_to_ptr("text"),
        lambda device, host: acl.rt.malloc_host(2**40),
        lambda device, host: acl.rt.malloc(np.uint64(2**64 - 1)),
        lambda device, host: acl.rt.memset(device, 8, 0.5, 8),
        lambda device, host: acl.rt.memcpy(device + 200, 256, host, np.uint8(200), 1),
    ],
)
def test_a_wrong_host_call_is_refused(mistake):
    acl.init()
    acl.rt.set_device(0)
    with pytest.raises(lab.KernelError):
        mistake(acl.rt.malloc(256)[0], acl.rt.malloc_host(256)[0])


@pytest.mark.parametrize(
    "first",
    [
        lambda x: asc.data_copy(asc.LocalTensor(H, P.A1), window(x), 16),
        lambda x: [call(asc.HardEvent.MTE1_M) for call in (asc.set_flag, asc.wait_flag)],
    ],
)
def test_a_cube_kernel_under_plain_jit_is_told_the_line_that_mends_it(first):
    def kernel(x):
        first(x)

    x = np.zeros(16, np.float16)
    error = failure(asc.jit(kernel)[1], x)
    decorator = eval(str(error).rpartition("\n")[2].strip().removeprefix("@"), {"asc": asc})
    assert not kinds(decorator(kernel)[1](x))
