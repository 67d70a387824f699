"""What many test kernels share."""

import linecache

import numpy as np
import pytest

import ascend_lab as lab
from ascend_lab import asc

GM, ND = asc.TPosition.GM, asc.CubeFormat.ND


@asc.jit
def window(address, size=None):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address, size)
    return tensor


def workspace():
    return np.zeros(lab.chip().arch.system_workspace, np.uint8)


def failure(launch, *args, **options):
    """The KernelError that a launch raises."""
    with pytest.raises(lab.KernelError) as caught:
        launch(*args, **options)
    return caught.value


def kinds(run_or_error, severity="error"):
    return [finding.kind for finding in run_or_error.findings if finding.severity == severity]


def source_at(finding):
    """The text of the line that a finding, or a related place, points at."""
    return linecache.getline(finding.file, finding.line)
