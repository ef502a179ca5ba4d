import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import HOP_S, LINE, cluster, simulate
from support.strategies import fat_trees

from railwright.catalog import Server
from railwright.errors import InputError
from railwright.fabric.servers import Servers
from railwright.workloads.collectives.groups import Groups
from railwright.workloads.collectives.operations import OPERATIONS
from railwright.workloads.collectives.ring import ring
from railwright.workloads.collectives.tree import binary_parent, double_tree


def universal(operation):
    """The algorithms that every fabric offers."""
    names = ("ring", "tree") if "ring" in operation.algorithms else ("pxn", "direct")
    return [name for name in names if name in operation.algorithms]


ALGORITHMS = [(op, name) for op, operation in OPERATIONS.items() for name in universal(operation)]
NO_SOFTWARE = {"base": "dgx-h100", "library": None}


def collective(op, *sizes, algorithm="auto"):
    return {"kind": "collective", "op": op, "sizes": list(sizes), "algorithm": algorithm}


@st.composite
def groups(draw):
    gpus = draw(st.integers(2, 70))
    server = Server.model_validate({"base": "dgx-h100", "nics": draw(st.integers(1, 8))})
    size, ranks = draw(st.integers(2, gpus)), np.array(draw(st.permutations(range(gpus))))
    return Groups(Servers(gpus, server), np.sort(ranks[: gpus // size * size].reshape(-1, size)))


@pytest.mark.parametrize(("op", "laps"), [("all_reduce", 2), ("all_gather", 1), ("reduce_scatter", 1)])
def test_a_ring_follows_the_alpha_beta_model(op, laps):
    result = simulate(cluster(8), collective(op, 80_000, algorithm="ring"))
    assert result.time_s == pytest.approx(laps * 7 * (2 * HOP_S + 10_000 / LINE))
    assert result.bytes == laps * 7 * 80_000


@pytest.mark.parametrize("op", OPERATIONS)
def test_large_messages_reach_the_bound_on_an_ideal_switch(op):
    (point,) = simulate(cluster(8), collective(op, "8GB")).points
    assert (point.busbw_GBps, point.bound_GBps) == pytest.approx((50, 50), rel=1e-3)


def test_a_small_tree_pays_latency_up_and_down():
    # 16 nodes: 0, 8, 4, 2, 1 is the longest branch.
    assert simulate(cluster(16), collective("all_reduce", 1, algorithm="tree")).time_s == pytest.approx(
        16 * HOP_S, 1e-3
    )


def test_auto_takes_the_fastest_at_each_size():
    times = {
        name: [
            point.time_s for point in simulate(cluster(16), collective("all_reduce", 64, 2**30, algorithm=name)).points
        ]
        for name in ("ring", "tree")
    }
    points = simulate(cluster(16), collective("all_reduce", 64, 2**30)).points
    assert [point.algorithm for point in points] == ["tree", "ring"]
    assert [point.time_s for point in points] == pytest.approx(np.minimum(*times.values()))


@given(design=fat_trees(), choice=st.sampled_from(ALGORITHMS), size=st.integers(1, 2**34))
def test_nothing_beats_the_physical_bound(design, choice, size):
    (point,) = simulate(design, collective(choice[0], size, algorithm=choice[1])).points
    assert 0 < point.busbw_GBps <= point.bound_GBps * (1 + 1e-9)


@given(groups())
def test_each_channel_of_a_ring_visits_every_member_and_each_domain_once(group):
    transfers, domain = ring(group), group.servers.domain
    rings = transfers.src.reshape(-1, group.size)
    assert {tuple(sorted(each)) for each in rings.tolist()} == set(map(tuple, group.ranks.tolist()))
    assert transfers.share.sum() == pytest.approx(group.ranks.size)
    for each in rings:
        assert np.count_nonzero(np.diff(domain(each))) == len(set(domain(each))) - 1


@given(groups())
def test_trees_bring_every_members_data_to_every_member_once(group):
    transfers, gpus = double_tree(group), group.servers.gpus
    holds, result = {}, np.zeros((gpus, gpus))
    for src, dst, share, waits, feeds in zip(
        transfers.src, transfers.dst, transfers.share, transfers.waits, transfers.feeds, strict=True
    ):
        sent = holds.setdefault(waits, np.eye(gpus)[src])
        if feeds % 2:
            holds[feeds] = sent
        else:
            holds[feeds] = holds.get(feeds, np.eye(gpus)[dst]) + sent
        if feeds % 2:
            result[dst] += share * sent
        if feeds % 2 and waits % 2 == 0:  # From the root, which has the result too.
            result[src] += share * sent * (("counted", waits) not in holds)
            holds["counted", waits] = True
    for members in group.ranks:
        np.testing.assert_allclose(result[members], np.tile(np.isin(np.arange(gpus), members), (len(members), 1)))


def test_the_binary_tree_is_the_one_that_nccl_documents():
    # The 14-node illustration in NCCL's src/graph/trees.cc.
    assert binary_parent(np.arange(1, 14), np.full(13, 14)).tolist() == [2, 4, 2, 8, 6, 4, 6, 0, 10, 12, 10, 8, 12]


def spine_load(result):
    return max(load.max_utilisation for load in result.link_load if "spine" in load.tier)


@pytest.mark.parametrize("choice", [("all_reduce", "ring"), ("all_reduce", "tree"), ("all_to_all", "pxn")])
def test_traffic_that_follows_the_rails_stays_off_the_spine(choice):
    assert spine_load(simulate(cluster(256, "dgx-h100"), collective(choice[0], "1GB", algorithm=choice[1]))) == 0


def test_pxn_saves_an_all_to_all_from_a_thin_spine():
    # Directly, a leaf's 48 NICs send 47/48 × 7/8 of their data up 16 links. With PXN each NIC sends 47/48 of its own.
    design = cluster(384, NO_SOFTWARE, topology={"oversubscription": 3})
    direct, auto = (simulate(design, collective("all_to_all", "10GB", algorithm=name)) for name in ("direct", "auto"))
    assert direct.time_s == pytest.approx(3 * 47 / 48 * 7 / 8 * 10e9 / LINE, rel=1e-3)
    assert (auto.time_s, auto.points[0].algorithm) == (pytest.approx(47 / 48 * 10e9 / LINE, rel=1e-3), "pxn")


def test_half_the_nics_give_half_the_bandwidth():
    design = cluster(64, {"base": "dgx-h100", "nics": 4, "library": None})
    (point,) = simulate(design, collective("all_gather", "64GB")).points
    assert point.busbw_GBps == pytest.approx(4 * 50, rel=0.01)


def test_an_algorithm_that_the_collective_lacks_is_refused():
    with pytest.raises(InputError, match=r"algorithm: all_gather has no tree algorithm\. Choose from auto, ring"):
        simulate(cluster(8), collective("all_gather", 1, algorithm="tree"))
