"""Sizing a fat tree: how many switches each tier needs."""

import math
from dataclasses import dataclass, replace

from pydantic import Field

from railwright.errors import InputError
from railwright.fabric.graph import ROLES
from railwright.fabric.servers import MAX_GPUS
from railwright.fabric.topologies.base import DoesNotFit, Parts
from railwright.fabric.topologies.leaves import MAX_RATIO, RATIO_TOLERANCE, LeafSettings, Leaves
from railwright.fabric.topologies.wiring import Tier, narrowest_fan
from railwright.units import Ratio
from railwright.wording import counted

MAX_TIERS = len(ROLES) - 1


@dataclass(frozen=True)
class Tree:
    leaves: Leaves
    tiers: list[Tier]


class FatTreeSettings(LeafSettings):
    tiers: int | None = Field(None, ge=1, le=MAX_TIERS)
    """Levels of switches. By default, the fewest that fit."""
    pod_gpus: int | None = Field(None, ge=1, le=MAX_GPUS)
    """GPUs beneath one set of spines, rounded up to a whole leaf on every rail: eight rails of leaves with 64 ports
    down make steps of 512. By default, as many as the spines' ports allow."""
    pod_oversubscription: Ratio = Field(1, ge=1, le=MAX_RATIO)
    """A spine's ports to leaves per port to cores, where there are several pods."""
    room_for: int | None = Field(None, ge=1, le=MAX_GPUS)
    """Size the upper tiers for this many GPUs, so that the cluster can grow without recabling."""

    def tree(self, parts: Parts, rails: int, share: int = 1, top_uplinks: int = 0) -> Tree:
        """For `parts`, which are one of `share` like parts of the cluster. Top switches keep `top_uplinks` free."""
        gpus = parts.servers.gpus
        grown = parts.for_gpus(max(-(-(self.room_for or 0) // share), gpus))
        asks_for_pods = self.pod_gpus is not None and self.pod_gpus < grown.servers.gpus
        if self.tiers in (None, 1) and not asks_for_pods and self.one_leaf(grown, top_uplinks):
            leaf = self.one_leaf(parts, top_uplinks)
            assert leaf is not None
            return Tree(leaf, [Tier(1, self.homes, leaf.down)])

        leaves = self.leaves(parts, rails)
        room = self.leaves(grown, rails)
        # A pod is rounded up to whole units, and may then hold everything.
        has_pods = asks_for_pods and self._leaves_in_pod(room) < room.count
        if self.tiers and self.tiers < 3 and has_pods:
            raise InputError("several pods need cores above their spines. Set tiers: 3.", key=("tiers",))
        for count in [self.tiers] if self.tiers else range(3 if has_pods else 2, MAX_TIERS + 1):
            if count > 1 and (tiers := self._stack(room, parts.spine_ports, count, top_uplinks)):
                used = leaves.count * leaves.down
                return Tree(leaves, [replace(tier, blocks=-(-used // tier.span)) for tier in tiers])
        count = self.tiers or MAX_TIERS
        ports = parts.leaf_ports if count == 1 else parts.spine_ports
        limit = f"{counted(count, 'tier')} of {ports}-port switches"
        raise DoesNotFit(limit, key=("tiers",))

    def _stack(self, leaves: Leaves, ports: int, count: int, top_uplinks: int) -> list[Tier] | None:
        """The tiers from the leaves up, or None if the top one lacks ports."""
        tiers = [Tier(leaves.count, leaves.homes, leaves.down)]
        uplinks = leaves.up
        columns = 1
        side_by_side = leaves.homes
        for level in range(2, count + 1):
            below, top = tiers[-1], level == count
            ratio = self.pod_oversubscription if level == 2 else 1
            down = ports - top_uplinks if top else int(ports * ratio / (1 + ratio) * RATIO_TOLERANCE)
            down = min(down, ports if top else ports - 1)
            if top:
                children = below.blocks
            elif level == 2:
                children = min(self._pod_leaves(leaves, down), below.blocks)
            else:
                children = min(down, below.blocks)
            if not children or not (fan := narrowest_fan(children * side_by_side, uplinks, down)):
                return None
            tiers.append(Tier(-(-below.blocks // children), columns * fan, below.span * children, uplinks, fan))
            used = children * side_by_side * uplinks // fan
            uplinks = math.ceil(used / ratio / RATIO_TOLERANCE)
            columns = columns * fan
            side_by_side = 1
        return tiers

    def _leaves_in_pod(self, leaves: Leaves) -> int:
        assert self.pod_gpus
        return replace(leaves, servers=replace(leaves.servers, gpus=self.pod_gpus), others=()).count

    def _pod_leaves(self, leaves: Leaves, ports: int) -> int:
        """A pod holds whole units, where one fits."""
        most = ports // leaves.homes
        most = most // leaves.rails * leaves.rails or most
        if not self.pod_gpus:
            return most
        wanted = self._leaves_in_pod(leaves)
        if wanted > most:
            server = leaves.servers.server
            raise InputError(
                f"a spine has {ports} ports for leaves, so a pod holds at most "
                f"{most * leaves.down // server.nics * server.gpus:,} GPUs. Use that, or a larger spine_switch.",
                key=("pod_gpus",),
            )
        return wanted
