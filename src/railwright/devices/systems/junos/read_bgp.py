"""BGP in the default instance. A neighbour takes each setting whole from itself, else its group, else `bgp`."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from ipaddress import IPv4Address, IPv6Address
from typing import NamedTuple

from railwright.devices.filters import ANYWHERE, BGP_DSCP, BGP_PORT, TCP
from railwright.devices.model import Bgp, Neighbour
from railwright.devices.policy import AsPathEntry, MatchAsPath, Term
from railwright.devices.systems import values
from railwright.devices.systems.junos.filters import Filters
from railwright.devices.systems.junos.policies import Policies, terms_of
from railwright.devices.systems.junos.read_interfaces import Interfaces
from railwright.devices.systems.junos.read_routes import Routes
from railwright.devices.systems.junos.tree import ABSENT, INACTIVE, Node
from railwright.devices.systems.junos.words import prefix, span, unit_name

_PER_NEIGHBOUR = frozenset({"peer-as", "description", "local-address"})


class _Session(NamedTuple):
    neighbour: Neighbour
    settings: Node


class BgpReader:
    def __init__(self, root: Node, interfaces: Interfaces, policies: Policies, filters: Filters) -> None:
        self._root, self._interfaces, self._policies, self._filters = root, interfaces, policies, filters
        self._bgp, self._options = root.at("protocols bgp"), root["routing-options"]
        self._survey, self._budget = policies.survey, policies.budget
        self._subnets: dict[int, dict[int, str]] = {}
        self._own: dict[int, str] = {}
        # A port that is up stands for its bundle, and goes before a deactivated one with the same subnet.
        for each in sorted(interfaces.all, key=lambda each: each.enabled):
            if each.address:
                address, host_bits = int(each.address), 32 - each.address.prefixlen
                self._subnets.setdefault(host_bits, {})[address >> host_bits] = self._own[address] = each.name
        self._subnets = dict(sorted(self._subnets.items()))
        self._asn = 0

    def read(self, routes: Routes) -> Bgp | None:
        bgp, groups = self._bgp, self._bgp["group"].values()
        if not bgp:
            return None
        holders = (self._options["autonomous-system"], bgp["local-as"], *(group["local-as"] for group in groups))
        numbered = next((holder for holder in holders if _asn(holder)), ABSENT)
        if not numbered:
            self._survey.doubt(bgp.line, "BGP without an AS number")
            return None
        self._asn = _asn(numbered) or 0
        sessions = self._guarded(_without_spares([session for group in groups for session in self._sessions(group)]))
        underlay = [settings for neighbour, settings in sessions if neighbour.enabled and neighbour.ipv4]
        multipaths = [each["multipath"] for each in underlay or map(_merged, (bgp, *groups))]
        multipath = next((each for each in multipaths if each and "disable" not in each), ABSENT)
        balancing, widest = routes.load_balancing(), self._root.at("chassis maximum-ecmp")
        off = _off(bgp)
        echoing = [_echoes(settings) for settings in underlay]
        neighbours = [neighbour for neighbour, _ in sessions]
        if any(echoing) and not all(echoing):
            neighbours = [neighbour if _echoes(settings) else _not_back(neighbour) for neighbour, settings in sessions]
        if multipath and balancing:
            paths_line = widest.value_line
        else:
            paths_line = self._options.at("forwarding-table export").line if multipath else 0
        return Bgp(
            asn=self._asn,
            router_id=values.address(self._options["router-id"].value),
            neighbours=tuple(neighbours),
            networks=routes.networks([holder["export"] for holder in (bgp, *groups)]),
            origins=routes.origins(),
            enabled=not off,
            max_paths=values.number(widest.value) if multipath and balancing else 1,
            multipath_relax=not multipath or any("multiple-as" in each for each in multipaths),
            checks_peer_as=not any(echoing),
            evpn=any(neighbour.evpn for neighbour in neighbours),
            line=bgp.line,
            lines=values.set_lines(
                enabled=off.line,
                asn=next(one.line for word, one in numbered.items() if word[0].isdigit()),
                max_paths=paths_line,
                multipath_relax=multipath.line,
            ),
        )

    def port_of(self, peer: str) -> str:
        """The name of the Port or Interface that reaches a neighbour, or nothing."""
        if address := values.address(peer):
            return self._reaching(address)
        with suppress(ValueError):
            far = IPv6Address(peer.partition("%")[0])
            for host_bits, names in self._ipv6_subnets.items():
                if not far.is_link_local and (name := names.get(int(far) >> host_bits)):
                    return name
        return ""

    @cached_property
    def _ipv6_subnets(self) -> dict[int, dict[int, str]]:
        found: dict[int, dict[int, str]] = {}
        for unit, name in self._interfaces.of_unit.items():
            interface, _, number = unit.partition(".")
            for word in self._root["interfaces"][interface]["unit"][number].at("family inet6 address"):
                if network := values.network(word):
                    host_bits = network.max_prefixlen - network.prefixlen
                    found.setdefault(host_bits, {})[int(network.network_address) >> host_bits] = name
        return found

    def _reaching(self, address: IPv4Address) -> str:
        for host_bits, names in self._subnets.items():
            if host_bits and (name := names.get(int(address) >> host_bits)):
                return name
        return ""

    def _sessions(self, group: Node) -> Iterator[_Session]:
        shared = _merged(self._bgp, group)
        of_group = self._template(shared, _off(group))
        for peer, own in group["neighbor"].items():
            settings = _merged(shared, own)
            inherits_all = _PER_NEIGHBOUR.issuperset(own)
            template = of_group if inherits_all else self._template(settings, _off(own) or _off(group))
            if address := values.address(peer):
                port = self._reaching(address)
                yield self._session(template, settings, own.line, port, address)
                if "local-address" in settings:
                    self._check_source(settings["local-address"], port)
            elif "inet" in settings["family"]:
                unit = settings["local-interface"].value or peer.partition("%")[2]
                port = self._interfaces.of_unit.get(unit_name(unit), "") if unit else self.port_of(peer)
                yield self._over_ipv6(template, settings, own.line, port)
        for holder in (group, *group["dynamic-neighbor"].values()):
            for word, node in holder["allow"].items():
                if network := ANYWHERE if word == "all" else prefix(word):
                    yield self._session(of_group.changed(listens=network), shared, node.line, "", None)
            for unit, node in holder.at("peer-auto-discovery interface").items():
                if "inet" in shared["family"] or not shared["family"]:
                    yield self._over_ipv6(
                        of_group, shared, node.line, self._interfaces.of_unit.get(unit_name(unit), "")
                    )

    def _over_ipv6(self, template: Neighbour, settings: Node, line: int, port: str) -> _Session:
        """IPv4 routes are of use only with a next hop in IPv6."""
        ipv4 = "extended-nexthop" in settings.at("family inet unicast")
        return self._session(template.changed(ipv4=ipv4), settings, line, port, None)

    def _session(
        self, template: Neighbour, settings: Node, line: int, port: str, address: IPv4Address | None
    ) -> _Session:
        peer_as = settings["peer-as"]
        is_internal = "internal" in settings["type"]
        asn = (template.local_asn or self._asn) if is_internal else values.asn(peer_as.value)
        lines = {**template.lines, "asn": settings["type"].value_line if is_internal else peer_as.value_line or line}
        enabled = template.enabled and (asn is not None or bool(template.asns))
        neighbour = template.changed(port=port, address=address, asn=asn, enabled=enabled, line=line, lines=lines)
        return _Session(neighbour, settings)

    def _template(self, settings: Node, off: Node) -> Neighbour:
        family, local_as, imports, exports = (settings[key] for key in ("family", "local-as", "import", "export"))
        unicast = family["inet"]["unicast"]
        loops = unicast["loops"] or local_as["loops"] or self._options["autonomous-system"]["loops"]
        limits = (unicast[key] for key in ("prefix-limit", "accepted-prefix-limit"))
        limit = next((each["maximum"] for each in limits if each["teardown"]), ABSENT)
        password = settings["authentication-key"] or settings["authentication-key-chain"]
        members = self._root.at("policy-options as-list")[settings["peer-as-list"].value]["members"]
        self._budget.spend(4 + len(members))
        return Neighbour(
            port="",
            asns=tuple(map(span, members)),
            enabled=not off,
            passive="passive" in settings,
            password=values.password(settings["authentication-key"].value) if password else None,
            ipv4=not family or bool(unicast),
            evpn="evpn" in family,
            local_asn=_asn(local_as) if _asn(local_as) != self._asn else None,
            # A route is hidden if the AS stands in its path `loops` times.
            allow_own_as=max((values.number(loops.value) or 1) - 1, 0),
            as_override="as-override" in settings,
            imports=self._policies.chain(imports, "import", 0) if imports else None,
            exports=self._policies.chain(exports, "export", self._bgp.line),
            most_prefixes=values.number(limit.value),
            is_reflector_client="cluster" in settings and "internal" in settings["type"],
            next_hop_self="internal" in settings["type"] and self._sets_next_hop(exports),
            lines=values.set_lines(
                enabled=off.line,
                passive=settings["passive"].line,
                password=password.line,
                ipv4=family.line,
                imports=imports.line,
                exports=exports.line,
                most_prefixes=limit.value_line,
            ),
        )

    def _sets_next_hop(self, exports: Node) -> bool:
        terms = [term for policy in self._policies.named(exports) for term in terms_of(policy)]
        self._budget.spend(len(terms))
        return any("next-hop" in term["then"] for term in terms)

    def _check_source(self, source: Node, port: str) -> None:
        """A neighbour on a link expects the address of that link."""
        if port and self._own.get(int(values.address(source.value) or 0)) != port:
            self._survey.doubt(source.value_line, "a BGP session from another address than its link's", port)

    def _guarded(self, sessions: list[_Session]) -> list[_Session]:
        """Sessions are down if the loopback's filters let in neither a neighbour's connection nor its answers."""
        binding = self._root.at("interfaces lo0 unit 0 family inet filter")
        guards = self._filters.bound(binding, "input")
        if not guards or self._filters.takes_replies(binding):
            return sessions
        entries = guards[0].entries
        for entry in entries:
            if entry.is_unknown and entry.action == "deny" and entry.covers(TCP, BGP_PORT, BGP_DSCP):
                self._survey.doubt(entry.line, "a filter on the loopback")
        if (sources := self._filters.admitted(guards[0], TCP, BGP_PORT)) == (ANYWHERE,):
            return sessions
        self._budget.spend(len(sources) * len(sessions) // 16)
        refusals = (entry.line for entry in entries if entry.action == "deny" and entry.covers(TCP, BGP_PORT, dscp=0))
        line = next(refusals, 0) or guards[0].line
        guarded = []
        for neighbour, settings in sessions:
            if neighbour.enabled and neighbour.address and not any(neighbour.address in each for each in sources):
                neighbour = neighbour.changed(enabled=False, lines={**neighbour.lines, "enabled": line})
            guarded.append(_Session(neighbour, settings))
        return guarded


def _merged(*levels: Node) -> Node:
    merged = Node()
    merged.line = levels[-1].line
    for level in levels:
        if "no-advertise-peer-as" in level:
            merged.pop("advertise-peer-as", None)
        merged.update(level)
    return merged


def _asn(holder: Node) -> int | None:
    return next((values.asn(word) for word in holder if word[0].isdigit()), None)


def _off(level: Node) -> Node:
    return level[INACTIVE] or level["shutdown"] or level["disable"]


def _without_spares(sessions: list[_Session]) -> list[_Session]:
    """A neighbour may be deactivated in one group, and in use in another."""
    in_use = {neighbour.address for neighbour, _ in sessions if neighbour.enabled and neighbour.address}
    return [each for each in sessions if each.neighbour.enabled or each.neighbour.address not in in_use]


def _echoes(settings: Node) -> bool:
    """Whether routes go back to the AS that they came from."""
    return "advertise-peer-as" in settings or "as-override" in settings


def _not_back(neighbour: Neighbour) -> Neighbour:
    if not (neighbour.exports and neighbour.asn):
        return neighbour
    from_there = MatchAsPath((AsPathEntry(True, (neighbour.asn,), at_start=True, at_end=False),))
    terms = (Term("deny", (from_there,), line=neighbour.line), *neighbour.exports.terms)
    return neighbour.changed(exports=neighbour.exports._replace(terms=terms))
