"""Making the runs of a comparison."""

import time
from collections.abc import Callable, Mapping, Sequence

from railwright.caller import option
from railwright.design import Design
from railwright.errors import InputError
from railwright.results.records import by_severity
from railwright.studies.comparing.alternative import Alternative
from railwright.studies.comparing.differences import differences
from railwright.studies.comparing.findings import compare_findings, work_differences
from railwright.studies.comparing.result import ComparedDesign, ComparisonRecord
from railwright.studies.comparing.verdict import decide
from railwright.studies.ranking import Objective, check_objective, resolved
from railwright.studies.records import StudyRun, blind_spots, design_figures
from railwright.studies.runs.result import Failure, RunResult
from railwright.studies.runs.runner import Runner
from railwright.studies.scope import check_count, for_screening, narrowed
from railwright.studies.seeds import MAX_SEEDS, SEED_KEY, random_inputs, redraws_on_flows, seeds_after, with_samples_of

MAX_DESIGNS = 32


def check_size(designs: int, seeds: int) -> None:
    if not 2 <= designs <= MAX_DESIGNS:
        raise InputError(
            f"a comparison takes from 2 to {MAX_DESIGNS} designs, not {designs:,}. Each file is one design."
        )
    check_count(seeds, 1, MAX_SEEDS, option("seeds"))


def prepared(name: str, design: Design, workloads: str | Sequence[str], objective: Objective) -> Design:
    """With only the named workloads, each of which must suit the objective."""
    try:
        design = narrowed(design, workloads)
        check_objective(design, objective)
    except InputError as error:
        raise _refusal(name, Failure.of(error)) from None
    return design


def compare_designs(
    designs: Mapping[str, Design], objective: Objective, seeds: int, runner: Runner, progress: Callable[[float], None]
) -> ComparisonRecord:
    began = time.perf_counter()
    results = _run(designs, seeds, runner, progress)
    kinds = [{name: each.kind for name, each in design.workloads.items()} for design in designs.values()]
    shared = [name for name, kind in kinds[0].items() if all(own.get(name) == kind for own in kinds)]
    alternatives = [Alternative(name, design, results[name], shared, objective) for name, design in designs.items()]
    unlike = differences(list(designs.values()))
    is_same_work = not any(work_differences(alternatives, unlike, name) for name in shared)
    verdict, first = decide(alternatives, is_same_work)
    return ComparisonRecord(
        findings=by_severity(list(compare_findings(alternatives, verdict, unlike))),
        objective=resolved(objective, first.runs[0]),
        verdict=verdict,
        designs=[_compared(each, first) for each in alternatives],
        differences=list(unlike.values()),
        cannot_see=blind_spots(own[0] for own in results.values()),
        run=StudyRun.of(runner, began),
    )


def _run(
    designs: Mapping[str, Design], seeds: int, runner: Runner, progress: Callable[[float], None]
) -> dict[str, list[RunResult]]:
    """The first failure ends the comparison, so every design has its first seed before any has its second."""
    each_seed = {
        name: seeds_after(design, 0, seeds if random_inputs(design) else 1) for name, design in designs.items()
    }
    total, done = sum(map(len, each_seed.values())), 0.0

    def run_all(planned: Sequence[tuple[str, int, Design]], weight: float, price: bool) -> dict[str, list[RunResult]]:
        nonlocal done
        made: dict[int, RunResult] = {}
        for position, result in runner.run((each.changed({SEED_KEY: seed}) for _, seed, each in planned), price=price):
            name, seed, _ = planned[position]
            if result.failure:
                raise _refusal(name if seed == each_seed[name][0] else f"{name}, with seed {seed}", result.failure)
            made[position] = result
            done += weight
            progress(min(done / total, 1))
        return {name: [made[at] for at, each in enumerate(planned) if each[0] == name] for name in designs}

    firsts = run_all([(name, each_seed[name][0], design) for name, design in designs.items()], 1, price=True)
    on_flows = {name for name, own in designs.items() if seeds > 1 and redraws_on_flows(own, firsts[name][0])}
    planned = [
        (name, each_seed[name][at], for_screening(design) if name in on_flows else design)
        for at in range(seeds)
        for name, design in designs.items()
        if at < len(each_seed[name]) and (at or name in on_flows)
    ]
    later = run_all(planned, (total - done) / max(len(planned), 1), price=False)
    return {
        name: with_samples_of(first, later[name]) if name in on_flows else [first, *later[name]]
        for name, (first,) in firsts.items()
    }


def _refusal(which: str, failure: Failure) -> InputError:
    if failure.kind == "crashed":
        return InputError(f"the run of {which} failed: {failure.cause}")
    return InputError(f"{failure.cause} (in the design {which})", place=failure.place, key=failure.key)


def _compared(alternative: Alternative, first: Alternative) -> ComparedDesign:
    relative_time = alternative.time / first.time if alternative.shared else None
    ours, theirs = (each.hourly.usd if each.hourly else None for each in (alternative, first))
    return ComparedDesign(
        name=alternative.name,
        seeds=seeds_after(alternative.design, 0, len(alternative.runs)),
        disqualified=alternative.unmet.reason if alternative.unmet else None,
        spread=alternative.spread,
        usd_per_hour=ours,
        relative_time=relative_time,
        relative_money=relative_time * ours / theirs if relative_time and ours and theirs else None,
        **design_figures(alternative.runs[0]),
    )
