"""A SONiC switch in split mode is one device with two files."""

import json
import shutil

import pytest
from support import cluster

import railwright

DESIGN = cluster(8, switch={"base": "generic", "ports": 4}, transport="roce") | {
    "tenants": {"red": {"servers": "0-3"}, "blue": {"servers": "4-7"}},
    "site": {"sonic_version": "202511"},
}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("split")
    railwright.plan(DESIGN).export("sonic", folder)
    return folder


@pytest.fixture
def folder(exported, tmp_path):
    return shutil.copytree(exported, tmp_path / "configs")


def edit(path, old, new):
    """Gives the number of the line on which the new text ends."""
    before, found, after = path.read_text().partition(old)
    assert found
    path.write_text(before + new + after)
    return (before + new.rstrip("\n")).count("\n") + 1


def add_tables(path, **tables):
    path.write_text(json.dumps(json.loads(path.read_text()) | tables, indent=1))


def faults(*paths, **options):
    findings = railwright.audit(*paths, **options).findings
    return [(each.rule, each.file.rpartition("/")[2], each.line) for each in findings if each.severity != "info"]


def test_an_export_is_clean_and_has_one_device_for_each_switch(exported):
    assert faults(exported) == faults(exported, design=DESIGN) == faults(exported, baseline=exported) == []
    devices = railwright.audit(exported).devices
    assert [each.routing_file for each in devices] == [each.file.replace(".json", ".conf") for each in devices]


@pytest.mark.parametrize(
    ("tables", "frr", "hostname", "is_joined"),
    [
        ("db/a.json", "frr/b.conf", "leaf0", True),
        ("a.json", "a.conf", "stale", True),
        ("db/a.json", "frr/a.conf", "sonic", True),
        ("a/config_db.json", "a/frr.conf", "sonic", True),
        ("a/config_db.json", "a/frr.conf", "router7", False),
        ("a/config_db.json", "a/bgpd.conf", "leaf0", False),
        ("db/a.json", "frr/b.conf", "sonic", False),
    ],
)
def test_files_are_paired_by_host_name_or_stem_or_folder(folder, tables, frr, hostname, is_joined):
    edit(folder / "leaf0.conf", "hostname leaf0", f"hostname {hostname}")
    for old, new in (("leaf0.json", tables), ("leaf0.conf", frr)):
        (folder / new).parent.mkdir(exist_ok=True)
        (folder / old).rename(folder / new)
    rules = {rule for rule, _, _ in faults(folder)}
    assert not rules if is_joined else "reachability-unknown" in rules


@pytest.mark.parametrize("design", [None, DESIGN])
def test_without_its_frr_config_a_switch_is_unknown_and_not_wrong(folder, design):
    (folder / "leaf0.conf").unlink()
    found = faults(folder, design=design)
    assert {(rule, file) for rule, file, _ in found} == {("reachability-unknown", "leaf0.json")}
    assert "split-unified" in (folder / "leaf0.json").read_text().split("\n")[found[0][2] - 1]


@pytest.mark.parametrize("against", ["nothing", "design", "baseline", "baseline, naming one file"])
@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("leaf0.conf", " neighbor FABRIC peer-group\n", " neighbor FABRIC peer-group\n neighbor FABRIC shutdown\n"),
        ("leaf0.conf", "  advertise ipv4 unicast\n", "  no advertise ipv4 unicast\n"),
        ("leaf0.conf", "frr defaults", "router ospf\nfrr defaults"),
        ("leaf0.json", '"pfc_enable": "3"', '"pfc_enable": "5"'),
    ],
)
def test_a_fault_is_shown_in_its_own_file(exported, folder, against, file, old, new):
    line = edit(folder / file, old, new) if "ospf" not in new else edit(folder / file, old, new) - 1
    options = {"nothing": {}, "design": {"design": DESIGN}}.get(against, {"baseline": exported})
    audited = railwright.audit(folder / file if "naming" in against else folder, **options)
    errors = {(each.file, each.line) for each in audited.findings if each.severity == "error"}
    assert any(path.endswith(file) and at == line for path, at in errors)
    assert len(audited.devices) == len(list(exported.glob("*.json")))
    if options:
        added = [(each.file.rpartition("/")[2], each.line) for each in audited.changes if each.change == "added"]
        assert added == [(file, line)]
        assert all(each.file.endswith(file) for each in audited.changes)


def test_the_first_line_of_frrs_config_is_missed_there(exported, folder):
    edit(folder / "leaf0.conf", "frr defaults datacenter\n", "")
    (change,) = railwright.audit(folder, baseline=exported).changes
    assert (change.file.endswith("leaf0.conf"), change.line, change.change) == (True, 0, "removed")


def test_lines_that_are_not_understood_are_counted_in_each_file(folder):
    line = edit(folder / "leaf0.conf", "log facility local4\n", "log facility local4\nfrobnicate\n")
    edit(folder / "leaf0.json", "{\n", '{\n"FROBNICATE": {},\n')
    found = [each for each in railwright.audit(folder).findings if "not understood" in each.message]
    places = {(each.file.rpartition("/")[2], each.line, each.message.split()[1]) for each in found}
    assert places == {("leaf0.json", 2, "2"), ("leaf0.conf", line, str(line))}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("!\n", "!\ninterface Ethernet16\n shutdown\n"),
        ("!\n", "!\ninterface Ethernet16\n ip address 192.0.2.0/31\n"),
        ("no fpm use-next-hop-groups\nfpm address 127.0.0.1\n", "no fpm use-next-hop-groups\n"),
    ],
)
def test_what_does_not_reach_the_chip_is_unknown(folder, old, new):
    line = edit(folder / "leaf0.conf", old, new)
    assert ("reachability-unknown", "leaf0.conf", line) in faults(folder)


def test_routing_that_only_the_tables_have_is_unknown(folder):
    add_tables(folder / "leaf0.json", STATIC_ROUTE={"10.0.0.0/9": {"blackhole": "true"}})
    assert ("reachability-unknown", "leaf0.json") in {each[:2] for each in faults(folder)}


@pytest.mark.parametrize(
    "tables",
    [{"VXLAN_TUNNEL_MAP": {}}, {"VRF": {"Vrf_red": {"vni": "7"}}}, {"FEATURE": {"bgp": {"state": "disabled"}}}],
)
def test_frrs_tenants_need_the_tables_too(folder, tables):
    add_tables(folder / "leaf0.json", **tables)
    assert any(each.severity == "error" and each.hosts for each in railwright.audit(folder).findings)
