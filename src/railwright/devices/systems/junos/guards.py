"""The filters that guard the switch's own services."""

from ipaddress import IPv4Network
from typing import NamedTuple

from railwright.devices.filters import ANYWHERE, Filter
from railwright.devices.systems.junos.filters import Filters
from railwright.devices.systems.junos.tree import Node
from railwright.devices.systems.junos.words import MANAGEMENT_PORTS


class Reach(NamedTuple):
    confined: bool
    allowed: tuple[IPv4Network, ...]
    blocked: bool


class Guards:
    """The loopback's filters cover every port, except that on Junos OS Evolved the management port has only its own."""

    def __init__(self, root: Node, groups: Node, filters: Filters) -> None:
        self._groups, self._filters = groups, filters
        inets = {name: root["interfaces"][name].at("unit 0 family inet") for name in ("lo0", *MANAGEMENT_PORTS)}
        self.port = next((name for name in MANAGEMENT_PORTS if inets[name]), "")
        self._is_evolved = ":mgmt-" in self.port or root["version"].value.endswith("EVO")
        self._bindings = {name: inets[name]["filter"] for name in ("lo0", self.port) if name}
        bound = {name: filters.bound(binding, "input") for name, binding in self._bindings.items()}
        self.filters: dict[str, Filter] = {name: each[0]._replace(name=name) for name, each in bound.items() if each}
        """Each is named after its interface."""

    def reach(self, protocol: int, port: int, in_instance: bool) -> Reach:
        """`in_instance` is for a service that answers on the management port alone."""
        in_band, out_of_band = (self._admitted(name, protocol, port) for name in ("lo0", self.port))
        confined = in_instance or in_band != (ANYWHERE,)
        if not (self._is_evolved and self.port):
            sources = out_of_band if in_instance and in_band == (ANYWHERE,) else in_band
        elif in_instance:
            sources = out_of_band
        elif confined and out_of_band == (ANYWHERE,):
            return Reach(confined, (*in_band, ANYWHERE), blocked=False)
        else:
            sources = tuple(dict.fromkeys((*in_band, *out_of_band)))
        return Reach(confined, () if ANYWHERE in sources else sources, blocked=not sources)

    def _admitted(self, interface: str, protocol: int, port: int) -> tuple[IPv4Network, ...]:
        if interface not in self.filters:
            return (ANYWHERE,)
        return self._filters.admitted(self.filters[interface], protocol, port)

    def names(self) -> dict[str, str]:
        """For the fixes: the interfaces that need a filter, and for each its first filter and that one's own terms."""
        found = {"guarded": f"lo0 {self.port}" if self._is_evolved and self.port else "lo0"}
        for interface, binding in self._bindings.items():
            for name in self._filters.names(binding, "input")[:1]:
                path = self._filters.path(name)
                inherited = {term for group in self._groups.values() for term in group["firewall"].below(path)["term"]}
                terms = [term for term in self._filters.definition(name)["term"] if term not in inherited]
                found[f"{interface} filter"] = name
                found[f"{interface} hierarchy"] = " ".join(path[:-1])
                found[f"{interface} terms"] = "\n".join(terms)
        return found
