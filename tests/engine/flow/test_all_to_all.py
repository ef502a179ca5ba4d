import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st
from support import custom, fabric, run
from support.strategies import fat_trees, link_tables, topologies

from railwright.schedule import Pattern, ScheduleBuilder, Transfers


def link_bytes(built, transfers):
    builder = ScheduleBuilder()
    builder.add(builder.add_rank_group(transfers.src), "test", [], 0, builder.add_set(transfers), 1000)
    return run(built, builder.build()).link_bytes


def check_against_listed_pairs(built, groups, pxn):
    src, dst = np.array([(a, b) for group in groups for a in group for b in group if a != b]).T
    whole = Transfers.of(Pattern.ALL_TO_ALL, groups, groups, group_size=groups.shape[1], pxn=pxn)
    listed = Transfers.of(Pattern.TOGETHER, src, dst, pxn=pxn)
    np.testing.assert_allclose(link_bytes(built, whole), link_bytes(built, listed), atol=1e-6)


@given(balancer=st.sampled_from(["spray", "ecmp"]), pxn=st.booleans(), data=st.data())
def test_groups_on_any_topology_load_links_as_their_pairs_do(balancer, pxn, data):
    built = fabric(data.draw(fat_trees(load_balancing=balancer) | topologies(load_balancing=balancer)))
    gpus = built.servers.gpus
    size = data.draw(st.integers(2, gpus))
    ranks = np.array(data.draw(st.permutations(range(gpus))))
    check_against_listed_pairs(built, ranks[: gpus // size * size].reshape(-1, size), pxn)


@given(links=link_tables(), balancer=st.sampled_from(["spray", "adaptive"]))
def test_on_any_mesh(tmp_path_factory, links, balancer):
    built = fabric(custom(tmp_path_factory.mktemp("mesh"), links, load_balancing=balancer))
    check_against_listed_pairs(built, np.arange(built.servers.gpus)[None], False)


@given(hosts=st.integers(3, 9), chord=st.integers(1, 4))
def test_where_hosts_forward(tmp_path_factory, hosts, chord):
    assume(chord < hosts)
    links = [(f"h{at}", f"h{(at + 1) % hosts}", 400) for at in range(hosts)] + [("h0", f"h{chord}", 400)]
    check_against_listed_pairs(fabric(custom(tmp_path_factory.mktemp("ring"), links)), np.arange(hosts)[None], False)
