"""Chooses how much of a run is simulated as packets, and runs it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from railwright.engine.base import Progress
from railwright.engine.flow import FlowEngine
from railwright.engine.packet import PacketEngine, PacketOptions
from railwright.engine.settings import Simulation
from railwright.engine.trace import Fidelity, Trace
from railwright.errors import CutOffError, InputError, StalledError, TooLargeError
from railwright.fabric.network import Fabric
from railwright.run.fidelity.pacing import PacedEngine
from railwright.run.fidelity.sampling import sampled
from railwright.run.fidelity.slowdowns import Slowdowns
from railwright.run.fidelity.survey import Survey
from railwright.run.jobs import Finished, joined_sets, run_jobs
from railwright.workloads.base import Job

SAMPLED_SHARE = 0.5
"""Of the budget. Samples gain less from more hops than a whole run does, which is exact."""
LOSSY_SHARE = 0.9
"""Likewise, under random loss. Its cost is known only as well as its timeouts are many."""
CHEAP_SHARE = 0.2
"""Of the budget. Below it packets also run where nothing queues, but the flow engine is known to be rough."""
PROBE_SHARE = 0.02
"""Of the budget, to see whether unusual settings slow traffic that never queues."""
PROBE_TOLERANCE = 0.04
RESENDS = 3
"""A whole run that has begun may take so many times the budget."""
UNSEEN_ERROR = 0.5
"""Of the time of traffic that queues, where no packets could run."""
SURVEY_PROGRESS = 0.1


def run_auto(simulation: Simulation, fabric: Fabric, jobs: Sequence[Job], threads: int, progress: Progress) -> Finished:
    transfers = joined_sets(jobs)
    engine = FlowEngine(fabric, transfers, simulation.seed)
    flows = run_jobs(engine, jobs, lambda done: progress(SURVEY_PROGRESS * done))
    survey = Survey(fabric, transfers, simulation.seed, engine, flows.trace)
    options = PacketOptions(
        simulation.max_packet_hops, threads, lambda done: progress(SURVEY_PROGRESS + (1 - SURVEY_PROGRESS) * done)
    )
    hops, budget = float(survey.hops.sum()), min(simulation.budget, simulation.max_packet_hops)
    try:
        if not survey.suspects.any() and survey.is_unusual and _probe_differs(survey, PROBE_SHARE * budget, options):
            survey = survey.doubting_all()
        in_doubt = bool(survey.suspects.any())
        fits = hops <= budget if in_doubt else 0 < hops <= CHEAP_SHARE * budget and survey.is_rough
        if fits and (whole := _every_packet(survey, jobs, RESENDS * budget, options)):
            return replace(whole.with_trace(fidelity=Fidelity(hops, hops)), on_flows=flows)
        if fits and not in_doubt:  # Resends stopped that run, and flows know nothing of them.
            survey = survey.doubting_all()
        elif not in_doubt:
            return flows.with_trace(fidelity=Fidelity(hops))
        slowdowns = sampled(survey, (LOSSY_SHARE if survey.loses else SAMPLED_SHARE) * budget, options)
    except (CutOffError, StalledError):
        raise
    except InputError as error:
        error_s = UNSEEN_ERROR * survey.moving_s * survey.suspects
        return flows.with_trace(fidelity=Fidelity(hops, error_s=error_s, refusal=error.cause))
    return replace(_slowed(survey, flows, jobs, slowdowns), on_flows=flows)


def _probe_differs(survey: Survey, budget: float, options: PacketOptions) -> bool:
    factor = sampled(survey.doubting_all(), budget, options._replace(progress=lambda done: None)).factor
    return bool(np.abs(factor - 1) @ survey.moving_s > PROBE_TOLERANCE * survey.moving_s[survey.hops > 0].sum())


def _every_packet(survey: Survey, jobs: Sequence[Job], most_hops: int, options: PacketOptions) -> Finished | None:
    """None if resends take it past the limit."""
    options = options._replace(max_hops=min(most_hops, options.max_hops))
    try:
        return run_jobs(PacketEngine(survey.fabric, survey.transfers, survey.seed, options), jobs)
    except TooLargeError:
        return None


def _slowed(survey: Survey, flows: Finished, jobs: Sequence[Job], slowdowns: Slowdowns) -> Finished:
    packets = slowdowns.packets
    if len(survey.operations.before) or flows.decided_as_it_ran:
        engine = PacedEngine(survey, slowdowns.factor, slowdowns.error)
        finished = run_jobs(engine, jobs)
        if finished.decided_as_it_ran:  # Its operations are no longer those of the survey, though its sets are.
            now, before = engine.log.owner, survey.operations.transfer_set
            samples = (
                replace(each, operations=np.flatnonzero(np.isin(now, before[each.operations])))
                for each in packets.samples
            )
            packets = replace(packets, samples=tuple(samples))
    else:
        finished = replace(flows, trace=_stretched(survey, slowdowns))
    trace = finished.trace
    if not finished.decided_as_it_ran:
        trace = replace(trace, bottlenecks=replace(trace.bottlenecks, pause_origin=slowdowns.pause_origin))
    assert trace.fidelity is not None
    fidelity = replace(trace.fidelity, simulated_hops=slowdowns.hops)
    return replace(finished, trace=replace(trace, packets=packets, fidelity=fidelity))


def _stretched(survey: Survey, slowdowns: Slowdowns) -> Trace:
    """Where nothing waits for anything, each operation simply takes its new time."""
    trace, added_s = survey.trace, (slowdowns.factor - 1) * survey.moving_s
    return replace(
        trace,
        delivered_s=trace.delivered_s + added_s,
        acknowledged_s=trace.acknowledged_s + added_s,
        bottlenecks=replace(trace.bottlenecks, moving_s=np.maximum(trace.bottlenecks.moving_s + added_s, 0)),
        fidelity=Fidelity(float(survey.hops.sum()), error_s=slowdowns.error * (survey.moving_s + added_s)),
    )
