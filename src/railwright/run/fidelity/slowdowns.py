"""Gives every operation of a run a slowdown, from the few that samples showed."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from railwright.arrays import Flags, Floats, Ints, sum_by
from railwright.engine.trace import NO_LINK, LinkCounters, PacketStats, Sample
from railwright.run.fidelity.observing import Observed
from railwright.run.fidelity.signatures import Signatures
from railwright.run.fidelity.streams import added_by_rank, efficiency_for, times_s
from railwright.run.fidelity.survey import Survey

LEAST_SLOWDOWN = 0.05
MOST_BACKLOG_ERROR = 1.0
"""Well past saturation a backlog grows steadily, and is no harder to predict than one that is just past it."""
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


def slowdowns_from(survey: Survey, signatures: Signatures, observed: list[Observed]) -> Slowdowns:
    if observed[0].is_stream and survey.can_follow_backlog:
        slowdowns = _with_backlog(survey, signatures, observed)
    else:
        slowdowns = _spread(survey, signatures, observed, survey.moving_s)
    at_line_rate = survey.trace.bottlenecks.line_rate_s / survey.moving_s.clip(1e-30)
    return replace(slowdowns, factor=np.maximum(slowdowns.factor, np.minimum(at_line_rate, 1)))


def _with_backlog(survey: Survey, signatures: Signatures, observed: list[Observed]) -> Slowdowns:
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
    # Near saturation a slight error in the efficiency is a large one in the backlog. So its growth is in doubt.
    growth = float(factor @ moving_s) / float(plain.factor @ moving_s)
    doubt = min(max(growth, 1 / growth) - 1, MOST_BACKLOG_ERROR)
    return replace(plain, factor=factor, error=np.hypot(slowdowns.error, doubt * survey.suspects))


def _spread(survey: Survey, signatures: Signatures, observed: list[Observed], flows_s: Floats) -> Slowdowns:
    """An operation takes the slowdown of its own repeats if any ran, or else that of the nearest signature.

    `flows_s` is for how long each moved in the run on flows that the samples are compared with.
    """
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

    operations, repeat = survey.operations, np.zeros(len(survey.hops), np.int64)
    shapes = np.column_stack((signature, operations.transfer_set[suspects], operations.size_bytes[suspects]))
    repeat[suspects] = np.unique(shapes.view("V24"), return_inverse=True)[1].reshape(-1)
    by_repeat, repeat_error, has_run = pooled(repeat[number], int(repeat.max()) + 1)
    own = suspects[has_run[repeat[suspects]]]
    factor[own], error[own] = by_repeat[repeat[own]], repeat_error[repeat[own]]
    if observed[0].is_stream:
        alone_s, own_s = survey.unhindered_s.clip(1e-30), flows_s[suspects].clip(1e-30)
        part_s = alone_s[number] * np.concatenate([each.sent for each in observed]).clip(1e-9)
        seen = moving_s / part_s, slowed_s / part_s, signatures.of[number]
        added = added_by_rank(own_s / alone_s[suspects], nearest[signature], *seen)
        factor[suspects] = 1 + added * alone_s[suspects] / own_s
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
