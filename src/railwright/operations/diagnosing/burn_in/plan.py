"""The tests of a burn-in. Each NIC and each leaf is tested with two partners, to tell which end is at fault."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, TypeVar

from railwright.design.site import Site
from railwright.devices.names import server_names, switch_names
from railwright.fabric.balancers import Ecmp
from railwright.fabric.network import Fabric
from railwright.operations.diagnosing.burn_in.wiring import Leaf, Wiring

Stage = Literal["server", "rail", "leaf", "spine"]
STAGES: dict[Stage, str] = {
    "server": "All GPUs of one server, without the network",
    "rail": "One NIC of each of two servers, under the same leaf where that can be",
    "leaf": "All NICs under one leaf at once",
    "spine": "The NICs of one leaf with those of another, in pairs and all at once",
}
SIZES = "-b 256M -e 2G -f 2"
PAIRS_MASK = "0x7ffffffe"
"""NCCL_TESTS_SPLIT_MASK, which drops the last bit of a rank to get its group."""
SPREADING_QUEUE_PAIRS = 32
_LONGEST_LABEL = 80

_Item = TypeVar("_Item")


class PlannedTest(NamedTuple):
    name: str
    """Its log is NAME.log."""
    stage: Stage
    ranks: list[int]
    """The design's ranks, in the test's order. In a spine test, each consecutive pair is a group."""


class BurnIn:
    def __init__(self, site: Site, fabric: Fabric) -> None:
        self.fabric = fabric
        self.wiring = Wiring(fabric)
        self.servers = server_names(site, fabric)
        self._switches = switch_names(site, fabric.backend)
        self.tests: list[PlannedTest] = []
        numbers = Counter[Stage]()
        for stage, label, ranks in self._tests():
            numbers[stage] += 1
            label = re.sub(r"[^A-Za-z0-9_.-]", "_", label)[:_LONGEST_LABEL]
            self.tests.append(PlannedTest(f"{stage}-{numbers[stage]}-{label}", stage, ranks))

    def switches(self, nodes: Leaf) -> list[str]:
        return [self._switches[node - self.fabric.backend.graph.hosts] for node in nodes]

    def host(self, rank: int) -> str:
        return self.servers[self.wiring.server(rank)]

    def variables(self, stage: Stage) -> dict[str, str]:
        """NCCL's environment variables, which keep each test on its own links."""
        variables = {"NCCL_ALGO": "Ring"}
        if stage != "server":
            variables |= {"NCCL_PXN_DISABLE": "1", "NCCL_MNNVL_ENABLE": "0", "NCCL_COLLNET_ENABLE": "0"}
        if stage == "spine":
            variables |= {"NCCL_TESTS_SPLIT_MASK": PAIRS_MASK, "NCCL_CROSS_NIC": "1"}
            if isinstance(balancer := self.fabric.backend.balancer, Ecmp):  # Collisions would hide a fault.
                pairs = max(balancer.queue_pairs, SPREADING_QUEUE_PAIRS)
                variables |= {"NCCL_IB_QPS_PER_CONNECTION": str(pairs), "NCCL_IB_SPLIT_DATA_ON_QPS": "1"}
        return variables

    def _tests(self) -> Iterator[tuple[Stage, str, list[int]]]:
        wiring = self.wiring
        servers = self.fabric.servers
        for at, name in enumerate(self.servers):
            ranks = list(range(at * servers.server.gpus, min((at + 1) * servers.server.gpus, servers.gpus)))
            if len(ranks) > 1:
                yield "server", name, ranks
        for one, other in self._rail_pairs():
            yield "rail", f"{self.host(one)}-{self.host(other)}-nic{wiring.rail(one)}", [one, other]
        leaves = {leaf: ranks for leaf, ranks in wiring.leaves.items() if leaf}
        for leaf, ranks in leaves.items():
            if len(ranks) > 2 and wiring.server(ranks[0]) != wiring.server(ranks[-1]):
                yield "leaf", self.switches(leaf)[0], ranks
        components = defaultdict(list)
        for leaf, ranks in leaves.items():
            components[wiring.component(ranks[0])].append(leaf)
        for component in components.values():
            for near, far in _neighbours(component):
                if ranks := self._across(leaves[near], leaves[far]):
                    yield "spine", f"{self.switches(near)[0]}-{self.switches(far)[0]}", ranks

    def _rail_pairs(self) -> Iterator[tuple[int, int]]:
        wiring = self.wiring
        lines = defaultdict(list)
        rails = defaultdict(list)
        for rank, leaf in wiring.leaf_of.items():
            rail = wiring.rail(rank), wiring.component(rank)
            lines[leaf, rail].append(rank)
            rails[rail].append(rank)
        pairs: set[tuple[int, int]] = set()
        for (_, rail), line in lines.items():
            pairs.update(_neighbours(line))
            if len(line) < 3:  # Too few partners under its leaf, so it borrows them from the rest of its rail.
                whole = rails[rail]
                for rank in line:
                    at = bisect(whole, rank) - 1
                    partners = {whole[at - 1], whole[(at + 1) % len(whole)]} - {rank}
                    pairs.update((min(rank, other), max(rank, other)) for other in partners)
        return iter(sorted(pairs, key=lambda pair: (*map(wiring.server, pair), pair)))

    def _across(self, near: list[int], far: list[int]) -> list[int]:
        """The two of a pair must be in different servers, or NVLink would carry their data."""
        server = self.wiring.server
        offset = sum(server(rank) == server(far[0]) for rank in far) if server(near[0]) == server(far[0]) else 0
        pairs = zip(near, far[offset:] + far[:offset], strict=False)
        return [rank for one, other in pairs if server(one) != server(other) for rank in (one, other)]


def _neighbours(items: Sequence[_Item]) -> list[tuple[_Item, _Item]]:
    """Adjacent pairs in a ring, each once."""
    pairs = list(pairwise(items))
    if len(items) > 2:
        pairs.append((items[0], items[-1]))
    return pairs
