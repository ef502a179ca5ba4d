"""The service as time passes: requests arrive, batches iterate, and the KV cache moves."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from heapq import heappop, heappush
from itertools import count
from typing import Any, Self

import numpy as np

from railwright.errors import InputError
from railwright.formats.request_trace import RequestTrace
from railwright.schedule import Operations, Repeats
from railwright.workloads.base import Completions, Job, Submission
from railwright.workloads.inference.clients import Clients, Delays
from railwright.workloads.inference.kv_transfer import KvTransfer
from railwright.workloads.inference.pool import Pool, PoolPlan, Worker
from railwright.workloads.inference.request_log import RequestLog
from railwright.workloads.inference.settings import Target

MAX_OPERATIONS = 2_000_000
EVENTS_PER_SUBMISSION = 1000


@dataclass(frozen=True)
class InferenceJob(Job):
    """Until it has run, its schedule holds the templates that it repeats."""

    gpus: int
    requests: RequestTrace
    concurrency: int | None
    clients: Clients | None
    delays: Delays
    target: Target | None
    pools: list[PoolPlan]
    """One, or prefill and then decode."""
    kv_transfer: KvTransfer | None
    end_template: int
    service: "Service | None" = None
    """Once it has run."""

    def drive(self) -> Generator[Submission, Completions, Self]:
        service = Service(self)
        yield from service.run()
        return replace(self, schedule=service.operations.schedule(), service=service)


class Service:
    """Keeps its own queue of events. Only traffic that other traffic could delay goes through the engine."""

    def __init__(self, job: InferenceJob) -> None:
        self._job, self.operations = job, Repeats(job.schedule)
        self.log = RequestLog(job.requests)
        self.pools = [Pool(plan, self.log) for plan in job.pools]
        self._events: list[tuple[float, int, Callable[..., None], tuple[Any, ...]]] = []
        self._tickets = count()
        self._in_engine: dict[int, tuple[Callable[..., None], tuple[Any, ...]]] = {}
        self._senders: dict[int, tuple[Worker, int]] = {}
        self._now_s, self._sent, self._finished = 0.0, 0, 0

    def run(self) -> Generator[Submission, Completions, None]:
        if self._job.concurrency:
            for _ in range(self._job.concurrency):
                self._send(0.0)
        else:
            self._at(0.0, self._send_on_time)
        engine_s = 0.0
        while self._finished < len(self.log):
            # With nothing in the engine, nothing there can change what happens next, so the service runs ahead.
            for _ in range(EVENTS_PER_SUBMISSION):
                if not self._events or (self._in_engine and self._events[0][0] > engine_s):
                    break
                self._now_s, _, action, arguments = heappop(self._events)
                action(*arguments)
            wake_s = self._events[0][0] if self._events else np.inf if self._in_engine else 0.0
            engine_s, completed = yield Submission(self._take(), wake_s, self._finished / len(self.log))
            for operation in completed:
                if operation in self._in_engine:
                    action, arguments = self._in_engine.pop(operation)
                    self._at(engine_s, action, *arguments)
        self.operations.add(self._job.end_template, max(self.log.last_seen_s), 0.0, 0.0)
        yield Submission(self._take(), 0.0, 1.0)

    def _take(self) -> Operations | None:
        if len(self.operations) > MAX_OPERATIONS:
            raise InputError(
                f"after {self._finished:,} requests the service has crossed the network {MAX_OPERATIONS:,} times, "
                "which is the limit. Use fewer requests or fewer replicas.",
                key=("requests",),
            )
        return self.operations.take()

    def _at(self, time_s: float, action: Callable[..., None], *arguments: object) -> int:
        heappush(self._events, (time_s, ticket := next(self._tickets), action, arguments))
        return ticket

    def _send_on_time(self) -> None:
        self._send(self._now_s)
        if self._sent < len(self.log):
            self._at(float(self._job.requests.sent_s[self._sent]), self._send_on_time)

    def _send(self, time_s: float) -> None:
        if (request := self._sent) < len(self.log):
            self._sent, self.log.sent_s[request] = request + 1, time_s
            self._at(time_s + float(self._job.delays.upload_s[request]), self._arrive, request)

    def _arrive(self, request: int) -> None:
        self.log.arrived_s[request] = self._now_s
        self._wake(self.pools[0].assign(request))

    def _wake(self, worker: Worker) -> None:
        """The worker has something new to do, and takes it up once the present iteration is over."""
        stretch = worker.stretch
        if worker.ticket < 0:
            self._move_on_at(self._now_s, worker)
        elif stretch and stretch.iterations > 1:
            worker.stretch = cut = stretch.cut(self._now_s - worker.began_s)
            if cut.iterations < stretch.iterations:
                self._move_on_at(max(worker.began_s + cut.duration_s(cut.iterations), self._now_s), worker)

    def _move_on_at(self, time_s: float, worker: Worker) -> None:
        worker.ticket = next(self._tickets)
        self._at(time_s, self._move_on, worker, worker.ticket)

    def _move_on(self, worker: Worker, ticket: int) -> None:
        if ticket != worker.ticket:
            return
        batch, stretch, worker.stretch = worker.batch, worker.stretch, None
        if stretch:
            worker.pool.busy_s += self._now_s - worker.began_s
            if batch.traffic.crossing:
                worker.pool.network_s += self._now_s - worker.began_s - stretch.first_s
            prefilled, decoded = batch.complete(stretch)
            for request in decoded:
                self._finish(worker, request)
            for request in prefilled:
                self._after_prefill(worker, request)
        while worker.joining:
            batch.start_decoding(worker.joining.pop())
        self._admit(worker)
        worker.begin(self._now_s)
        self._start(worker)

    def _start(self, worker: Worker) -> None:
        stretch, crossing = worker.stretch, worker.batch.traffic.crossing
        if not stretch:
            worker.ticket = -1
        elif not crossing:
            self._move_on_at(self._now_s + stretch.duration_s(stretch.iterations), worker)
        else:
            tokens, last = stretch.tokens, -1
            duration_s = max(stretch.first_s + sum(each.remainder.at(tokens) for each in crossing), 0.0)
            for each in crossing:
                last = self.operations.add(each.template, self._now_s, duration_s, each.scale_per_token * tokens, last)
                duration_s = 0.0
            self._in_engine[last] = self._move_on, (worker, worker.ticket)

    def _admit(self, worker: Worker) -> None:
        admitted = worker.batch.admit(self._now_s)
        if worker.batch.role != "decode":
            return
        for request in admitted:
            sender, template = self._senders.pop(request)
            operation = self.operations.add(template, self._now_s, 0.0, self.log.input_tokens[request])
            self._in_engine[operation] = self._transferred, (sender, worker, request)

    def _after_prefill(self, worker: Worker, request: int) -> None:
        log, kv_transfer = self.log, self._job.kv_transfer
        log.prefilled_s[request] = log.sending_s[request] = log.first_token_s[request] = self._now_s
        if log.output_tokens[request] == 1:
            self._finish(worker, request)
        elif not kv_transfer:
            worker.batch.start_decoding(request)
        else:
            receiver, peer = self.pools[1].assign_among(kv_transfer.peers[worker.replica], request)
            templates = kv_transfer.templates[worker.replica, peer]
            self._senders[request] = worker, int(templates[request % len(templates)])
            self._admit(receiver)

    def _transferred(self, sender: Worker, receiver: Worker, request: int) -> None:
        self.log.first_token_s[request] = self._now_s
        sender.pool.release(sender, request)
        receiver.joining.append(request)
        self._wake(sender)
        self._wake(receiver)

    def _finish(self, worker: Worker, request: int) -> None:
        log, delays = self.log, self._job.delays
        worker.pool.release(worker, request)
        first_s = log.first_seen_s[request] = log.first_token_s[request] + delays.first_token_s[request]
        last_s = float(max(self._now_s + delays.last_token_s[request], first_s + delays.stream_s[request]))
        log.last_seen_s[request], self._finished = last_s, self._finished + 1
        if self._job.concurrency:
            self._at(last_s, self._send, last_s)
