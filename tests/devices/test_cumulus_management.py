"""Who may reach a Cumulus switch, and the fixes that change it."""

import subprocess
from ipaddress import IPv4Network

import pytest
from support import cluster
from support.pasting import applied

from railwright.design.design import load
from railwright.devices import remedies
from railwright.devices.filters import ANYWHERE
from railwright.devices.intended import intended_configs
from railwright.devices.model import TRAPS
from railwright.devices.systems.cumulus import SYSTEM
from railwright.run.workload import fabric_of

OPERATORS, OFFICE = IPv4Network("172.16.0.0/24"), IPv4Network("198.51.100.0/24")
FACTORY = "system control-plane acl acl-default-whitelist inbound"


def text_of(*lines):
    return "".join(f"nv set {line}\n" for line in ("interface eth0 ip address 172.16.0.2/24", *lines))


def ssh_of(text):
    return SYSTEM.read(text, "x").management.services[0]


def guard(name, *rules):
    for number, action, source in rules:
        yield f"acl {name} rule {number} action {action}"
        if source:
            yield f"acl {name} rule {number} match ip source-ip {source}"
    yield f"system control-plane acl {name} inbound"


TIGHT = list(guard("mgmt", (10, "permit", OPERATORS), (20, "deny", None)))
WIDE = {
    "an earlier rule": [*TIGHT, "acl mgmt rule 9 action permit"],
    "an earlier list": [*guard("zz", (10, "permit", None)), *TIGHT],
    "an earlier name": [*TIGHT, *guard("allow", (10, "permit", None))],
    "no room in front": list(guard("all", (1, "permit", None))),
    "no deny": list(guard("mgmt", (10, "permit", OPERATORS))),
    "the whitelist alone": [FACTORY],
    "one port's list": [*TIGHT[:-1], "interface swp1 acl mgmt inbound", "interface swp2 type swp"],
}


@pytest.mark.parametrize("later", [[], ["acl mgmt rule 100 action permit"], list(guard("zz", (1, "permit", None)))])
def test_a_permit_behind_the_deny_lets_nobody_in(later):
    ssh = ssh_of(text_of(FACTORY, *TIGHT, *later))
    assert (ssh.confined, ssh.allowed, ssh.blocked) == (True, (OPERATORS,), False)


@pytest.mark.parametrize("name", WIDE)
def test_a_way_round_the_deny_is_seen_and_the_fix_closes_it(name):
    text = text_of(*WIDE[name])
    assert not ssh_of(text).confined
    fix = SYSTEM.commands(SYSTEM.read(text, "x"), remedies.ConfineService(ssh_of(text), (OPERATORS, OFFICE)))
    fixed = ssh_of(applied("cumulus", text, [line for line in fix if "vrf" not in line]))
    assert (fixed.confined, set(fixed.allowed)) == (True, {OPERATORS, OFFICE})


def test_a_management_vrf_does_not_excuse_a_list_that_lets_all_in():
    assert ssh_of(text_of("system ssh-server vrf mgmt", *WIDE["an earlier list"])).allowed == (ANYWHERE,)


@pytest.mark.parametrize("lists", [[], TIGHT, [*TIGHT, "acl mgmt rule 10 match ip tcp dest-port ssh"]])
def test_a_port_is_opened_for_those_who_reached_the_old_one(lists):
    text = text_of(FACTORY, *lists)
    before = ssh_of(text)
    after = ssh_of(
        applied("cumulus", text, SYSTEM.commands(SYSTEM.read(text, "x"), remedies.MoveService(before, 2222)))
    )
    assert (after.port, after.blocked, after.allowed) == (2222, False, before.allowed)


@pytest.mark.parametrize("lists", [[FACTORY], list(guard("none", (10, "deny", None)))])
def test_a_blocked_port_is_opened(lists):
    text = text_of("system ssh-server port 2222", *lists)
    assert ssh_of(text).blocked
    fix = SYSTEM.commands(SYSTEM.read(text, "x"), remedies.MoveService(ssh_of(text), 2222))
    assert not ssh_of(applied("cumulus", text, fix)).blocked


@pytest.mark.parametrize("section", ["system", "service"])
@pytest.mark.parametrize(
    ("target", "is_clear"),
    [
        ("192.0.2.9 community-password hunter2 version 2c", True),
        ("2001:db8::9 vrf mgmt community-password hunter2 version 1", True),
        ("192.0.2.8 username plain auth-sha hunter2 engine-id 0x80", True),
        ("192.0.2.9 username nms auth-sha hunter2 encrypt-aes hunter2 engine-id 0x80", False),
    ],
)
def test_traps_in_the_clear_are_found_and_removed(section, target, is_clear):
    private = "192.0.2.8 username nms auth-sha hunter2 encrypt-aes hunter2 engine-id 0x80"
    text = text_of(*(f"{section} snmp-server trap-destination {each}" for each in (private, target)))
    device = SYSTEM.read(text, "x")
    traps = [each for each in device.management.services if each.name == TRAPS]
    assert [(each.encrypted, each.line) for each in traps] == ([(False, 3)] if is_clear else [])
    for each in traps:
        fix = SYSTEM.commands(device, remedies.StopService(each))
        assert "hunter2" not in repr((fix, each.names))
        fixed = applied("cumulus", text, fix)
        assert len(SYSTEM.read(fixed, "x").management.services) == 1
        assert any("username nms" in line.text for line in SYSTEM.lines(fixed, "x"))


def written(server="bare", **backend):
    design = load(cluster(8, server, **{"switch": {"base": "spectrum-4", "ports": 4}, "transport": "roce"} | backend))
    return SYSTEM.write(intended_configs(design, fabric_of(design), "cumulus")[0], design.site)


@pytest.mark.parametrize("shell", ["bash", "sh"])
def test_a_script_that_fails_half_way_leaves_nothing_pending(shell):
    def calls(failing):
        stub = f'nv() {{ echo "$*"; test "$2" != {failing}; }}\n'
        return subprocess.run([shell, "-c", stub + written().text], capture_output=True, text=True, check=False)

    whole, broken = calls("nothing"), calls("qos")
    assert (whole.returncode, "detach" in whole.stdout) == (0, False)
    assert broken.returncode == 1
    assert broken.stdout.splitlines()[-2:] == ["set qos roce enable on", "config detach"]


@pytest.mark.parametrize(("speed", "is_written"), [("400G", True), ("800G", False)])
def test_adaptive_routing_is_written_only_at_speeds_that_have_it(speed, is_written):
    server = {"base": "bare", "nic": {"base": "connectx-7", "speed": speed, "ethernet_link": speed}}
    found = written(server, load_balancing="adaptive", link={"speed": speed}, switch={"base": "spectrum-4", "ports": 8})
    assert ("adaptive-routing" in found.text) == is_written
    assert any("only at 200G and 400G" in sentence for sentence in found.cannot_express) != is_written
