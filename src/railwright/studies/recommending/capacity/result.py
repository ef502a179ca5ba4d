"""Everything that a search for the fewest GPUs gives. The fields are the keys of the JSON document."""

from typing import Any, Literal

from railwright.results.records import Finding, Record, Statistics
from railwright.studies.records import StudyRun
from railwright.workloads.capacity import Mode
from railwright.workloads.layouts import Setting


class Trial(Record):
    """A deployment that was simulated."""

    set: dict[str, Setting]
    summary: str
    mode: Mode
    gpus: int
    sampled: bool
    """Whether only some of its replicas ran, with their share of the load."""
    met: float
    """The share of requests within the target, on the worst seed."""
    disqualified: str | None
    ttft_s: Statistics
    tpot_s: Statistics | None
    unsettled: float | None = None
    """The default engine's error, as a share of the times, if that is too large for one figure."""
    tokens_per_s: float
    """Of output."""
    tokens_per_s_per_gpu: float
    tokens_per_s_per_user: float | None
    """From the first token on."""
    usd_per_hour: float
    usd_per_million_tokens: float
    """Of output. The prompts are paid for in it."""


class TrialWithDesign(Trial):
    design: dict[str, Any]
    """A whole design file."""


class CurvePoint(Record):
    tokens_per_s_per_user: float
    tokens_per_s_per_gpu: float
    summary: str


class CapacitySearchRecord(Record):
    version: Literal[1] = 1
    findings: list[Finding]
    workload: str
    best: TrialWithDesign | None
    deployments: list[Trial]
    """All that were simulated: those that meet the target first, and then by their GPUs."""
    curves: dict[Mode, list[CurvePoint]]
    """Estimates of the most that a GPU gives at each speed for a user, from the slowest."""
    least_tokens_per_s_per_user: float | None
    """By the target."""
    usd_per_gpu_hour: float
    """With a GPU's share of the networks and their energy."""
    seeds: int
    assumptions: list[str]
    cannot_see: list[str]
    run: StudyRun
