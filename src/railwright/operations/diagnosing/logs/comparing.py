"""Compares each logged test with what the design should reach, and with the other tests."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from railwright.arrays import Floats
from railwright.caller import argument
from railwright.errors import CutOffError, InputError
from railwright.files import display
from railwright.formats.nccl.log import LoggedTest
from railwright.operations.diagnosing.base import DiagnosisRequest
from railwright.operations.diagnosing.findings import DiagnosisFinding, Evidence, Place
from railwright.operations.diagnosing.logs.findings import about_the_curve, about_the_result, below_rdma, ran_alone
from railwright.operations.diagnosing.logs.peers import Peer, slow_hosts
from railwright.operations.diagnosing.logs.ranking import LARGEST_TOLERANCE, HealthyTest, rank_suspects
from railwright.operations.diagnosing.logs.result import DiagnosedTest, Point
from railwright.operations.diagnosing.logs.setup import Setup, setup_findings
from railwright.operations.diagnosing.logs.suspects import SuspectContext
from railwright.operations.diagnosing.merging import explaining
from railwright.results.records import Finding
from railwright.run.nccl_tests.measured import OPS, Measured
from railwright.run.nccl_tests.rank_mapping import RankMapping
from railwright.run.nccl_tests.simulator import BenchmarkSimulator, busbw_GBps
from railwright.run.nccl_tests.staging import Stager
from railwright.wording import counted, inflected

CANNOT_SEE = [
    "Expected figures come from the flow engine, which sees no queues, pauses or lost packets, and from a model of "
    "NCCL whose errors are in docs/validation.md. They are least sure for small messages.",
    "Suspects are tried one at a time. One that fits is a lead, and not a proof.",
]


class Tested(NamedTuple):
    tests: list[DiagnosedTest]
    findings: list[DiagnosisFinding]
    cannot_see: list[str]
    clean: str | None
    covers_job: bool


@dataclass(frozen=True)
class _Test:
    name: str
    path: Path
    logged: LoggedTest
    measured: Measured
    setup: Setup


@dataclass(frozen=True)
class _Compared(_Test):
    mapping: RankMapping
    context: SuspectContext
    expected_s: Floats

    @property
    def efficiency(self) -> float:
        return self.measured.efficiency(self.expected_s)


def diagnose_tests(logged: Sequence[tuple[Path, LoggedTest]], request: DiagnosisRequest) -> Tested:
    findings = [ran_alone(test, path) for path, test in logged if test.copies > 1]
    tests = list(_named([(path, test) for path, test in logged if test.rows and test.copies == 1], request))
    if tests and request.design:
        stager = Stager(BenchmarkSimulator(request.design, request.fabric))
        for at, test in enumerate(tests):
            request.progress(test.name, at / len(tests))
            result = _compare(test, stager)
            if isinstance(result, Finding):
                findings.append(DiagnosisFinding.of(result, workload=test.name))
            else:
                tests[at] = result
    elif tests:
        message = "Without a design there is no expected bandwidth, so a test can be slow and raise no finding."
        fix = f"Give the cluster with {argument('design')}."
        findings.append(DiagnosisFinding(rule="not-compared", severity="info", message=message, fix=fix))
    compared = [test for test in tests if isinstance(test, _Compared)]
    diagnosed = [
        _diagnose_test(test, compared, request) if isinstance(test, _Compared) else _as_logged(test) for test in tests
    ]
    own = [list(_findings(test, result, request)) for test, result in zip(tests, diagnosed, strict=True)]
    peers = [_peer(test, result) for test, result in zip(tests, diagnosed, strict=True)]
    for finding, explained in slow_hosts(peers, request.thresholds):
        # A cause that a test's own log shows is better than one that is inferred.
        if not all(any(each.layer == "setup" and each.severity != "info" for each in own[at]) for at in explained):
            slow = [each for at in explained for each in own[at] if each.rule == "slow-collective"]
            findings.append(explaining(finding, slow))
            for at in explained:
                own[at] = [each for each in own[at] if each.rule != "slow-collective"]
    findings += [finding for each in own for finding in each]
    findings += [DiagnosisFinding.of(finding) for test in compared for finding in test.mapping.findings]
    cannot_see = list(CANNOT_SEE) if compared else []
    if compared and request.design and request.design.failures:
        cannot_see.append("Of the design's failures, only those that last throughout are simulated.")
    across = _across_the_network(compared) if len(compared) == len(logged) else []
    return Tested(diagnosed, findings, cannot_see, _clean(across, request), _covers_job(across, request))


def _named(logged: Sequence[tuple[Path, LoggedTest]], request: DiagnosisRequest) -> Iterator[_Test]:
    uses: Counter[str] = Counter()
    several_files = len({path for path, _ in logged}) > 1
    for path, test in logged:
        measured = Measured.of(test, path.name)
        name: str = OPS.get(measured.program, measured.program)
        if several_files:
            name += f" of {path.name}"
        uses[name] += 1
        if uses[name] > 1:
            name += f" ({uses[name]})"
        gpu = next((rank.gpu for rank in test.ranks.values()), "")
        setup = Setup(test.debug, len(test.hosts), request.fabric if request.design else None, gpu)
        yield _Test(name, path, test, measured, setup)


def _compare(test: _Test, stager: Stager) -> _Compared | Finding:
    try:
        staged = stager.stage(test.logged, test.measured)
        if isinstance(staged, Finding):
            return staged
        benchmark, mapping, simulator = staged
        expected_s = simulator.time_s(benchmark)
    except InputError as error:
        fix = "Give the design of the cluster that was tested."
        rule = "not-compared" if isinstance(error, CutOffError) else "design-mismatch"
        return Finding(rule=rule, severity="warning", message=f"It cannot run on the design: {error}", fix=fix)
    servers = len(np.unique(benchmark.groups // simulator.fabric.servers.server.gpus))
    setup = replace(test.setup, hosts=servers)
    context = SuspectContext(simulator, benchmark, mapping.by_name, setup)
    return _Compared(test.name, test.path, test.logged, test.measured, setup, mapping, context, expected_s)


def _findings(test: _Test, result: DiagnosedTest, request: DiagnosisRequest) -> Iterator[DiagnosisFinding]:
    if isinstance(test, _Compared):
        one_channel = _fits_one_channel(test, request)
        found = list(about_the_result(result, request.thresholds, one_channel, bool(test.logged.debug.networks)))
        if unlucky := _unlucky_hash(test, result, request):
            found = [unlucky]
    else:
        found = list(below_rdma(result, test.setup.gpu))
    slow = next((finding for finding in found if finding.rule == "slow-collective"), None)
    found += about_the_curve(result, test.measured, is_slow=slow is not None)
    hosts = [Place(host=host) for host in test.logged.hosts]
    for at, finding in enumerate(found):
        shown = {"evidence": [_evidence(result)], "involves": hosts, "is_slowness": finding is slow}
        more = {} if finding.layer == "note" else shown
        found[at] = finding.model_copy(update={"workload": test.name, **more})
    causes = list(setup_findings(test.setup, slow.severity if slow else None, measured=isinstance(test, _Compared)))
    if slow and causes:
        fit = next((each for each in result.suspects if each.name == causes[0].rule), None)
        if fit and fit.efficiency < 1 - LARGEST_TOLERANCE:
            rest = f" That alone would give {fit.busbw_GBps[-1]:,.4g} GB/s, so something else is slow too."
            causes[0] = causes[0].model_copy(update={"message": causes[0].message + rest})
        symptom = found[0].model_copy(update={"message": slow.message.partition(". ")[0] + "."})
        causes[0] = explaining(causes[0], [symptom])
        suspects = {each.name for each in result.suspects}
        found = [finding for finding in found[1:] if finding.rule not in suspects]
    yield from (*causes, *found)


def _unlucky_hash(test: _Compared, result: DiagnosedTest, request: DiagnosisRequest) -> DiagnosisFinding | None:
    """The expected figure is that of one hash. A result that another hash of the same design gives is no alarm."""
    thresholds = request.thresholds
    collisions = next((each for each in result.suspects if each.name == "ecmp-collisions"), None)
    is_hashed = test.context.simulator.fabric.backend.balancer.kind == "ecmp"
    if not (collisions and is_hashed and test.mapping.by_name) or thresholds.given:
        return None
    is_shown = any(each.verdict == "shown by the log" for each in result.suspects)
    if is_shown or thresholds.severity(test.efficiency) != "warning" or thresholds.severity(collisions.efficiency):
        return None
    return DiagnosisFinding(
        rule="ecmp-collisions",
        severity="info",
        layer="fabric",
        as_designed=True,
        message=f"Bus bandwidth is {result.busbw_GBps:,.4g} GB/s at the largest sizes, {test.efficiency:.0%} of what "
        "was expected. The design's own ECMP gives as little when its hash is unlucky.",
        fix="Run it a few more times. If it is as slow each time, it is not the hash.",
        confirm=collisions.confirm,
    )


def _evidence(result: DiagnosedTest) -> Evidence:
    return Evidence(file=result.file, line=result.line, text=f"{result.op} reaches {result.busbw_GBps:,.4g} GB/s")


def _peer(test: _Test, result: DiagnosedTest) -> Peer:
    variables = {name: value for name, value in test.logged.debug.variables.items() if "DEBUG" not in name}
    size = result.points[-1].size_bytes
    shape = (result.op, result.ranks, result.groups, result.servers, size, test.setup.gpu, result.efficiency is None)
    hosts = frozenset(test.logged.hosts if len(test.logged.ranks) == (result.ranks or 0) * result.groups else ())
    return Peer((*shape, *sorted(variables.items())), hosts, result.efficiency or result.busbw_GBps, _evidence(result))


def _across_the_network(compared: list[_Compared]) -> list[_Compared]:
    """Only large messages between scale-up domains load the network."""
    return [
        test
        for test in compared
        if test.measured.is_bandwidth_bound
        and np.ptp(test.context.simulator.fabric.servers.domain(test.mapping.groups), axis=1).any()
    ]


def _covers_job(tests: list[_Compared], request: DiagnosisRequest) -> bool:
    """Whether they used every NIC of the node list's servers, or else of the design's."""
    if not tests:
        return False
    servers = request.fabric.servers
    ranks = np.arange(servers.gpus)
    if request.nodes:
        numbers = [request.locator.server(host) for host in request.nodes.hosts]
        if None in numbers:
            return False
        ranks = ranks[np.isin(ranks // servers.server.gpus, np.array(numbers))]
    tested = np.concatenate([test.mapping.groups.ravel() for test in tests])
    return bool(np.isin(servers.nic(ranks), servers.nic(tested)).all())


def _clean(tests: list[_Compared], request: DiagnosisRequest) -> str | None:
    across = [test.efficiency for test in tests]
    if not across or request.thresholds.severity(min(across)):
        return None
    reach = inflected(len(across), "reaches", "reach")
    return f"{counted(len(across), 'test')} across it {reach} {min(across):.0%} of the expected bandwidth or more"


def _as_logged(test: _Test) -> DiagnosedTest:
    measured, logged = test.measured, test.logged
    # The printed bus bandwidth has two decimals, so the largest row gives its factor best.
    row = max(logged.rows, key=lambda row: row.size_bytes)
    factor = row.timings[0].busbw_GBps * row.timings[0].time_s / row.size_bytes
    reached = measured.sizes / measured.time_s * factor
    groups = len({rank.group for rank in logged.ranks.values()}) or 1
    least, most = measured.rank_range
    listed = len(logged.ranks) // groups
    complete = least <= listed <= most
    return DiagnosedTest(
        name=test.name,
        file=display(test.path),
        line=logged.line,
        op=OPS.get(measured.program, measured.program),
        ranks=listed if complete else least if least == most else None,
        groups=groups,
        servers=len(logged.hosts) if complete else None,
        busbw_GBps=float(np.median(reached[measured.largest])),
        points=[
            Point(size_bytes=size, time_s=time_s, busbw_GBps=busbw)
            for size, time_s, busbw in zip(measured.sizes.tolist(), measured.time_s, reached, strict=True)
        ],
        suspects=[],
    )


def _fits_one_channel(test: _Compared, request: DiagnosisRequest) -> bool:
    """How many channels a send gets depends on NCCL's version, unless the variable is set."""
    benchmark = test.context.benchmark
    variable = "NCCL_NCHANNELS_PER_NET_PEER"
    if benchmark.op != "send_recv" or variable in benchmark.variables:
        return False
    narrow_s = test.context.simulator.time_s(replace(benchmark, variables={**benchmark.variables, variable: "1"}))
    return not request.thresholds.severity(test.measured.efficiency(narrow_s))


def _diagnose_test(test: _Compared, every: list[_Compared], request: DiagnosisRequest) -> DiagnosedTest:
    benchmark = test.context.benchmark
    measured = test.measured
    suspects = []
    if request.thresholds.severity(test.efficiency):
        # Only other collectives count: if the same one ran both fast and slow, something changed in between.
        healthy = [
            HealthyTest(other.name, other.context.benchmark, other.measured)
            for other in every
            if other.path == test.path
            and other.logged.ranks == test.logged.ranks
            and np.array_equal(other.mapping.groups, benchmark.groups)
            and other.context.benchmark.variables == benchmark.variables
            and other.context.benchmark.op != benchmark.op
            and not request.thresholds.severity(other.efficiency)
        ]
        progress = partial(request.progress, f"{test.name}, suspects")
        suspects = rank_suspects(test.context, measured, test.expected_s, healthy, progress)
    reached = busbw_GBps(benchmark, measured.time_s)
    expected = busbw_GBps(benchmark, test.expected_s)
    columns = zip(measured.sizes.tolist(), measured.time_s, reached, test.expected_s, expected, strict=True)
    at_largest = float(np.median(reached[measured.largest]))
    return DiagnosedTest(
        name=test.name,
        file=display(test.path),
        line=test.logged.line,
        op=benchmark.op,
        ranks=benchmark.groups.shape[1],
        groups=len(benchmark.groups),
        servers=len(np.unique(benchmark.groups // test.context.simulator.fabric.servers.server.gpus)),
        efficiency=test.efficiency,
        busbw_GBps=at_largest,
        expected_busbw_GBps=at_largest / test.efficiency,
        points=[Point(**dict(zip(Point.model_fields, values, strict=True))) for values in columns],
        suspects=suspects,
    )
