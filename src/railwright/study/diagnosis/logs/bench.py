"""Runs a test of nccl-tests on a design, or on a changed one."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from railwright.arrays import Floats, Ints
from railwright.fabric.balancers import Ecmp
from railwright.fabric.failures.faults import Faults
from railwright.fabric.network import Fabric
from railwright.run.engines import try_out
from railwright.run.workload import fabric_of
from railwright.spec import Design
from railwright.workload.base import Context
from railwright.workload.collectives.operations import OPERATIONS, Op
from railwright.workload.collectives.sweep import Collective

_FABRICS_KEPT = 4


@dataclass(frozen=True)
class Trial:
    op: Op
    groups: Ints
    sizes: Ints
    variables: Mapping[str, str] = field(default_factory=dict)
    """NCCL's. Those that choose the algorithm, the protocol, queue pairs, PXN or NVLink between servers take effect."""


def busbw_GBps(trial: Trial, time_s: Floats) -> Floats:
    return np.asarray(trial.sizes / time_s / 1e9 * OPERATIONS[trial.op].bus_factor(trial.groups.shape[1]))


class Bench:
    def __init__(self, design: Design) -> None:
        self.design, self.fabric = design, _steady(fabric_of(design))
        self._changed: dict[str, Fabric] = {}

    def time_s(self, trial: Trial, changes: Mapping[str, Any] | None = None, seed: int | None = None) -> Floats:
        fabric = _as_set(self._fabric(changes) if changes else self.fabric, trial.variables)
        seed = self.design.simulation.seed if seed is None else seed
        alone = partial(try_out, fabric.healthy, seed)
        context = Context(fabric, trial.groups, seed, True, alone, self.design.costing.gpu_hour_usd)
        schedule = _sweep(trial).job(context).schedule
        if trial.variables.get("NCCL_PXN_DISABLE") == "1":
            transfers = schedule.transfers
            schedule = replace(schedule, transfers=replace(transfers, pxn=np.zeros_like(transfers.pxn)))
        return try_out(fabric, seed, schedule)

    def _fabric(self, changes: Mapping[str, Any]) -> Fabric:
        if (key := json.dumps(changes)) not in self._changed:
            if len(self._changed) == _FABRICS_KEPT:
                del self._changed[next(iter(self._changed))]
            self._changed[key] = _steady(fabric_of(self.design.changed(changes)))
        return self._changed[key]


def _steady(fabric: Fabric) -> Fabric:
    """A log does not say when it ran, so only failures that last throughout count."""
    lasting = tuple(each for each in fabric.faults.cables if each.start_s == 0 and each.end_s == float("inf"))
    return replace(fabric, faults=Faults(lasting))


def _as_set(fabric: Fabric, variables: Mapping[str, str]) -> Fabric:
    servers, backend = fabric.servers, fabric.backend
    if variables.get("NCCL_MNNVL_ENABLE") == "0" and servers.server.domain:
        fabric = replace(fabric, servers=replace(servers, server=servers.server.model_copy(update={"domain": None})))
    pairs = variables.get("NCCL_IB_QPS_PER_CONNECTION", "")
    if isinstance(backend.balancer, Ecmp) and pairs in map(str, range(1, 129)):
        hashed = replace(backend, balancer=Ecmp(queue_pairs=int(pairs)))
        fabric = replace(
            fabric, roles={role: hashed if each is backend else each for role, each in fabric.roles.items()}
        )
    return fabric


def _sweep(trial: Trial) -> Collective:
    algorithm, protocol = (trial.variables.get(name, "").lower() for name in ("NCCL_ALGO", "NCCL_PROTO"))
    algorithms, chosen = OPERATIONS[trial.op].algorithms, dict[str, str]()
    if algorithm in ("ring", "tree") and algorithm in algorithms:
        chosen["algorithm"] = algorithm
    if "ring" in algorithms and protocol in algorithms["ring"].protocols:
        chosen["protocol"] = protocol
    return Collective.model_validate({"op": trial.op, "sizes": trial.sizes.tolist(), **chosen})
