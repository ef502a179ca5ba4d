"""The management planes of EOS and NX-OS: whom their lists let in, what SNMP sends, and which lines are known."""

from ipaddress import IPv4Network

import pytest
from support.pasting import applied

import railwright
from railwright.devices import remedies
from railwright.devices.systems import SYSTEMS

HEADS = {
    "eos": "! device: leaf0 (DCS-7060X6-64PE, EOS-4.32.1F)\nhostname leaf0\n",
    "nxos": "!Command: show running-config\nversion 10.4(3) Bios:version 05.47\nhostname leaf0\n",
}
GNMI = "management api gnmi\n   transport grpc own\n      port {}\n"
BOUND = {"eos": "management ssh\n   ip access-group A in\n", "nxos": "line vty\n  access-class A in\n"}


def read(nos, text):
    return SYSTEMS[nos].read(HEADS[nos] + text, "leaf0")


def service(nos, text, kind):
    return next(each for each in read(nos, text).management.services if each.kind == kind)


def findings(tmp_path, nos, text, rule):
    (tmp_path / "leaf0").write_text(HEADS[nos] + text)
    return [each for each in railwright.audit(tmp_path).findings if each.rule == rule]


@pytest.mark.parametrize(
    ("port", "blocked"), [(6030, False), (49999, True), (50000, False), (50100, False), (50101, True), (6020, True)]
)
def test_the_factorys_control_plane_list_drops_other_ports(port, blocked):
    assert service("eos", GNMI.format(port), "gnmi").blocked == blocked


@pytest.mark.parametrize(
    "entries", ["", "10 permit tcp any any eq ssh", "1 permit tcp any any eq ssh\n   2 deny ip any any"]
)
def test_a_blocked_api_is_reported_and_opened(tmp_path, entries):
    guard = f"ip access-list A\n   {entries}\nsystem control-plane\n   ip access-group A in\n" if entries else ""
    text = guard + GNMI.format(50123)
    (finding,) = findings(tmp_path, "eos", text, "management-blocked")
    assert "permit tcp any any eq 50123" in finding.fix
    if "deny" in entries:
        assert finding.commands[1] == "   resequence 10 10"
    else:
        fixed = read("eos", applied("eos", text, finding.commands))
        assert not fixed.not_understood
        assert not any(each.blocked for each in fixed.management.services)


@pytest.mark.parametrize("nos", HEADS)
@pytest.mark.parametrize(
    ("entries", "confined", "allowed"),
    [
        (["10 permit ip 10.0.0.0/8 any", "20 deny ip any any"], True, ["10.0.0.0/8"]),
        (["10 permit ip 10.0.0.0/8 any", "20 deny ip any any", "5 permit ip any any"], False, []),
        (["10 deny ip 10.128.0.0/9 any", "20 permit ip 10.0.0.0/8 any"], True, ["10.0.0.0/9"]),
        (["10 deny tcp any any eq 22", "20 permit ip any any"], True, []),
        (["10 deny tcp any any eq 23", "20 permit ip any any"], False, []),
    ],
)
def test_the_first_entry_that_matches_decides(nos, entries, confined, allowed):
    ssh = service(nos, "ip access-list A\n" + "".join(f"   {entry}\n" for entry in entries) + BOUND[nos], "ssh")
    assert (ssh.confined, ssh.allowed) == (confined, tuple(map(IPv4Network, allowed)))
    assert ssh.blocked == (confined and not allowed)


def test_a_connection_must_pass_the_control_plane_and_the_service():
    lists = "ip access-list standard A\n   permit 10.0.0.0/8\nip access-list B\n   permit ip 10.1.0.0/16 any\n"
    text = f"{lists}{BOUND['eos']}system control-plane\n   ip access-group B in\n"
    assert service("eos", text, "ssh").allowed == (IPv4Network("10.1.0.0/16"),)


@pytest.mark.parametrize(
    ("nos", "target", "is_clear"),
    [
        ("nxos", "traps version 2c hunter2", True),
        ("nxos", "informs version 2c hunter2 udp-port 2162", True),
        ("nxos", "hunter2", True),
        ("nxos", "traps version 3 auth hunter2", True),
        ("nxos", "traps version 3 priv hunter2", False),
        ("nxos", "use-vrf management", False),
        ("eos", "vrf MGMT version 1 hunter2", True),
        ("eos", "informs version 2c hunter2", True),
        ("eos", "vrf MGMT version 3 priv hunter2", False),
    ],
)
def test_notifications_in_the_clear_are_stopped_without_their_community(tmp_path, nos, target, is_clear):
    text = f"snmp-server host 192.0.2.9 {target}\n"
    assert not read(nos, text).not_understood
    fixes = [each.fix for each in findings(tmp_path, nos, text, "npss-4")]
    hidden = target.replace("hunter2", "<user>" if "version 3" in target else "<community>")
    assert fixes == ([f"no snmp-server host 192.0.2.9 {hidden}"] if is_clear else [])


@pytest.mark.parametrize(
    ("nos", "line"),
    [
        *(
            (nos, f"{word} made-up 1")
            for nos in HEADS
            for word in ("aaa", "snmp-server", "tacacs-server", "username a")
        ),
        *(("eos", f"management {mode}\n   made-up 1") for mode in ("ssh", "security", "console", "api gnmi")),
        *(("nxos", f"{word} made-up 1") for word in ("ssh", "grpc", "nxapi", "crypto", "copp")),
        ("eos", "system control-plane\n   made-up 1"),
        ("eos", "aaa authentication login default none"),
        ("eos", "management ssh\n   authentication empty-passwords permit"),
        ("eos", "daemon own\n   exec /mnt/flash/server"),
        ("nxos", "aaa authentication login default group A none"),
        ("nxos", "line vty\n  made-up 1"),
        ("nxos", "control-plane\n  service-policy input OWN"),
    ],
)
def test_a_line_that_may_bear_on_access_is_not_passed_over(nos, line):
    assert read(nos, f"{line}\n").not_understood == ((HEADS[nos] + line).count("\n") + 1,)


JUNOS_CLASS = "set system login class noc"
EOS_ROLE = "aaa authorization commands all default local\nusername ann role noc secret x\nrole noc\n"


@pytest.mark.parametrize(
    ("nos", "text", "fix"),
    [
        ("junos", f"{JUNOS_CLASS} permissions [ view shell ]", [f'{JUNOS_CLASS} deny-commands "start shell"']),
        (
            "junos",
            f'{JUNOS_CLASS} permissions all\n{JUNOS_CLASS} deny-commands-regexps "request system"',
            [f'{JUNOS_CLASS} deny-commands-regexps "start shell"'],
        ),
        ("junos", f'{JUNOS_CLASS} permissions all\n{JUNOS_CLASS} deny-commands "request system"', []),
        (
            "junos",
            f"{JUNOS_CLASS} permissions view\nset system login user ann shell sh",
            ["delete system login user ann shell"],
        ),
        (
            "eos",
            f"{EOS_ROLE}   10 permit mode exec command bash\n   20 permit mode exec command show .*",
            ["role noc", r"   1 deny mode exec command bash|python-shell|\||>|>>", "   exit"],
        ),
        ("eos", "username ann privilege 1 role network-operator shell /bin/bash secret x", []),
    ],
)
def test_taking_a_shell_away_gives_no_right(nos, text, fix):
    system = SYSTEMS[nos]
    device = system.read(f"{text}\nset system login user ann class noc\n" if nos == "junos" else f"{text}\n", "leaf0")
    (account,) = device.management.accounts
    lines = system.commands(device, remedies.RemoveShell(account))
    assert account.shell
    assert lines
    assert [line for line in lines if not line.startswith(system.comment)] == fix


@pytest.mark.parametrize(
    ("nos", "text"),
    [
        ("junos", "set system login class no-shell permissions view\nset system login user ann class super-user\n"),
        ("eos", "role no-shell\n   10 permit mode exec command show .*\nusername ann role network-admin secret x\n"),
    ],
)
def test_a_role_of_the_sites_own_is_not_widened_for_its_name(nos, text):
    device = SYSTEMS[nos].read(text, "leaf0")
    lines = SYSTEMS[nos].commands(device, remedies.RemoveShell(device.management.accounts[0]))
    assert {word for line in lines for word in line.split() if word.startswith("no-shell")} == {"no-shell-2"}
