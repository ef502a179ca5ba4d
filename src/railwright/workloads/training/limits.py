"""What the model of training leaves out, and where it has not been compared with measurements."""

from collections.abc import Iterator

from railwright.fabric.network import Fabric
from railwright.workloads.checked import Checked, gpu_name
from railwright.workloads.training.result import TrainingResult
from railwright.workloads.training.settings import Training

CHECKED = Checked(frozenset({"a100", "h100"}), 16384)
FRAMEWORK_GPUS = {"nemo": {"h100"}, "megatron-2022": {"a100"}, "pytorch": {"a100", "h100"}}
MOST_EXPERTS = 8


def limits(settings: Training, result: TrainingResult, fabric: Fabric) -> Iterator[str]:
    yield "Training has no stragglers but those of `failures`, and its memory no buffers or fragmentation."


def unchecked(settings: Training, result: TrainingResult, fabric: Fabric) -> Iterator[str]:
    yield from CHECKED.outside(fabric, result.gpus)
    gpu = gpu_name(fabric)
    framework = settings.framework.base
    if framework not in FRAMEWORK_GPUS:
        yield "this framework"
    elif gpu in CHECKED.gpus and gpu not in FRAMEWORK_GPUS[framework]:
        yield f"{framework} on the {gpu}"
    if settings.model.experts > MOST_EXPERTS:
        yield f"more than {MOST_EXPERTS} experts"
    if settings.model.kv_rank:
        yield "latent attention"
