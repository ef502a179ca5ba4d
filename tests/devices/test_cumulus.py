import shlex
from importlib import import_module

import pytest
from support import cluster

from railwright.design.design import load
from railwright.devices import remedies
from railwright.devices.intended import intended_configs
from railwright.devices.model import Ecn
from railwright.devices.systems.cumulus import SYSTEM
from railwright.devices.systems.cumulus.keys import interface_names
from railwright.errors import InputError
from railwright.run.workload import fabric_of

COMMANDS = """\
#!/bin/bash
# The operator's own notes
nv set system hostname leaf3
nv set system message pre-login 'Keep out
# nv set qos roce enable off
'
nv set system aaa user ana hashed-password 'hunter2'
nv set system aaa user ana role system-admin
nv set system snmp-server state enabled
nv set system snmp-server readonly-community hunter2 access any
nv set interface swp1 link breakout 2x
nv set interface swp1s0-1,swp2-3 type swp
nv set interface swp1s0-1 qos pfc-watchdog state enable
nv set interface swp3 link state down
nv set interface bond1 bond member swp2
nv set interface bond1 link mtu 9000
nv set qos roce enable on
nv config apply
"""
STARTUP = """\
- header:
    version: Cumulus Linux 5.12.1
- set:
    system:
      hostname: leaf3
      message: {pre-login: Keep out}
      aaa:
        user:
          ana: {hashed-password: hunter2, role: system-admin}
      snmp-server:
        state: enabled
        readonly-community:
          hunter2: {access: {any: {}}}
    interface:
      swp1:
        link: {breakout: {2x: {}}}
      swp1s0-1,swp2-3:
        type: swp
      swp1s0-1:
        qos: {pfc-watchdog: {state: enable}}
      swp3:
        link: {state: {down: {}}}
      bond1:
        bond: {member: {swp2: {}}}
        link:
          mtu: 9000
    qos:
      roce:
        enable: on
"""


def read(*lines):
    return SYSTEM.read("\n".join(line if line.startswith("nv") else f"nv set {line}" for line in lines), "leaf3")


def qos(*lines):
    return read("interface swp1 type swp", *lines).ports[0].qos


@pytest.mark.parametrize("text", [COMMANDS, STARTUP, "\ufeff" + COMMANDS.replace("\n", "\r\n"), "\ufeff" + STARTUP])
def test_both_forms_give_the_same_switch(text):
    assert SYSTEM.resemblance(text)
    device, lines = SYSTEM.read(text, "leaf3"), ["", *text.split("\n")]
    assert (device.hostname, device.version) == ("leaf3", "5.12.1" if "header" in text else None)
    assert [(port.name, port.enabled, port.mtu, port.qos.watchdog_s) for port in device.ports] == [
        ("swp1s0", True, 9216, 0.3),
        ("swp1s1", True, 9216, 0.3),
        ("swp2", True, 9000, 0),
        ("swp3", False, 9216, 0),
    ]
    assert "9000" in lines[device.ports[2].line_of("mtu")]
    assert "enable" in lines[device.ports[2].qos.line_of("lossless")]
    assert [(s.kind, s.encrypted) for s in device.management.services] == [("ssh", True), ("snmp", False)]
    assert [(a.name, a.shell, a.login) for a in device.management.accounts] == [
        ("ana", True, "password"),
        ("cumulus", True, "password"),
    ]
    assert device.management.unknown == ("NVUE API",)
    assert not device.not_understood
    assert "hunter2" not in repr(device)


@pytest.mark.parametrize("setting", ["qos roce", "qos roce state enabled", "qos roce mode lossless-single-ipool"])
def test_roce_implies_what_the_manual_lists(setting):
    found = qos(setting)
    assert (found.lossless, found.trust, found.strict) == ({3}, "dscp", {6})
    assert (found.dscp_priority[26], found.dscp_priority[48]) == (3, 6)
    assert found.ecn[3] == Ecn(kmin=150_000, kmax=1_500_000, pmax=1)
    assert 6 not in found.ecn


def test_without_roce_only_queue_0_marks_and_dscp_is_not_trusted():
    for found in (qos(), qos("qos roce mode lossless", "qos roce enable off"), qos("qos roce", "nv unset qos roce")):
        assert (found.lossless, found.trust, list(found.ecn)) == (set(), "cos", [0])
    assert qos("qos roce mode lossy").lossless == set()


def test_a_moved_priority_takes_the_thresholds_of_its_queue():
    found = qos(
        "qos roce",
        "qos pfc default-global switch-priority 2",
        "qos egress-queue-mapping default-global switch-priority 2 traffic-class 3",
        "qos congestion-control default-global traffic-class 3 min-threshold 7000",
        "qos pfc unused switch-priority 0-7",
    )
    assert (found.lossless, found.ecn[2].kmin) == ({2}, 7000)


def test_the_last_value_wins():
    assert read(*(f"interface swp1 link mtu {mtu}" for mtu in (1500, 9000, 1500))).ports[0].mtu == 1500
    assert read("interface swp1-2 link mtu 1500", "nv unset interface swp2-3 link mtu").ports[1].mtu == 9216


def test_a_fragment_has_no_management():
    device = read("qos roce")
    assert (device.management, [port.qos.lossless for port in device.ports]) == (None, [{3}])


def test_lines_not_understood_are_told_from_those_ignored():
    device = read("system timezone UTC", "interface swp1 link mtu big", "qos novel on", "interface swp9-1 type swp")
    assert (device.ignored, device.not_understood) == (1, (2, 3, 4))


@pytest.mark.parametrize(
    ("listed", "names"),
    [
        ("swp1-2,5,swp7s0-1,3", "swp1 swp2 swp5 swp7s0 swp7s1 swp7s3"),
        ("swp1-2s0-1", "swp1s0 swp1s1 swp2s0 swp2s1"),
        ("to-spine,swp4,6", "to-spine swp4 swp6"),
    ],
)
def test_lists_of_interfaces(listed, names):
    assert interface_names(listed) == tuple(names.split())


@pytest.mark.parametrize(
    ("address", "confined"), [("172.16.0.9", True), ("localhost", True), ("10.0.0.1", False), ("10.9.9.9", None)]
)
def test_an_api_is_confined_by_its_listening_address(address, confined):
    addresses = "interface eth0 ipv4 address 172.16.0.9/24", "interface lo ip address 10.0.0.1/32"
    assert read(*addresses, f"system api listening-address {address}").management.services[1].confined is confined


def test_only_an_account_with_sudo_loses_its_shell():
    remedy = remedies.RemoveShell(SYSTEM.read(COMMANDS, "leaf3").management.accounts[0])
    fixed = COMMANDS + "\n".join(SYSTEM.commands(SYSTEM.read(COMMANDS, "leaf3"), remedy))
    assert [account.shell for account in SYSTEM.read(fixed, "leaf3").management.accounts] == [False, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nv set qos roce\nnv set system aaa ldap secret 'hunter2\n", "x:2: a quote opens here"),
        ("nv set interface swp1-4000 link mtu 9000\n" * 99, "500,000"),
        ("- set:\n    system:\n      a: [hunter2\n      b: c", "x:4: this is not valid YAML"),
    ],
    ids=["quote", "ranges", "yaml"],
)
def test_bad_files_are_refused_without_quoting_them(text, message):
    with pytest.raises(InputError, match=message) as caught:
        SYSTEM.read(text, "x")
    assert "hunter2" not in str(caught.value)


def written(version, **backend):
    management = {"apis": ["gnmi", "rest"], "ntp": ["172.16.9.1"], "syslog": ["172.16.9.2"]}
    site = {"cumulus_version": version, "management": management | {"ssh_keys": ["ssh-ed25519 AAAA ops"]}}
    backend = {"switch": "tomahawk-5", "transport": "roce", "load_balancing": "adaptive"} | backend
    design = load(cluster(130, **backend), {"site": site, "tenants": {"blue": {"servers": "0-9"}}})
    return SYSTEM.write(intended_configs(design, fabric_of(design), "cumulus")[0], design.site)


COLLECTIONS = {"address", "gateway", "breakout", "listening-address", "action", "dest-port", "vni", "network"}
"""Keys whose last word names a member, and is no value."""


def as_tree(text):
    root = {}
    for words in (shlex.split(line)[2:] for line in text.splitlines() if line.startswith("nv set")):
        *path, key, value = words
        is_member = (
            (key in COLLECTIONS and words[0] != "nve")
            or value in ("up", "inbound")
            or (path[-1:] == ["ssh-server"] and key in ("port", "vrf"))
            or (key == "switch-priority" and path[1] != "mapping")
        )
        node = root
        for word in path:
            node = node.setdefault(word, {})
        if is_member:
            node.setdefault(key, {})[value] = {}
        else:
            node[key] = value
    return root


@pytest.mark.parametrize("minor", [13, 15])
def test_the_output_passes_the_schema_of_its_release(minor):
    pytest.importorskip("nvueschema")
    schema = import_module(f"nvueschema.models.v5_{minor}").NvueConfig
    for pfc in ({"priorities": [3, 4]}, {"scope": "port"}):
        tree = as_tree(written(f"5.{minor}", transport={"kind": "roce", "pfc": pfc}).text)
        assert {"interface", "qos", "vrf", "nve", "system"} <= tree.keys()
        schema.model_validate(tree, extra="forbid")


def test_what_an_older_release_lacks_is_said():
    assert "NVUE has the gNMI server only from Cumulus Linux 5.13 on." in written("5.12").cannot_express
    with pytest.raises(InputError, match=r"site\.cumulus_version: .* from 5\.4 on"):
        written("5.2")


@pytest.mark.parametrize(("pfc", "paused"), [({"scope": "port"}, True), (False, False)])
def test_designs_without_pfc_read_back_so(pfc, paused):
    device = SYSTEM.read(written("5.15", transport={"kind": "roce", "pfc": pfc}).text, "leaf0")
    assert {(port.qos.lossless, port.qos.global_pause) for port in device.ports} == {(frozenset(), paused)}
    assert (device.balancing, device.declares_roce, device.not_understood) == ("adaptive", True, ())
