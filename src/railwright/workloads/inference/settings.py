"""The `inference` workload."""

from typing import Literal, Self

from pydantic import Field, model_validator

from railwright.catalog import Runtime
from railwright.errors import InputError
from railwright.formats.huggingface import ModelChoice
from railwright.workloads.base import Context, WorkloadSettings
from railwright.workloads.inference.clients import Clients
from railwright.workloads.inference.job import InferenceJob
from railwright.workloads.inference.layout import Disaggregation, ReplicaParallel
from railwright.workloads.inference.requests import Requests
from railwright.workloads.inference.target import Target
from railwright.workloads.roofline import Precision


class Inference(WorkloadSettings):
    """Serving a model request by request, with continuous batching, on as many replicas as fit."""

    kind: Literal["inference"] = "inference"
    model: ModelChoice = Field("llama-3-8b", validate_default=True)
    """A catalog name, the path of a Hugging Face config.json, or a shape."""
    parallel: ReplicaParallel = ReplicaParallel()
    """How the model is divided among the GPUs of one replica."""
    precision: Precision = "bf16"
    """Of the weights, the KV cache and the arithmetic on them."""
    runtime: Runtime = Field("tensorrt-llm", validate_default=True)
    """The inference server."""
    requests: Requests = Requests()
    """What clients ask for, and when."""
    disaggregate: Disaggregation | None = None
    """Read prompts and write answers on different GPUs."""
    clients: Clients | None = None
    """The link to the clients. Without it, times are those at the service."""
    target: Target | None = None
    """The latency to meet."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.target and (self.target.ttft, self.target.tpot, self.target.latency) == (None, None, None):
            raise InputError("give at least one of ttft, tpot and latency.", key=("target",))
        return self

    @property
    def gpus_wanted(self) -> int | None:
        pools = self.disaggregate
        return self.gpus or (pools.prefill_gpus + pools.decode_gpus if pools else None)

    def job(self, context: Context) -> InferenceJob:
        from railwright.workloads.inference.planning import inference_job

        return inference_job(self, context)
