"""What the Cumulus reader makes of edits that bear on reachability. Meanings are from NVIDIA's and FRR's manuals."""

import random
from functools import cache
from ipaddress import IPv4Address, IPv4Network

import pytest
from support import cluster

from railwright.design.design import load
from railwright.devices.intended import intended_configs
from railwright.devices.model import Origin, RateLimit, StaticRoute
from railwright.devices.policy import AsPathEntry, Changes, MatchAsPath, MatchPrefix, MatchUnknown
from railwright.devices.systems.cumulus import SYSTEM
from railwright.devices.systems.values import password
from railwright.run.workload import fabric_of

BGP = "vrf default router bgp"
IPV4 = "address-family ipv4-unicast"
PEER, GROUP = f"{BGP} neighbor 10.1.0.0", f"{BGP} peer-group up"
MAP, LIST = "router policy route-map M rule", "router policy prefix-list L rule"
LEAF = [
    "interface lo ip address 10.9.0.1/32",
    "interface swp1 ip address 10.0.0.0/31",
    "interface swp2 ip address 10.1.0.1/31",
    "interface swp3-4 type swp",
    "router bgp autonomous-system 65001",
    f"{GROUP} remote-as external",
    f"{PEER} peer-group up",
    f"{BGP} neighbor swp3 peer-group up",
    f"{BGP} {IPV4} network 10.0.0.0/31",
]
FIRST_EDIT = len(LEAF) + 1


def text_of(*lines):
    return "".join(
        line.removeprefix("$ ") + "\n" if line.startswith(("nv ", "$ ")) else f"nv set {line}\n" for line in lines
    )


def edited(*lines):
    return SYSTEM.read(text_of(*LEAF, *lines), "leaf")


def understood(*lines):
    device = edited(*lines)
    assert (device.not_understood, device.doubts) == ((), ())
    return device


def test_defaults():
    bgp = understood().bgp
    assert (bgp.enabled, bgp.max_paths, bgp.multipath_relax, bgp.checks_networks) == (True, 64, False, True)
    assert [(each.port, each.address, each.asn) for each in bgp.neighbours] == [
        ("swp2", IPv4Address("10.1.0.0"), None),
        ("swp3", None, None),
    ]
    assert all(each.enabled and each.ipv4 and each.sends_communities for each in bgp.neighbours)


@pytest.mark.parametrize("off", ["enable off", "state disabled"])
@pytest.mark.parametrize("place", ["router bgp", BGP])
def test_bgp_is_off_at_either_level(place, off):
    bgp = understood(f"{place} {off}").bgp
    assert (bgp.enabled, bgp.line_of("enabled")) == (False, FIRST_EDIT)
    assert understood(f"{place} {off}", f"{place} enable on").bgp.enabled


@pytest.mark.parametrize(
    "path", ["router bgp autonomous-system", "router bgp enable", "router bgp", BGP, "vrf default"]
)
def test_bgp_is_off_without_its_as_or_its_instance(path):
    assert not understood(f"nv unset {path}").bgp.enabled


@pytest.mark.parametrize(
    ("edit", "field", "values"),
    [
        (f"{PEER} shutdown on", "enabled", [False, True]),
        (f"{PEER} state disabled", "enabled", [False, True]),
        (f"{GROUP} shutdown enabled", "enabled", [False, False]),
        (f"{PEER} remote-as 65009", "asn", [65009, None]),
        (f"{GROUP} remote-as internal", "asn", [65001, 65001]),
        (f"{GROUP} {IPV4} enable off", "ipv4", [False, False]),
        (f"{BGP} {IPV4} state disabled", "ipv4", [False, False]),
        (f"{GROUP} capabilities extended-nexthop off", "ipv4", [True, False]),
        (f"{GROUP} passive-mode on", "passive", [True, True]),
        (f"{PEER} password hunter2", "password", [password("hunter2"), None]),
        (f"{PEER} ttl-security hops 1", "checks_ttl", [True, False]),
        (f"{PEER} local-as asn 7", "local_asn", [7, None]),
        (f"{PEER} {IPV4} aspath allow-my-asn enable on", "allow_own_as", [3, 0]),
        (f"{PEER} {IPV4} aspath allow-my-asn occurrences 1", "allow_own_as", [1, 0]),
        (f"{PEER} {IPV4} aspath replace-peer-as on", "as_override", [True, False]),
        (f"{GROUP} {IPV4} prefix-limits inbound maximum 5", "most_prefixes", [5, 5]),
        (f"{PEER} {IPV4} community-advertise regular off", "sends_communities", [False, True]),
        (f"{PEER} {IPV4} default-route-origination enable on", "originates_default", [True, False]),
        (f"{PEER} {IPV4} nexthop-setting self", "next_hop_self", [True, False]),
        (f"{GROUP} address-family l2vpn-evpn enable on", "evpn", [True, True]),
    ],
)
def test_a_session_takes_its_own_settings_and_its_groups(edit, field, values):
    device = understood(edit)
    assert [getattr(each, field) for each in device.bgp.neighbours] == values
    if field in ("enabled", "asn", "passive", "password", "most_prefixes"):
        assert device.bgp.neighbours[0].line_of(field) == FIRST_EDIT
    assert "hunter2" not in repr(device)


def test_a_neighbour_overrides_its_group_but_for_a_shutdown():
    edits = f"{GROUP} {IPV4} enable off", f"{PEER} {IPV4} state enabled", f"{GROUP} shutdown on", f"{PEER} shutdown off"
    assert [(each.ipv4, each.enabled) for each in understood(*edits).bgp.neighbours] == [(True, False), (False, False)]
    assert not any(each.enabled for each in understood(f"nv unset {GROUP}").bgp.neighbours)


def test_a_session_over_ipv6_counts_only_if_it_carries_ipv4():
    session = "interface swp4 ip address 2001:db8::1/64", f"{BGP} neighbor 2001:db8::2 remote-as 7"
    assert len(understood(*session).bgp.neighbours) == 2
    carrying = understood(*session, f"{BGP} neighbor 2001:db8::2 capabilities extended-nexthop on").bgp.neighbours[2]
    assert (carrying.port, carrying.address) == ("swp4", None)


def test_listening_and_automatic_as_numbers():
    listener = understood(f"{BGP} dynamic-neighbor listen-range 10.0.0.0/24 peer-group up").bgp.neighbours[-1]
    assert (listener.port, listener.listens, listener.enabled) == ("swp1", IPv4Network("10.0.0.0/24"), True)
    assert understood("router bgp autonomous-system spine").bgp.asn == 4_200_000_000
    leaves = {understood("router bgp autonomous-system leaf", f"system hostname {name}").bgp.asn for name in "ab"}
    assert len(leaves - {4_200_000_000}) == 2


def test_origins():
    family = f"{BGP} {IPV4}"
    edits = "redistribute connected", "redistribute static enable off", "aggregate-route 10.0.0.0/16 summary-only on"
    assert understood(*(f"{family} {edit}" for edit in edits)).bgp.origins == (
        Origin("connected", line=FIRST_EDIT),
        Origin("aggregate", IPv4Network("10.0.0.0/16"), summary_only=True, line=FIRST_EDIT + 2),
    )


def imports(*lines, use="route-map M"):
    return edited(f"{GROUP} {IPV4} policy inbound {use}", *lines).bgp.neighbours[0].imports


def test_rules_stand_by_number_and_may_jump():
    terms = imports(
        f"{MAP} 100 action permit",
        f"{MAP} 100 action permit exit-policy next-rule",
        f"{MAP} 20 action permit",
        f"{MAP} 20 action deny",
        f"{MAP} 3 action permit exit-policy rule 50",
        f"{MAP} 3 set local-preference 200",
        f"{MAP} 3 set as-path-prepend as '7 7'",
        f"{MAP} 3 set community 1:2",
    ).terms
    assert [(term.action, term.skip) for term in terms] == [("continue", 1), ("deny", 0), ("permit", 0)]
    wanted = Changes(local_preference=200, prepend=(7, 7), clear_communities=True, add_communities=frozenset({"1:2"}))
    assert terms[0].changes == wanted


@pytest.mark.parametrize(
    ("match", "lengths"),
    [("10.0.0.0/8", (8, 8)), ("10.0.0.0/8 max-prefix-len 24", (8, 24)), ("10.0.0.0/8 min-prefix-len 16", (16, 32))],
)
def test_lengths_in_a_prefix_list(match, lengths):
    rule = f"{MAP} 1 action permit", f"{MAP} 1 match ip-prefix-list L"
    ((entry,),) = imports(*rule, f"{LIST} 1 action permit", f"{LIST} 1 match {match}").terms[0].conditions[0]
    assert (entry.shortest, entry.longest) == lengths


def test_what_is_not_defined_permits_nothing():
    assert imports().terms == ()
    assert imports(f"{MAP} 1 action permit", f"{MAP} 1 match ip-prefix-list L").terms[0].conditions == (
        MatchPrefix(()),
    )
    refusal = imports(use="prefix-list L").terms[0]
    assert (refusal.action, refusal.conditions[0].entries[0][:4]) == ("deny", (True, IPv4Network("0.0.0.0/0"), 0, 32))


def test_a_policy_beyond_the_model_is_unknown():
    def condition(expression):
        paths = "router policy as-path-list P rule 1"
        lines = f"{paths} aspath-exp {expression}", f"{paths} action permit", f"{MAP} 1 match as-path-list P"
        return imports(*lines, f"{MAP} 1 action deny").terms[0].conditions[0]

    assert condition("_65002$") == MatchAsPath((AsPathEntry(True, (65002,), at_start=False, at_end=True),))
    assert condition("'(a+)+'") == MatchUnknown(FIRST_EDIT + 1)
    (term,) = imports(f"{MAP} 1 match tag 7", f"{MAP} 1 set ip-nexthop 10.0.0.9", f"{MAP} 1 action permit").terms
    assert (term.conditions, term.changes.unknown_line) == ((MatchUnknown(FIRST_EDIT + 1),), FIRST_EDIT + 2)


def test_static_routes():
    ways = "via blackhole", "distance 200 via 10.1.0.0", "via swp3 type interface", "distance 255 via 10.0.0.1"
    network = IPv4Network("10.5.0.0/16")
    assert understood(*(f"vrf default router static {network} {way}" for way in ways)).static_routes == (
        StaticRoute(network, line=FIRST_EDIT),
        StaticRoute(network, port="swp3", line=FIRST_EDIT + 2),
        StaticRoute(network, IPv4Address("10.1.0.0"), is_floating=True, line=FIRST_EDIT + 1),
    )


def test_vlans_bonds_and_subinterfaces():
    device = understood(
        "bridge domain br vlan 10,20",
        "interface bond1 bond member swp5-6",
        "interface bond1 bridge domain br access 10",
        "interface swp7 bridge domain br",
        "interface swp8 bridge domain br vlan 20",
        "interface vlan10 ip address 10.2.0.1/24",
        "interface swp4.7 ip address 10.3.0.1/24",
        "interface swp1 ip address 10.4.0.1/24",
        "interface bond1 link state down",
    )
    assert {each.name: each.ports for each in device.interfaces} == {
        "lo": (),
        "swp1": ("swp1",),
        "vlan10": ("swp5", "swp6", "swp7"),
        "swp4.7": ("swp4",),
    }
    assert [port.name for port in device.ports if not port.enabled] == ["swp5", "swp6"]


@pytest.mark.parametrize("edit", ["state down", "breakout disabled", "breakout 2x", "breakout loopback"])
def test_a_routed_port_that_is_gone_is_down(edit):
    port = understood(f"interface swp1 link {edit}").ports[0]
    assert (port.name, port.enabled, port.line_of("enabled")) == ("swp1", False, FIRST_EDIT)


def passes_roce(filters):
    deciding = (next((entry for entry in each.entries if entry.covers(17, 4791, 26)), None) for each in filters)
    return all(entry is None or entry.action == "permit" for entry in deciding)


@pytest.mark.parametrize(
    ("rules", "passes"),
    [
        (["9 match ip udp dest-port 4791", "9 action deny", "10 action permit"], False),
        (["10 match ip udp dest-port 4791", "10 action deny", "9 action permit"], True),
        (["1 match ip dest-port 4000:5000", "1 action deny"], False),
        (["1 match ip dscp af31", "1 action deny"], False),
        (["1 match ip protocol tcp", "1 action deny"], True),
        (["1 action log", "2 action deny"], False),
        (["1 action police rate 5", "2 action deny"], False),
    ],
)
@pytest.mark.parametrize("direction", ["inbound", "outbound"])
def test_the_first_rule_by_number_decides(direction, rules, passes):
    port = understood(*(f"acl A rule {rule}" for rule in rules), f"interface swp1 acl A {direction}").ports[0]
    assert passes_roce(getattr(port, direction)) == passes
    assert not (port.inbound and port.outbound)


@pytest.mark.parametrize("edit", ["ip ipv4 forward off", "ipv4 forward disabled"])
def test_a_port_that_does_not_forward_drops_roce(edit):
    assert not passes_roce(understood(f"interface swp1 {edit}").ports[0].inbound)


def test_rates():
    police = "acl A rule 1 action police"
    shaper = "qos egress-shaper S traffic-class 3 max-rate 500", "interface swp1 qos egress-shaper profile S"
    limits = f"{police} mode megabytes-per-second", f"{police} rate 2", "interface swp1 acl A inbound"
    port, other, *_ = understood(*shaper, *limits).ports
    assert (port.qos.limits, other.qos.limits) == ((RateLimit(bps=500e3, priority=3, line=FIRST_EDIT),), ())
    assert port.inbound[0].entries[0].police_bps == 16e6


TENANT = [
    "evpn enable on",
    "nve vxlan source address 10.9.0.1",
    "interface swp1 ip vrf blue",
    "vrf blue evpn vni 7",
    f"vrf blue router bgp {IPV4} route-export to-evpn enable on",
]


@pytest.mark.parametrize(
    "edit",
    [
        "evpn enable off",
        "nve vxlan state disabled",
        "nve vxlan source address 10.9.0.9",
        "vrf blue evpn enable off",
        "vrf blue router bgp enable off",
        f"nv unset vrf blue router bgp {IPV4} route-export",
    ],
)
def test_a_tenant_needs_its_tunnel_and_its_export(edit):
    assert [understood(*TENANT, *edits).tenants[0].enabled for edits in ([], [edit])] == [True, False]


@pytest.mark.parametrize(
    ("edits", "ports"),
    [
        ([f"{BGP} novel on"], [""]),
        ([f"{PEER} novel on"], ["swp2"]),
        ([f"{GROUP} graceful-shutdown on"], ["swp2", "swp3"]),
        ([f"{PEER} update-source lo"], ["swp2"]),
        (["vrf default router ospf area 0 network 10.0.0.0/8"], [""]),
        (["interface swp1-2 router pbr map P"], ["swp1", "swp2"]),
        (["interface swp3 ip ipv6 enable off"], ["swp3"]),
        (["interface swp1 link mtu 9000 sometimes"], ["swp1"]),
        (["maintenance unit all-protocols mode enabled"], [""]),
        (["system config snippet frr.conf 'router bgp 65001'"], [""]),
        (["system config apply ignore /etc/frr/frr.conf"], [""]),
        (["$ sudo vtysh -c 'conf t' -c 'no router bgp'"], [""]),
        (["$ echo 0 > /proc/sys/net/ipv4/ip_forward"], [""]),
        (["nv config apply && sudo ifdown swp1"], [""]),
        (["nv config patch more.yaml"], [""]),
        ([*TENANT, "vrf blue router static 10.0.0.0/8 via blackhole"], ["swp1"]),
        (["interface swp4 vrf red", "vrf red router bgp neighbor swp4 remote-as external"], ["swp4"]),
        (["system config snippet sshd_config 'Banner none'"], []),
        (["system novel on"], []),
        ([f"{MAP} 1 match tag 7"], []),
    ],
)
def test_what_is_beyond_the_model_is_a_doubt_where_it_bears(edits, ports):
    device, line = edited(*edits), len(LEAF) + len(edits)
    assert device.not_understood == (line,)
    assert [(each.line, each.port) for each in device.doubts] == [(line, port) for port in ports]


@pytest.mark.parametrize(("kind", "port"), [("ipv4", "swp2"), ("ipv6", "swp3")])
def test_a_control_plane_list_that_drops_bgp_is_a_doubt(kind, port):
    rule = f"acl A type {kind}", "acl A rule 1 match ip tcp dest-port bgp", "acl A rule 1 action deny"
    assert [each.port for each in edited(*rule, "system control-plane acl A inbound").doubts] == [port]


def test_a_script_is_read_as_the_shell_would_run_it():
    shut = "nv set interface swp1 link state down"
    assert not understood(f"$ echo 'a; b'; sleep 1 && {shut} # why").ports[0].enabled
    assert understood("nv config apply", shut, "nv config detach").ports[0].enabled
    assert not edited(f"{BGP} novel on", f"nv unset {BGP} novel").doubts


def test_lines_are_those_that_stand_at_the_end():
    commands = text_of(
        "interface swp1-2 link mtu 1500",
        "interface swp2 link mtu 9000",
        "interface swp1 link state down",
        "interface swp1 link speed 1G",
        "nv unset interface swp1 link speed",
        "system timezone UTC",
        "system novel on",
    )
    startup = """- set:
    interface:
      swp1: {link: {mtu: 1500, state: {down: {}}}}
      swp2: {link: {mtu: 9000}}
    system:
      timezone: UTC
      novel: on
"""
    for text in (commands, startup):
        assert {line.text: line.status for line in SYSTEM.lines(text, "x")} == {
            "nv set interface swp1 link mtu 1500": "modelled",
            "nv set interface swp2 link mtu 9000": "modelled",
            "nv set interface swp1 link state down": "modelled",
            "nv set system timezone UTC": "harmless",
            "nv set system novel on": "not understood",
        }


@cache
def exported(version):
    site = {"cumulus_version": version, "management": {"apis": ["gnmi", "rest"]}}
    backend = {"switch": {"base": "spectrum-4", "ports": 4}, "transport": "roce", "load_balancing": "adaptive"}
    design = load(cluster(8, **backend), {"site": site, "tenants": {"blue": {"servers": "0-3"}}})
    return SYSTEM.write(intended_configs(design, fabric_of(design), "cumulus")[0], design.site).text


@pytest.mark.parametrize("minor", range(4, 19))
def test_an_export_is_read_whole(minor):
    device = SYSTEM.read(exported(f"5.{minor}"), "x")
    assert (device.not_understood, device.doubts, device.bgp.enabled) == ((), (), True)
    assert all(tenant.enabled for tenant in device.tenants)
    assert not any(service.blocked for service in device.management.services)


@pytest.mark.parametrize("seed", range(40))
def test_a_made_up_line_is_never_lost(seed):
    rng = random.Random(seed)
    lines = exported(rng.choice(["5.8", "5.13", "5.15"])).splitlines()
    words = rng.choice([line for line in lines if line.startswith("nv set") and "description" not in line]).split()
    made_up = [*words[: rng.randint(0, len(words))], "frobnicate", "some", "knob"]
    at = rng.randrange(len(lines))
    text = "\n".join([*lines[:at], " ".join(made_up), *lines[at:]])
    device = SYSTEM.read(text, "x")
    assert device.not_understood == (at + 1,)
    assert [line.number for line in SYSTEM.lines(text, "x") if line.status == "not understood"] == [at + 1]
    if made_up[2:6] == BGP.split():
        assert device.doubts
