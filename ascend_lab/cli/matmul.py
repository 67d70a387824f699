"""`ascend-lab matmul`: tiling, kernel, workspace and golden check, with a readable report."""

import re
from typing import Annotated

import typer

from .. import ops
from ..errors import InputError
from ..hardware.chips import DEFAULT_CHIP
from ..hardware.units import size_text
from ..ops.operands import check_size
from ..tiling import Problem, buffer_use, plan
from .progress_bar import progress_bar
from .saving import HtmlOption, Outputs, SaveOption


def matmul(
    m: Annotated[int, typer.Argument(metavar="M", help="Rows of A and C.")],
    n: Annotated[int, typer.Argument(metavar="N", help="Columns of B and C.")],
    k: Annotated[int, typer.Argument(metavar="K", help="Columns of A, and rows of B.")],
    chip: Annotated[str, typer.Option(help="A chip's name, or A2, A3 or 950.")] = DEFAULT_CHIP,
    dtype: Annotated[str, typer.Option(help="Of A and B: float16, bfloat16, float32 or int8.")] = "float16",
    out_dtype: Annotated[str | None, typer.Option(help="Of C. [default: float32, or int32 for int8]")] = None,
    bias: Annotated[bool, typer.Option("--bias", help="Add one value per column.")] = False,
    cores: Annotated[int | None, typer.Option(help="At most this many. [default: all cube cores]")] = None,
    base: Annotated[
        str | None, typer.Option(metavar="MxN[xK]", help="Fix the base block, as in 128x256x64; -1 is free.")
    ] = None,
    template: Annotated[str, typer.Option(help="norm or mdl.")] = "norm",
    transpose_a: Annotated[bool, typer.Option("--transpose-a", help="A is stored as K x M.")] = False,
    transpose_b: Annotated[bool, typer.Option("--transpose-b", help="B is stored as N x K.")] = False,
    split_k: Annotated[bool, typer.Option("--split-k", help="Let cores share K, by atomic add.")] = False,
    seed: Annotated[int, typer.Option(min=0, help="For the random matrices.")] = 0,
    show_host: Annotated[bool, typer.Option("--show-host", help="Print the host's ACL calls.")] = False,
    save: SaveOption = None,
    html: HtmlOption = None,
) -> None:
    """Multiply random matrices on the emulated chip, and check the result."""
    outputs = Outputs(save, html)
    problem = Problem(m, n, k, dtype, out_dtype, bias, transpose_a, transpose_b)
    check_size(problem)
    tiling = plan(problem, chip, cores, _base_block(base), template, split_k=split_k)
    a, b, offsets = ops.random_operands(problem, seed)
    with progress_bar("Running the kernel") as progress:
        run = ops.matmul(
            a,
            b,
            offsets,
            chip,
            tiling,
            cores,
            template,
            transpose_a,
            transpose_b,
            out_dtype,
            progress=progress,
        )
    print(report(run))
    if show_host:
        print("\nHost calls\n" + "\n".join(f"  {step}" for step in run.host_steps))
    outputs.write(run)
    raise typer.Exit(0 if run.golden.passed else 1)


def report(run: ops.MatmulRun) -> str:
    p, t = run.problem, run.tiling
    buffers = [
        f"{name:4}{use.used / use.capacity:5.0%} of {size_text(use.capacity):8} {use.formula}"
        for name, use in buffer_use(t, p, run.chip).items()
        if use.used
    ]
    counts = ", ".join(f"{count:,} {name}" for name, count in run.trace.counts().items())
    sections = {
        "Product": [
            f"C ({p.m} × {p.n}, {p.out_dtype}) = A ({p.m} × {p.k}) × B ({p.k} × {p.n}){' + bias' * p.bias}, "
            f"in {p.dtype}, on an emulated {run.chip.name}"
        ],
        "Tiling": [
            f"{t.usedCoreNum} core{'s' * (t.usedCoreNum > 1)}, each with a share of up to "
            f"{t.singleCoreM} × {t.singleCoreN} × {t.singleCoreK}",
            f"base block {t.baseM} × {t.baseN} × {t.baseK}, iterateOrder {t.iterateOrder}, {run.template} template",
            f"A: stepM {t.stepM}, stepKa {t.stepKa}, depthA1 {t.depthA1};  "
            f"B: stepN {t.stepN}, stepKb {t.stepKb}, depthB1 {t.depthB1}",
        ],
        "Buffers": buffers,
        "Workspace": [f"{size_text(run.chip.arch.system_workspace)} of GM for the Matmul library"],
        "Kernel": [f"{len(run.trace):,} instructions: {counts}"],
        "Time": [repr(run.timing)],
        "Checker": [line for finding in run.findings for line in finding.message.splitlines()]
        or ["no findings"],
    }
    lines = [
        f"{title if i == 0 else '':11}{line}"
        for title, body in sections.items()
        for i, line in enumerate(body)
    ]
    return "\n".join([*lines, "", str(run.golden)])


def _base_block(text: str | None) -> tuple[int, int, int]:
    sizes = [] if text is None else re.split(r"\s*[x×,]\s*|\s+", text.strip().lower())
    if text is not None and not (
        len(sizes) in (2, 3) and all(re.fullmatch(r"-?\d{1,9}", size) for size in sizes)
    ):
        raise InputError(f"--base takes two or three whole numbers, as in 128x256x64, not {text!r}.")
    m, n, k = (*map(int, sizes), -1, -1, -1)[:3]
    return m, n, k
