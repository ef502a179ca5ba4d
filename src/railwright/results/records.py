"""The parts that all results share. Their fields are the keys of the JSON documents."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar, get_args

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, InstanceOf

from railwright.arrays import Floats, Ints
from railwright.engine.trace import LinkCounters, LinkSeries, PacketStats
from railwright.fabric.failures.faults import CableFault
from railwright.fabric.graph import Graph
from railwright.fabric.routing.shortest import shortest_routes
from railwright.results.recovery import Checkpoints
from railwright.results.uncertainty.records import Conditions, ErrorBar
from railwright.results.whole_run import WholeRun
from railwright.results.words import time_or_range
from railwright.wording import listed

Severity = Literal["error", "warning", "info"]
Value = str | bool | int | list[str]
"""Of a design's key. A mapping is text, as on the command line."""


class Record(BaseModel):
    """Fields marked `exclude` are for drawing, and stay out of JSON."""

    model_config = ConfigDict(frozen=True, defer_build=True)


def _as_yaml(value: Value) -> str:
    if isinstance(value, list):
        return f"[{', '.join(value)}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def spelled(keys: Mapping[str, Value]) -> str:
    """As in "a: 1 and b: true"."""
    return listed(f"{key}: {_as_yaml(value)}" for key, value in keys.items())


class Remedy(Record):
    """A change to the design that a finding advises."""

    change: str
    """In words."""
    set: dict[str, Value]
    """As `Design.changed` takes it."""

    @classmethod
    def of(cls, keys: Mapping[str, Value]) -> Self:
        return cls(change=f"Set {spelled(keys)}", set=dict(keys))

    @property
    def assignments(self) -> list[str]:
        return [f"{key}={_as_yaml(value)}" for key, value in self.set.items()]

    def __hash__(self) -> int:
        return hash(self.change)


class Finding(Record):
    rule: str
    severity: Severity
    message: str
    fix: str
    workload: str | None = None
    remedies: tuple[Remedy, ...] = ()
    """Those parts of the fix that are settings. Each stands by itself."""


class ClusterFinding(Finding):
    """About a cluster that exists, which no change to a design would fix."""

    remedies: tuple[Remedy, ...] = Field((), exclude=True)


_Finding = TypeVar("_Finding", bound=Finding)


def by_severity(findings: list[_Finding]) -> list[_Finding]:
    return sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity))


class Statistics(Record):
    min: float
    mean: float
    p50: float
    p99: float
    p999: float | None = None
    """The 99.9th percentile. Runs that an earlier release stored lack it."""
    max: float

    @classmethod
    def of(cls, values: Floats) -> Self:
        """Percentiles are by nearest rank."""
        p50, p99, p999 = np.percentile(values, [50, 99, 99.9], method="inverted_cdf")
        return cls(min=values.min(), mean=values.mean(), p50=p50, p99=p99, p999=p999, max=values.max())


class Bottleneck(Record):
    """A link that set the pace of one kind of traffic."""

    traffic: str
    """`tp`, `pp`, `dp`, a collective's name, or `flows`."""
    network: str
    link: str
    tier: str
    """Such as `leaf → spine`."""
    between_switches: bool
    flows: int
    """How many flows shared the link."""
    share_of_line_rate: float
    lost_share: float = Field(exclude=True)
    """What this traffic lost on such links, over the time of all operations."""
    imbalance: float = Field(exclude=True)
    """The link's load over the mean of the links that could have taken its place."""
    paused: bool = Field(exclude=True)
    """Whether the link was itself held back, by a queue further on."""

    @property
    def collided(self) -> bool:
        return self.between_switches and self.flows > 1 and not self.paused


class QueuePercentiles(Record):
    """Over the time in which a port was sending or had a queue."""

    p50: int
    p95: int
    p99: int


class Port(Record):
    """The sending end of a link, as the packet engine saw it."""

    link: str
    network: str
    peak_queue_bytes: int
    queue_bytes: QueuePercentiles | None
    """Kept for the ports with the deepest queues."""
    paused_s: float
    """By PFC, or for lack of credit."""
    pause_frames: int
    ecn_marks: int
    drops: int
    trims: int
    lost: int
    """On the wire, to a failure. `drops` are at the queue."""
    series: InstanceOf[LinkSeries] | None = Field(exclude=True, repr=False)
    ecn_bytes: tuple[float, float] | None = Field(exclude=True)
    """`kmin` and `kmax` at this port's speed."""


class SampledPhase(Record):
    """A kind of communication of which a sample ran as packets."""

    traffic: list[str]
    operations: int
    """How many take its slowdown."""
    sampled_share: float
    """Of the data that was moving at its busiest moment."""
    flow_s: float
    packet_s: float
    """The sample's time on each engine."""


class Accuracy(Record):
    """How near the default engine's answer is to that of running every packet."""

    summary: str
    """In a line: what ran as packets, and how sure the rest is."""
    packet_hops: int
    """Of a run of every packet, without resends."""
    simulated_hops: int
    error: float
    """How far the workload's times may be from those of such a run, as a share of them."""
    low_s: float
    high_s: float
    """The range that this gives `time_s`."""
    settled: bool
    """False if that range is too wide for one figure to stand for it."""

    def around(self, time_s: float) -> str:
        """The range of one of the workload's times, in words."""
        return time_or_range(time_s, self.error)


class Interval(Record):
    """It should hold the measured figure four times in five."""

    low: float
    high: float


class NearCase(Record):
    case: str
    url: str
    error: float
    """Of its prediction, with its source left out of the fit."""


class MeasuredBasis(Record):
    """What a workload's intervals rest on."""

    factor: float
    """The time by which it is ranked may be so many times longer or shorter."""
    nearest: list[NearCase]
    outside: list[str]
    """What the run has, and no measured case."""
    calibrated: bool
    """Whether a measurement of the same job has narrowed them."""
    calibrated_on_another_job: bool = False
    """They then also hold the figure that the catalog's constants would give."""


class Incast(NamedTuple):
    link: str
    network: str
    senders: int


class Blocked(NamedTuple):
    """Operations that were slowed by the pauses of a port that they do not cross."""

    network: str
    origin: int
    """That port's link, by the network's own numbers."""
    victims: int
    worst: tuple[str, ...]
    slowdown: float
    """Of the worst, against an idle fabric."""


class MarkedLink(NamedTuple):
    network: str
    link: int
    """By the network's own numbers."""
    idle_share: float
    """Of the time for which the operations that it limited ran."""


@dataclass(frozen=True)
class Activity:
    """Some or all of a run's operations."""

    total: int
    labels: tuple[str, ...]
    # One value per operation that was kept.
    number: Ints
    label: Ints
    rank_group: Ints
    start_s: Floats
    end_s: Floats
    size_bytes: Floats
    src: Ints
    dst: Ints
    """Of a lone transfer, or else -1."""


class TierLoad(Record):
    """The links from one tier to the next. Utilisation is the share of the run for which a link was sending."""

    tier: str
    links: int
    mean_utilisation: float
    max_utilisation: float
    busiest: str


NOTICEABLE = 1.001
"""The least speed-up that counts."""


class HashSpread(Record):
    """The 10th and 90th percentile of `time_s` over the hashes that choose paths."""

    low_s: float
    high_s: float
    draws: int
    ratio: float = Field(1.0, exclude=True)
    """Of the same percentiles of the workload's `measure`."""
    best_speedup: float = Field(1.0, exclude=True)
    """In that measure, from the seed's own hashes to the lower percentile."""


class WhatIf(Record):
    """The same workload, simulated again with a change to the design."""

    name: str
    change: str
    """In words."""
    set: dict[str, str | bool | int]
    """As `Design.changed` takes it."""
    time_s: float
    speedup: float
    """In the workload's `measure`."""
    within_hash_spread: bool = False
    """Whether other hashes alone could give that speed-up."""
    cost_usd: float | None = 0.0
    """What it adds to the price of the networks. None if a part has no price."""
    pays: bool | None = None
    """For a change that costs money, to a training job: whether the job gets cheaper, after any free remedy."""
    aims_at_network: bool = Field(False, exclude=True)

    @property
    def assignments(self) -> list[str]:
        return [f"{key}={value}" for key, value in self.set.items()]

    @property
    def is_gain(self) -> bool:
        return self.speedup >= NOTICEABLE and not self.within_hash_spread

    @property
    def is_loss(self) -> bool:
        return self.speedup <= 1 / NOTICEABLE and not self.within_hash_spread

    @property
    def is_free(self) -> bool:
        return self.cost_usd is not None and self.cost_usd <= 0


class SplitGroups(NamedTuple):
    """Groups that would fit a scale-up domain, and lie in several."""

    traffic: str
    gpus: int
    """Of one."""
    split: int
    groups: int
    stages: int = 1
    """If more than one, each of these stands for the interleaved groups of so many pipeline stages."""


class Concurrency(Record):
    """How a job stood among those that it ran with."""

    gpus: int
    alone_s: float
    """Its `time_s` on the same GPUs, with the fabric to itself."""
    overlap: float
    """The share of its run that passed before the last of the others ended."""
    shares_gpus_with: list[str]


class FailureCost(Record):
    healthy_s: float
    """Its `time_s` without the design's failures."""
    slowdown: float
    """Its `measure` over that without them."""
    run_slowdown: float | None = None
    """If it is one step of a long job: the same for that job, which meets each failure only while it lasts."""
    unseen: list[str] = []
    """What the failures may also cause, and the flow engine leaves out. If there is any, the cost is a lower bound."""


class RankedFailure(Record):
    """One more switch or link down. The figures are None if that cuts off a host that the workload needs."""

    part: str
    failure: dict[str, Any]
    """As an entry of `failures`."""
    time_s: float | None
    slowdown: float | None
    timed_s: float | None = None
    """The time that `slowdown` is of, such as the step or the mean flow."""


@dataclass(frozen=True)
class FabricLoad:
    graph: Graph
    """Of the network that the workload is about."""
    utilisation: Floats
    """Per link."""
    network: str = "backend"
    queues: LinkCounters | None = None
    """If packets ran."""
    faults: tuple[CableFault, ...] = ()

    def detached(self) -> "FabricLoad":
        """A copy that can be pickled, since its graph has neither the topology's routes nor the way to make them."""
        return replace(self, graph=replace(self.graph, make_routes=shortest_routes))


class Unmet(NamedTuple):
    """A requirement that a workload's result does not meet. No study lets such a design win."""

    rule: str
    """Of the finding that reports it, such as `gpu-memory`."""
    reason: str
    """It follows the workload's name: "does not fit in GPU memory"."""
    shortfall: float
    """How far it is off, as a share of what is required."""
    depends_on_network: bool = True
    """False if it is the same on every network, so that a search for one can stop."""


class EachFlow(NamedTuple):
    """One value per flow, in the order given."""

    size_bytes: Floats
    finish_s: Floats
    slowdowns: Floats
    """Against the same flow on an idle fabric."""
    size_classes: int
    """How many of mice, medium flows and elephants occur."""


class WorkloadResult(Record):
    """Its fields are those of every kind. Its other members say what a result means, so that nobody asks its kind."""

    computes: ClassVar[bool] = False
    """Whether it needs its GPUs' time and memory to itself."""
    duration_key: ClassVar[str | None] = None
    """If it can be background traffic for other jobs: the key that makes it last longer."""

    kind: str
    engine: str = "flow"
    """What ran: `flow`, `packet`, or `hybrid` for flows with samples of packets."""
    engine_accuracy: Accuracy | None = None
    """Only from the default engine."""
    uncertainty: dict[str, Interval | list[Interval]] | None = None
    measured_cases: MeasuredBasis | None = None
    """Neither is given for a kind of workload that has no measured cases."""
    conditions: InstanceOf[Conditions] | None = Field(None, exclude=True, repr=False)
    time_s: float
    bytes: int
    """Payload delivered."""
    bottlenecks: list[Bottleneck]
    link_load: list[TierLoad]
    hash_spread: HashSpread | None = None
    """Where hashes matter."""
    what_if: list[WhatIf] = []
    counters: dict[str, int] | None = None
    busiest_ports: list[Port] | None = None
    transports: dict[str, dict[str, Any]] | None = None
    """By network, as they ran."""
    phases: list[SampledPhase] | None = None
    """These four come from the packet engine, and are left out of JSON without it."""
    incast: InstanceOf[Incast] | None = Field(exclude=True, repr=False)
    blocked: InstanceOf[Blocked] | None = Field(None, exclude=True, repr=False)
    marked_link: InstanceOf[MarkedLink] | None = Field(None, exclude=True, repr=False)
    split_groups: InstanceOf[SplitGroups] | None = Field(None, exclude=True, repr=False)
    """The smallest such."""
    packet_hops: float = Field(exclude=True, repr=False)
    """An estimate."""
    activity: InstanceOf[Activity] = Field(exclude=True, repr=False)
    packets: InstanceOf[PacketStats] | None = Field(None, exclude=True, repr=False)
    slowdown: float | None = None
    """In a concurrent simulation: its `measure` over that when it runs alone."""
    concurrency: Concurrency | None = None
    failures: FailureCost | None = None
    failure_ranking: list[RankedFailure] | None = None
    whole_run: WholeRun | None = None
    fabric_load: InstanceOf[FabricLoad] = Field(exclude=True, repr=False)

    @property
    def sampled(self) -> bool:
        """Whether only samples ran as packets. In a concurrent run they may all be other jobs'."""
        return self.engine == "hybrid"

    @property
    def error_bar(self) -> ErrorBar | None:
        if not (self.measured_cases and self.conditions):
            return None
        return ErrorBar(math.log(self.measured_cases.factor), tuple(sorted(self.conditions.parts)))

    @property
    def minds_the_network(self) -> bool:
        """False if its traffic takes too little of its time for a crowded link to matter."""
        return True

    @property
    def measure(self) -> tuple[str, float]:
        """The metric that variants are compared on, in words, and a figure in which less is better."""
        return "the run", self.time_s

    @property
    def timed(self) -> tuple[str, float]:
        """The measure as a time that people know. It compares only runs of the same work."""
        return self.measure

    @property
    def work_s(self) -> float:
        """How long all the work takes that this run stands for, such as a whole training of which it is one step."""
        return self.time_s

    @property
    def long_run_gpus(self) -> int:
        """If it is one step of a job that runs for `work_s` and restarts from checkpoints: that job's GPUs."""
        return 0

    def lasting(self, work_s: float, waiting_s: float) -> Self:
        """The same step, of a job that takes so long, and waits on the network for so long."""
        return self

    @property
    def checkpoints(self) -> Checkpoints | None:
        """If it writes those of another job."""
        return None

    def failing(self, mtbf_s: float, restart_s: float) -> Self:
        """The same checkpoints, of a job that fails so often."""
        return self

    @property
    def distribution(self) -> Statistics | None:
        """The times of its flows or requests, if it has such."""
        return None

    @property
    def breakdown(self) -> dict[str, float]:
        """Where its time goes, in seconds, by words that follow "it spends 2 ms": "of each step computing"."""
        return {}

    @property
    def is_batch(self) -> bool:
        """Whether its flows or requests all start together. Studies then rank by its end, and not by its `measure`."""
        return False

    @property
    def each_flow(self) -> EachFlow | None:
        """If its operations are single flows."""
        return None

    @property
    def computing_s(self) -> float | None:
        """If it is one step of a job: for how long the mean GPU runs kernels that are no collectives."""
        return None

    @property
    def network_wait_share(self) -> float | None:
        """The share of its time that waits on the network, if other work hides some of its traffic."""
        return None

    @property
    def rank_group_names(self) -> dict[int, str]:
        return {}

    @property
    def contention_fix(self) -> str | None:
        """What to do if other jobs slow it, where it knows better than the advice for any job."""
        return None

    def reasons_for_packets(self, name: str) -> Iterable[str]:
        """Why the flow engine may be wrong about this workload, which has this name."""
        return ()

    @property
    def unmet(self) -> Unmet | None:
        return None

    def slowdown_against(self, baseline: "WorkloadResult") -> float:
        """The ratio of their measures. Work that takes no time is not slowed."""
        before = baseline.measure[1]
        return self.measure[1] / before if before else 1.0
