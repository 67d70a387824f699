import numpy as np
import pytest

from ascend_lab import ops
from tests.cli.test_matmul_command import command

A, B, BIAS = (np.random.default_rng(0).integers(-9, 9, shape) for shape in [(20, 48), (48, 32), 32])
C = A @ B + BIAS
BINS = "matmul 20 32 48 --a a.bin --b b.bin --bias-file bias.bin"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, x, kind in [
        ("a", A, "f2"),
        ("b", B, "f2"),
        ("bt", B.T, "f2"),
        ("bias", BIAS, "f4"),
        ("c", C, "f4"),
    ]:
        x.astype(kind).tofile(f"{name}.bin")
        np.save(f"{name}.npy", x.astype(kind))
        np.savetxt(f"{name}.csv", x, "%d", ",")
    np.save("wide.npy", A.astype(float))


@pytest.mark.parametrize(
    "line",
    [
        BINS,
        "matmul --a a.npy --b bt.npy --transpose-b --bias-file bias.npy",
        "matmul --a a.csv --b b.csv --bias-file bias.csv --dtype int8 --compare c.csv",
        "matmul --a wide.npy --b b.csv --bias-file bias.bin --dtype bf16",
    ],
)
def test_files_go_in_and_the_result_comes_out(line, capsys):
    status, out, _ = command(f"{line} --out out.npy", capsys)
    assert status == 0 and "Tiling" in out
    assert np.array_equal(np.load("out.npy"), C)


def test_a_cards_output_is_judged_without_the_emulator(capsys, monkeypatch):
    monkeypatch.setattr(ops, "matmul", None)
    assert command(f"{BINS} --compare c.bin", capsys)[0] == 0
    (A @ B).astype("f4").tofile("card.bin")
    np.save("turned.npy", C.T.astype("f2"))
    np.save("noise.npy", np.random.default_rng(1).normal(size=C.shape))
    for name, words in [
        ("card.bin", "bias is missing"),
        ("turned.npy", "C is transposed"),
        ("noise.npy", "No known"),
    ]:
        status, out, _ = command(f"{BINS} --compare {name}", capsys)
        assert status == 1 and words in out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("matmul", "M N K"),
        ("matmul 4 4", "M N K"),
        ("matmul --a a.npy", "both --a and --b"),
        ("matmul 20 32 48 --compare c.bin", "both --a and --b"),
        ("matmul --a a.bin --b b.npy", "give M N K"),
        ("matmul --a a.npy --b b.npy --bias", "--bias-file"),
        ("matmul --a a.npy --b bt.npy", "as many columns"),
        ("matmul --a wide.npy --b b.npy", "--dtype float16"),
        ("matmul --a none.npy --b b.npy", "Cannot read none.npy"),
        (f"{BINS} --dtype float32", "1,920 B, but 20 × 48 float32 values take 3,840 B"),
        (f"{BINS} --compare c.bin --out-dtype float16", "--out-dtype"),
        (f"{BINS} --out ./a.bin", "would be overwritten"),
        (f"{BINS} --save a.bin", "would be overwritten"),
        ("matmul 99999 99999 99999 --a a.bin --b b.bin", "ascend-lab estimate"),
    ],
)
def test_wrong_use_is_one_line_and_status_2(line, words, capsys):
    status, out, err = command(line, capsys)
    assert (status, out, err.count("\n")) == (2, "", 1) and words in err
