"""Runs a few calls on a UB whose first bytes come from an array and go back to it."""

import warnings

import numpy as np

from ascend_lab import acl, asc
from tests.kernels import window

SLOT = 8192
SIZE = 4 * SLOT


def ub(dtype, slot=0, offset=0):
    return asc.LocalTensor(dtype, asc.TPosition.VECCALC, slot * SLOT + offset)


def drain():
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def image(*arrays):
    """Zeros, with each array at the start of its slot."""
    raw = np.zeros(SIZE, np.uint8)
    for slot, array in enumerate(arrays):
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        raw[slot * SLOT :][: data.size] = data
    return raw


def run(body, before, *arrays, chip="A2"):
    """UB's bytes after `body(*arrays as GlobalTensors)`, and the run."""
    acl.set_chip(chip)

    @asc.jit(auto_sync=False)
    def kernel(memory, first, second):
        asc.data_copy(ub(asc.uint8), window(memory), SIZE)
        drain()
        body(*[window(first), window(second)][: len(arrays)])
        drain()
        asc.data_copy(window(memory), ub(asc.uint8), SIZE)

    after = before.copy()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        done = kernel[1](after, *arrays, *[np.zeros(1)] * (2 - len(arrays)), check="warn")
    return after, done


def errors(done):
    return [finding.kind for finding in done.findings if finding.severity == "error"]


def result(body, dtype, count, *sources, chip="A2"):
    """What `body` leaves in slot 0, with the sources in slots 1 and up."""
    after, done = run(body, image([], *sources), chip=chip)
    assert not errors(done), done.findings
    return dtype.decode(after[: dtype.nbytes(count)])


def refusal(body, *arrays, chip="A2"):
    """The kinds of error that `body` causes."""
    try:
        return errors(run(body, image(), *arrays, chip=chip)[1])
    except Exception as error:
        if not hasattr(error, "findings"):
            raise
        return errors(error)
