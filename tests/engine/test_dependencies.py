from dataclasses import replace

import numpy as np
import pytest
from support import HOP_S, LINE, cluster, fabric, flow_schedule, run

from railwright.engine.base import run_to_end
from railwright.engine.flow import FlowEngine
from railwright.errors import InputError
from railwright.schedule import Pattern, ScheduleBuilder, Transfers


@pytest.fixture(scope="module")
def pair():
    return fabric(cluster(2))


def computing(durations, dependencies):
    builder = ScheduleBuilder()
    rank_group = builder.add_rank_group(np.arange(2))
    for duration in durations:
        builder.add(rank_group, "work", [], duration)
    for before, after in dependencies:
        builder.depend(before, after)
    return builder.build()


@pytest.mark.parametrize(("needs", "start", "cause"), [(1, 1, 1), (2, 2, 2), (3, 3, 0)])
def test_an_operation_starts_after_as_many_predecessors_as_it_needs(pair, needs, start, cause):
    schedule = computing([3, 1, 2, 10], [(0, 3), (1, 3), (2, 3)])
    operations = replace(schedule.operations, needs=np.array([0, 0, 0, needs]))
    trace = run(pair, replace(schedule, operations=operations))
    assert (trace.start_s[3], trace.delivered_s[3], trace.cause[3]) == (start, start + 10, cause)


def test_and_not_before_its_release(pair):
    schedule = computing([1, 1], [(0, 1)])
    operations = replace(schedule.operations, release_s=np.array([0, 5.0]))
    assert run(pair, replace(schedule, operations=operations)).delivered_s.tolist() == [1, 6]


def test_a_driver_can_add_work_as_time_passes(pair):
    flow = flow_schedule(pair, [(0, 1, LINE, 0)])
    engine = FlowEngine(pair, flow.transfers, seed=1)
    engine.submit(flow.operations)
    assert (engine.advance(until_s=0.5).tolist(), engine.now_s) == ([], 0.5)

    # The second half of the first flow now shares the link, and so takes a whole second.
    engine.submit(flow.operations)
    assert (engine.advance().tolist(), engine.now_s) == ([0], pytest.approx(1.5 + 2 * HOP_S))
    follower = replace(flow.operations, before=np.array([0, 1]), after=np.array([2, 2]), needs=np.array([2]))
    engine.submit(follower)
    assert engine.advance(completions=2).tolist() == [1, 2]
    assert engine.trace().delivered_s == pytest.approx([1.5 + 2 * HOP_S, 2 + 2 * HOP_S, 3 + 4 * HOP_S])


def test_operations_that_wait_for_each_other_are_an_error(pair):
    with pytest.raises(InputError, match="2 operations never complete, the first being number 1"):
        run(pair, computing([1, 1, 1], [(1, 2), (2, 1)]))


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("transfer_set", 1),
        ("size_bytes", np.nan),
        ("release_s", -1.0),
        ("steps", 0),
        ("slice_bytes", -1.0),
        ("slice_bytes", -np.inf),
        ("needs", -1),
    ],
)
def test_bad_operations_never_reach_compiled_code(pair, column, value):
    flow = flow_schedule(pair, [(0, 1, 1, 0)])
    with pytest.raises(ValueError, match=column):
        run_to_end(FlowEngine(pair, flow.transfers, 1), replace(flow.operations, **{column: np.array([value])}))


@pytest.mark.parametrize(("dst", "cause"), [(2, "dst"), (-1, "dst"), (0, "itself")])
def test_nor_do_bad_transfers(pair, dst, cause):
    with pytest.raises(ValueError, match=cause):
        FlowEngine(pair, Transfers.of(Pattern.TOGETHER, np.array([0]), np.array([dst])), 1)
