"""Nothing public shows in a notebook as `<object at 0x...>`."""

from types import ModuleType

import numpy as np
import pytest
from IPython.lib.pretty import pretty

import ascend_lab as lab
from ascend_lab import asc
from tests.racy import X, doubled
from tests.widgets.every_view import one_of_each, small_run

# These hold names, or give an object of another class, so nobody has an instance of one.
NAMESPACES = {"Arch", "ConstExpr", "DataType", "Mutex", "PlatformAscendCManager"}


def public(module=lab):
    for name in module.__all__:
        member = getattr(module, name)
        yield from public(member) if isinstance(member, ModuleType) else [member]


def reachable(root, seen, depth=3):
    """One object of each of our classes that public attributes lead to."""
    if type(root) in (list, tuple, dict):
        for first in list(root.values() if isinstance(root, dict) else root)[:1]:
            yield from reachable(first, seen, depth)
    elif type(root).__module__.startswith("ascend_lab.") and type(root) not in seen:
        seen.add(type(root))
        yield root
        for name in dir(root) if depth and not isinstance(root, lab.widgets.View) else ():
            if not name.startswith("_"):
                yield from reachable(getattr(root, name, None), seen, depth - 1)


def test_every_public_class_and_constant_says_what_it_is():
    classes = {each for each in public() if isinstance(each, type)}
    assert len(classes) > 100
    assert {kind.__name__ for kind in classes if kind.__repr__ is object.__repr__} == NAMESPACES
    constants = [each for each in public() if type(each).__module__.startswith("ascend_lab.")]
    assert not [repr(each) for each in constants if " at 0x" in repr(each)]


def test_what_the_api_returns_says_what_it_is():
    problem = lab.tiling.Problem(64, 64, 64)
    tiling = lab.tiling.plan(problem)
    with pytest.raises(lab.KernelError) as failed:
        doubled[1](X, np.zeros_like(X), False)
    views = one_of_each()
    roots = [
        *(lab.chip("950"), problem, tiling, lab.tiling.estimate(tiling, problem), small_run(), failed.value),
        *(lab.tiling.explain_plan(problem), asc.lib.host.MultiCoreMatmulTiling(), doubled),
        *(asc.ShapeInfo([2, 3]), asc.Field(asc.int32), lab.catlass.TileCopyTla["A2"](), lab.widgets.Model()),
        *views,
        lab.layouts.layout("zN", (32, 32), "float16"),
        *(view.model for view in views),
    ]
    seen = set()
    texts = {type(each).__name__: pretty(each) for root in roots for each in reachable(root, seen)}
    assert texts.keys() >= {"Chip", "Trace", "Golden", "Finding", "Event", "Timing", "FractalLayout"}
    assert not {name: text[:200] for name, text in texts.items() if " at 0x" in text or len(text) > 4000}


def test_a_kernels_own_objects_say_what_they_hold():
    said = []

    @asc.jit
    def kernel():
        pipe, queue = asc.TPipe(), asc.TQue(asc.TPosition.VECIN, 1)
        pipe.init_buffer(queue, 2, 64)
        tensor = queue.alloc_tensor(asc.float32)
        half = asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, asc.float16)
        things = pipe, queue, asc.TBuf(), asc.LocalMemAllocator(), asc.adv.Matmul(a=half, b=half, c=half)
        said.extend(map(repr, things))
        queue.free_tensor(tensor)

    kernel[1]()
    assert "buffers: 2" in said[0] and "VECIN" in said[1] and "none yet" in said[2]
    assert "UB" in said[3] and "float16" in said[4]


def test_a_chip_shows_its_memories():
    assert "256 KiB" in lab.chip("950")._repr_html_() and "24 cube" in lab.chip("A2")._repr_html_()
