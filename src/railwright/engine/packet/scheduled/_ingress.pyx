"""Virtual output queues: data waits at the leaf where it enters, by destination and priority, until it has credit."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from railwright.engine.packet.buffers._shared cimport SharedBuffer, among
from railwright.engine.packet.core._island cimport keep, schedule, withdraw
from railwright.engine.packet.core._messages cimport LARGEST_DEMAND, unwrap
from railwright.engine.packet.core._state cimport GRANT, LEAF_TIMER, REQUEST, RESENT, Device, Island, Packet, Port, Time
from railwright.engine.packet.scheduled._stage cimport ASK_AGAIN, Stage, Tag, set_tag, tag_of
from railwright.engine.packet.scheduled._table cimport Table, free_tables, number_of
from railwright.kernel.memory cimport zeroed


cdef struct Voq:
    uint64_t key  # the address, and then three bits of priority
    # Running totals of bytes.
    int64_t queued
    int64_t asked
    int64_t granted
    int64_t sent
    Time heard  # from the egress
    int32_t head
    int32_t tail
    int32_t reply_to  # the address of a host on this leaf
    bint timing


@cython.final
cdef class Ingress(Stage):
    cdef Table* voqs  # per node
    cdef uint8_t lossless

    def __init__(self, int32_t nodes, Time timeout, uint8_t lossless):
        zeroed(&self.voqs, nodes, sizeof(Table))
        self.nodes, self.timeout, self.lossless = nodes, timeout, lossless

    def __dealloc__(self):
        free_tables(self.voqs, self.nodes)

    cdef int take(self, Island* here, int32_t device, Packet* packet) except -1 nogil:
        cdef Table* table = &self.voqs[here.world.devices[device].node]
        cdef bint granting = packet.kind == GRANT
        cdef uint64_t address = packet.sequence if granting else packet.address
        cdef uint64_t key = address << 3 | (tag_of(packet).priority if granting else packet.priority)
        cdef int32_t number = number_of(table, key, sizeof(Voq))
        cdef Voq* voq = &(<Voq*>table.items)[number]
        if granting:
            voq.granted, voq.heard = unwrap(voq.granted, packet.value), here.now
        elif not self.hold(here, device, voq, packet):
            return 0
        while voq.sent < min(voq.granted, voq.queued):
            self.send_head(here, device, voq)
        if voq.asked < voq.queued:
            self.ask(here, device, voq, False)
        if voq.sent < voq.queued and not voq.timing:
            voq.timing = True
            schedule(here, here.now + self.timeout, LEAF_TIMER, device, number << 2 | ASK_AGAIN)
        return 0

    cdef int ring(self, Island* here, int32_t device, int32_t timer, int32_t number) except -1 nogil:
        """The last request or grant may have been lost."""
        cdef Voq* voq = &(<Voq*>self.voqs[here.world.devices[device].node].items)[number]
        voq.timing = voq.sent < voq.queued
        if not voq.timing:
            return 0
        if here.now - voq.heard >= self.timeout:
            voq.heard = here.now
            self.ask(here, device, voq, True)
        return schedule(here, voq.heard + self.timeout, LEAF_TIMER, device, number << 2 | ASK_AGAIN)

    cdef int hold(self, Island* here, int32_t device, Voq* voq, Packet* packet) except -1 nogil:
        """The packet counts against its host's port until it leaves the leaf, so a full queue pauses that host."""
        cdef Device* leaf = &here.world.devices[device]
        cdef Port* port = &here.world.ports[packet.port]
        cdef bint has_share = among(self.lossless, packet.priority) or voq.queued - voq.sent <= leaf.pool - leaf.used
        if not (has_share and (<SharedBuffer>leaf.protocol.buffer).admit(here, leaf, port, packet)):
            port.drops += 1
            return False
        cdef int32_t slot = keep(here, packet)
        if voq.sent == voq.queued:
            voq.head, voq.heard = slot, here.now
        else:
            here.pool[voq.tail].next = slot
        voq.tail, voq.reply_to = slot, here.world.devices[here.world.ports[port.peer].device].address
        voq.queued += packet.size
        return True

    cdef int send_head(self, Island* here, int32_t device, Voq* voq) except -1 nogil:
        """Any credit lets a whole packet go. What it overdraws comes out of the next grant."""
        cdef Packet packet
        withdraw(here, voq.head, &packet)
        voq.head, packet.value = packet.next, <uint32_t>voq.sent
        voq.sent += packet.size
        set_tag(&packet, Tag(ingress=device, priority=voq.key & 7))
        return self.send(here, device, &packet)

    cdef int ask(self, Island* here, int32_t device, Voq* voq, bint again) except -1 nogil:
        voq.asked = min(voq.queued, voq.granted + LARGEST_DEMAND)
        cdef Packet request = self.message(here.world.devices[device].protocol, REQUEST,
                                           Tag(ingress=device, priority=voq.key & 7), voq.key >> 3, <uint32_t>voq.asked)
        request.sequence, request.flags = voq.reply_to, RESENT * again
        return self.send(here, device, &request)
