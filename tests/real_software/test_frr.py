"""FRR and Linux run the `frr` and `nic` exports."""

import json
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from support.frr_lab import Lab, design
from support.namespaces import real_software, settles

pytestmark = real_software


@contextmanager
def running(design, folder: Path):
    with ExitStack() as stack:
        yield Lab(design, folder, stack)


@pytest.fixture(scope="module")
def three_tiers(tmp_path_factory):
    with running(design(16), tmp_path_factory.mktemp("lab")) as lab:
        assert lab.graph.tier.max() == 3
        yield lab


def test_every_switch_has_just_the_equal_cost_paths_that_were_simulated(three_tiers):
    settles(three_tiers.next_hops, three_tiers.simulated_hops())


def test_every_nic_reaches_every_other_with_full_packets(three_tiers):
    settles(three_tiers.next_hops, three_tiers.simulated_hops())
    assert len(three_tiers.pairs()) == 16 * 14
    settles(lambda: three_tiers.pings(three_tiers.pairs()), three_tiers.pairs(), 15)


def test_a_packet_leaves_by_the_rail_whose_address_it_bears(three_tiers):
    for rail in ("rail0", "rail1"):
        src, dst = three_tiers.addresses["server0", rail], three_tiers.addresses["server7", "rail0"]
        assert json.loads(three_tiers.machines["server0"].run(f"ip -json route get {dst} from {src}"))[0]["dev"] == rail


def test_flows_between_two_hosts_use_every_uplink(three_tiers):
    lab = three_tiers
    settles(lab.next_hops, lab.simulated_hops())
    before, far = lab.sent_bytes("leaf0"), lab.addresses["server7", "rail0"]
    lab.machines["server0"].run(f"for flow in $(seq 200); do printf %1000s x > /dev/udp/{far}/4791; done")
    after = lab.sent_bytes("leaf0")
    assert all(after[port] - before[port] > 50 * 1000 for port in ("swp3", "swp4"))


def test_with_a_link_down_all_are_reached_over_the_paths_that_are_left(three_tiers):
    lab = three_tiers
    settles(lab.next_hops, lab.simulated_hops())
    others = {
        key: hops for key, hops in lab.next_hops().items() if key[0] == "leaf7" and key[1] == ("server0", "rail0")
    }
    assert [len(hops) for hops in others.values()] == [2]
    lab.machines["leaf0"].run("ip link set swp3 down")
    try:
        settles(lambda: [len(lab.next_hops().get(key, [])) for key in others], [1])
        settles(lambda: lab.pings(lab.pairs()), lab.pairs())
    finally:
        lab.machines["leaf0"].run("ip link set swp3 up")


def test_tenants_reach_their_own_servers_and_no_others(tmp_path):
    tenants = {"red": {"servers": [0, 2]}, "blue": {"servers": [1, 3]}}
    with running(design(8) | {"tenants": tenants}, tmp_path) as lab:
        own = {(src, dst) for src, dst in lab.pairs() if int(src[0][-1]) % 2 == int(dst[0][-1]) % 2}
        assert (len(own), len(lab.pairs())) == (16, 48)
        settles(lambda: lab.pings(own), own, 30)
        assert not lab.pings(lab.pairs() - own)
