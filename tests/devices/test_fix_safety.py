"""A fix, pasted as printed, cuts off no operator and no API in use: alone, or with the others in either order."""

import copy
import random
import re
from functools import cache
from ipaddress import IPv4Address

import pytest
from support import cluster
from support.gates import KEY, cumulus, eos, junos, nxos, sonic
from support.pasting import applied

import railwright
from railwright.design.design import load
from railwright.devices.intended import intended_configs
from railwright.devices.systems import SYSTEMS
from railwright.run.workload import fabric_of

GATES = {"eos": eos, "nxos": nxos, "junos": junos, "cumulus": cumulus, "sonic": sonic}
APIS = ["gnmi", "netconf", "rest", "restconf"]
NEAR, FAR, OFFICE, STRANGER = map(IPv4Address, ["172.16.0.9", "172.16.200.9", "198.51.100.9", "203.0.113.9"])
SITE = {"network": "172.16.0.0/16", "sources": ["198.51.100.0/24"]}
CLUSTER = cluster(8, switch={"base": "spectrum-4", "ports": 4}, transport="roce")
SEEDS = [*range(30), 88, 97, 119, 182, 183]
"""The later ones draw rare cases: lists on data ports, and several fixes that add rules to one list."""


@cache
def exported(nos):
    design = load(CLUSTER, {"site": {"management": SITE | {"apis": APIS, "ssh_keys": [f"ssh-ed25519 {KEY}"]}}})
    return SYSTEMS[nos].write(intended_configs(design, fabric_of(design), nos)[0], design.site).text


def policy_of(rng):
    """No design, a site block alone, or a whole design, which may leave the management network at its default."""
    plane = rng.choice([{}, SITE, SITE, {"network": SITE["network"]}])
    if rng.random() < 0.6:
        plane = plane | {"apis": rng.sample(APIS, rng.randint(0, 4))}
    if rng.random() < 0.2:
        plane = plane | {"gnmi_port": 57400, "rest_port": 8443}
    return (CLUSTER if rng.random() < 0.35 else {}) | {"site": {"management": plane}}


def operators_of(policy, text):
    """The site says where they are, if the switch is on its network. Otherwise they may be anywhere."""
    plane = policy["site"]["management"]
    if ("network" in plane or "cluster" in policy) and re.search(r"172\.16\.0\.[2-8]/", text):
        return [NEAR, FAR, OFFICE] if "sources" in plane else [NEAR, FAR]
    return [NEAR, FAR, OFFICE, STRANGER]


def ways_in(switch, policy, operators):
    used = policy["site"]["management"].get("apis", ["gnmi"] if "cluster" in policy else APIS)
    found = ((str(source), way) for source in operators for way in switch.ways_in(source))
    return {(source, way) for source, way in found if way not in APIS or way in used}


def check(tmp_path, nos, text, policy):
    (tmp_path / "leaf0").write_text(text)
    findings = railwright.audit(tmp_path / "leaf0", design=policy, simulate=False).findings
    assert not any("hunter2" in each.fix + each.message for each in findings)
    fixes = [each for each in findings if each.commands]
    switch, operators = GATES[nos].Switch(text), operators_of(policy, text)
    before = ways_in(switch, policy, operators)
    for pasted in [*([each] for each in fixes), fixes, fixes[::-1]]:
        changed = copy.deepcopy(switch)
        for done, finding in enumerate(pasted, 1):
            for line in changed.paste(finding.commands):
                lost = before - ways_in(changed, policy, operators)
                so_far = "\n".join(f"[{each.rule}]\n{each.fix}" for each in pasted[:done])
                assert not lost, f"{text}\n{policy['site']}\n{so_far}\nLost at `{line}`: {sorted(lost)}"
    return before


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("nos", GATES)
def test_fixes_of_a_site_config_cut_nobody_off(tmp_path, nos, seed):
    rng = random.Random(seed)
    check(tmp_path, nos, GATES[nos].varied(rng), policy_of(rng))


def subject(finding):
    """Its rule and its service or account, whatever the port. For a difference, also what the design has."""
    name = re.split(" (?:on port|listens|is|has|can|takes|answers|lets) ", finding.message)[0]
    return finding.rule, name + finding.message.partition("In the design")[2]


def is_live(line):
    return not line.startswith(("#", "!"))


def check_in_order(tmp_path, nos, text, policy):
    def audited(text):
        (tmp_path / "leaf0").write_text(text)
        findings = railwright.audit(tmp_path / "leaf0", design=policy, simulate=False).findings
        return [each for each in findings if each.rule != "npss-10" or each.topic == "management"]

    def pasted(findings):
        switch = GATES[nos].Switch(text)
        for finding in findings:
            list(switch.paste(finding.commands))
        return switch

    fixes = audited(text)
    story = "\n".join([text, str(policy["site"]), *(f"[{each.rule}] {each.message}\n{each.fix}" for each in fixes)])
    confining = [each for each in fixes if each.rule == "npss-7" and "by hand" not in each.fix]
    shut_out = pasted([]).ways_in(STRANGER) - pasted(confining).ways_in(STRANGER)
    assert not shut_out & pasted(fixes).ways_in(STRANGER), story

    if "cluster" in policy:  # A design keeps SSH on port 22, so moving it is a difference.
        fixes = [each for each in fixes if subject(each) != ("npss-2", "SSH")]
    script = [line.replace("<community>", "hunter2") for each in fixes for line in each.commands if is_live(line)]
    if any("resequence" in line for line in script):
        return  # No running config shows that command, and only the gates can carry it out.
    unfinished = {subject(each) for each in fixes if not (each.commands and all(map(is_live, each.commands)))}
    promised = set(map(subject, fixes)) - unfinished
    left = [each.message for each in audited(applied(nos, text, script)) if subject(each) in promised]
    assert not left, f"{story}\nLeft: {left}"


@pytest.mark.parametrize("seed", [*range(12), 1148])
@pytest.mark.parametrize("nos", GATES)
def test_no_fix_undoes_another_when_all_are_pasted_in_order(tmp_path, nos, seed):
    rng = random.Random(seed)
    check_in_order(tmp_path, nos, GATES[nos].varied(rng), policy_of(rng))


@pytest.mark.parametrize(("waivers", "is_let_in"), [([], False), ([{"rule": "npss-7", "reason": "In-band."}], True)])
def test_a_move_confines_the_new_port_unless_that_is_waived(tmp_path, waivers, is_let_in):
    text = "nv set system hostname leaf0\nnv set interface eth0 ip address 172.16.0.5/16\n"
    (tmp_path / "leaf0").write_text(text)
    site = {"management": {"network": SITE["network"]}, "audit": {"waivers": waivers}}
    findings = railwright.audit(tmp_path / "leaf0", design={"site": site}).findings
    switch = cumulus.Switch(text)
    list(switch.paste(next(each.commands for each in findings if subject(each) == ("npss-2", "SSH"))))
    assert ("login cumulus" in switch.ways_in(NEAR), "login cumulus" in switch.ways_in(STRANGER)) == (True, is_let_in)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("nos", GATES)
def test_fixes_of_an_export_under_another_policy_cut_nobody_off(tmp_path, nos, seed):
    assert check(tmp_path, nos, exported(nos), policy_of(random.Random(seed)))


@pytest.mark.parametrize("nos", GATES)
def test_an_export_lets_the_sites_sources_in_and_no_others(nos):
    switch = GATES[nos].Switch(exported(nos))
    for source in (NEAR, FAR, OFFICE):
        assert {"gnmi", "configure admin" if nos == "sonic" else "configure netops"} <= switch.ways_in(source)
    # NX-OS cannot keep NETCONF from the data ports.
    assert switch.ways_in(STRANGER) <= ({"netconf"} if nos == "nxos" else set())
