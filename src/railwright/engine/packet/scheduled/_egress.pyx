"""The leaf where data leaves: it grants credit at each host's line rate, and puts what arrives back in order."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from railwright.engine.packet.buffers._shared cimport has_priority
from railwright.engine.packet.core._packets cimport unwrap
from railwright.engine.packet.core._partition cimport schedule, store_packet, take_packet
from railwright.engine.packet.core._state cimport (
    GRANT, LEAF_TIMER, PRIORITIES, REQUEST, RESENT, Packet, Partition, Port, Protocol, Tables, Time,
)
from railwright.engine.packet.scheduled._stage cimport (
    GRANT_NEXT, REASSEMBLY_TIMEOUT, LeafStage, Tag, host_group, tag_of,
)
from railwright.engine.packet.scheduled._table cimport Table, free_tables, number_of
from railwright.kernel.memory cimport zeroed

cdef enum:
    POLLS_PER_WINDOW = 16  # while a host's window is full


cdef struct RemoteVoq:
    # One virtual output queue, seen from here.
    uint64_t key
    # Running totals of bytes.
    int64_t requested
    int64_t granted
    int64_t expected
    int64_t cleared  # forwarded, or assumed lost
    Time active  # when credit last went out or data was passed on
    Tag tag
    int32_t output
    int32_t reply_to
    int32_t next_queued
    int32_t reordered  # packets that wait for an earlier one, in a list sorted by offset
    int32_t first_reordered
    int32_t last_reordered
    bint in_queue
    bint timer_armed


cdef struct GrantQueue:
    # The virtual output queues of one priority that want credit.
    int64_t outstanding  # granted, and neither forwarded nor assumed lost
    double virtual_time  # bytes granted over its weight; the least goes next
    int32_t size
    int32_t first
    int32_t last


cdef struct OutputPort:
    uint64_t address
    Time free_at
    double virtual_time  # of the last grant
    bint timer_armed
    GrantQueue queues[PRIORITIES]


cdef inline int64_t outstanding(const RemoteVoq* voq) noexcept nogil:
    return max(voq.granted - voq.cleared, 0)


cdef inline int32_t ahead(const Packet* packet, int64_t total) noexcept nogil:
    return <int32_t>(packet.value - <uint32_t>total)


@cython.final
cdef class Egress(LeafStage):
    cdef Table* voqs  # per node
    cdef Table* outputs
    cdef int64_t credit
    cdef Time window  # the most that may be granted and not yet sent to a host, as time at its line rate

    def __init__(self, int32_t nodes, Time timeout, int64_t credit, Time window):
        zeroed(&self.voqs, nodes, sizeof(Table))
        zeroed(&self.outputs, nodes, sizeof(Table))
        self.nodes = nodes
        self.timeout = timeout
        self.credit = credit
        self.window = window

    def __dealloc__(self):
        free_tables(self.voqs, self.nodes)
        free_tables(self.outputs, self.nodes)

    cdef int receive(self, Partition* here, int32_t device, Packet* packet) except -1 nogil:
        cdef int32_t node = here.fabric.devices[device].node
        cdef Tag tag = tag_of(packet)
        cdef uint64_t key = <uint64_t>tag.ingress << 35 | <uint64_t>packet.address << 3 | tag.priority
        cdef int32_t number = number_of(&self.voqs[node], key, sizeof(RemoteVoq))
        cdef RemoteVoq* voq = self.voq(here, device, number)
        if packet.kind != REQUEST:
            self.reassemble(here, device, voq, packet)
            return self.arm_timeout(here, device, number)
        voq.tag = tag
        voq.reply_to = packet.sequence
        voq.requested = unwrap(voq.requested, packet.value)
        voq.output = number_of(&self.outputs[node], packet.address, sizeof(OutputPort))
        cdef OutputPort* output = self.output(here, device, voq.output)
        if voq.granted < voq.requested and not voq.in_queue:
            self.add_to_queue(here, device, number)
            if not output.timer_armed:
                output.timer_armed = True
                schedule(here, max(here.now, output.free_at), LEAF_TIMER, device, voq.output << 2 | GRANT_NEXT)
        if packet.flags & RESENT:
            self.send_grant(here, device, voq)
        return 0

    cdef int on_timer(self, Partition* here, int32_t device, int32_t timer, int32_t number) except -1 nogil:
        if timer == GRANT_NEXT:
            return self.grant(here, device, number)
        return self.on_reassembly_timeout(here, device, number)

    cdef int grant(self, Partition* here, int32_t device, int32_t output_number) except -1 nogil:
        cdef OutputPort* output = self.output(here, device, output_number)
        cdef const Protocol* protocol = here.fabric.devices[device].protocol
        cdef int32_t group = host_group(here, device, output.address), priority, best = -1
        cdef double bytes_per_ps = line_rate(here, group)
        cdef GrantQueue* queue
        output.timer_armed = False
        for priority in range(PRIORITIES - 1, -1, -1):
            queue = &output.queues[priority]
            if not queue.size:
                continue
            output.timer_armed = True
            if group < 0 or queue.outstanding + queued(here, group, priority) >= self.window * bytes_per_ps:
                continue
            if has_priority(protocol.strict, priority):
                best = priority
                break
            if best < 0 or queue.virtual_time < output.queues[best].virtual_time:
                best = priority
        if best < 0:
            if output.timer_armed:
                schedule(here, here.now + self.window // POLLS_PER_WINDOW + 1, LEAF_TIMER, device,
                         output_number << 2 | GRANT_NEXT)
            return 0

        queue = &output.queues[best]
        cdef int32_t number = queue.first
        cdef RemoteVoq* voq = self.voq(here, device, number)
        cdef int64_t size = min(voq.requested - voq.granted, self.credit), before = outstanding(voq)
        voq.granted += size
        queue.outstanding += outstanding(voq) - before
        queue.first = voq.next_queued
        queue.size -= 1
        voq.in_queue = False
        voq.active = here.now
        if not has_priority(protocol.strict, best):
            output.virtual_time = queue.virtual_time
            queue.virtual_time += <double>size / protocol.quantum[best]
        if voq.granted < voq.requested:
            self.add_to_queue(here, device, number)
        output.free_at = here.now + <Time>(size / bytes_per_ps + 0.5)
        schedule(here, output.free_at, LEAF_TIMER, device, output_number << 2 | GRANT_NEXT)
        self.arm_timeout(here, device, number)
        return self.send_grant(here, device, voq)

    cdef void add_to_queue(self, Partition* here, int32_t device, int32_t number) noexcept nogil:
        cdef RemoteVoq* voq = self.voq(here, device, number)
        cdef OutputPort* output = self.output(here, device, voq.output)
        cdef GrantQueue* queue = &output.queues[voq.tag.priority]
        if queue.size:
            self.voq(here, device, queue.last).next_queued = number
        else:
            queue.first = number
            queue.virtual_time = max(queue.virtual_time, output.virtual_time)
        queue.last = number
        queue.size += 1
        voq.in_queue = True

    cdef int send_grant(self, Partition* here, int32_t device, const RemoteVoq* voq) except -1 nogil:
        cdef Packet grant = self.message(here.fabric.devices[device].protocol, GRANT, voq.tag, voq.reply_to,
                                         <uint32_t>voq.granted)
        grant.sequence = self.output(here, device, voq.output).address
        return self.send(here, device, &grant)

    cdef int reassemble(self, Partition* here, int32_t device, RemoteVoq* voq, Packet* packet) except -1 nogil:
        if ahead(packet, voq.expected) < 0:
            return self.forward(here, device, packet)  # It was wrongly assumed lost.
        packet.time = here.now
        cdef int32_t slot = store_packet(here, packet)
        cdef int32_t* link = &voq.first_reordered
        if voq.reordered and ahead(packet, here.pool[voq.last_reordered].value) < 0:
            while ahead(packet, here.pool[link[0]].value) > 0:
                link = &here.pool[link[0]].next
            here.pool[slot].next = link[0]
        else:
            if voq.reordered:
                link = &here.pool[voq.last_reordered].next
            voq.last_reordered = slot
        link[0] = slot
        voq.reordered += 1
        return self.release_in_order(here, device, voq)

    cdef int release_in_order(self, Partition* here, int32_t device, RemoteVoq* voq) except -1 nogil:
        """Forward every packet that is next in order, or has waited for the timeout."""
        cdef Packet packet
        while voq.reordered and (ahead(&here.pool[voq.first_reordered], voq.expected) == 0
                                 or here.now - here.pool[voq.first_reordered].time >= self.timeout):
            take_packet(here, voq.first_reordered, &packet)
            voq.first_reordered = packet.next
            voq.reordered -= 1
            voq.active = here.now
            voq.expected += ahead(&packet, voq.expected) + packet.size
            self.settle(here, device, voq, voq.expected)
            self.forward(here, device, &packet)
        return 0

    cdef int on_reassembly_timeout(self, Partition* here, int32_t device, int32_t number) except -1 nogil:
        """Lost data must neither hold up what follows it, nor fill the host's window for good."""
        cdef RemoteVoq* voq = self.voq(here, device, number)
        voq.timer_armed = False
        self.release_in_order(here, device, voq)
        if not voq.reordered and here.now - voq.active >= self.timeout:
            self.settle(here, device, voq, voq.granted)
        return self.arm_timeout(here, device, number)

    cdef int arm_timeout(self, Partition* here, int32_t device, int32_t number) except -1 nogil:
        cdef RemoteVoq* voq = self.voq(here, device, number)
        if voq.timer_armed or not (voq.reordered or outstanding(voq)):
            return 0
        cdef Time since = here.pool[voq.first_reordered].time if voq.reordered else voq.active
        voq.timer_armed = True
        return schedule(here, max(since + self.timeout, here.now), LEAF_TIMER, device, number << 2 | REASSEMBLY_TIMEOUT)

    cdef void settle(self, Partition* here, int32_t device, RemoteVoq* voq, int64_t total) noexcept nogil:
        cdef int64_t before = outstanding(voq)
        voq.cleared = max(voq.cleared, total)
        self.output(here, device, voq.output).queues[voq.tag.priority].outstanding += outstanding(voq) - before

    cdef inline RemoteVoq* voq(self, const Partition* here, int32_t device, int32_t number) noexcept nogil:
        return &(<RemoteVoq*>self.voqs[here.fabric.devices[device].node].items)[number]

    cdef inline OutputPort* output(self, const Partition* here, int32_t device, int32_t number) noexcept nogil:
        return &(<OutputPort*>self.outputs[here.fabric.devices[device].node].items)[number]


cdef inline double line_rate(const Partition* here, int32_t group) noexcept nogil:
    cdef const Tables* routes = &here.fabric.routes
    cdef double bytes_per_ps = 0
    cdef int64_t at
    if group >= 0:
        for at in range(routes.group_first[group], routes.group_first[group + 1]):
            bytes_per_ps += 1 / here.fabric.ports[routes.group_port[at]].ps_per_byte
    return bytes_per_ps


cdef inline int64_t queued(const Partition* here, int32_t group, int32_t priority) noexcept nogil:
    cdef const Tables* routes = &here.fabric.routes
    cdef const Port* port
    cdef int64_t at, size = 0
    for at in range(routes.group_first[group], routes.group_first[group + 1]):
        port = &here.fabric.ports[routes.group_port[at]]
        size += port.queues[priority ^ routes.group_lane[group]].bytes
    return size
