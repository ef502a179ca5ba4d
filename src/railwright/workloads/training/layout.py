"""How a model and a batch are divided among GPUs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np

from railwright.arrays import Ints
from railwright.catalog import Model
from railwright.errors import InputError, under
from railwright.wording import counted, listed
from railwright.workloads.training.recipe import Parallel, Recipe

Part = Literal["embedding", "layer", "expert layer", "head"]

DEFAULT_MICROBATCHES_PER_STAGE = 4


@dataclass(frozen=True)
class Layout:
    tp: int
    cp: int
    pp: int
    dp: int
    ep: int
    microbatches: int
    """Per replica and step."""
    chunks: list[list[Part]]
    """In the model's order. Chunk c runs on stage c % pp."""
    placed: Ints
    """The cluster's ranks, in the job's order."""
    stages_outermost: bool

    @property
    def virtual_stages(self) -> int:
        return len(self.chunks) // self.pp

    @property
    def ranks(self) -> Ints:
        """Indexed by replica, stage, context shard and tensor shard."""
        if self.stages_outermost:
            return self.placed.reshape(self.pp, self.dp, self.cp, self.tp).swapaxes(0, 1)
        return self.placed.reshape(self.dp, self.pp, self.cp, self.tp)

    def holders(self, stage: int, ways: int) -> Ints:
        """The groups of GPUs that hold the same weights, where so many neighbouring replicas divide them."""
        ranks = self.ranks[:, stage].reshape(-1, ways, self.cp, self.tp)
        return ranks.transpose(1, 3, 0, 2).reshape(ways * self.tp, -1)


def lay_out(recipe: Recipe, ranks: Ints) -> Layout:
    parallel, model, global_batch, micro_batch = recipe.parallel, recipe.model, recipe.global_batch, recipe.micro_batch
    tp, cp, pp, gpus = parallel.tp, parallel.cp, parallel.pp, len(ranks)
    with under("parallel"):
        require_shards(model, tp)
    if recipe.seq_len % cp:
        cause = f"{recipe.seq_len} tokens cannot be split {cp} ways. Use {_closest(cp, divisors(recipe.seq_len))}."
        raise InputError(cause, key=("parallel", "cp"))
    dp, spare = divmod(gpus, tp * cp * pp)
    if spare:
        product = "tp × cp × pp" if cp > 1 else "tp × pp"
        raise InputError(
            f"{product} = {tp * cp * pp} does not divide {counted(gpus, 'GPU')}. "
            f"Use {_multiples_around(gpus, tp * cp * pp)} GPUs, or {listed(_degrees_dividing(gpus, recipe))}.",
            key=("parallel",),
        )
    _check_experts(model, parallel.ep, dp)
    if global_batch and global_batch % (dp * micro_batch):
        raise InputError(
            f"{global_batch} sequences do not divide among {dp} data-parallel replicas in micro-batches of "
            f"{micro_batch}. Use {_multiples_around(global_batch, dp * micro_batch)}.",
            key=("global_batch",),
        )
    microbatches = global_batch // (dp * micro_batch) if global_batch else DEFAULT_MICROBATCHES_PER_STAGE * pp
    return Layout(
        tp, cp, pp, dp, parallel.ep, microbatches, _chunks(model, parallel), ranks, parallel.order.endswith("pp")
    )


def _degrees_dividing(gpus: int, recipe: Recipe) -> Iterator[str]:
    """The keys to change, all together, so that the degrees divide the GPUs."""
    parallel = recipe.parallel
    for name, degree, allowed in (
        ("tp", parallel.tp, _shard_counts(recipe.model)),
        ("cp", parallel.cp, divisors(recipe.seq_len)),
        ("pp", parallel.pp, range(1, recipe.model.layers + 3)),
    ):
        fitting = _closest(degree, [count for count in allowed if gpus % count == 0])
        gpus //= fitting
        if fitting != degree:
            yield f"{name}: {fitting}"
    if fitting == 1 and parallel.virtual_stages > 1:
        yield "virtual_stages: 1"


def _check_experts(model: Model, ep: int, dp: int) -> None:
    if ep > 1 and not model.experts:
        raise InputError("this model has no experts. Use 1, or a model such as mixtral-8x7b.", key=("parallel", "ep"))
    if model.experts % ep or dp % ep:
        raise InputError(
            f"{ep} must divide both the {model.experts} experts and the {dp} data-parallel replicas. "
            f"Use {_closest(ep, divisors(math.gcd(model.experts, dp)))}.",
            key=("parallel", "ep"),
        )


def _chunks(model: Model, parallel: Parallel) -> list[list[Part]]:
    """Where layers do not divide evenly, the chunks at the ends get fewer, as they hold the head and the embedding."""
    layers, pp, count = model.layers, parallel.pp, parallel.pp * parallel.virtual_stages
    if pp == 1 and count > 1:
        raise InputError("interleaving needs a pipeline. Set pp to 2 or more.", key=("parallel", "virtual_stages"))
    if count > layers + 2:
        key, most = ("pp", layers + 2) if pp > layers + 2 else ("virtual_stages", (layers + 2) // pp)
        raise InputError(
            f"{layers} layers, the embedding and the head cannot fill pp × virtual_stages = {count} chunks. "
            f"Use at most {most}.",
            key=("parallel", key),
        )
    most = -(-layers // count)
    from_the_ends = sorted(range(count), key=lambda chunk: min(2 * chunk + 1, 2 * (count - 1 - chunk)))
    short = set(from_the_ends[: most * count - layers])
    kinds: Iterator[Part] = ("layer" if at < layers - model.expert_layers else "expert layer" for at in range(layers))
    chunks = [list(islice(kinds, most - (chunk in short))) for chunk in range(count)]
    chunks[0].insert(0, "embedding")
    chunks[-1].append("head")
    return chunks


def _shard_counts(model: Model) -> list[int]:
    return [n for n in divisors(model.heads) if model.kv_heads % n == 0 or n % model.kv_heads == 0]


def require_shards(model: Model, tp: int) -> None:
    if tp not in (choices := _shard_counts(model)):
        raise InputError(
            f"{model.heads} heads with {model.kv_heads} key-value heads cannot be split {tp} ways. "
            f"Use {_closest(tp, choices)}.",
            key=("tp",),
        )


def divisors(number: int) -> list[int]:
    candidates = np.arange(1, number + 1)
    return [int(divisor) for divisor in candidates[number % candidates == 0]]


def _closest(wanted: int, choices: list[int]) -> int:
    return min(choices, key=lambda choice: abs(choice - wanted))


def _multiples_around(number: int, factor: int) -> str:
    below = number // factor * factor
    return f"{below} or {below + factor}" if below else str(factor)
