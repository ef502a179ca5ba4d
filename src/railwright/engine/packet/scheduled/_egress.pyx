"""The leaf where data leaves: it deals out credit at each host's line rate, and puts what arrives back in order."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from railwright.engine.packet.buffers._shared cimport among
from railwright.engine.packet.core._island cimport keep, schedule, withdraw
from railwright.engine.packet.core._messages cimport unwrap
from railwright.engine.packet.core._state cimport (
    GRANT, LEAF_TIMER, PRIORITIES, REQUEST, RESENT, Island, Packet, Port, Protocol, Tables, Time,
)
from railwright.engine.packet.scheduled._stage cimport GIVE_UP, GRANT_NEXT, Stage, Tag, host_group, tag_of
from railwright.engine.packet.scheduled._table cimport Table, free_tables, number_of
from railwright.kernel.memory cimport zeroed

cdef enum:
    LOOKS_PER_WINDOW = 16  # while a host's window is full


cdef struct Source:
    # One virtual output queue, seen from here.
    uint64_t key
    # Running totals of bytes.
    int64_t asked
    int64_t granted
    int64_t expected
    int64_t settled  # passed on, or given up for lost
    Time active  # when credit last went out or data was passed on
    Tag tag
    int32_t outlet
    int32_t reply_to
    int32_t next_listed
    int32_t early  # packets that wait for one before them, in a list by their place
    int32_t first_early
    int32_t last_early
    bint listed
    bint timing


cdef struct Line:
    # The sources of one priority that want credit.
    int64_t owed  # granted and not settled
    double turn  # bytes granted over its weight; the least goes next
    int32_t size
    int32_t first
    int32_t last


cdef struct Outlet:
    uint64_t address
    Time free_at
    double turn  # of the last grant
    bint timing
    Line lines[PRIORITIES]


cdef inline int64_t owed(const Source* source) noexcept nogil:
    return max(source.granted - source.settled, 0)


cdef inline int32_t ahead(const Packet* packet, int64_t total) noexcept nogil:
    return <int32_t>(packet.value - <uint32_t>total)


@cython.final
cdef class Egress(Stage):
    cdef Table* sources  # per node
    cdef Table* outlets
    cdef int64_t credit
    cdef Time window  # the most that may be granted and not yet sent to a host, as time at its line rate

    def __init__(self, int32_t nodes, Time timeout, int64_t credit, Time window):
        zeroed(&self.sources, nodes, sizeof(Table))
        zeroed(&self.outlets, nodes, sizeof(Table))
        self.nodes, self.timeout, self.credit, self.window = nodes, timeout, credit, window

    def __dealloc__(self):
        free_tables(self.sources, self.nodes)
        free_tables(self.outlets, self.nodes)

    cdef int take(self, Island* here, int32_t device, Packet* packet) except -1 nogil:
        cdef int32_t node = here.world.devices[device].node
        cdef Tag tag = tag_of(packet)
        cdef uint64_t key = <uint64_t>tag.ingress << 35 | <uint64_t>packet.address << 3 | tag.priority
        cdef int32_t number = number_of(&self.sources[node], key, sizeof(Source))
        cdef Source* source = self.source(here, device, number)
        if packet.kind != REQUEST:
            self.reassemble(here, device, source, packet)
            return self.watch(here, device, number)
        source.tag, source.reply_to, source.asked = tag, packet.sequence, unwrap(source.asked, packet.value)
        source.outlet = number_of(&self.outlets[node], packet.address, sizeof(Outlet))
        cdef Outlet* outlet = self.outlet(here, device, source.outlet)
        if source.granted < source.asked and not source.listed:
            self.enlist(here, device, number)
            if not outlet.timing:
                outlet.timing = True
                schedule(here, max(here.now, outlet.free_at), LEAF_TIMER, device, source.outlet << 2 | GRANT_NEXT)
        return self.tell(here, device, source) if packet.flags & RESENT else 0

    cdef int ring(self, Island* here, int32_t device, int32_t timer, int32_t number) except -1 nogil:
        return self.grant(here, device, number) if timer == GRANT_NEXT else self.give_up(here, device, number)

    cdef int grant(self, Island* here, int32_t device, int32_t outlet_number) except -1 nogil:
        cdef Outlet* outlet = self.outlet(here, device, outlet_number)
        cdef const Protocol* protocol = here.world.devices[device].protocol
        cdef int32_t group = host_group(here, device, outlet.address), priority, best = -1
        cdef double bytes_per_ps = line_rate(here, group)
        outlet.timing = False
        for priority in range(PRIORITIES - 1, -1, -1):
            if not outlet.lines[priority].size:
                continue
            outlet.timing = True
            if group < 0 or outlet.lines[priority].owed + queued(here, group, priority) >= self.window * bytes_per_ps:
                continue
            if best < 0 or among(protocol.strict, priority) or outlet.lines[priority].turn < outlet.lines[best].turn:
                best = priority
            if among(protocol.strict, priority):
                break
        if best < 0:
            if outlet.timing:
                schedule(here, here.now + self.window // LOOKS_PER_WINDOW + 1, LEAF_TIMER, device,
                         outlet_number << 2 | GRANT_NEXT)
            return 0

        cdef Line* line = &outlet.lines[best]
        cdef int32_t number = line.first
        cdef Source* source = self.source(here, device, number)
        cdef int64_t size = min(source.asked - source.granted, self.credit), before = owed(source)
        source.granted += size
        line.owed += owed(source) - before
        line.first, line.size, source.listed, source.active = source.next_listed, line.size - 1, False, here.now
        if not among(protocol.strict, best):
            outlet.turn = line.turn
            line.turn += <double>size / protocol.quantum[best]
        if source.granted < source.asked:
            self.enlist(here, device, number)
        outlet.free_at = here.now + <Time>(size / bytes_per_ps + 0.5)
        schedule(here, outlet.free_at, LEAF_TIMER, device, outlet_number << 2 | GRANT_NEXT)
        self.watch(here, device, number)
        return self.tell(here, device, source)

    cdef void enlist(self, Island* here, int32_t device, int32_t number) noexcept nogil:
        cdef Source* source = self.source(here, device, number)
        cdef Outlet* outlet = self.outlet(here, device, source.outlet)
        cdef Line* line = &outlet.lines[source.tag.priority]
        if line.size:
            self.source(here, device, line.last).next_listed = number
        else:
            line.first, line.turn = number, max(line.turn, outlet.turn)
        line.last, line.size, source.listed = number, line.size + 1, True

    cdef int tell(self, Island* here, int32_t device, const Source* source) except -1 nogil:
        cdef Packet grant = self.message(here.world.devices[device].protocol, GRANT, source.tag, source.reply_to,
                                         <uint32_t>source.granted)
        grant.sequence = self.outlet(here, device, source.outlet).address
        return self.send(here, device, &grant)

    cdef int reassemble(self, Island* here, int32_t device, Source* source, Packet* packet) except -1 nogil:
        if ahead(packet, source.expected) < 0:
            return self.forward(here, device, packet)  # It was given up too soon.
        packet.time = here.now
        cdef int32_t slot = keep(here, packet)
        cdef int32_t* link = &source.first_early
        if source.early and ahead(packet, here.pool[source.last_early].value) < 0:
            while ahead(packet, here.pool[link[0]].value) > 0:
                link = &here.pool[link[0]].next
            here.pool[slot].next = link[0]
        else:
            link = &here.pool[source.last_early].next if source.early else link
            source.last_early = slot
        link[0] = slot
        source.early += 1
        return self.pass_on(here, device, source)

    cdef int pass_on(self, Island* here, int32_t device, Source* source) except -1 nogil:
        """All that is next in order, or has waited for the timeout."""
        cdef Packet packet
        while source.early and (ahead(&here.pool[source.first_early], source.expected) == 0
                                or here.now - here.pool[source.first_early].time >= self.timeout):
            withdraw(here, source.first_early, &packet)
            source.first_early, source.early, source.active = packet.next, source.early - 1, here.now
            source.expected += ahead(&packet, source.expected) + packet.size
            self.settle(here, device, source, source.expected)
            self.forward(here, device, &packet)
        return 0

    cdef int give_up(self, Island* here, int32_t device, int32_t number) except -1 nogil:
        """Lost data must neither hold up what follows it, nor fill the host's window for good."""
        cdef Source* source = self.source(here, device, number)
        source.timing = False
        self.pass_on(here, device, source)
        if not source.early and here.now - source.active >= self.timeout:
            self.settle(here, device, source, source.granted)
        return self.watch(here, device, number)

    cdef int watch(self, Island* here, int32_t device, int32_t number) except -1 nogil:
        cdef Source* source = self.source(here, device, number)
        if source.timing or not (source.early or owed(source)):
            return 0
        cdef Time since = here.pool[source.first_early].time if source.early else source.active
        source.timing = True
        return schedule(here, max(since + self.timeout, here.now), LEAF_TIMER, device, number << 2 | GIVE_UP)

    cdef void settle(self, Island* here, int32_t device, Source* source, int64_t total) noexcept nogil:
        cdef int64_t before = owed(source)
        source.settled = max(source.settled, total)
        self.outlet(here, device, source.outlet).lines[source.tag.priority].owed += owed(source) - before

    cdef inline Source* source(self, const Island* here, int32_t device, int32_t number) noexcept nogil:
        return &(<Source*>self.sources[here.world.devices[device].node].items)[number]

    cdef inline Outlet* outlet(self, const Island* here, int32_t device, int32_t number) noexcept nogil:
        return &(<Outlet*>self.outlets[here.world.devices[device].node].items)[number]


cdef inline double line_rate(const Island* here, int32_t group) noexcept nogil:
    cdef const Tables* routes = &here.world.routes
    cdef double bytes_per_ps = 0
    cdef int64_t at
    if group >= 0:
        for at in range(routes.group_first[group], routes.group_first[group + 1]):
            bytes_per_ps += 1 / here.world.ports[routes.group_port[at]].ps_per_byte
    return bytes_per_ps


cdef inline int64_t queued(const Island* here, int32_t group, int32_t priority) noexcept nogil:
    cdef const Tables* routes = &here.world.routes
    cdef const Port* port
    cdef int64_t at, size = 0
    for at in range(routes.group_first[group], routes.group_first[group + 1]):
        port = &here.world.ports[routes.group_port[at]]
        size += port.queues[priority ^ routes.group_lane[group]].bytes
    return size
