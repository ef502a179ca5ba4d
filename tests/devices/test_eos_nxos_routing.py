"""What EOS and NX-OS make of edits to routing, and that no line is lost. Expected values are the systems' defaults."""

import random
from functools import cache
from ipaddress import IPv4Address, IPv4Network
from textwrap import dedent

import pytest
from support import cluster

from railwright.design.design import load
from railwright.devices.filters import UDP, FilterEntry
from railwright.devices.intended import intended_configs
from railwright.devices.policy import AsPathEntry, Changes, MatchAsPath, MatchUnknown
from railwright.devices.systems import SYSTEMS
from railwright.run.workload import fabric_of

LEAVES = {
    "eos": """
        hostname leaf
        qos profile ROCE
           qos trust dscp
        interface Ethernet1
           no switchport
           ip address 10.0.0.0/31
           service-profile ROCE
        interface Ethernet2
           no switchport
           ip address 10.1.0.1/31
        interface Loopback0
           ip address 10.2.0.1/32
        ip routing
        router bgp 65001
           maximum-paths 8
           neighbor UP peer group
           neighbor UP remote-as 65000
           neighbor 10.1.0.0 peer group UP
           network 10.0.0.0/31
        end
    """,
    "nxos": """
        hostname leaf
        feature bgp
        feature interface-vlan
        system qos
          service-policy type queuing output OUT
        interface Ethernet1/1
          ip address 10.0.0.0/31 tag 7
          no shutdown
        interface Ethernet1/2
          ip address 10.1.0.1/31
          no shutdown
        interface loopback0
          ip address 10.2.0.1/32
        router bgp 65001
          address-family ipv4 unicast
            network 10.0.0.0/31
          template peer UP
            remote-as 65000
            address-family ipv4 unicast
          neighbor 10.1.0.0
            inherit peer UP
    """,
}
HOSTS = IPv4Network("10.0.0.0/31")
BGP = "router bgp 65001"
TEMPLATE = f"{BGP} > template peer UP"
FAMILY = f"{TEMPLATE} > address-family ipv4 unicast"
CLASS = "class-map type qos match-any C > match dscp 26; "


def typed(edit):
    """`a > b, c; d` is the section a with the lines b and c, and then d."""
    for block in filter(None, edit.split("; ")):
        for depth, level in enumerate(block.split(" > ")):
            yield from ("  " * depth + line for line in level.split(", "))


def text_of(nos, edit=""):
    return "\n".join([dedent(LEAVES[nos]).strip(), *typed(edit)])


def read(nos, edit=""):
    return SYSTEMS[nos].read(text_of(nos, edit), "leaf")


def session(device):
    return device.bgp.neighbours[-1]


def limits(device):
    return [one[:5] for one in device.ports[0].qos.limits]


def passes(policy, prefix):
    """For policies that go by prefixes alone."""
    network = IPv4Network(prefix)

    def matches(entries):
        fitting = (one for one in entries if one.shortest <= network.prefixlen <= one.longest)
        return next((one.permit for one in fitting if network.subnet_of(one.network)), False)

    deciding = (term for term in policy.terms if all(matches(one.entries) for one in term.conditions))
    return next((term.action == "permit" for term in deciding), False)


EDITS = [
    ("eos", "no ip routing", lambda d: (d.forwards, d.line_of("forwards")), (False, 21)),
    ("eos", f"{BGP} > shutdown", lambda d: (d.bgp.enabled, d.bgp.line_of("enabled")), (False, 22)),
    ("eos", "no router bgp", lambda d: d.bgp, None),
    (
        "eos",
        f"{BGP} > neighbor UP shutdown",
        lambda d: (session(d).enabled, session(d).line_of("enabled")),
        (False, 22),
    ),
    ("eos", f"{BGP} > neighbor UP shutdown, no neighbor 10.1.0.0 shutdown", lambda d: session(d).enabled, True),
    ("eos", f"{BGP} > no neighbor 10.1.0.0", lambda d: d.bgp.neighbours, ()),
    ("eos", f"{BGP} > no neighbor UP peer group", lambda d: session(d).enabled, False),
    ("eos", f"{BGP} > no neighbor UP remote-as", lambda d: session(d).enabled, False),
    ("eos", f"{BGP} > neighbor 10.1.0.0 remote-as 1.10", lambda d: session(d).asn, 65_546),
    ("eos", f"{BGP} > no bgp default ipv4-unicast", lambda d: session(d).ipv4, False),
    ("eos", f"{BGP} > address-family ipv4 > no neighbor UP activate", lambda d: session(d).ipv4, False),
    ("eos", f"{BGP} > neighbor UP local-as 9 no-prepend replace-as", lambda d: session(d).local_asn, 9),
    ("eos", f"{BGP} > neighbor UP allowas-in", lambda d: session(d).allow_own_as, 3),
    ("eos", f"{BGP} > neighbor UP maximum-routes 5", lambda d: session(d).most_prefixes, 5),
    ("eos", f"{BGP} > neighbor UP maximum-routes 5 warning-only", lambda d: session(d).most_prefixes, None),
    ("eos", f"{BGP} > neighbor default send-community", lambda d: session(d).sends_communities, True),
    ("eos", f"{BGP} > neighbor UP passive, neighbor UP password 7 x", lambda d: bool(session(d).password), True),
    ("eos", f"{BGP} > no bgp bestpath as-path multipath-relax", lambda d: d.bgp.multipath_relax, False),
    ("eos", f"{BGP} > maximum-paths 8 ecmp 2", lambda d: d.bgp.max_paths, 2),
    ("eos", f"{BGP} > address-family ipv4 > no network 10.0.0.0/31", lambda d: d.bgp.networks, ()),
    ("eos", f"{BGP} > network 10.9.0.0 mask 255.255.0.0", lambda d: str(d.bgp.networks[1]), "10.9.0.0/16"),
    ("eos", f"{BGP} > aggregate-address 10.0.0.0/8 summary-only", lambda d: d.bgp.origins[0].summary_only, True),
    ("eos", f"{BGP} > neighbor UP route-map NONE in", lambda d: passes(session(d).imports, HOSTS), True),
    ("eos", "interface Ethernet2 > switchport", lambda d: (d.ports[1].address, session(d).port), (None, "")),
    ("eos", "interface Ethernet2 > channel-group 1 mode active", lambda d: d.ports[1].address, None),
    ("eos", "interface defaults > ethernet > shutdown", lambda d: d.ports[0].enabled, False),
    ("eos", "interface Loopback0 > shutdown", lambda d: d.interfaces[0].enabled, False),
    ("eos", "interface Ethernet1 > ip access-group NONE in", lambda d: d.ports[0].inbound, ()),
    ("eos", "ip route 10.0.0.0 255.0.0.0 Null0", lambda d: d.static_routes[0][1:4], (None, "", False)),
    ("eos", "ip route 0.0.0.0/0 10.1.0.0 200", lambda d: d.static_routes[0].is_floating, False),
    ("eos", "ip route 0.0.0.0/0 10.1.0.0 201 name x", lambda d: d.static_routes[0].is_floating, True),
    ("eos", "ip route 10.0.0.0/8 Null0; no ip route 10.0.0.0/8", lambda d: d.static_routes, ()),
    ("eos", "interface Management1 > ip address 1.1.1.2/24; ip route 0.0.0.0/0 1.1.1.1", lambda d: d.static_routes, ()),
    ("eos", "interface Ethernet1 > shape rate 2000", limits, [(2e6, None, None, False, False)]),
    ("eos", "qos profile ROCE > tx-queue 3 > shape rate 10 percent", limits, [(None, 0.1, 3, False, False)]),
    (
        "eos",
        f"{CLASS}policy-map type quality-of-service P > class C > police rate 5 mbps burst-size 9 kbytes; "
        "qos profile ROCE > service-policy type qos input P",
        limits,
        [(5e6, None, 3, True, True)],
    ),
    ("nxos", "no feature bgp", lambda d: (d.bgp.enabled, d.bgp.line_of("enabled")), (False, 22)),
    ("nxos", f"{BGP} > shutdown", lambda d: d.bgp.enabled, False),
    ("nxos", f"{TEMPLATE} > shutdown; {BGP} > neighbor 10.1.0.0 > no shutdown", lambda d: session(d).enabled, False),
    (
        "nxos",
        f"{BGP} > template peer-session S > shutdown; {TEMPLATE} > inherit peer-session S",
        lambda d: session(d).enabled,
        False,
    ),
    ("nxos", f"{TEMPLATE} > no address-family ipv4 unicast", lambda d: session(d).ipv4, False),
    ("nxos", f"{FAMILY} > disable-peer-as-check", lambda d: d.bgp.checks_peer_as, False),
    ("nxos", f"{FAMILY} > maximum-prefix 4 80", lambda d: session(d).most_prefixes, 4),
    (
        "nxos",
        f"{BGP} > template peer-policy P > allowas-in 2; {FAMILY} > inherit peer-policy P 1",
        lambda d: session(d).allow_own_as,
        2,
    ),
    ("nxos", f"{FAMILY} > route-map NONE out", lambda d: passes(session(d).exports, HOSTS), False),
    ("nxos", f"{FAMILY} > prefix-list NONE out", lambda d: passes(session(d).exports, HOSTS), True),
    ("nxos", "interface Ethernet1/2 > default shutdown", lambda d: d.ports[1].enabled, False),
    ("nxos", "interface breakout module 1 port 2 map 100g-4x", lambda d: [p.enabled for p in d.ports], [True, False]),
    ("nxos", "ip route 0.0.0.0/0 10.1.0.0 name x 21", lambda d: d.static_routes[0].is_floating, True),
    (
        "nxos",
        "policy-map type queuing OUT > class type queuing c-out-8q-q3 > shape min 1 gbps max 2 gbps",
        limits,
        [(2e9, None, 3, False, False)],
    ),
    (
        "nxos",
        f"{CLASS}policy-map type qos P > class C > set qos-group 3, police cir percent 5 bc 200 ms; "
        "interface Ethernet1/1 > service-policy type qos input P",
        limits,
        [(None, 0.05, 3, True, True)],
    ),
]


@pytest.mark.parametrize("nos", LEAVES)
def test_a_plain_leaf(nos):
    device = read(nos)
    up = session(device)
    assert (up.port, up.address, up.asn) == (device.ports[1].name, IPv4Address("10.1.0.0"), 65000)
    assert (device.forwards, device.bgp.enabled, up.enabled, up.ipv4, up.sends_communities) == (*[True] * 4, False)
    assert (device.bgp.multipath_relax, device.bgp.checks_peer_as) == (nos == "eos", nos == "nxos")
    assert (device.bgp.networks, device.doubts, device.not_understood) == ((HOSTS,), (), ())


@pytest.mark.parametrize(("nos", "edit", "found", "expected"), EDITS, ids=[f"{one[0]} {one[1]}" for one in EDITS])
def test_an_edit_reaches_the_model(nos, edit, found, expected):
    device = read(nos, edit)
    assert (found(device), device.not_understood) == (expected, ())


@pytest.mark.parametrize(
    ("nos", "edit", "port"),
    [
        ("eos", "router ospf 1", ""),
        ("eos", "maintenance > unit System > quiesce", ""),
        ("eos", f"{BGP} > neighbor UP weight 5", "Ethernet2"),
        ("eos", f"{BGP} > neighbor UP update-source Loopback0", "Ethernet2"),
        ("eos", f"{BGP} > bgp missing-policy direction in action deny", "Ethernet2"),
        ("eos", f"{BGP} > address-family ipv4 > redistribute isis", ""),
        ("eos", "interface Ethernet1 > ip verify unicast source reachable-via rx", "Ethernet1"),
        ("eos", "interface Ethernet1 > mac access-group M in", "Ethernet1"),
        ("eos", "interface Ethernet1 > shape rate 5 pps", ""),
        ("eos", "monitor session 1 destination Ethernet2", "Ethernet2"),
        ("eos", "ip route 10.0.0.0/8 Nexthop-Group G", ""),
        ("nxos", "system mode maintenance", ""),
        ("nxos", "vlan filter M vlan-list 1", ""),
        ("nxos", f"{BGP} > isolate", ""),
        ("nxos", f"{FAMILY} > weight 5", "Ethernet1/2"),
        ("nxos", "interface Ethernet1/1 > ip policy route-map P", "Ethernet1/1"),
    ],
)
def test_what_is_beyond_the_model_casts_doubt(nos, edit, port):
    device, last = read(nos, edit), text_of(nos, edit).count("\n") + 1
    assert ([(one.line, one.port) for one in device.doubts], device.not_understood) == ([(last, port)], (last,))


def test_routing_is_off_by_default_only_on_a_whole_switch():
    text = text_of("eos").replace("ip routing\n", "")
    assert not SYSTEMS["eos"].read(text, "whole").forwards
    assert SYSTEMS["eos"].read(text.replace("hostname leaf\n", ""), "fragment").forwards


@pytest.mark.parametrize("nos", LEAVES)
def test_an_access_list_is_in_the_order_of_its_numbers(nos):
    entries = (
        "20 permit ip 10.0.0.0 0.0.0.255 any dscp af31, 10 deny udp any any gt 4790, 30 deny tcp any any syn, no 30"
    )
    port = read(nos).ports[0].name
    (found,) = read(nos, f"ip access-list A > {entries}; interface {port} > ip access-group A out").ports[0].outbound
    assert [entry._replace(line=0, name="") for entry in found.entries] == [
        FilterEntry("deny", frozenset({UDP}), ports=(range(4791, 65_536),)),
        FilterEntry("permit", sources=(IPv4Network("10.0.0.0/24"),), dscps=frozenset({26})),
        FilterEntry("deny"),
    ]


def test_a_route_must_pass_both_the_prefix_list_and_the_route_map():
    edit = (
        "ip prefix-list WIDE seq 5 permit 10.0.0.0/8 le 24; ip prefix-list ONE > seq 10 permit 10.1.0.0/16 ge 20; "
        "route-map M deny 10 > match ip address prefix-list ONE; route-map M permit 20; "
        f"{BGP} > neighbor UP route-map M in; {BGP} > address-family ipv4 > neighbor UP prefix-list WIDE in"
    )
    policy = session(read("eos", edit)).imports
    prefixes = ("10.1.0.0/16", "10.1.0.0/20", "10.2.0.0/24", "10.2.0.0/25", "11.0.0.0/8")
    assert [passes(policy, prefix) for prefix in prefixes] == [True, False, True, False, False]


def test_a_route_map_that_is_made_anew():
    edit = (
        "route-map M permit 10 > set weight 9; no route-map M; ip as-path access-list P permit _65009$ any; "
        "route-map M permit 10 > match as-path P, set as-path prepend 7 repeat 2; "
        f"route-map M deny 20 > match metric 5; {BGP} > neighbor UP route-map M out"
    )
    device = read("eos", edit)
    first, second = session(device).exports.terms
    assert first[1:3] == ((MatchAsPath((AsPathEntry(True, (65009,), False, True),)),), Changes(prepend=(7, 7)))
    assert second.conditions == (MatchUnknown(*device.not_understood),)


def test_redistribution_by_tag():
    edit = f"route-map R permit 10 > match tag 7; {BGP} > address-family ipv4 unicast > redistribute direct route-map R"
    (origin,) = read("nxos", edit).bgp.origins
    assert [passes(origin.policy, prefix) for prefix in (HOSTS, "10.1.0.0/31")] == [True, False]


def test_a_listen_range_takes_what_its_filter_accepts():
    edit = (
        "peer-filter F > 10 match as-range 5-6 result reject, 20 match as-range 1-9 result accept; "
        f"{BGP} > bgp listen range 10.1.0.0/16 peer-group UP peer-filter F"
    )
    found = session(read("eos", edit))
    assert (str(found.listens), found.asn, found.asns) == ("10.1.0.0/16", None, (range(1, 5), range(7, 10)))


@pytest.mark.parametrize(
    ("nos", "port", "needs", "rest"),
    [
        (
            "eos",
            "interface Ethernet3 > no switchport, ipv6 enable",
            f"ip routing ipv6 interfaces; {BGP} > address-family ipv4 > "
            "neighbor UP next-hop address-family ipv6 originate",
            f"{BGP} > neighbor interface Et3 peer-group UP; {BGP} > address-family ipv4 > neighbor UP activate",
        ),
        (
            "nxos",
            "interface Ethernet1/3 > no switchport, ipv6 address use-link-local-only",
            "interface Ethernet1/3 > ip forward",
            f"{BGP} > neighbor Ethernet1/3 > inherit peer UP",
        ),
    ],
)
def test_an_unnumbered_session(nos, port, needs, rest):
    device = read(nos, f"{port}; {needs}; {rest}")
    found = session(device)
    assert (found.port, found.address, found.asn, found.enabled) == (device.ports[2].name, None, 65000, True)
    assert (found.ipv4, session(read(nos, f"{port}; {rest}")).ipv4) == (True, False)


def test_the_ports_of_vlans_bundles_and_subinterfaces():
    edit = (
        "vlan 10,20; interface Ethernet3 > switchport access vlan 10; interface Ethernet4-5 > channel-group 1 mode on; "
        "interface Port-Channel1 > switchport mode trunk, switchport trunk allowed vlan 5-25, "
        "switchport trunk allowed vlan remove 20; interface Vlan10 > ip address 10.10.0.1/24; "
        "interface Vlan20 > ip address virtual 10.20.0.1/24; interface Vlan21 > ip address 10.21.0.1/24; "
        "interface Ethernet1.7 > encapsulation dot1q vlan 7, ip address 10.7.0.1/24"
    )
    assert [(one.name, one.ports, one.enabled) for one in read("eos", edit).interfaces[1:]] == [
        ("Vlan10", ("Ethernet3", "Ethernet4", "Ethernet5"), True),
        ("Vlan20", (), True),
        ("Vlan21", ("Ethernet4", "Ethernet5"), False),
        ("Ethernet1.7", ("Ethernet1",), True),
    ]


TENANTS = {
    "eos": "ip routing vrf A; interface Ethernet1 > vrf A; "
    "interface Vxlan1 > vxlan source-interface Loopback0, vxlan vrf A vni 500; "
    f"{BGP} > vrf A > rd 1:1, route-target import evpn 1:1, route-target export evpn 1:1, redistribute connected; "
    f"{BGP} > neighbor UP send-community extended, address-family evpn > neighbor UP activate",
    "nxos": "vrf context A > vni 500, rd auto, address-family ipv4 unicast > route-target both auto evpn; "
    "interface Ethernet1/1 > vrf member A; "
    "interface nve1 > no shutdown, source-interface loopback0, member vni 500 associate-vrf; "
    f"route-map R permit 10 > match tag 7; "
    f"{BGP} > vrf A > address-family ipv4 unicast > redistribute direct route-map R; "
    f"{TEMPLATE} > address-family l2vpn evpn > send-community extended",
}


@pytest.mark.parametrize("nos", TENANTS)
def test_a_tenant(nos):
    device = read(nos, TENANTS[nos])
    (tenant,) = device.tenants
    assert (tenant.vrf, tenant.vni, tenant.enabled, session(device).evpn) == ("A", 500, True, True)
    assert (tenant.redistributes or tenant.networks == (HOSTS,), device.not_understood) == (True, ())
    assert not read(nos, f"{TENANTS[nos]}; interface Loopback0 > shutdown").tenants[0].enabled
    assert not session(read(nos, TENANTS[nos].replace("send-community extended", "description x"))).evpn


def test_an_automatic_route_target_crosses_an_as_on_nxos_only_if_it_is_rewritten():
    device = read("nxos", TENANTS["nxos"])
    own = {f"{device.bgp.asn}:500"}
    assert (device.tenants[0].imports, device.tenants[0].exports) == (own, own)
    (tenant,) = read("nxos", f"{TENANTS['nxos']}, rewrite-evpn-rt-asn").tenants
    assert (tenant.imports, tenant.exports) == ({"*:500"}, own)


@pytest.mark.parametrize(("nos", "peer"), [("eos", "10.0.0.1 remote-as 65001"), ("nxos", "10.0.0.1")])
def test_only_a_session_in_a_vrf_without_evpn_casts_doubt(nos, peer):
    config = f"{TENANTS[nos]}; {BGP} > vrf A > neighbor {peer}"
    assert (len(read(nos, config).not_understood), read(nos, config).doubts) == (1, ())
    without_vni = config.replace(", vxlan vrf A vni 500", "").replace("> vni 500,", ">")
    assert [one.what for one in read(nos, without_vni).doubts] == ["a BGP session in a VRF"]


def test_lines_are_the_statements_that_hold():
    text = "interface et1-2\n  mtu 1500\n  lldp transmit\n  odd\ninterface Ethernet2\n  mtu   9000"
    assert sorted(line[:4] for line in SYSTEMS["eos"].lines(text, "ranges")) == [
        ("", "interface Ethernet1", 1, "modelled"),
        ("", "interface Ethernet2", 1, "modelled"),
        ("interface Ethernet1", "lldp transmit", 3, "harmless"),
        ("interface Ethernet1", "mtu 1500", 2, "modelled"),
        ("interface Ethernet1", "odd", 4, "not understood"),
        ("interface Ethernet2", "lldp transmit", 3, "harmless"),
        ("interface Ethernet2", "mtu 9000", 6, "modelled"),
        ("interface Ethernet2", "odd", 4, "not understood"),
    ]


@cache
def exported(nos):
    design = load(cluster(8, switch={"base": "generic", "ports": 4}, transport="roce"))
    return SYSTEMS[nos].write(intended_configs(design, fabric_of(design), nos)[0], design.site).text


@pytest.mark.parametrize("nos", LEAVES)
def test_a_made_up_line_is_never_lost(nos):
    system, lines, draw = SYSTEMS[nos], exported(nos).splitlines(), random.Random(15)
    clean = system.read(exported(nos), "clean")
    assert (clean.not_understood, clean.doubts) == ((), ())
    starts = ("", "no ", "ip ", "hardware ", "neighbor FABRIC ", "router ", "qos ", "switchport ", "bgp ", "feature ")
    for place, following in enumerate(lines):
        made_up = " " * (len(following) - len(following.lstrip())) + f"{draw.choice(starts)}frobnicate 7 times"
        text = "\n".join([*lines[:place], made_up, *lines[place:]])
        unread = {line.number for line in system.lines(text, "edited") if line.status == "not understood"}
        assert unread == set(system.read(text, "edited").not_understood)
        assert place + 1 in unread, (made_up, following)
