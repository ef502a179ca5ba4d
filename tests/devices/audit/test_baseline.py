"""A change is held against the configs before it, and every line that differs is reported."""

import json

import pytest
from support.small_fabric import DESIGN, line_of, written
from typer.testing import CliRunner

import railwright
from railwright.cli import app
from railwright.devices.audit.changes import Change, changes_between
from railwright.devices.lines import Line

LEAF0 = "router bgp 4200000001\n"
SHUT = ("leaf0", f"{LEAF0}   neighbor FABRIC shutdown")
TELNET = ("leaf2", "management telnet\n   no shutdown")


def reviewed(tmp_path, before, after, **options):
    old, new = written(tmp_path / "old", "eos", *before), written(tmp_path / "new", "eos", *after)
    return railwright.audit(new, baseline=old, simulate=False, **options)


@pytest.mark.parametrize(
    ("edit", "rule", "words"),
    [
        (("   router-id", "   routerid"), "reachability-unknown", "beyond the model"),
        (("(?m)^ip routing$", "ip routing sideways"), "reachability-unknown", "an unknown form of `ip routing`"),
        (("10.64.0.0 remote-as 4200000000", "10.64.0.0 remote-as 7"), "link-mismatch", "expected in AS 7"),
    ],
)
def test_one_edited_line_is_reported_once(tmp_path, edit, rule, words):
    audit = reviewed(tmp_path, [], [("leaf0", *edit)])
    (finding,) = (each for each in audit.findings if each.rule in (rule, "line-changed"))
    assert (finding.rule, words in finding.message) == (rule, True)
    assert len(audit.changes) == 2


def test_an_edited_line_is_still_reported_if_its_fault_is_waived(tmp_path):
    waivers = [{"rule": "host-unreachable", "reason": "drained"}]
    audit = reviewed(tmp_path, [], [SHUT], design=DESIGN | {"site": {"audit": {"waivers": waivers}}})
    assert [each["rule"] for each in audit.to_dict()["waived"]] == ["host-unreachable"]
    assert any(line_of(each) == "neighbor FABRIC shutdown" for each in audit.findings if each.line)


def errors(audit):
    return [(each.rule, each.device) for each in audit.findings if each.severity == "error"]


@pytest.mark.parametrize("design", [None, DESIGN])
def test_what_was_wrong_before_does_not_fail_the_change(tmp_path, design):
    audit = reviewed(tmp_path, [SHUT, TELNET], [SHUT, TELNET], design=design)
    assert not audit.findings
    assert {"host-unreachable", "npss-4"} <= {each.rule for each in audit.existing}


@pytest.mark.parametrize("design", [None, DESIGN])
def test_only_the_new_fault_fails_it(tmp_path, design):
    audit = reviewed(tmp_path, [TELNET], [TELNET, SHUT], design=design)
    assert errors(audit) == [("host-unreachable", "leaf0")]
    assert [(each.device, each.change) for each in audit.changes] == [("leaf0", "added")]


def test_fixing_some_ports_does_not_make_the_others_new(tmp_path):
    def small(*ports):
        return [("leaf0", f"interface Ethernet{port}/1\n   mtu 1500") for port in ports]

    assert not errors(reviewed(tmp_path, small(1, 2, 3), small(2, 3)))
    assert errors(reviewed(tmp_path, small(2, 3), small(1, 2))) == [("mtu-mismatch", "leaf0")]


def test_a_fault_that_an_old_one_hid_is_not_new_but_one_more_host_is(tmp_path):
    def unannounced(*hosts):
        return [("leaf0", rf" +network 10\.0\.0\.{2 * host}/31\n", "") for host in hosts]

    assert not errors(reviewed(tmp_path, [SHUT, *unannounced(0)], unannounced(0)))
    (error,) = (
        each for each in reviewed(tmp_path, unannounced(0), unannounced(0, 1)).findings if each.severity == "error"
    )
    assert error.hosts == ["server1:nic0"]


def test_a_second_black_hole_for_the_same_host_is_new(tmp_path):
    first, second = (("spine0", "ip route 10.0.0.0/31 Null0"), ("spine1", "ip route 10.0.0.0/31 Null0"))
    assert errors(reviewed(tmp_path, [first], [first, second])) == [("host-unreachable", "spine1")]


def test_a_change_to_what_is_beyond_the_model_never_passes(tmp_path):
    def ospf(*networks):
        return [("leaf0", "router ospf 1\n" + "".join(f"   network {each} area 0\n" for each in networks))]

    both = ospf("10.0.0.0/31", "10.0.0.2/31")
    assert not errors(reviewed(tmp_path, both, [*both, ("leaf0", "ntp server 10.9.9.9")]))
    assert set(errors(reviewed(tmp_path, both, ospf("10.0.0.0/31")))) == {("reachability-unknown", "leaf0")}
    assert errors(reviewed(tmp_path, [*both, SHUT], [SHUT])) == [("host-unreachable", "leaf0")]


def test_a_folder_must_be_whole_and_named_files_need_not(tmp_path):
    old, new = (
        written(tmp_path / "old", "eos"),
        written(tmp_path / "new", "eos", ("spine0", "ip route 10.0.0.0/31 Null0")),
    )
    assert errors(railwright.audit(new / "spine0.cfg", baseline=old)) == [("host-unreachable", "spine0")]
    assert not railwright.audit(new / "leaf3.cfg", baseline=old).findings
    (written(new, "eos") / "leaf3.cfg").unlink()
    (error,) = (each for each in railwright.audit(new, baseline=old).findings if each.severity == "error")
    assert (error.device, error.hosts) == ("leaf3", ["server6:nic0", "server7:nic0"])


def test_a_switch_keeps_its_past_under_a_new_name(tmp_path):
    assert not errors(reviewed(tmp_path, [TELNET], [TELNET, ("leaf2", "hostname leaf2", "hostname rack2")]))


def test_a_file_that_cannot_be_read_fails_a_change_that_touches_it(tmp_path):
    old, new = written(tmp_path / "old", "eos"), written(tmp_path / "new", "eos")
    for folder in (old, new):
        (folder / "leaf9.cfg").write_text("% Authorization denied\n")
    assert not railwright.audit(new, baseline=old).findings
    (new / "leaf9.cfg").write_text("% Invalid input\n")
    assert [each.rule for each in railwright.audit(new, baseline=old).findings] == ["unreadable"]


@pytest.mark.parametrize("against", ["baseline", "design"])
@pytest.mark.parametrize(
    ("line", "severity"), [("hardware forwarding some-future-knob", "warning"), ("ntp server 10.9.9.9", "info")]
)
def test_a_line_that_differs_is_reported_understood_or_not(tmp_path, against, line, severity):
    given = written(tmp_path / "old", "eos") if against == "baseline" else DESIGN
    audit = railwright.audit(written(tmp_path / "new", "eos", ("leaf1", line)), **{against: given})
    (finding,) = (each for each in audit.findings if each.rule == "line-changed")
    assert (finding.device, finding.severity, line_of(finding)) == ("leaf1", severity, line)
    assert "not-understood" not in {each.rule for each in audit.existing}


def test_order_counts_only_where_it_has_a_meaning():
    def lines(texts, sequence):
        return [Line("", text, number, "modelled", sequence) for number, text in enumerate(texts, 1)]

    assert not changes_between(lines("abc", ""), lines("cab", ""))
    assert [(each.kind, each.line.text) for each in changes_between(lines("abc", "acl"), lines("cab", "acl"))] == [
        ("moved", "c")
    ]
    assert [(each.kind, each.place) for each in changes_between(lines("abc", ""), lines("xac", ""))] == [
        ("added", 1),
        ("removed", 2),
    ]


@pytest.mark.parametrize("status", ["modelled", "harmless", "not understood"])
@pytest.mark.parametrize(
    ("context", "text"),
    [
        ("", "snmp-server community hunter ro"),
        ("", "snmp-server host 10.0.0.1 version 2c hunter"),
        ("", "username admin secret 0 hunter role network-admin"),
        ("router bgp 1", "neighbor 10.0.0.1 password hunter"),
        ("SNMP_COMMUNITY > hunter", "TYPE RO"),
        ("TACPLUS > global", "passkey hunter"),
        ("daemon TerminAttr", "exec /usr/bin/TerminAttr -ingestauth=key,hunter -x"),
        ("", "set system tacplus-server 10.0.0.1 secret hunter"),
        ("", "export HF_TOKEN=hunter NCCL_IB_TC=106"),
        ("", "copy ftp://me:hunter@host/file flash:"),
    ],
)
def test_no_secret_is_quoted(context, text, status):
    assert "hunter" not in Change("added", Line(context, text, 1, status), 1).quote


def test_the_heading_of_an_unknown_section_is_not_quoted_either(tmp_path):
    audit = reviewed(tmp_path, [], [("leaf0", "some knob hunter\n   more of it\nntp server 10.9.9.9")])
    assert [each.text for each in audit.changes] == ["some knob …", "some knob … > more of …", "ntp server 10.9.9.9"]


def test_a_slower_port_costs_its_share(tmp_path):
    audit = reviewed(tmp_path, [], [("leaf0", "interface Ethernet1/1\n   speed 100g-2")])
    (warning,) = (each for each in audit.findings if each.rule == "capacity-lost")
    assert "costs 75%" in warning.message


@pytest.mark.parametrize("against", [None, "design", "baseline"])
def test_pfc_that_is_off_towards_a_host_fails(tmp_path, against):
    options = {against: DESIGN if against == "design" else written(tmp_path / "old", "eos")} if against else {}
    new = written(tmp_path / "new", "eos", ("leaf0", "interface Ethernet1/1\n   no priority-flow-control"))
    assert errors(railwright.audit(new, simulate=False, **options)) == [("pfc-mismatch", "leaf0")]


def test_sarif_has_only_what_the_change_brought(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written(tmp_path / "old", "eos", TELNET), written(tmp_path / "new", "eos", TELNET, SHUT)
    done = CliRunner().invoke(app, ["audit", "new", "--baseline", "old", "--sarif", "out.sarif"])
    assert done.exit_code == 1
    results = json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"]
    assert [each["ruleId"] for each in results] == ["host-unreachable"]
    assert {each["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for each in results} == {
        "new/leaf0.cfg"
    }
