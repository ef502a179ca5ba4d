"""Nodes and cables: what a topology produces."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from railwright.arrays import Flags, Floats, Ints, sum_by
from railwright.fabric.routing.routes import Routes

ROLES = ("NIC", "leaf", "spine", "core", "supercore")


def links_of(cables: Ints) -> Ints:
    """There and back, for each."""
    return (2 * cables[:, None] + np.arange(2)).reshape(-1)


@dataclass(frozen=True)
class Graph:
    """Hosts are the first nodes, and switches follow by tier.

    Cable c is two links: 2c from its first end to its second, and 2c + 1 back. So `link ^ 1` is a link's reverse.
    """

    tier: Ints
    """Per node: 0 for a host, 1 for a leaf, and so on."""
    cable_ends: Ints
    """Two nodes per cable, the lower tier first."""
    cable_bps: Floats
    cable_length_m: Floats
    """A topology gives NaN where the layout of racks is to decide."""
    name: Callable[[int], str]
    """The name of a node. It must pickle, so it is no lambda."""
    make_routes: Callable[["Graph"], Routes]
    roles: tuple[str, ...] = ROLES
    """What the nodes of each tier are called."""
    planes: int = 1
    """Copies of the fabric that only hosts join. Within a tier, switches are numbered plane by plane."""
    rail_period: int = 0
    """After how many NICs the pattern of rails repeats, if it may be longer than a server."""
    component: Ints | None = None
    """Per host, its connected component, if the network has several (separate rails)."""
    first_half: Flags | None = None
    """Per node, its side of a bisection that may be narrower than the way up to the top tier."""
    dims: tuple[int, ...] = ()
    """The sides of a torus."""
    server_names: tuple[str, ...] = ()
    """If a table gives them."""
    port_names: tuple[str, ...] = ()
    """Per link, of the port that it leaves by, if a table gives them."""
    address_range: Ints | None = None
    """In a topology of tiers, two rows: the first address beneath each node, and the one after its last."""
    manager_addresses: tuple[int, ...] = ()
    """Of the leaf ports that are kept free for fabric managers."""
    subnet: Ints | None = None
    """Per node, its InfiniBand subnet within its plane or rail, if routers join several. Theirs is the last role."""

    @cached_property
    def routes(self) -> Routes:
        return self.make_routes(self)

    @property
    def nodes(self) -> int:
        return len(self.tier)

    @cached_property
    def hosts(self) -> int:
        return int(np.count_nonzero(self.tier == 0))

    @property
    def first_forwarder(self) -> int:
        """Nodes below this one only send and receive. Hosts forward only in a fabric without switches."""
        return self.hosts if self.nodes > self.hosts else 0

    @cached_property
    def is_router(self) -> Flags:
        """Per node."""
        return np.zeros(self.nodes, bool) if self.subnet is None else self.tier == len(self.roles) - 1

    @property
    def links(self) -> int:
        return self.cable_ends.size

    @property
    def link_src(self) -> Ints:
        return self.cable_ends.reshape(-1)

    @cached_property
    def link_dst(self) -> Ints:
        return self.cable_ends[:, ::-1].flatten()

    @property
    def between_switches(self) -> Flags:
        """By link, whether both its ends forward."""
        return np.minimum(self.link_src, self.link_dst) >= self.first_forwarder

    @cached_property
    def link_bps(self) -> Floats:
        return np.repeat(self.cable_bps, 2)

    @cached_property
    def host_by_name(self) -> dict[str, int]:
        """Names are casefolded, here and for switches."""
        return {self.name(node).casefold(): node for node in range(self.hosts)}

    @cached_property
    def switch_by_name(self) -> dict[str, int]:
        return {self.name(node).casefold(): node for node in range(self.hosts, self.nodes)}

    def node_bps(self) -> Floats:
        """The speed of each node's links together."""
        one, other = self.cable_ends.T
        return sum_by(one, self.cable_bps, self.nodes) + sum_by(other, self.cable_bps, self.nodes)

    def link_name(self, link: int) -> str:
        return f"{self.name(int(self.link_src[link]))} → {self.name(int(self.link_dst[link]))}"

    def role(self, tier: int) -> str:
        return self.roles[tier] if tier < len(self.roles) else f"tier {tier}"
