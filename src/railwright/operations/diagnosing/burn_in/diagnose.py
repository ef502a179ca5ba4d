"""Compares each log of a burn-in with what its test should reach."""

import re
from collections.abc import Hashable, Sequence
from pathlib import Path

import numpy as np

from railwright.arrays import Floats
from railwright.errors import CutOffError, InputError
from railwright.fabric.balancers import Ecmp
from railwright.files import display
from railwright.formats.nccl.log import LoggedTest, read_log
from railwright.operations.diagnosing.base import DiagnosisRequest, Thresholds
from railwright.operations.diagnosing.burn_in.findings import NAMED, clean_network, culprit_of, findings_of
from railwright.operations.diagnosing.burn_in.parts import blame
from railwright.operations.diagnosing.burn_in.plan import STAGES, BurnIn, PlannedTest
from railwright.operations.diagnosing.burn_in.result import BurnInDiagnosis, CheckedTest
from railwright.operations.diagnosing.findings import DiagnosisFinding
from railwright.operations.diagnosing.inputs import EvidenceFile
from railwright.operations.diagnosing.logs.findings import about_the_run
from railwright.run.nccl_tests.measured import Measured
from railwright.run.nccl_tests.rank_mapping import host_key
from railwright.run.nccl_tests.simulator import Benchmark, BenchmarkSimulator, busbw_GBps
from railwright.wording import listed

HASHES_TRIED = 8
_LOG_NAME = re.compile(rf"({'|'.join(STAGES)})-\d+-.*\.log")
_SLURM_FILE = re.compile(r"slurm-\d+\.(?:out|hosts)")
CANNOT_SEE = [
    "Traffic between leaves is spread over all the switches above them, so a test cannot single out one of those, and "
    "adaptive routing may hide the loss of a few uplinks. Port counters can.",
    "Each test takes seconds. A fault that comes with heat or time needs the jobs to be run again and again.",
]


def is_of_burn_in(file: EvidenceFile) -> bool:
    """Its logs, and the scripts and Slurm's files beside them. A log that is named alone is one of nccl-tests."""
    path = file.path
    if not file.in_folder:
        return False
    if _SLURM_FILE.fullmatch(path.name):
        return _has_scripts(path.parent.parent)
    return bool(_LOG_NAME.fullmatch(path.name) or (path.suffix in (".sh", ".sbatch") and _has_scripts(path.parent)))


def _has_scripts(folder: Path) -> bool:
    return any((folder / f"{stage}.sbatch").exists() for stage in STAGES)


def diagnose_burn_in(request: DiagnosisRequest, paths: Sequence[Path]) -> BurnInDiagnosis:
    assert request.design
    logs = _logs_in(paths)
    folders = list(dict.fromkeys(path.parent for path in logs.values()))
    simulator = BenchmarkSimulator(request.design, request.fabric)
    burn_in = BurnIn(request.design.site, simulator.fabric)
    unknown = sorted(logs.keys() - {test.name for test in burn_in.tests})
    fix = "Give the design that the jobs were exported from, with the same names."
    if len(unknown) == len(logs):
        raise InputError(f"this design's burn-in has no test {unknown[0]}. {fix}", place=display(folders[0]))

    checker = _Checker(simulator, burn_in, request.thresholds)
    checked = []
    for at, test in enumerate(burn_in.tests):
        request.progress("Reading logs", at / len(burn_in.tests))
        checked.append(checker.check(test, logs.get(test.name)))
    ran = {at: test.efficiency or 0.0 for at, test in enumerate(checked) if test.status in ("ok", "slow", "failed")}
    if not any(ran.values()):  # What fails every test is no part of the cluster.
        ran = {}
    blamed, unexplained = blame(burn_in.tests, burn_in.wiring, ran, max(request.thresholds.warning, 1e-9))
    culprits = [culprit_of(each, burn_in, checked) for each in blamed]
    findings = list(findings_of(culprits, [checked[at] for at in unexplained], checked, request.thresholds, logs))
    if unknown:
        message = f"Logs of tests that this design's burn-in lacks were not read: {listed(unknown, most=NAMED)}."
        findings.append(DiagnosisFinding(rule="design-mismatch", severity="warning", message=message, fix=fix))
    folder = ", ".join(map(display, folders))
    return BurnInDiagnosis(
        findings=findings,
        cannot_see=CANNOT_SEE,
        clean=clean_network(culprits, checked),
        clears_network=not any(test.status in ("missing", "misplaced") for test in checked),
        folder=folder,
        culprits=culprits,
        tests=checked,
    )


def _logs_in(paths: Sequence[Path]) -> dict[str, Path]:
    """A later folder's log replaces an earlier one's, as for tests that were run again."""
    logs = {path.stem: path for path in paths if _LOG_NAME.fullmatch(path.name)}
    if not logs:
        cause = "holds no logs of a burn-in, whose names are like rail-1-….log. Did its jobs run?"
        raise InputError(cause, place=display(paths[0].parent))
    return logs


class _Checker:
    def __init__(self, simulator: BenchmarkSimulator, burn_in: BurnIn, thresholds: Thresholds) -> None:
        self._simulator = simulator
        self._burn_in = burn_in
        self._thresholds = thresholds
        self._known: dict[Hashable, Floats] = {}
        faulty = [
            cable for fault in simulator.fabric.faults.cables if fault.network == "backend" for cable in fault.cables
        ]
        self._faulty = set(simulator.fabric.backend.graph.cable_ends[faulty, 0].tolist())

    def check(self, test: PlannedTest, path: Path | None) -> CheckedTest:
        missing = CheckedTest(name=test.name, stage=test.stage, status="missing")
        if path is None:
            return missing
        try:
            in_log = read_log(path)
        except InputError as error:
            return missing.model_copy(
                update={"status": "failed", "why": f"Its log was not read: {error.cause.rstrip('.')}."}
            )
        logged = in_log[-1] if in_log else LoggedTest(1)
        if fault := next(about_the_run(logged, path), None):
            return missing.model_copy(update={"status": "failed", "why": fault.message})
        if why := self._misplaced(test, logged):
            return missing.model_copy(update={"status": "misplaced", "why": why})

        measured = Measured.of(logged, path.name)
        groups = np.reshape(test.ranks, (-1, 2 if test.stage == "spine" else len(test.ranks)))
        benchmark = Benchmark("all_reduce", groups, measured.sizes, self._burn_in.variables(test.stage))
        try:
            efficiency = measured.efficiency(self._expected_s(test, benchmark))
        except CutOffError:
            return missing.model_copy(update={"status": "misplaced", "why": "The design's failures leave it no path."})
        reached = float(np.median(busbw_GBps(benchmark, measured.time_s)[measured.largest]))
        return CheckedTest(
            name=test.name,
            stage=test.stage,
            status="slow" if self._thresholds.severity(efficiency) else "ok",
            efficiency=efficiency,
            busbw_GBps=reached,
            expected_busbw_GBps=reached / efficiency,
        )

    def _misplaced(self, test: PlannedTest, logged: LoggedTest) -> str | None:
        if len(logged.ranks) != len(test.ranks):
            return f"It lists {len(logged.ranks):,} of {len(test.ranks):,} ranks. Is nccl-tests built with MPI=1?"
        for at, (rank, (_, found)) in enumerate(zip(test.ranks, sorted(logged.ranks.items()), strict=True)):
            host = self._burn_in.host(rank)
            slot = self._burn_in.wiring.slot(rank)
            if (host_key(found.host), found.device) != (host_key(host), slot):
                return f"Rank {at} ran on GPU {found.device} of {found.host}, not on GPU {slot} of {host}."
        if test.stage == "spine" and len({rank.group for rank in logged.ranks.values()}) != len(test.ranks) // 2:
            return "Its ranks did not run in pairs, which needs an nccl-tests from September 2022 or later."
        return None

    def _expected_s(self, test: PlannedTest, benchmark: Benchmark) -> Floats:
        """Tests of one shape are simulated once. Under ECMP the slowest of several hashes is expected."""
        wiring = self._burn_in.wiring
        fabric = self._simulator.fabric
        shape: list[Hashable] = [test.stage, len(test.ranks), benchmark.sizes.tobytes()]
        leaves = [] if test.stage == "server" else sorted({wiring.leaf_of[rank] for rank in test.ranks})
        if leaves:
            nics = [wiring.nic(rank) for rank in test.ranks]
            shape += [len({*map(wiring.server, test.ranks)}), np.sort(fabric.nic_bps[nics]).tobytes(), len(leaves)]
            crossed = [*leaves, *wiring.between(leaves[0], leaves[-1])] if len(leaves) > 1 else []
            shape += [(len(switches), wiring.up_bps(switches)) for switches in crossed]
            if self._faulty.intersection(nics) or any(self._faulty.intersection(each) for each in crossed):
                shape.append(test.name)
        if (key := tuple(shape)) not in self._known:
            hashed = len(leaves) > 1 and isinstance(fabric.backend.balancer, Ecmp)
            seeds = range(HASHES_TRIED) if hashed else [None]
            self._known[key] = np.max([self._simulator.time_s(benchmark, seed=seed) for seed in seeds], axis=0)
        return self._known[key]
