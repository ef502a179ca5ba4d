"""Filters out the cables of a plan's frontend and storage networks, which LLDP reports along with the backend's."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from railwright.arrays import Ints
from railwright.devices.names import switch_names
from railwright.fabric.network import Network
from railwright.fabric.topologies.structure import parts_of
from railwright.formats.fabrics.cabling import Cabling, Remark
from railwright.operations.importing.against_plan.plan import Plan
from railwright.operations.importing.survey.structure import family_of
from railwright.wording import counted


def backend_of(cabling: Cabling, plan: Plan) -> Cabling:
    part = parts_of(len(cabling.devices), cabling.ends())
    kept = np.ones(len(part), bool)
    remarks = list(cabling.remarks)
    for network, parts, links in _other_networks(cabling, plan, part):
        kept &= ~np.isin(part, parts)
        planned = len(network.graph.cable_ends)
        message = (
            f"{counted(links, 'link is', 'links are')} left out as the plan's {network.name} network of {planned:,}."
        )
        remarks.append(Remark("not-imported", "info", message, "Import that network's files by themselves."))
    number = (np.cumsum(kept) - 1).tolist()
    return replace(
        cabling,
        devices=[device for device, keep in zip(cabling.devices, kept, strict=True) if keep],
        cables=[cable._replace(a=number[cable.a], b=number[cable.b]) for cable in cabling.cables if kept[cable.a]],
        remarks=remarks,
    )


def _other_networks(cabling: Cabling, plan: Plan, part: Ints) -> Iterator[tuple[Network, list[int], int]]:
    """Each network is a connected component of the cabling, identified by its switches' names or else by its size."""
    devices = list(zip(cabling.devices, part.tolist(), strict=True))
    links = Counter(part[cabling.ends()[:, 0]].tolist())
    labels = Counter(family_of(device.label) for device, _ in devices if not device.is_switch)
    similar_adapters = {each: labels[family_of(device.label)] for device, each in devices if not device.is_switch}

    def named(switches: list[str]) -> set[int]:
        known = set(map(str.casefold, switches))
        return {each for device, each in devices if device.is_switch and device.name.casefold() in known}

    backend = named(plan.names[plan.graph.hosts :])
    rails = len(set(parts_of(plan.graph.nodes, plan.graph.cable_ends)))
    for network in plan.fabric.scale_out:
        if network is plan.fabric.backend:
            continue
        size = len(network.graph.cable_ends)
        others = links.keys() - backend
        found = list(named(switch_names(plan.design.site, network)) & others)
        if not found and len(links) > rails:
            # Among parts of one size, the backend's adapters are those with the commonest kind of name.
            ranked = sorted((abs(links[each] - size), similar_adapters.get(each, 0), each) for each in others)[:1]
            found = [n for off, _, n in ranked if off <= min(size / 2, abs(links[n] - len(plan.ends) / rails))]
        if 0 < len(found) < len(links):
            yield network, found, sum(links.pop(each) for each in found)
