from dataclasses import replace
from ipaddress import IPv4Network
from textwrap import dedent

import pytest
from support import cluster

from railwright.design.design import load
from railwright.devices import remedies
from railwright.devices.intended import intended_configs
from railwright.devices.model import Ecn
from railwright.devices.systems.eos import SYSTEM
from railwright.errors import InputError
from railwright.run.workload import fabric_of

PROFILE = """
    qos profile AI
       qos trust dscp
       priority-flow-control on
       priority-flow-control priority 3 no-drop
       uc-tx-queue 3
          random-detect ecn minimum-threshold 2 kbytes maximum-threshold 1 mbytes
    qos profile SPARE
       priority-flow-control on
       priority-flow-control priority 0 no-drop
    interface Ethernet1/1-2,5/1
       service-profile AI
"""


def read(*texts):
    return SYSTEM.read("\n".join(dedent(text).strip() for text in texts), "switch.cfg")


def services(*texts):
    return {(one.name, one.port): one for one in read("hostname a", *texts).management.services}


@pytest.fixture(scope="module")
def leaf():
    transport = {"kind": "roce", "ecn": {"kmin": 100_000, "kmax": 800_000, "pmax": 0.2}, "pfc": {"headroom": 90_000}}
    design = load(cluster(4, switch="tomahawk-5", link={"speed": "400G"}, transport=transport))
    return intended_configs(design, fabric_of(design), "eos")[0], design.site


def test_a_profile_reaches_a_range_of_ports():
    device = read(PROFILE)
    assert [port.name for port in device.ports] == ["Ethernet1/1", "Ethernet1/2", "Ethernet5/1"]
    qos = device.ports[2].qos
    assert (qos.lossless, qos.ecn, qos.watchdog_s) == ({3}, {3: Ecn(kmin=2048, kmax=2**20, pmax=1)}, 0)
    assert (qos.line_of("lossless"), qos.line_of("ecn")) == (4, 6)
    assert (device.management, device.not_understood) == (None, ())


def test_a_port_and_the_global_switch_go_before_the_profile():
    own = "interface et1/2\n   priority-flow-control priority 3 drop\n   priority-flow-control priority 4 no-drop"
    assert [port.qos.lossless for port in read(PROFILE, own).ports] == [{3}, {4}, {3}]
    assert not read(PROFILE, "priority-flow-control all off").ports[0].qos.lossless


def test_a_config_without_indents_reads_the_same():
    assert read("\n".join(line.strip() for line in PROFILE.splitlines())) == read(PROFILE)


def test_only_the_map_from_dscp_classifies():
    dscps = read(PROFILE, "qos map traffic-class 7 to dscp 48\nqos map dscp 24 40-41 to traffic-class 0")
    priority = dscps.ports[0].qos.dscp_priority
    assert [priority[dscp] for dscp in (0, 24, 26, 41, 48)] == [0, 1, 3, 1, 6]


def test_a_policy_that_picks_by_address_leaves_dscp_unknown():
    policy = """
        ip access-list GPUS
           10 permit ip {}
        class-map type qos match-any GPUS
           match ip access-group GPUS
        policy-map type quality-of-service P
           class GPUS
              set traffic-class 3
        qos profile AI
           service-policy type qos input P
    """
    assert read(PROFILE, policy.format("any any dscp 59")).ports[0].qos.dscp_priority[59] == 3
    assert read(PROFILE, policy.format("10.0.0.0/8 any")).ports[0].qos.dscp_priority is None


def test_a_watchdog_that_only_notifies_breaks_no_pause():
    timeout = "priority-flow-control pause watchdog default timeout 0.3"
    assert read(PROFILE, timeout).ports[0].qos.watchdog_s == 0.3
    assert (
        read(PROFILE, timeout, "priority-flow-control pause watchdog action notify-only").ports[0].qos.watchdog_s == 0
    )


def test_unknown_lines_are_told_from_ignored_ones():
    device = read("hostname a\nvlan 10\n   name b\nfrobnicate\n   deeply\ninterface Ethernet1\n   mtu many")
    assert (device.not_understood, device.ignored) == ((4, 5, 7), 1)


def test_a_banner_is_no_command():
    assert read("hostname a\nbanner motd\nhostname b\nEOF").hostname == "a"
    with pytest.raises(InputError, match=r"switch\.cfg:2: this banner"):
        read("hostname a\nbanner motd\nhostname b")


def test_services_are_confined_by_vrf_or_access_list():
    api = "management api http-commands\n   no shutdown\n   vrf OOB\n      no shutdown"
    found = services(api, "interface Management1\n   vrf OOB")
    assert {key: one.confined for key, one in found.items()} == {("SSH", 22): False, ("eAPI", 443): True}
    assert found["eAPI", 443].certificate == "self-signed"
    assert not services(api, "interface Ethernet1\n   vrf OOB")["eAPI", 443].confined
    guard = """
        ip access-list CPU
           30 permit ip any any
           10 permit tcp 192.0.2.0/24 any eq ssh
           20 deny tcp any any eq ssh
        system control-plane
           ip access-group CPU in
    """
    found = services(guard, "management telnet\n   no shutdown")
    assert (found["SSH", 22].allowed, found["Telnet", 23].confined) == ((IPv4Network("192.0.2.0/24"),), False)


def test_a_remedy_edits_a_profile_only_if_no_other_port_uses_it():
    device = read(PROFILE)
    assert SYSTEM.commands(device, remedies.SetLossless(device.ports, frozenset({4})))[0] == "qos profile AI"
    assert (
        SYSTEM.commands(device, remedies.SetLossless(device.ports[:2], frozenset({4})))[0] == "interface Ethernet1/1-2"
    )


def test_ports_are_named_after_their_first_lane(leaf):
    text = SYSTEM.write(*leaf).text
    assert [port.name for port in read(text).ports] == ["Ethernet1/1", "Ethernet1/5", "Ethernet2/1", "Ethernet2/5"]
    assert "speed 400g-4" in text


def test_the_r_series_has_other_queues_and_keeps_its_buffers(leaf):
    written = SYSTEM.write(replace(leaf[0], model="DCS-7280CR3-32P4"), leaf[1])
    assert "   tx-queue 3" in written.text
    assert "trident" not in written.text
    assert any("headroom" in sentence for sentence in written.cannot_express)


def test_qos_lines_agree_with_pyavd(leaf):
    pyavd = pytest.importorskip("pyavd")
    threshold = {"units": "bytes", "min": 100_000, "max": 800_000, "max_probability": 20}
    queues = [{"id": queue, "priority": "no priority", "bandwidth_percent": 16} for queue in range(6)]
    queues += [{"id": queue, "priority": "priority strict"} for queue in (6, 7)]
    queues[3]["random_detect"] = {"ecn": {"threshold": threshold}}
    pfc = {"enabled": True, "priorities": [{"priority": 3, "no_drop": True}]}
    buffers = {"name": "LOSSLESS", "ingress": {"threshold": "1/8", "headroom": {"unit": "bytes", "memory": 90_000}}}
    watchdog = {"action": "drop", "timeout": 0.2, "recovery_time": 0.2, "polling_interval": 0.1}
    structured = {
        "qos_profiles": [{"name": "ROCE", "trust": "dscp", "priority_flow_control": pfc, "uc_tx_queues": queues}],
        "qos": {"map": {"dscp": ["26 to traffic-class 3", "48 to traffic-class 6"]}},
        "priority_flow_control": {"watchdog": watchdog},
        "platform": {"trident": {"mmu": {"active_profile": "LOSSLESS", "queue_profiles": [buffers]}}},
    }
    rendered = pyavd.get_device_config(pyavd.validate_structured_config(structured).validated_data)
    text = SYSTEM.write(*leaf).text
    ours = text[text.index("qos profile") : text.index("interface Ethernet")]
    assert sorted(set(map(str.strip, ours.splitlines())) - {"!"}) == sorted(
        set(map(str.strip, rendered.splitlines())) - {"!"}
    )
    port = "interface Ethernet1\n   service-profile ROCE"
    assert SYSTEM.read(f"{rendered}{port}", "theirs").ports[0].qos == read(ours, port).ports[0].qos


def test_refusing_passwords_closes_an_open_account():
    text = "username admin privilege 15 nopassword"
    device = read(text)
    assert device.management.accounts[0].login == "open"
    commands = SYSTEM.commands(device, remedies.RefusePasswords(device.management.services[0]))
    assert read(text, "\n".join(commands)).management.accounts[0].login == "key"
