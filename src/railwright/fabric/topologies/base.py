"""What every topology is given, and what it must produce."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from railwright.arrays import Ints
from railwright.catalog import Switch
from railwright.errors import InputError
from railwright.fabric.graph import Graph
from railwright.fabric.servers import Servers
from railwright.settings import Settings


@dataclass(frozen=True)
class Tier:
    """Its switches form blocks (a leaf, a pod, the core), each above one range of addresses."""

    blocks: int
    width: int
    """Switches per block."""
    span: int
    """Addresses per block."""
    uplinks: int = 0
    """Per switch of the tier below."""
    fan: int = 0
    """How many switches of this tier those uplinks are divided among."""

    @property
    def switches(self) -> int:
        return self.blocks * self.width

    def first_over(self, below: "Tier", switch: Ints) -> Ints:
        """For each of these switches of the tier below, the first of the `fan` that it is linked to."""
        block, place = np.divmod(switch, below.width)
        # The two leaves of a pair share their spines. Each switch of a wider block has switches of its own above.
        column = place % (self.width // self.fan)
        return np.asarray(block // (self.span // below.span) * self.width + column * self.fan)


class Ranker(Protocol):
    """Knows the floor and the prices, which a topology does not."""

    def cheapest_first(self, stacks: list[list[Tier]], parts: "Parts", rails: int, copies: int) -> list[list[Tier]]:
        """`stacks` share their leaves, in units of `rails`, and come with the largest blocks first. The floor holds so
        many `copies` of the tree, as planes or rails."""


@dataclass(frozen=True)
class Parts:
    """What there is to wire."""

    known_servers: Servers | None
    """With the NICs that they have on this network. None if the design leaves the cluster's size to the topology."""
    leaf: Switch
    spine: Switch
    """Every switch above the leaves."""
    link_bps: float
    ranker: Ranker
    network: str = "backend"
    targets: int = 0
    target_links: int = 1
    sites: int = 1
    servers_per_target: int = 0
    """If the number of targets follows the cluster's size."""
    is_infiniband: bool = False

    @property
    def servers(self) -> Servers:
        if self.known_servers is None:
            raise InputError("this topology needs the size of the cluster. Add `cluster: {gpus: 1024}`, for example.")
        return self.known_servers

    @property
    def leaf_ports(self) -> int:
        return self.leaf.ports_at(self.link_bps)

    @property
    def spine_ports(self) -> int:
        return self.spine.ports_at(self.link_bps)

    def for_gpus(self, gpus: int) -> "Parts":
        servers = replace(self.servers, gpus=gpus)
        targets = -(-servers.count // self.servers_per_target) if self.servers_per_target else self.targets
        return replace(self, known_servers=servers, targets=targets)

    def hosts_among(self, more: "Parts") -> Ints:
        """The numbers of these NICs and targets in a larger cluster."""
        nics = self.servers.server.nics
        in_servers = self.servers.among(more.servers, self.sites)[:, None] * nics + np.arange(nics)
        return np.append(in_servers, more.servers.nics + np.arange(self.targets))

    def host_name(self, host: int) -> str:
        servers = self.servers
        if host >= servers.nics:
            return f"target{host - servers.nics}"
        server, nic = divmod(host, servers.server.nics)
        return f"server{server}:{'nic' if self.network == 'backend' else self.network}{nic}"

    def switch_name(self, role: str, number: int) -> str:
        return f"{role}{number}" if self.network == "backend" else f"{self.network}-{role}{number}"


class Size(NamedTuple):
    """What a topology would be built from."""

    switches: tuple[int, ...]
    """Per tier, from the leaves up."""
    uplinks: int
    """The cables from one tier of switches to the next."""
    has_addresses: bool = True
    """False if a fat tree of InfiniBand on one site is too large for the subnets that it can have."""

    def times(self, copies: int) -> "Size":
        return self._replace(switches=tuple(count * copies for count in self.switches), uplinks=self.uplinks * copies)


class DoesNotFit(InputError):
    """The cluster is too large for these switches in this shape. The cause names the limit."""


class TopologySettings(Settings):
    kind: str

    spans_sites: ClassVar[bool] = False
    joins_any_hosts: ClassVar[bool] = True
    """Whether storage targets can be attached, and reached from every NIC."""
    grows: ClassVar[bool] = False
    """Whether a part of it works alone, so that it can be built in phases."""

    @property
    def links_per_nic(self) -> int:
        return 1

    def tiers_needed(self, parts: Parts) -> int | None:
        """A quick trial, without wiring. Raises DoesNotFit. None if the topology is not sized from its parts."""
        return None

    def size(self, parts: Parts) -> Size | None:
        """Without wiring. Raises DoesNotFit. None if the topology is not sized from its parts."""
        return None

    def leaves_needed(self, parts: Parts) -> int:
        """As in `size`, but it can be quicker. Only for a topology that grows."""
        size = self.size(parts)
        assert size is not None
        return size.switches[0]

    def gpu_step(self, servers: Servers) -> int:
        """The GPUs that it grows by."""
        return servers.server.gpus

    @abstractmethod
    def wire(self, parts: Parts) -> Graph:
        """The graph, whose hosts are the cluster's NICs in order and then the storage targets."""
