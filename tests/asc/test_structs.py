import numpy as np
import pytest

import ascend_lab as lab
from ascend_lab import asc
from tests.kernels import failure, kinds, window


class Tile(asc.Struct):
    length = asc.Field(asc.int32, default=8)
    small = asc.Field(asc.int8, default=0)


class Config(asc.Struct):
    tile = asc.StructField(Tile)
    scale = asc.Field(asc.half)


def test_fields_hold_what_their_dtype_can():
    config = Config(tile=Tile(small=200), scale=0.1)
    assert (config.tile.small, config.scale, config.tile.length.ceildiv(3)) == (
        -56,
        float(np.float16(0.1)),
        3,
    )


def test_each_core_has_its_own_copy():
    @asc.jit
    def count_up(z, config):
        config.tile.length += 1
        window(z).set_value(asc.get_block_idx() * 16, config.tile.length)

    z, config = np.zeros(32, np.int32), Config(scale=1)
    count_up[2](z, config)
    assert (z[0], z[16], config.tile.length) == (9, 9, 8)


@pytest.mark.parametrize(
    ("fields", "words"), [({}, "no default"), ({"scale": 1, "size": 2}, "no field 'size'")]
)
def test_wrong_fields(fields, words):
    with pytest.raises(lab.AscendLabError, match=words):
        Config(**fields)


def test_an_array_checks_its_index():
    @asc.jit
    def third(index):
        assert asc.array(asc.int32, [1, 2, 3])[index] == 3

    third[1](2)
    assert kinds(failure(third[1], -1)) == ["out-of-bounds"]
