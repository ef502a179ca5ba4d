from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cluster, custom, fabric, next_links
from support.strategies import fat_trees, link_tables

from railwright.fabric.failures.reroute import routes_around
from railwright.fabric.routing.shortest import hops_from

OTHERS = [
    cluster(16, topology={"kind": "torus", "dims": [4, 4]}),
    cluster(24, topology="dragonfly_plus", switch={"ports": 6}),
    cluster(12, topology={"planes": 2}, switch={"ports": 6}),
]


def check_routes(graph, down):
    """Between hosts that are still joined, every path arrives without a dead link or a loop."""
    around = replace(graph, make_routes=lambda _: routes_around(graph, down))
    for dst in range(graph.hosts):
        inner = graph.cable_ends[
            ~down & np.all((graph.cable_ends >= graph.first_forwarder) | (graph.cable_ends == dst), 1)
        ]
        reached = hops_from(np.array([dst]), graph.nodes, inner) >= 0
        alive = np.flatnonzero(~np.repeat(down, 2) & reached[graph.link_dst])
        nodes = set(graph.link_src[alive][graph.link_src[alive] < graph.hosts].tolist()) - {dst}
        for _ in range(graph.nodes):
            links = [link for node in nodes for link in next_links(around, node, dst) or [None]]
            assert None not in links
            assert not down[np.array(links, int) // 2].any()
            nodes = set(graph.link_dst[links].tolist()) - {dst}
        assert not nodes
    return around


def some_down(data, graph):
    down = np.zeros(len(graph.cable_bps), bool)
    down[data.draw(st.lists(st.integers(0, len(down) - 1), min_size=1, max_size=6))] = True
    return down


@given(design=fat_trees() | st.sampled_from(OTHERS), data=st.data())
def test_built_in_topologies_route_round_any_failures(design, data):
    graph = fabric(design).backend.graph
    check_routes(graph, some_down(data, graph))


@given(links=link_tables(), data=st.data())
def test_so_does_any_mesh(tmp_path_factory, links, data):
    graph = fabric(custom(tmp_path_factory.mktemp("mesh"), links)).backend.graph
    check_routes(graph, some_down(data, graph))


@pytest.mark.parametrize(("src", "dst", "uplinks"), [(0, 127, 3), (127, 0, 3), (4, 0, 3), (4, 127, 4), (127, 4, 4)])
def test_only_paths_to_and_from_the_leaf_lose_an_uplink(src, dst, uplinks):
    graph = fabric(cluster(128, switch={"ports": 8})).backend.graph
    around = check_routes(graph, np.arange(len(graph.cable_bps)) == 128)  # leaf0 to spine0
    assert len(next_links(around, graph.link_dst[2 * src], dst)) == uplinks
