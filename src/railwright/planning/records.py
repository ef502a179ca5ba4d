"""Everything that planning a design gives."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field, InstanceOf, SerializeAsAny, computed_field

from railwright.arrays import Ints
from railwright.costing.bill import Category
from railwright.costing.prices import Basis
from railwright.costing.procurement import Procurement
from railwright.design.design import Design
from railwright.fabric.network import Fabric, Network
from railwright.fabric.settings import NetworkSettings
from railwright.results.fabric import NetworkCounts
from railwright.results.outcome import Run
from railwright.results.records import Finding, Record

HOURS_PER_YEAR = 8760


class BillLine(Record):
    network: str
    category: Category
    part: str
    description: str
    quantity: int
    """Spares included."""
    spares: int
    unit_cost_usd: float
    unit_cost_range_usd: tuple[float, float]
    price_basis: Basis
    unit_power_w: float
    part_number: str = ""

    @property
    def installed(self) -> int:
        return self.quantity - self.spares

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cost_usd(self) -> float:
        return self.quantity * self.unit_cost_usd

    @computed_field  # type: ignore[prop-decorator]
    @property
    def power_w(self) -> float:
        return self.installed * self.unit_power_w


class Spend(Record):
    cost_usd: float
    cost_range_usd: tuple[float, float]
    estimated_share: float
    """Of the cost."""
    power_w: float


class Ownership(Record):
    """What the networks cost over their life, at today's prices and without discounting."""

    years: float
    purchase_usd: float
    support_usd: float
    licences_usd: float
    energy_usd: float
    failed_optics: float
    """How many modules are expected to fail."""
    failed_optics_usd: float
    """The work on all of them, and the modules that the spares do not cover."""
    total_range_usd: tuple[float, float] = (0, 0)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def total_usd(self) -> float:
        return sum(self.parts_usd.values())

    @property
    def parts_usd(self) -> dict[str, float]:
        return {
            "purchase": self.purchase_usd,
            "support": self.support_usd,
            "licences": self.licences_usd,
            "energy": self.energy_usd,
            "failed optics": self.failed_optics_usd,
        }

    @property
    def upkeep_usd_per_year(self) -> float:
        return (self.support_usd + self.licences_usd + self.failed_optics_usd) / self.years


class CountedNetwork(Spend, NetworkCounts):
    """All that is known of the management network."""

    transceivers: int


class SiteLinks(Record):
    """Between each two sites."""

    links: int
    capacity_bps: float
    distance_m: float
    round_trip_s: float
    buffer_bytes: float
    """What the long links of one border switch need to cover their round trip."""


class SubnetPlan(Record):
    """Of InfiniBand."""

    name: str
    host_ports: int
    switches: int
    """Without the routers, which are part of several subnets."""
    routers: int
    addresses: int
    """The LIDs that it needs."""


class NetworkPlan(CountedNetwork):
    oversubscription: float
    topology: str
    carries: list[str]
    """Roles."""
    transport: str
    link_bps: float
    planes: int
    pod_gpus: int | None = None
    """Beneath one set of spines, in a fat tree that has cores."""
    group_pods: int | None = None
    """Beneath one group of cores, in a fat tree of four tiers."""
    dims: list[int]
    """The sides of a torus."""
    nics: int
    targets: int
    diameter: int
    """The most switches on a shortest path between two hosts."""
    hops: int
    """The links on that path."""
    bisection_bps: float
    latency_s: float
    longest_cable_m: float
    """Inside a site."""
    headroom_bytes: float
    """The most that a lossless port inside a site needs. 0 if the transport bears loss."""
    sites: SiteLinks | None
    subnets: list[SubnetPlan] = Field(default_factory=list)


class RackPlan(Record):
    racks: dict[str, int]
    """By kind, and the `total`."""
    rows: int
    cooling: str
    limit_w: float
    fullest_w: float
    power_w: float
    """Budgeted for all racks, servers included."""


class HallPlan(Record):
    name: str
    gpus: int
    racks: dict[str, int]
    """By kind, and the `total`."""
    power_w: float
    """Budgeted for its racks, servers included. It is also the heat to remove."""
    power_limit_w: float | None
    cooling_limit_w: float | None
    rack_limit: int | None


class HallLinks(Record):
    """The cables of one network between two halls of a site."""

    network: str
    halls: tuple[str, str]
    links: int
    capacity_bps: float
    shortest_m: float
    longest_m: float
    delay_s: float
    """One way, on the slowest."""
    media: dict[str, int]
    """The links of each."""


class PhasePlan(Record):
    """What one phase adds, and under `total` what stands after it."""

    class Amounts(Record):
        gpus: int
        racks: int
        switches: int
        links: int
        cost_usd: float
        power_w: float
        """Of the networks."""
        rack_power_w: float
        """Budgeted for the racks, servers included."""
        running_usd_per_year: float
        """Support, licences, energy and failed optics."""

    number: int
    """From 1."""
    added: Amounts
    total: Amounts
    halls: list[HallPlan]
    """As they stand after it."""
    bom: list[BillLine]
    """What to buy for it."""


@dataclass(frozen=True)
class Growth:
    """The final floor, and the number of the phase that brings each thing on it. 0 where only room is kept."""

    fabric: Fabric
    phases: int
    rack_phase: Ints
    cable_phase: dict[str, Ints]
    """Per network."""


@dataclass(frozen=True)
class Blueprint:
    """What drawings and exports are made from."""

    design: Design
    fabric: Fabric
    procurement: Procurement
    growth: Growth | None = None
    """If the design has phases."""


@dataclass(frozen=True)
class Subject:
    """One network, as the findings see it."""

    blueprint: Blueprint
    network: Network
    plan: NetworkPlan

    @property
    def settings(self) -> NetworkSettings:
        return self.blueprint.design.networks.named()[self.network.name]

    @property
    def key(self) -> str:
        return f"networks.{self.network.name}"

    @property
    def the_network(self) -> str:
        return f"The {self.network.name} network"


class Planned(Spend):
    version: Literal[1] = 1
    findings: list[Finding]
    gpus: int
    servers: int
    server: str | None
    cost_per_gpu_usd: float
    energy_kwh_per_year: float
    energy_usd_per_year: float
    upkeep_usd_per_year: float
    """Support, licences and failed optics."""
    ownership: Ownership
    networks: dict[str, SerializeAsAny[CountedNetwork]]
    layout: RackPlan
    halls: list[HallPlan]
    hall_links: list[HallLinks]
    phases: list[PhasePlan]
    bom: list[BillLine]
    cannot_see: list[str]
    design: dict[str, Any]
    run: Run
    blueprint: InstanceOf[Blueprint] = Field(exclude=True, repr=False)
