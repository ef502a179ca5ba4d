"""A fix, pasted as printed, cuts off no operator and no API in use: alone, or with the others in either order."""

import copy
import random
import re
from functools import cache
from ipaddress import IPv4Address

import pytest
from support import cluster
from support.gates import KEY, cumulus, eos, junos, nxos, sonic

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
