from collections import defaultdict
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

import numpy as np
import pytest
from hypothesis import given
from support import LINE, cluster, fabric, flow_schedule, run, simulate
from support.strategies import topologies

from railwright.errors import InputError
from railwright.fabric.routing.routes import NO_ROUTE


def channel_dependencies(graph):
    """Follows every packet that the tables allow. A channel is a link and a lane. Fails if a packet gets stuck."""
    routes, waits_for = graph.routes, defaultdict(set)
    component = np.zeros(graph.hosts) if graph.component is None else graph.component
    for dst in range(graph.hosts):
        todo = [(src, None, False) for src in np.flatnonzero(component == component[dst]).tolist()]
        seen = set(todo)
        while todo:
            node, held, detoured = todo.pop()
            if node == dst:
                continue
            assert held is None or node >= graph.hosts or graph.dims, "only a torus forwards through hosts"
            entry = routes.entries.first[node] + np.count_nonzero(routes.entries[node] <= routes.address[dst]) - 1
            choices = [(routes.entry_group[entry], detoured)]
            assert choices[0][0] != NO_ROUTE
            if routes.entry_detour is not None and routes.entry_detour[entry] != NO_ROUTE and not detoured:
                choices.append((routes.entry_detour[entry], True))
            for group, spent in choices:
                lane = 0 if routes.group_lane is None else int(routes.group_lane[group])
                for link in routes.groups[group].tolist():
                    assert graph.link_src[link] == node
                    waits_for[held].add((link, lane))
                    if (state := (int(graph.link_dst[link]), (link, lane), spent)) not in seen:
                        seen.add(state)
                        todo.append(state)
    return waits_for


@given(topologies())
def test_every_host_is_reached_and_no_channels_wait_in_a_cycle(design):
    TopologicalSorter(channel_dependencies(fabric(design).backend.graph)).prepare()


DRAGONFLY = {"topology": {"kind": "dragonfly_plus", "groups": 5}, "switch": {"ports": 8}}


@pytest.mark.parametrize("design", [cluster(80, **DRAGONFLY), cluster(30, topology={"kind": "torus", "dims": [5, 6]})])
def test_it_is_the_second_lane_that_breaks_the_cycles(design):
    graph = fabric(design).backend.graph
    TopologicalSorter(channel_dependencies(graph)).prepare()
    one_lane = replace(graph, make_routes=lambda _: replace(graph.routes, group_lane=None))
    with pytest.raises(CycleError):
        TopologicalSorter(channel_dependencies(one_lane)).prepare()


@given(topologies())
def test_switches_have_ports_for_their_links_and_names_are_distinct(design):
    graph, backend = fabric(design).backend.graph, design["networks"]["backend"]
    ports = np.bincount(graph.link_src, minlength=graph.nodes)
    if "switch" in backend:
        assert ports[graph.tier > 0].max() <= backend["switch"]["ports"]
        assert ports[graph.tier == 1].max() <= backend["switch"]["ports"] - backend["topology"]["free_ports"]
    assert len({graph.name(node) for node in range(graph.nodes)}) == graph.nodes


@given(topologies(kinds=("sites",)))
def test_only_links_between_border_switches_leave_a_site(design):
    built = fabric(design)
    graph = built.backend.graph
    at_border = graph.tier[graph.cable_ends] == graph.roles.index("border")
    assert np.array_equal(built.layout.between_sites("backend", graph), at_border.all(axis=1))


def finish_s(design, rows):
    built = fabric(design)
    return run(built, flow_schedule(built, rows)).delivered_s.max()


@pytest.mark.parametrize(("balancer", "share"), [("spray", 1 / 4), ("adaptive", 1 / 1.6)])
def test_detours_help_a_dragonfly_whose_groups_each_send_to_the_next(balancer, share):
    # A group's 16 hosts have 4 direct links. If x of a flow goes direct, those carry 4x, and each of the other 12
    # carries 4(1 - x) / 3 twice: once on a first hop and once on a second. Both are 1.6 at x = 0.4.
    rows = [(rank, (rank + 16) % 80, 1e9, 0) for rank in range(80)]
    assert 1e9 / LINE / finish_s(cluster(80, **DRAGONFLY, load_balancing=balancer), rows) == pytest.approx(share, 0.02)


def test_a_dragonfly_makes_no_detour_for_uniform_traffic():
    workload = {"kind": "collective", "op": "all_to_all", "sizes": ["8GB"]}
    times = [simulate(cluster(80, **DRAGONFLY, load_balancing=each), workload).time_s for each in ("spray", "adaptive")]
    assert times[0] == pytest.approx(times[1])


def test_rail_only_relays_through_the_server_to_change_rail():
    built = fabric(cluster(16, "dgx-h100", topology="rail_only"))
    carried = run(built, flow_schedule(built, [(0, 11, 1e6, 0)])).link_bytes
    assert [network.graph.link_name(link) for network, link in map(built.locate, np.flatnonzero(carried))] == [
        "server0:gpu0 → server0:scale-up",
        "server0:scale-up → server0:gpu3",
        "server0:nic3 → leaf3",
        "leaf3 → server1:nic3",
    ]


@pytest.mark.parametrize(("dst", "hops", "links"), [(1, 1, 1), (5, 1, 1), (3, 3, 2), (6 * 4 + 2, 3, 1)])
def test_a_torus_goes_the_shorter_way_round_and_both_ways_at_a_tie(dst, hops, links):
    time_s = finish_s(cluster(30, topology={"kind": "torus", "dims": [5, 6]}), [(0, dst, 1e6, 0)])
    assert time_s == pytest.approx(hops * 1e-6 + 1e6 / LINE / links)


def test_planes_share_a_nics_speed():
    for link in ({}, {"speed": "400G"}):
        design = cluster(128, "dgx-h100", topology={"planes": 2}, link=link)
        assert finish_s(design, [(0, 8, 1e12, 0)]) == pytest.approx(1e12 / LINE)


def test_sites_are_joined_by_their_capacity_and_distance():
    design = cluster(256, topology={"site_capacity": "1.6T"})
    design["cluster"]["sites"] = {"distance": "100km"}
    assert finish_s(design, [(0, 128, 1, 0)]) == pytest.approx(500e-6 + 7e-6, 1e-3)
    assert finish_s(design, [(rank, 128 + rank, 1e12, 0) for rank in range(128)]) == pytest.approx(128e12 / 200e9)


@pytest.mark.parametrize(
    ("gpus", "server", "topology", "message"),
    [
        (60, "bare", {"kind": "torus", "dims": [4, 4, 4]}, r"has 64 nodes, .* Use dims: \[3, 4, 5\], or 64 GPUs"),
        (14, "bare", "torus", r"Use dims: \[2, 7\]"),
        (20, "dgx-h100", "rail_only", "Use 16 or 24 GPUs"),
        (40000, "bare", "dragonfly_plus", "of 64-port switches can join at most 33,792. Set switch: "),
        (8192, "dgx-h100", {"pod_gpus": 2048}, "pod_gpus: .* at most 1,024 GPUs"),
        (512, "dgx-h100", {"site_capacity": "1T"}, "site_capacity: there is one site"),
    ],
)
def test_what_cannot_be_built_is_refused_with_what_can(gpus, server, topology, message):
    with pytest.raises(InputError, match=message):
        fabric(cluster(gpus, server, topology=topology))


def test_a_dragonfly_too_small_for_two_groups_is_not_told_to_use_one():
    design = cluster(32, "dgx-h100", topology={"kind": "dragonfly_plus", "groups": 4}, switch={"ports": 16})
    with pytest.raises(InputError, match=r"do not make 4 groups\. Use more GPUs, or a clos"):
        fabric(design)
