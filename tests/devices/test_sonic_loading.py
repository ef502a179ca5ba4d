"""SONiC's exports and fixes suit the release, and the loader changes nothing unless the file fits the switch."""

import json
import os
import random
import subprocess
import sys

import pytest
from support import cluster
from support.gates import sonic as gate
from support.pasting import applied
from support.sonic_models import RELEASES, refused

import railwright

SMALL = {"switch": {"base": "generic", "ports": 4}, "transport": "roce"}
TENANTS = {"tenants": {"red": {"servers": "0-3"}}}


def exported(folder, design, **site):
    done = railwright.plan(design | {"site": site}).export("sonic", folder)
    return {path.stem: json.loads(path.read_text()) for path in done if path.suffix == ".json"}, done.findings


def hwsku(cages=4, split=1, **tables):
    """A running switch. Its lanes are not those that an export guesses."""
    width = 8 // split
    ports = {
        f"Ethernet{first}": {
            "index": str(first // 8 + 1),
            "lanes": ",".join(str(900 + first + lane) for lane in range(width)),
            "speed": "400000",
            "admin_status": "up",
        }
        for first in range(0, 8 * cages, width)
    }
    pools = {way: {"type": way, "mode": "dynamic", "size": "40000000"} for way in ("ingress", "egress")}
    metadata = {"hwsku": "Example-4", "platform": "x86_64-example-r0", "mac": "02:00:00:00:00:01"}
    return {"DEVICE_METADATA": {"localhost": metadata}, "PORT": ports, "BUFFER_POOL": pools} | tables


VARIANTS = {
    "default": (cluster(8, **SMALL), {}),
    "lossy": (cluster(8, **SMALL | {"transport": "uet"}), {}),
    "breakouts": (cluster(8, switch="tomahawk-5", transport="roce"), {"models": {"leaf": "Example-64"}}),
    "apis": (
        cluster(8, **SMALL),
        {"management": {"apis": ["gnmi", "netconf", "restconf"], "ntp": ["192.0.2.1"], "syslog": ["192.0.2.2"]}},
    ),
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("release", [None, *RELEASES])
def test_an_export_holds_only_what_its_release_takes(tmp_path, release, variant):
    design, site = VARIANTS[variant]
    configs, _ = exported(tmp_path, design, **site, **({"sonic_version": release} if release else {}))
    for tables in configs.values():
        assert refused(tables, release or RELEASES[0]) == set()


@pytest.mark.parametrize("release", RELEASES)
def test_a_merge_adds_only_what_its_release_takes(tmp_path, release):
    (tmp_path / "factory.json").write_text(json.dumps(hwsku(FEATURE={"telemetry": {"status": "enabled"}})))
    site = {"factory_configs": {"leaf": str(tmp_path / "factory.json")}, "sonic_version": int(release)}
    configs, _ = exported(tmp_path / "out", cluster(8, **SMALL), **site)
    assert refused(configs["leaf0"], release) == {"DEVICE_METADATA.platform"}  # The factory's own.


@pytest.mark.parametrize("release", RELEASES)
def test_passwords_are_refused_or_else_it_is_said(tmp_path, release):
    _, findings = exported(tmp_path, cluster(8, **SMALL), sonic_version=release)
    is_said = any("SSH still takes passwords" in each.message for each in findings)
    is_found = any(each.rule == "npss-9" for each in railwright.audit(tmp_path).findings)
    assert is_said == is_found == (release < "202511")


@pytest.mark.parametrize("release", RELEASES)
def test_tenants_and_rest_need_nothing_that_the_models_lack(tmp_path, release):
    site = {"sonic_version": release, "management": {"apis": ["rest"]}}
    configs, findings = exported(tmp_path, cluster(8, **SMALL) | TENANTS, **site)
    for name, tables in configs.items():
        assert refused(tables, release) == set()
        assert tables["DEVICE_METADATA"]["localhost"]["docker_routing_config_mode"] == "split-unified"
        assert not any(table.startswith("BGP_") for table in tables)
        assert tables["FEATURE"]["mgmt-framework"] == {"state": "disabled"}
        assert "\nno fpm use-next-hop-groups\nfpm address 127.0.0.1\n" in (tmp_path / f"{name}.conf").read_text()
    assert f"vrf Vrf_red\n vni {configs['leaf0']['VRF']['Vrf_red']['vni']}\n" in (tmp_path / "leaf0.conf").read_text()
    assert any("REST server stays off" in each.message for each in findings)


def test_without_tenants_a_switch_has_one_file(tmp_path):
    exported(tmp_path, cluster(8, **SMALL) | TENANTS)
    exported(tmp_path, cluster(8, **SMALL))
    assert not list(tmp_path.glob("*.conf"))


def test_sessions_carry_routes_on_releases_that_take_only_true_for_a_family(tmp_path):
    tables = exported(tmp_path, cluster(8, **SMALL), sonic_version="202405")[0]["leaf0"]
    assert not any("admin_status" in row for row in tables["BGP_NEIGHBOR_AF"].values())
    assert tables["BGP_GLOBALS"]["default"]["default_ipv4_unicast"] == "true"


def test_the_buffer_manager_is_kept_from_our_profiles(tmp_path):
    tables = exported(tmp_path, cluster(8, **SMALL))[0]["leaf0"]
    assert set(tables["CABLE_LENGTH"]["AZURE"].values()) == {"0m"}
    assert tables["CABLE_LENGTH"]["AZURE"].keys() == tables["PORT_QOS_MAP"].keys()


@pytest.mark.parametrize(("models", "severity"), [({"leaf": "A"}, "warning"), ({"leaf": "A", "spine": "B"}, "info")])
def test_a_file_without_a_hwsku_is_said_to_need_the_loader(tmp_path, models, severity):
    _, findings = exported(tmp_path, cluster(8, **SMALL), models=models)
    assert [each.severity for each in findings if "load.py" in each.fix] == [severity]


@pytest.mark.parametrize("seed", range(12))
def test_fixes_add_only_what_the_release_takes(tmp_path, seed):
    release = [*RELEASES, None][seed % 6]
    tables = json.loads(gate.varied(random.Random(seed)))
    tables["FEATURE"] = {name: {"state": "enabled"} for name in tables["FEATURE"]}
    tables["PORT_QOS_MAP"] = {"Ethernet0": {"pfc_enable": "3"}}
    tables |= {"BUFFER_PG": {"Ethernet0|3": {"profile": "small"}}, "BUFFER_PROFILE": {"small": {"xoff": "9"}}}
    tables.pop("SNMP_TRAP_CONFIG", None)
    if release:
        tables["VERSIONS"] = {"DATABASE": {"VERSION": f"version_{release}_01"}}
    (tmp_path / "leaf0.json").write_text(json.dumps(tables))
    findings = railwright.audit(tmp_path, design={"site": {"management": {"network": "172.16.0.0/16"}}}).findings
    live = [line for each in findings for line in each.commands if not line.startswith("#")]
    fixed = json.loads(applied("sonic", json.dumps(tables), live))
    added = refused(fixed, release or RELEASES[0]) - refused(tables, release or RELEASES[0])
    assert added == ({"REST_SERVER"} if release in RELEASES[:2] else set())
    assert fixed["CABLE_LENGTH"]["AZURE"] == {"Ethernet0": "0m"}


PROGRAMS = {
    "sonic-cfggen": 'cat "$HOME/running.json"',
    "sonic-db-cli": "echo 100000,200000",
    "vtysh": '! grep -q nonsense "$3"',
    "sudo": """case $1 in
        test) test ! -e "$HOME/no-certificates";;
        config) test ! -e "$HOME/busy" && cp "$4" "$HOME/loaded.json";;
        *) for word; do shift; set -- "$@" "$(echo "$word" | sed "s|^/etc/sonic|$HOME|")"; done; "$@";;
    esac""",
}
YANG = """
class SonicYangException(Exception): pass
class SonicYang:
    def __init__(self, folder): pass
    def loadYangModel(self): pass
    def loadData(self, configdbJson):
        self.tables = configdbJson
    def validate_data_tree(self):
        if "use_template_render_for_restore" in self.tables["DEVICE_METADATA"]["localhost"]:
            raise SonicYangException("no such leaf")
"""
NEAR = "172.16.9.9 50000 172.16.0.77 22"


def load(folder, running, site=None, connection=NEAR, options=(), design=None, edit=None):
    """On a switch whose programs are stand-ins. Gives what was said, and the config that was loaded."""
    exported(folder / "out", cluster(8, **SMALL) | (design or {}), **site or {})
    if edit:
        edit(folder / "out")
    (folder / "running.json").write_text(json.dumps(running))
    (folder / "sonic_yang.py").write_text(YANG)
    for name, script in PROGRAMS.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    env = dict.fromkeys(("HOME", "PYTHONPATH", "TMPDIR"), str(folder))
    env |= {"PATH": f"{folder}:{os.defpath}", "SSH_CONNECTION": connection}
    command = [sys.executable, "-S", "load.py", "leaf0.json", *options]
    done = subprocess.run(command, cwd=folder / "out", env=env, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    assert bool(done.returncode) == ("nothing was changed" in done.stderr or "put back" in done.stdout)
    loaded = folder / "loaded.json"
    return done.stdout + done.stderr, json.loads(loaded.read_text()) if loaded.exists() else None


def test_the_loader_takes_identity_and_lanes_from_the_switch(tmp_path):
    running = hwsku(cages=6)
    _, loaded = load(tmp_path, running)
    assert loaded["DEVICE_METADATA"]["localhost"].items() >= running["DEVICE_METADATA"]["localhost"].items()
    assert [row["lanes"] for row in loaded["PORT"].values()] == [row["lanes"] for row in running["PORT"].values()]
    assert [row["admin_status"] for row in loaded["PORT"].values()] == ["up"] * 4 + ["down"] * 2
    assert (loaded["PORT"]["Ethernet0"]["mtu"], loaded["PORT_QOS_MAP"]["Ethernet0"]["pfc_enable"]) == ("4200", "3")


def test_the_loader_can_just_check(tmp_path):
    assert load(tmp_path, hwsku(), options=["--check"]) == ("leaf0.json fits this switch.\n", None)


def frr_files(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.fixture
def frr(tmp_path):
    (tmp_path / "frr").mkdir()
    (tmp_path / "frr/bgpd.conf").write_text("old")
    return tmp_path / "frr"


def test_the_loader_installs_frrs_config_and_keeps_the_old(tmp_path, frr):
    _, loaded = load(tmp_path, hwsku(), design=TENANTS)
    assert "Vrf_red" in loaded["VRF"]
    assert (frr / "frr.conf").read_text() == (tmp_path / "out/leaf0.conf").read_text()
    assert [frr_files(each) for each in tmp_path.glob("frr.*")] == [{"bgpd.conf": "old"}]


@pytest.mark.parametrize(
    ("running", "edit", "said"),
    [
        (hwsku(), lambda out: (out / "leaf0.conf").unlink(), "leaf0.conf"),
        (hwsku(), lambda out: (out / "leaf1.conf").replace(out / "leaf0.conf"), "not that of leaf0"),
        (hwsku(), lambda out: (it := out / "leaf0.conf").write_text(it.read_text() + "nonsense"), "vtysh does not"),
        (hwsku(cages=3), None, "lacks 1 of its ports"),
        (hwsku(), lambda out: (out.parent / "busy").touch(), "put back"),
    ],
)
def test_the_loader_leaves_frr_as_it_was_unless_both_files_load(tmp_path, frr, running, edit, said):
    output, loaded = load(tmp_path, running, design=TENANTS, edit=edit)
    assert said in output
    assert (loaded, frr_files(frr)) == (None, {"bgpd.conf": "old"})


def with_ports(**fields):
    return hwsku(PORT={name: row | fields for name, row in hwsku()["PORT"].items()})


@pytest.mark.parametrize(
    ("running", "site", "connection", "said"),
    [
        (hwsku(cages=3), {}, "", "lacks 1 of its ports, such as Ethernet24"),
        (hwsku(), {"models": {"leaf": "Other"}}, "", "for the HwSKU Other, and this switch runs Example-4"),
        (with_ports(speed="100000"), {}, "", "Ethernet0 does not offer 400000"),
        (with_ports(index="1"), {}, "", "Ethernet8 is in another cage"),
        (hwsku(BUFFER_POOL={}), {}, "", "config qos reload"),
        (hwsku(BUFFER_POOL={"in": {"type": "ingress", "size": "9"}}), {}, "", "site.factory_configs"),
        (hwsku(DEVICE_METADATA={"localhost": {}}), {}, "", "has no hwsku"),
        ({}, {}, "", "could not be checked"),
        (hwsku(), {"sonic_version": "202605"}, "", "fails this release's YANG check"),
        (hwsku(), {}, "192.0.2.9 50000 172.16.0.77 22", "would not let in 192.0.2.9"),
        (hwsku(), {}, "172.16.9.9 50000 192.0.2.7 22", "from 192.0.2.7 to another network"),
        (hwsku(), {"sonic_version": "202511"}, NEAR, "holds no key"),
    ],
)
def test_the_loader_stops_before_it_changes_anything(tmp_path, running, site, connection, said):
    output, loaded = load(tmp_path, running, site, connection)
    assert said in output
    assert loaded is None


def test_the_loader_asks_for_the_certificates(tmp_path):
    (tmp_path / "no-certificates").touch()
    output, loaded = load(tmp_path, hwsku())
    assert ("switch.key, which is not there" in output, loaded) == (True, None)
