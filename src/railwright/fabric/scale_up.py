"""The network inside a scale-up domain, such as NVLink."""

from functools import partial

import numpy as np

from railwright.arrays import expand
from railwright.catalog import ScaleUp
from railwright.fabric.balancers import Spray
from railwright.fabric.graph import Graph
from railwright.fabric.network import Network
from railwright.fabric.routing.routes import DEFAULT, Routes, routes_from_ranges
from railwright.fabric.servers import Servers
from railwright.fabric.transports import Ideal


def scale_up_network(servers: Servers, scale_up: ScaleUp) -> Network:
    """One non-blocking switch per domain, with a GPU's lanes as a single link, or else a link for each pair."""
    gpus = servers.gpus
    size = servers.domain_size
    ranks = np.arange(servers.gpus)
    domain = servers.domain(ranks)
    mesh = scale_up.mesh and min(size, gpus) > 1
    if mesh:
        first, later = expand(np.minimum((domain + 1) * size, gpus) - ranks - 1)
        ends = np.stack((first, first + later + 1), axis=1, dtype=np.int32)
    else:
        ends = np.stack((ranks, gpus + domain), axis=1, dtype=np.int32)

    graph = Graph(
        tier=np.repeat(np.arange(2, dtype=np.int8), [gpus, 0 if mesh else domain[-1] + 1]),
        cable_ends=ends,
        cable_bps=np.full(len(ends), scale_up.bandwidth * 8 / (size - 1 if mesh else 1)),
        cable_length_m=np.zeros(len(ends)),
        name=partial(_name, servers),
        make_routes=_routes,
        roles=("GPU", "scale-up"),
    )
    delay_s = np.full(len(ends), scale_up.latency / (1 if mesh else 2))
    return Network(
        "scale-up", graph, ranks.astype(np.int32), delay_s, (0.0, 0.0, 0.0), scale_up.efficiency, Ideal(), Spray()
    )


def _name(servers: Servers, node: int) -> str:
    holder = "server" if servers.domain_size == servers.server.gpus else "domain"
    return servers.gpu_name(node) if node < servers.gpus else f"{holder}{node - servers.gpus}:scale-up"


def _routes(graph: Graph) -> Routes:
    low = np.where(graph.link_dst < graph.hosts, graph.link_dst, DEFAULT)
    links = np.arange(graph.links)
    return routes_from_ranges(
        graph.nodes, np.arange(graph.hosts), node=graph.link_src, link=links, low=low, high=low + 1
    )
