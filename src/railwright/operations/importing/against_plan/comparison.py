"""A cabling compared with its plan: the differences, their cost, and the findings that follow."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from railwright.cancellation import checkpoint
from railwright.operations.importing.against_plan.cost import AsBuilt, costs
from railwright.operations.importing.against_plan.differences import pair_cables
from railwright.operations.importing.against_plan.plan import Plan
from railwright.operations.importing.result import Comparison, FabricFinding, finding
from railwright.operations.importing.survey.structure import Survey
from railwright.run.workload import ProgressCallback
from railwright.wording import counted

NOTABLE_SLOWDOWN = 1.01
_KINDS = {"speed": "at another speed", "port": "on another port", "unplanned": "not in the plan"}


class Compared(NamedTuple):
    comparison: Comparison
    findings: list[FabricFinding]
    cannot_see: list[str]


def compare(survey: Survey, plan: Plan, progress: ProgressCallback) -> Compared:
    pairing = pair_cables(survey, plan)
    checkpoint()
    built = AsBuilt(survey, plan, pairing)
    comparison = Comparison(
        links=len(plan.ends),
        matched_by_name=pairing.matching.by_name,
        matched_by_structure=pairing.matching.by_structure(),
        ports_compared=pairing.ports_compared,
        differences=pairing.differences,
        workloads=costs(plan, built, progress) if built.differs else {},
    )
    findings = _findings(comparison, [plan.names[host] for host in built.unlinked])
    return Compared(comparison, list(findings), list(_blind_spots(survey, plan, built, comparison)))


def _blind_spots(survey: Survey, plan: Plan, built: AsBuilt, comparison: Comparison) -> Iterator[str]:
    if guessed := comparison.matched_by_structure:
        name, planned = next(iter(guessed.items()))
        yield (
            f"{counted(len(guessed), 'device is', 'devices are')} matched by structure, such as {name} to {planned}. "
            "That shows neither wrong ports nor identical devices that were swapped. Give their names under site.names."
        )
    if not comparison.ports_compared:
        yield "Ports are not compared: the file gives none, or numbers them otherwise than the plan."
    if not (survey.cabling.bps() > 0).all():
        yield "Speeds are compared only where the file gives them."
    if built.differs and not plan.design.workloads:
        yield "The design has no workloads. Add one to see what the differences cost."
    elif built.differs:
        routes = ", both routed over their shortest paths" if built.rerouted else ""
        yield f"Each workload ran on the planned and the built cables{routes}, with one seed and no failures."


def _findings(comparison: Comparison, unlinked: list[str]) -> Iterator[FabricFinding]:
    if unlinked:
        message = counted(len(unlinked), "NIC of the plan has", "NICs of the plan have") + " no link"
        fix = "Cable them, or keep jobs off those servers. The cost of the other differences takes them as cabled."
        yield finding("unlinked-nic", "error", message, unlinked, fix)
    if kinds := Counter(each.kind for each in comparison.differences):
        counts = ", ".join(f"{count:,} {_KINDS.get(kind, kind)}" for kind, count in kinds.items())
        yield FabricFinding(
            rule="differs-from-plan",
            severity="info" if set(kinds) == {"port"} else "warning",
            message=f"The cables differ from the plan's {comparison.links:,}: {counts}.",
            fix="Recable as listed, or change the plan.",
        )
    for name, cost in comparison.workloads.items():
        if cost.cannot_run or (cost.slowdown or 0) >= NOTABLE_SLOWDOWN:
            slower = f"As built, {cost.measure} takes {(cost.slowdown or 0) - 1:.1%} longer than planned."
            yield FabricFinding(
                rule="cabling-cost",
                severity="error" if cost.cannot_run else "warning",
                message=f"As built, it cannot run: {cost.cannot_run}" if cost.cannot_run else slower,
                fix="Fix the missing, moved and slow cables.",
                workload=name,
            )
