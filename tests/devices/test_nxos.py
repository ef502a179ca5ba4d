from dataclasses import replace
from ipaddress import IPv4Network
from textwrap import dedent

from support import cluster

from railwright.design.design import load
from railwright.devices.intended import intended_configs
from railwright.devices.model import Ecn
from railwright.devices.systems.nxos import SYSTEM
from railwright.run.workload import fabric_of

POLICIES = """
    class-map type qos match-any RDMA
      match dscp 24-26,ef
    policy-map type qos IN
      class RDMA
        set qos-group 2
    policy-map type network-qos NET
      class type network-qos c-8q-nq2
        pause pfc-cos 3
    policy-map type queuing OUT
      class type queuing c-out-8q-q2
        random-detect minimum-threshold 100 kbytes maximum-threshold 2 mbytes drop-probability 7 weight 0 ecn
    interface Ethernet 1/1-1/2
      priority-flow-control mode on
      priority-flow-control watch-dog-interval on
      service-policy type qos input IN
"""
BOUND = "system qos\n  service-policy type network-qos NET\n  service-policy type queuing output OUT"


def read(*texts):
    return SYSTEM.read("\n".join(dedent(text).strip() for text in texts), "switch.cfg")


def services(*texts):
    return {(one.name, one.port): one for one in read("hostname a", *texts).management.services}


def test_a_lossless_group_counts_as_its_pfc_priority():
    device = read(POLICIES, BOUND)
    qos = device.ports[1].qos
    assert (qos.lossless, qos.ecn) == ({3}, {3: Ecn(kmin=102_400, kmax=2**21, pmax=0.07)})
    assert {dscp for dscp, priority in qos.dscp_priority.items() if priority == 3} == {24, 25, 26, 46}
    assert (qos.line_of("lossless"), qos.line_of("ecn"), device.declares_roce, device.management) == (8, 11, True, None)


def test_policies_count_only_once_bound():
    qos = read(POLICIES).ports[0].qos
    assert (qos.lossless, qos.ecn) == (set(), {})


def test_wred_without_the_word_ecn_only_drops():
    assert read(POLICIES.replace(" ecn", ""), BOUND).ports[0].qos.ecn == {}


def test_the_watchdog_must_be_on_for_the_switch_too():
    assert read(POLICIES, BOUND).ports[0].qos.watchdog_s == 0
    switch = "priority-flow-control watch-dog-interval on\npriority-flow-control watch-dog shutdown-multiplier 3"
    assert read(POLICIES, BOUND, switch).ports[0].qos.watchdog_s == 0.3


def test_classes_by_cos_say_nothing_of_dscp():
    qos = read(POLICIES.replace("dscp 24-26,ef", "cos 3"), BOUND).ports[0].qos
    assert (qos.trust, qos.dscp_priority) == ("cos", None)


def test_members_have_their_bundles_and_their_port_profiles_settings():
    ports = """
        port-profile type ethernet BIG
          mtu 9000
        interface port-channel5
          priority-flow-control mode on
        interface Ethernet1/9
          channel-group 5 mode active
          inherit port-profile BIG
    """
    port = read(POLICIES, BOUND, ports).ports[-1]
    assert (port.name, port.qos.lossless, port.mtu) == ("Ethernet1/9", {3}, 9000)


def test_the_last_word_on_a_feature_wins_and_a_banner_has_none():
    assert list(services("no feature ssh\nfeature ssh\nbanner motd ^\nfeature telnet\n^")) == [("SSH", 22)]
    assert not services("feature telnet\nno feature telnet\nno feature ssh")


def test_old_releases_serve_nxapi_without_tls():
    assert services("version 7.0(3)I7(6)\nfeature nxapi")["NX-API", 80].encrypted is False
    assert list(services("version 9.3(8)\nfeature nxapi")) == [("SSH", 22), ("NX-API", 443)]


def test_an_access_class_confines_ssh_only_if_its_list_exists():
    vty = "line vty\n  access-class OPS in"
    assert services(vty)["SSH", 22].confined is False
    ssh = services(vty, "ip access-list OPS\n  10 permit tcp 192.0.2.0 0.0.0.255 any eq 22")["SSH", 22]
    assert (ssh.confined, ssh.allowed) == (True, (IPv4Network("192.0.2.0/24"),))


def test_dell_os10_is_not_taken_for_it():
    assert SYSTEM.resemblance("interface Ethernet1/1\n  priority-flow-control mode on")
    assert not SYSTEM.resemblance(dedent(POLICIES) + "trust dot1p-map M")


def test_breakouts_and_headroom_for_a_long_cable():
    design = load(cluster(4, switch="tomahawk-5", link={"speed": "400G"}, transport="roce"))
    device = intended_configs(design, fabric_of(design), "nxos")[0]
    text = SYSTEM.write(device, design.site).text
    assert "interface breakout module 1 port 1-2 map 400g-2x" in text
    assert (read(text).ports[3].name, read(text).ports[3].qos.headroom_bytes) == ("Ethernet1/2/2", None)
    far = replace(device, ports=tuple(replace(port, cable_m=300) for port in device.ports))
    headroom_bytes = max(port.qos.headroom_bytes for port in device.ports)
    assert read(SYSTEM.write(far, design.site).text).ports[0].qos.headroom_bytes == headroom_bytes


def test_a_guarded_community_hides_no_other_way_into_snmp():
    guarded = """\
        ip access-list NEAR
          10 permit udp 10.9.0.0/24 any
        ip access-list FAR
          10 permit udp 10.0.0.0/8 any
        snmp-server community one group network-operator
        snmp-server community one use-ipv4acl NEAR
        snmp-server community two group network-operator
        snmp-server community two use-ipv4acl FAR
        snmp-server user probe network-operator auth sha x priv aes-128 y
    """
    snmp = [each for each in read("hostname a", guarded).management.services if each.kind == "snmp"]
    assert [(each.encrypted, each.confined, each.allowed) for each in snmp] == [
        (False, True, (IPv4Network("10.0.0.0/8"),)),
        (True, False, ()),
    ]
