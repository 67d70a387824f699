"""Host arrays of any origin, as numpy arrays."""

from typing import Any

import numpy as np

from ..errors import InputError
from .dtypes import dtype


def is_torch_tensor(value: Any) -> bool:
    return any(base.__module__ == "torch" and base.__name__ == "Tensor" for base in type(value).__mro__)


def as_array(value: Any, name: str) -> np.ndarray:
    """A numpy array that shares its memory with `value` where that is an array or a CPU torch tensor."""
    if is_torch_tensor(value):
        return _from_torch(value.detach(), name)
    try:
        return np.asarray(value)
    except (TypeError, ValueError):
        raise InputError(
            f"{name} must be a rectangular array of numbers, with rows of equal length."
        ) from None


def _from_torch(tensor: Any, name: str) -> np.ndarray:
    if tensor.device.type != "cpu":
        raise InputError(f"{name} is a torch tensor on {tensor.device}; move it to the host with .cpu().")
    try:
        return tensor.numpy()
    except TypeError:
        # numpy has no bfloat16 or fp8 of its own, so these cross as integers of the same width.
        import torch  # type: ignore[import-not-found, unused-ignore]

        kind = dtype(tensor.dtype)
        return tensor.view(torch.int16 if kind.bits == 16 else torch.uint8).numpy().view(kind.numpy)
