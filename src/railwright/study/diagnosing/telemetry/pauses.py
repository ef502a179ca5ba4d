"""Findings about pauses: where they begin, how far they spread, and what failed to prevent them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from railwright.analysis.findings.packets.pauses import LONG_PAUSE
from railwright.analysis.traffic.ports import ecn_of
from railwright.arrays import Flags, Floats, Ints
from railwright.study.diagnosing.telemetry.episodes import FAINT
from railwright.study.diagnosing.telemetry.links import (
    FINE_S,
    FULL,
    LASTING,
    LONGEST_PAUSE_BITS,
    Links,
    first_of,
    nearby,
    worst_first,
)
from railwright.study.diagnosing.telemetry.result import Event
from railwright.units import format_seconds

STORM_PAUSES = 2
"""A storm lasts at least as long as so many of the longest pauses."""
SETTLING_S = 1e-3
"""Pauses are meant to bridge the time that congestion control takes to act."""
LONG_S = 1.0
"""A job feels so long a pause, however long the counters run."""
DWARFED = 100
"""Pauses that are so many times fewer and shorter than a switch's own did not cause those."""
ENOUGH_FRAMES = 10
MEASURABLE_FRAMES = 1000
"""Fewer pauses may not add up to the microsecond in which their time is counted."""
_AUDIT = "`railwright audit` on its config, with --design, gives the commands."


class _Root(NamedTuple):
    """A switch that pauses its neighbours while nothing pauses it."""

    when: Flags
    paused: list[int]
    """The links into it."""
    link: int
    """Its busiest port then, for which the packets waited."""


def _roots(links: Links) -> list[_Root]:
    if links.network.transport.kind == "scheduled":
        return []  # Its leaves pause hosts while they wait for a far port's grant, which no counter shows.
    graph, roots = links.graph, []
    senders = np.unique(graph.link_dst[links.paused.any(axis=1)])
    for node in senders[senders >= graph.first_forwarder].tolist():
        out = links.leaving(node)
        when = links.paused[out ^ 1].any(axis=0) & ~_held_up(links, out)
        if when.any():
            when = _worst_of(links, out ^ 1, when)
            sent, marks = links["bytes"][out] @ when, links["marks"][out] @ when
            paused = (out ^ 1)[links.paused[out ^ 1] @ when]
            # What fills a port is what comes in by the paused ones, so the full port is seldom among those.
            full = sent / graph.link_bps[out] >= FULL * (sent / graph.link_bps[out]).max()
            link = out[np.lexsort((sent, ~np.isin(out ^ 1, paused), full, marks))[-1]]
            roots.append(_Root(when, paused.tolist(), int(link)))
    return sorted(roots, key=lambda root: -links.pause_frames[root.paused].sum())


def _held_up(links: Links, out: Ints) -> Flags:
    """When a switch was paused enough for that to be the cause of its own pauses. `out` are the links that leave it."""
    frames, share = links.pause_frames, links.paused_share
    counted = [(each[out].max(axis=0), each[out ^ 1].max(axis=0)) for each in (frames, share)]
    return np.asarray(np.any([DWARFED * _widest(got) > sent for got, sent in counted], axis=0))


def _widest(values: Floats) -> Floats:
    """The largest of each value and its neighbours."""
    padded = np.pad(values, 1)
    return np.asarray(np.maximum.reduce([padded[:-2], values, padded[2:]]))


def _worst_of(links: Links, paused: Ints | list[int], when: Flags) -> Flags:
    """The part of `when` in which these links were paused more than now and then."""
    if links.clock.interval_s <= FINE_S:
        return when
    share = links.paused_share[paused].sum(axis=0) * when
    counts = share * links.clock.lengths_s if share.any() else links.pause_frames[paused].sum(axis=0) * when
    return links.raised(counts)


def _tree(links: Links, first: list[int], when: Flags) -> list[int]:
    """The paused links from which others lead, paused too, to these."""
    around, tree, visited = nearby(when), list(first), set()
    own = links.paused_at_most[first][:, around].mean(axis=1).max()

    def paused(into: Ints) -> Flags:
        if links.clock.interval_s <= FINE_S:
            return np.asarray(links.paused[into] @ around)
        # A long interval also holds pauses that have nothing to do with these, and seldom as many.
        share = links.paused_at_most[into][:, around].mean(axis=1)
        return np.asarray((share > max(own / DWARFED, FAINT)) & (share < DWARFED * own))

    for link in tree:
        if (node := int(links.graph.link_src[link])) >= links.graph.first_forwarder and node not in visited:
            visited.add(node)
            into = links.leaving(node) ^ 1
            tree += into[paused(into)].tolist()
    return list(dict.fromkeys(tree))


def _long(links: Links, share: Floats) -> bool:
    """Whether a link was held for a tenth of the time: of all of it, or of a stretch that is long enough."""
    lengths_s, long_s = links.clock.lengths_s, max(LONG_PAUSE * links.clock.duration_s, SETTLING_S)
    return bool(((share @ lengths_s >= long_s) | ((share * (share >= LONG_PAUSE)) @ lengths_s >= LONG_S)).any())


def _spread(links: Links, tree: list[int], when: Flags) -> tuple[str, bool]:
    """In words, and whether they held up a link between switches, which others' traffic shares, for long."""
    share, inner = links.paused_share[tree] * nearby(when), links.between_switches[tree]
    paused_s = share @ links.clock.lengths_s
    if len(tree) == 1 and not inner.any():
        return "No link between switches was seen to be held.", False
    words = f"Links paused: {len(tree):,}, {inner.sum():,} of them between switches"
    if (shared_s := paused_s * inner).any():
        words += f", such as {links.graph.link_name(tree[np.argmax(shared_s)])} for {format_seconds(shared_s.max())}"
    return f"{words}.", _long(links, share[inner])


def _building(links: Links, link: int, first: int) -> bool:
    """Whether the pauses of the interval before were more than stray ones."""
    return any(each[link, first - 1] > FAINT * each[link, first] for each in (links.pause_frames, links["paused_us"]))


def nic_pauses(links: Links) -> Iterator[Event]:
    graph, lengths_s = links.graph, links.clock.lengths_s
    paused_s = links.paused_share @ lengths_s
    from_nic = (graph.link_dst < graph.first_forwarder) & links.paused.any(axis=1)
    for link in worst_first(from_nic * (paused_s + 1e-12 * (1 + links.pause_frames.sum(axis=1)))):
        stopped, nic = links.paused_share[link] >= FULL, links.device(link ^ 1)
        storm = stopped @ lengths_s >= STORM_PAUSES * LONGEST_PAUSE_BITS / graph.link_bps[link]
        when = _worst_of(links, [link], links.paused[link])
        tree = _tree(links, [link], when)
        spread, far = _spread(links, tree, when)
        if storm:
            first = first_of(stopped)
            yield links.event(
                "pause-storm",
                "error",
                tree,
                first - bool(first and links.paused[link, first - 1] and _building(links, link, first)),
                f"For {format_seconds(stopped @ lengths_s)}, {nic} paused {links.label(link)} nonstop. {spread}",
                f"Reset or replace the NIC. Keep the PFC watchdog on at {links.device(link)}, and the NIC's own storm "
                "prevention (ethtool --set-tunable DEV pfc-prevention-tout).",
                far=True,
            )
            continue
        amount = f"{links.pause_frames[link].sum():,.0f} frames"
        if paused_s[link]:
            amount = format_seconds(paused_s[link])
        yield links.event(
            "nic-pauses",
            "warning" if far or _long(links, links.paused_share[link]) else "info",
            tree,
            first_of(when),
            f"{nic} could not take in what {links.label(link)} sent, and paused it ({amount} in all). {spread}",
            "Check the NIC's PCIe width and speed, and that GPUDirect is on.",
            far=True,
        )


def switch_pauses(links: Links) -> Iterator[Event]:
    marks, has_ecn = links["marks"], ecn_of(links.network.transport) is not None
    for root in _roots(links):
        link, switch = root.link, links.device(root.link)
        out, tree = links.leaving(int(links.graph.link_src[link])), _tree(links, root.paused, root.when)
        spread, far = _spread(links, tree, root.when)
        # Another port's queue could be the cause, unless none of the switch marked at the time.
        unmarked = root.when & ~nearby(marks[out].any(axis=0), LASTING)
        lasting = unmarked.sum() >= LASTING and links.pause_frames[root.paused][:, unmarked].sum() >= ENOUGH_FRAMES
        if has_ecn and lasting and links.has("marks")[link] and not marks[link].any():
            yield links.event(
                "ecn-never-marks",
                "warning",
                [link, *tree],
                first_of(unmarked),
                f"{links.label(link)} never marked a packet, although the design has ECN and {switch} queued enough "
                f"to pause its neighbours. {spread}",
                f"Turn ECN on for the lossless queue of {switch}, with thresholds below those of PFC. {_AUDIT}",
            )
            continue
        yield links.event(
            "pause-root",
            "warning" if far else "info",
            [link, *tree],
            first_of(root.when),
            f"Pauses start at {switch}, which was not paused itself. Its most congested link then was "
            f"{links.label(link)}. {spread}",
            "Let fewer send through that link at once, or have ECN mark sooner. `railwright tune` searches thresholds.",
        )


def deaf_ports(links: Links) -> Flags:
    """Per link: its far end sent pauses, and its port counted none or was never paused."""
    graph, sent = links.graph, links["pauses_sent"].sum(axis=1)
    quiet = ~links["pauses_received"].any(axis=1) & links.has("pauses_received")
    quiet |= ~links["paused_us"].any(axis=1) & links.has("paused_us") & (sent >= MEASURABLE_FRAMES)
    dropped = np.bincount(graph.link_src, links.drops.sum(axis=1))[graph.link_dst] > 0
    # A NIC and a switch may not count the same kind of frame.
    alike = links.between_switches | links["pauses_received"][graph.link_src < graph.hosts].any()
    return np.asarray(quiet & alike & (sent >= np.where(dropped, 1, ENOUGH_FRAMES)))


def ignored_pauses(links: Links) -> Iterator[Event]:
    sent = links["pauses_sent"]
    for link in worst_first(deaf_ports(links) * sent.sum(axis=1)):
        yield links.event(
            "pauses-ignored",
            "warning",
            [link],
            first_of(sent[link] > 0),
            f"{links.device(link ^ 1)} sent pause frames ({sent[link].sum():,.0f}), and {links.label(link)} took no "
            "notice of them.",
            f"Turn PFC on at {links.device(link)}, for the priorities that {links.device(link ^ 1)} has. {_AUDIT}",
        )
