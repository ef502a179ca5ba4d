"""What each part of a model costs one GPU, for one micro-batch: its kernels, and the traffic between them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from railwright.catalog import Model
from railwright.workloads.collectives.operations import Op
from railwright.workloads.roofline import VALUE_BYTES
from railwright.workloads.training.experts import busiest_load
from railwright.workloads.training.kernels import Kernels, Time
from railwright.workloads.training.layout import Layout, Part
from railwright.workloads.training.recipe import Recipe

LOSS_VALUES_PER_LOGIT = 8  # Widened to fp32, then read for the largest, the sum and the result, which is written.
ADAM_STATE_BYTES = 12  # The master weight and two moments, in fp32.
GRADIENT_PASSES = 5  # Read for the norm, read and written to clip, read by Adam, and zeroed.

Group = Literal["tp", "cp", "ep"]


class Traffic(NamedTuple):
    group: Group
    op: Op
    size_bytes: float
    repeats: int


class Phase(NamedTuple):
    """Compute, and traffic that runs beside it or else after it."""

    compute_s: float
    traffic: tuple[Traffic, ...] = ()
    overlapped: bool = False
    imbalance_s: float = 0.0
    """The wait for the GPU whose experts got most tokens."""


class Parameters(NamedTuple):
    """On one GPU, before any sharding among replicas."""

    dense: float
    experts: float = 0.0


class PartCost(NamedTuple):
    forward: list[Phase]
    backward: list[Phase]
    parameters: Parameters


@dataclass(frozen=True)
class Costs:
    recipe: Recipe
    kernels: Kernels
    layout: Layout
    seed: int

    @cached_property
    def parts(self) -> dict[Part, PartCost]:
        parts: dict[Part, PartCost] = {"embedding": self._embedding(), "layer": self._layer(), "head": self._head()}
        return parts | ({"expert layer": self._expert_layer()} if self.recipe.model.experts else {})

    @property
    def tokens(self) -> int:
        """Of one micro-batch, on one GPU."""
        return self.recipe.micro_batch * self.recipe.seq_len // self.layout.cp

    @cached_property
    def activation_bytes(self) -> int:
        """What passes from one layer to the next."""
        return self.tokens * self.recipe.model.hidden * VALUE_BYTES

    @property
    def sequence_shards(self) -> int:
        return self.layout.tp if self.recipe.sequence_parallel else 1

    @property
    def scores(self) -> float:
        """Of attention in one layer, masked or not."""
        return self.tokens * self.recipe.seq_len * self.recipe.model.heads / self.layout.tp

    @cached_property
    def busiest_load(self) -> float:
        model, ep = self.recipe.model, self.layout.ep
        return busiest_load(model.experts, ep, self.tokens * ep, model.top_k, self.recipe.expert_skew, self.seed)

    @property
    def copied_parameters(self) -> float:
        """A tied output matrix is a copy of the embedding, where the two are on different stages."""
        model = self.recipe.model
        return (model.tied_embeddings and self.layout.pp > 1) * model.vocab * model.hidden / self.layout.tp

    def shard(self, parameters: Parameters) -> float:
        """A GPU's own, once divided among all the GPUs that hold the same."""
        return (parameters.dense + parameters.experts * self.layout.ep) / (self.layout.dp * self.layout.cp)

    def optimizer_s(self, parameters: Parameters) -> float:
        updated = sum(parameters) if self.recipe.sharding == "none" else self.shard(parameters)
        gradient_bytes = GRADIENT_PASSES * self.recipe.framework.gradient_bytes
        return self.kernels.memory_s(updated * (gradient_bytes + 2 * ADAM_STATE_BYTES + VALUE_BYTES))

    def _embedding(self) -> PartCost:
        lookup_s = self.kernels.memory_s(2 * self.activation_bytes)
        parameters = Parameters(self.recipe.model.embedding_parameters / self.layout.tp)
        return PartCost([Phase(lookup_s, self._sums(1))], [Phase(lookup_s)], parameters)

    def _head(self) -> PartCost:
        model, tp = self.recipe.model, self.layout.tp
        loss = self.kernels.elementwise(self.tokens * model.vocab / tp * LOSS_VALUES_PER_LOGIT, 4)
        time = Time.total(self.kernels.linear(self.tokens, model.hidden, model.vocab / tp), loss)
        parameters = Parameters(model.head_parameters / tp + self.copied_parameters)
        return PartCost([Phase(time.forward_s)], [Phase(time.backward_s, self._sums(1))], parameters)

    def _layer(self) -> PartCost:
        model = self.recipe.model
        products, activation = self._mlp(self.tokens, model.ffn)
        forward, backward = self._block(products, activation, [(1.0, 2)])
        return self._recomputed(forward, backward, Parameters(model.layer_parameters / self.layout.tp))

    def _expert_layer(self) -> PartCost:
        model, tp, ep = self.recipe.model, self.layout.tp, self.layout.ep
        routed, held = self.tokens * model.top_k, model.experts // ep
        products, activation = self._mlp(routed, model.expert_width, held)
        router = self.kernels.linear(self.tokens / self.sequence_shards, model.hidden, model.experts)
        # Tokens are sorted by destination, then by expert, and both are undone afterwards.
        sorting = self.kernels.elementwise(4 * routed * model.hidden * (1 / tp + (ep > 1)), 8)
        shared = self._mlp(self.tokens, model.shared_ffn) if model.shared_ffn else (Time(0, 0), Time(0, 0))
        others = Time.total(activation, router, sorting, shared[1])
        # Tensor-parallel GPUs share the tokens that their experts received, of which there are top_k for each sent.
        sums = [(1.0, 1), (float(model.top_k if ep > 1 else 1), 1)]
        forward, backward = self._block(shared[0], others, sums)

        # To the experts and back, in both passes.
        exchange = (Traffic("ep", "all_to_all", model.top_k * self.activation_bytes / tp, 2),) if ep > 1 else ()
        for phases, time_s in zip((forward, backward), products, strict=True):
            phases.append(Phase(time_s, exchange, self.recipe.framework.ep_overlap, time_s * (self.busiest_load - 1)))
        parameters = Parameters(model.unrouted_parameters / tp, held * model.expert_parameters / tp)
        return self._recomputed(forward, backward, parameters)

    def _block(self, mlp: Time, others: Time, sums: list[tuple[float, int]]) -> tuple[list[Phase], list[Phase]]:
        """Attention and an MLP. `sums` lists the tensor-parallel sums: their size in activations, and their number."""
        model, framework, layout = self.recipe.model, self.recipe.framework, self.layout
        projections = model.attention_projections(layout.tp)
        shapes = [*projections, (model.heads * model.head_dim // layout.tp, model.hidden)]
        products = Time.total(mlp, *(self._linear(self.tokens, *shape) for shape in shapes))
        core = self.kernels.attention(self.scores, 2 * model.head_dim + model.rope_dim)

        # Two norms (a read and a write) and two residual sums (two reads and a write); then the rotary embedding.
        values = 10 * model.hidden / self.sequence_shards + (0 if model.positions else 2 * projections[0][1])
        rest = Time.total(others, self.kernels.elementwise(self.tokens * values, 6))

        forward_tp = tuple(each for size, count in sums for each in self._sums(count, size))
        # Backward, each divided input is gathered once more, for the gradient of the weights.
        backward_tp = tuple(each for size, count in sums for each in self._sums(count, size, gathers=3))
        forward = [Phase(rest.forward_s), self._ring_attention(core.forward_s, 1)]
        forward.append(Phase(products.forward_s, forward_tp, framework.tp_overlap))
        backward = [Phase(rest.backward_s), self._ring_attention(core.backward_s, 2)]
        if self.recipe.recompute == "selective":
            backward.append(forward[1])
        backward.append(Phase(products.backward_s, backward_tp, framework.tp_overlap or framework.tp_backward_overlap))
        return forward, backward

    def _recomputed(self, forward: list[Phase], backward: list[Phase], parameters: Parameters) -> PartCost:
        again = forward if self.recipe.recompute == "full" else []
        return PartCost(_joined(forward), _joined(again + backward), parameters)

    def _mlp(self, tokens: float, width: int, matrices: int = 1) -> tuple[Time, Time]:
        """Its matrix products, and its activation."""
        hidden, inner = self.recipe.model.hidden, width / self.layout.tp
        up = inner * (2 if self.recipe.model.gated_mlp else 1)
        products = Time.total(self._linear(tokens, hidden, up, matrices), self._linear(tokens, inner, hidden, matrices))
        return products, self.kernels.elementwise(tokens * (up + inner), 1)

    def _linear(self, tokens: float, inputs: float, outputs: float, matrices: int = 1) -> Time:
        return self.kernels.linear(tokens, inputs, outputs, self.recipe.precision == "fp8", matrices)

    def _ring_attention(self, compute_s: float, laps: int) -> Phase:
        """Keys and values go round the GPUs that share a sequence and, backward, so do their gradients."""
        model, tp, cp = self.recipe.model, self.layout.tp, self.layout.cp
        width = max(model.kv_heads / tp, 1) * (2 * model.head_dim + model.rope_dim)
        lap = Traffic("cp", "all_gather", cp * self.tokens * width * VALUE_BYTES, laps)
        return Phase(compute_s, (lap,) if cp > 1 else (), self.recipe.framework.cp_overlap)

    def _sums(self, count: int, activations: float = 1.0, gathers: int = 2) -> tuple[Traffic, ...]:
        """With a divided sequence each is a reduce-scatter and an all-gather, which move the same bytes alike."""
        if self.layout.tp == 1:
            return ()
        size_bytes = activations * self.activation_bytes
        if self.recipe.sequence_parallel:
            return (Traffic("tp", "all_gather", size_bytes, gathers * count),)
        return (Traffic("tp", "all_reduce", size_bytes, count),)


def _joined(phases: list[Phase]) -> list[Phase]:
    """All that is not overlapped runs in turn, so one phase can stand for it."""
    overlapped = [phase for phase in phases if phase.overlapped and phase.traffic]
    serial = [phase for phase in phases if not (phase.overlapped and phase.traffic)]
    traffic = tuple(each for phase in serial for each in phase.traffic)
    compute_s, imbalance_s = sum(phase.compute_s for phase in serial), sum(phase.imbalance_s for phase in serial)
    return [*overlapped, Phase(compute_s, traffic, False, imbalance_s)]


def model_flops_per_token(model: Model, seq_len: int) -> float:
    """Forward and backward, as the PaLM paper counts them for MFU: attention in full, and no recomputation."""
    weights = model.active_parameters - model.embedding_parameters - model.head_parameters + model.vocab * model.hidden
    return 6.0 * weights + 6.0 * model.layers * model.heads * (2 * model.head_dim + model.rope_dim) * seq_len
