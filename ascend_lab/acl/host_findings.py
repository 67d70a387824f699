"""Findings about the host's calls, at the user's line."""

from ..machine.findings import (
    Finding,
    Findings,
    KernelError,
    Kind,
    Note,
    Severity,
    check_mode,
    collect,
    deliver,
)
from ..machine.sites import Site, user_site


def report(
    kind: Kind, what: str, advice: str, severity: Severity = "error", site: Site | None = None
) -> None:
    """For a call that a card would let through."""
    deliver(_here(Note(kind, what, advice, severity), site), check_mode())


def refuse(kind: Kind, what: str, advice: str) -> KernelError:
    """The error for a call that fails on a card too, where it would only return a code."""
    findings = _here(Note(kind, what, advice))
    collect(findings)
    return KernelError(findings)


def _here(note: Note, site: Site | None = None) -> list[Finding]:
    site = site or user_site()
    return [Findings(site).add(note, site)]
