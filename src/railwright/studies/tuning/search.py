"""Search on one seed, choose among the leaders on two more, and confirm on seeds that neither step saw."""

import math
import re
import time
from collections.abc import Sequence
from statistics import fmean

from railwright.caller import option
from railwright.design import Design
from railwright.design.origin import as_written, locating
from railwright.errors import InputError, nearest
from railwright.run.workload import ProgressCallback, fabric_of
from railwright.studies.runs.result import RunResult
from railwright.studies.runs.runner import Runner
from railwright.studies.trials.chance import MAX_SEEDS, seeds_after
from railwright.studies.trials.objective import Objective, check_count, seconds
from railwright.studies.trials.records import Setting, StudyRun
from railwright.studies.trials.spread import gain
from railwright.studies.tuning.findings import OVERFIT, tuning_findings
from railwright.studies.tuning.result import Conclusion, Confirmed, Searched, Trial, Tuned
from railwright.studies.tuning.sampling import explore, require_optuna
from railwright.studies.tuning.space import Space, Values

MAX_TRIALS = 2000
SEARCH_SEEDS, FINALISTS = 3, 4
AS_GOOD = 0.01
"""Times closer than this share count as equal."""
MOST_HOPS = 20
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
    watch: ProgressCallback,
) -> Tuned:
    """`subject` is the design with the workloads that count."""
    began = time.perf_counter()
    check_count(trials, 1, MAX_TRIALS, option("trials"))
    check_count(seeds, 2, MAX_SEEDS, option("seeds"))
    require_optuna()
    if network not in (named := subject.networks.named()):
        raise InputError(f"the design has no network {network!r}. {nearest(network, named)}", place=option("network"))
    design, network = subject.changed({"simulation.engine": "packet"}), subject.networks.carrier(network)
    built = fabric_of(design).healthy.network(network)
    with locating(design, "networks", network, "transport"):
        space = Space.of(built)

    search = _Search(design, space, objective, runner, watch)
    used, fresh = seeds_after(design, 0, SEARCH_SEEDS), seeds_after(design, SEARCH_SEEDS, seeds)
    before = search.baseline(fresh)
    baseline = best = _confirmed(given, {}, before, objective)
    search.explore(trials)
    after, values = before, space.designed()
    for trial in search.finalists(used[1:]):
        runs = search.run("Confirming", [trial.set], fresh)[0]
        if not any(map(_rejection, runs)):
            found = _confirmed(given, trial.set, runs, objective)
            if baseline.lossless_drops or found.time_s < baseline.time_s:
                best, after, values = found, runs, values | search.values[trial.number]
            break

    saved, margin = gain(baseline.times_s, best.times_s)
    conclusion = _conclusion(baseline, best, saved > max(margin, AS_GOOD))
    return Tuned(
        findings=tuning_findings(conclusion, baseline, best, margin, search.trials, after[0].findings),
        network=network,
        transport=space.transport.kind,
        objective=objective,
        workload_names=list(design.workloads),
        conclusion=conclusion,
        gain=saved,
        gain_margin=margin,
        baseline=baseline,
        best=best,
        settings=_in_words(space, values),
        trials=search.trials,
        search_seeds=used,
        confirmation_seeds=fresh,
        cannot_see=[OVERFIT, *after[0].cannot_see],
        design=design.to_dict(),
        run=StudyRun.of(runner, began),
    )


class _Search:
    def __init__(
        self, design: Design, space: Space, objective: Objective, runner: Runner, watch: ProgressCallback
    ) -> None:
        self._design, self._space, self._objective, self._runner, self._watch = design, space, objective, runner, watch
        self.trials: list[Trial] = []
        self.values: list[Values] = []
        self._packets = 1

    def run(self, task: str, changes: Sequence[Changes], seeds: Sequence[int]) -> list[list[RunResult]]:
        """For each set of changes, a run on each seed."""
        designs = [self._design.changed(each | {"simulation.seed": seed}) for each in changes for seed in seeds]
        runs = self._runner.run_all(designs, (lambda done: self._watch(task, done)) if task else None, price=False)
        return [runs[at : at + len(seeds)] for at in range(0, len(runs), len(seeds))]

    def baseline(self, seeds: Sequence[int]) -> list[RunResult]:
        self._watch("The design as it is", 0)
        runs = self.run("The design as it is", [{}], seeds)[0]
        for failure in (run.failure for run in runs if run.failure):
            cause = re.sub(r"Use \S+ flow`?; or ", "Tune less traffic; or ", failure.cause)
            raise InputError(cause, place=failure.place, key=failure.key)
        counters, simulation = _counters(runs[0]), self._design.simulation
        if not counters["packets"]:
            with locating(self._design, "workloads"):
                raise InputError("no traffic leaves its server, so the network's settings cannot matter.")
        self._packets = counters["packets"]
        if not simulation.phases:  # whose samples grow with the limit
            hops = counters["packet_hops"] * (1 + counters["retransmits"] / counters["packets"])
            limit = min(max(round(MOST_HOPS * hops), 10**7), simulation.max_packet_hops)
            self._design = self._design.changed({"simulation.max_packet_hops": limit})
        return runs

    def explore(self, count: int) -> None:
        seed = self._design.simulation.seed

        def judge(batch: list[Values]) -> list[float]:
            self._watch("Searching", len(self.trials) / count)
            changes = [self._changes(values) for values in batch]
            for each, (run,) in zip(changes, self.run("", changes, [seed]), strict=True):
                trial = Trial(
                    number=len(self.trials),
                    set=each,
                    time_s=None if run.failure else seconds(run, self._objective),
                    pause_frames=_counters(run).get("pause_frames", 0),
                    rejected=_rejection(run),
                )
                self.trials.append(trial)
            self.values += batch
            return [self._score(trial) for trial in self.trials[-len(batch) :]]

        explore(self._space, count, seed, judge)

    def finalists(self, seeds: Sequence[int]) -> list[Trial]:
        """The best first. Of those as fast as the fastest, that is the one with the fewest pauses."""
        distinct = {str(trial.set): trial for trial in self.trials if not trial.rejected}.values()
        leaders = _ranked([(trial.time_s or 0, trial.pause_frames, trial) for trial in distinct])[:FINALISTS]
        scores = [
            (
                fmean([trial.time_s or 0, *(seconds(run, self._objective) for run in runs)]),
                trial.pause_frames + sum(_counters(run)["pause_frames"] for run in runs),
                trial,
            )
            for trial, runs in zip(leaders, self.run("Choosing", [each.set for each in leaders], seeds), strict=True)
            if not any(map(_rejection, runs))
        ]
        return _ranked(scores)

    def _score(self, trial: Trial) -> float:
        """Among equal times, fewer pauses count as better. On time alone the search would leave an incast to PFC."""
        pausing = min(math.log1p(trial.pause_frames) / math.log1p(self._packets), 1)
        return math.inf if trial.rejected else (trial.time_s or 0) * (1 + AS_GOOD * pausing)

    def _changes(self, values: Values) -> Changes:
        """Every key is given, even if it stays: a default may follow another key, or change with the design."""
        prefix = f"networks.{self._space.network.name}.transport."
        return {prefix + knob.key: knob.scale.write(values[knob.key]) for knob in self._space.knobs}


def _confirmed(design: Design, changes: Changes, runs: Sequence[RunResult], objective: Objective) -> Confirmed:
    times_s, counters = [seconds(run, objective) for run in runs], [_counters(run) for run in runs]
    means = {name: fmean(each[name] for each in counters) for name in counters[0]}
    written = as_written(design.changed(changes))
    return Confirmed(set=changes, time_s=fmean(times_s), times_s=times_s, counters=means, design=written)


def _ranked(scores: list[tuple[float, int, Trial]]) -> list[Trial]:
    enough_s = min((time_s for time_s, _, _ in scores), default=0) * (1 + AS_GOOD)
    return [each[2] for each in sorted(scores, key=lambda each: (max(each[0], enough_s), each[1], each[0]))]


def _counters(run: RunResult) -> dict[str, int]:
    counted = [workload["counters"] for workload in run.workloads.values() if "counters" in workload]
    return {name: sum(each[name] for each in counted) for name in counted[0]} if counted else {"packets": 0}


def _rejection(run: RunResult) -> str | None:
    if run.failure:
        return run.failure.cause
    dropped = _counters(run)["lossless_drops"] + _counters(run)["watchdog_drops"]
    return f"{dropped:,} packets of a lossless class were dropped" if dropped else None


def _conclusion(baseline: Confirmed, best: Confirmed, is_clear: bool) -> Conclusion:
    if baseline.lossless_drops:
        return "drops" if best.lossless_drops else "lossless"
    return "faster" if is_clear else "within-noise" if best.set else "no-gain"


def _in_words(space: Space, best: Values) -> list[Searched]:
    def shown(values: Values, key: str) -> str:
        return knobs[key].scale.show(values[key]) if key in values else "off" if "ecn" in key else "by port"

    knobs = {knob.key: knob for knob in space.knobs}
    return [
        Searched(
            key=key,
            low=knob.scale.show(knob.bounds[0]),
            high=knob.scale.show(knob.bounds[1]),
            baseline=shown(space.designed(), key),
            best=shown(best, key),
        )
        for key, knob in knobs.items()
    ]
