"""The flow engine's event loop. Each moving operation is one variable of the solver."""

import numpy as np

from railwright.cancellation import checkpoint

cimport cython
from libc.float cimport DBL_MAX
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free

from railwright.engine._dependencies cimport DependencyTracker, Operation
from railwright.engine.flow._solver cimport Solver, Variable
from railwright.kernel.heap cimport Heap, heap_discard, heap_free, heap_least, heap_pop, heap_reserve, heap_set
from railwright.kernel.memory cimport reserve, resize

# Events this close together differ by rounding only, and are solved as one batch.
cdef double SAME_TIME = 1 + 1e-14
# Bytes a second. A flow that is slower waits for a link that is down.
cdef double STALLED_RATE = 1e-6


cdef struct Flow:
    double left_bytes  # at `since_s`, on the set's largest row
    double rate
    double since_s
    double drained_s  # when its last byte leaves, at this rate
    double began_s
    double stalled_s  # a chain waits out an outage once, not at each hop
    double longest_s  # its longest interval at one rate so far
    int32_t bottleneck
    int32_t operation


cdef struct Bottleneck:
    double moving_s
    double flows  # in its longest interval
    int32_t link


@cython.final
cdef class EventLoop:
    cdef:
        DependencyTracker tracker
        Solver solver
        readonly double now_s
        Flow* flows  # by the solver's numbers
        Bottleneck* bottleneck_of  # by operation
        int32_t flow_capacity, bottleneck_capacity
        Heap draining  # by `drained_s`, or an earlier time if the flow has slowed down: see `next_drained_s`
        # The first batch's timers, sorted. They enter the tracker's heap only when due, which keeps it small.
        const double[::1] initial_timers_s
        const int32_t[::1] initial_timers
        int32_t next_initial
        const int32_t[::1] constraint_link
        double[::1] sent  # per set: the payload that it was given for the present routes
        # Per set: see `Timing`.
        const double[::1] max_share, step_s, step_s_per_byte, network_hops, tail_s
        const int32_t[::1] depth
        const uint8_t[::1] is_ring
        double mtu

    def __init__(self, DependencyTracker tracker not None, max_share, double mtu):
        self.tracker = tracker
        self.max_share = max_share
        self.mtu = mtu
        self.sent = np.zeros(len(max_share))
        self.sort_initial_timers()

    def set_routes(self, Solver solver not None, constraint_link, timing):
        """Go on with other routes and capacities. Returns the payload that each set sent over those before."""
        cdef int32_t at, count = self.draining.size
        cdef Flow* moving = NULL
        before = self.set_bytes()
        resize(&moving, count, sizeof(Flow))
        for at in range(count):
            self.next_drained_s()
            moving[at] = self.flows[heap_pop(&self.draining)]
            self.end_interval(&moving[at])
        self.solver = solver
        self.constraint_link = constraint_link.astype(np.int32)
        self.sent = np.zeros(len(before))
        self.step_s = timing.step_s
        self.step_s_per_byte = timing.step_s_per_byte
        self.depth = timing.depth
        self.network_hops = timing.network_hops
        self.tail_s = timing.tail_s
        self.is_ring = timing.is_ring.view(np.uint8)
        try:
            for at in range(count):
                self.add(moving[at])
        finally:
            free(moving)
        self.solver.solve()
        self.apply_rates()
        return before

    def set_bytes(self):
        """The payload that the largest transfer of each set has sent over the present routes."""
        sent = np.array(self.sent)
        cdef double[::1] so_far = sent
        cdef const Flow* flow
        cdef const Operation* operation
        cdef int32_t at
        for at in range(self.draining.size):
            flow = &self.flows[self.draining.entries[at].item]
            operation = &self.tracker.operations[flow.operation]
            so_far[operation.transfer_set] -= (
                flow.left_bytes - flow.rate * (self.now_s - flow.since_s)) / (1 + operation.flag_share)
        return np.maximum(sent, 0)

    def __dealloc__(self):
        free(self.flows)
        free(self.bottleneck_of)
        heap_free(&self.draining)

    def submit(self, operations):
        cdef int32_t at, first = self.tracker.size
        reserve(&self.bottleneck_of, &self.bottleneck_capacity, first + len(operations), sizeof(Bottleneck))
        for at in range(first, first + len(operations)):
            self.bottleneck_of[at] = Bottleneck(moving_s=0, flows=0, link=-1)
        self.tracker.submit(operations, self.now_s)
        if first == 0:
            self.sort_initial_timers()

    cdef int sort_initial_timers(self) except -1:
        cdef Heap* timers = &self.tracker.timers
        cdef int32_t at, count = timers.size
        times_s = np.full(count + 1, INFINITY)
        numbers = np.empty(count + 1, np.int32)
        cdef double[::1] time_s = times_s
        cdef int32_t[::1] number = numbers
        for at in reversed(range(count)):
            time_s[at] = timers.entries[at].key
            number[at] = timers.entries[at].item
            heap_discard(timers, number[at])
        order = np.argsort(times_s)
        self.initial_timers_s = times_s[order]
        self.initial_timers = numbers[order]
        self.next_initial = 0
        return 0

    def advance(self, double until_s, int32_t completions, double change_s):
        """As `Engine.advance`, but stops at `change_s` if there is work past it, and then returns True."""
        if self.solver is None:
            raise RuntimeError("the loop needs routes first: call `use`")
        cdef double next_s, due_s
        cdef int32_t number
        cdef unsigned int batches = 0
        while self.tracker.completed.size < completions:
            next_s = min(heap_least(&self.tracker.timers), self.initial_timers_s[self.next_initial],
                         self.next_drained_s())
            if change_s < next_s < INFINITY and change_s <= until_s:
                self.now_s = max(self.now_s, change_s)
                return True
            if next_s > until_s or next_s == INFINITY:
                if until_s < INFINITY:
                    self.now_s = max(self.now_s, until_s)
                break
            self.now_s = max(self.now_s, next_s)
            due_s = min(self.now_s * SAME_TIME, DBL_MAX)  # An empty heap's next time is infinity.
            while self.next_drained_s() <= due_s:
                self.finish(heap_pop(&self.draining))
            while self.initial_timers_s[self.next_initial] <= due_s:
                heap_set(&self.tracker.timers, self.initial_timers[self.next_initial],
                         self.initial_timers_s[self.next_initial])
                self.next_initial += 1
            while heap_least(&self.tracker.timers) <= due_s:
                number = self.tracker.fire()
                if number >= 0:
                    self.begin(number)
            self.solver.solve()
            self.apply_rates()
            batches += 1
            if batches % 64 == 0:
                checkpoint()
        return False

    def bottlenecks(self):
        """Per operation: how long its data moved, the flows on its bottleneck link, and that link.

        The bottleneck is that of its longest interval at one rate.
        """
        reals = np.empty((2, self.tracker.size))
        links = np.empty(self.tracker.size, np.int64)
        cdef double[:, ::1] real = reals
        cdef int64_t[::1] link = links
        cdef int32_t at
        for at in range(self.tracker.size):
            real[0, at] = self.bottleneck_of[at].moving_s
            real[1, at] = self.bottleneck_of[at].flows
            link[at] = self.bottleneck_of[at].link
        return (*reals, links)

    cdef int begin(self, int32_t number) except -1:
        cdef Operation* operation = &self.tracker.operations[number]
        cdef double size_bytes = operation.size_bytes * operation.steps * self.max_share[operation.transfer_set]
        if size_bytes == 0:
            self.deliver(number, self.now_s)
            return 0
        return self.add(Flow(left_bytes=size_bytes * (1 + operation.flag_share), rate=0, since_s=self.now_s,
                             drained_s=INFINITY, began_s=self.now_s, stalled_s=0, longest_s=-1, bottleneck=-1,
                             operation=number))

    cdef int add(self, Flow flow) except -1:
        cdef const Operation* operation = &self.tracker.operations[flow.operation]
        cdef int32_t variable = self.solver.add(operation.transfer_set)
        reserve(&self.flows, &self.flow_capacity, variable + 1, sizeof(Flow))
        heap_reserve(&self.draining, self.flow_capacity)
        self.sent[operation.transfer_set] += flow.left_bytes / (1 + operation.flag_share)
        flow.rate = 0
        self.flows[variable] = flow
        return 0

    cdef int finish(self, int32_t variable) except -1:
        cdef Flow* flow = &self.flows[variable]
        self.end_interval(flow)
        self.bottleneck_of[flow.operation].moving_s = self.now_s - flow.began_s
        self.deliver(flow.operation, flow.began_s + flow.stalled_s)
        return self.solver.remove(variable)

    cdef void apply_rates(self) noexcept:
        cdef int32_t at, number, place
        cdef Variable* variable
        cdef Flow* flow
        for at in range(self.solver.changed.size):
            number = self.solver.changed.items[at]
            variable = &self.solver.variables[number]
            flow = &self.flows[number]
            variable.changed = False
            if variable.rate > 0 and variable.rate != flow.rate:
                self.end_interval(flow)
                flow.rate = variable.rate
                flow.bottleneck = variable.bottleneck
                flow.drained_s = self.now_s + flow.left_bytes / flow.rate
                place = self.draining.position[number]
                if place < 0 or flow.drained_s < self.draining.entries[place].key:
                    heap_set(&self.draining, number, flow.drained_s)
        self.solver.changed.size = 0

    cdef inline double next_drained_s(self) noexcept:
        """Rates change many times in a flow's life, so a flow that has slowed is re-keyed only at the heap's top."""
        cdef int32_t first
        while self.draining.size:
            first = self.draining.entries[0].item
            if not self.flows[first].drained_s > heap_least(&self.draining):
                break
            heap_set(&self.draining, first, self.flows[first].drained_s)
        return heap_least(&self.draining)

    cdef void end_interval(self, Flow* flow) noexcept:
        cdef double interval_s = self.now_s - flow.since_s
        if flow.rate > 0 and interval_s > flow.longest_s:
            flow.longest_s = interval_s
            self.bottleneck_of[flow.operation].flows = self.solver.constraints[flow.bottleneck].capacity / flow.rate
            self.bottleneck_of[flow.operation].link = self.constraint_link[flow.bottleneck]
        if 0 < flow.rate < STALLED_RATE:
            flow.stalled_s += interval_s
        flow.left_bytes = max(flow.left_bytes - flow.rate * interval_s, 0)
        flow.since_s = self.now_s

    cdef void deliver(self, int32_t number, double began_s) noexcept:
        """The last byte has left. It arrives one hop later, unless a chain of forwarded slices takes longer."""
        cdef Operation* operation = &self.tracker.operations[number]
        cdef int32_t at = operation.transfer_set
        cdef double step_bytes = operation.size_bytes * self.max_share[at]
        cdef double slice_bytes = min(step_bytes, operation.slice_bytes)
        cdef double slice_share = slice_bytes / step_bytes if step_bytes else 1
        cdef double chain_share = slice_share if self.is_ring[at] else 1 + (self.depth[at] - 1) * slice_share
        cdef double step_s = self.step_s[at] + self.step_s_per_byte[at] * min(slice_bytes, self.mtu)
        step_s += self.network_hops[at] * operation.network_hop_s
        step_s += (self.depth[at] - self.network_hops[at]) * operation.scale_up_hop_s
        cdef double tail_s = operation.network_hop_s if self.network_hops[at] else operation.scale_up_hop_s
        # A limited operation uses its links in a burst, and then waits for its limit.
        cdef double left_s = max(self.now_s, began_s + operation.size_bytes * operation.steps * operation.s_per_byte)
        cdef double chain_s = operation.steps * step_s + chain_share * (left_s - began_s)
        cdef double delivered_s = max(left_s + tail_s + self.tail_s[at], began_s + chain_s)
        self.tracker.deliver(number, delivered_s, delivered_s + self.tail_s[at])
