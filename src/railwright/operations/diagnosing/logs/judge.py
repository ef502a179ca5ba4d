"""Holds each test in some logs against the design."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from railwright.arrays import Floats
from railwright.devices.names import server_names
from railwright.errors import InputError
from railwright.files import display
from railwright.formats.nccl.json_output import looks_like_json_output, read_json_output
from railwright.formats.nccl.log import LoggedTest, read_log
from railwright.operations.diagnosing.base import Case, start_of
from railwright.operations.diagnosing.logs.bench import Bench, Trial, busbw_GBps
from railwright.operations.diagnosing.logs.findings import about_the_result, about_the_run, not_judged, why_it_failed
from railwright.operations.diagnosing.logs.measured import OPS, Measured
from railwright.operations.diagnosing.logs.ranking import Healthy, rank_suspects
from railwright.operations.diagnosing.logs.result import JudgedTest, LogDiagnosis, Point
from railwright.operations.diagnosing.logs.seating import Seating, host_key, seat
from railwright.operations.diagnosing.logs.suspects import Scene
from railwright.results.records import Finding

CANNOT_SEE = [
    "Expected figures come from the flow engine, which sees no queues, pauses or lost packets, and from a model of "
    "NCCL whose errors are in docs/validation.md. They are least sure for small messages.",
    "Suspects are tried one at a time. One that fits is a lead, and not a proof.",
]


@dataclass(frozen=True)
class _Compared:
    name: str
    path: Path
    logged: LoggedTest
    measured: Measured
    seating: Seating
    scene: Scene
    expected_s: Floats

    @property
    def efficiency(self) -> float:
        return self.measured.against(self.expected_s)


def diagnose_logs(case: Case) -> LogDiagnosis:
    logged = [(path, test) for path in case.paths for test in _read(path)]
    if not any(test.rows for _, test in logged):
        path, why = next(((path, why_it_failed(test)) for path, test in logged), (case.paths[0], None))
        cause = f"the test failed before its first result: {why}" if why else "there are no rows of results."
        raise InputError(f"{cause} Run it again with NCCL_DEBUG=INFO.", place=display(path))

    bench, uses = Bench(case.design), Counter[str]()
    numbers = {host_key(name): at for at, name in enumerate(server_names(case.design.site, bench.fabric))}
    compared, findings = [], list[Finding]()
    for at, (path, test) in enumerate(logged):
        measured = Measured.of(test, path.name) if test.rows else None
        program = measured.program if measured else test.program or "test"
        name = OPS.get(program, program) + f" of {path.name}" * (len(case.paths) > 1)
        uses[name] += 1
        name += f" ({uses[name]})" * (uses[name] > 1)
        case.watch(name, at / len(logged))
        findings += _about(name, about_the_run(test))
        try:
            result = measured and _compare(name, path, test, measured, bench, numbers)
        except InputError as error:
            raise InputError(str(error), place=f"{display(path)}:{test.line}") from None
        if isinstance(result, Finding):
            findings.append(result.model_copy(update={"workload": name}))
        elif result:
            compared.append(result)

    tests = [_judged(each, compared, case) for each in compared]
    for each, judged in zip(compared, tests, strict=True):
        excused = _as_one_channel(each, case)
        findings += _about(each.name, about_the_result(judged, each.measured, case.thresholds, excused))
    findings += {finding.message: finding for each in compared for finding in each.seating.findings}.values()
    timed = ["Of the design's failures, only those that last throughout are simulated."] * bool(case.design.failures)
    return LogDiagnosis(findings=findings, tests=tests, cannot_see=CANNOT_SEE + timed)


def _read(path: Path) -> list[LoggedTest]:
    return [read_json_output(path)] if looks_like_json_output(start_of(path)) else read_log(path)


def _about(name: str, findings: Iterator[Finding]) -> list[Finding]:
    return [finding.model_copy(update={"workload": name}) for finding in findings]


def _compare(
    name: str, path: Path, test: LoggedTest, measured: Measured, bench: Bench, numbers: dict[str, int]
) -> _Compared | Finding:
    if measured.program not in OPS:
        return not_judged(f"There is no model of {measured.program}_perf.", "Run all_reduce_perf or alltoall_perf.")
    if test.cpu_time:
        return not_judged("The log gives the CPU's time, not the collective's.", "Run it without -C 1.")
    servers = bench.fabric.servers
    seating = seat(test, measured.rank_range, servers, numbers)
    if seating.groups.shape[1] < 2:
        return not_judged("It ran on one GPU, so nothing was sent.", "Build nccl-tests with MPI=1, or run with -g 8.")
    if (last := int(seating.groups.max())) >= servers.gpus:
        bench = Bench(bench.design.changed({"cluster.gpus": (last // servers.domain_size + 1) * servers.domain_size}))
    trial = Trial(OPS[measured.program], seating.groups, measured.sizes, test.debug.variables)
    scene = Scene(bench, trial, seating.by_name, test.debug)
    return _Compared(name, path, test, measured, seating, scene, bench.time_s(trial))


def _as_one_channel(test: _Compared, case: Case) -> bool:
    """How many channels a send gets depends on NCCL's version, unless the variable is set."""
    trial, variable = test.scene.trial, "NCCL_NCHANNELS_PER_NET_PEER"
    if trial.op != "send_recv" or variable in trial.variables:
        return False
    narrow_s = test.scene.bench.time_s(replace(trial, variables={**trial.variables, variable: "1"}))
    return not case.thresholds.severity(test.measured.against(narrow_s))


def _judged(test: _Compared, every: list[_Compared], case: Case) -> JudgedTest:
    trial, measured, suspects = test.scene.trial, test.measured, []
    if case.thresholds.severity(test.efficiency):
        healthy = [
            Healthy(other.name, other.scene.trial, other.measured)
            for other in every
            if other.path == test.path
            and other.logged.ranks == test.logged.ranks
            and np.array_equal(other.seating.groups, trial.groups)
            and other.scene.trial.variables == trial.variables
            and other.scene.trial.op != trial.op  # The same test, once fast and once slow, had something changed.
            and not case.thresholds.severity(other.efficiency)
        ]
        progress = partial(case.watch, f"{test.name}, suspects")
        suspects = rank_suspects(test.scene, measured, test.expected_s, healthy, progress)
    reached, expected = busbw_GBps(trial, measured.time_s), busbw_GBps(trial, test.expected_s)
    columns = zip(measured.sizes.tolist(), measured.time_s, reached, test.expected_s, expected, strict=True)
    at_largest = float(np.median(reached[measured.largest]))
    return JudgedTest(
        name=test.name,
        file=display(test.path),
        line=test.logged.line,
        op=trial.op,
        ranks=trial.groups.shape[1],
        groups=len(trial.groups),
        servers=len(np.unique(trial.groups // test.scene.bench.fabric.servers.server.gpus)),
        efficiency=test.efficiency,
        busbw_GBps=at_largest,
        expected_busbw_GBps=at_largest / test.efficiency,
        points=[Point(**dict(zip(Point.model_fields, values, strict=True))) for values in columns],
        suspects=suspects,
    )
