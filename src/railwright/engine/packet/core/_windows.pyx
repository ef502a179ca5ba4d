"""The packet engine's main loop.

Nothing that an island sends can arrive within a window, so the islands of one window are independent and any number of
threads gives the same result. Operations start and end between windows. Idle time and idle islands are skipped.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cython.parallel cimport prange, threadid
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free

from railwright.engine._agenda cimport Agenda
from railwright.engine.packet.core._island cimport next_time, schedule
from railwright.engine.packet.core._monitor cimport Monitor
from railwright.engine.packet.core._runs cimport Runs
from railwright.engine.packet.core._state cimport NEVER, ROW_STARTS, Island, Mailbox, News, Run, Time, Worker
from railwright.engine.packet.core._turn cimport take_turn
from railwright.engine.packet.core._world cimport Hardware
from railwright.errors import InputError
from railwright.kernel.heap cimport Heap, heap_discard, heap_free, heap_least, heap_pop, heap_reserve, heap_set
from railwright.kernel.memory cimport IntList, append, prefetch, sort_ints, zeroed


cdef extern from *:
    """
    #ifdef _OPENMP
    #define RAILWRIGHT_THREADS 1
    #else
    #define RAILWRIGHT_THREADS 0
    #endif
    """
    const bint RAILWRIGHT_THREADS

HAS_THREADS = RAILWRIGHT_THREADS

cdef enum:
    WORTH_THREADS = 32  # islands in a window

cdef double LATEST_S = 4e6  # The clock has 63 bits.


@cython.final
cdef class Windows:
    cdef:
        Agenda agenda
        Hardware hardware
        Runs runs
        Monitor monitor
        readonly Time clock
        readonly bint stalled
        readonly Time last_progress
        Time window, patience
        int64_t progress
        int32_t threads, islands
        int64_t number  # of the window
        Worker* workers
        Mailbox* mail  # by the parity of the window in which it was sent, thread and island
        Heap sleeping  # islands that had no turn in the last window, by their next event
        IntList due, were_due, ended
        uint8_t* is_due  # per island, while `due` is being made

    def __init__(self, Agenda agenda not None, Runs runs not None, Monitor monitor not None, Time window,
                 Time patience, int32_t threads):
        self.agenda, self.runs, self.hardware, self.monitor = agenda, runs, runs.hardware, monitor
        self.window, self.patience = window, patience
        zeroed(&self.workers, threads, sizeof(Worker))
        zeroed(&self.mail, 2 * <int64_t>threads * self.hardware.island_count, sizeof(Mailbox))
        self.threads, self.islands = threads, self.hardware.island_count
        zeroed(&self.is_due, self.islands, sizeof(uint8_t))
        heap_reserve(&self.sleeping, self.islands)
        for thread in range(threads):
            self.workers[thread].earliest = NEVER

    def __dealloc__(self):
        cdef int64_t at
        for at in range(2 * <int64_t>self.threads * self.islands):
            free(self.mail[at].packets)
        for at in range(self.threads):
            free(self.workers[at].addressed.items)
            free(self.workers[at].proposed.items)
            free(self.workers[at].news)
            free(self.workers[at].arrivals)
            free(self.workers[at].buckets)
        free(self.mail)
        free(self.is_due)
        free(self.workers)
        free(self.due.items)
        free(self.were_due.items)
        free(self.ended.items)
        heap_free(&self.sleeping)

    def counters(self):
        counters = [self.workers[thread].counters for thread in range(self.threads)]
        return {name: sum([each[name] for each in counters]) for name in counters[0]}

    def advance(self, double until_s, int32_t completions, int64_t turns, double break_s, double patient_from_s):
        """As `Engine.advance`, but returns True if it broke off: after so many turns of islands, or at `break_s`."""
        cdef Time start, until = to_time(until_s), stop = min(until, to_time(break_s))
        cdef Time patient_from = to_time(patient_from_s)
        self.runs.make_room(self.agenda.size)
        while self.agenda.completed.size < completions:
            start = max(self.next_moment(), self.clock)
            if self.runs.running and min(start, stop) - max(self.last_progress, patient_from) > self.patience:
                self.stalled = True
                break
            if start > stop and stop < until and (start != NEVER or self.runs.running):
                # With nothing on the network, breaks before the next event have nothing to act on.
                self.clock = max(self.clock, stop + 1 if self.runs.running else min(start, until))
                return True
            if start > until or start == NEVER:
                self.clock = max(self.clock, until) if until != NEVER else self.clock
                break
            if turns <= 0:
                return True
            self.run_window(start, min(start + self.window - 1, stop) + 1)
            turns -= self.due.size + 1
            PyErr_CheckSignals()
        return False

    def intervene(self, action):
        """Call a function that changes ports and may wake them."""
        cdef int32_t at
        for at in range(self.islands):
            self.hardware.islands[at].now, self.hardware.islands[at].worker = self.clock, &self.workers[0]
        action()
        for at in range(self.islands):
            self.put_to_sleep(at)

    cdef Time next_moment(self) except -1:
        """Late packets and old timers are not worth waiting for."""
        cdef Time moment = to_time(heap_least(&self.agenda.timers))
        cdef int32_t thread
        if moment == NEVER and not self.runs.running:
            return NEVER
        if self.sleeping.size:
            moment = min(moment, next_time(&self.hardware.islands[self.sleeping.entries[0].item]))
        for thread in range(self.threads):
            moment = min(moment, self.workers[thread].earliest)
        return moment

    cdef int run_window(self, Time start, Time end) except -1:
        cdef Time fired = self.start_operations(start, end)
        self.list_islands(end)
        if not self.due.size:
            self.clock = fired
            return 0
        self.monitor.window(self.clock, start)

        cdef int32_t at, count = self.due.size
        if self.threads > 1 and count >= WORTH_THREADS:
            for at in prange(count, nogil=True, num_threads=self.threads, schedule="dynamic", chunksize=8):
                self.turn(at, threadid(), start, end)
        else:
            for at in range(count):
                self.turn(at, 0, start, end)

        self.clock = end
        return self.gather()

    cdef inline int turn(self, int32_t at, int32_t thread, Time start, Time end) except -1 nogil:
        cdef int32_t island = self.due.items[at], following = self.due.items[min(at + 1, self.due.size - 1)]
        cdef Island* here = &self.hardware.islands[island]
        cdef Mailbox* sent_before = self.mail + (1 - self.number % 2) * self.threads * self.islands
        here.worker = &self.workers[thread]
        prefetch(self.hardware.islands[following].events)
        prefetch(sent_before[following].packets)
        take_turn(here, self.runs, sent_before + island, self.threads, self.islands, start, end)
        here.worker.earliest = min(here.worker.earliest, next_time(here))
        return 0

    cdef Time start_operations(self, Time start, Time end) except -1:
        """Returns the time of the last timer that it took."""
        cdef Time now = start
        cdef int32_t number, at, island
        cdef Run* run
        while to_time(heap_least(&self.agenda.timers)) < end:
            now = max(to_time(heap_least(&self.agenda.timers)), start)
            number = self.agenda.fire()
            if number < 0:
                continue
            self.runs.open(number, &self.agenda.operations[number], now)
            self.last_progress, run = now, &self.runs.runs[number]
            for at in range(run.size):
                island = self.runs.island[run.rows[at].listed]
                schedule(&self.hardware.islands[island], now, ROW_STARTS, number, at)
                self.put_to_sleep(island)
        return now

    cdef int list_islands(self, Time end) except -1:
        """Those with mail or an event in this window. If there are any, the mailboxes change sides."""
        cdef int32_t thread, at
        cdef Worker* worker
        self.due, self.were_due = self.were_due, self.due
        self.due.size = 0
        for thread in range(self.threads):
            worker = &self.workers[thread]
            for at in range(worker.addressed.size):
                self.add_due(worker.addressed.items[at])
            worker.addressed.size, worker.earliest = 0, NEVER
        for at in range(self.were_due.size):  # Most have mail again, and so never enter the heap.
            if not self.is_due[self.were_due.items[at]]:
                self.put_to_sleep(self.were_due.items[at])
        while heap_least(&self.sleeping) < end:
            self.add_due(heap_pop(&self.sleeping))
        self.order_due()
        self.number += self.due.size > 0
        for thread in range(self.threads):
            self.workers[thread].outboxes = self.mail + (self.number % 2 * self.threads + thread) * self.islands
        return 0

    cdef inline int add_due(self, int32_t island) except -1:
        if not self.is_due[island]:
            self.is_due[island] = True
            heap_discard(&self.sleeping, island)
            append(&self.due, island)
        return 0

    cdef void order_due(self) noexcept:
        """Any order gives the same result, but many islands run faster in the order of their memory."""
        cdef int32_t at, count = 0
        if self.due.size > self.islands // 16:
            for at in range(self.islands):
                if self.is_due[at]:
                    self.due.items[count] = at
                    count += 1
        for at in range(self.due.size):
            self.is_due[self.due.items[at]] = False

    cdef inline void put_to_sleep(self, int32_t island) noexcept:
        cdef Time time = next_time(&self.hardware.islands[island])
        if time == NEVER:
            heap_discard(&self.sleeping, island)
        else:
            heap_set(&self.sleeping, island, time)

    cdef int gather(self) except -1:
        """Take in what the threads have found, in an order that does not depend on which found what."""
        cdef int32_t thread, at
        cdef int64_t progress = 0
        cdef Worker* worker
        cdef IntList* proposed = &self.workers[0].proposed
        for thread in range(self.threads):
            worker = &self.workers[thread]
            progress += worker.counters.progress
            for at in range(worker.news_size):
                self.hear(worker.news[at])
            worker.news_size = 0
            if thread:
                for at in range(worker.proposed.size):
                    append(proposed, worker.proposed.items[at])
                worker.proposed.size = 0
        if progress > self.progress:
            self.progress, self.last_progress = progress, self.clock
        if proposed.size:
            self.monitor.consider(proposed, self.clock)
            proposed.size = 0
        sort_ints(&self.ended)
        for at in range(self.ended.size):
            self.runs.close(self.ended.items[at])
        self.ended.size = 0
        return 0

    cdef int hear(self, News news) except -1:
        cdef Run* run = &self.runs.runs[news.operation]
        run.acknowledged = max(run.acknowledged, news.time)
        if news.acknowledged:
            run.unacknowledged -= 1
        else:
            run.delivered = max(run.delivered, news.time)
            run.undelivered -= 1
            if not run.undelivered:
                self.agenda.deliver(news.operation, run.delivered * 1e-12, run.delivered * 1e-12)
        if not run.undelivered and not run.unacknowledged:
            self.agenda.operations[news.operation].acknowledged_s = run.acknowledged * 1e-12
            append(&self.ended, news.operation)
        return 0


cdef inline Time to_time(double seconds) except -1:
    if seconds == INFINITY:
        return NEVER
    if seconds > LATEST_S:
        raise InputError(f"the packet engine's clock ends at {LATEST_S:,.0f} s. Use the flow engine.")
    return <Time>(max(seconds, 0) * 1e12 + 0.5)
