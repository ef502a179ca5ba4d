"""BGP as bgpcfgd sets it up. Its templates decide what is announced: the loopback, VLANs and static routes."""

from collections.abc import Iterator
from ipaddress import IPv4Address, IPv4Network

from railwright.devices.systems import values
from railwright.devices.systems.frr.router import IPV4, Announcement, Flag, Router
from railwright.devices.systems.ios.statements import Statement
from railwright.devices.systems.sonic.read_interfaces import Interfaces
from railwright.devices.systems.sonic.read_policies import PolicyCommands
from railwright.devices.systems.sonic.tables import Row, Tables

ADVERTISED_TAG = "1"
_UP = {"up": True, "down": False}
_STATIC_MAP, _ISOLATING_MAP, _SPEAKER_MAP = "STATIC_ROUTE_FILTER", "TSA", "TO_BGP_SPEAKER"


def read_router(tables: Tables, interfaces: Interfaces, commands: PolicyCommands) -> Router | None:
    metadata = tables["DEVICE_METADATA"]["localhost"]
    if metadata.text("bgp_asn").lower() in ("none", "null") or not (asn := metadata.number("bgp_asn")):
        return None
    loopback, has_bbr = interfaces.loopback, tables["BGP_BBR"]["all"].text("status") == "enabled"
    router = Router(
        asn=asn,
        line=metadata.line_of("bgp_asn"),
        requires_policy=Flag(False),
        router_id=metadata.parsed("bgp_router_id", IPv4Address) or (loopback.address.ip if loopback else None),
        relaxes=Flag(True),
        announcements=list(_announcements(tables, interfaces, commands, has_bbr)),
    )
    if not router.router_id and "LOOPBACK_INTERFACE" in tables:  # bgpcfgd then adds no neighbour.
        router.running = Flag(False, router.line)
    shared = {}
    if metadata.text("type") == "ToRRouter" or (metadata.text("type") == "LeafRouter" and has_bbr):
        shared["allow_own_as"] = Statement(metadata.line_of("type"), ("", "1"), on=True)
    if (state := tables["BGP_DEVICE_GLOBAL"]["STATE"]).is_true("tsa_enabled"):
        shared["route_map_out"] = _isolate(commands, state, loopback.address.ip if loopback else None)
    _add_neighbours(router, tables, interfaces, shared)
    _add_ranges(router, tables, commands)
    return router


def _announcements(
    tables: Tables, interfaces: Interfaces, commands: PolicyCommands, has_bbr: bool
) -> Iterator[Announcement]:
    if loopback := interfaces.loopback:
        yield Announcement("connected", IPv4Network(loopback.address.ip), loopback.line)
    for each in interfaces.others:
        if each.name.startswith("Vlan") and not each.vrf:
            yield Announcement("connected", each.address.network, each.line)
    if row := next(iter(tables["STATIC_ROUTE"].values()), None):
        commands.add(row, None, f"route-map {_STATIC_MAP} permit 10", (None, f"match tag {ADVERTISED_TAG}"))
        yield Announcement("static", None, row.line, _STATIC_MAP)
    for prefix, row in tables["BGP_AGGREGATE_ADDRESS"].items():
        if not (network := values.ipv4_network(prefix)):
            if ":" not in prefix:
                row.reject()
        elif has_bbr or not row.is_true("bbr-required"):
            yield Announcement("aggregate", network, row.line, summary_only=row.is_true("summary-only"))


def _isolate(commands: PolicyCommands, state: Row, loopback: IPv4Address | None) -> Statement:
    """With traffic shifted away, the switch announces its loopback alone."""
    field = "tsa_enabled"
    if loopback:
        commands.add(state, field, f"ip prefix-list PL_LoopbackV4 permit {loopback}/32")
        matching = field, "match ip address prefix-list PL_LoopbackV4"
        commands.add(state, field, f"route-map {_ISOLATING_MAP} permit 20", matching)
    commands.add(state, field, f"route-map {_ISOLATING_MAP} deny 40")
    return Statement(state.line_of(field), ("", _ISOLATING_MAP), on=True)


def _add_neighbours(router: Router, tables: Tables, interfaces: Interfaces, shared: dict[str, Statement]) -> None:
    metadata = tables["DEVICE_METADATA"]["localhost"]
    own = {str(each.address.ip) for each in interfaces.routed if each.address}
    for key, row in tables["BGP_NEIGHBOR"].items():
        vrf, _, name = key.rpartition("|")
        if ":" in name:
            continue
        remote_as = str(row.number("asn") or "")
        if vrf not in ("", "default") or not remote_as or not router.set_remote_as(name, remote_as, row.line_of("asn")):
            row.reject()
            continue
        peer = router.peers[name]
        peer.line = row.line
        peer.settings |= shared
        deciding, field = (row, "admin_status") if "admin_status" in row.fields else (metadata, "default_bgp_status")
        if deciding.choice(field, _UP) is False:
            peer.settings["shutdown"] = Statement(deciding.line_of(field), on=True)
        # bgpcfgd waits for the session's own address to appear on an interface.
        if "local_addr" in row.fields and row.text("local_addr").partition("/")[0] not in own:
            peer.settings["shutdown"] = Statement(row.line_of("local_addr"), on=True)
        for field, setting in (("rrclient", "client"), ("nhopself", "next_hop_self")):
            if row.number(field):
                peer.settings[setting] = Statement(row.line_of(field), on=True)


def _add_ranges(router: Router, tables: Tables, commands: PolicyCommands) -> None:
    """Speakers in these ranges announce routes, and are sent none."""
    for key, row in tables["BGP_PEER_RANGE"].items():
        vrf, _, name = key.rpartition("|")
        if vrf not in ("", "default") or not router.add_group(name, row.line):
            row.reject()
            continue
        # Without `peer_asn` the AS comes from the image's constants.yml.
        router.set_remote_as(name, str(row.number("peer_asn") or "external"), row.line_of("peer_asn"))
        router.activate(name, IPV4, Flag(True))
        commands.add(row, None, f"route-map {_SPEAKER_MAP} deny 1")
        router.set(name, "route_map_out", Statement(row.line, (name, _SPEAKER_MAP), on=True))
        prefixes = [each for each in row.items("ip_range") if ":" not in each]
        if len(networks := values.ipv4_networks(prefixes)) < len(prefixes):
            row.reject("ip_range")
        for network in networks:
            router.listen(network, name, row.line_of("ip_range"))
