"""BGP and its EVPN tenants on NX-OS."""

from collections import Counter
from collections.abc import Hashable, Iterator

from railwright.devices.filters import ANYWHERE
from railwright.devices.model import Bgp, Neighbour, Origin, Tenant
from railwright.devices.policy import MatchPrefix, Policy, PrefixRange, Term
from railwright.devices.systems import values
from railwright.devices.systems.ios import interfaces
from railwright.devices.systems.ios.bgp import SETTING, BgpReader, Like, Peer, RemoteAs, as_range
from railwright.devices.systems.ios.route_maps import Dialect
from railwright.devices.systems.ios.statements import ABSENT, Statement, layered
from railwright.devices.systems.ios.tenants import Vrf, tenant

DIALECT = Dialect(
    missing_map_permits=False,
    missing_filter_permits=True,
    missing_prefix_list_matches=True,
    missing_list_matches=None,
    step=5,
)
_OWN = {"asn", "template"}
_AS_TRANS = 23456
"""Stands for a four-byte AS where only two bytes fit."""
_DEEPEST_INHERITANCE = 8


def ebgp_distance(root: Statement) -> int:
    return int(root["bgp"]["ipv4"]["distance"].value or 20)


def read_bgp(reader: BgpReader, lacks_feature: int) -> Bgp | None:
    """`lacks_feature` is the line to blame if `feature bgp` is off."""
    bgp = reader.parsed.root["bgp"]
    if (asn := values.asn(bgp.value)) is None:
        if bgp:
            reader.parsed.doubt(bgp.line, SETTING)
        return None
    family = bgp["ipv4"]
    reader.parsed.doubt_unread(bgp)
    reader.parsed.doubt_unread(family)
    sessions = _Sessions(reader, bgp, asn)
    neighbours = tuple(sessions.all())
    origins = reader.origins(family)
    return Bgp(
        asn=asn,
        router_id=values.address(bgp["router_id"].value),
        neighbours=neighbours,
        networks=reader.networks(family),
        origins=tuple(origins if family["default"] else map(_without_default_route, origins)),
        enabled=not (bgp["shutdown"] or lacks_feature),
        max_paths=int(family["paths"].value or 1),
        multipath_relax=bool(bgp["relax"]),
        checks_peer_as=sessions.checks_peer_as(),
        evpn=any(one.evpn for one in neighbours),
        line=bgp.line,
        lines=values.set_lines(
            enabled=lacks_feature or bgp["shutdown"].line,
            max_paths=family["paths"].line,
            multipath_relax=bgp["relax"].line,
        ),
    )


def _without_default_route(origin: Origin) -> Origin:
    """It is redistributed only with `default-information originate`."""
    if origin.source != "static":
        return origin
    policy = origin.policy or Policy("", (Term("permit"),), origin.line)
    refusal = Term("deny", (MatchPrefix((PrefixRange(True, ANYWHERE, 0, 0),)),), line=origin.line)
    return origin._replace(policy=policy._replace(terms=(refusal, *policy.terms)))


def _peer(reader: BgpReader, name: str, vrf: str | None = None) -> Peer | None:
    if not name[0].isalpha() or ":" in name:
        return reader.peer(name, vrf)
    try:
        return Peer(reader.addressing.name_of(interfaces.names(name)[0]), over_ipv6=True)
    except ValueError:
        return None


def read_tenants(reader: BgpReader) -> Iterator[Tenant]:
    root = reader.parsed.root
    tunnel = root.named("interface", "nve1")
    for vrf, section in root["bgp"].each("vrf").items():
        for name, one in section.each("neighbour").items():
            reader.outside_default_vrf(one, _peer(reader, name, vrf), bool(root.named("vrf", vrf)["vni"]))
    vlans = {one["vni"].value: int(number) for number, one in root.each("vlan").items()}
    asn = values.asn(root["bgp"].value) or 0
    exporter = _AS_TRANS if asn >> 16 else asn
    # `rewrite-evpn-rt-asn` puts the switch's own AS into the route targets that it receives.
    peers = (*root["bgp"].each("neighbour").values(), *root["bgp"].each("template").values())
    importer = "*" if any(peer["evpn"]["rewrite"] for peer in peers) else exporter
    for vrf, context in root.each("vrf").items():
        if not (vni := context["vni"]):
            continue
        section = root["bgp"].named("vrf", vrf)
        stopped = (root["evpn"], root.named("feature", "nv overlay"))
        faults = [one.line for one in stopped if one.negated]
        faults += [one.line for one in (context["shutdown"], tunnel["shutdown"]) if one]
        if not (tunnel["shutdown"].line and tunnel.named("vni", vni.value)):
            faults.append(tunnel.line or vni.line)
        given = Vrf(
            name=vrf,
            vni=int(vni.value),
            line=vni.line,
            family=section["ipv4"],
            rd=context["rd"],
            targets=context["ipv4"].each("targets").values(),
            tunnel=tunnel,
            faults=faults,
            unread=(*context.unread, *context["ipv4"].unread, *section.unread),
            vlan=vlans.get(vni.value, 0),
            auto_import=f"{importer}:{vni.value}",
            auto_export=f"{exporter}:{vni.value}",
        )
        yield tenant(reader, given)


def _set(section: Statement) -> Statement:
    """A negation takes a setting out, and the template's then holds."""
    kept = Statement(section.line, section.arguments, section.on, section=True)
    kept.settings, kept.lists = {key: one for key, one in section.settings.items() if one}, section.lists
    return kept


class _Sessions:
    def __init__(self, reader: BgpReader, bgp: Statement, asn: int) -> None:
        self._reader, self._bgp, self._asn = reader, bgp, asn
        self._likes: dict[Hashable, Like] = {}
        self._checked: list[Neighbour] = []
        self._unchecked: list[Neighbour] = []

    def all(self) -> Iterator[Neighbour]:
        for name, own in self._bgp.each("neighbour").items():
            if (peer := _peer(self._reader, name)) is None:
                self._reader.parsed.doubt(own.line, SETTING)
                continue
            is_plain = not own.lists and _OWN.issuperset(own.settings)
            key = ("" if is_plain else name, own["template"].value)
            if key not in self._likes:
                self._likes[key] = self._resolve(own)
            like = self._likes[key]
            if ":" in name and not like.neighbour.ipv4:
                continue
            session = self._session(peer, own, like)
            if session.ipv4 and session.asn != self._asn:
                (self._unchecked if "ignores_peer_as" in like.settings.settings else self._checked).append(session)
            yield session

    def checks_peer_as(self) -> bool:
        """The model has one switch for all sessions. Where they differ, it matters among peers that share an AS."""
        if self._unchecked:
            sessions = Counter(one.asn for one in self._checked + self._unchecked)
            for one in self._checked:
                if sessions[one.asn] > 1 and one.enabled:
                    self._reader.parsed.doubt(one.line, "a check of the peer's AS on some sessions only", one.port)
        return not self._unchecked

    def _session(self, peer: Peer, own: Statement, like: Like) -> Neighbour:
        given = own["asn"]
        if not given.on:
            given = Statement(own.line, own.arguments[1:], on=True) if own.arguments[1] else like.settings["asn"]
        word = given.value
        asn = self._asn if word == "internal" else values.asn(word)
        asns = self._accepted(given, peer) if word.startswith("route-map ") else ()
        remote_as = RemoteAs(asn, asns, given.line, bool(asn or asns or word == "external"))
        session = self._reader.session(like, peer, own.line, remote_as, self._asn)
        if peer.over_ipv6 and peer.port:
            port = self._reader.addressing.section(peer.port)
            if not (port["forwards"] or port["address"]):
                return session.changed(ipv4=False, lines={**session.lines, "ipv4": port.line})
        return session

    def _accepted(self, given: Statement, peer: Peer) -> tuple[range, ...]:
        words = self._reader.policies.as_numbers(given.value.removeprefix("route-map "))
        spans = [span for word in words or () if (span := as_range(word))]
        if words is None or len(spans) < len(words):
            self._reader.parsed.doubt(given.line, SETTING, peer.port)
            return (range(1, 2**32),)
        return tuple(spans)

    def _resolve(self, own: Statement) -> Like:
        """A neighbour goes before its template, and each before the session and policy templates that it inherits."""
        template = self._bgp.named("template", own["template"].value)
        own = _set(own)
        own.settings.pop("asn", None)
        owners = (own, _set(template))
        general = [layer for owner in owners for layer in self._with_sessions(owner)]
        ipv4, evpn = (own[kind] or template[kind] for kind in ("ipv4", "evpn"))
        settings, overlay = (
            layered(*(layer for owner in owners for layer in self._with_policies(owner[kind])))
            for kind in ("ipv4", "evpn")
        )
        if evpn:
            self._reader.check_overlay(overlay)
        settings, limit = layered(settings, *general), settings["limit"]
        return self._reader.like(
            settings,
            bool(ipv4),
            {"ipv4": ipv4.line},
            # Without extended communities, EVPN routes lose their route targets.
            evpn=bool(evpn) and (bool(overlay["extended"]) or overlay["communities"].value == "both"),
            sends_communities=bool(settings["communities"]),
            most_prefixes=int(limit.value) if limit and not limit.arguments[1] else None,
        )

    def _with_sessions(self, section: Statement) -> Iterator[Statement]:
        for _ in range(_DEEPEST_INHERITANCE):
            yield _set(section)
            if not (section := self._bgp.named("session", section["session"].value)):
                return

    def _with_policies(self, section: Statement, depth: int = 0) -> Iterator[Statement]:
        """Among inherited policies, the lowest preference goes first."""
        self._reader.parsed.budget.spend(1)
        yield _set(section or ABSENT)
        if depth < _DEEPEST_INHERITANCE:
            for one in sorted(section.each("policy").values(), key=lambda one: int(one.arguments[1])):
                yield from self._with_policies(self._bgp.named("policy", one.value), depth + 1)
