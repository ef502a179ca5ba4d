"""Making the runs of a sweep."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from railwright.design import Design
from railwright.errors import InputError
from railwright.results.records import by_severity
from railwright.studies.ranking import Objective, unmet_requirement
from railwright.studies.records import StudyRun, blind_spots, design_figures
from railwright.studies.runs.digest import run_key
from railwright.studies.runs.result import Failure, RunResult
from railwright.studies.runs.runner import Runner
from railwright.studies.seeds import SEED_KEY, random_inputs
from railwright.studies.spread import Spread
from railwright.studies.sweeping.findings import sweep_findings
from railwright.studies.sweeping.grid import Grid
from railwright.studies.sweeping.result import Case, SweepRecord, SweepRun
from railwright.studies.sweeping.store import Store
from railwright.studies.sweeping.table import csv_text


def sweep_design(
    design: Design,
    grid: Grid,
    runner: Runner,
    store: Store | None,
    progress: Callable[[float], None],
    objective: Objective = "auto",
) -> SweepRecord:
    began, runs = time.perf_counter(), _Runs(design, grid, store, progress)
    results = runs.make(runner)
    if all(result.failure and result.failure.kind == "refused" for result in results):
        assert results[0].failure
        raise results[0].failure.error()
    made = [
        SweepRun(set=settings, why_failed=str(result.failure) if result.failure else None, **design_figures(result))
        for settings, result in zip(grid, results, strict=True)
    ]
    swept = SweepRecord(
        findings=by_severity(list(sweep_findings(made, [] if SEED_KEY in grid.values else list(runs.seeded)))),
        vary=grid.values,
        runs=made,
        cases=_cases(grid, results, objective),
        reused=runs.reused,
        failed=sum(run.why_failed is not None for run in made),
        cannot_see=blind_spots(results),
        design=design.to_dict(),
        run=StudyRun.of(runner, began),
    )
    if store:
        store.save_table(csv_text(swept))
    return swept


class _Runs:
    """Designs are made as workers need them, so the first runs start at once."""

    def __init__(self, design: Design, grid: Grid, store: Store | None, progress: Callable[[float], None]) -> None:
        self._design, self._grid, self._store, self._progress = design, grid, store, progress
        self._results: dict[int, RunResult] = {}
        self._started: dict[int, tuple[int, dict[str, Any], Design, str]] = {}
        self.reused = 0
        self.seeded: dict[str, None] = {}

    def make(self, runner: Runner) -> list[RunResult]:
        for position, result in runner.run(self._still_to_run()):
            number, settings, design, key = self._started.pop(position)
            if self._store and _unchanged(design, key):
                self._store.save(key, settings, result)
            self._note(number, result)
        return [self._results[number] for number in range(self._grid.runs)]

    def _still_to_run(self) -> Iterator[Design]:
        position = 0
        for number, settings in enumerate(self._grid):
            try:
                design = self._grid.apply(settings, self._design)
                key = run_key(design)
            except InputError as error:
                self._note(number, RunResult(failure=Failure.of(error)))
                continue
            self.seeded |= dict.fromkeys(random_inputs(design))
            if self._store and (earlier := self._store.earlier(key)):
                self.reused += 1
                self._note(number, earlier)
                continue
            self._started[position] = number, settings, design, key
            position += 1
            yield design

    def _note(self, number: int, result: RunResult) -> None:
        self._results[number] = result
        self._progress(len(self._results) / self._grid.runs)


def _unchanged(design: Design, key: str) -> bool:
    """A run whose input file was edited meanwhile may have read either content."""
    with suppress(InputError):
        return run_key(design) == key
    return False


def _cases(grid: Grid, results: list[RunResult], objective: Objective) -> list[Case]:
    groups: dict[str, list[RunResult]] = {}
    for settings, result in zip(grid, results, strict=True):
        settings.pop(SEED_KEY, None)
        if not result.failure:
            groups.setdefault(json.dumps(settings), []).append(result)
    return [
        Case(
            set=json.loads(settings),
            cost_usd=own[0].cost.cost_usd if own[0].cost else None,
            power_w=own[0].cost.power_w if own[0].cost else None,
            spread={name: Spread.over(own, name, objective) for name in own[0].workloads},
            disqualified=unmet.reason if (unmet := unmet_requirement(own)) else None,
        )
        for settings, own in groups.items()
    ]
