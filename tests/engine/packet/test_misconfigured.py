import numpy as np
import pytest
from support import custom, flow_table, leaf_spine, outcome
from support.packets import UNCONTROLLED, incast, network, run_packets, star

from railwright.design import load
from railwright.errors import InputError
from railwright.fabric.failures.settings import with_failures

SMALL_BUFFER = {"switch": {"buffer": "2MB"}}
ACROSS = [(host, 4, 2_000_000, 0) for host in range(4)]


def misconfigured(built, *entries):
    return with_failures(built, load({"failures": [{"kind": "misconfigured"} | each for each in entries]}).failures, 1)


def two_leaves(folder, **transport):
    """Four hosts of one leaf send to one of the other, through a spine as fast as all of them."""
    links = [(a, b, 1600 if "spine" in a + b else gbps) for a, b, gbps, *_ in leaf_spine(2, 1, 4)]
    return network(folder, links, UNCONTROLLED | transport, **SMALL_BUFFER)


@pytest.mark.parametrize(
    ("transport", "setting"),
    [
        ({"ecn": {"kmin": "9kB", "kmax": "50kB", "pmax": 0.5}}, {"ecn": {"kmin": "9kB", "kmax": "50kB", "pmax": 0.5}}),
        ({"ecn": False}, {"ecn": False}),
        ({"pfc": {"alpha": 1 / 64}, "ecn": False}, {"alpha": 1 / 64, "ecn": False}),
        ({"pfc": {"headroom": "8kB"}, "ecn": False}, {"headroom": "8kB", "ecn": False}),
    ],
)
def test_a_setting_on_every_port_acts_as_the_transports_own(tmp_path, transport, setting):
    def ran(built):
        trace = run_packets(built, incast(8, 2_000_000))
        return trace.acknowledged_s.max(), trace.packets.counters

    roce = {"kind": "roce", "timeout": "1ms"}
    default = network(tmp_path, star(9), roce, **SMALL_BUFFER)
    changed_s, changed = ran(misconfigured(default, {"switch": "leaf0"} | setting))
    own_s, own = ran(network(tmp_path, star(9), roce | transport, **SMALL_BUFFER))
    assert changed != ran(default)[1]
    assert changed_s == pytest.approx(own_s, rel=0.02)
    assert changed == pytest.approx(own, rel=0.05)


@pytest.mark.parametrize("pfc", [False, [4], "port"])
def test_a_port_ignores_pauses_that_it_is_not_set_up_for(tmp_path, pfc):
    built = two_leaves(tmp_path, timeout="1ms")
    assert run_packets(built, ACROSS).packets.counters["drops"] == 0
    packets = run_packets(misconfigured(built, {"switch": "spine0", "towards": "leaf1", "pfc": pfc}), ACROSS).packets
    dropping = {built.backend.graph.link_name(link) for link in np.flatnonzero(packets.links.drops)}
    assert packets.counters["lossless_drops"] > 0
    assert dropping == {"leaf1 → h4"}


def test_link_level_pause_at_both_ends_loses_nothing(tmp_path):
    ends = ({"switch": a, "towards": b, "pfc": "port"} for a, b in [("spine0", "leaf1"), ("leaf1", "spine0")])
    counters = run_packets(misconfigured(two_leaves(tmp_path), *ends), ACROSS).packets.counters
    assert counters["drops"] == 0 < counters["pause_frames"]


def test_the_flow_engine_says_that_it_cannot_see_it(tmp_path):
    failures = [{"kind": "misconfigured", "switch": "leaf0", "ecn": False}]
    design = custom(tmp_path, star(3), transport="roce") | {"failures": failures}
    assert any("misconfigured" in each for each in outcome(design, flow_table(tmp_path, incast(2, 1000))).cannot_see)


@pytest.mark.parametrize(
    ("transport", "entry", "cause"),
    [
        ("roce", {}, "say what differs"),
        ("uet", {"ecn": False}, "only under transport: roce"),
        ({"kind": "roce", "pfc": False}, {"alpha": 1}, "needs a transport with PFC"),
        ("roce", {"ecn": False, "towards": "leaf0"}, "no link leads there"),
        ("roce", {"ecn": False, "switch": "lead0"}, "Did you mean leaf0"),
    ],
)
def test_refusals(tmp_path, transport, entry, cause):
    with pytest.raises(InputError, match=cause):
        misconfigured(network(tmp_path, star(3), transport), {"switch": "leaf0"} | entry)
