"""What comes back from one run."""

from typing import Any, Literal, NamedTuple

from pydantic import Field

from railwright.errors import InputError, Key
from railwright.planning.records import BillLine, Spend
from railwright.results.records import Finding, Record


class Cost(Spend):
    """The figures of a plan."""

    gpus: int
    energy_usd_per_year: float
    networks: dict[str, dict[str, Any]]
    """As in the JSON document of `plan`."""
    bom: list[BillLine]
    findings: list[Finding]


class Failure(Record):
    kind: Literal["refused", "crashed"]
    """A design that is refused always will be. A crash may be the machine's fault."""
    cause: str
    place: str | None = None
    key: Key = ()

    @classmethod
    def of(cls, error: InputError) -> "Failure":
        return cls(kind="refused", cause=error.cause, place=error.place, key=error.key)

    def error(self) -> InputError:
        return InputError(self.cause, place=self.place, key=self.key)

    def __str__(self) -> str:
        return str(self.error())


class Measure(NamedTuple):
    """What a workload is judged by, in words, and a figure in which less is better."""

    of: str
    value: float


class RunResult(Record):
    failure: Failure | None = None
    cost: Cost | None = None
    """None if it was not asked for, or see `unpriced`."""
    unpriced: Failure | None = None
    """Why a design that can be simulated has no plan, as when no cable is sold for its speed."""
    workloads: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """As in the JSON document of `simulate`."""
    measures: dict[str, Measure] = Field(default_factory=dict)
    findings: list[Finding] = Field(default_factory=list)
    """Of the simulation."""
    cannot_see: list[str] = Field(default_factory=list)
    wall_s: float = 0

    @property
    def time_s(self) -> float:
        """Of all its workloads, one after another."""
        return float(sum(workload["time_s"] for workload in self.workloads.values()))

    @classmethod
    def crashed(cls, cause: str) -> "RunResult":
        return cls(failure=Failure(kind="crashed", cause=cause))
