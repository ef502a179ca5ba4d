"""What an export target gives."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from railwright.analysis.records import Finding


@dataclass(frozen=True)
class Export:
    files: Mapping[str, Iterable[str | bytes]]
    """The content of each file, in pieces, by its path in the folder."""
    findings: Sequence[Finding] = ()
    """What the target cannot express, and what the site must supply."""
