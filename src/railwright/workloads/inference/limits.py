"""What the model of inference leaves out, and where it has not been compared with measurements."""

from collections.abc import Iterator

from railwright.fabric.network import Fabric
from railwright.workloads.checked import Checked
from railwright.workloads.inference.result import InferenceResult
from railwright.workloads.inference.settings import Inference

REPLICA = Checked(frozenset({"a100", "h100", "h200"}), 4)


def limits(settings: Inference, result: InferenceResult, fabric: Fabric) -> Iterator[str]:
    yield (
        "Inference knows each output's length in advance, so it never evicts a request. It leaves out tokenizing, "
        "speculative decoding and the frontend network."
    )


def unchecked(settings: Inference, result: InferenceResult, fabric: Fabric) -> Iterator[str]:
    yield from REPLICA.outside(fabric, 1)
    features = {
        f"replicas of more than {REPLICA.most_gpus} GPUs": settings.parallel.gpus > REPLICA.most_gpus,
        "pipelines": settings.parallel.pp > 1,
        "experts": settings.model.experts,
        "latent attention": settings.model.kv_rank,
        "disaggregation": settings.disaggregate,
        "the link to clients": settings.clients,
    }
    yield from (feature for feature, used in features.items() if used)
