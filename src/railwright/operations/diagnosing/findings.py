"""A finding of `diagnose`: a cause, with its place and its evidence."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import Field

from railwright.devices.systems.ranges import condense
from railwright.files import display
from railwright.results.records import ClusterFinding, Finding, Record, Severity
from railwright.wording import inflected, listed

Layer = Literal["link", "host", "setup", "fabric", "transport", "rank", "job", "note"]
"""Where a finding lies, with causes before their effects.

link       a cable, module or port that is down or damaged
host       a server's own fault: a GPU error, no memory, a crash, slow compute
setup      a setting or a driver that keeps the job from using the network as built
fabric     what traffic met: drops, pauses, a silent NIC, a slow collective
transport  a connection that failed between two ends, either of which may be at fault
rank       a rank that stopped or lags, for a reason that the file does not show
job        the whole job timed out or slowed down
note       no fault of the cluster: a remark on the files or the design
"""
_LONGEST_QUOTE = 300
_MOST_SPANS = 6
_DATE = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d")


class Place(Record):
    """A reader gives what its file shows, and `Locator.complete` adds the rest."""

    rank: int | None = None
    host: str | None = None
    gpu: int | None = None
    """On its host, from 0."""
    nic: str | None = None
    """As the cable list names it. A reader may give any name of it: mlx5_3, eth4 or nic3."""
    device: str | None = None
    """The name that the file gave the NIC, if that is another."""
    address: str | None = None
    network: str | None = None
    switch: str | None = None
    port: str | None = None
    cable: str | None = None
    """Its two ends, the lower first. Any end of one cable gives the same text."""
    assumed: str | None = None
    """What had to be guessed to get from the file's names to the cable."""

    def __str__(self) -> str:
        nic = f"{self.nic} ({self.device})" if self.device else self.nic
        gpu = None if self.gpu is None or nic else f"GPU {self.gpu}"
        near = " ".join(filter(None, (self.host or self.address, gpu, nic)))
        far = " port ".join(filter(None, (self.switch, self.port)))
        where = " - ".join(filter(None, (near, far))) if near or not self.cable else self.cable
        return ", ".join(filter(None, (None if self.rank is None else f"rank {self.rank}", where)))


class Evidence(Record):
    file: str
    line: int | None = None
    text: str
    """The line itself, or what the file shows in a few words."""

    @classmethod
    def at(cls, path: Path, line: int | None, text: str) -> Self:
        text = " ".join(text.split())
        cut = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
        return cls(file=display(path), line=line, text=cut)


class DiagnosisFinding(ClusterFinding):
    layer: Layer = "note"
    ranks: list[int] = Field(default_factory=list)
    """Those that it blames, and not those that wait for them."""
    places: list[Place] = Field(default_factory=list)
    """By default, those of its `ranks`."""
    involves: list[Place] = Field(default_factory=list, exclude=True)
    """Places that it does not blame, but where a fault would explain it: the hosts of a slow test."""
    evidence: list[Evidence] = Field(default_factory=list)
    confirm: str | None = None
    """A command that shows whether it is so."""
    since: str | None = None
    """When it began, as the file gives the time."""
    symptoms: list[Finding] = Field(default_factory=list)
    """The findings that it explains. Their evidence has joined its own."""
    is_latent: bool = Field(False, exclude=True)
    """It will become a fault, and has cost no packet yet: weak light, or errors that FEC still corrects."""
    is_slowness: bool = Field(False, exclude=True)
    """It measures how much slower something ran, and does not know why."""
    as_designed: bool = Field(False, exclude=True)
    """A cost that the sound design has too, as ECMP's collisions. It is a note until something else is slow."""
    last_seen_s: float | None = Field(None, exclude=True)
    """Since 1970, if its files have dates."""

    @property
    def is_fault(self) -> bool:
        return self.severity != "info" and self.layer != "note"

    @property
    def since_s(self) -> float | None:
        """Since 1970, if `since` has a date. Its zone is not looked at."""
        if date := _DATE.search(self.since or ""):
            with suppress(ValueError):
                return datetime.fromisoformat(date[0]).replace(tzinfo=UTC).timestamp()
        return None

    @classmethod
    def of(cls, finding: Finding, **more: Any) -> Self:
        return cls(**dict(finding) | more)


def depth(finding: DiagnosisFinding) -> int:
    """Causes sort before their effects."""
    return get_args(Layer).index(finding.layer)


def gravity(severity: Severity) -> int:
    """Errors sort first."""
    return get_args(Severity).index(severity)


def in_words(places: Iterable[Place], most: int = 3) -> str:
    return listed(dict.fromkeys(map(str, places)), most=most)


def numbered(noun: str, numbers: Iterable[int]) -> str:
    """Text such as "rank 3" or "ranks 0-7, 12 and 40 more"."""
    distinct = set(numbers)
    spans = condense(distinct).split(",")
    if len(spans) > _MOST_SPANS:
        first_left_out = int(spans[_MOST_SPANS - 1].partition("-")[0])
        spans[_MOST_SPANS - 1 :] = [f"{sum(number >= first_left_out for number in distinct):,} more"]
    return f"{inflected(len(distinct), noun)} {listed(spans)}"
