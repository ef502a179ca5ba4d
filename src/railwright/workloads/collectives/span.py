"""What a collective library knows of a group when it picks an algorithm."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from railwright.catalog import Server
from railwright.fabric.network import Fabric
from railwright.workloads.collectives.groups import Groups

DOMAIN_RINGS = 12  # What NCCL's search finds on NVSwitch.


@dataclass(frozen=True)
class Span:
    """Of several groups, the figures are those of the worst placed."""

    fabric: Fabric
    ranks: int
    domains: int
    members: int
    """The most in one domain."""
    even: bool
    """Whether every domain holds that many."""
    rails: int
    """The NICs that its rings and trees use in each domain."""
    members_per_nic: float
    """In the domain where most share one. Sends use every NIC, however few channels there are."""
    nic_bytes_per_s: float
    sides: tuple[int, ...]
    """Of the block that it forms in a torus."""

    @classmethod
    def of(cls, fabric: Fabric, groups: Groups) -> Self:
        sizes, segment = groups.segments.sizes, groups.segments.segment
        domains = segment[:, -1] - segment[:, 0] + 1
        nic_bps = fabric.nic_bps[fabric.servers.nic(groups.ranks)].max()
        return cls(
            fabric=fabric,
            ranks=groups.size,
            domains=int(domains.max()),
            members=int(sizes.max()),
            even=bool(np.all(sizes == sizes[0])),
            rails=int(groups.channel_counts[domains == domains.max()].min()),
            members_per_nic=float((sizes / groups.nic_counts).max()),
            nic_bytes_per_s=float(nic_bps) / 8 * fabric.backend.payload_share,
            sides=groups.sides,
        )

    @property
    def server(self) -> Server:
        return self.fabric.servers.server

    @property
    def rings(self) -> int:
        return self.rails if self.domains > 1 else DOMAIN_RINGS

    @property
    def blocks(self) -> int:
        """The thread blocks of its kernel: two for each ring, or four where rings are few."""
        return self.rings * (2 if self.rings >= 8 else 4)

    @property
    def scale_up_bytes_per_s(self) -> float:
        scale_up = self.server.scale_up
        return scale_up.bandwidth * scale_up.efficiency if scale_up else np.inf

    @property
    def chain_bytes_per_s(self) -> float:
        """What all channels together can pass through a domain, however many NICs it has.

        Each GPU forwards every channel but those that leave by its own NIC.
        """
        if self.domains == 1:
            return self.scale_up_bytes_per_s
        return self.scale_up_bytes_per_s * self.members / (self.members - 1) if self.members > 1 else np.inf

    @property
    def reduction_bytes_per_s(self) -> float:
        """Through the scale-up domain's switches as they reduce (NVLS), or 0 if they cannot for this group."""
        scale_up = self.server.scale_up
        return (scale_up.reduction_bandwidth or 0.0) if scale_up and self.even and self.members > 2 else 0.0

    @property
    def port_bytes_per_s(self) -> float:
        """What a ring can carry."""
        return self.scale_up_bytes_per_s if self.domains == 1 else self.rails * self.nic_bytes_per_s

    @property
    def exchange_s_per_byte(self) -> float:
        """How long a GPU's ports are busy when it sends a byte to every other."""
        remote_s = (self.ranks - self.members) / self.nic_bytes_per_s * (self.members_per_nic if self.even else 1)
        return max((self.members - 1) / self.scale_up_bytes_per_s, remote_s)
