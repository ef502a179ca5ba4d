"""Spends a budget of packet-hops on the weightiest signatures, and gives every operation a slowdown from them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial, reduce

import numpy as np

from railwright.arrays import Flags, Floats, Ints, run_starts, sum_by
from railwright.engine.flow import FlowEngine
from railwright.engine.packet import PacketOptions
from railwright.engine.trace import NO_LINK, LinkCounters, PacketStats, Sample
from railwright.run.fidelity.comparison import Comparison, compared
from railwright.run.fidelity.narrowing import narrowed
from railwright.run.fidelity.settling import settling_of
from railwright.run.fidelity.signatures import Signatures
from railwright.run.fidelity.storms import stormed_links
from railwright.run.fidelity.streams import added_by_rank, efficiency_for, times_s
from railwright.run.fidelity.survey import Survey
from railwright.run.fidelity.traffic import Traffic

MOST_SAMPLES = 6
LEAST_SHARE = 0.04
"""Of the budget, for one sample."""
SETUP_HOPS = 3
"""Building a link for a sample takes as long as so many packet-hops."""
FULL_WEIGHT = 0.3
"""Traffic that weighs less in the run's time gets less of the budget."""
LEAST_BUDGET = 0.2
ENOUGH_COVERED = 0.98
"""Of the weight."""
STREAM_COVERED = 0.5
"""A stream has many signatures that differ little, and a short second sample of it would show less than the first."""
ARRIVALS = 0.8
"""The share of a sample's budget during which new operations join it."""
FAITHFUL = 1.25
"""An operation tells of its signature if its time as a flow in the sample is within this of that in the run."""
STREAM = 64
"""Arrivals in a sample, from which only those of its middle are taken to be typical."""
STEADY = (0.35, 0.85)
STREAM_ERROR = 0.25
"""Of what packets add to a stream of arrivals, which is busier at some times than at others."""
UNSETTLED_ERROR = 0.25
"""Of a sample that skips ahead from its very start. It falls to 0 for one that runs until its rates have settled."""
SPREAD_ERROR = 0.4
"""Of a narrowed sample that kept a link between switches paused throughout. The traffic left out may wait there too."""
LEAST_SLOWDOWN = 0.05
# How far a slowdown that is borrowed may be off.
ALIKE_ERROR = 0.03
UNLIKE_ERROR = 0.25


@dataclass(frozen=True)
class Slowdowns:
    # One value per operation of the survey.
    factor: Floats
    """Of the time for which its data moves."""
    error: Floats
    """Of that factor, as a share of it."""
    pause_origin: Ints

    packets: PacketStats
    hops: float


@dataclass(frozen=True)
class _Observed:
    number: Ints
    """Operations of the survey, by which `kept` picks from the comparison."""
    kept: Ints
    comparison: Comparison
    error: float
    is_stream: bool
    flows_at: Callable[[float], Floats]
    """The comparison's `flow_s`, on links that carry a share of their speed."""

    def column(self, name: str) -> Floats:
        return np.asarray(getattr(self.comparison, name)[self.kept])

    def against(self, efficiency: float) -> "_Observed":
        """Compared with flows on slower links."""
        before, flow_s = self.comparison, self.flows_at(efficiency)
        moving_s = np.maximum(before.moving_s + flow_s - before.flow_s, before.moving_s)
        return replace(self, comparison=replace(before, flow_s=flow_s, moving_s=moving_s))


def sampled(survey: Survey, budget: float, options: PacketOptions) -> Slowdowns:
    signatures = Signatures(survey)
    weight = signatures.weight
    budget = left = budget * float(np.clip(np.sqrt(weight.sum() / FULL_WEIGHT), LEAST_BUDGET, 1))
    known, observed = np.zeros(len(signatures), bool), list[_Observed]()
    while not observed or (
        len(observed) < MOST_SAMPLES
        and left > LEAST_SHARE * budget
        and weight[known].sum() < _enough(survey, observed[0]) * weight.sum()
    ):
        signature = int(np.argmax(np.where(known, -1, weight)))
        share = _share(survey, signatures, signature, known)
        # In steps, so that a what-if that changes the weights a little still finds the sample that it repeats.
        own = 2 ** (np.floor(4 * np.log2(max(share * left, LEAST_SHARE * budget))) / 4)
        observed.append(_observe(survey, signatures, signatures.typical(signature), float(own), options.threads))
        known[signatures.of[observed[-1].number]] = True
        left -= observed[-1].comparison.hops + SETUP_HOPS * survey.fabric.links
        options.progress(min(1 - left / budget, 1))
    if observed[0].is_stream and not len(survey.operations.before) and not survey.has_stalls:
        slowdowns = _with_backlog(survey, signatures, observed)
    else:
        slowdowns = _spread(survey, signatures, observed, survey.moving_s)
    at_line_rate = survey.trace.bottlenecks.line_rate_s / survey.moving_s.clip(1e-30)
    return replace(slowdowns, factor=np.maximum(slowdowns.factor, np.minimum(at_line_rate, 1)))


def _enough(survey: Survey, first: _Observed) -> float:
    return STREAM_COVERED if first.is_stream and len(survey.fabric.faults.changes) == 1 else ENOUGH_COVERED


def _with_backlog(survey: Survey, signatures: Signatures, observed: list[_Observed]) -> Slowdowns:
    first, moving_s = observed[0], survey.moving_s
    total_s = float(first.column("packet_s").sum())
    efficiency = efficiency_for(total_s, lambda share: float(first.flows_at(share)[first.kept].sum()))
    plain = _spread(survey, signatures, observed, moving_s)
    if efficiency == 1:
        return plain
    added_s = times_s(survey.engine, survey.operations, efficiency) - survey.trace.acknowledged_s + survey.trace.start_s
    backed_up_s = np.maximum(moving_s + added_s * survey.suspects, moving_s)
    slowdowns = _spread(survey, signatures, [each.against(efficiency) for each in observed], backed_up_s)
    factor = slowdowns.factor * np.divide(backed_up_s, moving_s, out=np.ones(len(moving_s)), where=moving_s > 0)
    # Near saturation a slight error in the efficiency is a large one in the backlog. As a ratio, half is in doubt.
    doubt = np.expm1(abs(np.log((factor @ moving_s) / (plain.factor @ moving_s))) / 2)
    return replace(plain, factor=factor, error=np.hypot(slowdowns.error, doubt * survey.suspects))


def _share(survey: Survey, signatures: Signatures, signature: int, known: Flags) -> float:
    """Of what is left: by the weight of all that moves at the same time, since one sample shows it all."""
    moment_s = survey.began_s[signatures.typical(signature)]
    suspects = signatures.operations
    beside = suspects[
        (survey.began_s[suspects] <= moment_s) & (moment_s <= survey.trace.delivered_s[suspects] * (1 - 1e-9))
    ]
    shown = np.zeros(len(signatures), bool)
    shown[signatures.of[beside]] = shown[signature] = True
    weight = signatures.weight * ~known
    return float(max(weight[shown].sum() / weight.sum(), 0.5)) if weight.sum() else 1.0


def _observe(survey: Survey, signatures: Signatures, anchor: int, budget: float, threads: int) -> _Observed:
    settling, from_s = settling_of(survey, anchor), float(survey.began_s[anchor])
    to_s = max(_when_spent(survey, from_s, ARRIVALS * budget), from_s + ARRIVALS * settling.wanted_s)
    if len(survey.operations.before) and not settling.loses:
        to_s = min(to_s, survey.trace.delivered_s[anchor] * (1 - 1e-9))  # What follows has samples of its own.
    whole = Traffic.during(survey, from_s, to_s, repeats=settling.loses)
    part = narrowed(survey, signatures, whole, anchor, settling, budget)
    traffic, independent = part.traffic, not len(survey.operations.before)
    operations, first = traffic.in_turn(survey), run_starts(traffic.number)
    comparison = compared(part.fabric, traffic.transfers, operations, survey.seed, budget, independent, threads)
    engine = cache(partial(FlowEngine, part.fabric, traffic.transfers, survey.seed))

    def flows_at(efficiency: float) -> Floats:
        return np.maximum.reduceat(times_s(engine(), operations, efficiency), first)

    comparison, number, left = comparison.joined(first), traffic.number[first], traffic.left[first]
    release_s = traffic.operations.release_s[first]
    ratio = comparison.flow_s / ((survey.trace.delivered_s - survey.began_s)[number] * left)
    faithful = (left > 0.5) & (signatures.of[number] >= 0)
    if part.error:
        faithful &= (ratio > 1 / FAITHFUL) & (ratio < FAITHFUL)
    error, since_s = part.error, release_s - release_s.min()
    if comparison.error_s.any():
        error = max(error, UNSETTLED_ERROR * (1 - comparison.simulated_s / settling.wanted_s))
    if len(number) < len(whole.number):
        error = max(error, _spreading_error(survey, comparison, np.setdiff1d(whole.number, number)))
    if is_stream := np.count_nonzero(since_s) >= STREAM:
        # Queues begin empty, and drain once nothing more arrives.
        steady = (STEADY[0] * since_s.max() <= since_s) & (since_s <= STEADY[1] * since_s.max())
        faithful &= steady | (comparison.flow_s > since_s.max() / 2)
        added = 1 - comparison.flow_s.sum() / comparison.packet_s.sum()
        error = max(error, STREAM_ERROR * abs(added))
    kept = np.flatnonzero(faithful | (number == anchor))
    return _Observed(number[kept], kept, comparison, error, is_stream, flows_at)


def _spreading_error(survey: Survey, comparison: Comparison, left_out: Ints) -> float:
    """For the pauses that a sample sent over links between switches, where the operations left out may meet them."""
    fabric, paused_s = survey.fabric, comparison.packets.links.paused_s
    longest_s = max(
        paused_s[fabric.links_of(each)][each.graph.between_switches].max(initial=0) for each in fabric.scale_out
    )
    if not longest_s:
        return 0.0
    error = SPREAD_ERROR * min(longest_s / comparison.simulated_s, 1)
    if paused_s[stormed_links(fabric)].any():
        # A storm may hold all of them for as long, or none. The error is halfway between, as a ratio.
        time_s = (survey.trace.delivered_s - survey.began_s)[left_out].mean()
        error = max(error, np.sqrt(1 + comparison.packet_s.max() / time_s) - 1)
    return float(error)


def _when_spent(survey: Survey, from_s: float, hops: float) -> float:
    """When the run has made so many more hops, if each operation makes its own evenly."""
    moved = np.flatnonzero((survey.hops > 0) & (survey.trace.delivered_s > from_s))
    began_s, ended_s = survey.began_s[moved], survey.trace.delivered_s[moved]
    rate = survey.hops[moved] / (ended_s - began_s).clip(1e-12)
    edges_s = np.concatenate((np.maximum(began_s, from_s), ended_s))
    order = np.argsort(edges_s, kind="stable")
    edges_s, rate = edges_s[order], np.cumsum(np.concatenate((rate, -rate))[order])
    made = np.append(0, np.cumsum(np.maximum(rate[:-1], 0) * np.diff(edges_s)))
    return float(np.interp(hops, made, edges_s))


def _spread(survey: Survey, signatures: Signatures, observed: list[_Observed], weight_s: Floats) -> Slowdowns:
    """An operation takes the slowdown of its own repeats if any ran, or else that of the nearest signature."""
    number = np.concatenate([each.number for each in observed])
    flow_s, packet_s, moving_s, error_s, origin = (
        np.concatenate([each.column(name) for each in observed])
        for name in ("flow_s", "packet_s", "moving_s", "error_s", "pause_origin")
    )
    source = np.repeat(np.arange(len(observed)), [len(each.number) for each in observed])
    slowed_s = np.maximum(moving_s + packet_s - flow_s, LEAST_SLOWDOWN * moving_s)
    error_s = np.hypot(error_s, np.array([each.error for each in observed])[source] * slowed_s)

    def pooled(group: Ints, groups: int) -> tuple[Floats, Floats, Flags]:
        moved_s, total_s = sum_by(group, moving_s, groups), sum_by(group, slowed_s, groups)
        seen = moved_s > 0
        factor = np.divide(total_s, moved_s, out=np.ones(groups), where=seen)
        return factor, np.divide(sum_by(group, error_s, groups), total_s, out=np.zeros(groups), where=seen), seen

    suspects, signature = signatures.operations, signatures.of[signatures.operations]
    by_signature, signature_error, _ = pooled(signatures.of[number], len(signatures))
    known = np.bincount(signatures.of[number], minlength=len(signatures)) > 0
    nearest, distance = signatures.nearest(known)
    borrowed = ALIKE_ERROR + distance * UNLIKE_ERROR * np.minimum(0.2 + np.abs(by_signature[nearest] - 1), 2)
    factor, error = np.ones(len(survey.hops)), np.zeros(len(survey.hops))
    factor[suspects] = by_signature[nearest][signature]
    error[suspects] = np.hypot(signature_error[nearest], borrowed)[signature]
    if observed[0].is_stream:
        alone_s, own_s = survey.unhindered_s.clip(1e-30), weight_s[suspects].clip(1e-30)
        seen = moving_s / alone_s[number], slowed_s / alone_s[number], signatures.of[number]
        added = added_by_rank(own_s / alone_s[suspects], nearest[signature], *seen)
        factor[suspects] = 1 + added * alone_s[suspects] / own_s

    operations, repeat = survey.operations, np.zeros(len(survey.hops), np.int64)
    shapes = np.column_stack((signature, operations.transfer_set[suspects], operations.size_bytes[suspects]))
    repeat[suspects] = np.unique(shapes.view("V24"), return_inverse=True)[1].reshape(-1)
    by_repeat, repeat_error, has_run = pooled(repeat[number], int(repeat.max()) + 1)
    own = suspects[has_run[repeat[suspects]]]
    factor[own], error[own] = by_repeat[repeat[own]], repeat_error[repeat[own]]
    origins = np.full(len(has_run), NO_LINK)
    origins[repeat[number]] = origin
    pause_origin = np.full(len(survey.hops), NO_LINK)
    pause_origin[own] = origins[repeat[own]]

    first_source = np.zeros(len(signatures), int)
    first_source[signatures.of[number][::-1]] = source[::-1]
    samples = []
    for at, each in enumerate(observed):
        takers = suspects[first_source[nearest][signature] == at]
        share = min(each.comparison.hops / survey.hops[takers].sum(), 1)
        mean_flow_s, mean_packet_s = (float(each.column(name).mean()) for name in ("flow_s", "packet_s"))
        samples.append(Sample(takers, share, mean_flow_s, mean_packet_s, each.comparison.simulated_s))
    hops = sum(each.comparison.hops for each in observed)
    return Slowdowns(
        factor, error, pause_origin, _merged([each.comparison.packets for each in observed], samples), hops
    )


def _merged(records: list[PacketStats], samples: list[Sample]) -> PacketStats:
    return replace(
        records[0],
        counters={name: sum(record.counters[name] for record in records) for name in records[0].counters},
        links=reduce(LinkCounters.merged, (record.links for record in records)),
        transports={name: each for record in records for name, each in record.transports.items()},
        alarms=tuple(alarm for record in records for alarm in record.alarms),
        samples=tuple(samples),
    )
