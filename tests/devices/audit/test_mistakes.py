"""One mistake in one exported config: the rule that it raises, at which line, and that the fix fixes it."""

import re
from functools import cache

import pytest
from support import cluster
from support.pasting import applied

import railwright
from railwright.devices.intended import intended_configs
from railwright.devices.systems import SYSTEMS
from railwright.run.workload import fabric_of

ALL = "pfc-all-priorities pfc-mismatch"
LATE = r"minimum-threshold \d+ \w+ maximum-threshold \d+ \w+", "minimum-threshold 90 mbytes maximum-threshold 99 mbytes"
END = r"\Z"
# The system, the rules raised beside drift, what is replaced by what, and part of the first rule's line.
MISTAKES = [
    ("sonic", f"{ALL} pfc-watchdog-missing", '"pfc_enable": "3"', '"pfc_enable": "0,1,2,3,4,5,6,7"', "pfc_enable"),
    ("sonic", "pfc-watchdog-missing", '"action": "drop"', '"action": "alert"', "pfc_enable"),
    ("sonic", "ecn-missing", "ecn_all", "ecn_none", "|3"),
    ("sonic", "ecn-after-pfc", r'(green_m.._threshold": )"\d+"', r'\1"90000000"', "90000000"),
    ("sonic", "dscp-mismatch", '"26": "3"', '"26": "0"', '"26"'),
    ("sonic", "mtu-mismatch", '"mtu": "4200"', '"mtu": "1500"', "1500"),
    ("sonic", "headroom-short", r'"xoff": "\d+"', '"xoff": "2000"', "xoff"),
    ("sonic", "npss-4", r'(?s)"certs": \{.*?\},', "", "gnmi"),
    ("sonic", "npss-9", '("password_authentication": )"false"', r'\1"true"', "password_authentication"),
    ("sonic", "host-unreachable", '"up", "speed"', '"down", "speed"', "down"),
    ("cumulus", "host-unreachable", END, "nv set interface swp1 link state down", "down"),
    ("eos", "host-unreachable", END, "interface Ethernet1/1\n   shutdown", "shutdown"),
    ("nxos", "host-unreachable", END, "interface Ethernet1/1\n  shutdown", "shutdown"),
    ("junos", "host-unreachable", END, "set interfaces et-0/0/0 disable", "disable"),
    ("cumulus", ALL, r"(pfc \S+ switch-priority) 3", r"\1 0-7", "0-7"),
    ("cumulus", "global-pause", END, "nv set qos link-pause default-global rx enable", "link-pause"),
    ("cumulus", "ecn-missing", "3 ecn enable", "3 ecn disable", "3 ecn disable"),
    ("cumulus", "ecn-after-pfc", r"(m..-threshold) \d+", r"\1 90000000", "min-threshold"),
    ("cumulus", "dscp-mismatch", "dscp 26 switch-priority 3", "dscp 26 switch-priority 0", "dscp 26"),
    ("cumulus", "npss-1 npss-2 npss-6 npss-7 npss-8", "api state disabled", "api state enabled", "api state"),
    ("eos", "pfc-mismatch", "priority 3 no-drop", "priority 4 no-drop", "priority 4"),
    ("eos", "global-pause", END, "interface Ethernet1/1\n   flowcontrol send on", "flowcontrol"),
    ("eos", "ecn-missing", ".*random-detect.*\n", "", "tx-queue 3"),
    ("eos", "ecn-after-pfc", *LATE, "random-detect"),
    ("eos", "dscp-mismatch", "26 to traffic-class 3", "26 to traffic-class 2", "dscp 26"),
    ("eos", "headroom-short", r"headroom bytes \d+", "headroom bytes 2000", "headroom"),
    ("eos", "npss-4 npss-7", END, "management telnet\n   no shutdown", "telnet"),
    ("eos", "npss-2", "port 50123", "port 6030", "6030"),
    ("nxos", ALL, "pfc-cos 3", "pfc-cos 0-7", "pfc-cos"),
    ("nxos", "pfc-mismatch", "pfc-cos 3", "pfc-cos 4", "pfc-cos 4"),
    ("nxos", "pfc-watchdog-missing", ".*watch-dog.*\n", "", "pfc-cos"),
    ("nxos", "ecn-missing", " ecn\n", "\n", "random-detect"),
    ("nxos", "ecn-after-pfc", *LATE, "random-detect"),
    ("nxos", "npss-6 npss-8", "grpc c.*\n", "", "grpc"),
    ("junos", "pfc-mismatch", "pfc-priority 3", "pfc-priority 4", "011010 pfc"),
    ("junos", "ecn-missing", ".*explicit-congestion.*\n", "", "schedulers ROCE-PRIORITY-3"),
    ("junos", "dscp-mismatch", "code-points 011010", "code-points 011000", "011000"),
    ("junos", "mtu-mismatch", "mtu 4214", "mtu 1514", "mtu 1514"),
    ("junos", "npss-4 npss-1 npss-2 npss-7 npss-8", END, "set system services rest http", "rest http"),
    ("junos", "npss-7", ".*filter input.*\n", "", "services"),
]


@cache
def design():
    backend = {"switch": {"base": "generic", "ports": 4}, "transport": "roce", "load_balancing": "ecmp"}
    return railwright.load(
        cluster(4, topology={"kind": "clos", "tiers": 2}, **backend),
        set=["site.management.apis=[gnmi]", "site.sonic_version='202511'"],
    )


@cache
def exported(nos):
    configs = intended_configs(design(), fabric_of(design()), nos)
    return {each.hostname: SYSTEMS[nos].write(each, design().site).text for each in configs}


def findings(folder, texts):
    """But for those that any export has: SSH's port, and the account that Cumulus comes with; and changed lines."""
    for name, text in texts.items():
        (folder / name).write_text(text, newline="")
    found = railwright.audit(folder, design=design(), simulate=False).findings
    found = [each for each in found if each.rule != "line-changed"]
    return [each for each in found if each.severity != "info" and "account cumulus" not in each.message]


@pytest.mark.parametrize(("nos", "rules", "old", "new", "at"), MISTAKES)
def test_a_mistake_is_found_and_all_its_fixes_together_fix_it(tmp_path, nos, rules, old, new, at):
    text = re.sub(old, new, exported(nos)["leaf1"])
    found = findings(tmp_path, exported(nos) | {"leaf1": text})
    assert {(each.device, each.rule) for each in found} == {("leaf1", rule) for rule in [*rules.split(), "npss-10"]}
    first = next(each for each in found if each.rule == rules.split()[0])
    assert at in text.split("\n")[first.line - 1]

    # Drift's fixes restore the export, and follow the others.
    for rule_is_drift in (False, True):
        commands = [line for each in found if (each.rule == "npss-10") == rule_is_drift for line in each.commands]
        text = applied(nos, text, commands)
        found = findings(tmp_path, {"leaf1": text})
        assert {each.rule for each in found} <= {"npss-10"}
    assert not found


@pytest.mark.parametrize("nos", [nos for nos, system in SYSTEMS.items() if not system.only_routes])
def test_ssh_stays_as_closed_on_the_port_that_it_is_told_to_move_to(tmp_path, nos):
    (tmp_path / "leaf1").write_text(exported(nos)["leaf1"])
    (move,) = (each for each in railwright.audit(tmp_path).findings if "SSH listens on its default" in each.message)
    texts = exported(nos)["leaf1"], applied(nos, exported(nos)["leaf1"], move.commands)
    before, after = (SYSTEMS[nos].read(text, "leaf1").management.services[0] for text in texts)
    assert (before.port, after.port) == (22, 50020)
    assert (after.confined, after.allowed) == (True, (design().site.management.network,))


def test_a_list_on_what_leaves_a_cumulus_switch_confines_nothing():
    text = exported("cumulus")["leaf1"]
    inward, outward = (SYSTEMS["cumulus"].read(each, "leaf1") for each in (text, text.replace("inbound", "outbound")))
    assert [len(each.management.services[0].allowed) for each in (inward, outward)] == [1, 0]


def test_the_design_decides_which_switches_are_odd(tmp_path):
    """Though most have the same mistake."""
    texts = {name: text.replace("3 no-drop", "4 no-drop") for name, text in exported("eos").items() if name != "leaf0"}
    found = findings(tmp_path, exported("eos") | texts)
    assert {each.device for each in found} == texts.keys()
    assert {each.rule for each in found} == {"pfc-mismatch", "npss-10"}


def test_a_service_that_should_be_off_gets_no_other_advice(tmp_path):
    text = exported("junos")["leaf1"] + "set system services rest http\n"
    assert {each.fix for each in findings(tmp_path, {"leaf1": text})} == {"delete system services rest http"}


@pytest.mark.parametrize(
    ("nos", "prompt", "command"),
    [
        ("sonic", "admin@leaf1:~$ ", "show runningconfiguration all"),
        ("sonic", "admin@leaf1:~$ ", "cat /etc/sonic/config_db.json"),
        ("cumulus", "cumulus@leaf1:mgmt:~$ ", "nv config show -o commands"),
        ("eos", "leaf1#", "sh run"),
        ("nxos", "leaf1# ", "show running-config"),
        ("junos", "ops@leaf1> ", "show configuration | display set"),
    ],
)
def test_a_terminal_s_log_reads_as_the_config_in_it(tmp_path, nos, prompt, command):
    config = re.sub(r"\b42(00|14)\b", r"15\1", exported(nos)["leaf1"])
    other = f"{prompt}show interfaces\nEthernet1 isn't up {{\ninterface counters\n"
    log = f"{other}{prompt}{command}\n{config}{other}{prompt}"
    plain = findings(tmp_path, {"leaf1": config})
    assert plain
    for end in ("\r\n", "\r"):
        logged = findings(tmp_path, {"leaf1": log.replace("\n", end)})
        assert [(each.message, each.line) for each in logged] == [(each.message, each.line + 4) for each in plain]
    assert railwright.audit(tmp_path).devices[0].lines_not_understood == 0
