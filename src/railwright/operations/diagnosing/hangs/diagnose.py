"""A hang, from the flight recorder's dumps, the watchdog's lines and the status of RAS."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median_high

from railwright.cancellation import checkpoint
from railwright.errors import InputError
from railwright.files import display
from railwright.formats.nccl.ras import RasStatus, looks_like_ras, read_ras
from railwright.formats.pytorch import watchdog
from railwright.formats.pytorch.flight_recorder import looks_like_dump, ranks_of_siblings, read_dump
from railwright.formats.pytorch.rank_state import Counts, Group, RankState
from railwright.operations.diagnosing.base import DiagnosisRequest
from railwright.operations.diagnosing.findings import DiagnosisFinding, numbered
from railwright.operations.diagnosing.hangs.ras import RasAnalysis
from railwright.operations.diagnosing.hangs.result import HangDiagnosis, StalledOperation
from railwright.operations.diagnosing.hangs.stalls import group_name, stall_findings
from railwright.operations.diagnosing.hangs.waiting import WaitGraph
from railwright.operations.diagnosing.inputs import EvidenceFile
from railwright.wording import counted

_DEFAULT_TIMEOUT_S = 600
_PROGRAM_FAULTS = ("collective-mismatch", "collective-deadlock")


def recognises(file: EvidenceFile) -> bool:
    if looks_like_dump(file.head, file.start) or looks_like_ras(file.start):
        return True
    return bool(watchdog.MARKS.search(file.log))


def diagnose_hang(request: DiagnosisRequest, paths: Sequence[Path]) -> HangDiagnosis:
    dumps, logs, statuses, notes = _read(request, paths)
    states = dumps or logs.states
    size, size_known = _world_size(request, dumps, logs)
    if size_known:
        request.locator.world_size = request.locator.world_size or size
    groups, members_known = _groups(states, logs, size, size_known)
    graph = WaitGraph(states, groups)
    timed_out = bool(logs.states) or any(each.timed_out for state in states.values() for each in state.pending)

    findings: list[DiagnosisFinding] = []
    stalls: list[StalledOperation] = []
    if not timed_out and graph.out_of_date:
        message = "The job moved on between one rank's dump and another's, so it was not hung then."
        findings.append(_no_hang(message))
    elif not timed_out and (moving := [rank for rank, state in states.items() if state.is_moving]):
        # A fault of the program stops the job sooner or later.
        findings += [each for each in stall_findings(graph, members_known) if each.rule == "collective-mismatch"]
        message = f"{numbered('Rank', moving)} had just finished an operation, so the job was not hung then."
        findings = findings or [_no_hang(message)]
    elif states:
        findings += stall_findings(graph, members_known, size if size_known and not dumps else 0)
        stalls += _stalls(graph)
        if not findings and dumps and logs.states:  # The dumps are of another moment.
            findings += stall_findings(WaitGraph(logs.states, _groups(logs.states, logs, size, size_known)[0]), False)
        if not findings:
            findings.append(_no_hang(f"Nothing is stuck in the dumps of {counted(len(states), 'rank')}."))
    if statuses:
        ras = RasAnalysis(statuses, is_hung=any(each.severity == "error" for each in findings))
        # Dumps see every group and every send, so they know better who only waits.
        from_ras = [each for each in ras.findings() if not (dumps and stalls and each.rule == "never-joined")]
        findings = _joined(
            findings, from_ras or [_no_hang("RAS reports no silent rank, no error and none left behind.")]
        )
        stalls += ras.stalls()

    if dumps and (missing := sorted(set(range(size)) - set(graph.states))):
        notes.append(f"There is no current dump of {numbered('rank', missing)}.")
    if dumps and not timed_out and any(each.severity == "error" for each in findings):
        notes.append("No file shows a time-out. If the job may have been running, confirm with its log or with RAS.")
    if logs.states and not dumps:
        notes.append("The first rank to time out ends the job, so a rank may log nothing although it only waited.")
    if statuses:
        notes.append(
            "RAS counts the collectives that were launched, not those that finished, and no sends or receives."
        )
    is_program = findings and all(each.rule in _PROGRAM_FAULTS for each in findings)
    return HangDiagnosis(
        findings=findings,
        cannot_see=notes,
        clean="the ranks call collectives that do not match" if is_program else None,
        clears_network=True,
        dumps=len(dumps),
        logged_ranks=len(logs.states),
        ras_reports=len(statuses),
        stalls=stalls,
    )


def _read(
    request: DiagnosisRequest, paths: Sequence[Path]
) -> tuple[dict[int, RankState], watchdog.WatchdogLogs, list[RasStatus], list[str]]:
    dumps: dict[int, RankState] = {}
    logs = watchdog.WatchdogLogs()
    statuses: list[RasStatus] = []
    repeated = set()
    for at, path in enumerate(paths):
        checkpoint()
        request.progress("Reading the ranks' states", at / len(paths))
        file = EvidenceFile(path, in_folder=False)
        with request.reading(path):
            if looks_like_dump(file.head, file.start):
                state = read_dump(path)
                if other := dumps.get(state.rank):
                    repeated.add(state.rank)
                    state = max(state, other, key=lambda each: each.latest_s or 0)
                dumps[state.rank] = state
                continue
            if watchdog.MARKS.search(file.log):
                logs.read(path, file.log)
                if not logs.states:
                    raise InputError("has a watchdog's time-out, but no rank and number in it.", place=display(path))
            if looks_like_ras(file.start):
                if not (found := read_ras(path)):
                    raise InputError("is a report of RAS without any communicator.", place=display(path))
                statuses += found
    notes = [f"Of the several dumps of {numbered('rank', repeated)}, the latest was used."] if repeated else []
    return _of_the_last_run(dumps), logs, sorted(statuses, key=lambda each: each.time or ""), notes


def _world_size(
    request: DiagnosisRequest, dumps: Mapping[int, RankState], logs: watchdog.WatchdogLogs
) -> tuple[int, bool]:
    """At least so many ranks, and whether a file says that there are no more."""
    listed = {id(group.ranks): group for state in dumps.values() for group in state.groups.values() if group.ranks}
    damaged = ranks_of_siblings(request.unread, [state.path for state in dumps.values()])
    highest = max([logs.highest_rank, *dumps, *damaged, *(max(group.ranks) for group in listed.values())])
    stated = logs.world_size or request.locator.world_size or 0
    has_default = any(group.description == "default_pg" for group in listed.values())
    return max(highest + 1, stated), has_default or stated > highest


def _groups(
    states: Mapping[int, RankState], logs: watchdog.WatchdogLogs, size: int, size_known: bool
) -> tuple[dict[str, Group], bool]:
    """Each group with its ranks, and whether those of the groups with unfinished work are known to be all.

    Logs, Gloo and the first dumps list no ranks. A group is then the whole job, or the ranks that mention it and
    those that left no dump.
    """
    groups: dict[str, Group] = {}
    mentions: dict[str, set[int]] = defaultdict(set)
    for rank, state in states.items():
        for name, group in state.groups.items():
            mentions[name].add(rank)
            if name not in groups or (group.ranks and not groups[name].ranks):
                groups[name] = group
        for operation in state.pending:
            mentions[operation.group].add(rank)
            groups.setdefault(operation.group, Group())
            if not operation.is_p2p:
                state.counts.setdefault(operation.group, Counts(operation.seq, operation.seq - 1))
    from_logs = states is logs.states
    unseen = set() if from_logs else set(range(size)) - set(states)
    guessed = set()
    for name, group in groups.items():
        if not group.ranks:
            ranks = mentions[name] | unseen
            # A group of a job's first ranks numbers them as the job does, but it holds no more than half of them.
            spans_job = from_logs and logs.numbers_ranks_as_the_job(name) and max(ranks) >= size / 2
            is_world = group.description == "default_pg" or spans_job
            groups[name] = group._replace(ranks=range(size) if is_world else sorted(ranks))
            if not size_known or (from_logs and not is_world):
                guessed.add(name)
    return groups, not any(each.group in guessed for state in states.values() for each in state.pending)


def _of_the_last_run(dumps: dict[int, RankState]) -> dict[int, RankState]:
    """A rank that crashed leaves its dump of an earlier run in place. In one hang, all ranks stop within a time-out."""
    usual_s = median_high([each.latest_s for each in dumps.values() if each.latest_s] or [0])
    return {
        rank: state
        for rank, state in dumps.items()
        if usual_s - (state.latest_s or usual_s) < max(state.timeout_s or 0, _DEFAULT_TIMEOUT_S)
    }


def _no_hang(message: str) -> DiagnosisFinding:
    fix = "If the job is slow, give its step log or its profiler's traces."
    return DiagnosisFinding(rule="no-hang", severity="info", message=message, fix=fix)


def _joined(findings: list[DiagnosisFinding], from_ras: list[DiagnosisFinding]) -> list[DiagnosisFinding]:
    """RAS adds its evidence to a finding about the same ranks. It also tells a rank whose file was only lost."""
    joined = list(findings)
    for finding in from_ras:
        same = next((at for at, each in enumerate(findings) if each.ranks and each.ranks == finding.ranks), None)
        blamed = set(finding.ranks) if finding.severity == "error" else set()
        wider = (at for at, each in enumerate(findings) if each.rule == "silent-rank" and blamed < set(each.ranks))
        if same is None and blamed and (at := next(wider, None)) is not None and joined[at] is findings[at]:
            joined[at] = finding.model_copy(update={"evidence": [*finding.evidence, *findings[at].evidence]})
        elif same is None:
            joined.append(finding)
        else:
            evidence = [*joined[same].evidence, *finding.evidence]
            joined[same] = joined[same].model_copy(update={"evidence": evidence, "places": finding.places})
    alarms = [each for each in joined if each.severity != "info"]
    return alarms or joined


def _stalls(graph: WaitGraph) -> Iterator[StalledOperation]:
    """Those nearest to the cause first."""
    for stall in sorted(graph.stalls, key=lambda each: graph.waiting.issuperset([*each.absent, *each.unknown])):
        operation = stall.operation
        yield StalledOperation(
            group=group_name(graph, stall.group),
            operation=operation.name,
            seq=operation.seq,
            waiting=sorted(stall.operations),
            never_joined=stall.absent,
            unknown=stall.unknown,
        )
