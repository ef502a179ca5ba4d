"""Everything that a search for networks gives. The fields are the keys of the JSON document."""

from typing import Any, Literal

from railwright.results.records import Finding, Record
from railwright.studies.ranking import Objective
from railwright.studies.recommending.networks.money import Bill
from railwright.studies.records import StudyRun


class Point(Record):
    """A network that was priced and simulated."""

    summary: str
    cost_usd: float
    power_w: float
    time_s: float
    """The mean over its seeds."""
    unsettled: float | None = None
    """The default engine's error, as a share of the times, if that is too large for one figure."""
    transport: str
    disqualified: str | None
    """Why it cannot win: a workload misses its target, or does not fit in memory."""


class Option(Point):
    name: str
    """Of its file, without the ending."""
    least_money: bool
    cost_range_usd: tuple[float, float]
    estimated_share: float
    times_s: list[float]
    """One for each seed, or just one if seeds change nothing."""
    work: Bill
    topology: str
    rails: int | None
    oversubscription: float
    """As built."""
    tiers: int
    planes: int
    link_bps: float
    load_balancing: str
    switch: str | None
    nic: str | None
    optics: str
    workloads: dict[str, dict[str, Any]]
    """On the first seed, as in the JSON document of `simulate`."""
    findings: list[Finding]
    design: dict[str, Any]
    """A whole design file."""


class Counts(Record):
    priced: int
    buildable: int
    """Of the distinct networks that were made of the best parts, and priced."""
    within_limits: int
    simulated: int


class NetworkSearchRecord(Record):
    version: Literal[1] = 1
    findings: list[Finding]
    gpus: int
    objective: Objective
    timed: str
    """What each `time_s` is of, such as `the step`."""
    workload_names: list[str]
    budget_usd: float | None
    power_limit_w: float | None
    gpu_hour_usd: float
    years: float
    frontier: list[Option]
    """The cheapest first. Each is costlier and faster than the one before."""
    best: Option | None
    """The one that finishes the work for the least money."""
    tied: list[str]
    """The names of those on the frontier that it does not clearly beat."""
    holds_for_gpu_hour_usd: tuple[float, float | None] | None
    baseline: Option | None
    """The design as it was given, if it can be priced and simulated."""
    others: list[Point]
    counts: Counts
    seeds: list[int]
    assumptions: list[str]
    not_tried: dict[str, str]
    """Why, by the word that `also` takes."""
    cannot_see: list[str]
    run: StudyRun
