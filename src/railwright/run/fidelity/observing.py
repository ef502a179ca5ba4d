"""Takes one sample around an operation, and judges which of its operations are typical and how sure they are."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from railwright.arrays import Flags, Floats, Ints, run_starts
from railwright.engine.flow import FlowEngine
from railwright.run.fidelity.comparison import Comparison, compared
from railwright.run.fidelity.narrowing import narrowed
from railwright.run.fidelity.settling import Settling, settling_of
from railwright.run.fidelity.signatures import Signatures
from railwright.run.fidelity.storms import stormed_links
from railwright.run.fidelity.streams import times_s
from railwright.run.fidelity.survey import Survey
from railwright.run.fidelity.traffic import STREAM, Traffic

ARRIVALS = 0.8
"""The share of a sample's budget during which new operations join it."""
FAITHFUL = 1.25
"""An operation tells of its signature if its time as a flow in the sample is within this of that in the run."""
STEADY = (0.35, 0.85)
"""Of a stream's sample, only the arrivals of its middle are taken to be typical."""
STREAM_ERROR = 0.25
"""Of what packets add to a stream of arrivals, which is busier at some times than at others."""
BACKLOG_ERROR = 1.0
"""Likewise, where the traffic changes with time, or its backlog cannot be followed beyond the sample."""
BESIDE_ERROR = 0.5
"""Of a collective beside a stream. Over many steps its slack absorbs more of the flows than over a sample's few."""
UNSETTLED_ERROR = 0.25
"""Of a sample that skips ahead from its very start. It falls to 0 for one that runs until its rates have settled."""
SPREAD_ERROR = 0.4
"""Of a narrowed sample that kept a link between switches paused throughout. The traffic left out may wait there too."""


@dataclass(frozen=True)
class Observed:
    number: Ints
    """Operations of the survey, by which `kept` picks from the comparison."""
    kept: Ints
    sent: Floats
    """The share of each one's data that ran."""
    comparison: Comparison
    error: float
    is_stream: bool
    flows_at: Callable[[float], Floats]
    """The comparison's `flow_s`, on links that carry a share of their speed."""

    def column(self, name: str) -> Floats:
        return np.asarray(getattr(self.comparison, name)[self.kept])

    def against(self, efficiency: float) -> "Observed":
        """Compared with flows on slower links."""
        before, flow_s = self.comparison, self.flows_at(efficiency)
        moving_s = np.maximum(before.moving_s + flow_s - before.flow_s, before.moving_s)
        return replace(self, comparison=replace(before, flow_s=flow_s, moving_s=moving_s))


def observe(survey: Survey, signatures: Signatures, known: Flags, anchor: int, budget: float, threads: int) -> Observed:
    """`known` says which signatures earlier samples have shown."""
    settling = settling_of(survey, anchor)
    whole = _traffic_around(survey, anchor, settling, budget)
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
    # Later samples are shorter, and what is cut to their length shows little but its start and its end.
    is_telling = np.where(traffic.is_cut[first], ~known[signatures.of[number]], left > 0.5)
    faithful = is_telling & (signatures.of[number] >= 0)
    if part.error:
        faithful &= (ratio > 1 / FAITHFUL) & (ratio < FAITHFUL)
    error, since_s = part.error, release_s - release_s.min()
    if comparison.error_s.any():
        error = max(error, UNSETTLED_ERROR * (1 - comparison.simulated_s / settling.wanted_s))
    if len(number) < len(whole.number):
        error = max(error, _spreading_error(survey, comparison, np.setdiff1d(whole.number, number)))
    if whole.is_cut.any():
        error = max(error, BESIDE_ERROR)
    if is_stream := int(np.count_nonzero(since_s)) >= STREAM:
        faithful &= _steady(since_s) | (comparison.flow_s > since_s.max() / 2)
        added = (comparison.packet_s - comparison.flow_s) / comparison.packet_s.mean()
        by_chance = added.std() / np.sqrt(faithful.sum().clip(1))
        share = STREAM_ERROR if survey.can_follow_backlog and survey.is_even else BACKLOG_ERROR
        error = max(error, float(np.hypot(share * added.mean(), by_chance)))
    kept = np.flatnonzero(faithful | (number == anchor))
    return Observed(number[kept], kept, left[kept], comparison, error, is_stream, flows_at)


def _traffic_around(survey: Survey, anchor: int, settling: Settling, budget: float) -> Traffic:
    from_s = float(survey.began_s[anchor])
    to_s = max(_when_spent(survey, from_s, ARRIVALS * budget), from_s + ARRIVALS * settling.wanted_s)
    if len(survey.operations.before) and not settling.loses:
        to_s = min(to_s, survey.trace.delivered_s[anchor] * (1 - 1e-9))  # What follows has samples of its own.
    return Traffic.during(survey, from_s, to_s, repeats=settling.loses)


def _steady(since_s: Floats) -> Flags:
    """The middle of a stream's arrivals. Queues begin empty, and drain once nothing more arrives."""
    from_s, to_s = np.multiply(STEADY, since_s.max())
    if np.count_nonzero((from_s <= since_s) & (since_s <= to_s)) < STREAM / 4:  # A lull, so it goes by their order.
        from_s, to_s = np.quantile(since_s, STEADY)
    return np.asarray((from_s <= since_s) & (since_s <= to_s))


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
