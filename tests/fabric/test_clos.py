from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from support import cluster, fabric, next_links
from support.strategies import fat_trees

from railwright.errors import InputError
from railwright.fabric.routing.shortest import shortest_routes
from railwright.results.fabric import summarise


# NVIDIA's DGX SuperPOD reference architectures for H100 (Table 4), B200 and, with 144 ports, B300 on XDR.
@pytest.mark.parametrize(
    ("gpus", "ports", "switches"),
    [
        (248, 64, [8, 4]),
        (760, 64, [24, 16]),
        (2048, 64, [64, 32]),
        (4096, 64, [128, 128, 64]),
        (16384, 64, [512, 512, 256]),
        (2304, 144, [32, 18]),
    ],
)
def test_published_switch_counts(gpus, ports, switches):
    graph = fabric(cluster(gpus, "dgx-h100", switch={"ports": ports})).backend.graph
    assert np.bincount(graph.tier)[1:].tolist() == switches


def test_a_full_fat_tree_of_k_ports_has_five_quarters_k_squared_switches():
    summary = summarise(fabric(cluster(16**3 // 4, switch={"ports": 16})))
    assert (summary.switches["total"], summary.links, summary.oversubscription) == (320, 3072, 1)


@given(fat_trees())
def test_no_switch_uses_more_ports_than_it_has(design):
    graph = fabric(design).backend.graph
    ports = np.bincount(graph.link_src)
    assert set(ports[: graph.hosts]) == {1}
    assert ports.max() <= design["networks"]["backend"]["switch"]["ports"]
    assert len({graph.name(node) for node in range(graph.nodes)}) == graph.nodes


@given(fat_trees())
def test_routes_from_the_structure_are_all_the_shortest_paths(design):
    graph = fabric(design).backend.graph
    searched = replace(graph, make_routes=shortest_routes)
    for node in range(graph.nodes):
        for host in set(range(graph.hosts)) - {node}:
            assert next_links(graph, node, host) == next_links(searched, node, host)


def test_tables_grow_with_links_and_not_with_pairs():
    graph = fabric(cluster(65536)).backend.graph
    assert len(graph.routes.entries.values) < graph.links


@pytest.mark.parametrize(("rails", "leaves"), [(8, range(8)), (2, [0, 0, 0, 0, 1, 1, 1, 1]), (1, [0] * 8)])
def test_rails_spread_a_servers_nics_over_leaves(rails, leaves):
    graph = fabric(cluster(256, "dgx-h100", topology={"rails": rails})).backend.graph
    assert [graph.link_name(2 * nic) for nic in range(8, 16)] == [
        f"server1:nic{nic} → leaf{leaf}" for nic, leaf in enumerate(leaves)
    ]


@pytest.mark.parametrize("ratio", [0.6, 1, 2, 3, 7])
def test_oversubscription_is_as_asked(ratio):
    assert summarise(fabric(cluster(1024, topology={"oversubscription": ratio}))).oversubscription == ratio


@pytest.mark.parametrize(
    ("gpus", "topology", "message"),
    [
        (
            4096,
            {"tiers": 2},
            "tiers: 4,096 GPUs do not fit: 2 tiers of 64-port switches can join at most 2,048. Set tiers: 3",
        ),
        (72, {"tiers": 1}, "at most 64. Set tiers: 2"),
        (65544, {"tiers": 3}, "at most 65,536. Set tiers: 4, or switch: [-a-z0-9]+, or oversubscription: 2"),
        (256, {"rails": 3}, "rails: 3 rails do not divide a server's 8 NICs. Use 1, 2, 4, 8"),
        (256, {"oversubscription": 100}, "oversubscription: a leaf of 64 ports cannot be split 100:1"),
    ],
)
def test_what_cannot_be_built_is_refused_with_what_can(gpus, topology, message):
    with pytest.raises(InputError, match=message):
        fabric(cluster(gpus, "dgx-h100", topology=topology))


@pytest.mark.parametrize("key", ["oversubscription", "pod_oversubscription"])
def test_a_ratio_too_large_to_compute_with_is_refused(key):
    with pytest.raises(InputError, match=key):
        fabric(cluster(4096, topology={"kind": "clos", "tiers": 3, "uplinks": 2, key: 1e308}))
