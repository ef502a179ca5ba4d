"""Packet trimming: data that does not fit loses its payload, and its header goes ahead to tell the receiver."""

cimport cython

from railwright.engine.packet.buffers._shared cimport SharedBuffer
from railwright.engine.packet.core._partition cimport random_below
from railwright.engine.packet.core._queues cimport queue_of
from railwright.engine.packet.core._state cimport (
    DATA, TRIMMED, TRIMMED_AT_LAST_HOP, Device, Packet, Partition, Port, Queue,
)

cdef enum:
    CONTROL_QUEUE_LIMITS = 2


@cython.final
cdef class TrimmingBuffer(SharedBuffer):
    cdef int admit(self, Partition* here, Device* device, Port* out, Packet* packet) except -1 nogil:
        if packet.kind == DATA and not SharedBuffer.has_room(self, device, out, packet, 1):
            self.trim(here, device, out, packet)
        if packet.kind != DATA and not SharedBuffer.has_room(self, device, out, packet, CONTROL_QUEUE_LIMITS):
            return False
        device.used += packet.size
        return True

    cdef void trim(self, Partition* here, Device* device, Port* out, Packet* packet) noexcept nogil:
        # Trim this packet or the queue's tail at random, as NDP does, to avoid phase effects between flows.
        cdef Queue* queue = &out.queues[queue_of(packet)]
        cdef Packet* newest = &here.pool[queue.tail] if queue.head >= 0 else NULL
        if newest != NULL and newest.kind == DATA and newest.size == packet.size and random_below(here, 2):
            newest[0], packet[0] = packet[0], newest[0]
            newest.next = -1
        packet.kind = TRIMMED
        packet.priority = device.protocol.control_priority
        packet.size = min(packet.size, device.protocol.control_bytes)
        if out.to_host:
            packet.flags |= TRIMMED_AT_LAST_HOP
        out.trims += 1
