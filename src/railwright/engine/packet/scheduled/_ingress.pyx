"""Virtual output queues: data waits at the leaf where it enters, by destination and priority, until it has credit."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from railwright.engine.packet.buffers._shared cimport SharedBuffer, has_priority
from railwright.engine.packet.core._packets cimport MAX_DEMAND, unwrap
from railwright.engine.packet.core._partition cimport schedule, store_packet, take_packet
from railwright.engine.packet.core._state cimport (
    GRANT, LEAF_TIMER, REQUEST, RESENT, Device, Packet, Partition, Port, Time,
)
from railwright.engine.packet.scheduled._stage cimport RETRY_REQUEST, LeafStage, Tag, set_tag, tag_of
from railwright.engine.packet.scheduled._table cimport Table, free_tables, number_of
from railwright.kernel.memory cimport zeroed


cdef struct Voq:
    uint64_t key  # the address, and then three bits of priority
    # Running totals of bytes.
    int64_t queued
    int64_t requested
    int64_t granted
    int64_t sent
    Time last_grant  # or else when the wait for one began
    int32_t head
    int32_t tail
    int32_t reply_to  # the address of a host on this leaf
    bint timer_armed


@cython.final
cdef class Ingress(LeafStage):
    cdef Table* voqs  # per node
    cdef uint8_t lossless

    def __init__(self, int32_t nodes, Time timeout, uint8_t lossless):
        zeroed(&self.voqs, nodes, sizeof(Table))
        self.nodes = nodes
        self.timeout = timeout
        self.lossless = lossless

    def __dealloc__(self):
        free_tables(self.voqs, self.nodes)

    cdef int receive(self, Partition* here, int32_t device, Packet* packet) except -1 nogil:
        cdef Table* table = &self.voqs[here.fabric.devices[device].node]
        cdef bint granting = packet.kind == GRANT
        cdef uint64_t address = packet.sequence if granting else packet.address
        cdef uint64_t key = address << 3 | (tag_of(packet).priority if granting else packet.priority)
        cdef int32_t number = number_of(table, key, sizeof(Voq))
        cdef Voq* voq = &(<Voq*>table.items)[number]
        if granting:
            voq.granted = unwrap(voq.granted, packet.value)
            voq.last_grant = here.now
        elif not self.buffer_packet(here, device, voq, packet):
            return 0
        while voq.sent < min(voq.granted, voq.queued):
            self.send_head(here, device, voq)
        if voq.requested < voq.queued:
            self.send_request(here, device, voq, False)
        if voq.sent < voq.queued and not voq.timer_armed:
            voq.timer_armed = True
            schedule(here, here.now + self.timeout, LEAF_TIMER, device, number << 2 | RETRY_REQUEST)
        return 0

    cdef int on_timer(self, Partition* here, int32_t device, int32_t timer, int32_t number) except -1 nogil:
        """The last request or grant may have been lost."""
        cdef Voq* voq = &(<Voq*>self.voqs[here.fabric.devices[device].node].items)[number]
        voq.timer_armed = voq.sent < voq.queued
        if not voq.timer_armed:
            return 0
        if here.now - voq.last_grant >= self.timeout:
            voq.last_grant = here.now
            self.send_request(here, device, voq, True)
        return schedule(here, voq.last_grant + self.timeout, LEAF_TIMER, device, number << 2 | RETRY_REQUEST)

    cdef int buffer_packet(self, Partition* here, int32_t device, Voq* voq, Packet* packet) except -1 nogil:
        """The packet counts against its host's port until it leaves the leaf, so a full queue pauses that host."""
        cdef Device* leaf = &here.fabric.devices[device]
        cdef Port* port = &here.fabric.ports[packet.port]
        cdef bint is_lossless = has_priority(self.lossless, packet.priority)
        cdef bint has_share = is_lossless or voq.queued - voq.sent <= leaf.pool - leaf.used
        if not (has_share and (<SharedBuffer>leaf.protocol.buffer).admit(here, leaf, port, packet)):
            port.drops += 1
            return False
        cdef int32_t slot = store_packet(here, packet)
        if voq.sent == voq.queued:
            voq.head, voq.last_grant = slot, here.now
        else:
            here.pool[voq.tail].next = slot
        voq.tail = slot
        voq.reply_to = here.fabric.devices[here.fabric.ports[port.peer].device].address
        voq.queued += packet.size
        return True

    cdef int send_head(self, Partition* here, int32_t device, Voq* voq) except -1 nogil:
        """Any credit lets a whole packet go. What it overdraws comes out of the next grant."""
        cdef Packet packet
        take_packet(here, voq.head, &packet)
        voq.head, packet.value = packet.next, <uint32_t>voq.sent
        voq.sent += packet.size
        set_tag(&packet, Tag(ingress=device, priority=voq.key & 7))
        return self.send(here, device, &packet)

    cdef int send_request(self, Partition* here, int32_t device, Voq* voq, bint is_retry) except -1 nogil:
        voq.requested = min(voq.queued, voq.granted + MAX_DEMAND)
        cdef Tag tag = Tag(ingress=device, priority=voq.key & 7)
        cdef Packet request = self.message(here.fabric.devices[device].protocol, REQUEST, tag, voq.key >> 3,
                                           <uint32_t>voq.requested)
        request.sequence = voq.reply_to
        if is_retry:
            request.flags = RESENT
        return self.send(here, device, &request)
