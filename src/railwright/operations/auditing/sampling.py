"""How much of large workloads runs as packets to find a cost, and what that cannot see."""

from collections.abc import Iterator, Mapping, Sequence

from railwright.design.design import Design
from railwright.engine.settings import Simulation
from railwright.operations.auditing.as_found import Variant
from railwright.results.records import WorkloadResult
from railwright.units import format_seconds
from railwright.wording import listed

MOST_WHOLE_HOPS = 50_000_000
"""A larger workload is run by its heaviest phases."""
PHASES = 3
SAMPLING_LIMIT_HOPS = 200_000_000
"""Unless the design has its own. A phase takes a twentieth, which is a second or two of waiting."""


def to_sample(design: Design, as_flows: Mapping[str, WorkloadResult]) -> list[str]:
    """Workloads that may meet in one engine are sampled all or not at all."""
    simulation, workloads = design.simulation, design.workloads
    meet = simulation.concurrent or any(workloads[name].serves for name in as_flows)
    return [
        name
        for names in ([list(as_flows)] if meet else [[name] for name in as_flows])
        if sum(as_flows[name].packet_hops for name in names) > min(MOST_WHOLE_HOPS, simulation.max_packet_hops)
        and not any(workloads[name].decides_as_it_runs for name in names)
        for name in names
    ]


def sampling_keys(simulation: Simulation, variants: Sequence[Variant]) -> dict[str, object]:
    """They are the same for all variants, which can so share the run as designed."""
    keys: dict[str, object] = {"simulation.phases": PHASES}
    if "max_packet_hops" not in simulation.model_fields_set:
        keys["simulation.max_packet_hops"] = SAMPLING_LIMIT_HOPS
    failures = [failure for each in variants for failure in each.failures]
    if not any(each.keys for each in variants) and all(each["network"] == "backend" for each in failures):
        switches = (each["switch"] if "switch" in each else each["link"][0] for each in failures)
        keys["simulation.phases_around"] = list(dict.fromkeys(switches))
    return keys


def sampling_notes(simulation: Simulation, sampled: Mapping[str, WorkloadResult]) -> Iterator[str]:
    for name, result in sampled.items():
        samples = [f"{format_seconds(phase.packet_s)} of {'/'.join(phase.traffic)}" for phase in result.phases or ()]
        yield f"Of {name}, {listed(samples) or 'nothing'} ran as packets. The rest has the flow engine's time."
    if simulation.phases_around:
        yield (
            f"The samples hold only traffic that crosses {listed(simulation.phases_around, 'or', most=3)}, or shares a "
            "link with that. They cannot see pauses that spread further."
        )
    yield (
        "A sample can miss drops that begin later, and the cost of drops may be several times off. For longer ones, "
        "set simulation.max_packet_hops higher; to run all packets, also set simulation.engine=packet."
    )
