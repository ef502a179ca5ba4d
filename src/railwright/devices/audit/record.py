"""What an audit gives. The fields are the keys of its JSON document."""

from typing import Literal

from pydantic import Field

from railwright.devices.audit.verdicts import Topic
from railwright.devices.lines import Status
from railwright.results.findings.failures import NOTICEABLE_SLOWDOWN
from railwright.results.outcome import Run
from railwright.results.records import ClusterFinding, Finding, Record
from railwright.units import format_seconds


class DeviceFinding(ClusterFinding):
    """Its `fix` is the vendor's commands, one to a line, or the `advice` where no command would do."""

    device: str
    file: str
    line: int
    """From 1. It is 0 where a default is at fault, which no line sets."""
    advice: str
    slowdown: float | None = None
    """With a design: the worst of its workloads' times with this setting, over that with the intended one."""
    waiver: str | None = None
    """The reason for which it was waived."""
    hosts: list[str] = Field(default_factory=list)
    """Those that it cuts off or slows, up to 256."""
    topic: Topic | None = Field(None, exclude=True)
    is_new: bool = Field(True, exclude=True)
    only_quotes_line: bool = Field(False, exclude=True)
    commands: list[str] = Field(default_factory=list, exclude=True)


class DeviceFacts(Record):
    """Lists hold each value that some port or NIC has."""

    hostname: str | None
    nos: str
    """`host` for a server's settings."""
    file: str
    routing_file: str | None = None
    """FRR's config, of a switch in split mode."""
    version: str | None = None
    model: str | None = None
    ports: int = 0
    """Those that are up."""
    carries_roce: bool
    lossless_priorities: list[int]
    lossless_dscp: list[int]
    """For a host, what it sends."""
    global_pause: bool
    ecn_priorities: list[int] = Field(default_factory=list)
    watchdog_ports: int = 0
    mtu: list[int]
    services: list[dict[str, str | int | bool | None]] | None = None
    lines_not_understood: int
    not_understood: list[int]
    """The numbers of the first hundred of those in `file`."""
    lines_ignored: int = 0
    """Those known to have no bearing on any rule."""
    unknown: dict[str, str]
    """For each rule that could not be decided, why."""


class ChangedLine(Record):
    device: str
    file: str
    line: int
    """Of a line that was removed, the one after which it stood."""
    change: Literal["added", "removed", "moved"]
    status: Status
    text: str
    """Cut short where a secret might follow."""


class WorkloadCost(Record):
    measure: str
    """What the two times are of, such as the step."""
    intended_s: float
    time_s: float
    slowdown: float
    drops: int | None
    pause_frames: int | None


class DriftCost(Record):
    setting: Topic | Literal["all"]
    devices: list[str]
    workloads: dict[str, WorkloadCost]
    assuming: str | None = None
    """What was simulated, where the engines cannot give the setting to those devices alone."""
    failure: str | None = None
    """Why the workloads did not finish with it."""
    set: list[str]
    """The assignments that repeat the run in `simulate`."""

    @property
    def slowdown(self) -> float | None:
        return max((each.slowdown for each in self.workloads.values()), default=None)

    @property
    def sentence(self) -> str:
        several = f"on all {len(self.devices):,} such devices" if len(self.devices) > 1 else None
        simulated = " ".join(filter(None, ("Simulated", self.assuming or several)))
        if not self.workloads:
            return f"{simulated}, the workloads do not finish: {self.failure}"
        name, worst = max(self.workloads.items(), key=lambda each: each[1].slowdown)
        if worst.slowdown < NOTICEABLE_SLOWDOWN:
            return f"{simulated}, this does not slow the design's workloads."
        times = f"{format_seconds(worst.time_s)} against {format_seconds(worst.intended_s)}"
        return f"{simulated}, {worst.measure} of {name} takes {worst.slowdown - 1:,.1%} longer: {times}."


class Audited(Record):
    version: Literal[1] = 1
    findings: list[DeviceFinding]
    """The most severe first. With a baseline, only those that the change has brought or made worse."""
    existing: list[DeviceFinding] | None = None
    """With a baseline, those that it had too."""
    changes: list[ChangedLine] = Field(default_factory=list)
    design_findings: list[Finding] = Field(default_factory=list)
    """The errors of the design itself, which no line of a config causes."""
    waived: list[DeviceFinding]
    idle_waivers: list[str]
    """Sentences on those that have ended or cover nothing."""
    devices: list[DeviceFacts]
    skipped: list[dict[str, str]]
    """Each with `file` and `reason`."""
    costs: list[DriftCost]
    cannot_see: list[str]
    run: Run
