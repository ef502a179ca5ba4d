"""The cable list, for an installer: one row per link."""

from collections.abc import Iterator, Sequence

import numpy as np

from railwright.design.origin import locating
from railwright.devices.names import node_names
from railwright.devices.panels import Panels
from railwright.devices.site_checks import check_site
from railwright.exporters.base import Export
from railwright.fabric.measures.headroom import headroom_bytes
from railwright.fabric.network import Network
from railwright.formats.table import Cell, table_text
from railwright.planning.records import Blueprint, Planned

_COLUMNS = ["a", "a_port", "b", "b_port", "length_m", "medium", "gbps", "network"]
_COLUMNS += ["a_rack", "b_rack", "a_part", "b_part", "delay_ns", "headroom_bytes"]
_ROWS_AT_ONCE = 50_000


def export(planned: Planned) -> Export:
    blueprint = planned.blueprint
    with locating(blueprint.design):
        check_site(blueprint.design, blueprint.fabric, plain_names=False)
    batches = (batch for network in blueprint.fabric.scale_out for batch in _batches(blueprint, network))
    return Export({"cables.csv": table_text(_COLUMNS, batches)}, fixed_names=True)


def _batches(blueprint: Blueprint, network: Network) -> Iterator[list[Sequence[Cell]]]:
    graph, layout, cabling = network.graph, blueprint.fabric.layout, blueprint.procurement.cabling[network.name]
    names = np.array(node_names(blueprint.design.site, blueprint.fabric, network), object)
    racks = np.array([layout.rack_name(rack) for rack in range(len(layout.kind))], object)[layout.rack_of[network.name]]
    parts = np.array([medium.label for medium in cabling.media], object)
    kinds = np.array(["-".join(filter(None, (each.standard, each.technology))) for each in cabling.media], object)
    media, headroom = cabling.cable_media, np.ceil(headroom_bytes(network)[::2])
    listed = Panels(network).names if graph.port_names else []
    for first in range(0, len(media), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        (a, b), (at_a, at_b) = graph.cable_ends[rows].T, media[rows].T
        links = slice(2 * first, 2 * rows.stop)
        ports = listed[links] or cabling.ports.names(links)
        yield [
            names[a].tolist(),
            ports[::2],
            names[b].tolist(),
            ports[1::2],
            graph.cable_length_m[rows].tolist(),
            kinds[at_b].tolist(),
            (network.equipment.cable_bps[rows] / 1e9).tolist(),
            [network.name] * len(a),
            *(column.tolist() for column in (racks[a], racks[b], parts[at_a], parts[at_b])),
            (network.cable_delay_s[rows] * 1e9).tolist(),
            headroom[rows].tolist(),
        ]
