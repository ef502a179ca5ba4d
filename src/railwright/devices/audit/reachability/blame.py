"""From what BGP did on an edge to the line that made it do so."""

from ipaddress import IPv4Network

from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.reachability._bgp import State
from railwright.devices.audit.reachability.causes import PORTS, Cause
from railwright.devices.audit.reachability.graph import Graph
from railwright.devices.audit.reachability.policies import ANY_PREFIX
from railwright.devices.audit.reachability.routes import Destination, Static, Table
from railwright.devices.audit.reachability.sessions import bgp_fault
from railwright.devices.audit.reachability.topology import Attachment
from railwright.devices.policy import Condition, MatchPrefix, Policy, PrefixRange

_EFFECTS: dict[int, str] = {
    State.EXPORT_DENIED: "holds back routes",
    State.IMPORT_DENIED: "refuses routes",
    State.WITHHELD: "keeps routes from being passed further",
    State.WORSE: "makes equal paths unequal",
}


def unused_edge(graph: Graph, table: Table, edge: int) -> Cause | None:
    """None where the cause lies elsewhere."""
    state, end = int(table.state[edge]), graph.end(edge) or graph.end(int(graph.back[edge]))
    if state == State.SESSION_DOWN:
        return graph.faults(edge)[0]
    if state in _EFFECTS:
        return _by_policy(graph, table, state, int(table.reason[edge]))
    if end is None or (bgp := end.switch.config.bgp) is None:
        return None
    if state == State.AS_LOOP:
        sentence = f"Routes that arrive on {PORTS} have already passed the switch's own AS, {bgp.asn}, and are refused."
        return Cause(end.switch, "routing", sentence, "Give it an AS of its own.", bgp.line_of("asn"), end.name)
    if state == State.NOT_REFLECTED and (far := graph.end(int(graph.back[edge]))) and far.neighbours:
        sentence = f"Routes that were learned by iBGP are not passed on by {PORTS}."
        return Cause(far.switch, "routing", sentence, "Use eBGP, or reflect them.", far.neighbours[0].line, far.name)
    if state == State.OTHER_AS:
        sentence = "BGP does not spread traffic over neighbours in different ASes."
        return Cause(end.switch, "routing", sentence, "Relax multipath's check.", bgp.line_of("multipath_relax"))
    if state == State.OVER_MAX_PATHS:
        sentence = f"BGP uses at most {bgp.max_paths:,} of the equal paths."
        return Cause(end.switch, "routing", sentence, "Raise the limit of paths.", bgp.line_of("max_paths"))
    return None


def _by_policy(graph: Graph, table: Table, state: int, reason: int) -> Cause | None:
    if reason == -1:
        if state == State.WITHHELD and (marking := next(iter(table.origins.values()), None)) and marking.origin.policy:
            switch, policy = graph.topology.switches[marking.node], marking.origin.policy
            return Cause(switch, "routing", f"The policy {policy.name} {_EFFECTS[state]}.", _LET_PASS, policy.line)
        return None
    term, (edge, outbound) = reason >> 32, divmod(reason & 0xFFFFFFFF, 2)
    end, used, neighbour = graph.end(edge), graph.policy(edge, bool(outbound)), graph.neighbour(edge)
    if not (end and used and neighbour):
        return None
    if outbound and 0 <= term < graph.summary_terms[end.node]:
        sentence = "An aggregate holds back the routes inside it."
        return Cause(end.switch, "routing", sentence, "Announce them too.", used.terms[term].line)
    line = _denying_line(used, term, table.destination) or neighbour.line_of("exports" if outbound else "imports")
    what = " ".join(filter(None, ("The", "outbound" if outbound else "inbound", "policy", used.name)))
    return Cause(end.switch, "routing", f"{what} {_EFFECTS[state]} on {PORTS}.", _LET_PASS, line, end.name)


_LET_PASS = "Let the hosts' networks pass alike on every link of the fabric."


def _denying_line(policy: Policy, term: int, destination: Destination) -> int:
    """That of a prefix list's entry, where one led the route to the term that denies, or past one that permits."""
    if destination.number != ANY_PREFIX and (term < 0 or policy.terms[term].action == "deny"):
        network = IPv4Network(destination.prefix)
        for at, each in enumerate(policy.terms[: term + 1] if term >= 0 else policy.terms):
            for entry in filter(None, (_deciding(condition, network) for condition in each.conditions)):
                if entry.line and (at == term or (each.action != "deny" and not entry.permit)):
                    return entry.line
    return (term >= 0 and policy.terms[term].line) or policy.line


def _deciding(condition: Condition, network: IPv4Network) -> PrefixRange | None:
    entries = condition.entries if isinstance(condition, MatchPrefix) else ()
    inside = (each for each in entries if network.subnet_of(each.network))
    return next((each for each in inside if each.shortest <= network.prefixlen <= each.longest), None)


def unannounced(switch: Switch, attachment: Attachment, tables: list[Table]) -> Cause:
    if stopped := bgp_fault(switch):
        return stopped
    for table in tables:
        for each in table.destination.announcements:
            if each.node == attachment.node and (policy := each.origin.policy) and each.node not in table.origins:
                sentence = f"The policy {policy.name} keeps the switch's own networks out of BGP."
                return Cause(switch, "routing", sentence, _LET_PASS, _denying_line(policy, -1, table.destination))
    line = switch.config.bgp.line if switch.config.bgp else 0
    return Cause(
        switch, "absent", f"BGP does not announce the network of {PORTS}.", "Announce it.", line, attachment.name
    )


def by_static(switch: Switch, static: Static, effect: str) -> Cause:
    return Cause(switch, "routing", f"A static route {effect}.", "Remove it.", static.route.line)


def offers(graph: Graph, table: Table, edge: int) -> bool:
    """Whether the far end has the route, and no aggregate stands in for it."""
    far = graph.head[edge]
    is_summarised = (
        table.state[edge] == State.EXPORT_DENIED and 0 <= table.reason[edge] >> 32 < graph.summary_terms[far]
    )
    return bool(table.routed[far]) and not is_summarised
