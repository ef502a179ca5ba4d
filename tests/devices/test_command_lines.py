"""What EOS, NX-OS and Junos have in common: a design reads back as it was written, and remedies fix a config."""

import math
from dataclasses import replace
from functools import cache
from ipaddress import IPv4Network
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cluster
from support.pasting import applied

from railwright.design.design import load
from railwright.devices import remedies
from railwright.devices.intended import intended_configs
from railwright.devices.model import Account, Ecn
from railwright.devices.systems import SYSTEMS
from railwright.errors import InputError
from railwright.run.workload import fabric_of

pytestmark = pytest.mark.parametrize("nos", ["eos", "nxos", "junos"])
OPERATORS = IPv4Network("192.0.2.0/24")
KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 operator"


def intended(nos, transport=None, balancing="ecmp", **more):
    backend = {"switch": {"base": "generic", "ports": 4}, "transport": {"kind": "roce"} | (transport or {})}
    design = load(cluster(8, load_balancing=balancing, **backend), more)
    return design.site, intended_configs(design, fabric_of(design), nos)[0]


def round_trip(nos, *design, **more):
    site, device = intended(nos, *design, **more)
    written = SYSTEMS[nos].write(device, site)
    return device, written, SYSTEMS[nos].read(written.text, "written")


@cache
def neglected(nos):
    """A config with every fault that a remedy fixes."""
    return (Path(__file__).parent / "configs" / f"neglected.{nos}").read_text()


def fixed(nos, remedy_of, text=None):
    system, text = SYSTEMS[nos], text or neglected(nos)
    before = system.read(text, "before")
    after = system.read(applied(nos, text, system.commands(before, remedy_of(before))), "after")
    assert after.not_understood == before.not_understood
    return before, after


def service(device, kind, encrypted=None):
    found = (one for one in device.management.services if one.kind == kind and encrypted in (None, one.encrypted))
    return next(found, None)


@settings(max_examples=15)
@given(
    others=st.sets(st.integers(0, 7)),
    priority=st.integers(0, 5),
    dscp=st.integers(0, 47),
    kmin=st.integers(10_000, 400_000),
    percent=st.integers(1, 100),
    watchdog_s=st.sampled_from([0.1, 0.2, 0.5, 1.2]),
)
def test_a_design_reads_back(nos, others, priority, dscp, kmin, percent, watchdog_s):
    pfc = {"priorities": sorted({priority, *others}), "watchdog": watchdog_s}
    transport = {"priority": priority, "pfc": pfc, "ecn": {"kmin": kmin, "kmax": 3 * kmin, "pmax": percent / 100}}
    device, written, read = round_trip(nos, transport, site={"dscp": {"roce": dscp}})
    assert [name for name, system in SYSTEMS.items() if system.resemblance(written.text)] == [nos]
    assert (read.hostname, read.loopback, read.not_understood) == (device.hostname, device.loopback, ())
    assert (read.bgp.asn, read.bgp.networks) == (device.bgp.asn, device.bgp.networks)
    assert read.bgp.max_paths >= device.bgp.max_paths
    assert [(one.address, one.asn) for one in read.bgp.neighbours] == [
        (one.address, one.asn) for one in device.bgp.neighbours
    ]
    for found, wanted in zip(read.ports, device.ports, strict=True):
        assert (found.address, found.mtu, found.speed_bps) == (wanted.address, wanted.mtu, wanted.speed_bps)
        assert found.peer.device == wanted.peer.device
        assert found.qos.lossless == {priority, *others}
        assert math.isclose(found.qos.watchdog_s, watchdog_s)
        assert (found.qos.dscp_priority[dscp], found.qos.dscp_priority[48]) == (priority, 6)
        assert 6 in found.qos.strict
        assert found.qos.ecn.keys() == wanted.qos.ecn.keys()
        assert found.qos.ecn[priority].pmax == percent / 100
        assert nos == "junos" or found.qos.ecn == wanted.qos.ecn


def test_faults_are_written_as_they_are(nos):
    qos = round_trip(nos, {"pfc": {"priorities": list(range(8)), "watchdog": False}, "ecn": False})[2].ports[0].qos
    assert (qos.lossless, qos.ecn, qos.watchdog_s) == (set(range(8)), {}, 0)
    qos = round_trip(nos, {"pfc": {"scope": "port"}})[2].ports[0].qos
    assert (qos.lossless, qos.global_pause) == (set(), True)


def test_the_management_plane_is_closed(nos):
    plane = {"apis": ["gnmi", "rest"], "ssh_keys": [KEY], "sources": [str(OPERATORS)], "ntp": ["198.51.100.1"]}
    device, written, read = round_trip(nos, site={"management": plane})
    management = read.management
    assert sorted(one.kind for one in management.services) == ["gnmi", "rest", "ssh"]
    for one in management.services:
        assert (one.encrypted, one.confined, bool(one.passwords)) == (True, True, False)
        assert one.allowed == (IPv4Network("172.16.0.0/16"), OPERATORS)
        assert one.kind == "ssh" or one.certificate == "named"
    assert service(read, "gnmi").port == 50123
    assert management.accounts == (Account(name="netops", shell=False, login="key"),)
    assert (management.address, management.gateway) == (device.management.address, device.management.gateway)
    assert any("certificate" in sentence for sentence in written.to_supply)


def test_what_is_left_out_or_rounded_is_said(nos):
    transport = {"pfc": {"watchdog": "1.2345s"}, "ecn": {"pmax": 0.125}}
    _, written, read = round_trip(nos, transport, {"kind": "flowlet", "gap": "64.4us"})
    assert read.balancing == "flowlet"
    assert read.flowlet_gap_s == (None if nos == "eos" else 64e-6)
    for word in ("watchdog", "pmax", "flowlet gap"):
        assert any(word in sentence for sentence in written.cannot_express)
    site, device = intended(nos)
    shared = replace(device, bgp=replace(device.bgp, evpn=True))
    assert any("Tenants" in sentence for sentence in SYSTEMS[nos].write(shared, site).cannot_express)


@pytest.mark.parametrize(("gap", "warns"), [("1024us", False), ("1025us", True)])
def test_a_flowlet_gap_that_only_some_nexus_chips_take(nos, gap, warns):
    _, written, _ = round_trip(nos, {}, {"kind": "flowlet", "gap": gap})
    assert any("Silicon One" in sentence for sentence in written.cannot_express) == (warns and nos == "nxos")


@pytest.mark.parametrize("priorities", [{3}, {2, 5}, set()])
def test_pfc_is_fixed(nos, priorities):
    before, after = fixed(nos, lambda device: remedies.SetLossless(device.ports, frozenset(priorities)))
    assert any(port.qos.global_pause for port in before.ports)
    assert all((port.qos.lossless, port.qos.global_pause) == (priorities, False) for port in after.ports)


def test_the_watchdog_ecn_dscp_and_mtu_are_fixed(nos):
    ecn = Ecn(kmin=150_000, kmax=900_000, pmax=0.2)
    for remedy_of, holds in [
        (lambda ports: remedies.SetWatchdog(ports, 0.4), lambda port: port.qos.watchdog_s == 0.4),
        (lambda ports: remedies.SetEcn(ports, 4, ecn), lambda port: port.qos.ecn.get(4, Ecn()).pmax == 0.2),
        (lambda ports: remedies.MapDscp(ports, 26, 4), lambda port: (port.qos.dscp_priority or {}).get(26) == 4),
        (lambda ports: remedies.SetMtu(ports, 9000), lambda port: port.mtu == 9000),
    ]:
        before, after = fixed(nos, lambda device, remedy_of=remedy_of: remedy_of(device.ports))
        assert not any(map(holds, before.ports))
        assert all(map(holds, after.ports))


def test_headroom_is_fixed(nos):
    port = fixed(nos, lambda device: remedies.SetHeadroom(device.ports[:1], 300_000, 150))[1].ports[0]
    assert port.cable_m == 150 if nos == "junos" else port.qos.headroom_bytes == 300_000


@pytest.mark.parametrize("kind", ["telnet", "gnmi", "netconf", "rest"])
def test_a_service_is_stopped(nos, kind):
    before, after = fixed(nos, lambda device: remedies.StopService(service(device, kind)))
    assert service(after, kind, service(before, kind).encrypted) is None
    assert service(after, "ssh")


@pytest.mark.parametrize("kind", ["ssh", "gnmi", "rest"])
def test_a_service_is_moved_confined_and_closed_to_passwords(nos, kind):
    assert service(fixed(nos, lambda device: remedies.MoveService(service(device, kind), 4000))[1], kind).port == 4000
    before, after = fixed(nos, lambda device: remedies.ConfineService(service(device, kind), (OPERATORS,)))
    assert not service(before, kind).confined
    assert (service(after, kind).confined, service(after, kind).allowed) == (True, (OPERATORS,))
    before, after = fixed(nos, lambda device: remedies.RefusePasswords(service(device, kind)))
    assert (service(before, kind).passwords, service(after, kind).passwords) == (True, False)


@pytest.mark.parametrize("kind", ["gnmi", "rest"])
def test_an_api_gets_a_certificate(nos, kind):
    before, after = fixed(nos, lambda device: remedies.UseCertificate(service(device, kind)))
    assert service(before, kind).certificate != "named"
    assert (service(after, kind).encrypted, service(after, kind).certificate) == (True, "named")


def test_a_shell_is_taken_away(nos):
    before, after = fixed(nos, lambda device: remedies.RemoveShell(device.management.accounts[-1]))
    assert (before.management.accounts[-1].shell, after.management.accounts[-1].shell) == (True, False)


def all_commands(nos, device):
    ports, management = device.ports, device.management
    asked = [
        remedies.SetLossless(ports, frozenset({3})),
        remedies.SetWatchdog(ports, 0.2),
        remedies.SetEcn(ports, 4, Ecn(kmin=1000, kmax=2000, pmax=1)),
        remedies.MapDscp(ports, 26, 4),
        remedies.SetMtu(ports, 9000),
        remedies.SetHeadroom(ports, 1000, 5),
        *map(remedies.RemoveShell, management.accounts if management else ()),
    ]
    services = management.services if management else ()
    for one in services:
        asked += [remedies.StopService(one), remedies.MoveService(one, 4000), remedies.UseCertificate(one)]
        asked += [remedies.ConfineService(one, ()), remedies.RefusePasswords(one)]
    return "\n".join(line for remedy in asked for line in SYSTEMS[nos].commands(device, remedy))


def test_names_from_the_file_add_no_command(nos):
    hostile = '"x;\nreload"' if nos == "junos" else "x;reload"
    device = SYSTEMS[nos].read(neglected(nos).replace("OWN", hostile), "hostile")
    assert device.ports[0].qos.lossless == {4}
    assert "reload" not in all_commands(nos, device)


def test_no_secret_is_kept(nos):
    device = SYSTEMS[nos].read(neglected(nos), "neglected")
    things = (*device.management.services, *device.management.accounts)
    assert "hunter2" in neglected(nos)
    assert "hunter2" not in f"{device} {[dict(one.names) for one in things]} {all_commands(nos, device)}"


@pytest.mark.parametrize("change", [("\n", "\r\n"), ("\n", "  \n"), ("\n", "\n    "), ("  ", "\t")])
def test_spacing_changes_nothing(nos, change):
    text = f"\n{neglected(nos)}".replace("   ", "  ")
    assert SYSTEMS[nos].read(text.replace(*change), "changed") == SYSTEMS[nos].read(text, "plain")


@given(data=st.data())
def test_a_damaged_config_is_read_or_refused(nos, data):
    words = neglected(nos).split(" ")
    others = st.sampled_from(["", "no", "0", "99999999999", "9-1", "²", "[", "\n", "{", '"', *words])
    for place, word in data.draw(st.lists(st.tuples(st.integers(0, len(words) - 1), others), max_size=12)):
        words[place] = word
    try:
        device = SYSTEMS[nos].read(" ".join(words), "damaged")
    except InputError as error:
        refusal = str(error)
    else:
        refusal = "damaged:"
        all_commands(nos, device)
    assert refusal.startswith("damaged:")


def test_absurd_nesting_is_refused(nos):
    text = "system {\n" * 5000 if nos == "junos" else "".join(f"{' ' * depth}word\n" for depth in range(200))
    with pytest.raises(InputError, match="nested deeper"):
        SYSTEMS[nos].read(text, "deep")


def test_vast_ranges_are_refused(nos):
    junos = "".join(f"set interfaces interface-range r member et-{slot}/0/[0-4000]\n" for slot in range(200))
    with pytest.raises(InputError, match="more than the limit"):
        SYSTEMS[nos].read(junos if nos == "junos" else "interface Ethernet1-4000\n" + "  mtu 9000\n" * 200, "vast")
