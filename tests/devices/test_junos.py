import re
from dataclasses import replace
from ipaddress import IPv4Network
from textwrap import dedent

import pytest
from support import cluster

from railwright.design.design import load
from railwright.devices.intended import intended_configs
from railwright.devices.model import Ecn
from railwright.devices.systems.junos import SYSTEM
from railwright.devices.systems.junos.write_qos import fill_levels
from railwright.errors import InputError
from railwright.run.workload import fabric_of

BRACES = """
    interfaces {
        /* a comment; with { marks */
        et-0/0/1 { description "to spine0 et-0/0/7"; mtu 9216; unit 0 { family inet { address 10.1.0.0/31; } } }
        inactive: et-0/0/2 { mtu 1514; }
        et-0/0/3 { unit 0 { family inet; } }
    }
    class-of-service {
        classifiers { dscp IN { forwarding-class DATA { loss-priority low code-points [ af31 011000 ]; }
            forwarding-class FEEDBACK { loss-priority low code-points 110000; } } }
        drop-profiles { EARLY { interpolate { fill-level [ 20 60 ]; drop-probability [ 0 40 ]; } } }
        forwarding-classes { class FEEDBACK queue-num 3; class DATA queue-num 5 no-loss pfc-priority 3; }
        congestion-notification-profile { P { input { dscp { code-point 011010 { pfc; } } } } }
        interfaces { et-* { congestion-notification-profile P; scheduler-map M; unit * { classifiers { dscp IN; } } } }
        scheduler-maps { M { forwarding-class DATA scheduler S; } }
        schedulers { S { drop-profile-map loss-priority any protocol any drop-profile EARLY; ## a remark
            explicit-congestion-notification; } }
    }
"""
SET = """
    set interfaces et-0/0/1 description "to spine0 et-0/0/7"
    set interfaces et-0/0/1 mtu 1600
    set interfaces et-0/0/1 mtu 9216
    set interfaces et-0/0/1 unit 0 family inet address 10.1.0.0/31
    set interfaces et-0/0/2 mtu 1514
    deactivate interfaces et-0/0/2
    set class-of-service classifiers dscp IN forwarding-class DATA loss-priority low code-points af31
    set class-of-service classifiers dscp IN forwarding-class DATA loss-priority low code-points 011000
    set class-of-service classifiers dscp IN forwarding-class FEEDBACK loss-priority low code-points 110000
    set class-of-service drop-profiles EARLY interpolate fill-level 20
    set class-of-service drop-profiles EARLY interpolate fill-level 60
    set class-of-service drop-profiles EARLY interpolate drop-probability [ 0 40 ]
    set class-of-service forwarding-classes class FEEDBACK queue-num 3
    set class-of-service forwarding-classes class DATA queue-num 5
    set class-of-service forwarding-classes class DATA no-loss
    set class-of-service forwarding-classes class DATA pfc-priority 3
    set class-of-service congestion-notification-profile P input dscp code-point 011010 pfc
    set class-of-service interfaces et-* congestion-notification-profile P
    set class-of-service interfaces et-* scheduler-map M
    set class-of-service interfaces et-* unit * classifiers dscp IN
    set class-of-service scheduler-maps M forwarding-class DATA scheduler S
    set class-of-service schedulers S drop-profile-map loss-priority any protocol any drop-profile EARLY
    set class-of-service schedulers S explicit-congestion-notification
"""


def read(*texts):
    return SYSTEM.read("\n".join(dedent(text).strip() for text in texts), "switch.conf")


def mtus(text):
    return {port.name: port.mtu + 14 for port in read(text).ports}


def test_both_styles_read_the_same():
    device = read(BRACES)
    assert device == read(SET)
    port, deactivated = device.ports
    assert (deactivated.enabled, deactivated.line_of("enabled")) == (False, 4)
    assert (port.mtu, port.peer.device, port.qos.lossless, port.qos.watchdog_s) == (9202, "spine0", {3}, 0)
    assert port.qos.ecn == {3: Ecn(kmin=20, kmax=60, unit="percent", pmax=0.4)}
    assert [port.qos.dscp_priority.get(dscp) for dscp in (0, 24, 26, 48)] == [0, 3, 3, None]
    assert (port.line_of("mtu"), port.qos.line_of("lossless"), port.qos.line_of("ecn")) == (3, 12, 10)
    assert (device.management, device.not_understood) == (None, ())


def test_a_watchdog_without_timers_is_on():
    watchdog = "set class-of-service congestion-notification-profile P pfc-watchdog"
    assert read(SET, watchdog).ports[0].qos.watchdog_s is None


def test_a_class_that_may_drop_is_not_lossless_and_ecn_needs_its_switch():
    assert not read(BRACES.replace("no-loss ", "")).ports[0].qos.lossless
    assert not read(BRACES.replace("explicit-congestion-notification;", "")).ports[0].qos.ecn


def test_pfc_by_vlan_priority():
    text = """
        set class-of-service congestion-notification-profile P input ieee-802.1 code-point 100 pfc
        set class-of-service interfaces xe-0/0/4 congestion-notification-profile P
    """
    (port,) = read(text).ports
    assert (port.name, port.qos.lossless, port.qos.trust) == ("xe-0/0/4", {4}, "cos")


def test_own_settings_go_before_ranges_then_deeper_groups_then_earlier_ones():
    text = """
        groups {
            first { interfaces { <et-0/0/[1-4]> { mtu 4000; } } }
            second { interfaces { <et-*> { mtu 5000; } } }
            deep { interfaces { <*> { mtu 3000; } } }
            unused { interfaces { et-0/0/9 { mtu 9000; } } }
        }
        apply-groups [ first second ];
        interfaces {
            interface-range R { member "et-0/0/[1-2]"; member-range et-0/0/7 to et-0/0/8; mtu 2000; }
            et-0/0/1 { mtu 1600; }
            et-0/0/3 { apply-groups deep; }
            et-0/0/4 { description d; }
            et-0/0/5 { description d; }
            et-0/0/6 { apply-groups-except second; description d; }
        }
    """
    expected = {1: 1600, 2: 2000, 3: 3000, 4: 4000, 5: 5000, 6: 1514, 7: 2000, 8: 2000}
    assert mtus(text) == {f"et-0/0/{port}": mtu for port, mtu in expected.items()}


def test_a_service_in_a_group_counts_once_the_group_is_applied():
    text = "set groups g system services telnet\nset system host-name a"
    assert not read(text).management.services
    assert [(one.name, one.line) for one in read(text, "set apply-groups g").management.services] == [("Telnet", 1)]
    assert not read(text, "set apply-groups g", "deactivate groups g").management.services


def test_a_file_without_accounts_leaves_ssh_unknown():
    assert read("set system host-name a").management.unknown == ("SSH",)
    assert read("set system root-authentication encrypted-password x").management.unknown == ()


def test_a_filter_that_discards_all_but_a_list_confines_its_ports():
    text = """
        system { services { ssh; netconf { ssh; } } }
        interfaces { lo0 { unit 0 { family inet { filter { input RE; } } } } }
        policy-options { prefix-list OPS { 192.0.2.0/24; } }
        firewall { family inet { filter RE {
            term others { from { source-address { 0.0.0.0/0; } source-prefix-list { OPS except; }
                protocol tcp; destination-port ssh; } then { discard; } }
            term rest { then accept; }
        } } }
    """
    ssh, netconf = read(text).management.services
    assert (ssh.confined, ssh.allowed, netconf.confined) == (True, (IPv4Network("192.0.2.0/24"),), False)


def test_unknown_lines_are_told_from_ignored_ones():
    device = read("me@a> show configuration\nset system frobnicate\nset vlans v description d\n{master:0}")
    assert (device.not_understood, device.ignored) == ((1, 2), 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [("system {\n services {", ":2: this block"), ("}", ":1: this brace"), ('\nset a "b', ":2: this quotation")],
)
def test_broken_syntax_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        SYSTEM.read(text, "switch.conf")


def test_thresholds_become_rising_percentages():
    assert fill_levels(Ecn(kmin=2e6, kmax=9e6), 50_000_000, 0) == (4, 18)
    assert fill_levels(Ecn(kmin=1e3, kmax=2e3), 50_000_000, 0) == (1, 2)
    assert fill_levels(Ecn(kmin=2e5, kmax=8e5), 50_000_000, 3) == (0.4, 1.6)


@pytest.mark.parametrize(
    ("model", "line"),
    [
        (None, "set interfaces et-0/0/0 number-of-sub-ports 2"),
        ("QFX5220-32CD", "set chassis fpc 0 pic 0 port 0 number-of-sub-ports 2"),
        ("QFX5120-32C", "set chassis fpc 0 pic 0 port 0 channel-speed 400g"),
    ],
)
def test_the_model_decides_how_a_cage_is_split(model, line):
    design = load(cluster(4, switch="tomahawk-5", link={"speed": "400G"}, transport="roce"))
    text = SYSTEM.write(replace(intended_configs(design, fabric_of(design), "junos")[0], model=model), design.site).text
    assert line in text.splitlines()
    assert [(port.name, port.speed_bps) for port in read(text).ports[:2]] == [
        ("et-0/0/0:0", 4e11),
        ("et-0/0/0:1", 4e11),
    ]


def written(model, version="23.4", **changes):
    design = load(cluster(4, switch="tomahawk-5", transport="roce"), {"site": {"junos_version": version}})
    device = intended_configs(design, fabric_of(design), "junos")[0]
    return device, SYSTEM.write(replace(device, model=model, **changes), design.site).text


@pytest.mark.parametrize(("model", "sides"), [("QFX5120-32C", ["ingress", "egress"]), (None, ["ingress"])])
def test_buffer_partitions_make_up_the_whole(model, sides):
    for side in sides:
        shares = re.findall(rf"shared-buffer {side} buffer-partition \S+ percent (\d+)", written(model)[1])
        assert (len(shares), sum(map(int, shares))) == (3, 100)


def test_from_24_4_ecn_is_the_designs_share_of_the_lossless_partition():
    device, text = written(None, "24.4", buffer_bytes=100_000_000)
    wanted, found = device.ports[0].qos.ecn[3], read(text).ports[0].qos.ecn[3]
    assert (found.kmin, found.kmax) == pytest.approx((wanted.kmin / 660_000, wanted.kmax / 660_000), abs=0.001)
    assert read(written(None, buffer_bytes=100_000_000)[1]).ports[0].qos.ecn[3].kmin == 1


@pytest.mark.parametrize(("model", "strict"), [("QFX5100-24Q", {6}), (None, {6, 7})])
def test_a_qfx5100_has_one_strict_queue(model, strict):
    assert read(written(model)[1]).ports[0].qos.strict == strict
