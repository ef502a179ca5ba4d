"""Expected values follow the templates of frrcfgd and bgpcfgd, and orchagent's source."""

import json
import random
from functools import cache
from ipaddress import IPv4Address, IPv4Network

import pytest
from support import cluster

from railwright.design.design import load
from railwright.devices.intended import intended_configs
from railwright.devices.model import Password
from railwright.devices.policy import MatchPrefix, MatchUnknown, PrefixRange
from railwright.devices.split_configs import joined
from railwright.devices.systems.sonic import SYSTEM
from railwright.run.workload import fabric_of

UP = {"admin_status": "up", "speed": "400000"}
PEER, FAMILY = "BGP_NEIGHBOR|default|10.1.0.1", "BGP_NEIGHBOR_AF|default|10.1.0.1|ipv4_unicast"
METADATA, GLOBALS = "DEVICE_METADATA|localhost", "BGP_GLOBALS|default"
SWITCH = {
    METADATA: {"hostname": "leaf", "bgp_asn": "65001"},
    "PORT|Ethernet0": UP,
    "PORT|Ethernet8": UP,
    "PORT|Ethernet16": UP,
    "INTERFACE|Ethernet8": {},
    "INTERFACE|Ethernet8|10.1.0.0/31": {},
    "LOOPBACK_INTERFACE|Loopback0|10.9.0.1/32": {},
    "VLAN|Vlan10": {"vlanid": "10"},
    "VLAN_MEMBER|Vlan10|Ethernet0": {"tagging_mode": "untagged"},
    "VLAN_INTERFACE|Vlan10": {},
    "VLAN_INTERFACE|Vlan10|10.0.0.1/24": {},
    PEER: {"asn": "65100"},
}
FRRCFGD = {
    METADATA: {"frr_mgmt_framework_config": "true"},
    GLOBALS: {"local_asn": "65001"},
    FAMILY: {"admin_status": "up", "route_map_in": ["ALL"], "route_map_out": ["ALL"]},
    "ROUTE_MAP|ALL|10": {"route_operation": "permit"},
}


def text(*edits):
    tables = {}
    for rows in (SWITCH, *edits):
        for name, fields in rows.items():
            table, _, key = name.partition("|")
            row = tables.setdefault(table, {}).get(key, {}) | fields
            tables[table][key] = {field: value for field, value in row.items() if value is not None}
    return json.dumps(tables, indent=1)


def read(*edits):
    return SYSTEM.read(text(*edits), "leaf.json")


def understood(*edits):
    device = read(*edits)
    assert (device.not_understood, device.doubts) == ((), ())
    return device


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({}, {"port": "Ethernet8", "asn": 65100, "enabled": True, "ipv4": True}),
        ({PEER: {"admin_status": "down"}}, {"enabled": False}),
        ({PEER: {"peer_type": "external"}}, {"asn": None, "enabled": True}),
        ({PEER: {"passive_mode": "true", "auth_password": "x"}}, {"passive": True, "password": Password()}),
        ({PEER: {"peer_group_name": "G"}, "BGP_PEER_GROUP|default|G": {"admin_status": "down"}}, {"enabled": False}),
        ({GLOBALS: {"default_shutdown": "true"}}, {"enabled": False}),
        ({FAMILY: {"admin_status": "down"}}, {"ipv4": False}),
        ({FAMILY: {"admin_status": None}}, {"ipv4": False}),
        ({FAMILY: {"admin_status": None}, GLOBALS: {"default_ipv4_unicast": "true"}}, {"ipv4": True}),
        ({"VERSIONS|DATABASE": {"VERSION": "version_202411_01"}}, {"ipv4": False}),
        ({FAMILY: {"max_prefix_limit": "4", "allow_as_in": "true"}}, {"most_prefixes": 4, "allow_own_as": 3}),
        ({FAMILY: {"send_community": "none"}}, {"sends_communities": False}),
    ],
)
def test_frrcfgd_sets_up_sessions(edit, expected):
    (neighbour,) = understood(FRRCFGD, edit).bgp.neighbours
    assert {name: getattr(neighbour, name) for name in expected} == expected


def test_frrcfgd_announces_only_what_it_is_told_to_and_needs_policies():
    bgp = understood(
        FRRCFGD,
        {
            FAMILY: {"route_map_out": None},
            "BGP_GLOBALS_AF_AGGREGATE_ADDR|default|ipv4_unicast|10.0.0.0/8": {"summary_only": "true"},
            "ROUTE_REDISTRIBUTE|default|connected|bgp|ipv4": {},
        },
    ).bgp
    assert (bgp.networks, bgp.multipath_relax, bgp.neighbours[0].exports.terms) == ((), False, ())
    assert [(each.source, each.summary_only) for each in bgp.origins] == [("aggregate", True), ("connected", False)]


def test_route_maps_take_their_prefix_sets_in_order():
    edit = {
        "ROUTE_MAP|ALL|5": {"route_operation": "deny", "match_prefix_set": "P"},
        "PREFIX_SET|P": {"mode": "IPv4"},
        "PREFIX|P|20|10.0.0.0/8|24..32": {"action": "permit"},
        "PREFIX|P|10|10.1.0.0/16|exact": {"action": "deny"},
    }
    deny, permit = understood(FRRCFGD, edit).bgp.neighbours[0].imports.terms
    assert (deny.action, permit.action, type(deny.conditions[0])) == ("deny", "permit", MatchPrefix)
    assert [entry._replace(line=0) for entry in deny.conditions[0].entries] == [
        PrefixRange(False, IPv4Network("10.1.0.0/16"), 16, 16),
        PrefixRange(True, IPv4Network("10.0.0.0/8"), 24, 32),
    ]


@pytest.mark.parametrize(
    "edit",
    [
        {"ROUTE_MAP|ALL|10": {"match_med": "5"}},
        {"ROUTE_MAP|ALL|10": {"match_as_path": "A"}, "AS_PATH_SET|A": {"as_path_set_member": ["^6[0-9]+"]}},
    ],
)
def test_a_condition_beyond_the_model_is_unknown_on_its_line(edit):
    device = read(FRRCFGD, edit)
    (condition,) = device.bgp.neighbours[0].imports.terms[0].conditions
    assert (type(condition), len(device.not_understood), device.doubts) == (MatchUnknown, 1, ())


def test_bgpcfgd_announces_the_loopback_and_vlans_but_no_routed_port():
    device = understood({METADATA: {"type": "ToRRouter"}})
    (neighbour,) = device.bgp.neighbours
    assert device.bgp.networks == (IPv4Network("10.9.0.1/32"), IPv4Network("10.0.0.0/24"))
    assert (neighbour.enabled, neighbour.ipv4, neighbour.exports, neighbour.allow_own_as) == (True, True, None, 1)
    assert [(each.name, each.ports) for each in device.interfaces] == [("Loopback0", ()), ("Vlan10", ("Ethernet0",))]


@pytest.mark.parametrize(
    "edit",
    [{PEER: {"admin_status": "down"}}, {METADATA: {"default_bgp_status": "down"}}, {PEER: {"local_addr": "10.7.0.0"}}],
)
def test_bgpcfgd_keeps_a_session_down(edit):
    assert not understood(edit).bgp.neighbours[0].enabled


def test_with_traffic_shifted_away_only_the_loopback_is_announced():
    permit, deny = understood({"BGP_DEVICE_GLOBAL|STATE": {"tsa_enabled": "true"}}).bgp.neighbours[0].exports.terms
    assert [str(entry.network) for entry in permit.conditions[0].entries] == ["10.9.0.1/32"]
    assert (deny.action, deny.conditions) == ("deny", ())


def test_a_peer_range_listens_and_is_sent_nothing():
    edit = {"BGP_PEER_RANGE|R": {"ip_range": ["10.0.0.0/25", "fc00::/64"], "peer_asn": "65432"}}
    listener = understood(edit).bgp.neighbours[1]
    assert (listener.port, listener.listens, listener.asn) == ("Vlan10", IPv4Network("10.0.0.0/25"), 65432)
    assert [term.action for term in listener.exports.terms] == ["deny"]


@pytest.mark.parametrize("manager", [{}, FRRCFGD])
def test_a_disabled_container_takes_bgp_and_static_routes_with_it(manager):
    route = {
        "STATIC_ROUTE|default|10.5.0.0/16": {
            "nexthop": "10.1.0.1,0.0.0.0",
            "blackhole": "false,true",
            "distance": "0,250",
        }
    }
    routes = understood(manager, route).static_routes
    assert [(each.next_hop, each.is_floating) for each in routes] == [(IPv4Address("10.1.0.1"), False), (None, True)]
    device = understood(manager, route, {"FEATURE|bgp": {"state": "disabled"}})
    assert (device.bgp.enabled, device.static_routes) == (False, ())


@pytest.mark.parametrize(
    ("bundle", "enabled"),
    [({"admin_status": "up"}, True), ({}, False), ({"admin_status": "up", "min_links": "2"}, False)],
)
def test_a_bundle_is_down_by_default_and_without_enough_members(bundle, enabled):
    device = understood({"PORTCHANNEL|PortChannel1": bundle, "PORTCHANNEL_MEMBER|PortChannel1|Ethernet16": {}})
    assert device.ports[2].enabled is enabled


@pytest.mark.parametrize(
    ("edit", "ports"),
    [
        ({METADATA: {"docker_routing_config_mode": "split"}}, [""]),
        ({"FEATURE|swss": {"state": "disabled"}}, [""]),
        ({GLOBALS: {"graceful_shutdown": "true"}}, [""]),
        ({"OSPFV2_ROUTER|default": {"enable": "true"}}, [""]),
        ({"STATIC_ROUTE|10.5.0.0/16": {"nexthop": "10.1.0.1", "nexthop-vrf": "Vrf1"}}, [""]),
        ({PEER: {"admin_status": "perhaps"}}, ["Ethernet8"]),
        ({FAMILY: {"unsuppress_map_name": "X"}}, ["Ethernet8"]),
        ({"PORT|Ethernet16": {"macsec": "P"}}, ["Ethernet16"]),
        ({"BGP_NEIGHBOR|default|fc00::1": {"asn": "7", "novel": "1"}}, []),
    ],
)
def test_what_is_beyond_the_model_casts_doubt_as_far_as_it_reaches(edit, ports):
    assert [doubt.port for doubt in read(FRRCFGD, edit).doubts] == ports


def test_acl_rules_count_from_the_highest_priority_with_no_implicit_deny():
    device = understood(
        {
            "ACL_TABLE|EDGE": {"TYPE": "L3", "stage": "INGRESS", "ports@": "Ethernet0,Ethernet8"},
            "ACL_RULE|EDGE|low": {"PRIORITY": "9", "PACKET_ACTION": "FORWARD", "POLICER_ACTION": "SLOW"},
            "ACL_RULE|EDGE|roce": {
                "priority": "10",
                "packet_action": "drop",
                "IP_PROTOCOL": "17",
                "L4_DST_PORT": "4791",
            },
            "ACL_RULE|EDGE|one": {"PRIORITY": "99", "PACKET_ACTION": "DROP", "IN_PORTS": "Ethernet8", "DSCP": "26/62"},
            "ACL_RULE|EDGE|six": {"PRIORITY": "99", "PACKET_ACTION": "DROP", "ETHER_TYPE": "0x86dd"},
            "POLICER|SLOW": {"meter_type": "bytes", "mode": "sr_tcm", "cir": "1000", "red_packet_action": "drop"},
        }
    )
    (host,), (uplink,), spare = (port.inbound for port in device.ports)
    assert [(each.name, each.action, each.police_bps) for each in host.entries] == [
        ("roce", "deny", None),
        ("low", "permit", 8000),
    ]
    assert (host.entries[0].ports, uplink.entries[0].dscps, spare) == ((range(4791, 4792),), {26, 27}, ())


def test_a_schedulers_peak_rate_is_in_bytes():
    edit = {"SCHEDULER|S": {"pir": "125000000"}, "QUEUE|Ethernet0|3": {"scheduler": "S"}}
    device = understood(edit, {"PORT_QOS_MAP|Ethernet8": {"scheduler": "S"}})
    assert [[(each.bps, each.priority) for each in port.qos.limits] for port in device.ports] == [
        [(1e9, 3)],
        [(1e9, None)],
        [],
    ]


@pytest.mark.parametrize(
    ("profiles", "lacking"),
    [({}, [False, False]), ({0: "room"}, [False, True]), ({0: "NULL", 8: "gone"}, [False, True])],
)
def test_a_lossless_port_lacks_buffers_only_if_others_have_them(profiles, lacking):
    lossless = {f"PORT_QOS_MAP|Ethernet{number}": {"pfc_enable": "3"} for number in (0, 8)}
    groups = {f"BUFFER_PG|Ethernet{number}|3-4": {"profile": name} for number, name in profiles.items()}
    device = read(lossless, groups, {"BUFFER_PROFILE|room": {"xoff": "1000"}})
    assert [port.qos.lacks_buffers for port in device.ports[:2]] == lacking


def test_each_form_gives_the_same_statements_and_no_context_holds_a_secret():
    more = {"QUEUE|Ethernet0|3": {"wred_profile": "W"}, "SNMP_COMMUNITY|hunter2": {"TYPE": "RO"}}
    nested = text(FRRCFGD, more)
    flat = {
        f"{table}|{key}": {"value": row or {"NULL": "NULL"}}
        for table, rows in json.loads(nested.replace('"W"', '"[WRED_PROFILE|W]"')).items()
        for key, row in rows.items()
    }
    one, other = ({line[:2] for line in SYSTEM.lines(each, "x")} for each in (nested, json.dumps(flat)))
    assert one == other
    assert ("PORT > Ethernet0", "speed: 400000") in one
    assert not any("hunter2" in context for context, _ in one)


TENANT = {
    "VRF|Vrf_red": {"vni": "7"},
    "VLAN|Vlan7": {"vlanid": "7"},
    "VLAN_INTERFACE|Vlan7": {"vrf_name": "Vrf_red"},
    "VXLAN_TUNNEL|vtep": {"src_ip": "10.9.0.1"},
    "VXLAN_EVPN_NVO|nvo": {"source_vtep": "vtep"},
    "VXLAN_TUNNEL_MAP|vtep|map": {"vlan": "Vlan7", "vni": "7"},
    "BGP_GLOBALS|Vrf_red": {"local_asn": "65001"},
    "BGP_GLOBALS_AF|default|l2vpn_evpn": {"advertise-all-vni": "true"},
    "BGP_GLOBALS_AF|Vrf_red|l2vpn_evpn": {"advertise-ipv4-unicast": "true"},
}


@pytest.mark.parametrize("lacking", [None, *list(TENANT)[2:]])
def test_a_tenant_in_the_tables_needs_each_of_its_rows(lacking):
    device = SYSTEM.read(text(FRRCFGD, {name: row for name, row in TENANT.items() if name != lacking}), "x")
    assert [(each.vni, each.enabled) for each in device.tenants] == [(7, lacking is None)]


@pytest.mark.parametrize(("port", "doubted"), [("PortChannel1", set()), ("Ethernet0", {"Ethernet0"})])
def test_frrs_own_config_names_the_interfaces_of_the_tables(port, doubted):
    bundle = {
        METADATA: {"docker_routing_config_mode": "split"},
        "PORTCHANNEL|PortChannel1": {"admin_status": "up"},
        "PORTCHANNEL_MEMBER|PortChannel1|Ethernet16": {},
        "PORTCHANNEL_INTERFACE|PortChannel1": {"ipv6_use_link_local_only": "enable"},
    }
    frr = (
        "ip route 10.5.0.0/16 PortChannel1\nrouter bgp 65001\n neighbor 10.1.0.1 remote-as 65100\n"
        f" neighbor {port} interface remote-as external\n"
    )
    device = SYSTEM.read(joined(text(bundle), frr), "x")
    assert [each.port for each in device.bgp.neighbours] == ["Ethernet8", port.replace("PortChannel1", "Ethernet16")]
    assert [each.port for each in device.static_routes] == ["Ethernet16"]
    assert {each.port for each in device.doubts} == doubted


@cache
def export():
    design = load(cluster(64, switch={"base": "generic", "ports": 16}, transport="roce"))
    return SYSTEM.write(next(iter(intended_configs(design, fabric_of(design)))), design.site).text


def test_an_export_is_understood_wherever_its_tables_stand():
    """Files share the tables that they have in common, and must not share their lines."""
    first, moved = SYSTEM.read(export(), "x"), SYSTEM.read("\n\n" + export(), "x")
    assert (first.not_understood, first.doubts) == ((), ())
    assert moved.ports[0].qos.line_of("lossless") == first.ports[0].qos.line_of("lossless") + 2


def test_a_made_up_field_or_table_is_never_lost():
    rng = random.Random(1)
    for table in [*sorted(json.loads(export()).keys() - {"VERSIONS"}), "NOVEL"]:
        tables = json.loads(export())
        rows = tables.setdefault(table, {"row": {}})
        rows[rng.choice(list(rows))]["frobnicate"] = "7"
        edited = json.dumps(tables, indent=1)
        unread = {line.number for line in SYSTEM.lines(edited, "x") if line.status == "not understood"}
        assert unread == set(SYSTEM.read(edited, "x").not_understood)
        assert edited[: edited.index("frobnicate")].count("\n") + 1 in unread, table


def test_values_of_any_type_are_read_without_a_crash():
    rng, junk = random.Random(2), ["", "x y", "-1", "9" * 40, "1,2", "a|b", None, 7, True, [], [{}], {"a": 1}]
    for _ in range(150):
        tables = json.loads(rng.choice([export(), text(), text(FRRCFGD)]))
        for rows in rng.sample(list(tables.values()), 5):
            key = rng.choice(list(rows))
            rows[key] |= {field: rng.choice(junk) for field in rows[key] if rng.random() < 0.4}
            rows[key[: rng.randrange(len(key))]] = rng.choice([rows[key], rows[key], 7])
        SYSTEM.lines(json.dumps(tables), "x")
