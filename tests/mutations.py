"""Damaged copies of a good file, which reach deeper into a reader than random bytes do."""

from hypothesis import strategies as st

_MARKS = [bytes([mark]) for mark in b"\n\t ,;.-\"'[]{}()=#e09"] + [b"nan", b"9" * 30, "，".encode()]


@st.composite
def mutations(draw, good):
    raw = bytearray(good)
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(raw)))
        raw[start : start + draw(st.integers(0, 4))] = draw(st.sampled_from(_MARKS) | st.binary(max_size=3))
    return bytes(raw)
