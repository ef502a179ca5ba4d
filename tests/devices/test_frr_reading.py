"""Expected values follow FRR's manual and source. tests/real_software holds the reader to bgpd itself."""

import random
from functools import cache
from ipaddress import IPv4Address, IPv4Network

import pytest
from support import cluster

import railwright
from railwright.design.design import load
from railwright.devices import remedies
from railwright.devices.intended import intended_configs
from railwright.devices.systems import SYSTEMS
from railwright.devices.systems.values import password
from railwright.run.workload import fabric_of

FRR = SYSTEMS["frr"]
LEAF = """\
frr defaults {profile}
hostname leaf
interface lo
 ip address 10.9.0.1/32
exit
interface swp1
 ip address 10.0.0.0/31
exit
interface swp2
 ip address 10.1.0.0/31
 ipv6 address fc00::1/64
exit
router bgp 65001
 neighbor UP peer-group
 neighbor 10.1.0.1 remote-as 65100
 neighbor 10.1.0.1 peer-group UP
{router}
 address-family ipv4 unicast
  network 10.0.0.0/31
{family}
 exit-address-family
exit
{top}
"""


def text(router="", family="", top="", profile="datacenter"):
    return LEAF.format(router=router, family=family, top=top, profile=profile)


def read(**parts):
    return FRR.read(text(**parts), "frr.conf")


@cache
def export():
    design = load(cluster(64, switch={"base": "generic", "ports": 16}) | {"tenants": {"red": {"servers": [0, 1]}}})
    return FRR.write(next(iter(intended_configs(design, fabric_of(design)))), design.site).text


@pytest.mark.parametrize(
    ("router", "family", "expected"),
    [
        ("", "", {"port": "swp2", "asn": 65100, "enabled": True, "ipv4": True, "imports": None}),
        ("neighbor UP shutdown message tonight", "", {"enabled": False}),
        ("neighbor UP shutdown\nno neighbor 10.1.0.1 shutdown", "", {"enabled": False}),
        ("neighbor 10.1.0.1 shutdown\nno neighbor 10.1.0.1 shutdown", "", {"enabled": True}),
        ("", "neighbor 10.1.0.1 shutdown", {"enabled": False}),
        ("neighbor UP remote-as external", "", {"asn": None}),
        ("neighbor UP remote-as internal", "", {"asn": 65001}),
        ("neighbor UP remote-as 1.2", "", {"asn": 65538}),
        ("neighbor UP passive\nneighbor UP password x1", "", {"passive": True, "password": password("x1")}),
        ("neighbor UP ttl-security hops 1", "", {"checks_ttl": True}),
        ("neighbor UP local-as 7 no-prepend replace-as", "", {"local_asn": 7, "imports": None, "exports": None}),
        ("no bgp default ipv4-unicast", "", {"ipv4": True}),
        ("", "no neighbor UP activate", {"ipv4": False}),
        ("", "neighbor UP allowas-in", {"allow_own_as": 3}),
        ("", "neighbor UP allowas-in 1\nneighbor UP as-override", {"allow_own_as": 1, "as_override": True}),
        ("", "neighbor UP maximum-prefix 5 80 restart 3", {"most_prefixes": 5}),
        ("", "neighbor UP maximum-prefix 5 warning-only", {"most_prefixes": None}),
        ("", "no neighbor UP send-community", {"sends_communities": False}),
        ("", "no neighbor UP send-community extended", {"sends_communities": True}),
        ("", "neighbor UP default-originate", {"originates_default": True}),
        ("address-family ipv6 unicast\nneighbor UP route-map NONE in\nexit-address-family", "", {"imports": None}),
        ("neighbor UP bfd\nneighbor UP timers 3 9\nneighbor UP update-source swp2", "", {"enabled": True}),
    ],
)
def test_a_session_has_the_settings_of_its_group(router, family, expected):
    device = read(router=router, family=family)
    (neighbour,) = device.bgp.neighbours
    assert {name: getattr(neighbour, name) for name in expected} == expected
    assert (device.not_understood, device.doubts) == ((), ())


def test_the_traditional_profile_passes_no_route_without_a_policy():
    neighbour = read(profile="traditional", family="neighbor UP route-map ALL in", top="route-map ALL permit 10")
    (neighbour,) = neighbour.bgp.neighbours
    assert ([term.action for term in neighbour.imports.terms], neighbour.exports.terms) == (["permit"], ())
    for lenient in ({"router": "no bgp ebgp-requires-policy"}, {"top": "frr version 7.3"}):
        assert read(profile="traditional", **lenient).bgp.neighbours[0].exports is None


def test_a_local_as_is_added_to_the_paths_both_ways():
    (neighbour,) = read(router="neighbor UP local-as 7").bgp.neighbours
    assert [policy.terms[0].changes.prepend for policy in (neighbour.imports, neighbour.exports)] == [(7,), (65001,)]


def test_the_instance_has_its_own_settings():
    plain = read().bgp
    assert (plain.enabled, plain.multipath_relax, plain.max_paths, plain.checks_networks) == (True, False, None, True)
    bgp = read(
        router="bgp shutdown\nbgp bestpath as-path multipath-relax\nno bgp network import-check",
        family="maximum-paths 2\nno network 10.0.0.0 mask 255.255.255.254\nredistribute static metric 5\n"
        "aggregate-address 10.0.0.0/8 summary-only",
    ).bgp
    assert (bgp.enabled, bgp.multipath_relax, bgp.max_paths, bgp.checks_networks) == (False, True, 2, False)
    assert (bgp.networks, bgp.line_of("enabled")) == ((), 17)
    assert [(each.source, each.summary_only) for each in bgp.origins] == [("static", False), ("aggregate", True)]


def test_other_kinds_of_session_are_on_their_ports():
    device = read(
        router="neighbor swp3 interface remote-as external\nbgp listen range 10.0.0.0/24 peer-group UP\n"
        "neighbor fc00::2 remote-as 7\nneighbor fc00::2 capability extended-nexthop\nneighbor fc00::3 remote-as 8"
    )
    found = [(each.port, each.address, each.listens) for each in device.bgp.neighbours[1:]]
    assert found == [("swp3", None, None), ("swp2", None, None), ("swp1", None, IPv4Network("10.0.0.0/24"))]
    assert [port.name for port in device.ports] == ["swp1", "swp2", "swp3"]


@pytest.mark.parametrize(
    ("routes", "expected"),
    [
        (["Null0"], [(None, "", False)]),
        (["reject 250"], [(None, "", True)]),
        (["10.1.0.1 swp2 tag 300"], [(IPv4Address("10.1.0.1"), "swp2", False)]),
        (["blackhole 5", "swp1 2", "swp2 255"], [(None, "swp1", False)]),
        (["blackhole", "blackhole 250"], [(None, "", True)]),
        (["blackhole vrf mgmt"], []),
    ],
)
def test_static_routes_count_by_their_distance(routes, expected):
    device = read(top="\n".join(f"ip route 10.5.0.0/16 {route}" for route in routes))
    assert [(each.next_hop, each.port, each.is_floating) for each in device.static_routes] == expected
    assert not device.doubts


@pytest.mark.parametrize(
    ("parts", "port"),
    [
        ({"top": "router ospf"}, ""),
        ({"top": "ip route 10.5.0.0/16 10.1.0.1 table 7"}, ""),
        ({"top": "ip protocol bgp route-map MISSING"}, ""),
        ({"top": "router bgp 65002"}, ""),
        ({"top": "!$ iptables -A FORWARD -j DROP\n!$ echo 1 > /proc/sys/net/ipv4/ip_forward"}, ""),
        ({"top": "interface swp1\n pbr-policy X"}, "swp1"),
        ({"router": "bgp graceful-shutdown"}, ""),
        ({"router": "neighbor UP update-source lo"}, "swp2"),
        ({"family": "neighbor UP remove-private-AS"}, "swp2"),
        ({"family": "table-map X"}, ""),
    ],
)
def test_what_is_beyond_the_model_casts_doubt(parts, port):
    device = read(**parts)
    (doubt,) = device.doubts
    assert (doubt.port, device.not_understood) == (port, (doubt.line,))


def test_a_map_that_only_sets_the_source_address_filters_nothing():
    device = read(top="route-map SRC permit 10\n set src 10.9.0.1\nexit\nip protocol bgp route-map SRC")
    assert (device.not_understood, device.doubts) == ((), ())


def test_ports_and_forwarding_are_turned_off_and_on():
    device = read(top="no ip forwarding\ninterface swp2\n shutdown")
    assert (device.forwards, [port.enabled for port in device.ports]) == (False, [True, False])
    fix = FRR.commands(device, remedies.EnablePorts(device.ports[1:]))
    assert read(top="\n".join(["interface swp2", " shutdown", "end", *fix])).ports[1].enabled


@pytest.mark.parametrize("lost", ["advertise-all-vni", "advertise ipv4 unicast", "ip link set dev vni"])
def test_a_tenant_needs_its_tunnel_and_its_announcement(lost):
    device = FRR.read(export(), "leaf0.conf")
    assert (device.not_understood, device.doubts, device.management) == ((), (), None)
    assert [(each.vrf, each.enabled) for each in device.tenants] == [("red", True)]
    edited = "\n".join(row for row in export().split("\n") if lost not in row)
    assert not FRR.read(edited, "leaf0.conf").tenants[0].enabled


def test_indents_and_the_heading_of_vtysh_make_no_difference():
    shown = "Building configuration...\n\nCurrent configuration:\n" + text().replace("\n ", "\n") + "end\n"
    assert FRR.resemblance(shown)
    assert FRR.read(shown, "shown") == read()


def test_a_made_up_line_is_never_lost():
    rng, rows = random.Random(1), export().split("\n")
    for at in range(len(rows)):
        made_up = rng.choice(["frobnicate 7", " neighbor FABRIC frobnicate", "!$ frobnicate", " bgp frobnicate"])
        edited = "\n".join([*rows[:at], made_up, *rows[at:]])
        unread = [line.number for line in FRR.lines(edited, "x") if line.status == "not understood"]
        assert unread == list(FRR.read(edited, "x").not_understood) == [at + 1]


def test_an_export_passes_its_audit_and_a_shut_instance_does_not(tmp_path):
    design = cluster(64, switch={"base": "generic", "ports": 16}, transport="roce")
    railwright.plan(design).export("frr", tmp_path)
    assert not railwright.audit(tmp_path, design=design).findings
    leaf = tmp_path / "leaf0.conf"
    leaf.write_text(leaf.read_text().replace(" bgp router-id", " bgp shutdown\n bgp router-id"))
    assert "host-unreachable" in {each.rule for each in railwright.audit(tmp_path).findings}
