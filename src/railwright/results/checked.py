"""What has been compared with measurements (docs/validation.md), and where a result lies outside it."""

from collections.abc import Iterator
from typing import NamedTuple

from railwright.results.findings.evidence import Evidence
from railwright.results.workloads.collective import CollectiveResult
from railwright.results.workloads.inference import InferenceResult
from railwright.results.workloads.training import TrainingResult
from railwright.workloads.inference.settings import Inference
from railwright.workloads.training.settings import Training


class Checked(NamedTuple):
    gpus: frozenset[str]
    most_gpus: int


COLLECTIVES = Checked(frozenset({"a100", "h100", "h200", "b200", "gb200", "mi300x"}), 2160)
TRAINING = Checked(frozenset({"a100", "h100"}), 16384)
REPLICA = Checked(frozenset({"a100", "h100", "h200"}), 4)
OPS = frozenset({"all_reduce", "all_gather", "reduce_scatter", "all_to_all"})
FRAMEWORK_GPUS = {"nemo": {"h100"}, "megatron-2022": {"a100"}, "pytorch": {"a100", "h100"}}
MOST_EXPERTS = 8


def unchecked(evidence: Evidence) -> Iterator[str]:
    gpu = evidence.fabric.servers.server.gpu
    name = gpu.base if gpu else None
    for workload, result in evidence.workloads.items():
        settings = evidence.design.workloads[workload]
        if isinstance(result, CollectiveResult):
            outside = [*_hardware(COLLECTIVES, name, result.ranks), *([] if result.op in OPS else [result.op])]
            if any(point.algorithm == "sharp" for point in result.points):
                outside.append("SHARP, whose one measurement is slower than predicted")
        elif isinstance(result, TrainingResult) and isinstance(settings, Training):
            outside = [*_hardware(TRAINING, name, result.gpus), *_software(settings, name)]
        elif isinstance(result, InferenceResult) and isinstance(settings, Inference):
            outside = list(_serving(settings, name))
        else:
            continue
        if outside:
            yield f"{workload} lies outside what was checked against measurements: {'; '.join(outside)}."


def _hardware(checked: Checked, gpu: str | None, count: int) -> Iterator[str]:
    if gpu not in checked.gpus:
        yield f"the {gpu} GPU" if gpu else "hardware that is no product in the catalog"
    if count > checked.most_gpus:
        yield f"more than {checked.most_gpus:,} GPUs"


def _software(settings: Training, gpu: str | None) -> Iterator[str]:
    framework = settings.framework.base
    if framework not in FRAMEWORK_GPUS:
        yield "this framework"
    elif gpu in TRAINING.gpus and gpu not in FRAMEWORK_GPUS[framework]:
        yield f"{framework} on the {gpu}"
    if settings.model.experts > MOST_EXPERTS:
        yield f"more than {MOST_EXPERTS} experts"
    if settings.model.kv_rank:
        yield "latent attention"


def _serving(settings: Inference, gpu: str | None) -> Iterator[str]:
    yield from _hardware(REPLICA, gpu, 1)
    features = {
        f"replicas of more than {REPLICA.most_gpus} GPUs": settings.parallel.gpus > REPLICA.most_gpus,
        "pipelines": settings.parallel.pp > 1,
        "experts": settings.model.experts,
        "latent attention": settings.model.kv_rank,
        "disaggregation": settings.disaggregate,
        "the link to clients": settings.clients,
    }
    yield from (feature for feature, used in features.items() if used)
