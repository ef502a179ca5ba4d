"""How NICs and storage targets are spread over leaves, in every topology that has them."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from pydantic import Field

from railwright.arrays import Ints, expand
from railwright.errors import InputError
from railwright.fabric.servers import Servers
from railwright.fabric.topologies.base import Parts, TopologySettings
from railwright.units import Ratio, format_speed

MAX_PLANES = 8
MAX_RATIO = 10**6
RATIO_TOLERANCE = 1 + 1e-9


@dataclass(frozen=True)
class Leaves:
    """Servers form units that share one leaf per rail. Port p of leaf n has the address n * down + p."""

    servers: Servers
    rails: int
    down: int
    up: int
    homes: int
    """Switches that stand side by side as one leaf."""
    others: tuple[int, ...] = ()
    """The ports that each further host needs. Such hosts fill what the servers leave free, and then new leaves."""

    @property
    def period(self) -> int:
        """The NICs after which the pattern of rails repeats."""
        return max(self.rails, self.servers.server.nics)

    @cached_property
    def _server_ports(self) -> Ints:
        """Those in use on each leaf."""
        per_rail = self.period // self.rails
        rounds, rest = divmod(self.servers.nics, self.period)
        on_rail = rounds * per_rail + (np.arange(self.rails) < rest)
        before = np.arange(0, on_rail[0], self.down)[:, None]
        return np.asarray(np.clip(on_rail - before, 0, self.down).reshape(-1))

    @cached_property
    def _placed(self) -> tuple[Ints, Ints]:
        used = self._server_ports
        addresses = np.zeros(len(self.others), np.int64)
        for width in sorted(set(self.others), reverse=True):
            hosts = np.flatnonzero(np.array(self.others) == width)
            missing = len(hosts) - int(((self.down - used) // width).sum())
            used = np.append(used, np.zeros(max(-(-missing // (self.down // width)), 0), used.dtype))
            leaf, place = (column[: len(hosts)] for column in expand((self.down - used) // width))
            addresses[hosts] = leaf * self.down + used[leaf] + place * width
            used = used + np.bincount(leaf, minlength=len(used)) * width
        return used, addresses

    @property
    def used_ports(self) -> Ints:
        """Per leaf, by all its hosts."""
        return self._placed[0]

    @property
    def count(self) -> int:
        return len(self.used_ports)

    def addresses(self) -> Ints:
        """Of the NICs, and then of the other hosts."""
        per_rail = self.period // self.rails
        unit, port = np.divmod(np.arange(-(-self.servers.nics // self.period) * per_rail), self.down)
        on_first_rail = (unit * self.rails * self.down + port).reshape(-1, 1, per_rail)
        on_each = on_first_rail + np.arange(self.rails)[:, None] * self.down
        return np.concatenate((on_each.reshape(-1)[: self.servers.nics], self._placed[1]))


class LeafSettings(TopologySettings):
    rails: int | None = Field(None, ge=1)
    """How many leaves the NICs of a server, or of a larger scale-up domain, are spread over. By default one per NIC of
    a server; 1 is a top-of-rack design."""
    oversubscription: Ratio = Field(1, gt=0, le=MAX_RATIO)
    """A leaf's ports to servers per port to spines."""
    uplinks: int | None = Field(None, ge=1)
    """A leaf's ports to spines. By default, as many as `oversubscription` leaves when all ports are used.
    Where those do not divide in that ratio, a fat tree of two tiers gets fewer if that saves switches."""
    planes: int = Field(1, ge=1, le=MAX_PLANES)
    """Separate copies of the fabric. Each NIC has one link of `link.speed` into each. If neither is given, a backend
    NIC that cannot run Ethernet at its full speed on one link gets as many planes as it needs."""
    dual_homed: bool = False
    """Whether leaves come in pairs, with a link from each NIC to both."""
    free_ports: int = Field(0, ge=0)
    """Ports kept free on every leaf, for standby servers and growth."""
    manager_ports: int = Field(0, ge=0, le=1024)
    """Leaf ports kept free in each plane for fabric managers."""

    grows: ClassVar[bool] = True

    @property
    def homes(self) -> int:
        return 2 if self.dual_homed else 1

    @property
    def links_per_nic(self) -> int:
        return self.planes * self.homes

    def rail_count(self, servers: Servers) -> int:
        nics = servers.server.nics
        in_domain = servers.domain_size // servers.server.gpus * nics
        choices = [n for n in range(1, in_domain + 1) if nics % n == 0 or (n % nics == 0 and in_domain % n == 0)]
        if self.rails and self.rails not in choices:
            whose = f"a server's {nics} NICs" + (f" or a domain's {in_domain}" if in_domain > nics else "")
            cause = f"{self.rails} rails do not divide {whose}. Use {', '.join(map(str, choices))}."
            raise InputError(cause, key=("rails",))
        return self.rails or nics

    def _others(self, parts: Parts) -> tuple[int, ...]:
        return (parts.target_links,) * parts.targets + (1,) * self.manager_ports

    def one_leaf(self, parts: Parts, uplinks: int = 0) -> Leaves | None:
        """If a single switch can hold every host."""
        others = self._others(parts)
        down = parts.servers.nics + sum(others)
        fits = down + self.free_ports + uplinks <= (parts.leaf.host_ports_at(parts.link_bps) or parts.leaf_ports)
        return Leaves(parts.servers, 1, down, uplinks, self.homes, others) if fits else None

    def leaves(self, parts: Parts, rails: int) -> Leaves:
        ports = parts.leaf_ports
        ratio = self.oversubscription * RATIO_TOLERANCE
        if ports < 2:
            cause = f"a {parts.leaf.label} switch has too few ports for links of {format_speed(parts.link_bps)}."
            raise InputError(f"{cause} Use slower links, or a faster switch.")
        fixed = parts.leaf.host_ports_at(parts.link_bps)
        default = (ports - fixed) / max(self.oversubscription, 1) if fixed else ports / (1 + self.oversubscription)
        up = self.uplinks or int(default * RATIO_TOLERANCE)
        if fixed:
            ports = min(ports, fixed + up)
        if self.uplinks and up >= ports:
            raise InputError(f"a leaf has {ports} ports. Use at most {ports - 1}.", key=("uplinks",))
        down = min(ports - up, int(up * ratio))
        if self.uplinks and self.oversubscription > 1 and int(up * ratio) > down:
            raise InputError(
                f"{up} uplinks leave {down} ports for hosts, too few for {self.oversubscription:g}:1. "
                "Use fewer, or leave this out.",
                key=("uplinks",),
            )
        if down < 1:
            raise InputError(
                f"a leaf of {ports} ports cannot be split {self.oversubscription:g}:1. "
                f"Use a value from 1 to {ports - 1}, or a switch with more ports.",
                key=("oversubscription",),
            )
        if self.free_ports >= ports - up:
            cause = f"a leaf has {ports - up} ports besides its uplinks. Use at most {ports - up - 1}."
            raise InputError(cause, key=("free_ports",))
        down = min(down, ports - up - self.free_ports)
        per_rail = max(parts.servers.server.nics // rails, 1)
        down = down // per_rail * per_rail or down
        if parts.targets and parts.target_links > down:
            raise InputError(f"a target's {parts.target_links} links exceed a leaf's {down} ports for hosts.")
        return Leaves(parts.servers, rails, down, up, self.homes, self._others(parts))
