"""The traffic of one iteration inside a replica.

Each collective takes what it takes on an idle fabric, which is tried once. Where its data leaves the scale-up domain,
the bytes of all layers also pass through the engine as one operation, so that they meet other traffic.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from railwright.arrays import Floats, Ints
from railwright.schedule import Repeats, ScheduleBuilder
from railwright.workloads.base import Context
from railwright.workloads.collectives.communicator import Communicator
from railwright.workloads.collectives.operations import AlgorithmName, Op
from railwright.workloads.inference.costs import Costs
from railwright.workloads.roofline import VALUE_BYTES

BULK_BYTES = 2.0**30
"""The size of a template operation, for which the library chooses as it does for large messages."""


class Exchange(NamedTuple):
    """One kind of collective, which each row of `groups` runs `runs` times in an iteration."""

    label: str
    op: Op
    bulk_algorithm: AlgorithmName
    groups: Ints
    runs: int
    bytes_per_token: float

    @property
    def scale_per_token(self) -> float:
        return self.runs * self.bytes_per_token / BULK_BYTES


def exchanges(costs: Costs, ranks: Ints) -> Iterator[Exchange]:
    """`ranks` is indexed by group, stage and tensor shard. The first stage stands for all, which take turns."""
    model, parallel, hidden = costs.model, costs.parallel, costs.model.hidden
    if parallel.tp > 1:
        yield Exchange("tp", "all_reduce", "ring", ranks[:, 0], 2 * model.layers, hidden * VALUE_BYTES)
    if parallel.ep > 1:
        # Tokens go out in the precision of the weights, and come back in bf16.
        token_bytes = model.top_k * hidden * (costs.operand_bytes + VALUE_BYTES) / 2 / parallel.tp
        yield Exchange("ep", "all_to_all", "pxn", ranks[:, 0].T, 2 * model.expert_layers, token_bytes)
    for stage in range(parallel.pp - 1):
        pairs = ranks[:, stage : stage + 2].swapaxes(1, 2).reshape(-1, 2)
        yield Exchange("pp", "broadcast", "ring", pairs, 1, hidden * VALUE_BYTES / parallel.tp)


class Curve(NamedTuple):
    """Times for 1, 2, 4, … tokens, with straight lines between them."""

    times_s: list[float]

    def at(self, tokens: int) -> float:
        power = tokens.bit_length() - 1
        low_s, high_s = self.times_s[power : power + 2]
        return low_s + (high_s - low_s) * (tokens / (1 << power) - 1)


class Crossing(NamedTuple):
    """An exchange that leaves the scale-up domain, and so is one operation in each iteration."""

    template: int
    scale_per_token: float
    """Of that operation's size."""
    remainder: Curve
    """What its separate collectives take on an idle fabric beyond that one operation: mostly their latency."""


class Traffic(NamedTuple):
    """Of one replica."""

    inside: list[Curve]
    crossing: list[Crossing]


def traffic_of(
    context: Context, builder: ScheduleBuilder, rank_group: int, costs: Costs, replicas: Ints
) -> list[Traffic]:
    """Adds a template operation for each exchange that crosses the network. Replicas that lie alike share times."""
    curves: dict[tuple[str, int], Curve] = {}
    tokens = 2 ** np.arange(max(costs.runtime.batch_tokens, costs.runtime.batch_sequences).bit_length() + 1)
    traffics = []
    for ranks in replicas:
        traffics.append(traffic := Traffic([], []))
        for exchange in exchanges(costs, ranks):
            borders = int(np.count_nonzero(np.diff(context.fabric.servers.domain(exchange.groups))))
            if (kind := (exchange.label, borders)) not in curves:
                in_engine_s = _merged_s(context, exchange, tokens) if borders else 0
                curves[kind] = Curve((_separate_s(context, exchange, tokens) - in_engine_s).tolist())
            if borders:
                template = _add_template(context, builder, rank_group, exchange)
                traffic.crossing.append(Crossing(template, exchange.scale_per_token, curves[kind]))
            else:
                traffic.inside.append(curves[kind])
    return traffics


def _add_template(context: Context, builder: ScheduleBuilder, rank_group: int, exchange: Exchange) -> int:
    communicator = Communicator(builder, context, exchange.groups)
    return communicator.add(rank_group, exchange.label, [], exchange.op, exchange.bulk_algorithm, BULK_BYTES)


def _separate_s(context: Context, exchange: Exchange, tokens: Ints) -> Floats:
    builder, sizes = ScheduleBuilder(), (tokens * exchange.bytes_per_token).tolist()
    rank_group, communicator = builder.add_rank_group(exchange.groups), Communicator(builder, context, exchange.groups)
    ends: list[int] = []
    for algorithm, size in zip(communicator.fastest(exchange.op, sizes), sizes, strict=True):
        ends.append(communicator.add(rank_group, exchange.label, ends[-1:], exchange.op, algorithm, size))
    return exchange.runs * np.diff(np.cumsum(context.simulate_alone(builder.build()))[ends], prepend=0)


def _merged_s(context: Context, exchange: Exchange, tokens: Ints) -> Floats:
    builder, last = ScheduleBuilder(), -1
    template = _add_template(context, builder, builder.add_rank_group(exchange.groups), exchange)
    repeats = Repeats(builder.build())
    for count in tokens.tolist():
        last = repeats.add(template, 0.0, 0.0, exchange.scale_per_token * count, last)
    return context.simulate_alone(repeats.schedule())
