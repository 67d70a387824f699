import re

import numpy as np

from ascend_lab import acl, asc, catlass, layouts
from ascend_lab.asc.runtime.config import KernelType
from ascend_lab.catlass import Arch, steps, tla
from tests.catlass.helpers import assert_product, numbers
from tests.conformance.cases import every_row

ROWS = every_row("l1_to_l0a_streams.jsonl")
PARAMS = {
    "LoadData2D": asc.LoadData2DParams,
    "LoadData2DV2": asc.LoadData2DParamsV2,
    "LoadData3DV2": asc.LoadData3DParamsV2,
    "LoadDataWithTranspose": asc.LoadData2dTransposeParams,
}


def replay(calls, dst, src):
    for call in calls:
        fields = {re.sub("([A-Z])", r"_\1", key).lower(): value for key, value in call.items()}
        op = fields.pop("op")
        if op == "SetFmatrix":
            asc.set_fmatrix(fields["l1_h"], fields["l1_w"], (0, 0, 0, 0), asc.FmatrixMode.FMATRIX_LEFT)
            continue
        size = src.dtype.sizeof()
        args = (
            dst[fields.pop("dst_byte") // size :],
            src[fields.pop("src_byte") // size :],
            PARAMS[op](**fields),
        )
        asc.pipe_barrier(asc.PipeID.PIPE_MTE1)
        if op == "LoadDataWithTranspose":
            asc.load_data_with_transpose(*args)
        elif op == "LoadData3DV2":
            asc.load_data(*args, default_config=asc.IsResetLoad3dConfig(False, False))
        else:
            asc.load_data(*args)


@asc.jit(kernel_type=KernelType.AIC_ONLY)
def times_identity(a, eye, c, row, copy):
    matrix = steps.to_l1(a, tla.MakeLayout[a.dtype, row["src_layout"]](*row["src_shape"]))
    dst = steps.in_l0a(tla.MakeLayout[a.dtype, row["dst_layout"]](*row["tile_shape"]))
    copy(dst, tla.GetTile(matrix, row["tile_origin"], row["tile_shape"]))
    m, k = row["tile_shape"]
    for first in range(0, k, 64):
        form = tla.MakeLayout[a.dtype, "nZ"](k, 64)
        b = steps.to_l0b(steps.to_l1(eye + first // 64 * form.size, form))
        steps.multiply(c + first * m, dst, b, m=max(m, 2))


def read_back(row, copy):
    """The cube reads L0A in the chip's own layout, so a product with the identity shows what lies there."""
    acl.set_chip(row["chip"])
    assert row["dst_layout"] == Arch.of(row["chip"]).arch.l0a_layout
    (top, left), (m, k) = row["tile_origin"], row["tile_shape"]
    matrix, blocks = numbers(row["src_shape"], row["dtype"]), -(-k // 64)
    eye = np.eye(k, blocks * 64, dtype=matrix.dtype)
    c = np.zeros((blocks, m, 64), asc.DataType(row["dtype"]).accumulator.numpy)
    packed_eye = np.concatenate([layouts.pack(part, "nZ") for part in np.hsplit(eye, blocks)])
    run = times_identity[1](layouts.pack(matrix, row["src_layout"]), packed_eye, c, row, copy)
    assert_product((np.hstack(c), run), matrix[top : top + m, left : left + k], eye)
    return [
        (e.name, e.instruction.params, e.instruction.operands)
        for e in run.trace.program()
        if "Load" in e.name
    ]


@ROWS
def test_l1_to_l0a_streams_replay_to_the_tile_and_our_copy_makes_the_same_calls(row):
    plans = []
    theirs = read_back(row, lambda dst, src: replay(row["calls"], dst.data(), src.data()))
    ours = read_back(row, lambda dst, src: plans.append(catlass.TileCopyTla[row["chip"]]()(dst, src)))
    assert [call.to_dict() for call in plans[0].calls] == row["calls"]
    assert ours == theirs
