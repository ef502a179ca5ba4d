"""What SONiC and Cumulus have in common: a design reads back as it was written, and remedies fix it in a shell."""

import json
import math
from dataclasses import replace
from functools import cache
from ipaddress import IPv4Network

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cluster
from support.pasting import applied

from railwright.design.design import load
from railwright.devices import remedies
from railwright.devices.intended import intended_configs
from railwright.devices.model import Account, Ecn
from railwright.devices.split_configs import joined
from railwright.devices.systems import SYSTEMS
from railwright.errors import InputError
from railwright.run.workload import fabric_of

pytestmark = pytest.mark.parametrize("nos", ["sonic", "cumulus"])
OPERATORS = IPv4Network("192.0.2.0/24")


def intended(nos, transport=None, **more):
    backend = {"switch": {"base": "generic", "ports": 4}, "transport": {"kind": "roce"} | (transport or {})}
    design = load(cluster(8, **backend), more)
    return design.site, intended_configs(design, fabric_of(design), nos)


def round_trip(nos, device, site):
    written = SYSTEMS[nos].write(device, site)
    assert [name for name, system in SYSTEMS.items() if system.resemblance(written.text)] == [nos]
    return SYSTEMS[nos].read(joined(written.text, written.routing), "switch")


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    priority=st.sampled_from([1, 3, 4, 5]),
    others=st.sets(st.integers(0, 7)),
    polls=st.integers(0, 20),
    kmin=st.integers(1000, 500_000),
    percent=st.integers(0, 100),
    exponent=st.integers(-6, 3),
    dscp=st.integers(0, 47),
)
def test_queues_read_back_as_designed(nos, priority, others, polls, kmin, percent, exponent, dscp):
    pfc = {"priorities": sorted({priority, *others}), "watchdog": polls / 10 or False, "alpha": 2.0**exponent}
    ecn = percent > 0 and {"kmin": kmin, "kmax": 3 * kmin, "pmax": percent / 100}
    site, devices = intended(nos, {"priority": priority, "pfc": pfc, "ecn": ecn}, site={"dscp": {"roce": dscp}})
    found = round_trip(nos, devices[0], site)
    assert not found.not_understood
    for wanted, port in zip(devices[0].ports, found.ports, strict=True):
        for name in ("lossless", "global_pause", "watchdog_s", "trust", "ecn", "pause_alpha", "strict"):
            assert getattr(port.qos, name) == getattr(wanted.qos, name), name
        assert (port.qos.dscp_priority[dscp], port.qos.dscp_priority[48]) == (priority, 6)
        assert port.cable_m == math.ceil(wanted.cable_m)
        assert port.qos.headroom_bytes == (wanted.qos.headroom_bytes if nos == "sonic" else None)


def test_links_and_routing_read_back_as_designed(nos):
    site, devices = intended(nos, tenants={"blue": {"servers": "0-2"}, "red": {"servers": "3-7"}})
    found = {device.hostname: round_trip(nos, device, site) for device in devices}
    for wanted in devices:
        device = found[wanted.hostname]
        assert device.loopback == wanted.loopback
        assert replace(device.bgp, neighbours=()) == replace(wanted.bgp, neighbours=())
        assert [(n.address, n.asn) for n in device.bgp.neighbours] == [
            (n.address, n.asn) for n in wanted.bgp.neighbours
        ]
        assert [replace(t, vrf=t.vrf.removeprefix("Vrf_")) for t in device.tenants] == list(wanted.tenants)
        for port, designed in zip(device.ports, wanted.ports, strict=True):
            for name in ("enabled", "speed_bps", "fec", "mtu", "address"):
                assert getattr(port, name) == getattr(designed, name), name
            assert (port.vrf and port.vrf.removeprefix("Vrf_")) == designed.vrf
            if not designed.to_host:
                (far_end,) = (other for other in found[port.peer.device].ports if other.name == port.peer.port)
                assert far_end.address.network == port.address.network


def test_management_is_hardened_and_holds_only_the_apis_in_use(nos):
    plane = {"apis": ["gnmi", "rest", "netconf"], "sources": [str(OPERATORS)]}
    site, devices = intended(nos, site={"management": plane, "sonic_version": "202511"})
    management = round_trip(nos, devices[0], site).management
    kinds = ["gnmi", "ssh"] if nos == "sonic" else ["gnmi", "rest", "ssh"]
    assert sorted(service.kind for service in management.services) == kinds
    assert (management.address, management.vrf, management.unknown) == (devices[0].management.address, "mgmt", ())
    for service in management.services:
        assert (service.encrypted, service.confined, service.passwords) == (True, True, False)
        assert service.allowed == (site.management.network, OPERATORS)
        assert service.certificate_name == ("" if service.kind == "ssh" else "switch")
    written = SYSTEMS[nos].write(devices[0], site)
    assert any("NETCONF" in sentence for sentence in written.cannot_express)
    assert any("certificate" in sentence for sentence in written.to_supply)


def test_what_is_rounded_is_said(nos):
    transport = {"pfc": {"watchdog": "1ms", "alpha": 0.3}, "ecn": {"pmax": 0.002}}
    site, devices = intended(nos, transport)
    said = " ".join(SYSTEMS[nos].write(replace(devices[0], balancing="flowlet"), site).cannot_express)
    for words in ("1 ms is 100 ms", "0.3 is 0.25", "0.002 is 1%", "flowlet"):
        assert words in said


def test_ports_of_two_speeds_keep_their_own_thresholds(nos):
    site, (device, *_) = intended(nos)
    slow = replace(device.ports[0], qos=replace(device.ports[0].qos, ecn={3: Ecn(kmin=10, kmax=20, pmax=1)}))
    device = replace(device, ports=(slow, *device.ports[1:]))
    assert [port.qos.ecn for port in round_trip(nos, device, site).ports] == [port.qos.ecn for port in device.ports]


FAULTY = {
    "sonic": json.dumps(
        {
            "DEVICE_METADATA": {"localhost": {"hostname": "tor"}},
            "PORT": {name: {"admin_status": "up", "mtu": "1500"} for name in ("Ethernet0", "Ethernet8")},
            "PORT_QOS_MAP": {name: {"pfc_enable": "3,4", "pfcwd_sw_enable": ""} for name in ("Ethernet0", "Ethernet8")},
            "QUEUE": {"Ethernet0|3-4": {}},
            "BUFFER_PG": {"Ethernet0|3-4": {"profile": "small"}},
            "BUFFER_PROFILE": {"small": {"xoff": "100", "dynamic_th": "-2"}},
            "FEATURE": {name: {"state": "enabled"} for name in ("gnmi", "mgmt-framework")},
            "REST_SERVER": {"default": {}},
            "SSH_SERVER": {"POLICIES": {"password_authentication": "true"}},
        }
    ),
    "cumulus": """
nv set interface eth0 ip address 172.16.0.9/24
nv set interface bond1 bond member swp2
nv set interface swp1,bond1 link mtu 1500
nv set interface swp1 qos pfc profile own
nv set qos pfc own switch-priority 3,4
nv set qos pfc own port-buffer 200
nv set qos pfc own xoff-threshold 100
nv set qos pfc default-global switch-priority 3,4
nv set interface swp1 qos link-pause profile pausing
nv set system api state enabled
nv set system gnmi-server state enabled
nv set system aaa user ana role system-admin
""",
}


@cache
def faulty(nos):
    return SYSTEMS[nos].read(FAULTY[nos], "switch")


def fixed(nos, remedy):
    device = SYSTEMS[nos].read(applied(nos, FAULTY[nos], SYSTEMS[nos].commands(faulty(nos), remedy)), "switch")
    assert not device.not_understood
    return device


@pytest.mark.parametrize("kind", ["ssh", "gnmi", "rest"])
def test_remedies_fix_services(nos, kind):
    def of(device):
        return [service for service in device.management.services if service.kind == kind]

    (service,) = of(faulty(nos))
    assert (service.passwords, service.confined, service.port) == (True, False, service.default_port)
    assert [each.port for each in of(fixed(nos, remedies.MoveService(service, 4444)))] == [4444]
    assert not of(fixed(nos, remedies.RefusePasswords(service)))[0].passwords
    (confined,) = of(fixed(nos, remedies.ConfineService(service, (OPERATORS,))))
    assert (confined.confined, confined.allowed) == (True, (OPERATORS,))
    if kind != "ssh":
        assert of(fixed(nos, remedies.UseCertificate(service)))[0].certificate == "named"
        assert not of(fixed(nos, remedies.StopService(service)))


@pytest.mark.parametrize("name", ["a;reboot", "$(reboot)", "a\nreboot", "a' reboot '", "--reboot", "a reboot"])
def test_names_from_the_file_never_reach_a_shell(nos, name):
    device = faulty(nos)
    qos = replace(device.ports[0].qos, names=dict.fromkeys(["pfc", "mapping", "dscp_map", "QUEUE 3"], name))
    ports = (replace(device.ports[0], name=name, qos=qos),)
    for remedy in (
        remedies.SetLossless(ports, frozenset({3})),
        remedies.SetWatchdog(ports, 0.2),
        remedies.SetEcn(ports, 3, Ecn(kmin=1, kmax=2, pmax=1)),
        remedies.MapDscp(ports, 26, 3),
        remedies.SetMtu(ports, 9000),
        remedies.SetHeadroom(ports, 1000, 5),
        remedies.RemoveShell(Account(name=name)),
    ):
        lines = SYSTEMS[nos].commands(device, remedy)
        assert lines
        assert "reboot" not in "".join(lines)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.randoms(use_true_random=True))
def test_a_damaged_file_is_read_or_refused_with_a_message(nos, random):
    separator = '"' if nos == "sonic" else " "
    words = exported(nos).split(separator)
    for _ in range(12):
        odd = ["", "-1", "9" * 30, "1-99999", "nan", "²", "a|b", "7-3", "1e999", random.choice(words[1::2])]
        words[random.randrange(1, len(words) - 1, 2)] = random.choice(odd)
    try:
        device = SYSTEMS[nos].read(separator.join(words), "switch")
    except InputError as error:
        assert str(error).startswith("switch")  # noqa: PT017
    else:
        assert all(port.qos.lossless <= set(range(8)) and 0 < port.line < 9999 for port in device.ports)


@cache
def exported(nos):
    site, devices = intended(nos, tenants={"blue": {"servers": "0-7"}})
    return SYSTEMS[nos].write(devices[0], site).text


def confined_to_operators(nos, change):
    """From an export that lets in 172.16.0.0/16 too."""
    site, devices = intended(nos, site={"management": {"sources": [str(OPERATORS)]}})
    text = change(SYSTEMS[nos].write(devices[0], site).text)
    device = SYSTEMS[nos].read(text, "wide")
    ssh = device.management.services[0]
    assert (ssh.kind, len(ssh.allowed)) == ("ssh", 2)
    commands = SYSTEMS[nos].commands(device, remedies.ConfineService(ssh, (OPERATORS,)))
    return SYSTEMS[nos].read(applied(nos, text, commands), "fixed").management.services[0]


@pytest.mark.parametrize("name", ["manage", "own"])
def test_a_list_that_lets_others_in_is_narrowed(nos, name):
    ssh = confined_to_operators(
        nos, lambda text: text.replace("manage-", f"{name}-").replace("MANAGE_", f"{name.upper()}_")
    )
    assert (ssh.confined, ssh.allowed) == (True, (OPERATORS,))


def test_a_rule_that_other_traffic_needs_is_left(nos):
    ssh = confined_to_operators(
        nos,
        lambda text: text.replace("dest-port 22", "dest-port ANY").replace('"SSH"', '"ANY"').replace("MANAGE_", "OWN_"),
    )
    # On Cumulus, rules for SSH alone go in front of it.
    assert (IPv4Network("172.16.0.0/16") in ssh.allowed) == (nos == "sonic")
