"""What makes a comparison less plain than its verdict."""

from collections.abc import Iterator, Sequence

from railwright.caller import argument, by_caller
from railwright.results.records import Finding
from railwright.studies.comparing.differences import Difference
from railwright.studies.comparing.entrant import Entrant
from railwright.studies.comparing.result import Verdict
from railwright.studies.trials.chance import left_to_chance
from railwright.studies.trials.records import about, findings_of
from railwright.studies.trials.spread import clearly_less
from railwright.wording import listed

_THE_WORK = {"model", "seq_len", "op", "sizes", "file", "pattern", "size", "size_distribution", "requests"}
"""The keys of a workload that say what is done, and not how."""
_NOTICEABLE = 1.01


def compare_findings(
    entrants: Sequence[Entrant], verdict: Verdict, differences: dict[tuple[str, ...], Difference]
) -> Iterator[Finding]:
    for entrant in entrants:
        found = {(each.rule, each.workload): each for run in entrant.results[::-1] for each in findings_of(run)}
        for finding in found.values():
            if finding.severity == "error" or finding.rule == "unpriced":
                yield about(entrant.name, finding)
    yield from _unlike_work(entrants, differences)
    yield from _one_price_for_unlike_gpus(entrants, verdict)
    yield from _one_seed(entrants)
    yield from _split(entrants, verdict)
    if verdict.rests_on_estimates:
        yield Finding(
            rule="estimated-prices",
            severity="warning",
            message=f"{verdict.winner} wins at the estimated prices, and loses at others within their ranges.",
            fix="Get quotes for the parts at whose prices the winner changes, and set them in costing.quotes.",
        )


def _unlike_work(entrants: Sequence[Entrant], differences: dict[tuple[str, ...], Difference]) -> Iterator[Finding]:
    shared = entrants[0].shared
    if others := dict.fromkeys(name for each in entrants for name in each.spread if name not in shared):
        yield Finding(
            rule="unshared-workloads",
            severity="warning",
            message=f"The verdict leaves out {listed(others)}, which not every design has.",
            fix="Give a workload the same name and kind in each design, or lay one file over all with "
            f"{by_caller('`load`', '--with')}.",
        )
    for name in shared:
        keys = [path[2] for path in differences if path[:2] == ("workloads", name) and _THE_WORK & set(path[2:3])]
        if len({each.results[0].workloads[name].get("ranks") for each in entrants}) > 1:
            keys.append("number of ranks")
        if keys:
            yield Finding(
                rule="different-work",
                severity="warning",
                message=f"The designs differ in its {listed(dict.fromkeys(keys))}, so they do not do the same work.",
                fix="Make these alike, or read the verdict as one on the work too.",
                workload=name,
            )


def _one_price_for_unlike_gpus(entrants: Sequence[Entrant], verdict: Verdict) -> Iterator[Finding]:
    by_price: dict[float, dict[str, None]] = {}
    for each in entrants if verdict.by == "money" else ():
        if each.rate and each.design.cluster and (gpu := each.design.cluster.server.gpu) and gpu.base:
            by_price.setdefault(each.rate.gpu_hour_usd, {})[gpu.base] = None
    for usd, gpus in by_price.items():
        if len(gpus) > 1:
            yield Finding(
                rule="gpu-price",
                severity="warning",
                message=f"An hour of {listed(gpus)} is priced alike, at ${usd:,.2f}, which favours the faster GPU.",
                fix="Set costing.gpu_hour_usd in each design.",
            )


def _one_seed(entrants: Sequence[Entrant]) -> Iterator[Finding]:
    if draws := dict.fromkeys(w for each in entrants if len(each.results) == 1 for w in left_to_chance(each.design)):
        yield Finding(
            rule="one-seed",
            severity="warning",
            message=f"The seed decides {listed(draws)}, and only one was run, so the difference may be luck.",
            fix=f"Use {argument('seeds', 5)} or more.",
        )


def _split(entrants: Sequence[Entrant], verdict: Verdict) -> Iterator[Finding]:
    """Workloads that alone would choose another design."""
    winner = next((each for each in entrants if each.name == verdict.winner), None)
    if not winner or len(winner.shared) < 2:
        return

    def scores(entrant: Entrant, name: str) -> list[float]:
        rate = entrant.rate.usd_per_hour if entrant.rate and verdict.by == "money" else 1
        return [rate * measure for measure in entrant.spread[name].measures()]

    for name in winner.shared:
        means = {
            each: sum(scores(each, name)) / len(each.results) for each in entrants if winner.error or not each.error
        }
        best = min(means, key=means.__getitem__)
        if means[winner] > _NOTICEABLE * means[best] and clearly_less(scores(best, name), scores(winner, name)):
            yield Finding(
                rule="split-verdict",
                severity="info",
                message=f"For this workload alone, {best.name} needs {1 - means[best] / means[winner]:.1%} less "
                f"{verdict.by} than {winner.name}.",
                fix="The verdict counts each workload alike. "
                f"Choose those that matter to you with {argument('workloads')}.",
                workload=name,
            )
