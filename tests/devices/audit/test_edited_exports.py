"""Edits of exports in each vendor's words, as a reviewer of a change meets them. The labels are model-labelled."""

import json

import pytest
from support.small_fabric import DESIGN, exported, line_of, written

import railwright
from railwright.devices.audit.recognising import recognise
from railwright.devices.systems import SYSTEMS
from railwright.errors import InputError

UNKNOWN = "reachability-unknown"
BGP = "router bgp 4200000001\n"
WHOLE, TYPED = "(?s).+", "leaf0#show running-config\n\\g<0>"
GUARD = "ip access-list C\n{}\n   90 permit ip any any\nsystem control-plane\n   ip access-group C in"
NO_BGP = "   20 deny tcp any any eq bgp"
NO_ANSWERS = "   30 deny tcp any eq bgp any"
EOS_REWRITE = (
    "class-map type qos match-any C\n   match dscp 26\ninterface Ethernet1/1\n   service-policy type qos input P\n"
    "policy-map type quality-of-service P\n   class C\n      set dscp {}"
)
JUNOS_REWRITE = (
    "set class-of-service interfaces et-0/0/2 unit 0 rewrite-rules dscp W\n"
    "set class-of-service rewrite-rules dscp W forwarding-class PRIORITY-3 loss-priority low code-point {}"
)
ANALYZER = "set forwarding-options analyzer A output interface et-0/0/{}.0"


def findings(tmp_path, nos, *edits, **options):
    audit = railwright.audit(written(tmp_path, nos, *edits), simulate=False, **options)
    return [each for each in audit.findings if each.severity != "info" and not each.rule.startswith("npss")]


def sonic(change):
    def edited(match):
        change(tables := json.loads(match[0]))
        return json.dumps(tables, indent=1)

    return WHOLE, edited


def without_its_row(tables):
    tables["VERSIONS"] = {"DATABASE": {"VERSION": "version_202411_01"}}
    del tables["INTERFACE"]["Ethernet0"]


@pytest.mark.parametrize(
    ("nos", "edit", "rule", "blamed"),
    [
        ("eos", [GUARD.format(f"{NO_BGP}\n{NO_ANSWERS}")], "host-unreachable", NO_BGP.strip()),
        ("eos", ["int et1/1\n   shut"], UNKNOWN, "int et1/1"),
        ("eos", ["Router BGP 4200000001\n   shutdown"], UNKNOWN, "Router BGP"),
        ("eos", ["monitor session 1 destination ethernet 1/1"], UNKNOWN, "monitor"),
        ("eos", ["no power enable module Linecard3"], UNKNOWN, "no power"),
        ("eos", ["agent Bgp shutdown"], UNKNOWN, "agent"),
        ("eos", [EOS_REWRITE.format(0)], UNKNOWN, "set dscp"),
        ("eos", ["qos profile ROCE\n   uc-tx-queue 3\n      no random-detect ecn"], "ecn-missing", ""),
        ("eos", ["No ip routing"], UNKNOWN, "No ip"),
        ("eos", ["ip routing\n|end\n", ""], "host-unreachable", "router bgp"),
        ("eos", ["configure replace clean-config"], UNKNOWN, "replace"),
        ("eos", ["monitor connectivity\n   ip route 10.0.0.4/31 Null0"], UNKNOWN, "Null0"),
        ("eos", [f"{BGP}   address-family ipv6\n      neighbor FABRIC shutdown"], UNKNOWN, "FABRIC shutdown"),
        ("eos", [WHOLE, f"{TYPED}leaf0#copy flash:other running-config\n"], UNKNOWN, "copy"),
        ("eos", [WHOLE, f"{TYPED}leaf0(config)#{BGP}leaf0(config-router-bgp)#sh\n"], UNKNOWN, "#sh"),
        ("nxos", ["no feat bgp"], UNKNOWN, "feat"),
        ("nxos", ["telemetry\n  no feature bgp"], UNKNOWN, "feature"),
        ("junos", ["set interfaces et-0/0/0.0 disable"], "host-unreachable", "disable"),
        ("junos", ["delete interfaces et-0/0/0.0"], "host-unreachable", ""),
        ("junos", ["set prot bgp disable"], UNKNOWN, "prot"),
        ("junos", ["deact protocols bgp"], UNKNOWN, "deact"),
        ("cumulus", ["nv set int swp1 link state down"], UNKNOWN, "int"),
        ("cumulus", ["nv unset ro bgp"], UNKNOWN, "ro bgp"),
        ("cumulus", ["nv config apply empty"], UNKNOWN, "empty"),
        ("nxos", ["ip ro 10.0.0.4/31 null0"], UNKNOWN, "ip ro"),
        ("nxos", ["policy-map type qos ROCE-CLASSES\n  class DSCP-26\n    set dscp 0"], UNKNOWN, "set dscp"),
        ("nxos", [r"(?m)^(?:no )?feature (?:(bgp)|.*)\n", "version 10.4(2)\n"], "host-unreachable", "router bgp"),
        ("junos", [JUNOS_REWRITE.format("000000")], UNKNOWN, "code-point 000000"),
        ("junos", [ANALYZER.format(0)], UNKNOWN, "analyzer"),
        ("junos", ["mru 4222", "mru 2500"], "not-understood", "mru 2500"),
        ("cumulus", ["nv set qos remark default-global rewrite l3"], UNKNOWN, "rewrite"),
        ("cumulus", ["nv set system maintenance ports enabled"], UNKNOWN, "maintenance"),
        ("cumulus", ["# Routing", "exit 0"], UNKNOWN, "exit 0"),
        ("sonic", sonic(without_its_row), UNKNOWN, "Ethernet0|10.0.0.0/31"),
        ("sonic", sonic(lambda t: t.update(VLAN_MEMBER={"Vlan5|Ethernet0": {}})), UNKNOWN, "Ethernet0|10.0.0.0/31"),
        ("sonic", sonic(lambda t: t["PORT_QOS_MAP"]["Ethernet0"].pop("dscp_to_tc_map")), "dscp-mismatch", "Ethernet0"),
        ("sonic", sonic(lambda t: t["PORT_QOS_MAP"]["Ethernet0"].pop("tc_to_pg_map")), "dscp-mismatch", ""),
        ("sonic", sonic(lambda t: t["MAP_PFC_PRIORITY_TO_QUEUE"]["ROCE"].update({"3": "0"})), UNKNOWN, "pfc_to_queue"),
        ("sonic", sonic(lambda t: t.update(COPP_TRAP={"bgp": {"trap_ids": "bgpv6"}})), UNKNOWN, "trap_ids"),
    ],
)
def test_a_harmful_edit_is_found_on_its_line(tmp_path, nos, edit, rule, blamed):
    found = [each for each in findings(tmp_path, nos, ("leaf0", *edit)) if each.rule == rule]
    assert {each.device for each in found} == {"leaf0"}
    assert blamed in line_of(found[0])


@pytest.mark.parametrize(
    ("nos", "edit"),
    [
        ("eos", GUARD.format(NO_BGP)),
        ("eos", GUARD.format(f"   10 permit ip any any tracked\n{NO_BGP}\n{NO_ANSWERS}")),
        ("eos", GUARD.format(f"   10 permit tcp 10.64.0.0/16 any eq bgp\n{NO_BGP}\n{NO_ANSWERS}")),
        ("eos", EOS_REWRITE.format(26)),
        ("eos", "interface Ethernet1/1\n   no speed\n   no vrf\n   no shape rate"),
        ("junos", JUNOS_REWRITE.format("011010")),
        ("junos", ANALYZER.format(9)),
        ("nxos", f"configure maintenance profile maintenance-mode\n  {BGP}    isolate\nconfigure terminal"),
        ("cumulus", "nv config apply --confirm 10m"),
        ("cumulus", "nv set system maintenance ports disabled\nexit 0"),
    ],
)
def test_its_benign_twin_is_not(tmp_path, nos, edit):
    assert not findings(tmp_path, nos, ("leaf0", edit))


@pytest.mark.parametrize(
    ("nos", "edits"),
    [
        (
            "eos",
            [
                (r"(description.*\n)   no shutdown\n", r"\1"),
                (r"   bgp bestpath as-path multipath-relax\n|qos map dscp .*\n", ""),
                (r"   uc-tx-queue \d\n      priority strict\n", ""),
                (r"timeout 0\.2", "timeout 0.20"),
                ("maximum-paths 2", "maximum-paths 2 ecmp 2"),
                ("ip routing\n", "ip routing\nno ip routing vrf mgmt\n"),
            ],
        ),
        (
            "nxos",
            [
                (r"  no switchport\n|no feature .*\n|.* shutdown-multiplier 1\n", ""),
                ("hostname", "version 10.4(2) Bios:version 05.51\nvlan 1\nhostname"),
                (r"\n {4}", "\n\t"),
            ],
        ),
        ("junos", [("set version 23.4R2-S3.9-EVO",)]),
        ("sonic", [sonic(lambda t: t["FEATURE"].update(bgp={"state": "enabled"}, pmon={"state": "enabled"}))]),
    ],
)
def test_an_export_as_the_switch_prints_it_back_is_no_drift(tmp_path, nos, edits):
    assert not findings(tmp_path, nos, *(("leaf0", *edit) for edit in edits), design=DESIGN)


def test_no_shutdown_counts_where_ports_are_down_by_default():
    text = "interface defaults\n   ethernet\n      shutdown\ninterface Ethernet1\n   no shutdown\n"
    assert "no shutdown" in [line.text for line in SYSTEMS["eos"].lines(text, "leaf")]


def test_the_keys_of_an_unknown_table_are_not_printed(tmp_path):
    edit = sonic(lambda t: t.update(VENDOR_ACCESS={"hunter": {"level": "1"}}))
    found = findings(tmp_path, "sonic", ("leaf0", *edit), design=DESIGN)
    assert "line-changed" in {each.rule for each in found}
    assert "hunter" not in repr(found)


@pytest.mark.parametrize("nos", ["cumulus", "sonic", "junos", "eos"])
def test_a_config_with_line_numbers_is_not_passed_over(nos):
    text = next(text for name, text in exported(nos).items() if name.startswith("leaf0"))
    with pytest.raises(InputError, match="cannot be read"):
        recognise("".join(f"{at:6}\t{line}\n" for at, line in enumerate(text.split("\n"), 1)), "leaf0.txt")
