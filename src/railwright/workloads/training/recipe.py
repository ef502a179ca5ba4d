"""What is trained, and how."""

from typing import ClassVar, Literal

from pydantic import Field

from railwright.catalog import Framework
from railwright.formats.huggingface import ModelChoice
from railwright.settings import Settings


class Parallel(Settings):
    """Degrees of parallelism. The GPUs that remain form data-parallel replicas."""

    tp: int = Field(1, ge=1)
    """Tensor parallelism: how many GPUs share each layer."""
    pp: int = Field(1, ge=1)
    """Pipeline stages."""
    virtual_stages: int = Field(1, ge=1)
    """Chunks of layers per stage. 1 is the 1F1B schedule; more interleave."""
    cp: int = Field(1, ge=1)
    """Context parallelism: how many GPUs share each sequence."""
    ep: int = Field(1, ge=1)
    """Expert parallelism: how many neighbouring replicas share one set of experts."""
    order: Literal["tp-cp-pp-dp", "tp-cp-dp-pp"] = "tp-cp-pp-dp"
    """How ranks are laid out, nearest first. The second is Megatron's default, and keeps experts close together."""

    model_derived_keys: ClassVar = {"dp": "it is what remains, gpus / (tp × pp × cp)"}


class Recipe(Settings):
    model: ModelChoice = Field("llama-3-8b", validate_default=True)
    """A catalog name, the path of a Hugging Face config.json, or a shape."""
    parallel: Parallel = Parallel()
    """How the model is divided among GPUs."""
    framework: Framework = Field("pytorch", validate_default=True)
    """The training software."""
    sharding: Literal["none", "optimizer", "full"] = "optimizer"
    """What replicas divide among them: nothing, the optimizer's state (ZeRO-1), or also the gradients and weights
    (ZeRO-3, FSDP), which are then gathered for every pass."""
    sequence_parallel: bool = True
    """Whether tensor-parallel GPUs also divide the norms and residuals, along the sequence."""
    recompute: Literal["none", "selective", "full"] = "none"
    """What the backward pass computes again to save memory: nothing, the core of attention, or whole layers."""
    precision: Literal["bf16", "fp8"] = "bf16"
    """Of the layers' matrix products. Attention, the head and all traffic stay in bf16."""
    expert_skew: float = Field(0.0, ge=0, le=10)
    """How unevenly the router picks experts: the standard deviation of their popularity, over its mean. At 0, loads
    differ only by chance."""
    global_batch: int | None = Field(None, ge=1)
    """Sequences per step. By default, enough for four micro-batches per pipeline stage."""
    micro_batch: int = Field(1, ge=1, le=2**20)
    """Sequences that pass through a GPU together."""
    seq_len: int = Field(8192, ge=1, le=2**24)
    """Tokens per sequence."""
    tokens: float = Field(1e12, ge=1, le=1e18)
    """In the whole run, such as 15e12, for the time to train."""
