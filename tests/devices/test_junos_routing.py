"""What edits of a Junos config mean for the neutral model. Expected values are from Juniper's manuals."""

import random
from functools import cache
from ipaddress import IPv4Address, IPv4Network

import pytest
from support import cluster

from railwright.design.design import load
from railwright.devices.filters import ANYWHERE, UDP
from railwright.devices.intended import intended_configs
from railwright.devices.model import TRAPS, RateLimit, StaticRoute
from railwright.devices.systems.junos import SYSTEM
from railwright.devices.systems.values import password
from railwright.errors import InputError
from railwright.run.workload import fabric_of

BASE = """\
set system host-name leaf
set system services ssh
set interfaces et-0/0/0 unit 0 family inet address 10.0.0.0/31
set interfaces et-0/0/1 unit 0 family inet address 10.64.0.1/31
set interfaces et-0/0/2 unit 0 family inet address 10.64.0.3/31
set interfaces lo0 unit 0 family inet address 10.128.0.1/32
set policy-options policy-statement OWN from protocol direct
set policy-options policy-statement OWN then accept
set policy-options policy-statement ECMP then load-balance per-packet
set routing-options autonomous-system 65001
set routing-options forwarding-table export ECMP
set protocols bgp group UP type external
set protocols bgp group UP export OWN
set protocols bgp group UP multipath multiple-as
set protocols bgp group UP peer-as 65000
set protocols bgp group UP neighbor 10.64.0.0
set protocols bgp group UP neighbor 10.64.0.2
"""
ADDED = BASE.count("\n") + 1
GROUP, FIRST = "protocols bgp group UP", "protocols bgp group UP neighbor 10.64.0.0"
TERM = "set firewall family inet filter F term"


def edited(*lines):
    return SYSTEM.read(BASE + "\n".join(lines), "leaf")


@cache
def exported():
    design = load(cluster(8, switch={"base": "generic", "ports": 4}, transport="roce"))
    return SYSTEM.write(intended_configs(design, fabric_of(design), "junos")[0], design.site).text


@pytest.mark.parametrize(
    ("edit", "field", "expected"),
    [
        (f"set {GROUP} shutdown", "enabled", [False, False]),
        (f"set {FIRST} shutdown notify-message bye", "enabled", [False, True]),
        (f"deactivate {FIRST}", "enabled", [False, True]),
        (f"deactivate {GROUP}\nactivate {GROUP}", "enabled", [True, True]),
        (f"delete {GROUP} peer-as", "enabled", [False, False]),
        (f"set {FIRST} peer-as 1.10 passive", "asn", [65_546, 65_000]),
        (f"set {FIRST} peer-as 1.10 passive", "passive", [True, False]),
        (f"set {GROUP} type internal", "asn", [65_001, 65_001]),
        (f"set {GROUP} family inet unicast\nset {FIRST} family evpn signaling", "ipv4", [False, True]),
        ("set protocols bgp family inet6 unicast", "ipv4", [False, False]),
        (f"set {FIRST} local-as 7 private", "local_asn", [7, None]),
        ("set routing-options autonomous-system 65001 loops 3", "allow_own_as", [2, 2]),
        (f"set {GROUP} family inet unicast prefix-limit maximum 9", "most_prefixes", [None, None]),
        (f"set {GROUP} family inet unicast prefix-limit maximum 9 teardown 80", "most_prefixes", [9, 9]),
        (f'set {FIRST} authentication-key "$9$x"', "password", [password("$9$x", is_encrypted=True), None]),
        ("set groups G protocols bgp group <*> passive\nset apply-groups G", "passive", [True, True]),
        ("set groups G protocols bgp group <*> peer-as 5\nset apply-groups G", "asn", [65_000, 65_000]),
        (f"set {GROUP} allow 10.9/16", "listens", [None, None, IPv4Network("10.9.0.0/16")]),
        (
            f"{TERM} a from source-address 10.64.0.2/32\nset interfaces lo0 unit 0 family inet filter input F",
            "enabled",
            [False, True],
        ),
        (f"{TERM} a from tcp-established\nset interfaces lo0 unit 0 family inet filter input F", "enabled", [True] * 2),
    ],
)
def test_a_session_takes_each_setting_from_the_nearest_level(edit, field, expected):
    device = edited(edit)
    assert [getattr(each, field) for each in device.bgp.neighbours] == expected
    assert (device.not_understood, device.doubts) == ((), ())


@pytest.mark.parametrize(
    ("edit", "field", "expected"),
    [
        ("", "max_paths", None),
        ("set chassis maximum-ecmp 32", "max_paths", 32),
        ("delete routing-options forwarding-table", "max_paths", 1),
        ("set policy-options policy-statement ECMP term first then accept", "max_paths", 1),
        ("set policy-options policy-statement ECMP from protocol static", "max_paths", 1),
        (f"delete {GROUP} multipath", "max_paths", 1),
        (f"delete {GROUP} multipath multiple-as", "multipath_relax", False),
        ("", "checks_peer_as", True),
        ("set protocols bgp advertise-peer-as", "checks_peer_as", False),
        ("set protocols bgp disable", "enabled", False),
        ("deactivate protocols", "enabled", False),
    ],
)
def test_settings_of_bgp_as_a_whole(edit, field, expected):
    assert getattr(edited(edit).bgp, field) == expected


def test_unnumbered_sessions_carry_ipv4_with_an_extended_next_hop():
    lines = [
        "set interfaces et-0/0/3 unit 0 family inet6",
        "set policy-options as-list SPINES members [ 65000-65009 ]",
        "set protocols bgp group AUTO peer-as-list SPINES",
        "set protocols bgp group AUTO dynamic-neighbor N peer-auto-discovery interface et-0/0/3.0",
    ]
    session = edited(*lines, "set protocols bgp group AUTO family inet unicast extended-nexthop").bgp.neighbours[-1]
    assert (session.port, session.address, session.asns) == ("et-0/0/3", None, (range(65_000, 65_010),))
    assert session.ipv4
    assert not edited(*lines, "set protocols bgp group AUTO family inet unicast").bgp.neighbours[-1].ipv4
    assert len(edited(*lines, "set protocols bgp group AUTO family inet6 unicast").bgp.neighbours) == 2


@pytest.mark.parametrize(
    "edit",
    [
        "set interfaces et-0/0/0 disable",
        "set interfaces et-0/0/0 unit 0 disable",
        "deactivate interfaces et-0/0/0",
        "deactivate interfaces et-0/0/0 unit 0",
        "set chassis fpc 0 pic 0 port 0 unused",
        "set chassis fpc 0 pic 0 port 0 channel-speed 25g",
        "set interfaces et-0/0/0 number-of-sub-ports 2",
    ],
)
def test_a_port_is_off(edit):
    ports = edited(edit).ports
    assert [port.enabled for port in ports] == [False, True, True]
    assert ports[0].line_of("enabled") == ADDED


def test_vlans_bundles_subinterfaces_and_instances():
    device = edited(
        "set interfaces et-0/0/3 ether-options 802.3ad ae0",
        "set interfaces et-0/0/4 ether-options 802.3ad ae0",
        "set interfaces ae0 unit 0 family ethernet-switching vlan members 5-15",
        "set interfaces et-0/0/5 unit 0 family ethernet-switching vlan members OTHER",
        "set interfaces et-0/0/6 vlan-tagging",
        "set interfaces et-0/0/6 unit 7 vlan-id 7 family inet address 10.7.0.1/24",
        "set interfaces et-0/0/0 unit 0 family inet address 10.8.0.1/24",
        "set interfaces irb unit 10 family inet address 10.10.0.1/24",
        "set vlans SERVERS vlan-id 10 l3-interface irb.10",
        "set routing-instances RED instance-type vrf interface irb.10",
        "set routing-instances RED route-distinguisher 1:1 vrf-target target:1:1",
        "set routing-instances RED protocols evpn ip-prefix-routes vni 900 advertise direct-nexthop",
    )
    assert {each.name: (each.ports, each.vrf) for each in device.interfaces} == {
        "et-0/0/0.0": (("et-0/0/0",), None),
        "et-0/0/6.7": (("et-0/0/6",), None),
        "irb.10": (("et-0/0/3", "et-0/0/4"), "RED"),
        "lo0.0": ((), None),
    }
    assert [(each.vni, each.enabled, each.redistributes) for each in device.tenants] == [(900, True, True)]
    assert (device.tenants[0].imports, device.tenants[0].exports) == ({"1:1"}, {"1:1"})
    assert device.not_understood == ()


def test_a_route_target_for_one_direction_goes_before_the_common_one():
    (tenant,) = edited(
        "set routing-instances RED instance-type vrf route-distinguisher 1:1 vrf-target target:1:1",
        "set routing-instances RED vrf-target import target:70000L:2",
        "set routing-instances RED protocols evpn ip-prefix-routes vni 900 advertise direct-nexthop",
    ).tenants
    assert (tenant.imports, tenant.exports) == ({"70000:2"}, {"1:1"})


def test_static_routes():
    route = "set routing-options static route"
    device = edited(
        f"{route} 0/0 next-hop 10.64.0.0 preference 171",
        f"{route} 10.5.0.0/16 discard",
        f"{route} 10.6.0.0/16 next-hop 192.0.2.1",
        "set interfaces em0 unit 0 family inet address 192.0.2.2/24",
        "set routing-options aggregate route 10.0.0.0/16",
    )
    assert device.static_routes == (
        StaticRoute(ANYWHERE, IPv4Address("10.64.0.0"), is_floating=True, line=ADDED),
        StaticRoute(IPv4Network("10.5.0.0/16"), line=ADDED + 1),
    )
    assert [each.source for each in device.bgp.origins] == ["connected", "static", "aggregate"]


def test_filters_keep_their_order_and_end_in_a_discard():
    device = edited(
        f"{TERM} count then count all next term",
        f"{TERM} slow from dscp af31",
        f"{TERM} slow then policer P",
        f"{TERM} roce from protocol udp destination-port 4791",
        f"{TERM} roce from source-address 10.0.0.0/23",
        f"{TERM} roce from source-address 10.0.1.0/24 except",
        f"{TERM} roce then log discard",
        "insert firewall family inet filter F term roce before term slow",
        "set firewall policer P if-exceeding bandwidth-limit 2g",
        "set interfaces et-0/0/0 unit 0 family inet filter output F",
    )
    roce, slow, rest = device.ports[0].outbound[0].entries
    assert (roce.action, roce.protocols, roce.ports) == ("deny", {UDP}, (range(4791, 4792),))
    assert roce.sources == (IPv4Network("10.0.0.0/24"),)
    assert (slow.action, slow.dscps, slow.police_bps) == ("permit", {26}, 2e9)
    assert (rest.action, rest.protocols, device.not_understood) == ("deny", None, ())


@pytest.mark.parametrize(
    ("edit", "limit"),
    [
        ("interfaces et-0/0/0 shaping-rate 10g", RateLimit(bps=1e10)),
        ("schedulers ROCE-PRIORITY-3 shaping-rate percent 10", RateLimit(share=0.1, priority=3)),
        ("schedulers ROCE-PRIORITY-3 transmit-rate percent 5 exact", RateLimit(share=0.05, priority=3)),
    ],
)
def test_shapers(edit, limit):
    port = SYSTEM.read(f"{exported()}set class-of-service {edit}", "leaf").ports[0]
    assert port.qos.limits == (limit._replace(line=exported().count("\n") + 1),)


@pytest.mark.parametrize(
    ("edit", "ports"),
    [
        ("set protocols ospf area 0 interface all", [""]),
        (f"set {GROUP} graceful-shutdown sender", [""]),
        (f"set {FIRST} remove-private", ["et-0/0/1"]),
        (f"set {FIRST} local-address 10.128.0.1", ["et-0/0/1"]),
        ("set interfaces et-0/0/0 unit 0 family inet rpf-check", ["et-0/0/0"]),
        ("set interfaces et-0/0/0 mtu <size>", ["et-0/0/0"]),
        ("set forwarding-options family inet filter input F", [""]),
        ("set policy-options policy-statement ECMP then reject", [""]),
        ("set routing-options static route 0/0 next-table other.inet.0", [""]),
        ("rename interfaces et-0/0/0 to et-0/0/9", [""]),
        ("set interfaces et-0/0/9 ether-options loopback", []),
        ("set system services ssh tcp-forwarding", []),
    ],
)
def test_what_is_not_understood_is_in_doubt_where_it_may_move_packets(edit, ports):
    device = edited(edit)
    assert device.not_understood == (ADDED,)
    assert [each.port for each in device.doubts if each.port != "et-0/0/9"] == ports


def test_an_earlier_term_that_accepts_all_opens_the_services():
    opened = "set firewall family inet filter MANAGEMENT term first then accept\n" + exported()
    assert [each.confined for each in SYSTEM.read(exported(), "leaf").management.services] == [True, True]
    assert not SYSTEM.read(opened, "leaf").management.services[0].confined


@pytest.mark.parametrize(("port", "is_open"), [("re0:mgmt-0", True), ("em0", False)])
def test_on_evolved_the_loopbacks_filter_does_not_cover_the_management_port(port, is_open):
    (ssh,) = edited(
        f"{TERM} a from source-address 192.0.2.0/24",
        "set interfaces lo0 unit 0 family inet filter input F",
        f"set interfaces {port} unit 0 family inet address 192.0.2.2/24",
    ).management.services
    assert (ANYWHERE in ssh.allowed) == is_open


def test_a_trap_group_is_not_encrypted():
    services = edited("set snmp trap-group hunter2 targets 192.0.2.9").management.services
    assert [(each.name, each.encrypted) for each in services[1:]] == [(TRAPS, False)]


def test_an_export_is_understood_in_full():
    device = SYSTEM.read(exported(), "leaf")
    assert (device.not_understood, device.doubts) == ((), ())
    assert {each.number for each in SYSTEM.lines(exported(), "leaf")} == set(range(1, exported().count("\n") + 1))


@pytest.mark.parametrize("seed", range(4))
def test_a_made_up_line_is_never_lost(seed):
    rng, lines = random.Random(seed), exported().splitlines()
    for _ in range(30):
        at = rng.randrange(len(lines))
        words = lines[at].partition('"')[0].partition("[")[0].split()
        made_up = " ".join([*words[: rng.randint(1, len(words))], "frobnicate sideways twice"])
        text = "\n".join([*lines[:at], made_up, *lines[at:]])
        device, listed = SYSTEM.read(text, "leaf"), SYSTEM.lines(text, "leaf")
        assert at + 1 in {each.number for each in listed}, made_up
        assert {each.number for each in listed if each.status == "not understood"} == set(device.not_understood)
        is_idle = any(word in made_up for word in ("lldp", "security pki", "lossy", "mgmt_junos routing-options"))
        assert is_idle or at + 1 in device.not_understood, made_up


@pytest.mark.parametrize("seed", range(4))
def test_any_words_are_read_or_refused(seed):
    rng, lines = random.Random(seed), exported().splitlines()
    others = [*exported().split(), "<*>", "(", "( A && )", "0/0", "::", "1.5", "9" * 30, '""', "inactive:", "policy"]
    for _ in range(25):
        extra = []
        for _ in range(30):
            words = rng.choice(lines).split()[1:]
            words = [*words[: rng.randint(1, len(words))], *rng.sample(others, rng.randint(0, 2))]
            extra.append(" ".join([rng.choice(["set", "set", "set", "delete", "deactivate"]), *words]))
        try:
            SYSTEM.lines("\n".join([*lines, *(line for line in extra if line.count('"') % 2 == 0)]), "leaf")
        except InputError as error:
            refusal = str(error)
        else:
            refusal = "leaf:"
        assert refusal.startswith("leaf:")


def test_both_forms_list_the_same_statements():
    braces = """
        class-of-service { forwarding-classes { class A queue-num 3 no-loss; inactive: class B queue-num 4 no-loss; } }
        policy-options {
            policy-statement P {
                term b { then accept; }
                term a {
                    from { route-filter 10.0.0.0/8 exact; protocol [ direct static ]; }
                }
            }
        }
    """
    commands = """
        set class-of-service forwarding-classes class A queue-num 2
        set class-of-service forwarding-classes class A queue-num 3
        set class-of-service forwarding-classes class A no-loss
        set policy-options policy-statement P term a from protocol direct
        set policy-options policy-statement P term a from protocol static
        set policy-options policy-statement P term a from route-filter 10.0.0.0/8 exact
        set policy-options policy-statement P term b then accept
        insert policy-options policy-statement P term b before term a
    """
    one, other = (SYSTEM.lines(text, "leaf") for text in (braces, commands))
    assert {each.text for each in one if not each.text.startswith("deactivate")} == {each.text for each in other}
    for listed in (one, other):
        assert [each.text[-1] for each in listed if each.sequence] == ["b", "a"]
