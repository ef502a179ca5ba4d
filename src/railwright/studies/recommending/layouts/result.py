"""Everything that a search for layouts gives. The fields are the keys of the JSON document."""

from typing import Any, Literal

from railwright.results.records import Finding, Record
from railwright.studies.records import StudyRun
from railwright.workloads.layouts import Setting


class Layout(Record):
    set: dict[str, Setting]
    parallel: dict[str, int]
    """`tp`, `cp`, `pp`, `dp`, `ep`, `etp` and `virtual_stages`."""
    order: str
    schedule: str = "1f1b"
    micro_batch: int
    sharding: str
    recompute: str | list[str]
    time_s: float
    """Of a step: the mean over its seeds."""
    times_s: list[float]
    unsettled: float | None = None
    """The default engine's error, as a share of the times, if that is too large for one figure."""
    mfu: float
    memory_bytes: dict[str, int]
    """On the fullest GPU, by use and in `total`."""
    fits: bool
    disqualified: str | None
    """Why it cannot win: it does not fit, or a concurrent workload misses its target."""
    breakdown_s: dict[str, float]


class LayoutWithDesign(Layout):
    design: dict[str, Any]
    """A whole design file."""


class LayoutSearchRecord(Record):
    version: Literal[1] = 1
    findings: list[Finding]
    workload: str
    gpus: int
    gpu_memory_bytes: int
    global_batch: int
    best: LayoutWithDesign | None
    baseline: LayoutWithDesign | None
    """None if the design's own layout does not divide the GPUs, the model or the batch."""
    layouts: list[Layout]
    """All that were simulated, without the disqualified, the best first."""
    considered: int
    cannot_see: list[str]
    run: StudyRun
