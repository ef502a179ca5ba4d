"""The findings of `simulate`. Each says what is wrong, with the number that shows it and the key to change."""

from collections.abc import Iterator

from railwright.design.assignments import key_part
from railwright.design.design import Design
from railwright.planning.errors import design_errors
from railwright.results.findings.bottlenecks import ecmp_collisions, oversubscription_cost
from railwright.results.findings.deadlocks import cyclic_buffer_dependency
from railwright.results.findings.evidence import Evidence
from railwright.results.findings.failures import failure_findings
from railwright.results.findings.models import unread_model_keys
from railwright.results.findings.nics import nic_speed, nic_unlisted
from railwright.results.findings.packets.rules import packet_findings
from railwright.results.findings.placement import split_group_findings
from railwright.results.findings.slowdown import slowdown_findings
from railwright.results.findings.unused import unused_settings
from railwright.results.findings.whole_run import unused_reliability, whole_run_findings
from railwright.results.records import Finding, by_severity
from railwright.workloads.kinds import kind_named
from railwright.workloads.library_buffers import small_buffers


def find(design: Design, evidence: Evidence) -> list[Finding]:
    return by_severity([*design_errors(design, evidence.fabric), *_findings(design, evidence)])


def _findings(design: Design, evidence: Evidence) -> Iterator[Finding]:
    fabric, results, networks = evidence.fabric, evidence.workloads, design.networks.named()
    for network in fabric.scale_out:
        yield from nic_speed(network)
        yield from nic_unlisted(network)
        yield from cyclic_buffer_dependency(network, fabric.faults)
    yield from packet_findings(design.simulation, fabric, results)
    yield from failure_findings(results, len(design.failures))
    yield from whole_run_findings(results)
    if design.reliability and len(results) == len(design.workloads):
        yield from unused_reliability(results)
    yield from split_group_findings(evidence)
    yield from ecmp_collisions(evidence)
    yield from oversubscription_cost(evidence)
    yield from small_buffers(fabric, results.values())
    for name, result in results.items():
        yield from unread_model_keys(name, design.workloads[name])
        own = kind_named(result.kind).findings(design.workloads[name], result, fabric)
        yield from (_of_workload(name, finding) for finding in own)
    for network in fabric.scale_out:
        yield from unused_settings(network, networks[network.name])
    yield from slowdown_findings(results)


def _of_workload(name: str, finding: Finding) -> Finding:
    """A hook does not know its workload's name, so its own keys get their whole path here."""

    def whole(key: str) -> str:
        return key if key.partition(".")[0] in Design.model_fields else f"workloads.{key_part(name)}.{key}"

    remedies = tuple(
        each.model_copy(update={"set": {whole(key): value for key, value in each.set.items()}})
        for each in finding.remedies
    )
    return finding.model_copy(update={"workload": name, "remedies": remedies})
