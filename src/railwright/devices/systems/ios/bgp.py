"""What BGP has in common on EOS and NX-OS, once a neighbour's settings are gathered from its groups or templates."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from ipaddress import IPv4Address, IPv4Network, IPv6Address, ip_address
from typing import Any, NamedTuple

from railwright.devices.model import Neighbour, Origin, Password
from railwright.devices.policy import Source
from railwright.devices.systems import values
from railwright.devices.systems.ios import interfaces
from railwright.devices.systems.ios.addressing import Addressing
from railwright.devices.systems.ios.grammar import Rule, each
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.route_maps import OwnRoutes, Policies, Use
from railwright.devices.systems.ios.statements import Statement
from railwright.devices.systems.ios.static_routes import Route

ASN = r"(\d{1,10}|\d{1,5}\.\d{1,5})"
SETTING = "a BGP setting"
_SOURCES: dict[str, Source] = {"connected": "connected", "direct": "connected", "static": "static"}
_MAY_CAST_DOUBT = ("source", "next_hop_unchanged", "default")
_OWN_AS_ALLOWED = 3
"""By `allowas-in` without a number."""

SESSION: dict[str, str | Rule] = {
    "shutdown": "shutdown(?: reason .*)?",
    "local_asn": f"local-as {ASN}(?: no-prepend)?(?: replace-as)?",
    "password": r"password(?: (\da?))?(?: (.+))?",
    "passive": "(?:passive|transport connection-mode passive)",
    "ttl": "(?:ttl maximum-hops|ttl-security hops) #",
    "source": "update-source (.+)",
    "multihop": "(?:ebgp-multihop(?: #)?|disable-connected-check)",
}
FAMILY: dict[str, str | Rule] = {
    "allow_own_as": "allowas-in(?: #)?",
    "map_in": r"route-map (?:(\S+) )?in",
    "map_out": r"route-map (?:(\S+) )?out",
    "prefixes_in": r"prefix-list (?:(\S+) )?in",
    "prefixes_out": r"prefix-list (?:(\S+) )?out",
    "default": r"default-originate(?: route-map (\S+))?( always)?",
    "client": "route-reflector-client",
    "next_hop_self": "next-hop-self(?: all)?",
}
ORIGINS: dict[str, str | Rule] = {
    "network": each(r"network ([\d.]+(?:/\d+| mask [\d.]+))(?: route-map (\S+))?"),
    "redistribute": each(r"redistribute (connected|direct|static)(?: include leaked)?(?: route-map (\S+))?"),
    "aggregate": each(
        r"aggregate-address ([\d.]+[/ ][\d.]+)( summary-only)?(?: attribute-map (\S+))?(?: advertise-only)?"
    ),
}


class Peer(NamedTuple):
    """Where a session leads."""

    port: str
    address: IPv4Address | None = None
    listens: IPv4Network | None = None
    over_ipv6: bool = False


class RemoteAs(NamedTuple):
    asn: int | None
    asns: tuple[range, ...]
    line: int
    is_given: bool


class Like(NamedTuple):
    """All that does not depend on where a session leads, so that like sessions are worked out once."""

    neighbour: Neighbour
    settings: Statement
    is_simple: bool
    """Whether none of its settings can cast doubt."""


class BgpReader:
    def __init__(self, parsed: Parsed, addressing: Addressing, policies: Policies, routes: list[Route]) -> None:
        self.parsed, self.addressing, self.policies, self._routes = parsed, addressing, policies, routes

    def peer(self, name: str, vrf: str | None = None) -> Peer | None:
        """From an address or a range of them. None for any other name."""
        if "/" in name:
            if (network := values.network(name)) is None:
                return None
            port = self.addressing.reaching(network.network_address, vrf)
            return Peer(port, listens=network) if isinstance(network, IPv4Network) else Peer(port, over_ipv6=True)
        if address := values.address(name):
            return Peer(self.addressing.reaching(address, vrf), address)
        text, _, zone = name.partition("%")
        try:
            if zone:
                return Peer(self.addressing.name_of(interfaces.names(zone)[0]), over_ipv6=True)
            ipv6 = ip_address(text)
        except ValueError:
            return None
        return Peer(self.addressing.reaching(ipv6, vrf), over_ipv6=True) if isinstance(ipv6, IPv6Address) else None

    def _has_ipv6(self, port: str) -> bool:
        section = self.addressing.section(port)
        return bool(section["ipv6"] or section.each("ipv6_address"))

    def like(self, settings: Statement, ipv4: bool, lines: dict[str, int], **fields: Any) -> Like:
        imports = [_use(settings[key]) for key in ("map_in", "prefixes_in", "paths_in")]
        exports = [_use(settings[key]) for key in ("map_out", "prefixes_out", "paths_out")]
        own_as, local_asn = settings["allow_own_as"], settings["local_asn"]
        neighbour = Neighbour(
            port="",
            enabled=not settings["shutdown"],
            passive=bool(settings["passive"]),
            password=_password(settings["password"]),
            checks_ttl=bool(settings["ttl"]),
            ipv4=ipv4,
            local_asn=values.asn(local_asn.value),
            allow_own_as=int(own_as.value or _OWN_AS_ALLOWED) if own_as else 0,
            as_override=bool(settings["as_override"]),
            imports=self.policies.of_session(*imports) if ipv4 else None,
            exports=self.policies.of_session(*exports) if ipv4 else None,
            originates_default=bool(settings["default"]),
            is_reflector_client=bool(settings["client"]),
            next_hop_self=bool(settings["next_hop_self"]),
            lines=values.set_lines(
                enabled=settings["shutdown"].line,
                passive=settings["passive"].line,
                password=settings["password"].line,
                checks_ttl=settings["ttl"].line,
                local_asn=local_asn.line,
                allow_own_as=own_as.line,
                imports=max(use.line for use in imports),
                exports=max(use.line for use in exports),
                most_prefixes=settings["limit"].line,
                **lines,
            ),
            **fields,
        )
        return Like(neighbour, settings, not (settings.lists or any(settings[key] for key in _MAY_CAST_DOUBT)))

    def session(self, like: Like, peer: Peer, line: int, remote_as: RemoteAs, own_asn: int) -> Neighbour:
        shared, settings, is_simple = like
        enabled, lines = shared.enabled, {**shared.lines, "asn": remote_as.line or line}
        # eBGP between loopbacks does not come up without multihop.
        is_too_far = not peer.port and remote_as.asn != own_asn and settings["source"] and not _is_multihop(settings)
        lacks_ipv6 = peer.over_ipv6 and peer.port and not self._has_ipv6(peer.port)
        if enabled and (is_too_far or lacks_ipv6 or not remote_as.is_given):
            enabled, lines["enabled"] = False, line
        if not is_simple and enabled and (shared.ipv4 or shared.evpn):
            self._cast_doubts(like, peer.port)
        return shared.changed(
            port=peer.port,
            address=peer.address,
            listens=peer.listens,
            asn=remote_as.asn,
            asns=remote_as.asns,
            enabled=enabled,
            line=line,
            lines=lines,
        )

    def _cast_doubts(self, like: Like, port: str) -> None:
        source, unchanged, default = (like.settings[key] for key in _MAY_CAST_DOUBT)
        self.parsed.doubt_unread(like.settings, port)
        if source and port and not self._is(source.value, port):
            self.parsed.doubt(source.line, "a session's source address", port)
        if unchanged and port and like.neighbour.ipv4:
            self.parsed.doubt(unchanged.line, "a next hop that is passed on", port)
        if default.value and not default.arguments[1]:
            self.parsed.doubt(default.line, "a default route with a condition", port)

    def _is(self, text: str, port: str) -> bool:
        try:
            return self.addressing.name_of(interfaces.names(text)[0]) == port
        except ValueError:
            return False

    def check_overlay(self, settings: Statement) -> None:
        """The model has no policy for EVPN routes."""
        self.parsed.doubt_unread(settings)
        for binding in (settings["map_in"], settings["map_out"]):
            if binding and not self.policies.permits_all(binding.value):
                self.parsed.doubt(binding.line, "a policy on EVPN routes")

    def outside_default_vrf(self, section: Statement, peer: Peer | None, is_tenant: bool) -> None:
        """EVPN carries a tenant's routes. Its own sessions lead to an MLAG peer or out of the fabric."""
        self.parsed.reject(section)
        if peer and peer.port and not is_tenant:
            self.parsed.doubt(section.line, "a BGP session in a VRF", peer.port)

    def networks(self, family: Statement) -> tuple[IPv4Network, ...]:
        return tuple(network for _, network in self._networks(family.each("network").values()))

    def origins(self, family: Statement) -> Iterator[Origin]:
        with_policy = (one for one in family.each("network").values() if one.arguments[1])
        for one, network in self._networks(with_policy):
            policy = self.policies.of_origin(Use(one.arguments[1], one.line), self.own_routes)
            yield Origin("connected", network, policy, line=one.line)
        for source, one in family.each("redistribute").items():
            policy = self.policies.of_origin(Use(one.arguments[1], one.line), self.own_routes)
            yield Origin(_SOURCES[source], None, policy, line=one.line)
        for one, network in self._networks(family.each("aggregate").values()):
            policy = self.policies.of_origin(Use(one.arguments[2], one.line))
            yield Origin("aggregate", network, policy, bool(one.arguments[1]), one.line)

    def _networks(self, statements: Iterable[Statement]) -> Iterator[tuple[Statement, IPv4Network]]:
        for one in statements:
            if network := values.ipv4_network(one.arguments[0].replace(" mask ", "/").replace(" ", "/")):
                yield one, network
            else:
                self.parsed.doubt(one.line, SETTING)

    @cached_property
    def own_routes(self) -> OwnRoutes:
        by_interface: dict[str, list[IPv4Network]] = {}
        by_tag: dict[str, list[IPv4Network]] = {}
        for name, tag, network in self.addressing.connected():
            by_interface.setdefault(name.lower(), []).append(network)
            by_tag.setdefault(tag or "0", []).append(network)
        for route in self._routes:
            if route.network:
                by_tag.setdefault(route.tag or "0", []).append(route.network)
        return OwnRoutes(by_interface, by_tag)


def as_range(text: str) -> range | None:
    first, _, last = text.partition("-")
    low, high = values.asn(first), values.asn(last or first)
    return None if low is None or high is None else range(low, high + 1)


def _is_multihop(settings: Statement) -> bool:
    return bool(settings["multihop"] or settings["ttl"])


def _password(statement: Statement) -> Password | None:
    if not statement:
        return None
    encryption, text = statement.arguments
    return values.password(text, is_encrypted=encryption not in ("", "0"))


def _use(binding: Statement) -> Use:
    return Use(binding.value, binding.line if binding else 0)
