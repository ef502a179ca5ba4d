"""Packets for the heaviest communication only, and the flow engine for the whole.

Operations with the same pattern, size and steps are of one kind. For each of the heaviest kinds, find the moment in the
flow engine's run when most of its operations are active. All traffic at that moment is one phase, which runs on both
engines, shortened if need be. The whole schedule then runs again on the flow engine, with each operation of the kind
slowed by the ratio of the two. If switches are given, only the traffic around them is sampled and slowed.
"""

from dataclasses import replace
from functools import cached_property, reduce

import numpy as np

from railwright.arrays import Floats, Ints, sum_by
from railwright.caller import setting
from railwright.engine.base import run_to_end
from railwright.engine.flow import FlowEngine
from railwright.engine.packet.engine import PacketEngine, PacketOptions
from railwright.engine.packet.size import HopCount
from railwright.engine.packet.subset import TrafficSubset
from railwright.engine.trace import LinkCounters, PacketStats, Phase, Trace
from railwright.errors import InputError, TooLargeError
from railwright.fabric.network import Fabric
from railwright.schedule import Operations, Transfers

PHASE_SHARE_OF_LIMIT = 0.05
"""What a phase may take, so that the default limit gives about ten seconds each."""
MIN_TRANSFER_BYTES = 2**20
"""A shorter sample would end before congestion control has acted."""


class PhaseEngine:
    """See `Engine`. It takes all its operations before it first advances."""

    def __init__(
        self, fabric: Fabric, transfers: Transfers, seed: int, options: PacketOptions, phases: int, switches: Ints
    ) -> None:
        self._fabric = fabric
        self._transfers = transfers
        self._seed = seed
        self._options, self._phases = options, phases
        self._whole = FlowEngine(fabric, transfers, seed)
        if len(switches):
            self._subset = TrafficSubset.switches(fabric, transfers, seed, switches)
        else:
            self._subset = TrafficSubset.everything(transfers)
        self._batches: list[Operations] = []
        self._samples: list[tuple[Phase, PacketStats]] | None = None

    @property
    def now_s(self) -> float:
        return self._whole.now_s

    @cached_property
    def _hop_count(self) -> HopCount:
        kept = self._subset.transfers
        return HopCount((self._whole if kept is self._transfers else FlowEngine(self._fabric, kept, self._seed)).log)

    def _hops(self, operations: Operations) -> Floats:
        if not len(self._subset.transfers):
            return np.zeros(len(operations))
        return self._hop_count.of(self._subset.operations(operations))

    def submit(self, operations: Operations) -> None:
        if self._samples is not None:
            raise InputError("simulation.phases needs work that is known ahead, which inference is not. Remove it.")
        self._batches.append(operations)

    def _run_samples(self) -> None:
        operations = Operations.join(self._batches)
        first_run = self._flow_run(operations)
        hops = self._hops(operations)
        shapes = (self._transfers.pattern, self._transfers.rows)
        columns = [np.append(column, 0)[operations.transfer_set] for column in shapes]
        _, kind = np.unique([*columns, operations.size_bytes, operations.steps], axis=1, return_inverse=True)
        kind = kind.reshape(-1)
        crosses = self._subset.crosses[operations.transfer_set]
        weight = sum_by(kind, hops * crosses)
        heaviest = [each for each in np.argsort(-weight, kind="stable")[: self._phases] if weight[each]]

        self._samples = []
        duration_s = operations.duration_s.copy()
        for each in heaviest:
            alike = np.flatnonzero((kind == each) & (hops > 0))
            phase, packets, added = self._sample(operations, first_run, hops, alike, len(heaviest))
            moving_s = (first_run.delivered_s - first_run.start_s - operations.duration_s)[phase.operations]
            duration_s[phase.operations] += added * moving_s
            self._samples.append((phase, packets))
        self._whole.submit(replace(operations, duration_s=duration_s))

    def advance(self, until_s: float = np.inf, completions: int = 1) -> Ints:
        if self._samples is None and self._batches:
            self._run_samples()
        return self._whole.advance(until_s, completions)

    def trace(self) -> Trace:
        return replace(self._whole.trace(), packets=_merged(self._samples) if self._samples else None)

    def _flow_run(self, operations: Operations) -> Trace:
        return run_to_end(FlowEngine(self._fabric, self._transfers, self._seed), operations)

    def _sample(
        self, operations: Operations, run: Trace, hops: Floats, kind: Ints, phase_count: int
    ) -> tuple[Phase, PacketStats, Floats]:
        """Also gives, for each operation of the kind, the share of its time that packets add."""
        began_s = run.start_s + operations.duration_s
        ended_s = run.delivered_s
        crosses = self._subset.crosses[operations.transfer_set]
        moment = _busiest_moment(began_s[kind[crosses[kind]]], ended_s[kind[crosses[kind]]])
        chosen = np.flatnonzero((began_s <= moment) & (moment <= ended_s) & (hops > 0))

        share = min(self._options.max_hops * PHASE_SHARE_OF_LIMIT / hops[chosen].sum(), 1)
        sample = _shortened(operations, chosen, share, self._whole.log.sets.max_share)
        sampled_hops = self._hops(sample).sum()
        done = len(self._samples or ())
        if sampled_hops > self._options.max_hops:
            raise TooLargeError(
                f"even a short sample of the heaviest communication has about {sampled_hops:.2g} packet-hops, over "
                f"the limit of {self._options.max_hops:.2g}. Use {setting('simulation.engine', 'flow')}, "
                "or raise simulation.max_packet_hops."
            )

        def progress(part: float) -> None:
            self._options.progress((done + part) / phase_count)

        options = self._options._replace(progress=progress, poll_s=None)
        subset = self._subset
        engine = PacketEngine(self._fabric, subset.transfers, self._seed, options)
        packet_run = run_to_end(engine, subset.operations(sample))
        flow_s = self._flow_run(sample).delivered_s
        assert packet_run.packets is not None
        # An operation also waits for its transfers that were left out.
        packet_s = np.maximum(packet_run.delivered_s, flow_s * subset.is_cut[sample.transfer_set])

        own, added = np.isin(chosen, kind), np.zeros(len(kind))
        # Operations that cross the switches, and those that only compete with them, each get their own slowdown.
        for crossing in np.unique(crosses[chosen[own]]):
            alike = own & (crosses[chosen] == crossing)
            added[crosses[kind] == crossing] = max(packet_s[alike].mean() / flow_s[alike].mean() - 1, 0)
        sampled_share = float(sampled_hops / hops[chosen].sum())
        phase = Phase(kind, sampled_share, float(flow_s[own].mean()), float(packet_s[own].mean()))
        return phase, packet_run.packets, added


def _busiest_moment(began_s: Floats, ended_s: Floats) -> float:
    moments = np.sort(began_s + ended_s) / 2
    moving = np.searchsorted(np.sort(began_s), moments) - np.searchsorted(np.sort(ended_s), moments)
    return float(moments[np.argmax(moving)])


def _shortened(operations: Operations, chosen: Ints, share: float, max_share: Floats) -> Operations:
    """The chosen operations, all starting at once. Rings lose steps before their chunks get smaller."""
    sets = operations.transfer_set[chosen]
    size_bytes = operations.size_bytes[chosen]
    steps = operations.steps[chosen]
    share_each = np.clip(MIN_TRANSFER_BYTES / np.maximum(size_bytes * steps * max_share[sets], 1), share, 1)
    fewer = np.ceil(steps * share_each).astype(np.int32)
    smaller = size_bytes * steps * share_each / fewer
    zeros = np.zeros(len(chosen))
    none = np.zeros(0, np.int32)
    slice_bytes = operations.slice_bytes[chosen]
    overhead = operations.overhead[chosen]
    return Operations(zeros, zeros, sets, smaller, slice_bytes, fewer, zeros.astype(np.int32), none, none, overhead)


def _merged(samples: list[tuple[Phase, PacketStats]]) -> PacketStats:
    phases = tuple(phase for phase, _ in samples)
    records = [record for _, record in samples]

    return replace(
        records[0],
        counters={name: sum(record.counters[name] for record in records) for name in records[0].counters},
        links=reduce(LinkCounters.merged, (record.links for record in records)),
        phases=phases,
    )
