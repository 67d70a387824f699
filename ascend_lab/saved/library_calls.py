"""What a run of aclblasLt has beside its launch: the algorithm and, from `gemm`, the results and the ranking."""

from typing import Any

import numpy as np

from ..blaslt import AlgoConfigAttribute, GemmRun, MatmulAlgo, Status, matmul_algo_config_set_attribute
from ..blaslt.execution import BlasLtRun
from ..blaslt.heuristic import HeuristicResult
from ..hardware import dtypes
from ..machine import Run
from ..tiling import TCubeTiling
from .archive import DataWriter, array_at, typed
from .values import all_of

_ATTRIBUTES = ("TILE_ID", "STAGES_ID", "SPLITK_NUM", "REDUCTION_SCHEME")
_ARRAYS = ("output", "aux", "bias_gradient")


def encode_library_call(run: Run, data: DataWriter) -> dict[str, Any] | None:
    if not isinstance(run, BlasLtRun):
        return None
    stored = {
        "algo": _encode_algo(run.algo),
        "tiling": run.tiling.to_dict(),
        "swapped": bool(run.swapped),
        "workspace_size": int(run.workspace_size),
        "estimate_us": float(run.estimate_us),
        "beyond_release": run.beyond_release,
    }
    if isinstance(run, GemmRun):
        stored["arrays"] = {name: _encode_array(getattr(run, name), data) for name in _ARRAYS}
        stored["algorithms"] = [
            [
                _encode_algo(it.algo),
                int(it.workspace_size),
                it.state,
                float(it.waves_count),
                float(it.time_us),
            ]
            for it in run.algorithms
        ]
    return stored


def decode_library_call(stored: dict[str, Any], launch: Run, data: np.ndarray) -> BlasLtRun:
    fields: dict[str, Any] = vars(launch) | {
        "algo": _decode_algo(stored["algo"]),
        "tiling": TCubeTiling(**stored["tiling"]),
        "swapped": typed(stored["swapped"], bool),
        "workspace_size": typed(stored["workspace_size"], int),
        "estimate_us": typed(stored["estimate_us"], float),
        "beyond_release": all_of(str, tuple(stored["beyond_release"])),
    }
    if "arrays" not in stored:
        return BlasLtRun(**fields)
    fields |= {name: _decode_array(stored["arrays"][name], data) for name in _ARRAYS}
    ranking = [
        HeuristicResult(
            _decode_algo(algo), typed(size, int), Status(state), typed(waves, float), typed(us, float)
        )
        for algo, size, state, waves, us in stored["algorithms"]
    ]
    return GemmRun(**fields, algorithms=ranking)


def _encode_algo(algo: MatmulAlgo) -> dict[str, int]:
    attributes = {name: int(algo[AlgoConfigAttribute[name]]) for name in _ATTRIBUTES}
    return attributes | {"max_workspace_bytes": int(algo.max_workspace_bytes)}


def _decode_algo(stored: dict[str, Any]) -> MatmulAlgo:
    algo = MatmulAlgo()
    for name in _ATTRIBUTES:
        matmul_algo_config_set_attribute(algo, AlgoConfigAttribute[name], stored[name])
    algo.max_workspace_bytes = typed(stored["max_workspace_bytes"], int)
    return algo


def _encode_array(array: np.ndarray | None, data: DataWriter) -> list[Any] | None:
    if array is None:
        return None
    kind = dtypes.dtype(array.dtype)
    return [kind.name, array.shape, data.add(kind.encode(array))]


def _decode_array(stored: Any, data: np.ndarray) -> np.ndarray | None:
    if stored is None:
        return None
    name, shape, span = stored
    return dtypes.dtype(typed(name, str)).decode(array_at(data, span)).reshape(all_of(int, tuple(shape)))
