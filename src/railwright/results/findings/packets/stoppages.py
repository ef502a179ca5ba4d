"""Findings about pauses that reach traffic which did not cause them, or that never end."""

from collections.abc import Iterator

import numpy as np

from railwright.arrays import Ints
from railwright.fabric.transports import InfiniBand, Roce
from railwright.results.fixes import advice
from railwright.results.records import Finding
from railwright.results.traffic.network_run import NetworkRun
from railwright.units import format_seconds
from railwright.wording import counted, listed

MUCH_SLOWED = 2
"""A victim's time over that on an idle fabric."""


def head_of_line_blocking(run: NetworkRun) -> Iterator[Finding]:
    blocked, transport, key = run.result.blocked, run.transport, f"{run.key}.transport"
    if not (blocked and blocked.network == run.network.name and isinstance(transport, Roce | InfiniBand)):
        return
    if blocked.origin in stormed_links(run):
        fix = advice("End the pause storm.")
    elif isinstance(transport, Roce) and transport.pfc and transport.pfc.scope == "port":
        fix = advice("Set ", {f"{key}.pfc.scope": "priority"}, ", so that a pause stops only its own class.")
    else:
        fix = advice("Give the victims a priority of their own, or try ", {key: "uet"}, ", which holds no link back.")
    noun = "flow" if run.result.each_flow else "operation"
    victims = f"1 {noun} that does" if blocked.victims == 1 else f"{blocked.victims:,} {noun}s that do"
    yield Finding(
        rule="head-of-line-blocking",
        severity="warning" if blocked.slowdown >= MUCH_SLOWED else "info",
        message=f"{'Pauses' if isinstance(transport, Roce) else 'Waits for credit'} that began at "
        f"{run.network.graph.link_name(blocked.origin)} held up {victims} not cross it, for up to "
        f"{blocked.slowdown:,.1f} times the time on an idle fabric. Worst hit: {listed(blocked.worst)}.",
        **fix,
    )


def stormed_links(run: NetworkRun) -> Ints:
    """Only a faulty NIC pauses its switch."""
    to_nic = run.network.graph.link_dst < run.network.graph.first_forwarder
    return np.flatnonzero(to_nic & (run.links.paused_s > 0) & isinstance(run.transport, Roce))


def pause_storm(run: NetworkRun) -> Iterator[Finding]:
    roce, stormed = run.transport, stormed_links(run)
    if not (isinstance(roce, Roce) and roce.pfc and len(stormed)):
        return
    graph, links, key = run.network.graph, run.links, f"{run.key}.transport.pfc.watchdog"
    link = int(stormed[np.argmax(links.paused_s[stormed])])
    host, others = graph.name(int(graph.link_dst[link])), int(np.count_nonzero(links.paused_s)) - len(stormed)
    hosts = len(np.unique(graph.link_dst[stormed]))
    spread = f"{counted(others, 'other link was', 'other links were')} paused" if others else "No other link paused"
    fix = f"Repair the NIC of {host}."
    if alarm := next((each for each in run.alarms if link in each.links), None):
        guard = f"The watchdog acted at {format_seconds(alarm.time_s)} and dropped {links.drops[link]:,} packets there."
    elif roce.pfc.watchdog:
        guard = f"The watchdog, which waits {format_seconds(roce.pfc.watchdog)}, did not act on it."
        if others:
            fix += f" A lower {key} frees other traffic sooner."
    else:
        guard, fix = "The watchdog is off.", f"{fix} Set {key}, so that a storm cannot stop other traffic for long."
    among = f", one of {hosts:,} that stormed," if hosts > 1 else ""
    yield Finding(
        rule="pause-storm",
        severity="error" if others else "warning",
        message=f"The NIC of {host}{among} paused {graph.link_name(link)} "
        f"for {format_seconds(links.paused_s[link])}. {spread}. {guard}",
        fix=fix,
    )


def pfc_deadlock(run: NetworkRun) -> Iterator[Finding]:
    if not (alarms := run.deadlocks):
        return
    graph, cycle = run.network.graph, alarms[0].cycle
    nodes = np.roll(graph.link_src[cycle], -int(np.argmin(graph.link_src[cycle]))).tolist()
    again = f", but cycles formed at least {len(alarms):,} times" if len(alarms) > 1 else ""
    yield Finding(
        rule="pfc-deadlock",
        severity="error",
        message=f"Each link of {' → '.join(map(graph.name, [*nodes, nodes[0]]))} was paused and waited for the next. "
        f"The watchdog broke the cycle at {format_seconds(alarms[0].time_s)}{again}. It dropped "
        f"{run.counters['watchdog_drops']:,} packets in all.",
        **advice(
            "Restore routes that never go down and up again, or set ",
            {f"{run.key}.transport": "uet"},
            ", which does not pause.",
        ),
    )
