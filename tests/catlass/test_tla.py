import numpy as np
import pytest

import ascend_lab as lab
from ascend_lab.catlass import Arch, layout, tla
from ascend_lab.errors import InputError


@pytest.mark.parametrize("name", ["zN", "nZ", "zZ", "nN"])
@pytest.mark.parametrize("dtype", ["float16", "float32", "int8"])
def test_a_layout_finds_each_element_where_pack_puts_it(name, dtype):
    matrix = np.random.default_rng(0).integers(-99, 99, (37, 70)).astype(dtype)
    form, flat = tla.MakeLayout[dtype, name](37, 70), lab.layouts.pack(matrix, name)
    assert form.size == flat.size
    np.testing.assert_array_equal(flat[form(*np.indices(matrix.shape))], matrix)


def test_layouts_print_as_they_are_written():
    assert repr(tla.MakeLayout["half", layout.zN](32, 48)) == "((16, 2), (16, 3)):((16, 256), (1, 512))"
    assert repr(layout.ColumnMajor.MakeLayout(2, 3)) == "(2, 3):(1, 2)"
    assert repr(tla.MakeLayout(128)) == "(128):(1)"


def test_a_layout_by_hand_is_called_and_tiled():
    form = tla.MakeLayout(tla.MakeShape((4, 2), (4, 3)), tla.MakeStride((4, 16), (1, 32)))
    assert (form(1, 5), form.originShape()) == (37, (8, 12))
    tail = tla.GetTileLayout(form, (4, 4), (6, 10))
    assert (tail.shape(), tail.stride(), tail.originShape()) == (((4, 1), (4, 1)), form.stride(), (2, 2))


def test_tiles_of_tiles_add_their_coordinates():
    matrix = tla.MakeTensor(None, tla.MakeLayout["half", layout.zN](100, 100), Arch.PositionL1())
    tile = tla.GetTile(tla.TileView(matrix, (1, 1), (64, 32)), (32, 16), (16, 32))
    assert (tile.coord(), tile.originShape()) == ((96, 48), (4, 16))


@pytest.mark.parametrize(
    ("tag", "is_b", "offset"),
    [
        ("zZ", False, 3 * 32 + 32 + 2 + 1),
        ("nN", True, 3 * 32 + 32 + 2 + 1),
        ("RowMajor", False, 17 * 6 + 3),
        ("ColumnMajor", True, 17 * 6 + 3),
        ("ColumnMajor", False, 20 * 2 + 17 * 2 + 1),
        ("RowMajor", True, 20 * 2 + 17 * 2 + 1),
    ],
)
def test_mx_scales_go_in_pairs_along_k(tag, is_b, offset):
    order = -1 if is_b else 1
    assert tla.MakeMxScaleLayout["float8_e8m0_t", tag, is_b](*(20, 5)[::order])((17, 3)[::order]) == offset


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: tla.MakeLayout["half", "NZ"](16, 16), "no layout named"),
        (lambda: tla.MakeLayout["half", layout.zN](16.5, 16), "whole numbers"),
        (lambda: tla.MakeLayout["half", layout.zN](0, 16), "at least 1"),
        (lambda: tla.MakeLayout(16, 16), "is made as"),
        (lambda: layout.zN.MakeLayout(16, 16), "dtype"),
        (lambda: tla.MakeLayout((2, (2, 2)), (1, 2)), "nested alike"),
        (lambda: tla.MakeLayout(8)(1, 2), "1 plain numbers"),
        (lambda: tla.MakeMxScaleLayout["half", layout.zZ, False](16, 2), "float8_e8m0"),
        (lambda: tla.MakeTensor(np.zeros(4), tla.MakeLayout(4), Arch.PositionL1), "ndarray"),
        (lambda: tla.MakeTensor(None, tla.MakeLayout(4), "L1"), "PositionL1"),
    ],
)
def test_bad_input_is_explained(make, words):
    with pytest.raises(InputError, match=words):
        make()
