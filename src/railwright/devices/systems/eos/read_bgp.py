"""BGP and its EVPN tenants on EOS."""

from collections.abc import Hashable, Iterator

from railwright.devices.model import Bgp, Neighbour, Tenant
from railwright.devices.systems import values
from railwright.devices.systems.eos.control_plane import guarded
from railwright.devices.systems.ios.bgp import SETTING, BgpReader, Like, Peer, RemoteAs, as_range
from railwright.devices.systems.ios.route_maps import Dialect
from railwright.devices.systems.ios.sequences import in_sequence
from railwright.devices.systems.ios.statements import ABSENT, UNREAD, Statement, layered
from railwright.devices.systems.ios.tenants import Vrf, tenant

DIALECT = Dialect(
    missing_map_permits=True, missing_filter_permits=True, missing_prefix_list_matches=None, missing_list_matches=None
)
_MOST_ROUTES = 256_000
_ALL_ASNS = range(1, 2**32)
_MISSING = ("missing_in", "missing_out")
_OWN = {"asn", "group"}


def ebgp_distance(root: Statement) -> int:
    return int(root["bgp"]["distance"].value or 200)


def read_bgp(reader: BgpReader) -> Bgp | None:
    bgp = reader.parsed.root["bgp"]
    if (asn := values.asn(bgp.value)) is None:
        if bgp:
            reader.parsed.doubt(bgp.line, SETTING)
        return None
    family = _family(bgp)
    reader.parsed.doubt_unread(family)
    neighbours = tuple(guarded(reader.parsed, _Sessions(reader, bgp, asn).all()))
    if evpn := any(one.evpn for one in neighbours):
        reader.parsed.doubt_unread(bgp["evpn"])
    paths = bgp["paths"]
    return Bgp(
        asn=asn,
        router_id=values.address(bgp["router_id"].value),
        neighbours=neighbours,
        networks=reader.networks(family),
        origins=tuple(reader.origins(family)),
        enabled=not bgp["shutdown"],
        max_paths=min(int(limit) for limit in paths.arguments if limit) if paths else 1,
        multipath_relax=not bgp["relax"].negated,
        evpn=evpn,
        line=bgp.line,
        lines=values.set_lines(enabled=bgp["shutdown"].line, max_paths=paths.line, multipath_relax=bgp["relax"].line),
    )


def _family(section: Statement) -> Statement:
    """Networks and redistribution may stand in `address-family ipv4`, or above it."""
    family = Statement(section.line, on=True, section=True)
    for name in ("network", "redistribute", "aggregate", UNREAD):
        both = [*section.all(name).items(), *section["ipv4"].all(name).items()]
        family.lists[name] = dict(sorted(both, key=lambda item: item[1].line))
    return family


def read_tenants(reader: BgpReader) -> Iterator[Tenant]:
    root = reader.parsed.root
    bgp, tunnel = root["bgp"], root.named("interface", "Vxlan1")
    for vrf, section in bgp.each("vrf").items():
        is_tenant = bool(tunnel.named("vni", vrf))
        for name, one in [*section.each("neighbour").items(), *section.each("listen").items()]:
            reader.outside_default_vrf(one, reader.peer(name, vrf), is_tenant)
        for name, one in section.each("unnumbered").items():
            reader.outside_default_vrf(one, Peer(reader.addressing.name_of(name)), is_tenant)
    for vrf, vni in tunnel.each("vni").items():
        section, routing = bgp.named("vrf", vrf), root.named("vrf_routing", vrf)
        faults = [one.line for one in (tunnel["shutdown"], section["shutdown"]) if one]
        if not routing:
            faults.append(routing.line or vni.line)
        targets, number = section.each("targets").values(), int(vni.arguments[1])
        yield tenant(reader, Vrf(vrf, number, vni.line, _family(section), section["rd"], targets, tunnel, faults, ()))


class _Sessions:
    def __init__(self, reader: BgpReader, bgp: Statement, asn: int) -> None:
        self._reader, self._bgp, self._asn = reader, bgp, asn
        self._general, self._ipv4, self._evpn = (one.all("neighbour") for one in (bgp, bgp["ipv4"], bgp["evpn"]))
        self._likes: dict[Hashable, Like] = {}

    def all(self) -> Iterator[Neighbour]:
        reader, bgp = self._reader, self._bgp
        for name, own in bgp.each("neighbour").items():
            if peer := reader.peer(name):
                is_plain = not (own.lists or name in self._ipv4 or name in self._evpn) and _OWN.issuperset(own.settings)
                like = self._like("" if is_plain else name, own["group"].value, peer.over_ipv6)
                if like.neighbour.ipv4 or not peer.over_ipv6:
                    yield self._session(peer, like, own.line, own["asn"])
        for kind in ("unnumbered", "listen"):
            for name, one in bgp.each(kind).items():
                peer = reader.peer(name) if kind == "listen" else Peer(reader.addressing.name_of(name), over_ipv6=True)
                if peer is None:
                    reader.parsed.doubt(one.line, SETTING)
                    continue
                _, group, asn, peer_filter = one.arguments
                given = Statement(one.line, (asn,), on=True) if asn else ABSENT
                yield self._session(peer, self._like("", group, peer.over_ipv6), one.line, given, peer_filter)

    def _session(self, peer: Peer, like: Like, line: int, asn: Statement, peer_filter: str = "") -> Neighbour:
        asn = asn if asn.line else like.settings["asn"]
        asns = self._accepted(peer_filter, peer) if peer_filter else ()
        number = None if peer_filter else values.asn(asn.value)
        can_start = bool(number or asns)
        session = self._reader.session(like, peer, line, RemoteAs(number, asns, asn.line, can_start), self._asn)
        if not like.settings.settings.keys().isdisjoint(_MISSING) and session.enabled and session.ipv4:
            self._check_missing_policy(like.settings, peer)
        if peer.over_ipv6 and peer.port and not self._forwards_by_ipv6(peer.port):
            return session.changed(ipv4=False, lines={**session.lines, "ipv4": line})
        return session

    def _forwards_by_ipv6(self, port: str) -> bool:
        """A port without an IPv4 address forwards IPv4 only under `ip routing ipv6 interfaces`."""
        root = self._reader.parsed.root
        return bool(
            root["routing_over_ipv6"] or self._reader.addressing.section(port)["address"] or not root["routing"]
        )

    def _like(self, name: str, group: str, over_ipv6: bool) -> Like:
        key = name, group, over_ipv6
        if key not in self._likes:
            is_removed = self._general.get(group, ABSENT)["group"].negated
            self._likes[key] = self._resolve(name, "" if is_removed else group, over_ipv6)
        return self._likes[key]

    def _resolve(self, name: str, group: str, over_ipv6: bool) -> Like:
        """A neighbour goes before its group, and within each the address family before the general settings."""
        bgp, owners = self._bgp, (name, group, "default")
        defaults = Statement(on=True, section=True)
        for section in (bgp, bgp["ipv4"]):
            inherited = ("allow_own_as", "next_hop_ipv6", *_MISSING)
            defaults.settings |= {key: section[key] for key in inherited if section[key].line}
        settings, overlay = (
            layered(*(table.get(owner, ABSENT) for owner in owners for table in (family, self._general)), defaults)
            for family in (self._ipv4, self._evpn)
        )
        switch = bgp["activates_ipv6" if over_ipv6 else "activates"]
        active = settings["active"] if settings["active"].line else switch
        ipv4 = active.on if active.line else not over_ipv6
        if over_ipv6 and ipv4 and not settings["next_hop_ipv6"]:
            ipv4, active = False, settings["next_hop_ipv6"]
        communities, limit = settings["communities"], settings["limit"]
        kinds = (communities.value or "standard extended") if communities else ""
        evpn = bool(layered(*(self._evpn.get(owner, ABSENT) for owner in owners))["active"])
        if evpn:
            self._reader.check_overlay(overlay)
        most = int(limit.value) if limit else _MOST_ROUTES
        return self._reader.like(
            settings,
            ipv4,
            {"ipv4": active.line},
            # Without extended communities, EVPN routes lose their route targets.
            evpn=evpn and "extended" in kinds,
            sends_communities="standard" in kinds,
            most_prefixes=None if not most or (limit and limit.arguments[1]) else most,
        )

    def _check_missing_policy(self, settings: Statement, peer: Peer) -> None:
        for way in ("in", "out"):
            action = settings.settings.get(f"missing_{way}")
            if action and action.value != "permit" and not self._reader.policies.defines(settings[f"map_{way}"].value):
                self._reader.parsed.doubt(action.line, "a missing policy that denies routes", peer.port)

    def _accepted(self, peer_filter: str, peer: Peer) -> tuple[range, ...]:
        """The first entry that covers an AS decides. A filter that is empty or not defined accepts any."""
        parsed = self._reader.parsed
        section = parsed.root.named("peer_filter", peer_filter)
        parsed.doubt_unread(section, peer.port)
        entries, undecided, accepted = in_sequence(section.all("entry").values()), [_ALL_ASNS], []
        for _, entry in entries:
            words = entry.arguments[-1].split()
            if (span := as_range(words[2])) is None:
                parsed.doubt(entry.line, SETTING, peer.port)
                continue
            parsed.budget.spend(len(undecided))
            if words[-1] == "accept":
                accepted += [range(max(one.start, span.start), min(one.stop, span.stop)) for one in undecided]
            below = [range(one.start, min(one.stop, span.start)) for one in undecided]
            above = [range(max(one.start, span.stop), one.stop) for one in undecided]
            undecided = [one for one in below + above if one]
        return tuple(one for one in accepted if one) if entries else (_ALL_ASNS,)
