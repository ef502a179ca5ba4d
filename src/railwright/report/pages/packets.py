"""What the packet engine saw of a workload."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from railwright.report.drawing.ports import deepest_burst, ports_plot, whole_run
from railwright.results.page.blocks import Block, Chart, Column, Figure, Figures, Listing, Table
from railwright.results.records import Port, SampledPhase, WorkloadResult
from railwright.results.words import large, percent
from railwright.units import format_decimal_bytes, format_seconds

_COUNTERS = {
    "packets": "packets",
    "ecn_marks": "ECN marks",
    "pause_frames": "pauses",
    "trims": "trims",
    "drops": "drops",
    "retransmits": "resent",
    "timeouts": "timeouts",
}
_DROPS = {"lost": "Drops by failed links", "watchdog_drops": "Drops by the PFC watchdog"}
_PRESETS = {
    "tuned": "our tuned settings, not the factory's (preset: connectx)",
    "connectx": "the factory settings of ConnectX",
}


def packet_blocks(result: WorkloadResult) -> Iterator[Block]:
    if (counters := result.counters) is None:
        return
    if result.phases:
        yield _phases(result.phases)
    yield Figures(
        [Figure(_count(counters[key]), label) for key, label in _COUNTERS.items()],
        title="Packets, in the samples" if result.sampled else "Packets",
        note=f"Packet-hops: {_count(counters['packet_hops'])}. Out of order: {_count(counters['out_of_order'])}. "
        f"CNPs: {_count(counters['cnps'])}."
        + "".join(f" {label}: {_count(counters[key])}." for key, label in _DROPS.items() if counters[key])
        + ("".join(_dcqcn_settings(result.transports or {})) if counters["cnps"] else ""),
    )
    if ports := result.busiest_ports:
        yield _ports(ports)
        yield from _charts(ports, ", in the first sample" if result.sampled else "")
    settings = partial(_settings, result.transports or {}, "")
    yield Listing(settings, title="Transport settings as they ran", in_terminal=False)


def _dcqcn_settings(transports: dict[str, Any]) -> Iterator[str]:
    for name, transport in transports.items():
        control = transport.get("congestion_control") or {}
        if control.get("kind") == "dcqcn":
            yield (
                f" DCQCN on {name} starts from {_PRESETS[control['preset']]}, and ran with increases of "
                f"{control['rate_ai']} every {format_seconds(control['increase_timer'])}."
            )


def _count(count: int) -> str:
    return f"{count:,}" if count < 10**6 else large(count)


def _phases(phases: Sequence[SampledPhase]) -> Table:
    names = ("operations", "sampled", "as flows", "as packets", "change")
    return Table(
        [Column("traffic"), *(Column(name, True) for name in names)],
        [
            (
                ", ".join(phase.traffic),
                f"{phase.operations:,}",
                percent(phase.sampled_share),
                format_seconds(phase.flow_s),
                format_seconds(phase.packet_s),
                f"{phase.packet_s / phase.flow_s - 1:+.1%}",
            )
            for phase in phases
        ],
        title="Samples that ran as packets",
        note="Operations that meet the same contention are slowed as their sample was.",
    )


def _ports(ports: Sequence[Port]) -> Table:
    note = "The deepest queues, the most losses and the longest pauses or waits for credit."
    if any(port.lost for port in ports):
        note += " Drops include what a failed link lost."
    if len({port.link for port in ports}) < len(ports):
        note += " Parallel links have a row each."
    note += " Percentiles are over the time in which a port was sending."
    return Table(
        [
            Column("port"),
            *(Column(name, True) for name in ("queue p50", "p99", "peak", "paused", "marks", "trims", "drops")),
        ],
        [
            (
                port.link,
                format_decimal_bytes(port.queue_bytes.p50) if port.queue_bytes else "",
                format_decimal_bytes(port.queue_bytes.p99) if port.queue_bytes else "",
                format_decimal_bytes(port.peak_queue_bytes),
                format_seconds(port.paused_s),
                *map(_count, (port.ecn_marks, port.trims, port.drops + port.lost)),
            )
            for port in ports
        ],
        title="Busiest ports",
        note=note,
    )


def _charts(ports: Sequence[Port], of: str) -> Iterator[Chart]:
    if not any(port.series for port in ports):
        return
    yield Chart(
        partial(ports_plot, ports, whole_run(ports)),
        title=f"Busiest ports over time{of}",
        note="Queues are the deepest of each interval, so no burst is hidden; rates are means. "
        "A line begins when its port became one of the busiest. Click a name to hide it.",
    )
    if burst := deepest_burst(ports):
        yield Chart(partial(ports_plot, ports, burst), title="Close-up of the deepest burst")


def _settings(values: dict[str, Any], indent: str) -> Iterator[str]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield f"{indent}{key}:"
            yield from _settings(value, indent + "  ")
        elif value is not None:
            yield f"{indent}{key}: {f'{value:.4g}' if isinstance(value, float) else str(value).lower()}"
