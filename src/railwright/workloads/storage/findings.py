"""What checkpoints and data loading cost training, the changes that might help, and the model's limits."""

from collections.abc import Iterator

from railwright.fabric.balancers import Ecmp
from railwright.fabric.network import Fabric
from railwright.results.findings.bottlenecks import fabric_bottleneck
from railwright.results.findings.gains import Suggestion
from railwright.results.findings.nics import spray_suggestions
from railwright.results.fixes import Fix, advice
from railwright.results.records import Finding
from railwright.units import format_seconds
from railwright.workloads.storage.result import CheckpointResult, DataLoadingResult, StorageResult
from railwright.workloads.storage.settings import Checkpoint, DataLoading, StorageWorkload

WORTH_A_WARNING = 0.01
"""Of a job's time."""
LARGE_LOSS = 0.05

LIMITS = {
    "targets": "the storage targets",
    "servers": "the servers' NICs",
    "switches": "links between switches",
    "cores": "the servers' cores",
    "dpu": "the DPUs' encryption",
}
_FASTER = {
    "cores": "Give storage more cores (cluster.server.host.cores), or a DPU (networks.storage.nic)",
    "dpu": "Give the servers more DPUs (networks.storage.nics)",
    "targets": "Raise networks.storage.targets, or the speed of each",
    "servers": "Give the servers more or faster NICs (networks.storage.nics)",
    "switches": "Set load_balancing: spray on the network that carries storage, or give it more uplinks",
}


def checkpoint_findings(settings: Checkpoint, result: CheckpointResult, fabric: Fabric) -> Iterator[Finding]:
    if not result.interval_s or result.useful_share is None:
        return
    if result.interval_s < result.latency_s:
        yield Finding(
            rule="checkpoint-backlog",
            severity="warning",
            message=f"A checkpoint takes {format_seconds(result.latency_s)}, longer than the interval of "
            f"{format_seconds(result.interval_s)}, so each begins as the last one ends.",
            fix=f"{_FASTER[result.limited_by]}, or lengthen `interval`.",
        )
    best = result.best_useful_share or result.useful_share
    if result.best_interval_s and best - result.useful_share > WORTH_A_WARNING:
        yield Finding(
            rule="checkpoint-interval",
            severity="warning",
            message=f"With a checkpoint every {format_seconds(result.interval_s)}, {result.useful_share:.1%} of the "
            "time is useful.",
            **advice(
                "Set ",
                {"interval": format_seconds(result.best_interval_s).replace(" ", "")},
                f", which makes it {best:.1%}.",
            ),
        )
    if best < 1 - LARGE_LOSS:
        yield Finding(
            rule="lost-time",
            severity="warning",
            message=f"Checkpoints{' and failures' if result.recovery else ''} take {1 - best:.1%} of the time"
            f"{', even at the best interval' if result.recovery else ''}.",
            **advice(*_remedy(result, best)),
        )


def _remedy(result: CheckpointResult, useful_share: float) -> Fix:
    if (recovery := result.recovery) and recovery.recovery_s / recovery.mtbf_s > (1 - useful_share) / 2:
        return [f"Most of it is recovery, {format_seconds(recovery.recovery_s)} after each failure. Shorten `restart`."]
    otherwise: Fix = [", or set ", {"mode": "background"}] if result.mode == "blocking" else []
    return [_FASTER[result.limited_by], *otherwise, "."]


def data_loading_findings(settings: DataLoading, result: DataLoadingResult, fabric: Fabric) -> Iterator[Finding]:
    if result.step_s and result.mean_step_s and result.mean_step_s > (1 + WORTH_A_WARNING) * result.step_s:
        if result.step_beside_s is None:
            fix = advice("Set ", {"prefetch": True}, ".")
        elif result.step_beside_s < result.mean_step_s:
            fix = advice(f"{_FASTER[result.limited_by]}.")
        else:
            fix = advice("Give storage a network of its own.")
        yield Finding(
            rule="data-stall",
            severity="warning",
            message=f"Reading a batch takes {format_seconds(result.time_s)}, and lengthens the step from "
            f"{format_seconds(result.step_s)} to {format_seconds(result.mean_step_s)}.",
            **fix,
        )


def what_ifs(settings: StorageWorkload, result: StorageResult, fabric: Fabric) -> Iterator[Suggestion]:
    network = fabric.network("storage")
    if result.limited_by == "targets":
        targets = 2 * result.targets
        yield Suggestion("targets", f"Use {targets:,} storage targets", design={"networks.storage.targets": targets})
    if result.limited_by == "cores" and network.name == "storage":
        yield Suggestion("dpu", "Move storage onto BlueField-3 DPUs", design={"networks.storage.nic": "bluefield-3"})
    if network is not fabric.backend and isinstance(network.balancer, Ecmp) and fabric_bottleneck(result, network.name):
        yield from spray_suggestions(network)


def data_loading_what_ifs(settings: DataLoading, result: DataLoadingResult, fabric: Fabric) -> Iterator[Suggestion]:
    hidden = result.step_s and result.mean_step_s and result.mean_step_s < result.step_s * (1 + WORTH_A_WARNING)
    if not hidden:
        yield from what_ifs(settings, result, fabric)


def limits(settings: StorageWorkload, result: StorageResult, fabric: Fabric) -> Iterator[str]:
    yield "Storage is its links, target_bandwidth and the servers' cores: no metadata, replication or caches."
