"""Chips and their architectures, read from `datasets/`."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..bundled import DATASETS
from ..errors import InputError
from .units import GIB, KIB, MIB

DEFAULT_CHIP = "Ascend910B1"


class Figure(NamedTuple):
    """One fact, with its source or, when `assumed`, the reason for the guess."""

    value: Any
    source: str
    assumed: bool


@dataclass(frozen=True, eq=False)
class Architecture:
    """What one AI core looks like. `memory` gives each on-chip buffer's size in bytes."""

    name: str
    memory: Mapping[str, int] = field(repr=False)
    l0a_layout: str = field(repr=False)
    cube_inputs: tuple[str, ...] = field(repr=False)
    features: frozenset[str] = field(repr=False)
    system_workspace: int = field(repr=False)
    bias_block_bytes: int = field(repr=False)
    mmad_k_per_cycle: Mapping[str, int] = field(repr=False)
    bytes_per_cycle: Mapping[str, int] = field(repr=False)
    figures: Mapping[str, Figure] = field(repr=False)

    def has(self, feature: str) -> bool:
        return feature in self.features


@dataclass(frozen=True, eq=False)
class Chip:
    """One model of Ascend NPU. `figures` says where each number comes from."""

    name: str
    aliases: tuple[str, ...] = field(repr=False)
    arch: Architecture
    cube_cores: int
    vector_cores: int
    clock_mhz: int
    l2_bytes: int = field(repr=False)
    l2_tb_per_s: float = field(repr=False)
    gm_bytes: int = field(repr=False)
    gm_tb_per_s: float = field(repr=False)
    figures: Mapping[str, Figure] = field(repr=False)


def chip(name: "str | Chip" = DEFAULT_CHIP) -> Chip:
    """The chip of that name, such as "Ascend910B1", or of a short name: "A2", "A3" or "950"."""
    if isinstance(name, Chip):
        return name
    wanted = str(getattr(name, "value", name)).strip().lower()
    for known in _chips():
        if wanted in (spelling.lower() for spelling in (known.name, *known.aliases)):
            return known
    choices = ", ".join(c.name + "".join(f" ({alias})" for alias in c.aliases) for c in _chips())
    raise InputError(f"There is no chip named {name!r}; choose one of {choices}.")


def chip_names() -> list[str]:
    """The vendor's names of the chips that we emulate."""
    return [known.name for known in _chips()]


def chips_with(feature: str) -> str:
    """The chips that have a feature, as words for a message."""
    return " or ".join(known.name for known in _chips() if known.arch.has(feature) and known.aliases)


@cache
def _chips() -> tuple[Chip, ...]:
    return tuple(_read_chip(path) for path in sorted((DATASETS / "chips").glob("*.toml")))


def _read_chip(path: Path) -> Chip:
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    figures = _figures(table)
    return Chip(
        name=table["name"],
        aliases=tuple(table["aliases"]),
        arch=_architecture(table["architecture"]),
        cube_cores=figures["cube_cores"].value,
        vector_cores=figures["vector_cores"].value,
        clock_mhz=figures["clock_mhz"].value,
        l2_bytes=figures["l2_mib"].value * MIB,
        l2_tb_per_s=figures["l2_tb_per_s"].value,
        gm_bytes=figures["gm_gib"].value * GIB,
        gm_tb_per_s=figures["gm_tb_per_s"].value,
        figures=figures,
    )


@cache
def _architecture(name: str) -> Architecture:
    table = tomllib.loads((DATASETS / "architectures" / f"{name}.toml").read_text(encoding="utf-8"))
    figures = _figures(table)

    def section(title: str) -> dict[str, int]:
        return {key: entry["value"] for key, entry in table[title].items()}

    return Architecture(
        name=name,
        memory={space: int(size * KIB) for space, size in section("memory_kib").items()},
        l0a_layout=figures["l0a_layout"].value,
        cube_inputs=tuple(figures["cube_inputs"].value),
        features=frozenset(figures["features"].value),
        system_workspace=figures["system_workspace_mib"].value * MIB,
        bias_block_bytes=figures["bias_block_bytes"].value,
        mmad_k_per_cycle=section("mmad_k_per_cycle"),
        bytes_per_cycle=section("bytes_per_cycle"),
        figures=figures,
    )


def _figures(table: Mapping[str, Any], prefix: str = "") -> dict[str, Figure]:
    found = {}
    for key, entry in table.items():
        if isinstance(entry, dict) and "value" in entry:
            assumed = "assumed" in entry
            found[prefix + key] = Figure(entry["value"], entry["assumed" if assumed else "source"], assumed)
        elif isinstance(entry, dict):
            found |= _figures(entry, f"{prefix}{key}.")
    return found
