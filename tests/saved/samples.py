"""The committed saved runs. `python -m tests.saved.samples RUN.alrun NAME` adds one; none is ever rewritten."""

import json
import re
import sys
import zipfile
from pathlib import Path

import ascend_lab as lab
from tests.saved.sameness import bytes_of, weight_of

SAMPLES = Path(__file__).parents[1] / "samples"
EXPECTED = SAMPLES / "runs.json"

# The last bit of these depends on the host's BLAS or maths library.
_ROUNDED = re.compile("Mmad|Exp|Ln|Log|Sqrt|Rsqrt|Soft|Rms|Sin|Cos|Tan|Sigmoid|Erf|Pow|Gelu", re.IGNORECASE)


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_members(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def facts_of(run):
    findings = [[finding.kind, finding.line] for finding in run.findings]
    return {"instructions": len(run.trace), "time_us": run.time_us, "findings": findings}


def add(source, name):
    members = members_of(source)
    members["run.json"] = re.sub(rb'"/[^"]*/([^"/]*)"', rb'"\1"', members["run.json"])
    with (SAMPLES / f"{name}.alrun").open("xb") as file:
        write_members(file, members)
    run = lab.load_run(SAMPLES / f"{name}.alrun")
    weight = weight_of(run) if any(map(_ROUNDED.match, run.trace.counts())) else None
    known = json.loads(EXPECTED.read_text()) if EXPECTED.exists() else {}
    known[name] = {"facts": facts_of(run), "bytes": bytes_of(run), "weight": weight}
    rows = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in sorted(known.items()))
    EXPECTED.write_text(f"{{\n{rows}\n}}\n")


if __name__ == "__main__":
    add(*sys.argv[1:])
