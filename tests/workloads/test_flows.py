import numpy as np
import pytest
from support import HOP_S, LINE, cluster, custom, flow_table, leaf_spine, simulate

from railwright.errors import InputError

ROUND_TRIP_S = 4 * HOP_S


@pytest.mark.parametrize(
    ("pattern", "flows", "sharing"),
    [("permutation", 8, 1), ("incast", 7, 7), ({"kind": "incast", "senders": 3}, 3, 3), ("all_to_all", 56, 7)],
)
def test_patterns_on_one_switch(pattern, flows, sharing):
    result = simulate(cluster(8), {"kind": "flows", "pattern": pattern, "size": "1MB"})
    assert (result.flows, result.bytes) == (flows, flows * 10**6)
    assert (result.fct_s.min, result.fct_s.max) == pytest.approx([sharing * 1e6 / LINE + ROUND_TRIP_S] * 2)


def test_poisson_arrivals_between_two_hosts_make_a_processor_sharing_queue():
    # The mean time in an M/G/1 processor-sharing queue is the service time over 1 - load.
    pattern = {"kind": "poisson", "load": 0.5, "flows": 40_000}
    result = simulate(cluster(2), {"kind": "flows", "pattern": pattern, "size": "1GB"})
    assert result.fct_s.mean == pytest.approx(1e9 / LINE / 0.5, rel=0.03)


def test_a_table_names_ranks_or_hosts_and_results_keep_its_order(tmp_path):
    workload = flow_table(tmp_path, [("H1", 0, 5 * 10**9, 1), ("2.0", "h3", 10**9, 0)])
    result = simulate(custom(tmp_path, leaf_spine(1, 0, 4)), workload)
    np.testing.assert_allclose(result.finish_s, np.array([1.1, 0.02]) + ROUND_TRIP_S)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ((0, 4, 1, 0), "dst '4' is neither a rank from 0 to 3 nor a host"),
        (("h33", 1, 1, 0), "Did you mean h3"),
        ((1, "h1", 1, 0), "source"),
        ((0, 1, 1.5, 0), "whole number"),
        ((0, 1, 1, -1), "start_s"),
    ],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, row, cause):
    with pytest.raises(InputError, match=f"flows.csv:3: .*{cause}"):
        simulate(custom(tmp_path, leaf_spine(1, 0, 4)), flow_table(tmp_path, [(0, 1, 1, 0), row]))


def test_a_size_beside_a_file_is_refused_and_not_ignored(tmp_path):
    with pytest.raises(InputError, match="size: cannot stand beside `file`"):
        simulate(cluster(2), flow_table(tmp_path, [(0, 1, 1, 0)]) | {"size": "1MB"})


def test_too_many_flows_are_refused_with_the_way_round():
    with pytest.raises(InputError, match="op: all_to_all"):
        simulate(cluster(4096), {"kind": "flows", "pattern": "all_to_all"})
