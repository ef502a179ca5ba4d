"""Whom the firewall filters on the loopback let through to a service."""

from collections.abc import Iterable

from railwright.devices.systems import values
from railwright.devices.systems.junos.tree import Node
from railwright.devices.systems.limits import Budget

_NEVER_NEW = ("tcp-established", "source-port", "is-fragment", "first-fragment", "icmp-type", "ttl", "ip-options")


class Guard:
    def __init__(self, root: Node, budget: Budget) -> None:
        self._root, self._budget = root, budget
        self.binding = root.at("interfaces lo0 unit 0 family inet filter")
        self.names = self.binding["input-list"].own or self.binding["input"].own[-1:]
        filters = (
            root.at("firewall family inet filter")[name] or root.at("firewall filter")[name] for name in self.names
        )
        self._terms = [term for each in filters for term in each["term"].values()]

    def admitted(self, port: int, protocol: str) -> tuple[values.Network, ...] | None:
        """None if anyone gets through. What no term accepts is discarded."""
        if not self._terms:
            return None
        self._budget.spend(len(self._terms))
        allowed: dict[values.Network, None] = {}
        for term in self._terms:
            match, action = term["from"], term["then"]
            if action["next"] or not _covers(match, port, protocol):
                continue
            sources, excepted = self._sources(match)
            everyone = sources is None or any(not source.prefixlen for source in sources)
            if not (action["discard"] or action["reject"]):
                if everyone:
                    return None
                allowed |= dict.fromkeys(sources or ())
            elif everyone and not (match["destination-address"] or match["destination-prefix-list"]):
                return (*allowed, *excepted)
        return tuple(allowed)

    def _sources(self, match: Node) -> tuple[list[values.Network] | None, list[values.Network]]:
        """Those that a term matches, or None if it does not ask, and those that it excepts."""
        entries = [(word, one) for key in ("source-address", "address") for word, one in match[key].items()]
        lists = [(name, one) for key in ("source-prefix-list", "prefix-list") for name, one in match[key].items()]
        for name, one in lists:
            self._budget.spend(len(prefixes := self._root.at("policy-options prefix-list")[name]))
            entries += [(word, one) for word in prefixes]
        matched = networks(word for word, one in entries if not one["except"])
        return matched if entries or lists else None, networks(word for word, one in entries if one["except"])


def networks(words: Iterable[str]) -> list[values.Network]:
    return [network for word in words if (network := values.network(word))]


def _covers(match: Node, port: int, protocol: str) -> bool:
    if any(key in match for key in _NEVER_NEW):
        return False
    if match["protocol"] and not {protocol, "6" if protocol == "tcp" else "17"} & set(match["protocol"]):
        return False
    ports = [*match["destination-port"], *match["port"]]
    spans = ([values.PORT_NAMES.get(end) or values.number(end) or 0 for end in word.split("-")] for word in ports)
    return not ports or any(span[0] <= port <= span[-1] for span in spans)
