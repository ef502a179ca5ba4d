"""What a network is built from."""

from dataclasses import dataclass

import numpy as np

from railwright.arrays import Floats, Ints
from railwright.catalog import Switch
from railwright.fabric.servers import Servers
from railwright.fabric.topologies.base import Parts


@dataclass(frozen=True)
class Hardware:
    parts: Parts
    links_per_nic: int
    cable_bps: Floats
    """As bought. The graph's are lower where a NIC or a target cannot fill its links."""
    has_panels: bool = False
    """Whether its fibres run in trunks, whose panels stand with the switches."""

    @property
    def servers(self) -> Servers:
        """With the NICs that they have on this network."""
        return self.parts.servers

    @property
    def target_hosts(self) -> Ints:
        return self.servers.nics + np.arange(self.parts.targets)

    def switch_of(self, tier: int) -> Switch:
        return self.parts.leaf if tier == 1 else self.parts.spine
