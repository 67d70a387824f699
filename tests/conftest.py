import os

import pytest
from hypothesis import HealthCheck, settings

# Small products on two threads only fight with the other test workers.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def fresh_card(monkeypatch):
    """Each test starts with the default chip, no device set, and findings that raise."""
    from ascend_lab import hardware
    from ascend_lab.acl import process, runtime

    monkeypatch.setattr(process, "RUNTIME", runtime.Runtime(hardware.chip()))
    monkeypatch.delenv("ASCEND_LAB_CHECK", raising=False)
