"""A part of a loaded fabric, reached by clicks: a pod, a group of switches, one switch, or a link."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from railwright.arrays import Ints, components
from railwright.errors import InputError
from railwright.fabric.failures.faults import CableFault
from railwright.fabric.graph import Graph, links_of
from railwright.report.drawing.fabric import FabricMap, FabricPicture, fabric_picture
from railwright.results.page.blocks import Action, Actions, Block, Column, Section, Table
from railwright.results.records import FabricLoad
from railwright.results.words import percent
from railwright.units import format_decimal_bytes, format_seconds, format_speed
from railwright.wording import counted

MOST_LINKS, MOST_PODS, MOST_MARKED = 8, 64, 512


class FabricPart(NamedTuple):
    trail: list[str]
    """The title of the whole, and of each part on the way to this one."""
    section: Section


class _Focus(NamedTuple):
    title: str
    cables: Ints
    node: int | None = None


def fabric_part(load: FabricLoad, path: Sequence[str]) -> FabricPart:
    """Each step names something in the picture before it: `pod 2`, `group 5`, `bundle 17` or `cable 40`."""
    graph = load.graph
    focus = _Focus(f"The {load.network} network", np.arange(len(graph.cable_ends)))
    trail = [focus.title]
    for step in path:
        focus = _narrowed(load, focus, step)
        trail.append(focus.title)
    picture = _picture(load, focus)
    buttons = [*_failures(load, focus)] if path else [*_pod_buttons(graph)]
    has_faults = any(bundle.marked for bundle in picture.bundles)
    legend = f"{'A dashed line has a failure. ' if has_faults else ''}Click a box or a line."
    blocks: list[Block] = [
        *([Actions(buttons)] if buttons else []),
        FabricMap(lambda: picture, note=f"Load is the share of the run for which a link is sending. {legend}"),
        *([_links(load, focus)] if path else []),
    ]
    return FabricPart(trail, Section(focus.title, counted(len(focus.cables), "cable"), blocks))


def _picture(load: FabricLoad, focus: _Focus) -> FabricPicture:
    marks: dict[int, str] = {}
    for fault in load.faults:
        cables = np.intersect1d(fault.cables, focus.cables)[: MOST_MARKED - len(marks)]
        marks |= dict.fromkeys((2 * cables).tolist(), _state(fault))
    return fabric_picture(load.graph, load.utilisation, marks, focus.cables)


def _state(fault: CableFault) -> str:
    return "degraded" if fault.speed_share else "down"


def _narrowed(load: FabricLoad, focus: _Focus, step: str) -> _Focus:
    graph, (kind, _, number) = load.graph, step.partition(" ")
    ends = graph.cable_ends[focus.cables]
    try:
        at = int(number)
        if kind == "pod":
            return _Focus(f"Pod {at + 1}", _cables_at(graph, _pods(graph)[at]))
        if kind == "cable":
            # With its parallel ones, since a failure names only the two ends.
            return _of_cables(graph, np.flatnonzero((graph.cable_ends == graph.cable_ends[at]).all(axis=1)))
        if kind == "group":
            nodes = _picture(load, focus).groups[at].nodes
            return _Focus(_names(graph, nodes), _cables_at(graph, nodes), int(nodes[0]) if len(nodes) == 1 else None)
        if kind == "bundle":
            bundle = _picture(load, focus).bundles[at]
            joined = np.isin(ends, bundle.lower.nodes).any(axis=1) & np.isin(ends, bundle.upper.nodes).any(axis=1)
            return _of_cables(graph, focus.cables[joined])
    except (ValueError, IndexError):
        pass
    raise InputError(f"the fabric has no {step[:40]!r}.")


def _cables_at(graph: Graph, nodes: Ints) -> Ints:
    return np.flatnonzero(np.isin(graph.cable_ends, nodes).any(axis=1))


def _of_cables(graph: Graph, cables: Ints) -> _Focus:
    lower, upper = (_names(graph, np.unique(ends)) for ends in graph.cable_ends[cables].T)
    return _Focus(f"{lower} – {upper}", cables)


def _names(graph: Graph, nodes: Ints) -> str:
    return " to ".join(dict.fromkeys(graph.name(int(node)) for node in nodes[[0, -1]]))


def _pods(graph: Graph) -> list[Ints]:
    """The groups of switches that only the top tier joins. Two tiers have none."""
    if (top := graph.tier.max()) < 3:
        return []
    tiers = graph.tier[graph.cable_ends]
    part = components(graph.nodes, graph.cable_ends[(tiers[:, 0] > 0) & (tiers[:, 1] < top)])
    below = np.flatnonzero((graph.tier > 0) & (graph.tier < top))
    return [below[part[below] == first] for first in np.unique(part[below])[:MOST_PODS]]


def _pod_buttons(graph: Graph) -> Iterator[Action]:
    return (Action(f"Pod {at + 1}", look=f"pod {at}") for at in range(len(_pods(graph))))


def _failures(load: FabricLoad, focus: _Focus) -> Iterator[Action]:
    graph = load.graph
    down = {cable for each in load.faults if not each.speed_share for cable in each.cables.tolist()}
    if (failed := len(down.intersection(focus.cables.tolist()))) == len(focus.cables):
        return
    network = {} if load.network == "backend" else {"network": load.network}
    if focus.node is not None and focus.node >= graph.hosts:
        name = graph.name(focus.node)
        yield Action(
            f"Fail {name}{_cuts_off(graph, focus.cables)}", failure={"kind": "switch_down", "switch": name} | network
        )
    elif _has_two_ends(graph, focus):
        link = {"link": [graph.name(int(node)) for node in graph.cable_ends[focus.cables[0]]]} | network
        words = "this link" if len(focus.cables) == 1 else "one of these links"
        if failed:
            yield Action("Fail one more", failure={"kind": "link_down", "count": failed + 1} | link)
        else:
            yield Action(f"Fail {words}{_cuts_off(graph, focus.cables[:1])}", failure={"kind": "link_down"} | link)
            yield Action("Halve its speed", failure={"kind": "link_degraded"} | link)


def _cuts_off(graph: Graph, cables: Ints) -> str:
    """A caution, if some NICs have no cables but these."""
    own, every = (
        np.bincount(ends.reshape(-1), minlength=graph.nodes) for ends in (graph.cable_ends[cables], graph.cable_ends)
    )
    hosts = int(np.count_nonzero((own == every)[: graph.hosts]))
    return f", which cuts off {counted(hosts, graph.role(0))}" if hosts else ""


def _has_two_ends(graph: Graph, focus: _Focus) -> bool:
    return len(np.unique(graph.cable_ends[focus.cables])) == 2


def _links(load: FabricLoad, focus: _Focus) -> Table:
    links, queues = links_of(focus.cables), load.queues
    depth = queues.peak_queue_bytes[links] if queues else np.zeros(len(links))
    busiest = links[np.lexsort((-depth, -load.utilisation[links].round(3)))[:MOST_LINKS]].tolist()
    names = ["speed", "load", *(("peak queue", "paused", "marked", "dropped") if queues else ())]
    note = "No packets ran here, so queues are not known."
    if queues:
        note = "Queues are those of the packets that ran. A dash means that none crossed the link."
    return Table(
        [Column("link"), *(Column(name, numeric=True) for name in names)],
        [_link_row(load, link) for link in busiest],
        actions=() if _has_two_ends(load.graph, focus) else [Action("Open", look=f"cable {at // 2}") for at in busiest],
        title="The busiest links" if len(links) > MOST_LINKS else "Links",
        note=note,
        in_terminal=False,
    )


def _link_row(load: FabricLoad, link: int) -> list[str]:
    graph, queues = load.graph, load.queues
    faults = dict.fromkeys(_state(each) for each in load.faults if link // 2 in each.cables)
    speed = ", ".join([format_speed(graph.link_bps[link]), *faults])
    row = [graph.link_name(link), speed, percent(load.utilisation[link])]
    if queues is None:
        return row
    if not (queues.sent_bytes[link] or queues.paused_s[link]):
        return [*row, *"––––"]
    waits = format_decimal_bytes(queues.peak_queue_bytes[link]), format_seconds(queues.paused_s[link])
    return [*row, *waits, f"{queues.ecn_marks[link]:,}", f"{queues.drops[link]:,}"]
