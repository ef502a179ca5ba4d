"""What the results of studies share."""

import re
from collections.abc import Iterable
from typing import Any, Self

from railwright.caller import respelled
from railwright.results.outcome import Run
from railwright.results.records import Finding, Record, by_severity
from railwright.studies.runs.result import RunResult
from railwright.studies.runs.runner import Runner


class StudyRun(Run):
    workers: int
    runs: int
    """Designs that were handed to the workers, to price or to simulate."""

    @classmethod
    def of(cls, runner: Runner, began: float) -> Self:
        return cls.since(began, workers=runner.workers(), runs=runner.made)


class DesignFigures(Record):
    """A design that was priced and simulated."""

    gpus: int | None
    cost_usd: float | None
    cost_range_usd: tuple[float, float] | None
    power_w: float | None
    """These are None if the design has no plan."""
    workloads: dict[str, dict[str, Any]]
    """As in the JSON document of `simulate`."""
    findings: list[Finding]


def design_figures(result: RunResult) -> dict[str, Any]:
    figures = {key: getattr(result.cost, key, None) for key in ("gpus", "cost_usd", "cost_range_usd", "power_w")}
    return figures | {"workloads": result.workloads, "findings": findings_of(result)}


def findings_of(result: RunResult) -> list[Finding]:
    """Of its simulation and its plan, the most severe first."""
    planned = result.cost.findings if result.cost else []
    if any(each.rule == "oversubscribed" for each in result.findings):  # The plan's warning only asks for this run.
        planned = [each for each in planned if (each.rule, each.severity) != ("oversubscribed", "warning")]
    simulated = [each.model_copy(update={"fix": respelled(each.fix)}) for each in result.findings]
    findings = [*simulated, *(each for each in planned if each not in result.findings)]
    if result.unpriced:
        message, fix = f"It has no price: {result.unpriced}", "Change that setting, or add the part under `parts`."
        findings.append(Finding(rule="unpriced", severity="warning", message=message, fix=fix))
    return by_severity(findings)


def about(which: str, finding: Finding) -> Finding:
    """A run's finding, for a list that holds those of other runs too."""
    return finding.model_copy(update={"message": f"{which}: {finding.message}"})


def blind_spots(results: Iterable[RunResult]) -> list[str]:
    """What any of the runs cannot see. Of sentences that differ only in their figures, the first stands for all."""
    sentences: dict[str, str] = {}
    for sentence in (respelled(sentence) for result in results for sentence in result.cannot_see):
        sentences.setdefault(re.sub(r"[0-9][0-9.,]*", "", sentence), sentence)
    return list(sentences.values())


def search_blind_spots(run: RunResult) -> list[str]:
    """What it cannot see, without advice on options that only `simulate` has."""
    return [sentence for sentence in run.cannot_see if not re.search("engine:? packet", sentence)]
