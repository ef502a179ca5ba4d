"""The most memory that a GPU needs during a step. Activations are counted as by Korthikanti et al."""

from itertools import accumulate
from typing import NamedTuple

from railwright.workloads.roofline import VALUE_BYTES
from railwright.workloads.training.costs import ADAM_STATE_BYTES, Costs, Parameters
from railwright.workloads.training.layout import Part
from railwright.workloads.training.pipeline import stage_order

SCORE_BYTES = 5  # Unfused attention keeps each score after softmax and after dropout, and a mask.
LOGIT_BYTES = 6  # In bf16, and in fp32 for the loss.


class Memory(NamedTuple):
    """In bytes."""

    weights: float
    gradients: float
    optimizer: float
    activations: float


def peak_memory(costs: Costs) -> Memory:
    """Of the fullest pipeline stage."""
    return max((_stage_memory(costs, stage) for stage in range(costs.layout.pp)), key=sum)


def stage_parameters(costs: Costs, stage: int) -> Parameters:
    held = [costs.parts[part].parameters for chunk in costs.layout.chunks[stage :: costs.layout.pp] for part in chunk]
    return Parameters(*map(sum, zip(*held, strict=True)))


def _stage_memory(costs: Costs, stage: int) -> Memory:
    recipe, layout, parameters = costs.recipe, costs.layout, stage_parameters(costs, stage)
    parts = {part for chunk in layout.chunks[stage :: layout.pp] for part in chunk}
    held, shard = sum(parameters), costs.shard(parameters)
    optimizer = (held if recipe.sharding == "none" else shard) * ADAM_STATE_BYTES
    if recipe.sharding == "full":
        # The part in use, and the one being fetched.
        held = min(held, shard + 2 * max(sum(costs.parts[part].parameters) for part in parts))

    whole = {part: _activation_bytes(costs, part) for part in parts}
    kept, working = whole, 0.0
    if recipe.recompute == "full":
        kept = whole | {part: costs.activation_bytes / costs.sequence_shards for part in parts if "layer" in part}
        working = max((whole[part] for part in parts if "layer" in part), default=0.0)
    chunks = range(stage, len(layout.chunks), layout.pp)
    per_chunk = {chunk: sum(kept[part] for part in layout.chunks[chunk]) for chunk in chunks}
    order = stage_order(stage, layout.pp, layout.virtual_stages, layout.microbatches)
    in_flight = max(accumulate(per_chunk[work.chunk] * (1 if work.forward else -1) for work in order))
    return Memory(held * VALUE_BYTES, held * recipe.framework.gradient_bytes, optimizer, in_flight + working)


def _activation_bytes(costs: Costs, part: Part) -> float:
    """What one micro-batch leaves for the backward pass."""
    recipe, model, tp = costs.recipe, costs.recipe.model, costs.layout.tp
    stream_bytes = costs.activation_bytes / costs.sequence_shards
    if part == "embedding":
        return 0.0
    if part == "head":
        return 2 * stream_bytes + costs.tokens * model.vocab / tp * LOGIT_BYTES

    input_bytes = 1 if recipe.precision == "fp8" else VALUE_BYTES
    width, copies = float(model.ffn), 0.0
    if part == "expert layer":
        routed = model.top_k * costs.busiest_load
        width, copies = routed * model.expert_width + model.shared_ffn, routed * model.hidden * input_bytes
    after_activation = 0 if recipe.framework.recomputes_activation else input_bytes
    mlp = width / tp * ((2 if model.gated_mlp else 1) * VALUE_BYTES + after_activation)
    attention = sum(outputs for _, outputs in model.attention_projections(tp)) + model.heads * model.head_dim / tp
    # The inputs of both norms, and of the products that follow them.
    total = stream_bytes * (2 + 2 * input_bytes / VALUE_BYTES) + costs.tokens * (attention * VALUE_BYTES + mlp + copies)
    return total + (recipe.recompute == "none" and not recipe.framework.fused_attention) * costs.scores * SCORE_BYTES
