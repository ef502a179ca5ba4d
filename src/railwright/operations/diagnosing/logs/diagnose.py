"""From logs to a diagnosis. Each is read as a job's output, and those of nccl-tests for their results too."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from railwright.errors import InputError
from railwright.files import display
from railwright.files.text import decode, is_binary, read_unpacked
from railwright.formats.log_lines import MAX_LOG_BYTES
from railwright.formats.nccl.job_log import JobLog, looks_like_job_log, read_job_log
from railwright.formats.nccl.json_output import looks_like_json_output, read_json_output
from railwright.formats.nccl.log import LoggedTest, looks_like_log, parse_log
from railwright.operations.diagnosing.base import DiagnosisRequest
from railwright.operations.diagnosing.findings import DiagnosisFinding, Evidence
from railwright.operations.diagnosing.inputs import EvidenceFile
from railwright.operations.diagnosing.logs.comparing import diagnose_tests
from railwright.operations.diagnosing.logs.failures import failure_findings, teach_locator, timed_out
from railwright.operations.diagnosing.logs.findings import about_the_run
from railwright.operations.diagnosing.logs.result import DiagnosedJob, LogDiagnosis
from railwright.operations.diagnosing.logs.setup import Setup, setup_findings
from railwright.operations.diagnosing.merging import combined
from railwright.wording import counted

_OPENING_LENGTH = 2**20
_CANNOT_SEE = "A job's log shows how NCCL was set up and why it failed, and not how fast the network is."


@dataclass
class _Run:
    log: JobLog
    tests: list[LoggedTest] = field(default_factory=list)


def is_log(file: EvidenceFile) -> bool:
    start = file.start
    if looks_like_json_output(start):
        return True
    if is_binary(start) or start.startswith("#!"):
        return False
    if not file.log:  # Traces and dumps in JSON name NCCL's functions. Containers' logs may be JSON lines.
        return "NCCL INFO " in start or "NCCL WARN " in start
    return looks_like_job_log(file.log) or looks_like_log(start)


def diagnose_logs(request: DiagnosisRequest, paths: Sequence[Path]) -> LogDiagnosis:
    runs = _runs(request, paths)
    for run in runs:
        teach_locator(run.log, request)
    logged = [(run.log.paths[0], test) for run in runs for test in run.tests]
    tested = diagnose_tests(logged, request)
    findings = [finding for run in runs for finding in _about_the_run(run, request)]
    jobs = [run.log for run in runs if not run.tests]
    return LogDiagnosis(
        findings=_one_for_each_cause([*findings, *tested.findings]),
        tests=tested.tests,
        jobs=list(map(_summary, jobs)),
        cannot_see=[*tested.cannot_see, _CANNOT_SEE] if jobs else tested.cannot_see,
        clean=tested.clean,
        clears_network=tested.covers_job,
    )


def _runs(request: DiagnosisRequest, paths: Sequence[Path]) -> list[_Run]:
    """Files that name at most one host each are taken to be of one job, as it writes one for each rank or host."""
    runs = []
    shared = None
    for at, path in enumerate(paths):
        request.progress("Reading logs", at / len(paths))
        with request.reading(path):
            run = _read(path)
            if run.tests or len(run.log.hosts) > 1:
                runs.append(run)
            elif shared:
                shared.log.add(run.log)
            else:
                runs.append(shared := run)
    return runs


def _read(path: Path) -> _Run:
    content = read_unpacked(path, MAX_LOG_BYTES)
    text = decode(content)  # Drivers and crashing processes print bytes that are not text.
    if looks_like_json_output(text[:_OPENING_LENGTH]):
        return _Run(JobLog([path]), [read_json_output(path)])
    has_tests = "# nThread" in text or "busbw" in text or looks_like_log(text[:_OPENING_LENGTH])
    tests = [test for test in parse_log(path, text) if test.started or test.rows] if has_tests else []
    log = read_job_log(path, text)
    if not (tests or log.debug_lines or log.complaints):
        raise InputError("has no results of nccl-tests, and no line of NCCL.", place=display(path))
    return _Run(log, tests)


def _about_the_run(run: _Run, request: DiagnosisRequest) -> Iterator[DiagnosisFinding]:
    log = run.log
    ended = [finding for test in run.tests for finding in about_the_run(test, log.paths[0], bool(log.debug_lines))]
    stopped = [finding for finding in ended if finding.rule == "test-failed"]
    yield from (finding for finding in ended if finding.rule != "test-failed")
    had_run = any(test.rows for test in run.tests)
    finished = bool(run.tests) and all(test.finished for test in run.tests)
    found = failure_findings(log, request, stopped, had_run, finished)
    if not had_run:  # Otherwise each test has its own setup.
        hosts = {*log.hosts, *(rank.host for test in run.tests for rank in test.ranks.values())}
        named = len(request.nodes.hosts) if request.nodes else 0
        setup = Setup(log.debug, max(len(hosts), named), request.fabric if request.design else None)
        found += setup_findings(setup, None, measured=False)
    yield from found
    if not run.tests and all(finding.severity == "info" for finding in found) and not timed_out(log):
        yield _no_fault(log)


def _no_fault(log: JobLog) -> DiagnosisFinding:
    fix = "If the job is slow, give its step times and the ports' counters. If it hangs, give its flight recorder."
    if not log.debug_lines:
        fix = f"With NCCL_DEBUG=INFO it would also show how NCCL is set up. {fix}"
    return DiagnosisFinding(
        rule="no-fault-in-log",
        severity="info",
        message="The job's log shows no failure of NCCL, and no setting that is known to slow it.",
        fix=fix,
        evidence=[Evidence.at(log.paths[0], None, counted(log.debug_lines, "debug line"))],
    )


def _one_for_each_cause(findings: Iterable[DiagnosisFinding]) -> list[DiagnosisFinding]:
    """A setting is one cause in however many runs it shows. Other findings are, if they say the same."""
    alike: dict[tuple[object, ...], list[DiagnosisFinding]] = {}
    for finding in findings:
        key = (finding.rule,) if finding.layer == "setup" else (finding.rule, finding.message, finding.workload)
        alike.setdefault(key, []).append(finding)
    return list(map(combined, alike.values()))


def _summary(log: JobLog) -> DiagnosedJob:
    return DiagnosedJob(
        files=list(map(display, log.paths)),
        hosts=list(log.hosts),
        ranks=log.ranks,
        networks=sorted({network for network, _ in log.debug.networks}),
        variables=log.debug.variables,
    )
