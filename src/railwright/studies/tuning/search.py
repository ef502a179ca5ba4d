"""Search on one seed, choose among the leaders on two more, and confirm on seeds that neither step saw."""

import math
import time
from collections.abc import Sequence
from statistics import fmean

from railwright.caller import option
from railwright.design import Design
from railwright.design.origin import as_written, locating
from railwright.errors import InputError, nearest
from railwright.results.records import Finding
from railwright.run.workload import ProgressCallback, fabric_of
from railwright.studies.ranking import Objective, Score, overall, resolved, unmet_requirement, unsettled_error
from railwright.studies.records import StudyRun
from railwright.studies.runs.result import RunResult
from railwright.studies.runs.runner import Runner
from railwright.studies.scope import check_count
from railwright.studies.seeds import MAX_SEEDS, seeds_after
from railwright.studies.significance import gain
from railwright.studies.tuning.findings import OVERFIT, tuning_findings
from railwright.studies.tuning.result import Conclusion, ConfirmedSettings, SearchedSetting, Trial, TuningRecord
from railwright.studies.tuning.sampling import explore, require_optuna
from railwright.studies.tuning.space import Space, Values
from railwright.workloads.layouts import Setting

MAX_TRIALS = 2000
SEARCH_SEEDS, FINALISTS = 3, 4
PAUSE_WEIGHT = 0.01
"""The share of the time that is given up for settings that pause less."""
_UNMET_PENALTY_S = 1e6
"""Puts a trial that misses a target behind all that meet it, while the sampler still learns which come near."""
MAX_HOPS_FACTOR = 20
"""A trial is stopped once it has taken this many times the baseline's packet-hops."""

Changes = dict[str, Setting]


def tune_design(
    given: Design,
    subject: Design,
    network: str,
    objective: Objective,
    trials: int,
    seeds: int,
    runner: Runner,
    progress: ProgressCallback,
) -> TuningRecord:
    """`subject` is the design with the workloads that count."""
    began = time.perf_counter()
    check_count(trials, 1, MAX_TRIALS, option("trials"))
    check_count(seeds, 2, MAX_SEEDS, option("seeds"))
    require_optuna()
    if network not in (named := subject.networks.named()):
        raise InputError(f"the design has no network {network!r}. {nearest(network, named)}", place=option("network"))
    samples = subject.simulation.engine == "auto" and "engine" in subject.simulation.model_fields_set
    design = subject if samples else subject.changed({"simulation.engine": "packet"})
    network = subject.networks.carrier(network)
    built = fabric_of(design).healthy.network(network)
    with locating(design, "networks", network, "transport"):
        space = Space.of(built)

    search = _Search(design, space, objective, runner, progress)
    search_seeds = seeds_after(design, 0, SEARCH_SEEDS)
    fresh_seeds = seeds_after(design, SEARCH_SEEDS, seeds)
    best_runs = search.baseline(fresh_seeds)
    baseline = best = _confirmed(given, {}, best_runs, objective)
    values = space.designed()
    unmet = unmet_requirement(best_runs)
    if unmet is None or unmet.depends_on_network:
        search.explore(trials)
    for trial in search.finalists(search_seeds[1:]):
        (runs,) = search.run("Confirming", [trial.set], fresh_seeds)
        if search.rejection(runs):
            continue
        found = _confirmed(given, trial.set, runs, objective)
        if baseline.lossless_drops or baseline.disqualified or found.time_s < baseline.time_s:
            best, best_runs = found, runs
            values |= search.values[trial.number]
        break

    saved, margin = gain(baseline.times_s, best.times_s)
    conclusion = _conclusion(baseline, best)
    return TuningRecord(
        findings=tuning_findings(conclusion, baseline, best, margin, search.trials, best_runs[0].findings),
        network=network,
        transport=space.transport.kind,
        objective=resolved(objective, best_runs[0]),
        workload_names=list(design.workloads),
        conclusion=conclusion,
        gain=saved,
        gain_margin=margin,
        baseline=baseline,
        best=best,
        settings=_in_words(space, values),
        trials=search.trials,
        search_seeds=search_seeds,
        confirmation_seeds=fresh_seeds,
        cannot_see=[OVERFIT, *best_runs[0].cannot_see],
        design=design.to_dict(),
        run=StudyRun.of(runner, began),
    )


class _Search:
    def __init__(
        self, design: Design, space: Space, objective: Objective, runner: Runner, progress: ProgressCallback
    ) -> None:
        self._design, self._space, self._objective, self._runner, self._progress = (
            design,
            space,
            objective,
            runner,
            progress,
        )
        self.trials: list[Trial] = []
        self.values: list[Values] = []
        self._packets = 1
        self._baseline_errors: set[str] = set()

    def run(self, task: str, changes: Sequence[Changes], seeds: Sequence[int]) -> list[list[RunResult]]:
        """For each set of changes, a run on each seed."""
        designs = [self._design.changed(each | {"simulation.seed": seed}) for each in changes for seed in seeds]
        runs = self._runner.run_all(designs, (lambda done: self._progress(task, done)) if task else None, price=False)
        return [runs[at : at + len(seeds)] for at in range(0, len(runs), len(seeds))]

    def baseline(self, seeds: Sequence[int]) -> list[RunResult]:
        self._progress("The design as it is", 0)
        runs = self.run("The design as it is", [{}], seeds)[0]
        for failure in (run.failure for run in runs if run.failure):
            raise InputError(failure.cause, place=failure.place, key=failure.key)
        counters, simulation = _counters(runs[0]), self._design.simulation
        if not counters["packets"]:
            with locating(self._design, "workloads"):
                why = "leaves its server" if simulation.engine == "packet" else "queues"
                raise InputError(f"no traffic {why}, so the network's settings cannot matter.")
        self._packets = counters["packets"]
        self._baseline_errors = {each.rule for each in _errors(runs)}
        if simulation.engine == "packet":  # Samples keep to their budget.
            hops = counters["packet_hops"] * (1 + counters["retransmits"] / counters["packets"])
            limit = min(max(round(MAX_HOPS_FACTOR * hops), 10**7), simulation.max_packet_hops)
            self._design = self._design.changed({"simulation.max_packet_hops": limit})
        return runs

    def explore(self, count: int) -> None:
        seed = self._design.simulation.seed

        def evaluate(batch: list[Values]) -> list[float]:
            self._progress("Searching", len(self.trials) / count)
            changes = [self._changes(values) for values in batch]
            losses = []
            for each, (run,) in zip(changes, self.run("", changes, [seed]), strict=True):
                trial = Trial(
                    number=len(self.trials),
                    set=each,
                    time_s=None if run.failure else overall(run, self._objective).time_s,
                    unsettled=unsettled_error([run]),
                    pause_frames=_counters(run).get("pause_frames", 0),
                    rejected=self.rejection([run]),
                )
                self.trials.append(trial)
                losses.append(self._loss(trial, run))
            self.values += batch
            return losses

        explore(self._space, count, seed, evaluate)

    def rejection(self, runs: Sequence[RunResult]) -> str | None:
        """Why the settings of these runs cannot be chosen."""
        unmet = unmet_requirement(runs)
        return self._fault(runs) or (unmet.reason if unmet else None)

    def _fault(self, runs: Sequence[RunResult]) -> str | None:
        """An error that the design has too is no fault of the settings."""
        for run in runs:
            if run.failure:
                return run.failure.cause
            if dropped := _counters(run)["lossless_drops"] + _counters(run)["watchdog_drops"]:
                return f"{dropped:,} packets of a lossless class were dropped"
        return next((each.message for each in _errors(runs) if each.rule not in self._baseline_errors), None)

    def finalists(self, seeds: Sequence[int]) -> list[Trial]:
        """The best first. Of those as fast as the fastest, that is the one with the fewest pauses."""
        distinct = {str(trial.set): trial for trial in self.trials if not trial.rejected}.values()
        leaders = _ranked([(trial.time_s or 0, trial.pause_frames, trial) for trial in distinct])[:FINALISTS]
        scores = [
            (
                fmean([trial.time_s or 0, *(overall(run, self._objective).time_s for run in runs)]),
                trial.pause_frames + sum(_counters(run)["pause_frames"] for run in runs),
                trial,
            )
            for trial, runs in zip(leaders, self.run("Choosing", [each.set for each in leaders], seeds), strict=True)
            if not self.rejection(runs)
        ]
        return _ranked(scores)

    def _loss(self, trial: Trial, run: RunResult) -> float:
        """Among equal times, fewer pauses count as better. On time alone the search would leave an incast to PFC."""
        if trial.time_s is None or self._fault([run]):
            return math.inf
        if unmet := unmet_requirement([run]):
            return _UNMET_PENALTY_S * (1 + unmet.shortfall) + trial.time_s
        pausing = min(math.log1p(trial.pause_frames) / math.log1p(self._packets), 1)
        return trial.time_s * (1 + PAUSE_WEIGHT * pausing)

    def _changes(self, values: Values) -> Changes:
        """Every key is given, even if it stays: a default may follow another key, or change with the design."""
        prefix = f"networks.{self._space.network.name}.transport."
        return {prefix + knob.key: knob.scale.write(values[knob.key]) for knob in self._space.knobs}


def _confirmed(design: Design, changes: Changes, runs: Sequence[RunResult], objective: Objective) -> ConfirmedSettings:
    times_s = [overall(run, objective).time_s for run in runs]
    counters = [_counters(run) for run in runs]
    unmet = unmet_requirement(runs)
    return ConfirmedSettings(
        set=changes,
        time_s=fmean(times_s),
        times_s=times_s,
        unsettled=unsettled_error(runs),
        disqualified=unmet.reason if unmet else None,
        counters={name: fmean(each[name] for each in counters) for name in counters[0]},
        design=as_written(design.changed(changes)),
    )


def _ranked(scores: list[tuple[float, int, Trial]]) -> list[Trial]:
    enough_s = min((time_s for time_s, _, _ in scores), default=0) * (1 + PAUSE_WEIGHT)
    return [each[2] for each in sorted(scores, key=lambda each: (max(each[0], enough_s), each[1], each[0]))]


def _counters(run: RunResult) -> dict[str, int]:
    counted = [workload["counters"] for workload in run.workloads.values() if "counters" in workload]
    return {name: sum(each[name] for each in counted) for name in counted[0]} if counted else {"packets": 0}


def _errors(runs: Sequence[RunResult]) -> list[Finding]:
    return [each for run in runs for each in run.findings if each.severity == "error"]


def _conclusion(baseline: ConfirmedSettings, best: ConfirmedSettings) -> Conclusion:
    if best.disqualified:
        return "disqualified"
    if baseline.lossless_drops:
        return "drops" if best.lossless_drops else "lossless"
    if baseline.disqualified:
        return "meets-target"
    if Score(best.times_s, unsettled=best.unsettled).beats(Score(baseline.times_s, unsettled=baseline.unsettled)):
        return "faster"
    return "within-noise" if best.set else "no-gain"


def _in_words(space: Space, best: Values) -> list[SearchedSetting]:
    def shown(values: Values, key: str) -> str:
        if key in values:
            return knobs[key].scale.show(values[key])
        return "off" if "ecn" in key else "by port"

    knobs = {knob.key: knob for knob in space.knobs}
    return [
        SearchedSetting(
            key=key,
            low=knob.scale.show(knob.bounds[0]),
            high=knob.scale.show(knob.bounds[1]),
            baseline=shown(space.designed(), key),
            best=shown(best, key),
        )
        for key, knob in knobs.items()
    ]
