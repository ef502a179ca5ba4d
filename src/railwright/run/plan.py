"""Planning a whole design."""

import time

from railwright.costing.procurement import procure
from railwright.design.design import Design
from railwright.design.origin import locating
from railwright.planning.figures import (
    bill_lines,
    plan_management,
    plan_network,
    plan_racks,
    spend_on,
)
from railwright.planning.findings import plan_findings
from railwright.planning.halls import hall_links, plan_halls
from railwright.planning.ownership import energy_kwh_per_year, ownership_of
from railwright.planning.phases import plan_phases
from railwright.planning.records import (
    Blueprint,
    CountedNetwork,
    Planned,
    Subject,
)
from railwright.results.outcome import Run
from railwright.run.workload import fabric_of
from railwright.wording import listed


def plan_design(design: Design) -> Planned:
    began, fabric, costing = time.perf_counter(), fabric_of(design), design.costing
    with locating(design):
        procurement = procure(fabric, design.networks, design.parts, costing)
        phases, growth = plan_phases(design, fabric, procurement)
    blueprint = Blueprint(design, fabric, procurement, growth)
    lines = {name: bill_lines(name, items, costing) for name, items in blueprint.procurement.items.items()}
    subjects = [Subject(blueprint, each, plan_network(blueprint, each, lines[each.name])) for each in fabric.scale_out]
    networks: dict[str, CountedNetwork] = {subject.network.name: subject.plan for subject in subjects}
    if blueprint.procurement.management:
        networks["management"] = plan_management(*blueprint.procurement.management, lines["management"])

    bom = [line for each in lines.values() for line in each]
    spend, servers = spend_on(bom), fabric.servers
    energy_kwh, ownership = energy_kwh_per_year(design, spend.power_w), ownership_of(design, fabric, bom)
    return Planned(
        **dict(spend),
        findings=plan_findings(subjects, bom + [line for phase in phases for line in phase.bom]),
        gpus=servers.gpus,
        servers=servers.count,
        server=servers.server.base,
        cost_per_gpu_usd=spend.cost_usd / servers.gpus,
        energy_kwh_per_year=energy_kwh,
        energy_usd_per_year=energy_kwh * costing.usd_per_kwh,
        upkeep_usd_per_year=ownership.upkeep_usd_per_year,
        ownership=ownership,
        networks=networks,
        layout=plan_racks(fabric),
        halls=plan_halls(fabric),
        hall_links=[each for network in fabric.scale_out for each in hall_links(blueprint, network)],
        phases=phases,
        bom=bom,
        cannot_see=_left_out(blueprint),
        design=design.to_dict(),
        run=Run.since(began),
        blueprint=blueprint,
    )


def _left_out(blueprint: Blueprint) -> list[str]:
    sentences = [
        "Cost and power cover switches, NICs, modules and cables. They leave out servers with their scale-up network, "
        "storage targets, racks and the work of installing them.",
        "Cable lengths come from a model of a hall. Measure yours before ordering.",
    ]
    if absent := [role for role, network in blueprint.design.networks if network is None]:
        sentences.append(
            f"The design has no {listed(absent, 'or')} network. `{absent[0]}: {{}}` under `networks` adds one."
        )
    if in_server := blueprint.design.costing.nics_in_server:
        sentences.append(f"The {listed(in_server)} NICs come with the servers, and are left out too.")
    if any(each.trunking for each in blueprint.procurement.cabling.values()):
        sentences.append("Panels add two connections to a link, whose loss shortens its reach. Check the loss budget.")
    if blueprint.fabric.layout.site_distance_m:
        sentences.append("The fibre between sites and its amplifiers are not priced.")
    if blueprint.growth:
        sentences.append("Every phase is at today's prices, and with the same models of server and switch.")
    if blueprint.fabric.layout.halls:
        sentences.append("A hall's load is that of its racks at their maximum, without its own pumps, fans and losses.")
    if any(blueprint.design.networks.named()[name].link.optics == "cpo" for name in blueprint.procurement.cabling):
        sentences.append("Co-packaged optics assume such a variant of the switch. Check that one is sold.")
    if (nic := blueprint.fabric.servers.server.nic) and nic.torus_nodes:
        sentences.append(
            "A pod is rented whole. Its links are priced as ordinary cables, without its optical circuit switches."
        )
    if blueprint.procurement.management:
        sentences.append("The management network is counted, but neither racked nor in the cable list.")
    return sentences
