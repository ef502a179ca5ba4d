"""Phases that hold only the traffic around some switches."""

import numpy as np
import pytest
from support import cluster, fabric, simulate, write_table

from railwright.engine.packet.subset import TrafficSubset
from railwright.errors import InputError
from railwright.schedule import Pattern, Transfers
from railwright.workloads.collectives.operations import OPERATIONS

AROUND = {"engine": "packet", "phases": 1, "phases_around": ["leaf0"]}
PACKET_BYTES = 4096


def leaves_of_four(gpus, server="bare", **backend):
    return cluster(gpus, server, **{"transport": "roce", "switch": {"base": "generic", "ports": 8}} | backend)


def flows(folder, *pairs):
    rows = [(src, dst, 100 * PACKET_BYTES, 0) for src, dst in pairs]
    return {"kind": "flows", "file": write_table(folder / "flows.csv", "src,dst,size_bytes,start_s", rows)}


def test_flows_run_if_they_cross_the_switch_or_meet_one_that_does(tmp_path):
    # The second shares the link to 4 with the first. The third meets only the second, and the last meets nothing.
    result = simulate(leaves_of_four(16), flows(tmp_path, (0, 4), (5, 4), (5, 6), (8, 9)), **AROUND)
    assert (result.counters["packets"], result.phases[0].operations) == (200, 2)


def test_nothing_runs_as_packets_if_nothing_crosses(tmp_path):
    design, workload = leaves_of_four(16), flows(tmp_path, (8, 9))
    result = simulate(design, workload, **AROUND)
    assert (result.phases, result.time_s) == (None, simulate(design, workload).time_s)


@pytest.mark.parametrize("pattern", [Pattern.RING, Pattern.ALL_TO_ALL])
def test_only_the_group_that_crosses_the_switch_is_kept_and_it_is_kept_whole(pattern):
    built, groups = fabric(leaves_of_four(32)), np.arange(32).reshape(4, 8)  # Each is on two leaves.
    transfers = Transfers.of(pattern, groups, np.roll(groups, -1, axis=1), group_size=8)
    subset = TrafficSubset.switches(built, transfers, 1, np.array([built.backend.graph.switch_by_name["leaf2"]]))
    assert (subset.transfers.src.tolist(), subset.is_cut[0]) == (groups[1].tolist(), True)


@pytest.mark.parametrize("op", OPERATIONS)
@pytest.mark.parametrize("balancer", ["ecmp", "spray"])
def test_a_healthy_fabric_keeps_the_flow_engines_time(op, balancer):
    design = leaves_of_four(32, "dgx-h100", transport="infiniband", load_balancing=balancer)
    work = {"kind": "collective", "op": op, "sizes": ["16MB"]}
    assert simulate(design, work, **AROUND).time_s == pytest.approx(simulate(design, work).time_s, rel=0.2)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [({"phases": None}, "simulation.phases too"), ({"phases_around": ["leaf00"]}, "no switch.*leaf0")],
)
def test_refusals(keys, cause):
    with pytest.raises(InputError, match=f"phases_around.*{cause}"):
        simulate(leaves_of_four(16), {"kind": "flows"}, **AROUND | keys)
