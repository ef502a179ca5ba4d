from enum import IntEnum

from railwright.arrays import Bytes, Ints

class Action(IntEnum):
    UNROUTED = 0
    FORWARD = 1
    DELIVER = 2
    DISCARD = 3

class Fate(IntEnum):
    ARRIVES = 1
    LOST = 2

class Paths:
    def __init__(self, first: Ints, head: Ints, is_path: Bytes) -> None: ...
    def follow(self, sources: Ints, action: Bytes, used: Bytes, blocked: Bytes) -> tuple[Bytes, Ints, list[int]]:
        """By node, its Fate (0 where no packet comes) and one site where its packets are lost; and all such sites.

        A site is a node, which is on a loop if it forwards, or the number of nodes plus an edge that blocks.
        """

    def missed(self, sources: Ints, targets: Ints, routed: Bytes, used: Bytes) -> list[int]:
        """The edges on shortest paths that are not used, though their far end has a route."""

    def frontiers(self, targets: Ints, routed: Bytes) -> Ints:
        """By node, the first edge on a shortest path whose far end has a route, or -1."""

    def distances(self, targets: Ints) -> Ints:
        """In hops, or -1."""
