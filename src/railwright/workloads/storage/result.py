"""Results of the `checkpoint` and `data_loading` workloads."""

from typing import Any, Literal

from pydantic import Field, InstanceOf

from railwright.results.records import WorkloadResult
from railwright.workloads.base import Overlap
from railwright.workloads.run import Run
from railwright.workloads.storage.jobs import CheckpointJob, DataLoadingJob
from railwright.workloads.storage.recovery import Recovery
from railwright.workloads.storage.settings import Checkpoint, DataLoading, Mode


class StorageResult(WorkloadResult):
    gpus: int
    targets: int
    bandwidth_GBps: float
    limited_by: Literal["targets", "servers", "switches"]
    """Whose links set the pace."""
    step_s: float | None
    """Of the training job that it serves, alone."""
    step_beside_s: float | None
    """The same, while this traffic runs. None if training stops for it."""
    mean_step_s: float | None
    """With all that this costs it spread over the steps. Failures are left out."""

    @property
    def contention_fix(self) -> str | None:
        return "Raise networks.storage.targets, or the speed of each." if self.limited_by == "targets" else None

    @property
    def measure(self) -> tuple[str, float]:
        return "the transfer", self.time_s


class CheckpointResult(StorageResult):
    kind: Literal["checkpoint"] = "checkpoint"
    mode: Mode
    stall_s: float
    """For how long training stops."""
    lost_s: float
    """The stall, and what the steps during the write lose."""
    latency_s: float
    """From the start of a checkpoint until it is safe, with training going on if it does."""
    restore_s: float
    interval_s: float | None
    """As given, or else the best."""
    useful_share: float | None
    """Of all time, at that interval."""
    mtbf_s: float | None
    best_interval_s: float | None
    best_useful_share: float | None
    recovery: InstanceOf[Recovery] | None = Field(exclude=True, repr=False)


class DataLoadingResult(StorageResult):
    kind: Literal["data_loading"] = "data_loading"


def checkpoint_result(settings: Checkpoint, run: Run[CheckpointJob]) -> CheckpointResult:
    job = run.job
    shared = _storage_fields(run)
    write_s = shared["time_s"]
    stall_s = lost_s = write_s if job.mode == "blocking" else job.copy_s
    if job.overlap and job.step_s:
        write_s = max(write_s, _beside_every_step_s(job.overlap))
        lost_s += max(job.overlap.served_s - job.step_s, 0) * max(write_s / job.overlap.served_s, 1)
    latency_s, recovery, interval_s = job.copy_s + write_s, None, job.interval_s
    if job.failures:
        recovery = Recovery(lost_s, latency_s, job.failures.restart_s + job.restore_s, job.failures.mtbf_s)
        interval_s = interval_s or recovery.best_interval_s
    training_share = max(1 - lost_s / max(interval_s, latency_s), 0) if interval_s else None
    return CheckpointResult(
        mode=job.mode,
        stall_s=stall_s,
        lost_s=lost_s,
        latency_s=latency_s,
        restore_s=job.restore_s,
        interval_s=interval_s,
        useful_share=recovery.useful_share(interval_s) if recovery and interval_s else training_share,
        mtbf_s=recovery.mtbf_s if recovery else None,
        best_interval_s=recovery.best_interval_s if recovery else None,
        best_useful_share=recovery.useful_share(recovery.best_interval_s) if recovery else None,
        recovery=recovery,
        mean_step_s=job.step_s / training_share if job.step_s and training_share else None,
        **shared,
    )


def _beside_every_step_s(overlap: Overlap) -> float:
    """One step was simulated. A transfer that outlasts it keeps the pace that it had during it."""
    if overlap.own_s <= overlap.served_s:
        return overlap.own_s
    return overlap.own_alone_s * overlap.served_s / (overlap.served_s - (overlap.own_s - overlap.own_alone_s))


def data_loading_result(settings: DataLoading, run: Run[DataLoadingJob]) -> DataLoadingResult:
    job = run.job
    shared, mean_step_s = _storage_fields(run), None
    if job.overlap:
        mean_step_s = max(job.overlap.served_s, job.overlap.own_s, shared["time_s"])
    elif job.step_s:
        mean_step_s = job.step_s + shared["time_s"]
    return DataLoadingResult(mean_step_s=mean_step_s, **shared)


def _storage_fields(run: Run[CheckpointJob | DataLoadingJob]) -> dict[str, Any]:
    job, fabric, trace = run.job, run.fabric, run.trace
    common = run.common_fields(float(trace.delivered_s[0]), "storage")
    network = fabric.network("storage")
    busiest = (trace.link_bytes / fabric.link_payload_bytes_per_s)[fabric.links_of(network)]
    nearer = network.graph.cable_ends.min(axis=1).repeat(2)[busiest >= busiest.max() * (1 - 1e-6)]
    hosts, first_target = nearer[nearer < network.graph.hosts], network.host_of_rank[fabric.targets].min()
    return common | {
        "gpus": job.gpus,
        "targets": job.targets,
        "bandwidth_GBps": common["bytes"] / common["time_s"] / 1e9,
        "limited_by": "switches" if not len(hosts) else "targets" if hosts.max() >= first_target else "servers",
        "step_s": job.step_s,
        "step_beside_s": job.overlap.served_s if job.overlap else None,
    }
