"""What makes a comparison less plain than its verdict."""

from collections.abc import Iterator, Sequence

from railwright.caller import argument, by_caller
from railwright.results.records import Finding
from railwright.studies.comparing.alternative import Alternative
from railwright.studies.comparing.differences import Difference
from railwright.studies.comparing.result import Verdict
from railwright.studies.comparing.verdict import eligible
from railwright.studies.ranking import Score, changes_the_work, rank
from railwright.studies.records import about, findings_of
from railwright.studies.seeds import random_inputs
from railwright.wording import listed

_NOTICEABLE = 0.01


def compare_findings(
    alternatives: Sequence[Alternative], verdict: Verdict, differences: dict[tuple[str, ...], Difference]
) -> Iterator[Finding]:
    for alternative in alternatives:
        found = {(each.rule, each.workload): each for run in alternative.runs[::-1] for each in findings_of(run)}
        for finding in found.values():
            if finding.severity == "error" or finding.rule in (
                "unpriced",
                "unsettled",
                alternative.unmet and alternative.unmet.rule,
            ):
                yield about(alternative.name, finding)
    if not eligible(alternatives):
        yield Finding(
            rule="nothing-qualifies",
            severity="error",
            message="No design meets what its workloads require, so none wins.",
            fix="Change the designs as their findings say, or relax the target.",
        )
    yield from _unlike_work(alternatives, differences)
    yield from _one_price_for_unlike_gpus(alternatives, verdict)
    yield from _one_seed(alternatives)
    yield from _split(alternatives, verdict)
    if verdict.rests_on_estimates:
        yield Finding(
            rule="estimated-prices",
            severity="warning",
            message=f"{verdict.winner or verdict.tied[0]} leads at the estimated prices, and not at others within "
            "their ranges.",
            fix="Get quotes for the parts at whose prices the winner changes, and set them in costing.quotes.",
        )


def work_differences(
    alternatives: Sequence[Alternative], differences: dict[tuple[str, ...], Difference], workload: str
) -> list[str]:
    """In what the designs' versions of a shared workload do different work."""
    keys = [path[2] for path in differences if changes_the_work(path, workload)]
    if len({each.runs[0].workloads[workload].get("ranks") for each in alternatives}) > 1:
        keys.append("number of ranks")
    return list(dict.fromkeys(keys))


def _unlike_work(
    alternatives: Sequence[Alternative], differences: dict[tuple[str, ...], Difference]
) -> Iterator[Finding]:
    shared = alternatives[0].shared
    if others := dict.fromkeys(name for each in alternatives for name in each.spread if name not in shared):
        yield Finding(
            rule="unshared-workloads",
            severity="warning",
            message=f"The verdict leaves out {listed(others)}, which not every design has.",
            fix="Give a workload the same name and kind in each design, or lay one file over all with "
            f"{by_caller('`load`', '--with')}.",
        )
    for name in shared:
        if keys := work_differences(alternatives, differences, name):
            yield Finding(
                rule="different-work",
                severity="warning",
                message=f"The designs differ in its {listed(keys)}, so they do not do the same work.",
                fix="Make these alike, or read the verdict as one on the work too.",
                workload=name,
            )


def _one_price_for_unlike_gpus(alternatives: Sequence[Alternative], verdict: Verdict) -> Iterator[Finding]:
    if verdict.by != "money":
        return
    by_price: dict[float, dict[str, None]] = {}
    for each in alternatives:
        if each.hourly and each.design.cluster and (gpu := each.design.cluster.server.gpu) and gpu.base:
            by_price.setdefault(each.hourly.gpu_hour_usd, {})[gpu.base] = None
    for usd, gpus in by_price.items():
        if len(gpus) > 1:
            yield Finding(
                rule="gpu-price",
                severity="warning",
                message=f"An hour of {listed(gpus)} is priced alike, at ${usd:,.2f}, which favours the faster GPU.",
                fix="Set costing.gpu_hour_usd in each design.",
            )


def _one_seed(alternatives: Sequence[Alternative]) -> Iterator[Finding]:
    if seeded := dict.fromkeys(w for each in alternatives if len(each.runs) == 1 for w in random_inputs(each.design)):
        yield Finding(
            rule="one-seed",
            severity="warning",
            message=f"The seed decides {listed(seeded)}, and only one was run, so the difference may be chance.",
            fix=f"Use {argument('seeds', 5)} or more.",
        )


def _split(alternatives: Sequence[Alternative], verdict: Verdict) -> Iterator[Finding]:
    """Workloads that alone would choose another design."""
    winner = next((each for each in alternatives if each.name == verdict.winner), None)
    if not winner or len(winner.shared) < 2:
        return

    def score(alternative: Alternative, name: str) -> Score:
        price = alternative.hourly.usd if alternative.hourly and verdict.by == "money" else 1
        spread = alternative.spread[name]
        return Score(spread.measures(), price, [alternative.runs[0].summaries[name].error_bar], spread.unsettled)

    for name in winner.shared:
        scores = {each: score(each, name) for each in eligible(alternatives)}
        (best, *_), _ = rank(scores)
        saved = 1 - scores[best].mean / scores[winner].mean
        if saved > _NOTICEABLE and scores[best].beats(scores[winner]):
            yield Finding(
                rule="split-verdict",
                severity="info",
                message=f"For this workload alone, {best.name} needs {saved:.1%} less {verdict.by} than {winner.name}.",
                fix="The verdict counts each workload alike. "
                f"Choose those that matter to you with {argument('workloads')}.",
                workload=name,
            )
