"""The page of a plan."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from railwright.fabric.subnets import UNICAST_LIDS
from railwright.planning.findings import LATENCY_AIM_S
from railwright.planning.records import (
    BillLine,
    CountedNetwork,
    HallLinks,
    HallPlan,
    NetworkPlan,
    Ownership,
    PhasePlan,
    Planned,
)
from railwright.report.drawing.fabric import FabricMap, fabric_picture
from railwright.report.drawing.racks import RackMap, floor_plan
from railwright.report.pages.heading import cluster_title, design_section, run_footer
from railwright.results.page.blocks import (
    Bar,
    Bars,
    Block,
    Column,
    Figure,
    Figures,
    Findings,
    Page,
    Section,
    Sentences,
    Table,
)
from railwright.results.words import dollars, speed
from railwright.units import format_bytes, format_metres, format_seconds, format_speed, format_watts
from railwright.wording import counted, listed

MAX_HALL_LINKS = 60
_CATEGORIES = {"switch": "switches", "nic": "NICs", "transceiver": "transceivers", "cable": "cables", "panel": "panels"}
_MARKS = {"quote": "quote", "list": "list", "estimate": "est.", "unknown": "none"}


def plan_page(planned: Planned) -> Page:
    networks = planned.networks.values()
    switches = sum(each.switches["total"] for each in networks)
    links = sum(each.links for each in networks)
    return Page(
        title=cluster_title(planned.gpus, planned.servers, planned.server),
        subtitle=f"{counted(len(networks), 'network')}, {counted(switches, 'switch', 'switches')}, "
        f"{counted(links, 'link')}, {counted(planned.layout.racks['total'], 'rack')}",
        sections=[
            Section("Findings", "", [Findings(planned.findings)], verdict=True),
            Section("Cost and power", "", list(_totals(planned))),
            *_phases(planned),
            *(_network(planned, name, network) for name, network in planned.networks.items()),
            _racks(planned),
            *_halls(planned),
            Section("What this leaves out", "", [Sentences(planned.cannot_see)]),
            design_section(planned.design),
        ],
        footer=run_footer("Planned", planned.run),
    )


def _totals(planned: Planned) -> Iterator[Block]:
    low, high = map(dollars, planned.cost_range_usd)
    costing = planned.design["costing"]
    yield Figures(
        [
            Figure(dollars(planned.cost_usd), "to buy"),
            Figure(dollars(planned.cost_per_gpu_usd), "per GPU"),
            Figure(format_watts(planned.power_w), "power"),
            Figure(format_watts(planned.energy_kwh_per_year * 1000) + "h", "a year"),
            Figure(dollars(planned.energy_usd_per_year), "for that energy"),
        ],
        note=f"The cost may lie between {low} and {high}; {planned.estimated_share:.0%} of it rests on "
        "estimated prices, which costing.quotes replaces. "
        f"Energy is at a PUE of {costing['pue']:g} and {100 * costing['usd_per_kwh']:g} cents a kWh.",
    )
    yield from _shares("Where the money goes", planned.bom, lambda line: line.cost_usd, dollars)
    yield from _shares("Where the watts go", planned.bom, lambda line: line.power_w, format_watts)
    yield _ownership(planned.ownership)
    if len(planned.networks) > 1:
        yield Table(
            [Column("network"), *(Column(name, True) for name in ("switches", "links", "cost", "power"))],
            [
                (
                    name,
                    f"{each.switches['total']:,}",
                    f"{each.links:,}",
                    dollars(each.cost_usd),
                    format_watts(each.power_w),
                )
                for name, each in planned.networks.items()
            ],
            title="By network",
        )


def _ownership(life: Ownership) -> Bars:
    low, high = map(dollars, life.total_range_usd)
    return Bars(
        [Bar(name, dollars(usd), usd / life.total_usd) for name, usd in life.parts_usd.items() if usd],
        title=f"Total cost over {life.years:g} years: {dollars(life.total_usd)}",
        note=f"It may lie between {low} and {high}. About {life.failed_optics:,.0f} optical modules fail in that time. "
        "Support and licences are guesses until you set costing.upkeep.",
    )


def _shares(
    title: str, bom: list[BillLine], amount: Callable[[BillLine], float], words: Callable[[float], str]
) -> Iterator[Block]:
    sums = {category: sum(amount(line) for line in bom if line.category == category) for category in _CATEGORIES}
    if total := sum(sums.values()):
        yield Bars(
            [Bar(_CATEGORIES[key], words(each), each / total, key) for key, each in sums.items() if each], title=title
        )


def _network(planned: Planned, name: str, network: CountedNetwork) -> Section:
    blocks: list[Block] = []
    subtitle = "Out of band, for every server, switch and power strip"
    if isinstance(network, NetworkPlan):
        subtitle = _shape(network)
        graph = planned.blueprint.fabric.network(name).graph
        blocks += [_figures(network), Sentences(list(_facts(network)))]
        blocks.append(FabricMap(partial(fabric_picture, graph, None), title="Topology"))
        if any(subnet.routers for subnet in network.subnets):
            blocks.append(_subnets(network))
    blocks.append(_bill([line for line in planned.bom if line.network == name]))
    return Section(f"{name.capitalize()} network", subtitle, blocks)


def _shape(network: NetworkPlan) -> str:
    size = f"of {' × '.join(map(str, network.dims))}" if network.dims else f"in {counted(network.tiers, 'tier')}"
    words = [f"{network.topology} {size}"]
    if network.planes > 1:
        words.append(f"{network.planes} planes")
    words.append(f"{format_speed(network.link_bps)} {network.transport}")
    if network.oversubscription > 1 + 1e-9:
        words.append(f"oversubscribed {network.oversubscription:.3g}:1")
    if network.targets:
        words.append(counted(network.targets, "storage target"))
    if len(network.carries) > 1:
        words.append(f"also carrying {listed(network.carries[1:])}")
    return ", ".join(words)


def _figures(network: NetworkPlan) -> Figures:
    return Figures(
        [
            Figure(f"{network.switches['total']:,}", "switches"),
            Figure(f"{network.links:,}", "links"),
            Figure(f"{network.transceivers:,}", "transceivers"),
            Figure(speed(network.bisection_bps), "bisection"),
            Figure(format_seconds(network.latency_s), "latency"),
        ]
    )


def _facts(network: NetworkPlan) -> Iterator[str]:
    low, high = LATENCY_AIM_S
    if network.latency_s < low:
        verdict = "below"
    elif network.latency_s <= high:
        verdict = "within"
    else:
        verdict = "above"
    through = counted(network.diameter, "switch", "switches") if network.tiers else counted(network.hops, "link")
    yield (
        f"The longest path crosses {through}. Its unloaded latency is {verdict} the {low * 1e6:g} to "
        f"{format_seconds(high)} that AI fabrics aim for."
    )
    if network.pod_gpus:
        yield f"A pod has {network.pod_gpus:,} GPUs. Traffic between pods crosses the cores."
    if network.group_pods:
        yield f"A group of cores joins {counted(network.group_pods, 'pod')}."
    cable = f"The longest cable is {format_metres(network.longest_cable_m)}"
    if network.headroom_bytes > 0:
        cable += f", and a lossless port needs up to {format_bytes(network.headroom_bytes)} of headroom"
    yield f"{cable}."
    if sites := network.sites:
        yield (
            f"Each two sites are joined by {counted(sites.links, 'link')} of {format_metres(sites.distance_m)}, "
            f"{speed(sites.capacity_bps)} in all. To cover the round trip of {format_seconds(sites.round_trip_s)}, "
            f"a border switch needs {format_bytes(sites.buffer_bytes)} of buffer."
        )


def _subnets(network: NetworkPlan) -> Table:
    return Table(
        [Column("subnet"), *(Column(name, True) for name in ("host ports", "switches", "routers", "addresses"))],
        [
            (each.name, *(f"{count:,}" for count in (each.host_ports, each.switches, each.routers, each.addresses)))
            for each in network.subnets
        ],
        title="InfiniBand subnets",
        note=f"A subnet has {UNICAST_LIDS:,} addresses. A router is part of each subnet that it joins.",
    )


def _bill(lines: list[BillLine], title: str = "Bill of materials") -> Table:
    several = len({line.network for line in lines}) > 1
    spares = any(line.spares for line in lines)
    return Table(
        [
            Column("count", True),
            Column("part"),
            Column("each", True),
            Column("price"),
            Column("cost", True),
            Column("power", True),
        ],
        [
            (
                f"{line.quantity:,}",
                (f"{line.network}: " if several else "")
                + line.part
                + (f", {line.description}" if line.category in ("switch", "cable") else "")
                + (f" ({line.part_number})" if line.part_number else ""),
                f"${line.unit_cost_usd:,.2f}".removesuffix(".00"),
                _MARKS[line.price_basis],
                dollars(line.cost_usd),
                format_watts(line.power_w) if line.power_w else "",
            )
            for line in lines
        ],
        title=title,
        note="Counts include spares, which draw no power." if spares else "",
    )


def _racks(planned: Planned) -> Section:
    layout = planned.layout
    figures = [Figure(f"{count:,}", f"{kind} racks") for kind, count in layout.racks.items() if kind != "total"]
    return Section(
        "Racks",
        f"{counted(layout.rows, 'row')}, cooled by {layout.cooling}, at most {format_watts(layout.limit_w)} a rack",
        [
            Figures([*figures, Figure(format_watts(layout.power_w), "with servers")]),
            RackMap(partial(floor_plan, planned.blueprint.fabric.layout), title="Floor plan"),
        ],
    )


def _phases(planned: Planned) -> Iterator[Section]:
    if not (growth := planned.blueprint.growth):
        return
    phases = planned.phases
    now = next(phase.number for phase in phases if phase.total.gpus == planned.gpus)
    columns = ("GPUs", "new racks", "new switches", "new links", "to buy", "so far", "power", "with servers")
    rows = [
        (
            str(phase.number),
            *(f"{count:,}" for count in (phase.total.gpus, phase.added.racks, phase.added.switches, phase.added.links)),
            dollars(phase.added.cost_usd),
            dollars(phase.total.cost_usd),
            format_watts(phase.total.power_w),
            format_watts(phase.total.rack_power_w),
        )
        for phase in phases
    ]
    note = f"GPUs and power are those after each phase. The other sections show the cluster after phase {now}."
    blocks: list[Block] = [Table([Column("phase"), *(Column(name, True) for name in columns)], rows, note=note)]
    blocks.append(RackMap(partial(floor_plan, growth.fabric.layout, growth.rack_phase), title="The final floor"))
    if planned.halls:
        blocks.append(_halls_by_phase(phases))
    blocks += [replace(_bill(phase.bom, f"To buy for phase {phase.number}"), in_terminal=False) for phase in phases]
    yield Section("Phases", "No rack, cable, port, name or address moves from one to the next", blocks)


def _halls_by_phase(phases: list[PhasePlan]) -> Table:
    def load(hall: HallPlan) -> str:
        return f"{counted(hall.racks['total'], 'rack')}, {format_watts(hall.power_w)}" if hall.racks["total"] else ""

    return Table(
        [Column("hall"), *(Column(f"phase {phase.number}", True) for phase in phases)],
        [(halls[0].name, *map(load, halls)) for halls in zip(*(phase.halls for phase in phases), strict=True)],
        title="Halls after each phase",
    )


def _halls(planned: Planned) -> Iterator[Section]:
    if not planned.halls:
        return

    def of(used: float, limit: float | None, words: Callable[[float], str]) -> str:
        return f"{words(used)} of {words(limit)}" if limit else words(used)

    rows = [
        (
            hall.name,
            f"{hall.gpus:,}",
            of(hall.racks["total"], hall.rack_limit, "{:,}".format),
            of(hall.power_w, hall.power_limit_w, format_watts),
            of(hall.power_w, hall.cooling_limit_w, format_watts),
        )
        for hall in planned.halls
    ]
    blocks = [Table([Column("hall"), *(Column(name, True) for name in ("GPUs", "racks", "power", "cooling"))], rows)]
    if planned.hall_links:
        blocks.append(_hall_links(planned.hall_links))
    in_use = sum(hall.racks["total"] > 0 for hall in planned.halls)
    yield Section("Halls", f"{in_use:,} of {len(planned.halls):,} in use", blocks)


def _hall_links(links: list[HallLinks]) -> Table:
    numbers = (Column(name, True) for name in ("links", "capacity", "length", "delay"))
    return Table(
        [Column("between"), Column("network"), *numbers, Column("medium")],
        [
            (
                " and ".join(each.halls),
                each.network,
                f"{each.links:,}",
                speed(each.capacity_bps),
                " to ".join(dict.fromkeys(map(format_metres, (each.shortest_m, each.longest_m)))),
                format_seconds(each.delay_s),
                listed(each.media),
            )
            for each in links[:MAX_HALL_LINKS]
        ],
        title="Links between halls",
        note=f"The JSON has all {len(links):,} rows." if len(links) > MAX_HALL_LINKS else "",
    )
