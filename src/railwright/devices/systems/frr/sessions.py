"""An instance of bgpd as the neutral Bgp. SONiC runs FRR, so its reader ends here too."""

from collections.abc import Iterator, Mapping, Sequence
from ipaddress import IPv4Network, IPv6Address, IPv6Network

from railwright.devices.model import Bgp, Interface, Neighbour, Origin, Port
from railwright.devices.policy import Changes, Policy, Term
from railwright.devices.systems import values
from railwright.devices.systems.frr.grammar import BGP_SETTING
from railwright.devices.systems.frr.router import EVPN, IPV4, Peer, Router
from railwright.devices.systems.frr.static_routes import Static, own_routes
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.route_maps import Dialect, Policies, Use
from railwright.devices.systems.ios.statements import ABSENT, Statement

DIALECT = Dialect(
    missing_map_permits=False,
    missing_filter_permits=False,
    missing_prefix_list_matches=False,
    missing_list_matches=False,
    ipv6_matches=False,
    continue_permits=False,
    step=5,
    follows_calls=True,
)
_ALLOWED_OWN_AS = 3
_FILTERS = ("route_map", "prefix_list", "filter_list")
_WAYS = {"in": "imports", "out": "exports"}
_EVPN_FILTERS = [f"{EVPN} {kind}_{way}" for kind in _FILTERS for way in _WAYS]
_FIELDS = {
    "shutdown": "enabled",
    "passive": "passive",
    "password": "password",
    "ttl_security": "checks_ttl",
    "most_prefixes": "most_prefixes",
    **{f"{kind}_{way}": field for kind in _FILTERS for way, field in _WAYS.items()},
}
"""The field of a Neighbour whose line each setting gives."""

Settings = dict[str, Statement]


class Links:
    """Which port or interface reaches an address."""

    def __init__(self, routed: Sequence[Port | Interface], ipv6: Mapping[IPv6Network, str]) -> None:
        self.routed = routed
        self._subnets: dict[int, dict[int, str]] = {}
        self._ipv6: dict[int, dict[int, str]] = {}
        # Of a bundle's members, one that is up stands for it.
        for each in sorted(routed, key=lambda each: (not each.vrf, each.enabled)):
            if each.address:
                bits = 32 - each.address.prefixlen
                self._subnets.setdefault(bits, {})[int(each.address) >> bits] = each.name
        for network, name in ipv6.items():
            bits = 128 - network.prefixlen
            self._ipv6.setdefault(bits, {})[int(network.network_address) >> bits] = name
        self._subnets = dict(sorted(self._subnets.items()))

    def to(self, address: int, version: int = 4) -> str:
        for bits, names in (self._subnets if version == 4 else self._ipv6).items():
            if name := names.get(address >> bits):
                return name
        return ""


def passes_everything(policy: Policy | None) -> bool:
    for term in policy.terms if policy else [Term("permit")]:
        if term.action == "deny" or term.changes.unknown_line or term.skip:
            return False
        if term.action == "permit" and not term.conditions:
            return True
    return False


class Sessions:
    def __init__(self, router: Router, parsed: Parsed, policies: Policies, links: Links, has_tenants: bool) -> None:
        self._router, self._parsed, self._policies, self._links = router, parsed, policies, links
        self._has_tenants = has_tenants
        self._nothing = Policy("ebgp-requires-policy", (), router.requires_policy.line or router.line)
        self._alike: dict[object, tuple[Neighbour, list[str]]] = {}
        self._addresses: dict[str, set[str]] = {}

    def bgp(self, statics: Sequence[Static], ports_by_name: Mapping[str, str]) -> Bgp:
        """`ports_by_name` has the port that stands for each name that is no port's or interface's own."""
        router = self._router
        neighbours = tuple(self._neighbours(ports_by_name))
        networks = [each for each in router.announcements if each.network and each.source != "aggregate"]
        return Bgp(
            asn=router.asn,
            router_id=router.router_id,
            neighbours=neighbours,
            networks=tuple(each.network for each in networks if each.network),
            origins=tuple(self._origins(statics)),
            checks_networks=router.checks_networks,
            enabled=router.running.on,
            max_paths=router.max_paths,
            multipath_relax=router.relaxes.on,
            evpn=any(each.evpn for each in neighbours),
            line=router.line,
            lines=values.set_lines(
                enabled=router.running.line, max_paths=router.max_paths_line, multipath_relax=router.relaxes.line
            ),
        )

    def _origins(self, statics: Sequence[Static]) -> Iterator[Origin]:
        for each in self._router.announcements:
            if each.route_map or each.network is None or each.source == "aggregate":
                own = own_routes(self._links.routed, statics) if each.route_map and not each.network else None
                policy = self._policies.of_origin(each.use, own)
                policy = _after(Changes(med=each.metric), policy, each.line)
                yield Origin(each.source, each.network, policy, each.summary_only, each.line)

    def _neighbours(self, ports_by_name: Mapping[str, str]) -> Iterator[Neighbour]:
        for name, peer in self._router.peers.items():
            if peer.members is not None:
                continue
            if peer.is_interface:
                yield self._neighbour(peer, peer.line, ports_by_name.get(name, name))
            elif address := values.address(name):
                yield self._neighbour(peer, peer.line, self._links.to(int(address)), address=address)
            elif ":" not in name:
                self._parsed.doubt(peer.line, BGP_SETTING)
            elif peer.active[IPV4].on and peer.inherited().get("extended_nexthop"):
                yield self._neighbour(peer, peer.line, self._links.to(_ipv6_number(name), version=6))
        for network, group, line in self._router.listens:
            for port in self._ports_in(network):
                yield self._neighbour(group, line, port, listens=network)

    def _ports_in(self, network: IPv4Network) -> list[str]:
        self._parsed.budget.spend(len(self._links.routed))
        routed = (each for each in self._links.routed if each.address and not each.vrf)
        names = [each.name for each in routed if each.address and each.address.network.overlaps(network)]
        return list(dict.fromkeys(names)) or [""]

    def _neighbour(self, peer: Peer, line: int, port: str, **fields: object) -> Neighbour:
        settings, ipv4 = peer.inherited(), peer.active[IPV4]
        is_internal = self._router.is_internal(peer.remote_as)
        key = is_internal, peer.active[EVPN].on, *((name, one.on, one.arguments[1:]) for name, one in settings.items())
        if key not in self._alike:
            self._alike[key] = self._settle(settings, is_internal, peer.active[EVPN].on)
        alike, doubted = self._alike[key]
        asn = self._router.asn if is_internal else values.asn(peer.remote_as)
        lines = {"asn": peer.remote_as_line or line, "ipv4": ipv4.line or line}
        if alike.imports is self._nothing or alike.exports is self._nothing:
            lines["imports"] = lines["exports"] = self._nothing.line
        for name, statement in settings.items():
            if statement.on and name in _FIELDS:
                lines[_FIELDS[name]] = statement.line
        beyond = [settings[name].line for name in doubted] + peer.beyond + (peer.group.beyond if peer.group else [])
        if alike.local_asn and alike.local_asn == asn:
            beyond.append(settings["local_as"].line)
        if (source := settings.get("source")) and port and not self._is_on(port, source.arguments[1]):
            beyond.append(source.line)
        for each in beyond:
            self._doubt(each, port)
        enabled = alike.enabled and bool(peer.remote_as)
        return alike.changed(port=port, asn=asn, enabled=enabled, ipv4=ipv4.on, line=line, lines=lines, **fields)

    def _settle(self, settings: Settings, is_internal: bool, has_evpn: bool) -> tuple[Neighbour, list[str]]:
        """What sessions with these settings share, and the names of those that are beyond the model."""
        own_asn, is_strict = self._router.asn, self._router.requires_policy.on and not is_internal
        imports, exports = (self._policy(settings, "", way, is_strict) for way in _WAYS)
        self._parsed.budget.spend(sum(len(policy.terms) for policy in (imports, exports) if policy))
        local_asn, doubted = None, []
        if weight := settings.get("weight"):
            imports = _after(Changes(weight=values.number(weight.arguments[1])), imports, weight.line)
        if local := settings.get("local_as"):
            _, number, no_prepend, replaces = local.arguments
            local_asn = values.asn(number) or own_asn
            if local_asn == own_asn or is_internal:
                doubted.append("local_as")
            if not no_prepend:
                imports = _after(Changes(prepend=(local_asn,)), imports, local.line)
            if not replaces:
                exports = _after(Changes(prepend=(own_asn,)), exports, local.line)
        if has_evpn and self._has_tenants:
            overlay = [self._policy(settings, f"{EVPN} ", way, is_strict) for way in _WAYS]
            has_evpn = self._nothing not in overlay
            if has_evpn and not all(map(passes_everything, overlay)):
                doubted += [name for name in _EVPN_FILTERS if settings.get(name)]
        allowed, most = settings.get("allow_own_as"), settings.get("most_prefixes")
        password = settings.get("password")
        neighbour = Neighbour(
            port="",
            enabled=not settings.get("shutdown"),
            passive=bool(settings.get("passive")),
            password=values.password(password.arguments[1]) if password else None,
            checks_ttl=bool(settings.get("ttl_security")),
            evpn=has_evpn,
            local_asn=local_asn,
            allow_own_as=values.number(allowed.arguments[1]) or _ALLOWED_OWN_AS if allowed else 0,
            as_override=bool(settings.get("as_override")),
            imports=imports,
            exports=exports,
            sends_communities=not settings.get("communities", ABSENT).negated,
            originates_default=bool(settings.get("default")),
            most_prefixes=values.number(most.arguments[1]) if most and not most.arguments[2] else None,
            is_reflector_client=bool(settings.get("client")),
            next_hop_self=bool(settings.get("next_hop_self")),
        )
        return neighbour, doubted

    def _doubt(self, line: int, port: str) -> None:
        """A session that no port reaches, as one of an overlay, carries no traffic of its own."""
        self._parsed.budget.spend(1)
        if port or self._has_tenants:
            self._parsed.doubt(line, BGP_SETTING, port)
        else:
            self._parsed.unread.add(line)

    def _is_on(self, port: str, source: str) -> bool:
        if not self._addresses:
            for each in self._links.routed:
                names = self._addresses.setdefault(each.name, {each.name, each.names.get("bundle", each.name)})
                if each.address:
                    names.add(str(each.address.ip))
        return ":" in source or source in self._addresses.get(port, (port,))

    def _policy(self, settings: Settings, family: str, way: str, is_strict: bool) -> Policy | None:
        named = [settings.get(f"{family}{kind}_{way}", ABSENT) for kind in _FILTERS]
        if is_strict and not any(named):
            return self._nothing
        return self._policies.of_session(*(Use(one.arguments[1], one.line) if one else Use() for one in named))


def _after(changes: Changes, policy: Policy | None, line: int) -> Policy | None:
    """The policy, for routes that a setting has changed first."""
    if changes == Changes():
        return policy
    rest = policy or Policy("", (Term("permit", line=line),), line)
    return rest._replace(terms=(Term("continue", changes=changes, line=line), *rest.terms))


def _ipv6_number(text: str) -> int:
    try:
        return int(IPv6Address(text))
    except ValueError:
        return 0
