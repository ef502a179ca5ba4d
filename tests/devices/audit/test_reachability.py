"""Who reaches whom. Hosts 2n and 2n + 1 are on leaf n, and each leaf has one link to each of two spines."""

import random
from ipaddress import IPv4Network

import pytest
from support.routing_edits import EDITS, edited
from support.small_fabric import DESIGN, exported, line_of, of_reachability, written

import railwright
from railwright.design.site import Site
from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.inventory import Inventory, Switch
from railwright.devices.audit.reachability.hosts import members
from railwright.devices.filters import TCP, UDP, Filter, FilterEntry
from railwright.devices.systems import SYSTEMS

LEAF0, SPINE = "router bgp 4200000001\n", "router bgp 4200000000\n"
FAMILY = " address-family ipv4 unicast\n  "
ON_LEAF0 = ["server0:nic0", "server1:nic0"]
NOT_HOST_2 = "ip prefix-list P seq 5 deny 10.0.0.4/31\nip prefix-list P seq 9 permit 0.0.0.0/0 le 32\n"

CUTS = {
    "BGP is shut down": (("leaf0", f"{LEAF0} bgp shutdown"), "bgp shutdown", ON_LEAF0),
    "session is shut down on swp3 and swp4": (
        ("leaf0", f"{LEAF0} neighbor FABRIC shutdown"),
        "neighbor FABRIC shutdown",
        ON_LEAF0,
    ),
    "carries no IPv4": (
        ("leaf0", f"{LEAF0}{FAMILY}no neighbor FABRIC activate"),
        "no neighbor FABRIC activate",
        ON_LEAF0,
    ),
    "IP routing is off": (("leaf0", "no ip forwarding"), "no ip forwarding", ON_LEAF0),
    "neighbours expect AS 4200000001": (("leaf0", LEAF0, "router bgp 65009\n"), "router bgp 65009", ON_LEAF0),
    "shuts down swp2": (("leaf0", "interface swp2\n shutdown"), "shutdown", ["server1:nic0"]),
    "does not announce the network of swp1": (
        ("leaf0", "  network 10.0.0.0/31\n", ""),
        LEAF0.strip(),
        ["server0:nic0"],
    ),
    "static route drops": (
        ("spine1", "ip route 10.0.0.5/32 blackhole"),
        "ip route 10.0.0.5/32 blackhole",
        ["server2:nic0"],
    ),
    "round in a loop": (
        ("spine0", "ip route 10.0.0.4/31 10.64.0.1"),
        "ip route 10.0.0.4/31 10.64.0.1",
        ["server2:nic0"],
    ),
    "policy P holds back": (
        ("leaf1", f"{NOT_HOST_2}router bgp 4200000002\n{FAMILY}neighbor FABRIC prefix-list P out"),
        "ip prefix-list P seq 5 deny 10.0.0.4/31",
        ["server2:nic0"],
    ),
    "limit of 2 prefixes": (
        ("leaf0", f"{LEAF0}{FAMILY}neighbor FABRIC maximum-prefix 2"),
        "neighbor FABRIC maximum-prefix 2",
        ON_LEAF0,
    ),
}
LOSSES = {
    "session is shut down on swp3": ("leaf0", f"{LEAF0} neighbor 10.64.0.0 shutdown"),
    "shuts down swp1": ("spine0", "interface swp1\n shutdown"),
    "at most 1 of the equal paths": ("leaf0", "maximum-paths 2", "maximum-paths 1"),
    "policy L makes equal paths unequal": (
        "leaf0",
        f"route-map L permit 1\n set local-preference 200\n{LEAF0}{FAMILY}neighbor 10.64.0.0 route-map L in",
    ),
    "policy P refuses routes on swp3": ("leaf0", f"{NOT_HOST_2}{LEAF0}{FAMILY}neighbor 10.64.0.0 prefix-list P in"),
    "static route takes the place": ("leaf0", "ip route 10.0.0.4/31 10.64.0.0"),
}


def audited(tmp_path, *edits, nos="frr", **options):
    return of_reachability(railwright.audit(written(tmp_path / "new", nos, *edits), simulate=False, **options))


@pytest.mark.parametrize("design", [None, DESIGN])
@pytest.mark.parametrize("words", CUTS)
def test_a_host_that_is_cut_off_is_one_error_with_the_line_and_the_hosts(tmp_path, words, design):
    edit, line, hosts = CUTS[words]
    (error,) = (each for each in audited(tmp_path, edit, design=design) if each.severity == "error")
    assert (error.rule, error.device, line_of(error), error.hosts) == ("host-unreachable", edit[0], line, hosts)
    assert words in error.message


@pytest.mark.parametrize("words", LOSSES)
def test_a_lost_path_is_a_warning_with_its_share(tmp_path, words):
    (warning,) = audited(tmp_path, LOSSES[words])
    assert (warning.rule, warning.severity, warning.device) == ("capacity-lost", "warning", LOSSES[words][0])
    assert words in warning.message
    assert "leaf0 loses 1 of its 2 uplinks (50%)" in warning.message


SET_PASSWORD = {
    "frr": (r"(?m)^ neighbor FABRIC peer-group$", r"\g<0>\n neighbor FABRIC password {}"),
    "eos": (r"(?m)^   neighbor FABRIC peer group$", r"\g<0>\n   neighbor FABRIC password {}"),
    "nxos": (r"(?m)^  template peer FABRIC$", r"\g<0>\n    password {}"),
    "cumulus": (r"(?m)^(nv set .* neighbor \S+) remote-as .*$", r"\g<0>\n\1 password {}"),
    "junos": (r"(?m)\Z", r"set protocols bgp group FABRIC authentication-key {}\n"),
}


@pytest.mark.parametrize(
    ("nos", "usual", "on_leaf0", "outcome"),
    [
        *((nos, "hunter2", "hunter3", "differs") for nos in SET_PASSWORD),
        ("eos", "hunter2", "0 hunter2", "same"),
        ("nxos", "3 hunter2", "3 hunter2", "same"),
        ("eos", "7 hunter2", "7 hunter3", "unknown"),
        ("nxos", "3 hunter2", "hunter2", "unknown"),
        ("junos", '"$9$hunter2"', '"$9$hunter3"', "unknown"),
        ("frr", "<removed>", "<removed>", "unknown"),
    ],
)
def test_passwords_are_compared_where_the_configs_allow_and_never_shown(tmp_path, nos, usual, on_leaf0, outcome):
    place, line = SET_PASSWORD[nos]
    passwords = dict.fromkeys(("leaf1", "leaf2", "leaf3", "spine0", "spine1"), usual) | {"leaf0": on_leaf0}
    edits = [(name, place, line.format(text)) for name, text in passwords.items()]
    audit = railwright.audit(written(tmp_path, nos, *edits))
    found = [(each.device, each.hosts, "password" in each.message) for each in of_reachability(audit)]
    assert found == ([("leaf0", ON_LEAF0, True)] if outcome == "differs" else [])
    assert ("cannot be compared" in str(audit.to_dict())) == (outcome == "unknown")
    assert "hunter" not in f"{audit}{audit.to_dict()}"


def test_a_wrong_as_is_an_error_though_another_path_is_left(tmp_path):
    (error,) = audited(tmp_path, ("leaf0", "10.64.0.0 remote-as 4200000000", "10.64.0.0 remote-as 65009"))
    assert (error.rule, error.severity, line_of(error)) == (
        "link-mismatch",
        "error",
        "neighbor 10.64.0.0 remote-as 65009",
    )


def test_leaves_that_share_an_as_lose_each_other_unless_they_allow_it(tmp_path):
    shared = [(name, "4200000002", "4200000001") for name in ("leaf1", "spine0", "spine1")]
    errors = audited(tmp_path, *shared)
    assert {(each.device, tuple(each.hosts)) for each in errors} == {
        ("leaf0", tuple(ON_LEAF0)),
        ("leaf1", ("server2:nic0", "server3:nic0")),
    }
    allowing = [(name, f"{LEAF0}{FAMILY}neighbor FABRIC allowas-in") for name in ("leaf0", "leaf1")]
    assert not audited(tmp_path, *shared, *allowing)


def test_an_aggregate_or_a_default_route_may_stand_in_for_the_hosts_routes(tmp_path):
    assert not audited(tmp_path, ("leaf0", f"{LEAF0}{FAMILY}aggregate-address 10.0.0.0/30 summary-only"))
    only_default = f"ip prefix-list D seq 5 permit 0.0.0.0/0\n{LEAF0}{FAMILY}neighbor FABRIC prefix-list D in"
    sending = [(name, f"{SPINE}{FAMILY}neighbor FABRIC default-originate") for name in ("spine0", "spine1")]
    assert [each.rule for each in audited(tmp_path, ("leaf0", only_default))] == ["host-unreachable"]
    assert not audited(tmp_path, ("leaf0", only_default), *sending)


def test_a_policy_beyond_the_model_fails_only_where_it_matters(tmp_path):
    lists = "bgp as-path access-list A seq 5 permit ^(1|2)+_[0-9]*$\n"
    bound = f"route-map M permit 9\n{LEAF0}{FAMILY}neighbor FABRIC route-map M in"
    (error,) = audited(tmp_path, ("leaf0", f"{lists}route-map M deny 1\n match as-path A\n{bound}"))
    assert (error.rule, error.severity, error.hosts) == ("reachability-unknown", "error", ON_LEAF0)
    assert not audited(tmp_path, ("leaf0", f"{lists}route-map M permit 1\n match as-path A\n{bound}"))


def test_another_routing_protocol_is_unknown_and_not_called_broken(tmp_path):
    found = audited(tmp_path, *((name[:-5], r"(?s)router bgp.*", "router ospf\nexit\n") for name in exported("frr")))
    assert {each.rule for each in found} == {"reachability-unknown"}


@pytest.mark.parametrize(
    "edit",
    [
        f"{LEAF0} neighbor FABRIC shutdown",
        f"{LEAF0}{FAMILY}neighbor FABRIC route-map UNDEFINED in",
        f"{LEAF0}{FAMILY}neighbor FABRIC route-map UNDEFINED out",
    ],
)
def test_a_lone_leaf_must_reach_the_rest(tmp_path, edit):
    (error,) = of_reachability(railwright.audit(written(tmp_path, "frr", ("leaf0", edit)) / "leaf0.conf"))
    assert (error.severity, error.hosts) == ("error", ON_LEAF0)
    assert "the rest of the network" in error.message


def test_the_design_shows_a_link_or_a_host_that_has_left_the_configs(tmp_path):
    link = [("leaf0", r"interface swp3\n.*\n.*\nexit\n| neighbor 10.64.0.0 .*\n|.*dev swp3.*\n", "")]
    link.append(("spine0", r"interface swp1\n.*\n.*\nexit\n| neighbor 10.64.0.1 .*\n|.*dev swp1.*\n", ""))
    assert not audited(tmp_path, *link)
    assert {each.rule for each in audited(tmp_path, *link, design=DESIGN)} == {"capacity-lost"}
    (error,) = audited(tmp_path, ("leaf0", r"10\.0\.0\.0/31", "10.9.0.0/31"), design=DESIGN)
    assert (error.rule, error.hosts) == ("host-unreachable", ["server0:nic0"])


def test_a_host_s_port_in_another_vrf_cuts_it_off(tmp_path):
    (error,) = audited(tmp_path, ("leaf0", "interface Ethernet1/1\n   vrf red"), nos="eos")
    assert (error.rule, error.hosts, line_of(error)) == ("host-unreachable", ["server0:nic0"], "vrf red")


def test_a_leaf_without_bgp_is_one_finding(tmp_path):
    (error,) = audited(tmp_path, ("leaf0", r"(?s)router bgp.*", ""))
    assert (error.device, error.hosts) == ("leaf0", ON_LEAF0)


def test_a_second_file_of_one_switch_fails_only_if_it_differs(tmp_path):
    text = (written(tmp_path, "frr") / "leaf0.conf").read_text()
    (tmp_path / "saved.conf").write_text(text)
    assert not of_reachability(railwright.audit(tmp_path))
    (tmp_path / "saved.conf").write_text(f"{text}{LEAF0} bgp shutdown\n")
    assert [each.rule for each in of_reachability(railwright.audit(tmp_path))] == ["reachability-unknown"]


def test_ports_that_have_left_one_config_are_missed(tmp_path):
    (error,) = audited(tmp_path, ("leaf0", "default interface Ethernet3/1,4/1"), nos="eos")
    assert (error.severity, error.device, error.hosts) == ("error", "leaf0", ON_LEAF0)
    (warning,) = audited(tmp_path, ("leaf0", "default interface Ethernet1/1"), nos="eos")
    assert "10.0.0.0/31, which no port has" in warning.message


def test_a_config_that_is_cut_off_before_its_ports_fails(tmp_path):
    (error,) = audited(tmp_path, ("leaf0", r"(?s)interface Ethernet1/1.*", ""), nos="eos")
    assert (error.rule, error.device) == ("link-mismatch", "leaf0")


def test_all_hosts_may_move_into_one_tenant(tmp_path):
    railwright.plan(DESIGN | {"tenants": {"red": {"servers": "0-7"}}}).export("frr", tmp_path / "new")
    assert not of_reachability(railwright.audit(tmp_path / "new", baseline=written(tmp_path / "old", "frr")))


def test_an_uplink_in_a_vrf_is_at_fault_only_if_a_session_needs_it(tmp_path):
    in_vrf = ("leaf0", "interface Ethernet3/1\n   vrf red")
    (error,) = audited(tmp_path, in_vrf, nos="eos")
    assert (error.rule, line_of(error)) == ("link-mismatch", "vrf red")
    without_session = [("leaf0", r".*neighbor 10\.64\.0\.0 .*\n", ""), ("spine0", r".*neighbor 10\.64\.0\.1 .*\n", "")]
    assert not [each for each in audited(tmp_path, in_vrf, *without_session, nos="eos") if each.severity == "error"]


def test_subnets_that_are_redistributed_count_as_hosts(tmp_path):
    vlan = "vlan 9\ninterface Ethernet9/1\n   switchport access vlan 9\ninterface Vlan9\n   ip address 10.9.0.1/24\n"
    assert not audited(tmp_path, ("leaf0", vlan), nos="eos")
    edit = ("leaf0", f"{vlan}{LEAF0}   redistribute connected\n   neighbor FABRIC shutdown")
    (error,) = audited(tmp_path, edit, nos="eos")
    assert "leaf0 Vlan9 (10.9.0.0/24)" in error.hosts


def test_all_files_of_a_sonic_export_may_be_named(tmp_path):
    assert len(railwright.audit(*railwright.plan(DESIGN).export("sonic", tmp_path)).devices) == 6


def test_a_pair_of_leaves_may_share_a_subnet_in_several_vrfs(tmp_path):
    edits = [(name, "4200000002", "4200000001") for name in ("leaf1", "spine0", "spine1")]
    for own, name in enumerate(("leaf0", "leaf1")):
        peer_link = "vlan 8-9\ninterface Ethernet9/1\n   switchport mode trunk\n"
        address = f"   ip address 10.9.0.{own}/31\n"
        vlans = f"interface Vlan8\n{address}interface Vlan9\n   vrf red\n{address}"
        session = f"   neighbor 10.9.0.{1 - own} remote-as 4200000001\n   neighbor 10.9.0.{1 - own} next-hop-self"
        edits.append((name, f"{peer_link}{vlans}{LEAF0}{session}"))
    assert not audited(tmp_path, *edits, nos="eos")


def test_a_tunnel_s_own_loopback_must_be_announced(tmp_path):
    def tenant(leaf):
        return (
            f"vrf instance red\nip routing vrf red\ninterface Ethernet9/1\n   no switchport\n   vrf red\n"
            f"   ip address 10.9.{leaf}.0/31\ninterface Loopback1\n   ip address 10.8.0.{leaf}/32\n"
            "interface Vxlan1\n   vxlan source-interface Loopback1\n   vxlan vrf red vni 7\n"
            f"router bgp {4200000001 + leaf}\n   network 10.8.0.{leaf}/32\n   vrf red\n      rd 1:{leaf}\n"
            "      route-target import evpn 7:7\n      route-target export evpn 7:7\n      redistribute connected"
        )

    evpn = [
        (
            name[:-4],
            "   address-family ipv4",
            r"   neighbor FABRIC send-community\n   address-family evpn\n      neighbor FABRIC activate\n\g<0>",
        )
        for name in exported("eos")
    ]
    edits = [*evpn, ("leaf0", tenant(0)), ("leaf1", tenant(1))]
    assert not audited(tmp_path, *edits, nos="eos")
    (error,) = audited(tmp_path, *edits, ("leaf0", "   network 10.8.0.0/32\n", ""), nos="eos")
    assert "does not announce the network of Loopback1" in error.message
    (error,) = audited(tmp_path, *edits, ("leaf0", "import evpn 7:7", "import evpn 7:8"), nos="eos")
    assert "imports the route target 7:8, and leaf1 exports 7:7" in error.message


SHUT_DOWN = {
    "sonic": (r'("BGP_GLOBALS": \{\s*"default": \{)', r'\1"default_shutdown": "true", '),
    "cumulus": ("nv set vrf default router bgp enable off",),
    "eos": (f"{LEAF0}   shutdown",),
    "nxos": (f"{LEAF0}  shutdown",),
    "junos": ("deactivate protocols bgp",),
}


@pytest.mark.parametrize("against", [None, "design", "baseline"])
@pytest.mark.parametrize("nos", SHUT_DOWN)
def test_every_system_s_export_is_sound_until_a_leaf_s_bgp_is_shut_down(tmp_path, nos, against):
    options = {against: DESIGN if against == "design" else written(tmp_path / "old", nos)} if against else {}
    assert not audited(tmp_path, nos=nos, **options)
    (error,) = audited(tmp_path, ("leaf0", *SHUT_DOWN[nos]), nos=nos, **options)
    assert (error.rule, error.device, error.hosts) == ("host-unreachable", "leaf0", ON_LEAF0)
    assert error.line


TENANTS = {"tenants": {"red": {"servers": [0, 2, 4]}, "blue": {"servers": [1, 3]}}}


@pytest.mark.parametrize(
    ("old", "new", "hosts"),
    [
        ("  neighbor FABRIC activate\n", "", ON_LEAF0),
        (" vni 10001\n", " vni 77\n", ["server0:nic0"]),
        ("  network 10.0.0.2/31\n", "", ["server1:nic0"]),
        ("  network 10.128.0.1/32\n", "", ON_LEAF0),
    ],
)
def test_a_tenant_needs_its_sessions_its_vni_its_networks_and_its_tunnel(tmp_path, old, new, hosts):
    railwright.plan(DESIGN | TENANTS).export("frr", tmp_path)
    text = (tmp_path / "leaf0.conf").read_text()
    assert old in text
    (tmp_path / "leaf0.conf").write_text(text.replace(old, new))
    found = of_reachability(railwright.audit(tmp_path))
    assert {each.rule for each in found} == {"host-unreachable"}
    assert set(hosts) <= {host for each in found for host in each.hosts}
    assert "leaf0" in {each.device for each in found}


RED_BGP = "nv set vrf red router bgp"


@pytest.mark.parametrize(
    ("nos", "old", "new", "words"),
    [
        ("frr", "64512:10001", "64512:77", "imports the route target 64512:77, and leaf2 exports 64512:10001"),
        ("frr", "export 64512:10001", "export 1:10001", "exports the route target 1:10001, and leaf2 imports 64512"),
        ("frr", "route-target export 64512:10001", "", f"exports the route target {4200000002 % 2**16}:10001"),
        ("frr", "route-target import 64512:10001", "", None),
        ("frr", "import 64512:10001", "import 9:9 *:10001", None),
        ("sonic", "64512:10001", "64512:77", "imports the route target 64512:77"),
        ("cumulus", RED_BGP, f"{RED_BGP} route-import from-evpn route-target 1:1\n{RED_BGP}", "imports the route"),
        ("cumulus", RED_BGP, f"{RED_BGP} route-export to-evpn route-target 1:1\n{RED_BGP}", "exports the route"),
        ("cumulus", RED_BGP, f"{RED_BGP} route-export to-evpn route-target 1:10001\n{RED_BGP}", None),
    ],
)
def test_a_tenant_s_switches_must_import_what_the_others_export(tmp_path, nos, old, new, words):
    railwright.plan(DESIGN | TENANTS).export(nos, tmp_path)
    (path,) = (each for each in tmp_path.glob("leaf1.*") if old in each.read_text())
    path.write_text(path.read_text().replace(old, new))
    found = of_reachability(railwright.audit(tmp_path))
    assert [(each.rule, each.device) for each in found] == ([("host-unreachable", "leaf1")] if words else [])
    assert all(words in each.message and each.hosts == ["server2:nic0"] for each in found)


def test_uneven_route_targets_of_a_switch_alone_are_not_passed(tmp_path):
    railwright.plan(DESIGN | TENANTS).export("frr", tmp_path)
    path = tmp_path / "leaf1.conf"
    path.write_text(path.read_text().replace("import 64512:10001", "import 1:1"))
    assert [each.rule for each in of_reachability(railwright.audit(path))] == ["reachability-unknown"]


SOUND = {
    "three tiers": {"cluster": {"gpus": 16, "server": "bare"}},
    "rails": {"cluster": {"gpus": 64, "server": "dgx-h100"}, "switch": 8},
    "rail-only": {"cluster": {"gpus": 64, "server": "dgx-h100"}, "switch": 4, "topology": {"kind": "rail_only"}},
    "planes": {"cluster": {"gpus": 16, "server": "bare"}, "switch": 8, "topology": {"kind": "clos", "planes": 2}},
    "Dragonfly+": {"cluster": {"gpus": 48, "server": "bare"}, "switch": 8, "topology": {"kind": "dragonfly_plus"}},
    "tenants": {"cluster": DESIGN["cluster"], "rest": TENANTS},
}


@pytest.mark.parametrize("name", SOUND)
def test_an_export_is_sound_and_so_is_any_part_of_it(tmp_path, name):
    shape = dict(SOUND[name])
    design = {"cluster": shape.pop("cluster"), **shape.pop("rest", {})}
    backend = shape | {"switch": {"base": "generic", "ports": shape.get("switch", 4)}, "transport": "roce"}
    design["networks"] = {"backend": backend}
    paths, draws = railwright.plan(design).export("frr", tmp_path), random.Random(1)
    for count in (len(paths), 1, 2, *(draws.randint(2, len(paths)) for _ in range(5))):
        chosen = draws.sample(paths, count)
        for given in (None, design):
            assert not of_reachability(railwright.audit(*chosen, design=given, simulate=False))


@pytest.mark.parametrize("seed", range(3 * len(EDITS)))
def test_every_loss_has_a_finding_on_a_switch_that_was_edited(tmp_path, seed):
    before = {name.removesuffix(".conf"): text for name, text in exported("frr").items()}
    texts, edits = edited(before, seed)
    for name, text in texts.items():
        (tmp_path / f"{name}.conf").write_text(text)
    if errors := [each for each in of_reachability(railwright.audit(tmp_path)) if each.severity == "error"]:
        is_seen_from_afar = "local AS" in edits or "password" in edits
        assert is_seen_from_afar or any(texts[each.device] != before[each.device] for each in errors), edits


def random_filter(draws):
    def networks():
        return draws.choice(
            [None, None, (IPv4Network((0x0A000000 + draws.randrange(16), draws.randint(29, 32)), False),)]
        )

    entries = [
        FilterEntry(
            draws.choice(["permit", "deny"]),
            draws.choice([None, frozenset([UDP]), frozenset([UDP]), frozenset([TCP])]),
            networks(),
            networks(),
            ports=draws.choice([(range(4791, 4792),), (range(4000, 5000),), (range(53, 54),)]),
            dscps=draws.choice([None, None, frozenset([26]), frozenset([0])]),
        )
        for _ in range(draws.randint(1, 4))
    ]
    return Filter("F", tuple(entries))


def passes(filters, src, dst):
    def matches(entry):
        ends = ((entry.sources, src), (entry.destinations, dst))
        inside = all(
            networks is None or IPv4Network(0x0A000001 + 2 * host).subnet_of(networks[0]) for networks, host in ends
        )
        return inside and UDP in (entry.protocols or {UDP}) and 4791 in entry.ports[0] and 26 in (entry.dscps or {26})

    return all(
        next((entry.action for entry in each.entries if matches(entry)), "permit") == "permit" for each in filters
    )


@pytest.mark.parametrize("seed", range(40))
def test_filters_drop_the_pairs_that_trying_each_packet_on_each_path_drops(seed):
    draws, system, switches = random.Random(seed), SYSTEMS["frr"], {}
    for name, text in exported("frr").items():
        config = system.read(text, name)
        ways = ("inbound", "outbound")
        ports = tuple(
            port.changed(**{way: (random_filter(draws),) for way in ways if draws.random() < 0.1})
            for port in config.ports
        )
        switches[config.hostname] = Switch(config.hostname, name, config.changed(ports=ports), system)

    def path(src, dst, spine):
        def hop(switch, arriving, leaving):
            ports = switches[switch].config.ports
            return (*ports[arriving].inbound, *ports[leaving].outbound)

        if src // 2 == dst // 2:
            return hop(f"leaf{src // 2}", src % 2, dst % 2)
        up, down = hop(f"leaf{src // 2}", src % 2, 2 + spine), hop(f"leaf{dst // 2}", 2 + spine, dst % 2)
        return (*up, *hop(f"spine{spine}", src // 2, dst // 2), *down)

    pairs = [(src, dst) for src in range(8) for dst in range(8) if src != dst]
    expected = {pair for pair in pairs if not all(passes(path(*pair, spine), *pair) for spine in (0, 1))}
    reach = AuditContext(Inventory(list(switches.values())), Site()).reachability
    lost = [pair for fault in reach.outcome for pair in fault.lost.items()]
    found = {(src - 1, dst - 1) for srcs, dsts in lost for src in members(srcs) for dst in members(dsts) if src != dst}
    assert found == expected
