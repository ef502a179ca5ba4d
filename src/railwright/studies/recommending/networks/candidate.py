"""One network that might be bought, and the design that has it."""

from typing import Any, NamedTuple

from railwright.catalog import Nic, Switch
from railwright.design import Design, load
from railwright.design.origin import as_written
from railwright.studies.recommending.networks.offers import Offer, nics_for, switches_for, written_nic

_NEEDS = ("dual_homed", "free_ports", "manager_ports")
_KEPT = {"clos": (*_NEEDS, "room_for", "site_capacity"), "rail_only": (*_NEEDS, "room_for"), "dragonfly_plus": _NEEDS}
"""Keys of a topology that state a need, and not a choice."""


class TransportChoice(NamedTuple):
    kind: str
    balancer: str | None = None
    """By default the transport's own."""
    queue_pairs: int = 1

    @property
    def reorders_roce(self) -> bool:
        return self.kind == "roce" and self.balancer == "adaptive"


class HardwareChoice(NamedTuple):
    """The parts, whatever shape they are wired in."""

    nic_bps: float
    transport: TransportChoice
    planes: int
    link_bps: float
    switch: Offer[Switch] | None
    """None for a torus."""
    nic: Offer[Nic] | None
    optics: str


class Shape(NamedTuple):
    kind: str
    oversubscription: float = 1
    rails: int | None = None
    pod_oversubscription: float = 1


class Candidate(NamedTuple):
    hardware: HardwareChoice
    shape: Shape


class BackendSwapper:
    """Gives a design another backend network, and keeps all else as it was written."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._given_topology = as_written(design).get("networks", {}).get("backend", {}).get("topology", {})
        self._named_in_place = {
            name for name, offer in (switches_for(design) | nics_for(design)).items() if isinstance(offer.written, dict)
        } - {name.lower() for name in (*Switch.names(), *Nic.names(), *design.parts.switch, *design.parts.nic)}

    def design(self, candidate: Candidate, **backend: Any) -> Design:
        return load(self.written(candidate, **backend))

    def topology(self, candidate: Candidate) -> dict[str, Any]:
        return _topology(self._given_topology, candidate)

    def written(self, candidate: Candidate, **backend: Any) -> dict[str, Any]:
        tree, hardware = as_written(self._design), candidate.hardware
        networks = tree.setdefault("networks", {})
        networks["backend"] = _backend(networks.get("backend", {}), candidate) | backend
        server = self._design.cluster and self._design.cluster.server
        if server and server.nic and hardware.nic and hardware.nic.label != server.nic.label:
            tree["cluster"].setdefault("server", {"base": server.base})["nic"] = hardware.nic.written
            for role, settings in self._design.networks.named().items():
                if role != "backend" and self._design.networks.carrier(role) == role and not dict(settings)["nic"]:
                    networks[role]["nic"] = written_nic(self._design)  # or it would follow the backend's
        # A quote or a number for a name that only the replaced part had would be refused.
        for key in ("quotes", "part_numbers"):
            if given := tree.get("costing", {}).get(key):
                mentions = str([tree["cluster"], networks]).lower()
                gone = {name for name in self._named_in_place if name not in mentions}
                tree["costing"][key] = {name: value for name, value in given.items() if name.lower() not in gone}
        return tree


def _topology(given: dict[str, Any], candidate: Candidate) -> dict[str, Any]:
    hardware, shape = candidate
    topology = {key: value for key, value in shape._asdict().items() if value != Shape._field_defaults.get(key)}
    topology |= {"planes": hardware.planes} if hardware.planes > 1 else {}
    return topology | {key: value for key, value in given.items() if key in _KEPT.get(shape.kind, ())}


def _backend(given: dict[str, Any], candidate: Candidate) -> dict[str, Any]:
    hardware, shape = candidate
    link = {key: value for key, value in given.get("link", {}).items() if key in ("delay", "copper")}
    transport = given.get("transport", {})
    backend = {
        "topology": _topology(given.get("topology", {}), candidate),
        **({"switch": hardware.switch.written} if hardware.switch else {}),
        "link": {"speed": f"{hardware.link_bps / 1e9:g}G", "optics": hardware.optics} | link,
        "transport": transport if transport.get("kind") == hardware.transport.kind else hardware.transport.kind,
    }
    _, balancer, queue_pairs = hardware.transport
    if queue_pairs > 1:
        return backend | {"load_balancing": {"kind": balancer, "queue_pairs": queue_pairs}}
    if shape.kind == "dragonfly_plus" and hardware.transport.kind == "uet":
        balancer = "adaptive"  # the only one that takes detours
    return backend | ({"load_balancing": balancer} if balancer else {})
