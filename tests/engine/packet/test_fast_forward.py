"""A run that skips ahead, against closed forms and against the run of every packet."""

import numpy as np
import pytest
from support import LINE, cluster, fabric, flow_schedule

from railwright.engine.base import run_to_end
from railwright.engine.packet import PacketEngine, PacketOptions
from railwright.engine.packet.fast_forward import fast_forward
from railwright.engine.packet.steady_rates import rate_over_cycles
from railwright.schedule import Pattern, ScheduleBuilder, Transfers

BUDGET = 60_000
SMALL = {"switch": {"base": "generic", "ports": 8}}


def skipping(built, schedule, budget=BUDGET):
    return fast_forward(built, schedule.transfers, schedule.operations, 1, budget)


def every_packet(built, schedule):
    return run_to_end(PacketEngine(built, schedule.transfers, 1, PacketOptions(10**9)), schedule.operations)


def forwarding(pattern, ranks, size_bytes, steps):
    src = np.arange(ranks)
    if pattern == Pattern.RING:
        transfers = Transfers.of(pattern, src, np.roll(src, -1), group_size=ranks)
    else:
        transfers = Transfers.of(pattern, src[:-1], src[1:], waits=src[:-1], feeds=src[1:])
    builder = ScheduleBuilder()
    builder.add(builder.add_rank_group(src), "x", [], 0.0, builder.add_set(transfers), size_bytes, 65_536, steps)
    return builder.build()


def test_a_terabyte_takes_its_time_on_the_wire_and_no_more_than_the_budget():
    built = fabric(cluster(2))
    run = skipping(built, flow_schedule(built, [(0, 1, 1e12, 0)]))
    assert run.trace.delivered_s[0] == pytest.approx(1e12 / LINE, rel=0.01)
    assert run.hops < 1.2 * BUDGET


def test_a_flow_that_is_due_after_the_budget_ran_out_takes_at_least_its_time_on_the_wire():
    built = fabric(cluster(4))
    trace = skipping(built, flow_schedule(built, [(0, 1, 1e10, 0), (2, 3, 1e6, 0.1)]), 5000).trace
    assert trace.delivered_s[1] >= 0.1 + 1e6 / LINE


def test_flows_that_outlast_others_take_over_their_share():
    built = fabric(cluster(4, transport="infiniband"))
    rate = LINE * built.backend.payload_share
    run = skipping(built, flow_schedule(built, [(1, 0, 1e9, 0), (2, 0, 2e9, 0), (3, 0, 4e9, 0)]))
    # Thirds until the first ends, then halves, and then all of the link.
    assert run.trace.delivered_s == pytest.approx(np.array([3e9, 5e9, 7e9]) / rate, rel=0.04)


def test_a_failure_begins_at_its_time_although_that_is_skipped():
    slow = {"kind": "link_degraded", "link": ["server0:nic0", "leaf0"], "factor": 0.25, "at": "10ms"}
    built = fabric(cluster(2) | {"failures": [slow]})
    run = skipping(built, flow_schedule(built, [(0, 1, 0.02 * LINE, 0)]))
    assert run.trace.delivered_s[0] == pytest.approx(0.01 + 0.01 / 0.25, rel=0.03)


@pytest.mark.parametrize(
    ("pattern", "size_bytes", "steps"),
    [(Pattern.RING, 2**18, 100), (Pattern.RING, 8192, 2000), (Pattern.PIPELINE, 2**25, 1)],
)
@pytest.mark.parametrize("balancing", ["spray", "ecmp", {"kind": "ecmp", "queue_pairs": 2}])
def test_ranks_that_forward_stay_behind_those_that_feed_them(pattern, size_bytes, steps, balancing):
    slow = {"kind": "link_degraded", "link": ["server5:nic0", "leaf1"], "factor": 0.5}
    built = fabric(cluster(12, transport="infiniband", load_balancing=balancing, **SMALL) | {"failures": [slow]})
    schedule = forwarding(pattern, 12, size_bytes, steps)
    run, whole = skipping(built, schedule, 20_000), every_packet(built, schedule)
    assert run.hops < whole.packets.counters["packet_hops"] / 3
    assert run.trace.delivered_s[0] == pytest.approx(whole.delivered_s[0], rel=0.08)


def test_a_run_that_fits_skips_nothing():
    built = fabric(cluster(8, transport="roce"))
    schedule = flow_schedule(built, [(src, 0, 2e6, 0) for src in range(1, 8)])
    run = skipping(built, schedule)
    assert (run.trace.acknowledged_s == every_packet(built, schedule).acknowledged_s).all()
    assert not run.error_s.any()


def test_a_rate_that_is_still_recovering_is_not_kept_up_through_a_skip():
    # The long flow has the link to itself once eight others end. The link stays full, except while DCQCN recovers.
    built = fabric(cluster(16, transport="roce"))
    rows = [(src, 0, 2e8, 0) for src in range(1, 9)]
    run = skipping(built, flow_schedule(built, [*rows, (9, 0, 4e9, 0)]), 100_000)
    assert run.trace.delivered_s.max() == pytest.approx(5.6e9 / LINE, rel=0.1)


@pytest.mark.parametrize("cycles", [2.05, 2.5, 2.98, 7.3])
def test_bursts_give_their_mean_rate_wherever_the_record_ends(cycles):
    time_s = np.linspace(0, cycles, 4000)
    sent = 100 * (time_s // 1 + np.minimum(time_s % 1 * 10, 1))
    assert rate_over_cycles(time_s, sent, 1.0) == pytest.approx(100, rel=0.01)
