"""The kinds of evidence. Each is a package with a `KIND`, registered below, and is detected from a file's content."""

import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from railwright.caller import argument, by_caller
from railwright.errors import InputError
from railwright.files import display
from railwright.files.text import NOT_TEXT, is_binary
from railwright.operations.diagnosing import burn_in, hangs, link_health, logs, perftest, serving, steps, telemetry
from railwright.operations.diagnosing.base import Diagnosis, DiagnosisRequest, EvidenceKind, FileRead
from railwright.operations.diagnosing.findings import DiagnosisFinding, Evidence, Place
from railwright.operations.diagnosing.inputs import EvidenceFile, files_in
from railwright.operations.diagnosing.merging import merged
from railwright.planning.errors import design_warnings
from railwright.results.outcome import Run
from railwright.wording import counted, listed

KINDS: dict[str, EvidenceKind] = {
    "burn_in": burn_in.KIND,
    "logs": logs.KIND,
    "perftest": perftest.KIND,
    "serving": serving.KIND,
    "hangs": hangs.KIND,
    "steps": steps.KIND,
    "telemetry": telemetry.KIND,
    "link_health": link_health.KIND,
}
"""By the `kind` of their diagnosis. The first that recognises a file gets it, and they run in this order."""
_ASK_FOR_OTHER_FILES = ("no-fault-in-log", "no-hang")
"""Notes that have nothing to add once those files have shown a fault."""


def diagnose(request: DiagnosisRequest) -> Diagnosis:
    began = time.perf_counter()
    _ = request.locator  # A design that cannot be built is refused, and not taken for a fault of the files.
    paths_of = _sorted_by_kind(request)
    if request.thresholds.given and paths_of and not any(KINDS[name].uses_thresholds for name in paths_of):
        what = listed(KINDS[name].what for name in paths_of)
        raise InputError(f"{argument('warn_below')} and {argument('error_below')} do not apply to {what}.")
    steps.check_options(request, "steps" in paths_of)
    parts = dict(_parts(request, paths_of))
    if not parts:
        raise next(iter(request.unread.values()))

    files = _files(request, paths_of)
    findings = {name: [_located(each, request) for each in part.findings] for name, part in parts.items()}
    findings[""] = [*_unread(request), *_about_the_design(request)]
    ranked = merged(findings, request.locator.job_hosts)
    if len(parts) > 1 and any(finding.is_fault for finding in ranked):
        ranked = [finding for finding in ranked if finding.rule not in _ASK_FOR_OTHER_FILES]
    if healthy := _healthy_network(parts, ranked, bool(request.unread)):
        ranked.insert(sum(finding.severity != "info" for finding in ranked), healthy)
    cannot_see = list(dict.fromkeys(sentence for part in parts.values() for sentence in part.cannot_see))
    first, *others = parts.values()
    whole = Diagnosis(kind="mixed", findings=[], cannot_see=[], parts=parts) if others else first
    return whole.model_copy(
        update={
            "findings": ranked,
            "cannot_see": cannot_see,
            "files": files,
            "design": request.design.to_dict() if request.design else {},
            "run": Run.since(began),
        }
    )


def _sorted_by_kind(request: DiagnosisRequest) -> dict[str, list[Path]]:
    paths_of: dict[str, list[Path]] = defaultdict(list)
    for file in files_in(request.paths):
        if not file.in_folder:
            _ = file.head  # A name that was mistyped is refused, and not passed over.
        with request.reading(file.path):
            for name in _kinds_of(file, request.design is not None):
                paths_of[name].append(file.path)
    return {name: paths_of[name] for name in KINDS if name in paths_of}


def _kinds_of(file: EvidenceFile, has_design: bool) -> list[str]:
    names: list[str] = []
    lacks_design = None
    for name, kind in KINDS.items():
        if (names and not kind.in_job_output) or not kind.recognises(file):
            continue
        if kind.needs_design and not has_design:
            lacks_design = lacks_design or kind
        elif kind.in_job_output:
            names.append(name)
        else:
            return [name]
    if names:
        return names
    if lacks_design:
        importing = by_caller("import_fabric(..., out=DIR)", "railwright import --out DIR")
        cause = (
            f"is {lacks_design.what}, so give the cluster with {argument('design')}. If it has no design file, "
            f"`{importing}` writes one from LLDP, ibnetdiscover or a cabling sheet."
        )
    elif not file.start.strip():
        cause = "is empty. Did the job or the collector run?"
    elif is_binary(file.start):
        cause = NOT_TEXT
    else:
        cause = f"is nothing that diagnose reads: {listed((kind.what for kind in KINDS.values()), 'or')}."
    raise InputError(cause, place=display(file.path))


def _parts(request: DiagnosisRequest, paths_of: dict[str, list[Path]]) -> Iterator[tuple[str, Diagnosis]]:
    """A kind that refuses its files does not keep the others from answering."""
    for name, paths in paths_of.items():
        with request.reading(*paths):
            part = KINDS[name].diagnose(request, paths)
            if part.findings or not all(path in request.unread for path in paths):
                yield name, part


def _files(request: DiagnosisRequest, paths_of: dict[str, list[Path]]) -> list[FileRead]:
    kinds = defaultdict(list)
    for name, paths in paths_of.items():
        for path in paths:
            kinds[path].append(name)
    return [
        FileRead(
            file=display(path), kinds=kinds[path], error=request.unread[path].cause if path in request.unread else None
        )
        for path in dict.fromkeys([*kinds, *request.unread])
    ]


def _located(finding: DiagnosisFinding, request: DiagnosisRequest) -> DiagnosisFinding:
    places = finding.places or [Place(rank=rank) for rank in finding.ranks]
    complete = request.locator.complete
    involves = list(map(complete, finding.involves))
    return finding.model_copy(update={"places": list(dict.fromkeys(map(complete, places))), "involves": involves})


def _unread(request: DiagnosisRequest) -> Iterator[DiagnosisFinding]:
    if count := len(request.unread):
        names = listed(map(display, request.unread), most=5)
        yield DiagnosisFinding(
            rule="not-read",
            severity="warning",
            message=f"{counted(count, 'file')} could not be read, and may hold a fault: {names}.",
            fix="Give one of them alone to see the whole reason.",
            evidence=[
                Evidence.at(path, None, error.cause.partition(": ")[0]) for path, error in request.unread.items()
            ],
        )


def _about_the_design(request: DiagnosisRequest) -> Iterator[DiagnosisFinding]:
    if not request.design:
        return
    yield from map(DiagnosisFinding.of, design_warnings(request.design, request.fabric))
    if (
        unknown := [host for host in request.nodes.hosts if request.locator.server(host) is None]
        if request.nodes
        else []
    ):
        message = f"The design has no server named {listed(unknown, 'or', 3)}, which the node list names."
        fix = "Set site.names.servers to the hosts' names, so that their ranks lead to a cable."
        yield DiagnosisFinding(rule="unknown-hosts", severity="warning", message=message, fix=fix)


def _healthy_network(
    parts: dict[str, Diagnosis], findings: list[DiagnosisFinding], some_unread: bool
) -> DiagnosisFinding | None:
    """Only if some file could have shown a fault, and none points to the network."""
    faults = [finding for finding in findings if finding.is_fault]
    clean = [part.clean for part in parts.values() if part.clean]
    in_network = any(finding.layer in ("link", "setup", "fabric", "transport") for finding in faults)
    if not clean or in_network or any(finding.as_designed for finding in findings):
        return None
    if not any(part.clean and part.clears_network for part in parts.values()):
        return DiagnosisFinding(
            rule="no-fault-seen",
            severity="info",
            message=f"No fault of the network shows: {'; '.join(clean)}. That does not rule it out, as these files "
            "are not known to cover all of it.",
            fix=f"To rule it out, give {argument('design')} and the counters of every link, or a test on all servers.",
        )
    scope = "the files that were read" if some_unread else "these files"
    return DiagnosisFinding(
        rule="network-healthy",
        severity="info",
        message=f"As far as {scope} show, the network is not the cause: {'; '.join(clean)}.",
        fix="Look at what is named above." if faults else "If a job is slow, look at its placement and its software.",
    )
