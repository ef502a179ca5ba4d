"""What a user should know before taking tuned settings into use."""

from collections.abc import Iterator, Sequence

from railwright.caller import argument
from railwright.results.records import Finding, by_severity
from railwright.studies.ranking import RESOLUTION
from railwright.studies.tuning.result import Conclusion, ConfirmedSettings, Trial

OVERFIT = (
    "The settings suit these workloads, and the seeds vary only hashes and random traffic. Other traffic may do worse "
    "with them, so tune on all that the network carries, and try them on a few real hosts first."
)


def tuning_findings(
    conclusion: Conclusion,
    baseline: ConfirmedSettings,
    best: ConfirmedSettings,
    margin: float,
    trials: Sequence[Trial],
    remaining: Sequence[Finding],
) -> list[Finding]:
    """`remaining` are those of simulating the best settings."""
    serious = [finding for finding in remaining if finding.severity != "info"]
    return by_severity([*_of_conclusion(conclusion, baseline, best, margin), *_costs(baseline, best, trials), *serious])


def _of_conclusion(
    conclusion: Conclusion, baseline: ConfirmedSettings, best: ConfirmedSettings, margin: float
) -> Iterator[Finding]:
    keep = f"Keep the design's settings, or search longer with {argument('trials')}."
    dropped = f"The design drops {baseline.lossless_drops:,.0f} packets of a lossless class in a run"
    if conclusion == "within-noise":
        noise = (
            f"seeds alone move that by {margin:.1%}"
            if margin > RESOLUTION
            else f"under {RESOLUTION:.1%} counts as none"
        )
        if (error := max(baseline.unsettled or 0, best.unsettled or 0)) > margin:
            noise = f"the default engine's samples may be {error:.0%} off"
            keep = "Raise simulation.budget, and tune again."
        message = f"The best settings save {1 - best.time_s / baseline.time_s:.1%} on fresh seeds, and {noise}."
        yield Finding(rule="within-noise", severity="warning", message=message, fix=keep)
    if conclusion == "no-gain":
        message = "Nothing that was tried beat the design's own settings on fresh seeds."
        yield Finding(rule="no-gain", severity="info", message=message, fix=keep)
    if conclusion == "lossless":
        message, fix = f"{dropped}, and the best settings none.", "Take them, whatever their time."
        yield Finding(rule="drops-fixed", severity="warning", message=message, fix=fix)
    if conclusion == "drops":
        message = f"{dropped}, and no acceptable settings were found that prevent it."
        fix = "Use a switch with a larger buffer or fewer lossless priorities, or remove what sets off the watchdog."
        yield Finding(rule="no-safe-settings", severity="error", message=message, fix=fix)
    if conclusion == "meets-target":
        message = f"With the design's own settings, {baseline.disqualified}. The best settings meet it."
        yield Finding(rule="target-met", severity="warning", message=message, fix="Take them, whatever their time.")
    if conclusion == "disqualified":
        message = f"No settings qualify. With the design's own, {baseline.disqualified}."
        fix = "Change the workload, as its own finding says. The transport's settings were not enough."
        yield Finding(rule="nothing-qualifies", severity="error", message=message, fix=fix)


def _costs(baseline: ConfirmedSettings, best: ConfirmedSettings, trials: Sequence[Trial]) -> Iterator[Finding]:
    for counter, what in (("pause_frames", "pause frames"), ("retransmits", "packets again")):
        before, after = baseline.counters[counter], best.counters[counter]
        if after >= 2 * before + 1:
            yield Finding(
                rule="tuning-trade-off",
                severity="warning",
                message=f"The best settings send {after:,.0f} {what} in a run, where the design sends {before:,.0f}. "
                "That may slow traffic that these workloads do not have.",
                fix="Add that traffic as a workload, set simulation.concurrent: true, and tune again.",
            )
    if failed := [trial for trial in trials if trial.time_s is None]:
        message = f"{len(failed)} of {len(trials)} trials did not finish. The first: {failed[0].rejected}"
        yield Finding(rule="failed-trials", severity="info", message=message, fix="None of them was chosen.")
