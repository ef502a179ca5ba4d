"""What importing a fabric gives. The fields are the keys of the JSON document."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, TypeVar

from railwright.results.outcome import Run
from railwright.results.records import ClusterFinding, Record, Severity

Action = Literal["remove", "move", "swap", "connect", "replace", "check"]

_NAMED = 3
_Value = TypeVar("_Value", int, float)


class FabricFinding(ClusterFinding):
    items: list[str] = []  # noqa: RUF012
    """Every case, of which the message names a few."""


class LinkCount(Record):
    between: str
    link_bps: float
    links: int


class Difference(Record):
    kind: Literal["missing", "unplanned", "moved", "speed", "port"]
    planned: str | None
    found: str | None
    network: str = "backend"


class Place(Record):
    rack: str
    """Empty for a device that the plan lacks."""
    device: str
    port: str

    def __str__(self) -> str:
        return f"{self.device} port {self.port}" if self.port[:1].isdecimal() else f"{self.device} {self.port}".strip()


class Step(Record):
    action: Action
    network: str
    at: Place
    to: Place | None
    """Where the plug goes in a move or a swap, and else the cable's other end."""
    note: str


class Coverage(Record):
    links: int
    """In the plan."""
    checked: int
    """Those of them that the files would show."""
    differences: int


class Cost(Record):
    measure: str
    """What `slowdown` compares, in words."""
    intended_s: float
    time_s: float | None = None
    """As built."""
    slowdown: float | None = None
    cannot_run: str | None = None


class Comparison(Record):
    links: int
    """Of the plan's backend."""
    matched_by_name: int
    matched_by_structure: dict[str, str]
    """The plan's name for each server and switch that has another."""
    ports_compared: bool
    differences: list[Difference]
    networks: dict[str, Coverage]
    work: list[Step]
    workloads: dict[str, Cost]


class Imported(Record):
    version: Literal[1] = 1
    findings: list[FabricFinding]
    format: str
    switches: int
    adapters: int
    links: int
    servers: int
    """Those that run ranks in the design."""
    rails: int
    """The NICs of each."""
    gpus: int
    tiers: dict[str, int]
    """Switches by role."""
    links_by_speed: list[LinkCount]
    assumptions: list[str]
    plan: Comparison | None
    cannot_see: list[str]
    files: list[str]
    run: Run


def finding(rule: str, severity: Severity, message: str, items: Sequence[str], fix: str) -> FabricFinding:
    """Appends the first few items to the message."""
    more = f"; and {len(items) - _NAMED:,} more" if len(items) > _NAMED else ""
    text = f"{message}: {'; '.join(items[:_NAMED])}{more}."
    return FabricFinding(rule=rule, severity=severity, message=text, fix=fix, items=list(items))


def most_common(values: Iterable[_Value]) -> _Value:
    """Ties go to the greatest, since faults lower speeds and counts."""
    return max((count, value) for value, count in Counter(values).items())[1]
