"""The flow engine's event loop. Each moving operation is one variable of the solver."""

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.float cimport DBL_MAX
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free

from railwright.engine._agenda cimport Agenda, Operation
from railwright.engine.flow._solver cimport Solver, Variable
from railwright.kernel.heap cimport Heap, heap_discard, heap_free, heap_least, heap_pop, heap_reserve, heap_set
from railwright.kernel.memory cimport reserve, resize

# Events this close together differ by rounding only, and are solved as one batch.
cdef double SAME_TIME = 1 + 1e-14
# Bytes a second. A flow that is slower waits for a link that is down.
cdef double STANDSTILL = 1e-6


cdef struct Flow:
    double left_bytes  # at `since_s`, on the set's largest row
    double rate
    double since_s
    double drained_s  # when its last byte leaves, at this rate
    double began_s
    double stood_s  # a chain waits out an outage once, not at each hop
    double longest_s  # its longest spell at one rate so far
    int32_t bottleneck
    int32_t operation


cdef struct Pace:
    double moving_s
    double flows  # in its longest spell
    int32_t link


@cython.final
cdef class Loop:
    cdef:
        Agenda agenda
        Solver solver
        readonly double now_s
        Flow* flows  # by the solver's numbers
        Pace* paces  # by operation
        int32_t flow_room, pace_room
        Heap draining  # by `drained_s`, or an earlier time if the flow has slowed down: see `next_drained_s`
        # The timers of the first batch in order, kept out of the agenda's heap until they are due, so that it is small.
        const double[::1] timetable_s
        const int32_t[::1] timetable
        int32_t next_in_timetable
        const int32_t[::1] constraint_link
        double[::1] sent  # per set: the payload that it was given for the present routes
        # Per set: see `Timing`.
        const double[::1] unit, step_s, step_s_per_byte, network_hops, tail_s
        const int32_t[::1] depth
        const uint8_t[::1] is_ring
        double mtu

    def __init__(self, Agenda agenda not None, unit, double mtu):
        self.agenda, self.unit, self.mtu, self.sent = agenda, unit, mtu, np.zeros(len(unit))
        self.make_timetable()

    def use(self, Solver solver not None, constraint_link, timing):
        """Go on with other routes and capacities. Returns the payload that each set sent over those before."""
        cdef int32_t at, count = self.draining.size
        cdef Flow* moving = NULL
        before = self.set_bytes()
        resize(&moving, count, sizeof(Flow))
        for at in range(count):
            self.next_drained_s()
            moving[at] = self.flows[heap_pop(&self.draining)]
            self.end_spell(&moving[at])
        self.solver, self.constraint_link, self.sent = solver, constraint_link.astype(np.int32), np.zeros(len(before))
        self.step_s, self.step_s_per_byte, self.depth = timing.step_s, timing.step_s_per_byte, timing.depth
        self.network_hops, self.tail_s, self.is_ring = timing.network_hops, timing.tail_s, timing.is_ring.view(np.uint8)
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
            operation = &self.agenda.operations[flow.operation]
            so_far[operation.transfer_set] -= (
                flow.left_bytes - flow.rate * (self.now_s - flow.since_s)) / (1 + operation.flag_share)
        return np.maximum(sent, 0)

    def __dealloc__(self):
        free(self.flows)
        free(self.paces)
        heap_free(&self.draining)

    def submit(self, operations):
        cdef int32_t at, first = self.agenda.size
        reserve(&self.paces, &self.pace_room, first + len(operations), sizeof(Pace))
        for at in range(first, first + len(operations)):
            self.paces[at] = Pace(moving_s=0, flows=0, link=-1)
        self.agenda.submit(operations, self.now_s)
        if first == 0:
            self.make_timetable()

    cdef int make_timetable(self) except -1:
        cdef Heap* timers = &self.agenda.timers
        cdef int32_t at, count = timers.size
        times_s, numbers = np.full(count + 1, INFINITY), np.empty(count + 1, np.int32)
        cdef double[::1] time_s = times_s
        cdef int32_t[::1] number = numbers
        for at in reversed(range(count)):
            time_s[at], number[at] = timers.entries[at].key, timers.entries[at].item
            heap_discard(timers, number[at])
        order = np.argsort(times_s)
        self.timetable_s, self.timetable, self.next_in_timetable = times_s[order], numbers[order], 0
        return 0

    def advance(self, double until_s, int32_t completions, double change_s):
        """As `Engine.advance`, but stops at `change_s` if there is work past it, and then returns True."""
        if self.solver is None:
            raise RuntimeError("the loop needs routes first: call `use`")
        cdef double next_s, due_s
        cdef int32_t number
        cdef unsigned int batches = 0
        while self.agenda.completed.size < completions:
            next_s = min(heap_least(&self.agenda.timers), self.timetable_s[self.next_in_timetable],
                         self.next_drained_s())
            if INFINITY > next_s > change_s <= until_s:
                self.now_s = max(self.now_s, change_s)
                return True
            if next_s > until_s or next_s == INFINITY:
                self.now_s = max(self.now_s, until_s) if until_s < INFINITY else self.now_s
                break
            self.now_s = max(self.now_s, next_s)
            due_s = min(self.now_s * SAME_TIME, DBL_MAX)  # What is empty is due at infinity.
            while self.next_drained_s() <= due_s:
                self.finish(heap_pop(&self.draining))
            while self.timetable_s[self.next_in_timetable] <= due_s:
                heap_set(&self.agenda.timers, self.timetable[self.next_in_timetable],
                         self.timetable_s[self.next_in_timetable])
                self.next_in_timetable += 1
            while heap_least(&self.agenda.timers) <= due_s:
                number = self.agenda.fire()
                if number >= 0:
                    self.begin(number)
            self.solver.solve()
            self.apply_rates()
            batches += 1
            if batches % 64 == 0:
                PyErr_CheckSignals()
        return False

    def pace(self):
        """Per operation: how long its data moved; and the flows on the link that held it in its longest spell, and that
        link."""
        reals, links = np.empty((2, self.agenda.size)), np.empty(self.agenda.size, np.int64)
        cdef double[:, ::1] real = reals
        cdef int64_t[::1] link = links
        cdef int32_t at
        for at in range(self.agenda.size):
            real[0, at], real[1, at], link[at] = self.paces[at].moving_s, self.paces[at].flows, self.paces[at].link
        return (*reals, links)

    cdef int begin(self, int32_t number) except -1:
        cdef Operation* operation = &self.agenda.operations[number]
        cdef double size_bytes = operation.size_bytes * operation.steps * self.unit[operation.transfer_set]
        if size_bytes == 0:
            self.deliver(number, self.now_s)
            return 0
        return self.add(Flow(left_bytes=size_bytes * (1 + operation.flag_share), rate=0, since_s=self.now_s,
                             drained_s=INFINITY, began_s=self.now_s, stood_s=0, longest_s=-1, bottleneck=-1,
                             operation=number))

    cdef int add(self, Flow flow) except -1:
        cdef const Operation* operation = &self.agenda.operations[flow.operation]
        cdef int32_t variable = self.solver.add(operation.transfer_set)
        reserve(&self.flows, &self.flow_room, variable + 1, sizeof(Flow))
        heap_reserve(&self.draining, self.flow_room)
        self.sent[operation.transfer_set] += flow.left_bytes / (1 + operation.flag_share)
        flow.rate = 0
        self.flows[variable] = flow
        return 0

    cdef int finish(self, int32_t variable) except -1:
        cdef Flow* flow = &self.flows[variable]
        self.end_spell(flow)
        self.paces[flow.operation].moving_s = self.now_s - flow.began_s
        self.deliver(flow.operation, flow.began_s + flow.stood_s)
        return self.solver.remove(variable)

    cdef void apply_rates(self) noexcept:
        cdef int32_t at, number, place
        cdef Variable* variable
        cdef Flow* flow
        for at in range(self.solver.changed.size):
            number = self.solver.changed.items[at]
            variable, flow = &self.solver.variables[number], &self.flows[number]
            variable.changed = False
            if variable.rate > 0 and variable.rate != flow.rate:
                self.end_spell(flow)
                flow.rate, flow.bottleneck = variable.rate, variable.bottleneck
                flow.drained_s = self.now_s + flow.left_bytes / flow.rate
                place = self.draining.position[number]
                if place < 0 or flow.drained_s < self.draining.entries[place].key:
                    heap_set(&self.draining, number, flow.drained_s)
        self.solver.changed.size = 0

    cdef inline double next_drained_s(self) noexcept:
        """Rates change many times in a flow's life, so one that is late moves back only when it comes to the top."""
        cdef int32_t first
        while self.draining.size:
            first = self.draining.entries[0].item
            if not self.flows[first].drained_s > heap_least(&self.draining):
                break
            heap_set(&self.draining, first, self.flows[first].drained_s)
        return heap_least(&self.draining)

    cdef void end_spell(self, Flow* flow) noexcept:
        cdef double spell_s = self.now_s - flow.since_s
        if flow.rate > 0 and spell_s > flow.longest_s:
            flow.longest_s = spell_s
            self.paces[flow.operation].flows = self.solver.constraints[flow.bottleneck].capacity / flow.rate
            self.paces[flow.operation].link = self.constraint_link[flow.bottleneck]
        if 0 < flow.rate < STANDSTILL:
            flow.stood_s += spell_s
        flow.left_bytes = max(flow.left_bytes - flow.rate * spell_s, 0)
        flow.since_s = self.now_s

    cdef void deliver(self, int32_t number, double began_s) noexcept:
        """The last byte has left. It arrives one hop later, unless a chain of forwarded slices takes longer."""
        cdef Operation* operation = &self.agenda.operations[number]
        cdef int32_t at = operation.transfer_set
        cdef double step_bytes = operation.size_bytes * self.unit[at]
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
        self.agenda.deliver(number, delivered_s, delivered_s + self.tail_s[at])
