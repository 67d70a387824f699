"""Ready kernels with their host code, and the golden check."""

from .golden import Golden, golden_check
from .matmul import MatmulRun, matmul
from .operands import random_operands

__all__ = ["Golden", "MatmulRun", "golden_check", "matmul", "random_operands"]
