"""The parts that carry a sample of arrivals over to their whole stream."""

import numpy as np
import pytest

from railwright.run.fidelity.streams import added_by_rank, efficiency_for


@pytest.mark.parametrize("efficiency", [0.55, 0.7, 0.95])
def test_the_efficiency_is_that_of_a_shared_link(efficiency):
    def time_s(share):  # Processor sharing at half load.
        return 1 / (share - 0.5) if share > 0.5 else np.inf

    assert efficiency_for(time_s(efficiency), time_s) == pytest.approx(efficiency, abs=0.006)


def test_packets_that_beat_flows_speed_up_no_link():
    assert efficiency_for(0.9, lambda share: 1 / share) == 1


@pytest.mark.parametrize("seed", range(5))
def test_flows_like_those_of_the_sample_get_the_distribution_of_its_packets(seed):
    rng = np.random.default_rng(seed)
    seen_group = rng.choice([0, 2, 5], 60)
    on_flows, on_packets = rng.lognormal(size=(2, 60))
    again = rng.permutation(np.repeat(np.arange(60), 3))
    slowdown, group = on_flows[again], seen_group[again]
    slowed = slowdown + added_by_rank(slowdown, group, on_flows, on_packets, seen_group)
    for each in (0, 2, 5):
        assert np.sort(slowed[group == each]) == pytest.approx(np.sort(on_packets[seen_group == each]).repeat(3))
