"""A switch's own routes, how they enter BGP or EVPN, and whether the forwarding table takes more than one path."""

from collections.abc import Iterator
from ipaddress import IPv4Network

from railwright.devices.model import Origin, StaticRoute, Tenant
from railwright.devices.policy import Condition, MatchPrefix, MatchSource, MatchUnknown, Policy, PrefixRange, Term
from railwright.devices.systems import values
from railwright.devices.systems.junos.policies import Policies, terms_of
from railwright.devices.systems.junos.read_interfaces import Interfaces
from railwright.devices.systems.junos.tree import ABSENT, Node
from railwright.devices.systems.junos.words import MANAGEMENT_PORTS, prefix, unit_name

_BGP_PREFERENCE = 170
_TABLE_POLICY = "a policy on the forwarding table"


class Routes:
    def __init__(self, root: Node, interfaces: Interfaces, policies: Policies) -> None:
        self._root, self._interfaces, self._policies = root, interfaces, policies
        self._survey, self._options = policies.survey, root["routing-options"]
        self._tables = (self._options, self._options["rib"]["inet.0"])

    def _listed(self, kind: str) -> Iterator[tuple[IPv4Network, Node]]:
        for table in self._tables:
            for word, route in table[kind]["route"].items():
                if network := prefix(word):
                    yield network, route

    def static(self) -> Iterator[StaticRoute]:
        """Those through the management port are left out."""
        addresses = (self._root["interfaces"][name].at("unit 0 family inet address") for name in MANAGEMENT_PORTS)
        management = values.ipv4_networks(word for listed in addresses for word in listed)[:16]
        default_preference = next(
            filter(None, (table.at("static defaults preference") for table in self._tables)), ABSENT
        )
        for network, route in self._listed("static"):
            preference = route["preference"] or default_preference
            if drop := route["discard"] or route["reject"]:
                yield StaticRoute(network, is_floating=_floats(preference), line=drop.line)
            for word, hop in (*route["next-hop"].items(), *route["qualified-next-hop"].items()):
                is_floating, address = _floats(hop["preference"] or preference), values.address(word)
                if address and not any(address in each for each in management):
                    yield StaticRoute(network, address, is_floating=is_floating, line=hop.line)
                elif not address and (port := self._interfaces.of_unit.get(unit_name(word))):
                    yield StaticRoute(network, port=port, is_floating=is_floating, line=hop.line)

    def origins(self) -> tuple[Origin, ...]:
        """Every route is offered to the export policies, which by default take BGP's alone."""
        found = [Origin("connected")]
        if static := list(self._listed("static")):
            kept = (
                PrefixRange(True, network, network.prefixlen, network.prefixlen, route["no-readvertise"].line)
                for network, route in static
                if route["no-readvertise"]
            )
            policy = None
            if entries := tuple(kept):
                terms = Term("deny", (MatchPrefix(entries),), line=entries[0].line), Term("permit")
                policy = Policy("no-readvertise", terms, entries[0].line)
            found.append(Origin("static", policy=policy, line=static[0][1].line))
        found += [Origin("aggregate", network, line=route.line) for network, route in self._listed("aggregate")]
        return tuple(found)

    def networks(self, exports: list[Node]) -> tuple[IPv4Network, ...]:
        """The connected prefixes that export policies name one by one, as others do with `network`."""
        policies = {id(policy): policy for names in exports for policy in self._policies.named(names)}
        filters = (
            term["from"]["route-filter"]
            for policy in policies.values()
            for term in terms_of(policy)
            if term["then"]["accept"] and "direct" in term["from"]["protocol"]
        )
        named = (prefix(word) for listed in filters for word, kinds in listed.items() if "exact" in kinds)
        if others := {network for kind in ("static", "aggregate") for network, _ in self._listed(kind)}:
            return tuple(network for network in named if network and network not in others)
        return tuple(filter(None, named))

    def load_balancing(self) -> bool:
        """Whether the forwarding table's policy balances all of BGP's routes. Without that, one path is used."""
        for name, use in self._options.at("forwarding-table export").items():
            policy = self._policies.definitions[name]
            if not policy or self._survey.first_unread(policy):
                self._survey.doubt(self._survey.first_unread(policy) or use.line, _TABLE_POLICY)
                return True
            for term in terms_of(policy):
                match, then = term["from"], term["then"]
                protocols = match["protocol"]
                if match["family"].value not in ("", "inet") or (protocols and "bgp" not in protocols):
                    continue
                is_for_all = {"family", "protocol"}.issuperset(match)
                if then["reject"] or (not is_for_all and (then["accept"] or then["next"]) and not then["load-balance"]):
                    self._survey.doubt((then["reject"] or match).line, _TABLE_POLICY)
                    return True
                if then["load-balance"]:
                    if not is_for_all:
                        self._survey.give_up(match.line)
                    return True
                if is_for_all and then["accept"]:
                    return False
                if is_for_all and then["next"]["policy"]:
                    break
        return False

    def tenants(self) -> Iterator[Tenant]:
        for name, instance in self._root["routing-instances"].items():
            prefixes = instance.at("protocols evpn ip-prefix-routes")
            if not prefixes["vni"]:
                continue
            owned = [each for each in self._interfaces.all if each.vrf == name]
            self._policies.budget.spend(len(self._interfaces.all) // 16)
            networks = [each.address.network for each in owned if each.address]
            announced = networks
            if prefixes["export"]:
                policy = self._policies.chain(prefixes["export"], "export", 0)
                announced = [network for network in networks if self._announces(policy, network)]
            imports, exports = _targets(instance, "import"), _targets(instance, "export")
            # `vrf-export`, which is in doubt, may stand for a target.
            has_target = (imports and exports) or self._survey.first_unread(instance)
            is_whole = len(announced) == len(networks)
            yield Tenant(
                vrf=name,
                vni=int(prefixes["vni"].value or 0),
                vlan=0,
                networks=() if is_whole else tuple(announced),
                redistributes=is_whole,
                enabled=all((prefixes["advertise"], has_target, instance["route-distinguisher"])),
                imports=imports,
                exports=exports,
                line=instance.line,
                lines=values.set_lines(
                    enabled=prefixes.line,
                    imports=instance.at("vrf-target import").line or instance["vrf-target"].line,
                    exports=instance.at("vrf-target export").line or instance["vrf-target"].line,
                ),
            )

    def _announces(self, policy: Policy, network: IPv4Network) -> bool:
        """Of a connected route, which has no path and no communities."""
        at = 0
        while at < len(policy.terms):
            term = policy.terms[at]
            at += 1
            if all(self._holds(condition, network) for condition in term.conditions):
                if term.changes.unknown_line:
                    self._survey.doubt(term.changes.unknown_line, "a policy on EVPN routes")
                if term.action != "continue":
                    return term.action == "permit"
                at += term.skip
        return False

    def _holds(self, condition: Condition, network: IPv4Network) -> bool:
        match condition:
            case MatchSource(sources):
                return "connected" in sources
            case MatchPrefix(entries):
                self._policies.budget.spend(len(entries) // 4)
                fitting = (each for each in entries if each.shortest <= network.prefixlen <= each.longest)
                return next((each.permit for each in fitting if network.subnet_of(each.network)), False)
            case MatchUnknown(line):
                self._survey.doubt(line, "a policy on EVPN routes")
        return False


def _targets(instance: Node, way: str) -> frozenset[str]:
    """A policy takes the place of `vrf-target`, and leaves them unknown."""
    if instance[f"vrf-{way}"]:
        return frozenset()
    common = instance["vrf-target"]
    return values.route_targets(common[way] or common)


def _floats(preference: Node) -> bool:
    return (values.number(preference.value) or 0) > _BGP_PREFERENCE
