"""What failures cost."""

from collections.abc import Iterator, Mapping

from railwright.caller import setting
from railwright.results.records import FailureCost, Finding, Remedy, WorkloadResult
from railwright.units import format_seconds
from railwright.wording import listed

NOTICEABLE_SLOWDOWN, GRAVE_SLOWDOWN = 1.001, 1.05


def failure_findings(workloads: Mapping[str, WorkloadResult], entries: int) -> Iterator[Finding]:
    if_felt = (
        "Remove entries from failures one at a time to see which costs most."
        if entries > 1
        else f"To see which switch or link would cost most, use {setting('simulation.rank_failures', 'N')}."
    )
    for name, result in workloads.items():
        if cost := result.failures:
            what, time_s = result.timed
            times = f"{format_seconds(time_s)} against {format_seconds(time_s / cost.slowdown)} on the healthy fabric"
            felt = cost.slowdown >= NOTICEABLE_SLOWDOWN
            message, lasting = _first_sentence(what, times, felt, cost), cost.run_slowdown or cost.slowdown
            if not 1 / NOTICEABLE_SLOWDOWN < lasting / cost.slowdown < NOTICEABLE_SLOWDOWN:
                message += f" That is the first step. Over all steps they add {lasting - 1:,.1%}."
                felt = felt or lasting >= NOTICEABLE_SLOWDOWN
            fix = if_felt if felt else "Check that they begin before the workload ends, and lie on its paths."
            remedies: tuple[Remedy, ...] = ()
            if cost.unseen:
                message += f" The flow engine cannot see {listed(cost.unseen)}, which may cost many times more."
                if result.engine_accuracy is None:
                    fix = f"Use {setting('simulation.engine', 'auto')}, the default, which sees that."
                    remedies = (Remedy.of({"simulation.engine": "auto"}),)
            yield Finding(
                rule="failures",
                severity="warning" if lasting >= GRAVE_SLOWDOWN or cost.unseen else "info",
                message=message,
                fix=fix,
                remedies=remedies,
                workload=name,
            )
        if fatal := [each for each in result.failure_ranking or () if each.slowdown is None]:
            yield Finding(
                rule="single-point-of-failure",
                severity="info",
                message=f"{len(fatal)} of the {len(result.failure_ranking or ())} failures tried cut a host off, "
                f"such as that of {fatal[0].part}.",
                fix="Attach servers to two leaves, or use two planes, to be able to drain any switch.",
                workload=name,
            )


def _first_sentence(what: str, times: str, felt: bool, cost: FailureCost) -> str:
    if felt:
        return f"The failures make {what} take {cost.slowdown - 1:,.1%} longer: {times}."
    if cost.unseen:
        return f"What the failures cost {what} is unknown. On flows it takes {times}."
    return f"The failures cost {what} nothing: {times}."
