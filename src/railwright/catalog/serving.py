"""The software between a model and its clients."""

from pydantic import Field

from railwright.catalog.entry import Entry, Share
from railwright.units import Bytes, Seconds


class Runtime(Entry):
    """An inference server: how efficient its kernels are, and how it batches."""

    section = "runtime"

    matmul_efficiency: Share
    """The share of the GPU's sustained `matmul_flops` that its matrix multiplications reach."""
    attention_efficiency: Share
    """The same for attention."""
    memory_efficiency: Share
    """The share of the GPU's memory bandwidth that it reaches when it reads weights and the KV cache."""
    layer_overhead: Seconds = Field(le=1)
    """What a layer's small kernels take, however little they do: norms, attention, casts and the like."""
    layer_launch: Seconds = Field(le=1)
    """The host's time to launch a layer's kernels one by one, which a short prefill waits for. Decode-only
    iterations replay a recorded graph instead."""
    sequence_overhead: Seconds = Field(le=1)
    """The host's work for each sequence in each iteration: scheduling, sampling and streaming."""
    memory_share: Share
    """The share of GPU memory that holds weights and the KV cache."""
    batch_tokens: int = Field(ge=1, le=2**24)
    """The most tokens in one iteration. Longer prompts are prefilled in chunks."""
    batch_sequences: int = Field(ge=1, le=2**20)
    """The most requests that run at once."""
    grouped_kv_reads: bool
    """Whether decoding reads a key-value head once for all the query heads that share it, instead of once for each."""
    prefix_cache: bool
    """Whether spare KV cache keeps earlier prompts. Only a trace with `hash_ids` says which prompts begin alike."""


class Tunnel(Entry):
    """An encrypted tunnel."""

    section = "tunnel"

    overhead: Bytes = Field(le=1000)
    """Added to each packet, and taken from the room for its payload."""
    latency: Seconds = Field(le=10)
    """To encrypt a packet at one end and decrypt it at the other."""
