"""Replicas with one role, and the choice among them."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from railwright.arrays import Ints
from railwright.workloads.inference.batch import Batch, Stretch
from railwright.workloads.inference.costs import Costs
from railwright.workloads.inference.layout import Role
from railwright.workloads.inference.request_log import RequestLog
from railwright.workloads.inference.traffic import Traffic


@dataclass(frozen=True)
class PoolPlan:
    role: Role
    costs: Costs
    replicas: int
    traffic: list[Traffic]
    """Of each replica, except those that would stay idle even with a replica for every request."""
    slowness_edges_s: list[float]
    slowness: list[list[float]]
    """Of the same replicas, up to each edge. All of a replica's GPUs wait for the slowest."""


class Worker:
    """A batch, and the stretch that it is running."""

    def __init__(self, pool: "Pool", number: int, batch: Batch) -> None:
        self.pool, self.number, self.batch = pool, number, batch
        self.replica = number % len(pool.plan.traffic)
        self.stretch: Stretch | None = None
        self.began_s = 0.0
        self.ticket = -1
        """Of the event that will next move it on, or -1 while it is idle."""
        self.joining: list[int] = []
        """Requests whose cache arrived during the stretch."""

    def begin(self, now_s: float) -> None:
        """Plans the next stretch. An iteration keeps the speed at which it began."""
        plan = self.pool.plan
        spell = bisect_right(plan.slowness_edges_s, now_s)
        stretch, left_s = self.batch.plan(plan.slowness[self.replica][spell]), plan.slowness_edges_s[spell] - now_s
        self.stretch, self.began_s = stretch.cut(left_s) if stretch and left_s < np.inf else stretch, now_s


class Pool:
    def __init__(self, plan: PoolPlan, log: RequestLog) -> None:
        self.plan, self._log = plan, log
        traffics = plan.traffic * plan.costs.parallel.pp
        self.workers = [
            Worker(self, number, Batch(log, plan.costs, traffic, plan.role)) for number, traffic in enumerate(traffics)
        ]
        self._requests = np.zeros(len(self.workers), np.int64)
        self._last_prefiller: dict[int, Worker] = {}
        self.busy_s = self.network_s = 0.0
        """Summed over workers."""

    def assign(self, request: int) -> Worker:
        """The least-loaded worker, unless another has a prefix-cache hit. That one may hold one more request for each
        halving of the tokens left to prefill."""
        worker, blocks = self.workers[self._requests.argmin()], self._log.blocks(request)
        if holder := next(
            (self._last_prefiller[block] for block in reversed(blocks) if block in self._last_prefiller), None
        ):
            prompt = self._log.input_tokens[request]
            saving = (prompt - worker.batch.cached_tokens(request)) / (prompt - holder.batch.cached_tokens(request))
            if saving > 1 and self._requests[holder.number] - self._requests[worker.number] <= np.log2(saving):
                worker = holder
        self._last_prefiller.update(dict.fromkeys(blocks, worker))
        return self._enter(worker, request)

    def assign_among(self, replicas: Ints, request: int) -> tuple[Worker, int]:
        """The worker with the fewest requests on one of these replicas, and that replica's place among them."""
        requests = self._requests.reshape(-1, len(self.plan.traffic))[:, replicas]
        stage, place = divmod(int(requests.argmin()), len(replicas))
        return self._enter(self.workers[stage * len(self.plan.traffic) + replicas[place]], request), place

    def release(self, worker: Worker, request: int) -> None:
        worker.batch.release(request)
        self._requests[worker.number] -= 1

    def _enter(self, worker: Worker, request: int) -> Worker:
        self._requests[worker.number] += 1
        worker.batch.waiting.append(request)
        return worker
