"""Findings about NICs: those that fall silent, and what RDMA's own counters show."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from railwright.arrays import Flags, Floats, Ints
from railwright.operations.diagnosing.link_health.errors import STRAY_ERRORS
from railwright.operations.diagnosing.link_health.ports import ACTIONS
from railwright.operations.diagnosing.telemetry.counts import LinkCounts, Measure, first_of, worst_first
from railwright.operations.diagnosing.telemetry.links import LASTING, Links
from railwright.operations.diagnosing.telemetry.load import KEEPALIVE_S
from railwright.operations.diagnosing.telemetry.result import Event
from railwright.results.records import Severity
from railwright.units import format_seconds, format_speed
from railwright.wording import counted, listed

BUSY_BPS = 1e9
"""Both ways together. More than logins, monitoring and a job's sockets bring."""
SILENT = 1e-3
"""Of a NIC's highest rate."""
SILENT_INTERVALS = 2
SILENT_S = 2
"""Flows end at different moments. No NIC of a running job lags the others by seconds."""
MOSTLY = 0.75
WAITING = 0.1
"""The share of the time from which waiting for credits slows traffic."""
TICK_BITS = 32
"""The shortest tick of PortXmitWait: a byte's time on each of four lanes. Devices may count in longer ones."""
_NAMED = 3
_RESENDS: tuple[Measure, ...] = ("timeouts", "sequence_errors")
_CHECK_NIC = "Check on that server that the link is up and the job's process alive: ibstat, dmesg and nvidia-smi."


class _Stops(NamedTuple):
    """Each array has an entry per NIC that was busy."""

    link: Ints
    machine: Ints
    usual_bps: Floats
    last: Ints
    """The last interval with traffic."""
    time_s: Floats
    """When it stopped, if it had kept its pace until then. Infinite if it did not stop."""
    dead: Flags
    """Not a byte since, where an idle link still carries LLDP."""


def _stops(links: LinkCounts) -> _Stops:
    grid = links.grid
    nics = np.flatnonzero(links.machine >= 0)
    rate_bps = 8 * (links["bytes"][nics] + links["bytes"][nics ^ 1]) / grid.lengths_s
    was_busy = (rate_bps >= BUSY_BPS).sum(axis=1) >= LASTING
    nics, rate_bps = nics[was_busy], rate_bps[was_busy]
    busy = rate_bps >= BUSY_BPS
    active = rate_bps > SILENT * rate_bps.max(axis=1, keepdims=True)
    intervals = np.arange(active.shape[1])
    last = (active * intervals).max(axis=1, initial=0)
    after = intervals > last[:, None]
    whole = busy & (intervals < last[:, None])  # It was busy for only a part of the last.
    usual_bps = (rate_bps * whole).sum(axis=1) / np.maximum(whole.sum(axis=1), 1)
    sampled = links.sampled("bytes")
    silent = after & (sampled[nics] | sampled[nics ^ 1])
    # A NIC whose traffic comes and goes may just be between two bursts.
    was_steady = active.sum(axis=1) >= MOSTLY * (last + 1 - active.argmax(axis=1))
    # A pause or a link that went down has a finding of its own.
    known_cause = np.zeros(len(nics), bool)
    for side in (nics, nics ^ 1):
        known_cause |= (links.totals("link_downs")[side] >= 1) | (links.pause_frames[side] * after).any(axis=1)
    stopped = (silent.sum(axis=1) >= SILENT_INTERVALS) & (silent @ grid.lengths_s >= SILENT_S) & was_steady
    used = np.minimum(rate_bps[np.arange(len(nics)), last] / usual_bps, 1)
    time_s = np.where(stopped & ~known_cause, grid.edges_s[last] + used * grid.lengths_s[last], np.inf)
    dead = ~(rate_bps * after).any(axis=1)
    return _Stops(nics, links.machine[nics], usual_bps, last, time_s, dead)


def silent_nics(links: LinkCounts) -> Iterator[Event]:
    """NICs that stop within an interval of each other stop together, as when a job ends or hangs.

    Traffic has two ends, so no job ends on one server alone."""
    if links.grid.duration_s < SILENT_S:
        return
    stops = _stops(links)
    order = np.argsort(stops.time_s, kind="stable")[: np.isfinite(stops.time_s).sum()]
    groups = np.split(order, np.flatnonzero(np.diff(stops.time_s[order]) > links.grid.interval_s) + 1)
    for at, group in enumerate(groups if len(order) else []):
        others = np.setdiff1d(np.arange(len(stops.link)), group)
        going_on = others[stops.last[others] > stops.last[group].min()]
        if len(np.unique(stops.machine[group])) > 1:
            yield from _among_many(links, stops, group, going_on)
        elif len(going_on):
            yield _silent(links, stops, group, _how_others_went_on(stops, group, going_on, groups[at + 1 :]))


def _how_others_went_on(stops: _Stops, group: Ints, going_on: Ints, later: list[Ints]) -> str:
    if later and len(later[0]) >= MOSTLY * len(going_on):
        lead_s = stops.time_s[later[0]].min() - stops.time_s[group].min()
        return (
            f"It was the first to stop: {counted(len(later[0]), 'NIC')} followed about {format_seconds(lead_s)} later."
        )
    return f"{counted(len(going_on), 'other NIC')} went on."


def _among_many(links: LinkCounts, stops: _Stops, group: Ints, going_on: Ints) -> Iterator[Event]:
    """The one that differs from the rest, if any does."""
    switches = links.far_switch[stops.link]
    switch = switches[group[0]]
    has_busy_sibling = np.isin(stops.machine[group], stops.machine[going_on])
    is_one_switch = switch >= 0 and (switches[group] == switch).all() and switch not in switches[going_on]
    dead = group[stops.dead[group]]
    if is_one_switch and has_busy_sibling.all():
        link = int(stops.link[group[0]])
        what = (
            f"All {len(group)} busy NICs on {links.device(link ^ 1)} fell silent, while their servers' others went on."
        )
        own = (stops.link[group] ^ 1).tolist()
        yield links.event("silent-nic", "error", own, stops.last[group].min(), what, "Check that the switch is up.")
    elif len(np.unique(stops.machine[dead])) == 1 and len(dead) <= (1 - MOSTLY) * len(group):
        rest = f"{counted(len(group) - len(dead), 'other NIC')} stopped with it, but still carry a trickle."
        yield _silent(links, stops, dead, rest)
    else:
        first = group[0]
        servers = counted(len(np.unique(stops.machine[group])), "server")
        yield links.event(
            "traffic-stopped",
            "info",
            stops.link[group].tolist(),
            stops.last[first],
            f"{counted(len(group), 'NIC')} of {servers} stopped together, as when a job ends or hangs. Samples "
            f"{format_seconds(links.grid.interval_s)} apart do not show which was first.",
            "If the job hung, give its log or its flight recorder's dumps too.",
        )


def _silent(links: LinkCounts, stops: _Stops, group: Ints, rest: str) -> Event:
    first = group[0]
    own = stops.link[group].tolist()
    silent_s = links.grid.duration_s - stops.time_s[first]
    severity: Severity = "error" if stops.dead[group].all() else "warning"
    # A NIC that stopped at the very end of an interval did so as the next began.
    began = int(np.searchsorted(links.grid.edges_s, stops.time_s[first], side="right")) - 1
    what = (
        f"{listed(map(links.end, own), most=_NAMED)} fell silent for the last {format_seconds(silent_s)}, after "
        f"carrying {format_speed(float(f'{stops.usual_bps[first]:.2g}'))} in and out. {rest}"
    )
    return links.event("silent-nic", severity, own, began, what, _CHECK_NIC)


def unused_nics(links: Links) -> Iterator[Event]:
    """NICs that were silent before the first sample. An idle one looks the same, so something must tell them apart."""
    nics = np.flatnonzero(links.machine >= 0)
    sampled = links.sampled("bytes")
    seen_s = (sampled[nics] | sampled[nics ^ 1]) @ links.grid.lengths_s
    is_seen = (seen_s >= KEEPALIVE_S) & (seen_s >= MOSTLY * links.grid.duration_s)
    nics, seen_s = nics[is_seen], seen_s[is_seen]
    if not len(nics):
        return
    machine = np.unique(links.machine[nics], return_inverse=True)[1]
    rate_bps = 8 * (links["bytes"][nics] + links["bytes"][nics ^ 1]) / links.grid.lengths_s
    peak_bps = rate_bps.max(axis=1)
    busy = (rate_bps >= BUSY_BPS).sum(axis=1) >= LASTING
    busy_share = np.bincount(machine, busy) / np.bincount(machine)
    # Where servers often leave a NIC idle, that is how their jobs run.
    jobs_use_all = (busy_share == 1).sum() >= MOSTLY * ((busy_share > 0).sum() - 1)
    left_out = (peak_bps < SILENT * BUSY_BPS) & (busy_share[machine] >= MOSTLY) & jobs_use_all
    # An Ethernet switch sends LLDP on any link that is up.
    dead = (peak_bps == 0) & links.has_counters_at(nics ^ 1) & (links.network.transport.kind != "infiniband")
    dead &= (peak_bps > 0).mean() >= MOSTLY
    known_cause = np.zeros(len(nics), bool)
    for side in (nics, nics ^ 1):
        known_cause |= (links.totals("link_downs")[side] >= 1) | links.pause_frames[side].any(axis=1)
    found = (left_out | dead) & ~known_cause
    for each in np.unique(machine[found]):
        group = np.flatnonzero(found & (machine == each))
        own = nics[group].tolist()
        names = listed(map(links.end, own), most=_NAMED)
        time = format_seconds(seen_s[group].min())
        what = f"{names} carried not even LLDP in all {time}."
        if left_out[group].all():
            what = f"{names} carried no traffic in all {time}, while the server's other NICs were busy."
        severity: Severity = "error" if (left_out & dead)[group].all() else "warning"
        yield links.event("silent-nic", severity, own, 0, what, _CHECK_NIC)


def netdev_only(links: LinkCounts) -> Iterator[Event]:
    kernel = links.totals("netdev_bytes")
    if not links.uses_rdma or not kernel.any():
        return
    total = links.totals("bytes")
    nics = np.flatnonzero(links.machine >= 0)
    is_blind = (kernel > 0) & (total == kernel) & (8 * total < BUSY_BPS * links.grid.duration_s)
    blind = nics[is_blind[nics] | is_blind[nics ^ 1]]
    if not links.network_name:  # Without a design, it may be a management port beside NICs that are counted in full.
        blind = blind[~np.isin(links.machine[blind], links.machine[nics[total[nics] > kernel[nics]]])]
    if len(blind):
        yield links.event(
            "netdev-lacks-rdma",
            "warning",
            blind.tolist(),
            0,
            f"The only byte counters of {counted(len(blind), 'NIC')}, such as {links.end(int(blind[0]))}, are the "
            "kernel's netdev counters. They leave RDMA traffic out, so these NICs look idle whatever they carry.",
            "Collect *_bytes_phy (node_exporter's ethtool collector), or node_infiniband_port_data_*.",
        )


def retransmits(links: LinkCounts) -> Iterator[Event]:
    """They are counted at the ends of a connection, wherever on its path the packet was lost."""
    timeouts = _of_nics(links, "timeouts")
    gaps = _of_nics(links, "sequence_errors")
    is_grave = (timeouts >= LASTING) | ((gaps >= STRAY_ERRORS) & (not links.resends_by_design))
    order = worst_first((timeouts + gaps) * (is_grave if is_grave.any() else gaps >= STRAY_ERRORS))
    if not order:
        return
    link = order[0]
    counts = sum(links[measure][side] for measure in _RESENDS for side in (link, link ^ 1))
    parts = [(timeouts[link], "timeout"), (gaps[link], "sequence error")]
    others = f" So did {counted(len(order) - 1, 'other NIC')}." if len(order) > 1 else ""
    yield links.event(
        "rdma-retransmits",
        "warning" if is_grave.any() else "info",
        order,
        first_of(links.elevated(np.asarray(counts))),
        f"{links.end(link)} lost or reordered packets: {listed(counted(*each) for each in parts if each[0])}.{others}",
        ACTIONS["trace"] if is_grave.any() else "This network drops or reorders packets by design.",
    )


def _of_nics(links: LinkCounts, measure: Measure) -> Floats:
    """Per link that leaves a NIC, what that NIC counted of either direction."""
    totals = links.totals(measure)
    return np.asarray(np.where(links.machine >= 0, totals + totals.reshape(-1, 2)[:, ::-1].ravel(), 0))


def congestion_notices(links: LinkCounts) -> Iterator[Event]:
    ignored = _of_nics(links, "cnps_ignored")
    if order := worst_first(ignored * (ignored >= np.maximum(STRAY_ERRORS, _of_nics(links, "cnps_handled")))):
        link = order[0]
        others = f" So did {counted(len(order) - 1, 'other NIC')}." if len(order) > 1 else ""
        yield links.event(
            "cnps-ignored",
            "warning",
            order,
            first_of(links["cnps_ignored"][link] > 0),
            f"{links.end(link)} ignored {counted(ignored[link], 'CNP')}, so it does not slow down for ECN.{others}",
            "Turn congestion control on for the RoCE priority, in /sys/class/net/DEV/ecn/roce_rp/enable.",
        )
    sent = _of_nics(links, "cnps_sent")
    if order := worst_first(sent * (sent >= STRAY_ERRORS)):
        link = order[0]
        yield links.event(
            "cnps",
            "info",
            [link ^ 1, link],
            first_of(links.elevated(links["cnps_sent"][link ^ 1] + links["cnps_sent"][link])),
            f"{links.end(link)} sent {counted(sent[link], 'CNP')}, {sent[link] / sent.sum():.0%} of all: traffic to it "
            "met a queue that marked it.",
            "That is congestion control at work. If it slows the job, let fewer send to this NIC at once.",
            far=True,
        )


def credit_waits(links: LinkCounts) -> Iterator[Event]:
    """A port waits when the next one has no room. A NIC should always have room, so waits for one start there."""
    if not links.totals("waits").any():
        return
    share = np.minimum(links["waits"] * TICK_BITS / links.speed_bps[:, None] / links.grid.lengths_s, 1)
    waiting = share >= WAITING
    waited_s = (share * waiting) @ links.grid.lengths_s * (waiting.sum(axis=1) >= min(LASTING, share.shape[1]))
    to_nic = links.machine.reshape(-1, 2)[:, ::-1].ravel() >= 0
    every = worst_first(waited_s)
    roots = worst_first(waited_s * to_nic)
    for link in roots or every[:1]:
        others = f" So did {counted(len(every) - 1, 'other link')}." if len(every) > 1 else ""
        what = f"waited for credits at least {share[link, waiting[link]].mean():.0%} of the time.{others}"
        first = first_of(waiting[link])
        if roots:
            what = f"{links.end(link ^ 1)} could not take in its traffic: {links.end(link)} {what}"
            fix = "Check the NIC's PCIe width and speed, and that GPUDirect is on."
            yield links.event("credit-waits", "warning", [link], first, what, fix, far=True)
        else:
            fix = "The congestion lies beyond that port. Look for a full or slow link on its traffic's paths."
            yield links.event("credit-waits", "info", every, first, f"{links.end(link)} {what}", fix)
