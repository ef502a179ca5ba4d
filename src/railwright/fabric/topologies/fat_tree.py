"""Sizing a fat tree: how many switches each tier needs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pydantic import Field

from railwright.errors import InputError
from railwright.fabric.graph import ROLES
from railwright.fabric.servers import MAX_GPUS
from railwright.fabric.topologies.base import DoesNotFit, Parts, Size, Tier
from railwright.fabric.topologies.leaves import MAX_RATIO, RATIO_TOLERANCE, LeafSettings, Leaves
from railwright.fabric.topologies.splitting import ONE_SUBNET, Split, block_count, split
from railwright.fabric.topologies.wiring import fans, narrowest_fan, size_of
from railwright.units import Ratio
from railwright.wording import counted

MAX_TIERS = len(ROLES) - 1
MIN_SPINES = 2  # So that one can fail.


@dataclass(frozen=True)
class Tree:
    leaves: Leaves
    tiers: list[Tier]
    subnets: Split = ONE_SUBNET

    @property
    def roles(self) -> tuple[str, ...]:
        return (*ROLES[: len(self.tiers)], "router") if len(self.subnets.starts) > 1 else ROLES

    @property
    def size(self) -> Size:
        return size_of(self.tiers)._replace(has_addresses=self.subnets.fits)


class FatTreeSettings(LeafSettings):
    tiers: int | None = Field(None, ge=1, le=MAX_TIERS)
    """Levels of switches. By default, the fewest that fit."""
    pod_gpus: int | None = Field(None, ge=1, le=MAX_GPUS)
    """GPUs beneath one set of spines, rounded up to a whole leaf on every rail: eight rails of leaves with 64 ports
    down make steps of 512. By default, the cheapest size, or with `pod_oversubscription` the largest."""
    pod_oversubscription: Ratio = Field(1, ge=1, le=MAX_RATIO)
    """A spine's ports to leaves per port to cores, where there are several pods."""
    group_pods: int | None = Field(None, ge=1)
    """Pods beneath one group of cores, where there are four tiers. By default, the cheapest number."""
    room_for: int | None = Field(None, ge=1, le=MAX_GPUS)
    """Lay out the floor and every network for this many GPUs, so that nothing moves as the cluster grows.
    `cluster.phases` does the same, and also plans each step."""
    subnets: int | None = Field(None, ge=1, le=64)
    """The InfiniBand subnets of each plane or rail, which the top tier joins as routers. By default, the fewest that
    have enough addresses."""

    def tree(self, parts: Parts, rails: int, top_uplinks: int = 0, trees: int = 1) -> Tree:
        """The cheapest of the fewest tiers, for a plane of so many `trees`. Top switches keep `top_uplinks` free."""
        self._check_subnets(parts)
        tree = self.largest_pods(parts, rails, top_uplinks)
        stacks = [tree.tiers]
        if len(tree.tiers) >= 3:
            stacks = list(self._stacks(tree.leaves, parts.spine_ports, len(tree.tiers), top_uplinks))
        if len(stacks) > 1:
            stacks = parts.ranker.cheapest_first(stacks, parts, rails, self.planes * trees)
        if parts.is_infiniband and parts.sites == 1:
            return self._in_subnets(tree.leaves, stacks, parts)
        return Tree(tree.leaves, stacks[0])

    def _check_subnets(self, parts: Parts) -> None:
        if self.subnets and not parts.is_infiniband:
            raise InputError("only InfiniBand is split into subnets. Leave this out.", key=("subnets",))
        if self.subnets and self.subnets > (most := parts.spine.subnets):
            ability = f"routes between at most {most} subnets" if most > 1 else "cannot route between subnets"
            raise InputError(f"the {parts.spine.label} {ability}. Use {most}, or another switch.", key=("subnets",))

    def _in_subnets(self, leaves: Leaves, stacks: list[list[Tier]], parts: Parts) -> Tree:
        """The first whose subnets have enough addresses, or failing that the first."""
        too_large = None
        for tiers in stacks:
            if subnets := split(leaves, tiers, parts, self.subnets):
                if subnets.fits:
                    return Tree(leaves, tiers, subnets)
                too_large = too_large or Tree(leaves, tiers, subnets)
        if too_large:
            return too_large
        most = max(block_count(leaves, tiers) for tiers in stacks)
        raise InputError(
            f"a subnet takes whole pods, or with two tiers whole units of leaves, and this fabric makes at most "
            f"{counted(most, 'subnet')}. Use {most}, or more GPUs.",
            key=("subnets",),
        )

    def largest_pods(self, parts: Parts, rails: int, top_uplinks: int = 0) -> Tree:
        """Quicker than `tree`, and of as many tiers."""
        asks_for_pods = self.pod_gpus is not None and self.pod_gpus < parts.servers.gpus
        if self.tiers in (None, 1) and not asks_for_pods and (leaf := self.one_leaf(parts, top_uplinks)):
            return Tree(leaf, [Tier(1, self.homes, leaf.down)])

        leaves = self.leaves(parts, rails)
        # A pod is rounded up to whole units, and may then hold everything.
        has_pods = asks_for_pods and self._leaves_in_pod(leaves) < leaves.count
        if self.tiers and self.tiers < 3 and has_pods:
            raise InputError("several pods need cores above their spines. Set tiers: 3.", key=("tiers",))
        for count in [self.tiers] if self.tiers else range(3 if has_pods else 2, MAX_TIERS + 1):
            if count > 1 and (tiers := next(self._stacks(leaves, parts.spine_ports, count, top_uplinks), None)):
                tree = Tree(leaves, tiers)
                return self._with_fewest_switches(tree, parts, top_uplinks) if count == 2 else tree
        count = self.tiers or MAX_TIERS
        ports = parts.leaf_ports if count == 1 else parts.spine_ports
        limit = f"{counted(count, 'tier')} of {ports}-port switches"
        raise DoesNotFit(limit, key=("tiers",))

    def _with_fewest_switches(self, tree: Tree, parts: Parts, top_uplinks: int) -> Tree:
        """Rounds the default uplinks further down, where that saves switches.

        64 ports at 2:1 round to 21 uplinks, which divide evenly among 7 or 21 spines. 16 may need only 8.
        """
        ports = parts.leaf_ports
        is_rounded = not math.isclose(tree.leaves.up * (1 + self.oversubscription), ports)
        if self.uplinks or self.oversubscription <= 1 or not is_rounded:
            return tree
        down_at_one_to_one = parts.leaf.host_ports_at(parts.link_bps) or ports // 2
        best = tree
        for uplinks in range(tree.leaves.up - 1, math.ceil(down_at_one_to_one / self.oversubscription) - 1, -1):
            try:
                leaves = self.model_copy(update={"uplinks": uplinks}).leaves(parts, tree.leaves.rails)
            except InputError:
                break
            if not (tiers := next(self._stacks(leaves, parts.spine_ports, 2, top_uplinks), None)):
                break
            # Of equals the first has most room, so all clusters on the same switches have the same uplinks.
            if tiers[1].switches >= MIN_SPINES and sum(size_of(tiers).switches) < sum(best.size.switches):
                best = Tree(leaves, tiers)
        return best

    def _stacks(self, leaves: Leaves, ports: int, count: int, top_uplinks: int) -> Iterator[list[Tier]]:
        """The ways to stack so many tiers on the leaves, from the largest blocks to the smallest."""

        def above(tiers: list[Tier], uplinks: int) -> Iterator[list[Tier]]:
            below, level = tiers[-1], len(tiers) + 1
            side_by_side, columns = (leaves.homes, 1) if level == 2 else (1, below.width)
            ratio = self.pod_oversubscription if level == 2 else 1
            down = min(int(ports * ratio / (1 + ratio) * RATIO_TOLERANCE), ports - 1)
            if level == count:
                down, choices = ports - top_uplinks, [below.blocks]
            elif level == 2:
                choices = self._pod_sizes(leaves, down)
            else:
                choices = self._group_sizes(below.blocks, uplinks, down)
            for children in choices:
                if not children or not (fan := narrowest_fan(children * side_by_side, uplinks, down)):
                    return
                tier = Tier(-(-below.blocks // children), columns * fan, below.span * children, uplinks, fan)
                if level == count:
                    yield [*tiers, tier]
                    return
                used = children * side_by_side * uplinks // fan
                stacks = above([*tiers, tier], math.ceil(used / ratio / RATIO_TOLERANCE))
                if not (first := next(stacks, None)):
                    return  # Smaller blocks are more, and fit still less.
                yield first
                yield from stacks

        return above([Tier(leaves.count, leaves.homes, leaves.down)], leaves.up)

    def _pod_sizes(self, leaves: Leaves, ports: int) -> list[int]:
        """In leaves. Where pods are oversubscribed, a smaller one would not give what was asked."""
        most = self._pod_leaves(leaves, ports)
        if most >= leaves.count or self.pod_gpus or self.pod_oversubscription > 1:
            return [min(most, leaves.count)]
        unit = leaves.rails if most >= leaves.rails else 1
        return list(range(most, 0, -unit))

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

    def _group_sizes(self, pods: int, uplinks: int, ports: int) -> list[int]:
        """The numbers of pods beneath one group of cores that fill those, and the same evened out over the groups."""
        if self.group_pods and self.group_pods > ports:
            raise InputError(f"a core has {ports} ports for pods. Use at most that.", key=("group_pods",))
        if self.group_pods or pods <= ports:
            return [min(self.group_pods or pods, pods)]
        full = {size for fan in fans(uplinks) if (size := ports * fan // uplinks)}
        return sorted(full | {math.ceil(pods / math.ceil(pods / size)) for size in full}, reverse=True)
