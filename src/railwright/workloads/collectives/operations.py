"""The one table of collectives: their algorithms, and how nccl-tests counts their bandwidth."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from railwright.schedule import Transfers
from railwright.workloads.collectives import tuning
from railwright.workloads.collectives.direct import to_all, to_next
from railwright.workloads.collectives.groups import Groups
from railwright.workloads.collectives.in_switch import nvls, nvls_tree, sharp
from railwright.workloads.collectives.ring import chain_from_root, chain_to_root, ring
from railwright.workloads.collectives.span import Span
from railwright.workloads.collectives.torus import lacks_torus, torus_cost, torus_hops, torus_rings
from railwright.workloads.collectives.tree import double_tree

Op = Literal["all_reduce", "all_gather", "reduce_scatter", "all_to_all", "broadcast", "reduce", "send_recv"]
AlgorithmName = Literal["ring", "tree", "nvls", "nvls_tree", "sharp", "direct", "pxn", "torus"]


@dataclass(frozen=True)
class Algorithm:
    transfers: Callable[[Groups], Transfers]
    cost: Callable[[tuning.Call], tuning.Cost]
    in_chunks: bool = False
    """Whether a transfer carries one rank's part of the data at a time, instead of all of it."""
    laps: int = 0
    """How often a chunk goes round the ring to reach every rank."""
    hops: Callable[[Span], int] = lambda span: span.ranks - 1
    """In one lap."""
    pipelined: bool = False
    protocols: tuple[tuning.Protocol, ...] = ("ll", "ll128", "simple")
    in_tuner: bool = True
    """Whether the library can rank it by its expected time. If not, `auto` simulates it."""
    lacks: Callable[[Span], str | None] = lambda span: None
    """What it needs that these ranks or their fabric do not have, in words."""
    worth_trying: Callable[[Span], bool] = lambda span: True

    def steps(self, span: Span) -> int:
        return self.laps * self.hops(span) or 1


Algorithms = dict[AlgorithmName, Algorithm]


@dataclass(frozen=True)
class Operation:
    algorithms: Algorithms
    """In order of preference, where times are equal."""
    bus_factor: Callable[[int], float]
    """What the busiest of so many ranks must at least send or receive, per byte of the size."""
    domain_factor: Callable[[int, int, int], float]
    """The same for the NICs of a domain, given its ranks, all ranks and the number of domains."""


def _others(ranks: int) -> float:
    return (ranks - 1) / ranks


def _outside(here: int, ranks: int, domains: int) -> float:
    return (ranks - here) / ranks


def _once(*_: int) -> float:
    return 1.0


def _lacks_nvls(span: Span, domains: bool) -> str | None:
    if not span.reduction_bytes_per_s:
        return "scale-up switches that reduce (Hopper or later), and equally many GPUs, 3 or more, in each domain"
    if domains != (span.domains > 1):
        return "several domains. Within one, use nvls" if domains else "one domain. Across several, use nvls_tree"
    return None


def _lacks_sharp(span: Span) -> str | None:
    if not span.fabric.backend.reduces:
        return "switches that reduce. Set networks.backend.switch: quantum-2"
    return None if span.even and span.domains > 1 else "several domains with equally many GPUs in each"


def _enables_sharp(span: Span) -> bool:
    return span.server.library is None or span.server.library.collnet


def _lacks_mesh(span: Span) -> str | None:
    scale_up = span.server.scale_up
    return None if scale_up and scale_up.mesh and span.domains == 1 else "GPUs that are all in one full mesh"


def _sends(transfers: Callable[..., Transfers], cost: Callable[..., tuning.Cost], in_chunks: bool) -> Algorithms:
    direct = Algorithm(partial(transfers, pxn=False), cost, in_chunks, protocols=("ll", "simple"), in_tuner=False)
    relayed = replace(
        direct,
        transfers=partial(transfers, pxn=True),
        worth_trying=lambda span: span.domains > 1 and span.fabric.servers.domain_size > 1,
    )
    return {"pxn": relayed, "direct": direct}


def _rings(laps: int) -> Algorithms:
    """In a mesh one ring would use one link of each GPU, so chunks may go straight to their owners instead."""
    direct = replace(_ALL_TO_ALL["direct"], transfers=partial(to_all, pxn=False, share=laps), lacks=_lacks_mesh)
    plain = Algorithm(ring, tuning.ring_cost, in_chunks=True, laps=laps)
    torus = replace(plain, transfers=torus_rings, cost=torus_cost, hops=torus_hops, in_tuner=False, lacks=lacks_torus)
    return {"ring": plain, "direct": direct, "torus": torus}


_ALL_TO_ALL = _sends(to_all, tuning.all_to_all_cost, in_chunks=True)
_GATHERS = _rings(1)
_in_switches = partial(Algorithm, pipelined=True, protocols=("simple",))
_ALL_REDUCES: Algorithms = _rings(2) | {
    "tree": Algorithm(double_tree, tuning.tree_cost, pipelined=True),
    "nvls": _in_switches(nvls, tuning.nvls_cost, lacks=partial(_lacks_nvls, domains=False)),
    "nvls_tree": _in_switches(nvls_tree, tuning.nvls_tree_cost, lacks=partial(_lacks_nvls, domains=True)),
    "sharp": _in_switches(sharp, tuning.sharp_cost, lacks=_lacks_sharp, worth_trying=_enables_sharp),
}

OPERATIONS: dict[Op, Operation] = {
    "all_reduce": Operation(
        _ALL_REDUCES, lambda ranks: 2 * _others(ranks), lambda here, ranks, domains: 2 * _others(domains)
    ),
    "all_gather": Operation(_GATHERS, _others, _outside),
    "reduce_scatter": Operation(_GATHERS, _others, _outside),
    "all_to_all": Operation(_ALL_TO_ALL, _others, lambda here, ranks, domains: here * (ranks - here) / ranks),
    "broadcast": Operation({"ring": Algorithm(chain_from_root, tuning.chain_cost, pipelined=True)}, _once, _once),
    "reduce": Operation({"ring": Algorithm(chain_to_root, tuning.chain_cost, pipelined=True)}, _once, _once),
    "send_recv": Operation(_sends(to_next, tuning.send_cost, in_chunks=False), _once, _once),
}
