"""What was found, gathered by cause."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from railwright.devices.audit.reachability.causes import Cause

Pairs = dict[int, int]
"""For sets of senders, the hosts that they send to."""


def add_pairs(pairs: Pairs, senders: int, receivers: int) -> None:
    if senders and receivers and (senders != receivers or senders.bit_count() > 1):
        pairs[senders] = pairs.get(senders, 0) | receivers


def without(pairs: Pairs, others: Iterable[tuple[int, int]]) -> Pairs:
    for other_senders, other_receivers in others:
        left: Pairs = {}
        for senders, receivers in pairs.items():
            if senders & other_senders and receivers & other_receivers:
                add_pairs(left, senders & ~other_senders, receivers)
                add_pairs(left, senders & other_senders, receivers & ~other_receivers)
            else:
                add_pairs(left, senders, receivers)
        if not (pairs := left):
            break
    return pairs


@dataclass
class Fault:
    """Causes that differ only in their port, and all that follows from them."""

    cause: Cause
    """The one on the earliest line."""
    ports: dict[str, None] = field(default_factory=dict)
    lost: Pairs = field(default_factory=dict)
    is_partial: bool = False
    """Some of those pairs still have other paths, so that only the flows that hash this way are lost."""
    down: set[int] = field(default_factory=set)
    """Edges that carry nothing."""
    avoided: set[int] = field(default_factory=set)
    """Edges that the traffic to some hosts should take, and does not."""


class Outcome:
    def __init__(self, edges: int) -> None:
        self.missed_hosts = np.zeros(edges, np.int64)
        """By edge, the number of hosts whose traffic avoids it."""
        self.cut_off: Pairs = {}
        """The pairs that have no path at all."""
        self._faults: dict[Hashable, Fault] = {}

    def __iter__(self) -> Iterator[Fault]:
        return iter(self._faults.values())

    def fault(self, cause: Cause) -> Fault:
        # Each line that is beyond the model is named.
        key = (cause.key, cause.line) if cause.kind == "unknown" and not cause.port else cause.key
        if (fault := self._faults.get(key)) is None:
            fault = self._faults[key] = Fault(cause)
        elif 0 < cause.line < fault.cause.line:
            fault.cause = cause
        if cause.port:
            fault.ports[cause.port] = None
        return fault

    def note_loss(self, cause: Cause, senders: int, receivers: int, is_partial: bool = False) -> None:
        fault = self.fault(cause)
        add_pairs(fault.lost, senders, receivers)
        fault.is_partial |= is_partial

    def note_total_loss(self, cause: Cause, senders: int, receivers: int) -> None:
        self.note_loss(cause, senders, receivers)
        self.note_cut_off(senders, receivers)

    def note_cut_off(self, senders: int, receivers: int) -> None:
        add_pairs(self.cut_off, senders, receivers)

    def note_unused(self, cause: Cause, edge: int, for_all: bool) -> None:
        fault = self.fault(cause)
        (fault.down if for_all else fault.avoided).add(edge)

    def note_doubt(self, cause: Cause) -> None:
        self.fault(cause)
