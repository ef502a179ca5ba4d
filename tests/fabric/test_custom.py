import numpy as np
import pytest
from hypothesis import given
from support import custom, fabric, flow_schedule, leaf_spine, next_links, run, write_table
from support.strategies import link_tables

from railwright.errors import InputError


@given(links=link_tables())
def test_routes_take_every_shortest_path_that_crosses_no_host(tmp_path_factory, links):
    graph = fabric(custom(tmp_path_factory.mktemp("mesh"), links)).backend.graph
    distance = np.where(np.eye(graph.nodes), 0, np.inf)
    distance[graph.link_src, graph.link_dst] = 1
    for switch in range(graph.hosts, graph.nodes):  # Floyd and Warshall
        distance = np.minimum(distance, distance[:, [switch]] + distance[[switch]])
    for host in range(graph.hosts):
        may_enter = (graph.link_dst >= graph.hosts) | (graph.link_dst == host)
        nearer = distance[graph.link_dst, host] == distance[graph.link_src, host] - 1
        for node in set(range(graph.nodes)) - {host}:
            expected = np.flatnonzero((graph.link_src == node) & nearer & may_enter)
            assert next_links(graph, node, host) == expected.tolist()


def test_hosts_are_ranks_in_natural_order_in_any_letter_case(tmp_path):
    graph = fabric(custom(tmp_path, [("h10", "Tor", 400), ("tor", "H2", 400), ("h1", "TOR", 400)])).backend.graph
    assert [graph.name(node) for node in range(graph.nodes)] == ["h1", "H2", "h10", "Tor"]


def test_a_cable_delays_by_five_nanoseconds_a_metre(tmp_path):
    links = write_table(tmp_path / "l.csv", "a,b,gbps,length_m", [("h0", "s", 400, 200), ("h1", "s", 400, "")])
    built = fabric({"networks": {"backend": {"topology": {"kind": "custom", "links": links}}}})
    assert built.backend.cable_delay_s == pytest.approx([1e-6, 10e-9])  # 2 m inside a rack


def test_hosts_can_be_the_nics_of_real_servers(tmp_path):
    assert fabric(custom(tmp_path, leaf_spine(2, 1, 8)) | {"cluster": {"server": {"nics": 4}}}).servers.gpus == 32
    with pytest.raises(InputError, match="24 GPUs have 24 NICs, but the topology has only 16 hosts"):
        fabric(custom(tmp_path, leaf_spine(2, 1, 8)) | {"cluster": {"gpus": 24}})


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("h2", "t", 400), "links.csv:4: no path joins h2 to h0"),
        (("h2", "s", 0), "links.csv:4: .*gbps"),
        (("s", "s", 400), "links.csv:4: .*other end"),
        (("", "s", 400), "links.csv:4: "),
    ],
)
def test_a_bad_link_is_named_by_its_line(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        fabric(custom(tmp_path, [("h0", "s", 400), ("h1", "s", 400), row]))


def test_a_pattern_that_matches_no_host_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"hosts: h\* matches no name in links.csv, such as node0"):
        fabric(custom(tmp_path, [("node0", "s", 400)]))


def test_a_host_does_not_forward_between_switches(tmp_path):
    built = fabric(custom(tmp_path, [("h0", "a", 400), ("h1", "a", 400), ("h1", "b", 400), ("h2", "b", 400)]))
    with pytest.raises(InputError, match="no route leads from h0 to h2"):
        run(built, flow_schedule(built, [(0, 2, 1, 0)]))


def with_servers(folder, links, rows, gpus):
    design = custom(folder, links) | {"cluster": {"gpus": gpus, "server": {"gpus": 2, "nics": 2}}}
    design["networks"]["backend"]["topology"]["servers"] = write_table(folder / "servers.csv", "server,nic", rows)
    return design


RAILS = [("a", "s", 400), ("b", "t", 400), ("c", "s", 400), ("d", "t", 400), ("e", "s", 400)]


def test_a_table_of_servers_orders_the_nics_and_rails_may_be_separate(tmp_path):
    built = fabric(with_servers(tmp_path, RAILS, [("", "e"), ("y", "D"), ("x", "b"), ("y", "c"), ("x", "a")], 4))
    assert [built.backend.graph.name(host) for host in range(5)] == ["d", "c", "b", "a", "e"]
    assert run(built, flow_schedule(built, [(0, 3, 50e9, 0)])).delivered_s.max() == pytest.approx(1, rel=1e-3)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("x", "a"), ("x", "z")], "servers.csv:3: nic: 'z' is not in the table of links"),
        ([("x", "a"), ("x", "a")], "servers.csv:2: nic: 'a' is listed twice"),
        ([("x", "a"), ("y", "b")], "servers.csv:2: server: 'x' does not have the 2 NICs"),
        ([("x", "a"), ("x", "b"), ("", "c"), ("", "d")], "Set cluster.gpus: 2"),
        ([("x", "a"), ("x", "b"), ("y", "d"), ("y", "c")], "no path joins c to b"),
    ],
)
def test_a_bad_table_of_servers_is_refused(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        fabric(with_servers(tmp_path, RAILS, rows, 4))


def test_a_spine_with_a_host_stays_a_spine(tmp_path):
    graph = fabric(custom(tmp_path, [*leaf_spine(3, 2, 2), ("h9", "spine0", 400)])).backend.graph
    assert graph.tier[graph.hosts :].tolist() == [1, 1, 1, 2, 2]
