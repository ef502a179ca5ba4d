"""BGP in the default VRF. NVUE writes FRR's datacenter profile, so sessions need no policy and send communities."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from ipaddress import IPv4Address, IPv6Network

from railwright.devices.model import Bgp, Interface, Neighbour, Origin, Port
from railwright.devices.policy import Policy, Source
from railwright.devices.systems import values
from railwright.devices.systems.cumulus.firewall import Firewall
from railwright.devices.systems.cumulus.interfaces import Interfaces, addresses_of
from railwright.devices.systems.cumulus.node import ABSENT, Node
from railwright.devices.systems.cumulus.read_policies import Policies
from railwright.devices.systems.cumulus.tree import Config

_DEFAULT_PATHS, _DEFAULT_OWN_AS = 64, 3
_SPINE_ASN, _PRIVATE_ASNS = 4_200_000_000, 94_967_294
_REDISTRIBUTED: tuple[Source, ...] = ("connected", "static")
_PLAIN = frozenset({"type", "remote-as", "peer-group", "description", "bfd", "timers"})


def first_off(*features: Node) -> int:
    """The line that turns one of them off, or 0."""
    return next((each.state().line for each in features if not each.is_on(default=True)), 0)


class BgpReader:
    def __init__(self, config: Config, interfaces: Interfaces, firewall: Firewall) -> None:
        self._config, self._interfaces, self._firewall = config, interfaces, firewall
        self._policies = Policies(config)
        self._common, self._bgp = config.root.at("router", "bgp"), config.root.at("vrf", "default", "router", "bgp")
        self._ipv4 = self._bgp.at("address-family", "ipv4-unicast")
        self._evpn = self._bgp.at("address-family", "l2vpn-evpn")
        stating = self._common if self._bgp.word("autonomous-system") in ("", "auto") else self._bgp
        self._stated_asn = stating.at("autonomous-system")
        self._asn = self._own_asn()

    def read(self, addressed: Sequence[Port | Interface]) -> Bgp | None:
        common, bgp = self._common, self._bgp
        if not (bgp.line or self._asn):
            return None
        neighbours = (*self._neighbours(addressed), *self._listeners(addressed))
        sessions = (*bgp.at("neighbor").values(), *bgp.at("peer-group").values())
        relax = bgp.at("path-selection", "multipath", "aspath-ignore")
        off_line = first_off(common, bgp)
        return Bgp(
            asn=self._asn,
            router_id=values.address(bgp.word("router-id")) or values.address(common.word("router-id")),
            neighbours=neighbours,
            networks=values.ipv4_networks(self._ipv4.at("network")),
            origins=tuple(self._origins()),
            enabled=bool(self._asn and bgp.line and not off_line),
            max_paths=self._ipv4.number("multipaths", "ebgp") or _DEFAULT_PATHS,
            multipath_relax=relax.flag(),
            evpn=self._evpn.is_on(default=True)
            and any(each.is_on("address-family", "l2vpn-evpn") for each in sessions if "address-family" in each),
            line=common.line or bgp.line,
            lines=values.set_lines(
                enabled=off_line,
                asn=self._stated_asn.line,
                max_paths=self._ipv4.line_of("multipaths", "ebgp"),
                multipath_relax=relax.line,
                evpn=first_off(self._evpn),
            ),
        )

    def _own_asn(self) -> int:
        word = self._stated_asn.word()
        if word == "leaf":
            # The switch hashes its MAC address, which the file lacks. Any number that no other switch has will do.
            root = self._config.root
            own = root.word("system", "hostname"), [str(each) for each, _ in addresses_of(root.at("interface", "lo"))]
            return _SPINE_ASN + 1 + zlib.crc32(repr(own).encode()) % _PRIVATE_ASNS
        return _SPINE_ASN if word == "spine" else self._stated_asn.number() or 0

    def _origins(self) -> Iterator[Origin]:
        for word, stated in self._ipv4.at("network").items():
            if stated and (policy := self._policies.of(stated)):
                yield Origin("connected", values.ipv4_networks([word])[0], policy, line=stated.line)
        for source in _REDISTRIBUTED:
            if (redistributed := self._ipv4.at("redistribute", source)).is_on():
                if redistributed.number("metric"):
                    self._config.not_understood.add(redistributed.line_of("metric"))
                yield Origin(source, policy=self._policies.of(redistributed), line=redistributed.line)
        for word, aggregate in self._ipv4.at("aggregate-route").items():
            network, policy = values.ipv4_networks([word])[0], self._policies.of(aggregate)
            yield Origin("aggregate", network, policy, aggregate.flag("summary-only"), aggregate.line)

    def _neighbours(self, addressed: Sequence[Port | Interface]) -> Iterator[Neighbour]:
        subnets: dict[int, dict[int, str]] = {}
        for each in reversed(addressed):
            if each.address:
                host_bits = 32 - each.address.prefixlen
                subnets.setdefault(host_bits, {})[int(each.address) >> host_bits] = each.name
        plain = self._session(ABSENT)
        for name, own in self._bgp.at("neighbor").items():
            group = own.word("peer-group")
            settings = own.over(self._bgp.at("peer-group", group)) if group else own
            address = values.address(name)
            if address:
                port = _holding(subnets, int(address))
            elif ":" not in name:
                port = self._unnumbered_port(name)
            elif not (settings.flag("capabilities", "extended-nexthop") and (port := self._ipv6_port(name))):
                continue
            # Most sessions state only their AS, and a copy is far quicker to make.
            session = plain if settings.keys() <= _PLAIN else self._session(settings, self._bgp.at("peer-group", group))
            stated = settings.get("remote-as", ABSENT)
            yield session.changed(
                port=port,
                address=address,
                asn=self._asn if stated.value == "internal" else stated.number(),
                enabled=session.enabled and stated.value not in (None, "auto"),
                ipv4=session.ipv4 and (address is not None or self._has_next_hop(name, settings)),
                line=own.line,
                lines={**session.lines, "asn": stated.line or own.line},
            )
            self._doubt_session(name, address, port, settings)

    def _listeners(self, addressed: Sequence[Port | Interface]) -> Iterator[Neighbour]:
        for word, listening in self._bgp.at("dynamic-neighbor", "listen-range").items():
            group = self._bgp.at("peer-group", listening.word("peer-group"))
            stated = group.at("remote-as")
            for network in values.ipv4_networks([word]):
                self._config.budget.spend(len(addressed))
                session = self._session(group)
                reached = [each.name for each in addressed if each.address and each.address.network.overlaps(network)]
                for port in reached or [""]:
                    yield replace(
                        session,
                        port=port,
                        listens=network,
                        asn=self._asn if stated.value == "internal" else stated.number(),
                        enabled=session.enabled and stated.line > 0,
                        line=listening.line,
                        lines={**session.lines, "asn": stated.line or listening.line},
                    )

    def _session(self, settings: Node, group: Node = ABSENT) -> Neighbour:
        family, own_as = settings.at("address-family", "ipv4-unicast"), settings.at("local-as")
        limit, allowed = family.at("prefix-limits", "inbound"), family.at("aspath", "allow-my-asn")
        inbound, outbound = family.at("policy", "inbound"), family.at("policy", "outbound")
        # FRR keeps every member of a group down that is shut down.
        shut = [each.line_of("shutdown") for each in (settings, group) if each.flag("shutdown")]
        off_line = shut[0] if shut else first_off(settings, group)
        no_ipv4_line, password = first_off(family, self._ipv4), settings.word("password")
        return Neighbour(
            port="",
            enabled=not off_line,
            passive=settings.flag("passive-mode"),
            password=None if password in ("", "none") else values.password(password),
            checks_ttl=settings.is_on("ttl-security"),
            ipv4=not no_ipv4_line,
            evpn=settings.is_on("address-family", "l2vpn-evpn") and self._evpn.is_on(default=True),
            local_asn=own_as.number("asn") if own_as.is_on() else None,
            allow_own_as=allowed.number("occurrences") or _DEFAULT_OWN_AS if allowed.is_on() else 0,
            as_override=family.flag("aspath", "replace-peer-as"),
            imports=self._policies.of(inbound, family.number("weight")),
            exports=self._policies.of(outbound),
            sends_communities=family.flag("community-advertise", "regular", default=True),
            originates_default=family.is_on("default-route-origination"),
            most_prefixes=None if limit.flag("warning-only") else limit.number("maximum"),
            is_reflector_client=family.flag("route-reflector-client"),
            next_hop_self=family.word("nexthop-setting") in ("self", "force"),
            lines=values.set_lines(
                enabled=off_line,
                passive=settings.line_of("passive-mode"),
                password=settings.line_of("password"),
                checks_ttl=settings.line_of("ttl-security"),
                ipv4=no_ipv4_line or settings.line_of("capabilities", "extended-nexthop"),
                evpn=first_off(settings.at("address-family", "l2vpn-evpn"), self._evpn),
                local_asn=own_as.line_of("asn"),
                imports=inbound.line_of(),
                exports=outbound.line_of(),
                most_prefixes=limit.line_of("maximum"),
            ),
        )

    def _unnumbered_port(self, name: str) -> str:
        """For a bond, a member that is up."""
        names = self._interfaces.in_model(name)
        up = (each for each in names if self._interfaces.nodes.word(each, "link", "state") != "down")
        return next(up, names[0] if names else "")

    def _ipv6_port(self, peer: str) -> str:
        address = values.network(peer)
        for name, node in self._interfaces.nodes.items():
            self._config.budget.spend(1)
            for network in map(values.network, (*node.at("ip", "address"), *node.at("ipv6", "address"))):
                if isinstance(network, IPv6Network) and isinstance(address, IPv6Network) and address.subnet_of(network):
                    return self._unnumbered_port(name)
        return ""

    def _has_next_hop(self, name: str, settings: Node) -> bool:
        """IPv4 routes over an interface's session need IPv6 next hops, unless it has a /30 or /31."""
        if settings.word("capabilities", "extended-nexthop") not in ("off", "disable", "disabled"):
            return True
        return any(each.network.prefixlen in (30, 31) for each, _ in addresses_of(self._interfaces.nodes.at(name)))

    def _doubt_session(self, name: str, address: IPv4Address | None, port: str, settings: Node) -> None:
        doubt, interfaces = self._config.doubt, self._interfaces
        interface = interfaces.bond_of.get(port, port) if address else name
        if line := self._firewall.stops_bgp(interface, address):
            doubt(line, "a control-plane access list that drops BGP", [port], is_read=True)
        if settings.word("type") == ("unnumbered" if address or ":" in name else "numbered"):
            doubt(settings.line_of("type"), "a BGP neighbour of the wrong type", [port])
        if settings.keys() <= _PLAIN and address:
            return
        node = interfaces.nodes.at(interface)
        if not address:
            for ipv6 in (node.at("ip", "ipv6"), node.at("ipv6")):
                if off_line := first_off(ipv6):
                    doubt(off_line, "an unnumbered session without IPv6", [port])
        elif port and settings.word("update-source") not in (
            "",
            interface,
            *(str(ip.ip) for ip, _ in addresses_of(node)),
        ):
            doubt(settings.line_of("update-source"), "a BGP session from another address", [port])
        if settings.is_on("address-family", "l2vpn-evpn"):
            for direction in settings.at("address-family", "l2vpn-evpn", "policy").values():
                if _may_deny(self._policies.of(direction)):
                    doubt(direction.line_of(), "a policy on EVPN routes", [port])


def _holding(subnets: dict[int, dict[int, str]], address: int) -> str:
    """The interface of the smallest subnet with an address, from subnets by their host bits and number."""
    for host_bits in sorted(subnets):
        if name := subnets[host_bits].get(address >> host_bits):
            return name
    return ""


def _may_deny(policy: Policy | None) -> bool:
    if policy is None:
        return False
    for term in policy.terms:
        if term.action == "deny":
            return True
        if term.action == "permit" and not term.conditions:
            return False
    return True
