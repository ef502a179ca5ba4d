"""Packets for the heaviest communication only, and the flow engine for the whole.

Operations of one shape (pattern, size and steps) are one kind. For each of the heaviest kinds, take the moment of the
flow engine's run at which most of them move. Everything on the network at that moment is a phase: it runs on both
engines, shortened if need be. The whole is then run again, with each operation of the kind longer by what packets
added.
"""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from railwright.arrays import Floats, Ints, sum_by
from railwright.engine.base import run_to_end
from railwright.engine.flow import FlowEngine
from railwright.engine.packet.engine import PacketEngine
from railwright.engine.packet.options import PacketOptions
from railwright.engine.packet.size import HopCount
from railwright.engine.trace import LinkCounters, Packets, Phase, Trace
from railwright.errors import InputError
from railwright.fabric.network import Fabric
from railwright.schedule import Operations, Transfers

USUAL_SHARE_OF_LIMIT = 0.05
"""What a phase may take, so that the default limit gives about ten seconds each."""
LEAST_TRANSFER_BYTES = 2**20
"""A shorter sample would end before congestion control has acted."""


class PhaseEngine:
    """See `Engine`. It takes all its operations before it first advances."""

    def __init__(self, fabric: Fabric, transfers: Transfers, seed: int, options: PacketOptions, phases: int) -> None:
        self._fabric, self._transfers, self._seed = fabric, transfers, seed
        self._options, self._phases = options, phases
        self._whole = FlowEngine(fabric, transfers, seed)
        self._hop_count = HopCount(self._whole.ledger)
        self._batches: list[Operations] = []
        self._samples: list[tuple[Phase, Packets]] | None = None

    @property
    def now_s(self) -> float:
        return self._whole.now_s

    def submit(self, operations: Operations) -> None:
        if self._samples is not None:
            raise InputError("simulation.phases needs work that is known ahead, which inference is not. Remove it.")
        self._batches.append(operations)

    def _run_samples(self) -> None:
        operations = Operations.join(self._batches)
        first_run, hops = self._flow_run(operations), self._hop_count.of(operations)
        shapes = (self._transfers.pattern, self._transfers.rows)
        columns = [np.append(column, 0)[operations.transfer_set] for column in shapes]
        _, kind = np.unique([*columns, operations.size_bytes, operations.steps], axis=1, return_inverse=True)
        weight = sum_by(kind.reshape(-1), hops)
        heaviest = [each for each in np.argsort(-weight, kind="stable")[: self._phases] if weight[each]]

        self._samples, duration_s = [], operations.duration_s.copy()
        for each in heaviest:
            phase, packets = self._sample(operations, first_run, hops, np.flatnonzero(kind == each), len(heaviest))
            moving_s = (first_run.delivered_s - first_run.start_s - operations.duration_s)[phase.operations]
            duration_s[phase.operations] += max(phase.packet_s / phase.flow_s - 1, 0) * moving_s
            self._samples.append((phase, packets))
        self._whole.submit(replace(operations, duration_s=duration_s))

    def advance(self, until_s: float = np.inf, completions: int = 1) -> Ints:
        if self._samples is None and self._batches:
            self._run_samples()
        return self._whole.advance(until_s, completions)

    def trace(self) -> Trace:
        return replace(self._whole.trace(), packets=_together(self._samples) if self._samples else None)

    def _flow_run(self, operations: Operations) -> Trace:
        return run_to_end(FlowEngine(self._fabric, self._transfers, self._seed), operations)

    def _sample(self, operations: Operations, run: Trace, hops: Floats, kind: Ints, of: int) -> tuple[Phase, Packets]:
        began_s, ended_s = run.start_s + operations.duration_s, run.delivered_s
        moments = np.sort(began_s[kind] + ended_s[kind]) / 2
        moving = np.searchsorted(np.sort(began_s[kind]), moments) - np.searchsorted(np.sort(ended_s[kind]), moments)
        moment = moments[np.argmax(moving)]
        chosen = np.flatnonzero((began_s <= moment) & (moment <= ended_s) & (hops > 0))

        share = min(self._options.max_hops * USUAL_SHARE_OF_LIMIT / hops[chosen].sum(), 1)
        sample = _shortened(operations, chosen, share, self._whole.ledger.sets.unit)
        sampled_hops, done = self._hop_count.of(sample).sum(), len(self._samples or ())
        if sampled_hops > self._options.max_hops:
            raise InputError(
                f"even a short sample of the heaviest communication has about {sampled_hops:.2g} packet-hops, over "
                f"the limit of {self._options.max_hops:.2g}. Use --engine flow, or raise simulation.max_packet_hops."
            )

        def progress(part: float) -> None:
            self._options.progress((done + part) / of)

        engine = PacketEngine(
            self._fabric, self._transfers, self._seed, self._options._replace(progress=progress, poll_s=None)
        )
        packet_run, own = run_to_end(engine, sample), np.isin(chosen, kind)
        assert packet_run.packets is not None
        flow_s, packet_s = (float(each.delivered_s[own].mean()) for each in (self._flow_run(sample), packet_run))
        return Phase(kind, float(sampled_hops / hops[chosen].sum()), flow_s, packet_s), packet_run.packets


def _shortened(operations: Operations, chosen: Ints, share: float, unit: Floats) -> Operations:
    """The chosen operations, all starting at once. Rings lose steps before their chunks get smaller."""
    sets, size_bytes, steps = operations.transfer_set[chosen], operations.size_bytes[chosen], operations.steps[chosen]
    share_each = np.clip(LEAST_TRANSFER_BYTES / np.maximum(size_bytes * steps * unit[sets], 1), share, 1)
    fewer = np.ceil(steps * share_each).astype(np.int32)
    smaller, zeros, none = size_bytes * steps * share_each / fewer, np.zeros(len(chosen)), np.zeros(0, np.int32)
    slice_bytes, overhead = operations.slice_bytes[chosen], operations.overhead[chosen]
    return Operations(zeros, zeros, sets, smaller, slice_bytes, fewer, zeros.astype(np.int32), none, none, overhead)


def _together(samples: list[tuple[Phase, Packets]]) -> Packets:
    phases, records = tuple(phase for phase, _ in samples), [record for _, record in samples]

    def combined(name: str) -> Any:
        rule = np.min if name.startswith("first_") else np.max if name.startswith("peak_") else np.sum
        return np.asarray(rule([getattr(record.links, name) for record in records], axis=0))

    return replace(
        records[0],
        counters={name: sum(record.counters[name] for record in records) for name in records[0].counters},
        links=replace(records[0].links, **{field.name: combined(field.name) for field in fields(LinkCounters)}),
        phases=phases,
    )
