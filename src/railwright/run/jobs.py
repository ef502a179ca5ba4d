"""Running jobs in one engine. Each numbers its own operations and sets, and gets its own part of the Trace."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import fields, replace

import numpy as np

from railwright.arrays import Ints, offsets
from railwright.engine.base import PROGRESS_UPDATES, Engine, Progress, finish
from railwright.engine.trace import Bottlenecks, Trace
from railwright.schedule import COMPUTE, Operations, Transfers
from railwright.workloads.base import Completions, Job, Submission


class JobState:
    """A job's place in the engine."""

    def __init__(self, job: Job, first_set: int) -> None:
        self.job, self.first_set = job, first_set
        self.turns, self.turn = job.drive(), Submission()
        self.numbers = array("i")  # The engine's, for each of the job's operations.
        self.unfinished: dict[int, int] = {}  # From the engine's numbers to the job's, while the job still decides.


class JobScheduler:
    """Passes turns between the engine and the jobs that still decide."""

    def __init__(self, engine: Engine, seats: list[JobState]) -> None:
        self._engine, self.deciding = engine, list(seats)
        self.submitted = self.completed = 0
        for seat in seats:
            self._give_turn(seat, None)

    def advance(self) -> None:
        wake_s = min(seat.turn.wake_s for seat in self.deciding)
        listening = any(seat.unfinished for seat in self.deciding)
        stride = 1 if listening else self.submitted // PROGRESS_UPDATES + 1
        completed = self._engine.advance(wake_s, stride).tolist()
        if not completed and wake_s == np.inf:
            raise RuntimeError("a job waits for an operation that never completes")
        self.completed += len(completed)
        # An engine with a coarser clock may stop a rounding error short of the time that it was given.
        now_s = self._engine.now_s if len(completed) >= stride else max(self._engine.now_s, wake_s)
        for seat in list(self.deciding):
            own = [seat.unfinished.pop(number) for number in completed if number in seat.unfinished]
            if own or seat.turn.wake_s <= now_s:
                self._give_turn(seat, Completions(now_s, own))

    def _give_turn(self, seat: JobState, news: Completions | None) -> None:
        known = len(seat.numbers)
        try:
            while True:
                seat.turn = seat.turns.send(news) if news else next(seat.turns)
                if seat.turn.operations is not None:
                    self._submit(seat, seat.turn.operations)
                news = Completions(news.now_s if news else 0.0, [])
                if seat.turn.wake_s > news.now_s:
                    break
        except StopIteration as end:
            seat.job = end.value
            self.deciding.remove(seat)
        else:
            seat.unfinished.update((seat.numbers[own], own) for own in range(known, len(seat.numbers)))

    def _submit(self, seat: JobState, operations: Operations) -> None:
        first, self.submitted = self.submitted, self.submitted + len(operations)
        seat.numbers.frombytes(np.arange(first, self.submitted, dtype=np.int32).tobytes())
        if seat.first_set or len(seat.numbers) < self.submitted:
            sets, numbers = operations.transfer_set, np.frombuffer(seat.numbers, np.int32)
            sets = np.where(sets == COMPUTE, COMPUTE, sets + seat.first_set)
            before, after = numbers[operations.before], numbers[operations.after]
            operations = replace(operations, transfer_set=sets, before=before, after=after)
        self._engine.submit(operations)


def run_jobs(
    make_engine: Callable[[Transfers], Engine], jobs: Sequence[Job], progress: Progress | None = None
) -> list[tuple[Job, Trace]]:
    """Each job as it ran, with the trace of its own operations. What a trace says of links covers all jobs."""
    sets = [job.schedule.transfers for job in jobs]
    engine = make_engine(Transfers.join(sets) if len(sets) > 1 else sets[0])
    first_sets = offsets([len(each) for each in sets]).tolist()
    seats = [JobState(job, first) for job, first in zip(jobs, first_sets, strict=False)]
    table, shown = JobScheduler(engine, seats), 0.0
    while table.deciding:
        table.advance()
        done = min((seat.turn.done for seat in table.deciding), default=shown)
        if progress and done > shown + 1 / PROGRESS_UPDATES:
            progress(shown := done)
    trace = finish(engine, table.completed, table.submitted, progress)
    if len(seats) == 1:
        return [(seats[0].job, trace)]
    return [(seat.job, _part(trace, np.array(seat.numbers))) for seat in seats]


def _part(trace: Trace, numbers: Ints) -> Trace:
    cause, packets = trace.cause[numbers], trace.packets
    if packets and packets.phases:
        own = (replace(each, operations=np.flatnonzero(np.isin(numbers, each.operations))) for each in packets.phases)
        packets = replace(packets, phases=tuple(own))
    return replace(
        trace,
        start_s=trace.start_s[numbers],
        delivered_s=trace.delivered_s[numbers],
        acknowledged_s=trace.acknowledged_s[numbers],
        cause=np.where(cause < 0, cause, np.searchsorted(numbers, cause)),
        bottlenecks=Bottlenecks(*(getattr(trace.bottlenecks, field.name)[numbers] for field in fields(Bottlenecks))),
        packets=packets,
    )
