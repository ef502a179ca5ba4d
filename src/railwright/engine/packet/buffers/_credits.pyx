"""Credit flow control: a port sends only what the far end's buffer for that lane has room for."""

cimport cython
from libc.stdint cimport uint8_t

from railwright.engine.packet.buffers._shared cimport SharedBuffer, has_priority
from railwright.engine.packet.core._queues cimport block, ingress_queue_of, wake
from railwright.engine.packet.core._state cimport Device, Packet, Partition, Port, Protocol

cdef enum:
    RETURNS_PER_BUFFER = 8


@cython.final
cdef class CreditBuffer(SharedBuffer):
    """A port's `headroom` is the size of its buffer for each lane."""

    def __init__(self):
        super().__init__(0)

    cdef int admit(self, Partition* here, Device* device, Port* out, Packet* packet) except -1 nogil:
        return True

    cdef int release(self, Partition* here, Device* device, const Packet* packet) except -1 nogil:
        return self.bypass(here, packet)

    cdef int bypass(self, Partition* here, const Packet* packet) except -1 nogil:
        cdef Port* ingress = &here.fabric.ports[packet.port]
        cdef uint8_t lane = ingress_queue_of(packet)
        ingress.ingress_counters[lane].held += packet.size
        if ingress.ingress_counters[lane].held >= ingress.headroom // RETURNS_PER_BUFFER:
            ingress.frames_due |= 1 << lane
            wake(here, ingress)
        return 0

    cdef void write_frame(self, Port* port, Packet* frame) noexcept nogil:
        frame.value = port.ingress_counters[frame.priority].held
        port.ingress_counters[frame.priority].held = 0

    cdef int read_frame(self, Partition* here, Port* port, const Packet* frame) except -1 nogil:
        cdef const Protocol* protocol = here.fabric.devices[port.device].protocol
        port.queues[frame.priority].credit += frame.value
        cdef bint fits_packet = port.queues[frame.priority].credit >= protocol.mtu + protocol.header
        if has_priority(port.blocked, frame.priority) and fits_packet:
            block(here, port, port.blocked & ~(1 << frame.priority))
        return wake(here, port)
