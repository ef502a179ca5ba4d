"""The page of a simulation."""

from railwright.report.pages.heading import cannot_see_section, cluster_title, design_section
from railwright.report.pages.overview import overviews
from railwright.report.pages.workloads import workload_section
from railwright.report.pages.workloads.context import Context
from railwright.results.fabric import FabricSummary
from railwright.results.outcome import Outcome
from railwright.results.page.blocks import Findings, Page, Section
from railwright.results.page.words import speed
from railwright.units import format_seconds
from railwright.wording import counted


def simulation_page(outcome: Outcome, per_flow: bool = False) -> Page:
    context = Context(outcome.fabric, per_flow, outcome.fabric.nics / outcome.fabric.servers)
    return Page(
        title=cluster_title(outcome.fabric.gpus, outcome.fabric.servers, outcome.fabric.server),
        subtitle=_network(outcome.fabric),
        sections=[
            Section("Findings", "", [Findings(outcome.findings)], verdict=True),
            *(workload_section(name, result, context) for name, result in outcome.workloads.items()),
            *overviews(outcome.workloads),
            cannot_see_section(outcome.cannot_see),
            design_section(outcome.design),
        ],
        footer=f"Simulated in {format_seconds(outcome.run.wall_s)} by the {outcome.engine} engine of "
        f"Railwright {outcome.run.railwright}.",
    )


def _network(fabric: FabricSummary) -> str:
    built = fabric.oversubscription
    ratio = f", oversubscribed {built:.3g}:1" if built > 1 else " with uplinks to spare"
    ratio *= abs(built - 1) > 1e-9
    return (
        f"{counted(fabric.switches['total'], 'switch', 'switches')} in {counted(fabric.tiers, 'tier')}{ratio}, "
        f"{counted(fabric.links, 'link')}, {speed(fabric.nic_bps)} per NIC, "
        f"{fabric.transport} with {fabric.load_balancing}"
    )
