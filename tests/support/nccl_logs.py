"""A small cluster for logs of nccl-tests, and what `diagnose` finds in them."""

from railwright.design import load
from railwright.operations.diagnosing.base import DiagnosisRequest
from railwright.operations.diagnosing.kinds import diagnose


def cluster(gpus, server="dgx-h100", ports=16, **backend):
    backend = {"transport": "infiniband", "switch": {"base": "generic", "ports": ports}} | backend
    return {"cluster": {"gpus": gpus, "server": server}, "networks": {"backend": backend}}


def diagnosed(path, design, **options):
    return diagnose(DiagnosisRequest([path], load(design), **options))


def rules(diagnosis):
    return [finding.rule for finding in diagnosis.findings]


def faults(diagnosis):
    return [rule for rule in rules(diagnosis) if rule not in ("network-healthy", "no-fault-seen")]
