"""What a sweep has to say beside its figures."""

from collections.abc import Iterator, Sequence

from railwright.caller import argument
from railwright.results.records import Finding
from railwright.studies.records import about
from railwright.studies.seeds import SEED_KEY
from railwright.studies.sweeping.result import SweepRun
from railwright.studies.wording import value_text
from railwright.wording import listed

_CAUSES_SHOWN = 5


def sweep_findings(runs: Sequence[SweepRun], seeded: Sequence[str]) -> Iterator[Finding]:
    """`seeded` is what the seed decides, if all runs had the same one."""
    causes: dict[str, list[SweepRun]] = {}
    rules: dict[tuple[str, str | None], list[tuple[SweepRun, Finding]]] = {}
    for run in runs:
        if run.why_failed:
            causes.setdefault(run.why_failed, []).append(run)
        for key, finding in {(each.rule, each.workload): each for each in reversed(run.findings)}.items():
            if finding.severity == "error" or finding.rule in ("unpriced", "unsettled"):
                rules.setdefault(key, []).append((run, finding))
    more = ""
    if len(causes) > _CAUSES_SHOWN:
        more = f" There are {len(causes):,} causes in all: see each run's `why_failed`."
    for cause, failed in list(causes.items())[:_CAUSES_SHOWN]:
        yield Finding(
            rule="run-failed",
            severity="error",
            message=f"{_which(failed, runs)} failed: {cause}",
            fix=f"Fix the cause or drop the value. With {argument('out')}, only the missing runs are made again.{more}",
        )
    for found in rules.values():
        finding = found[0][1]
        if finding.rule == "unsettled":  # Each run has its own range, which the table gives.
            finding = finding.model_copy(update={"message": "The time is known only roughly."})
        yield about(_which([run for run, _ in found], runs), finding)
    if seeded:
        yield Finding(
            rule="one-seed",
            severity="info",
            message=f"The seed decides {listed(seeded)}, and each case ran on one, so small differences may be chance.",
            fix=f"Add {argument('vary', f'{SEED_KEY}=1..5')} to see the spread.",
        )


def _which(some: Sequence[SweepRun], runs: Sequence[SweepRun]) -> str:
    """Names the settings that they share, which are the likely cause."""
    first = some[0].set
    shared = {key: value for key, value in first.items() if all(run.set[key] == value for run in some)}
    settings = ", ".join(f"{key}={value_text(value)}" for key, value in (shared or first).items())
    if len(some) == 1:
        return f"The run with {settings}"
    if len(some) == len(runs):
        return f"All {len(runs):,} runs"
    return f"{len(some):,} of {len(runs):,} runs ({'all with' if shared else 'first'} {settings})"
