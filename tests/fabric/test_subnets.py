"""InfiniBand subnets that routers join."""

import csv
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import fabric

import railwright
from railwright.errors import InputError
from railwright.fabric.topologies import splitting

SMALL = {"base": "quantum-2", "ports": 8, "ports_per_cage": 1}
TWO_GPUS = {"base": "dgx-h100", "gpus": 2, "nics": 2}


def design(gpus, switch=SMALL, server=TWO_GPUS, cluster=None, **topology):
    return {
        "cluster": {"gpus": gpus, "server": server} | (cluster or {}),
        "networks": {"backend": {"switch": switch, "topology": {"kind": "clos"} | topology}},
    }


def findings(plan):
    return [each for each in plan.findings if each.rule == "ib-subnet-size"]


def test_a_fabric_beyond_one_subnet_is_split_by_default():
    plan = railwright.plan(design(65536, "quantum-2", "dgx-h100"))
    network = plan.networks["backend"]
    assert network.switches == {"leaf": 2048, "spine": 2048, "router": 1024, "total": 5120}
    # Half of the NICs, leaves and spines, all routers, and the floating LIDs.
    assert [each.addresses for each in network.subnets] == [32768 + 2048 * 2 + 1024 * 3 + 1792] * 2
    assert [each.severity for each in findings(plan)] == ["info"]
    (routers,) = (line for line in plan.bom if "router" in line.description)
    assert (routers.quantity, routers.cost_usd) == (1024, 1024 * 32000)


def test_each_chip_of_a_switch_takes_addresses():
    network = railwright.plan(design(1152, "quantum-x800", "dgx-b300", subnets=2)).networks["backend"]
    assert network.switches == {"leaf": 16, "router": 8, "total": 24}
    assert [each.addresses for each in network.subnets] == [576 + 8 * 4 * 2 + 8 * 4 * 3 + 1792] * 2


def test_a_router_that_two_subnets_list_is_imported_as_one_switch(tmp_path):
    for subnet in (1, 2):
        host, leaf, swid, router = (f'"{kind}-{subnet}{at}"' for at, kind in enumerate("HSSR"))
        (tmp_path / f"subnet{subnet}.txt").write_text(
            f'Ca 1 {host} # "gpu{subnet} mlx5_0"\n'
            f'Switch 65 {leaf} # "MF0;leaf{subnet}:MQM9700/U1"\n'
            f'[1] {host}[1] # "gpu{subnet} mlx5_0" lid 1 4xNDR\n'
            f'[33] {swid}[{subnet}] # "MF0;top:MQM9700/U1" lid 2 4xNDR\n'
            f'Switch 66 {swid} # "MF0;top:MQM9700/U1"\n'
            f'[66] {router}[{subnet}] # "MF0;top:MQM9700/U1/RT" lid 3 4xNDR\n'
            f'Rt 8 {router} # "MF0;top:MQM9700/U1/RT"\n'
        )
    found = railwright.import_fabric(sorted(tmp_path.iterdir())).to_dict()
    assert (found["switches"], found["adapters"], found["links"]) == (3, 2, 4)


def test_the_error_stays_where_the_switches_cannot_route():
    (error,) = findings(railwright.plan(design(49152, {"base": "quantum-x800", "subnets": 1}, "dgx-b300")))
    assert error.severity == "error"
    assert "cannot route" in error.message
    gpus = int(re.search(r"about ([\d,]+) GPUs", error.fix)[1].replace(",", ""))
    assert gpus > 36000
    assert fabric(design(gpus, "quantum-x800", "dgx-b300")).backend.subnet_sizes.lids.max() <= 49151


@settings(max_examples=25)
@given(st.integers(20, 250), st.sampled_from([1, 3]), st.booleans(), st.integers(0, 5), st.integers(200, 900))
def test_the_default_is_the_fewest_subnets_that_fit(servers, ratio, dual_homed, targets, limit):
    """Counted on the tiers, and checked on the wired graph. Subnets are made small, to keep it quick."""

    def lids(**subnets):
        given = design(2 * servers, oversubscription=ratio, dual_homed=dual_homed, **subnets)
        if targets:
            given["networks"]["storage"] = {"shared_with": "backend", "targets": targets, "target_links": 2}
        return fabric(given).backend.subnet_sizes.lids

    with pytest.MonkeyPatch.context() as patch:
        for module in ("railwright.fabric.subnets", splitting.__name__):
            patch.setattr(f"{module}.FLOATING_LIDS", 16)
        patch.setattr(splitting, "UNICAST_LIDS", limit)
        try:
            chosen = lids()
        except InputError:
            assume(False)
        if len(chosen) > 1:
            assert chosen.max() <= limit
            assert lids(subnets=1).max() > limit
        elif chosen.max() > limit:
            assert all(lids(subnets=count).max() > limit for count in (2, 3))


@pytest.mark.parametrize(
    ("gpus", "keys", "count"),
    [
        (32, {"subnets": 4}, 4),
        (100, {"subnets": 3}, 3),
        (256, {"subnets": 2}, 2),
        (64, {"subnets": 2, "planes": 2}, 4),
        (128, {"subnets": 2, "kind": "rail_only"}, 4),
        (96, {"subnets": 3, "cluster": {"sites": {"count": 3, "distance": "1km"}}}, 3),
    ],
)
def test_subnets_meet_only_in_routers_and_keep_servers_whole(gpus, keys, count):
    network = fabric(design(gpus, **keys)).backend
    graph = network.graph
    assert len(network.subnet_sizes.lids) == count
    subnets = Counter(node for node, _ in set(zip(graph.link_src, network.cable_subnet.repeat(2), strict=True)))
    assert {subnets[node] for node in np.flatnonzero((graph.tier > 0) & ~graph.is_router)} == {1}
    assert max(subnets[node] for node in np.flatnonzero(graph.is_router)) == keys["subnets"]
    assert np.array_equal(graph.subnet[0:gpus:2], graph.subnet[1:gpus:2])


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (design(64, "tomahawk-5", subnets=2), "only InfiniBand"),
        (design(64, "quantum", subnets=2), "cannot route"),
        (design(64, "quantum-x800", subnets=5), "at most 4 subnets"),
        (design(16, subnets=3), "at most 2 subnets"),
        (design(64, subnets=3, cluster={"sites": {"distance": "1km"}}), "a whole site"),
    ],
)
def test_subnets_that_cannot_be_built_are_refused(given, words):
    with pytest.raises(InputError, match=f"topology.subnets: .*{words}"):
        railwright.plan(given)


def test_a_subnet_without_a_port_for_its_manager_is_named():
    def rules(**keys):
        return {each.rule for each in railwright.plan(design(64, subnets=2, manager_ports=2, **keys)).findings}

    assert "ib-manager-ports" in rules()
    assert "ib-manager-ports" not in rules(free_ports=1)


def time_s(given, ranks, engine="flow", **workload):
    workload = {"kind": "collective", "op": "all_reduce", "sizes": ["1kB"], "ranks": ranks} | workload
    result = railwright.simulate(given | {"workloads": {"job": workload}, "simulation": {"engine": engine}})
    return result.workloads["job"].time_s


@pytest.mark.parametrize("engine", ["flow", "packet"])
def test_a_router_adds_its_latency_to_each_crossing(engine):
    def ring_s(ranks, subnets):
        given = design(64, SMALL | {"routing_latency": "5us"}, "bare", subnets=subnets)
        return time_s(given, ranks, engine, algorithm="ring")

    # A ring of two takes two steps.
    assert ring_s([0, 63], 2) - ring_s([0, 63], 1) == pytest.approx(2 * 5e-6, rel=1e-3)
    assert ring_s([0, 4], 2) == ring_s([0, 4], 1)


def test_sharp_stays_inside_a_subnet():
    given = design(64, server="bare", subnets=2)
    assert time_s(given, "0-31", algorithm="sharp") < time_s(given, "0-31", algorithm="ring")
    with pytest.raises(InputError, match="one InfiniBand subnet"):
        time_s(given, "16-47", algorithm="sharp")
    assert time_s(given, "16-47") > time_s(given, "0-31")


def test_growth_changes_no_subnet(tmp_path):
    texts = {}
    for gpus in (32, 128):
        plan = railwright.plan(design(gpus, subnets=2, planes=2, cluster={"phases": [32, 128]}))
        plan.export("opensm", tmp_path / str(gpus))
        texts[gpus] = {path.name: path.read_text() for path in (tmp_path / str(gpus)).glob("*-opensm.conf")}
    assert sorted(texts[32]) == ["backend0-opensm.conf", "backend2-opensm.conf"]
    assert texts[32].items() < texts[128].items()
    assert len({re.search(r"subnet_prefix (0xfec0\w+)", text)[1] for text in texts[128].values()}) == 4


def test_each_router_port_is_in_the_subnet_of_its_cable(tmp_path):
    plan = railwright.plan(design(32, subnets=2))
    assert any("routers" in each.message for each in plan.export("opensm", tmp_path).findings)
    plan.export("cables", tmp_path)
    ports, cables = (
        list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))
        for name in ("router-ports.csv", "cables.csv")
    )
    assert {(row["router"], row["port"]): row["swid"] for row in ports} == {
        (row["b"], row["b_port"]): "infiniband-default" if int(row["a"].removeprefix("leaf")) < 4 else "infiniband-1"
        for row in cables
        if row["b"].startswith("router")
    }
    assert len(ports) == 32
