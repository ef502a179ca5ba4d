"""The rules of `simulate`. Each says what is wrong, with the number that shows it and the key to change."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from railwright.results.capacity import nic_speed
from railwright.results.findings.bottlenecks import ecmp_collisions, oversubscription_cost
from railwright.results.findings.evidence import Evidence
from railwright.results.findings.failures import failure_findings
from railwright.results.findings.inference import inference_findings
from railwright.results.findings.packets.rules import packet_findings
from railwright.results.findings.parts import nic_abilities, switch_protocol
from railwright.results.findings.slowdown import slowdown_findings
from railwright.results.findings.storage import checkpoint_findings, data_loading_findings
from railwright.results.findings.training import gpu_memory, network_wait, pipeline_bubble
from railwright.results.findings.unused import unused_settings
from railwright.results.records import Finding, WorkloadResult, by_severity
from railwright.results.workloads.inference import InferenceResult
from railwright.results.workloads.replay import ReplayResult, replay_findings
from railwright.results.workloads.storage import CheckpointResult, DataLoadingResult


def _parts(evidence: Evidence) -> Iterator[Finding]:
    for network in evidence.fabric.scale_out:
        yield from nic_abilities(network)
        yield from switch_protocol(network, evidence.design.networks.named()[network.name])
        yield from nic_speed(network)


def _unused_settings(evidence: Evidence) -> Iterator[Finding]:
    for network in evidence.fabric.scale_out:
        yield from unused_settings(network, evidence.design.networks.named()[network.name])


_Result = TypeVar("_Result", bound=WorkloadResult)


def _of_each(
    kind: type[_Result], rule: Callable[[_Result], Iterator[Finding]]
) -> Callable[[Evidence], Iterator[Finding]]:
    """For a rule that needs only one workload's result."""

    def of_all(evidence: Evidence) -> Iterator[Finding]:
        for name, result in evidence.workloads.items():
            if isinstance(result, kind):
                yield from (finding.model_copy(update={"workload": name}) for finding in rule(result))

    return of_all


RULES: list[Callable[[Evidence], Iterator[Finding]]] = [
    _parts,
    gpu_memory,
    lambda evidence: packet_findings(evidence.design, evidence.fabric, evidence.workloads),
    lambda evidence: failure_findings(evidence.workloads, len(evidence.design.failures)),
    ecmp_collisions,
    oversubscription_cost,
    network_wait,
    pipeline_bubble,
    _unused_settings,
    _of_each(ReplayResult, replay_findings),
    _of_each(InferenceResult, inference_findings),
    _of_each(CheckpointResult, checkpoint_findings),
    _of_each(DataLoadingResult, data_loading_findings),
    lambda evidence: slowdown_findings(evidence.workloads),
]


def find(evidence: Evidence) -> list[Finding]:
    findings = [finding for rule in RULES for finding in rule(evidence)]
    return by_severity(findings)
