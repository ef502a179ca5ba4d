"""Credit flow control: a port sends only what the far end's buffer for that lane has room for."""

cimport cython
from libc.stdint cimport uint8_t

from railwright.engine.packet.buffers._shared cimport SharedBuffer, among
from railwright.engine.packet.core._queues cimport block, came_on, wake
from railwright.engine.packet.core._state cimport Device, Island, Packet, Port, Protocol

cdef enum:
    RETURNS_PER_BUFFER = 8


@cython.final
cdef class CreditBuffer(SharedBuffer):
    """A port's `headroom` is the size of its buffer for each lane."""

    def __init__(self):
        super().__init__(0)

    cdef int admit(self, Island* here, Device* device, Port* out, Packet* packet) except -1 nogil:
        return True

    cdef int release(self, Island* here, Device* device, const Packet* packet) except -1 nogil:
        return self.pass_by(here, packet)

    cdef int pass_by(self, Island* here, const Packet* packet) except -1 nogil:
        cdef Port* ingress = &here.world.ports[packet.port]
        cdef uint8_t lane = came_on(packet)
        ingress.accounts[lane].held += packet.size
        if ingress.accounts[lane].held >= ingress.headroom // RETURNS_PER_BUFFER:
            ingress.frames_due |= 1 << lane
            wake(here, ingress)
        return 0

    cdef void write_frame(self, Port* port, Packet* frame) noexcept nogil:
        frame.value = port.accounts[frame.priority].held
        port.accounts[frame.priority].held = 0

    cdef int read_frame(self, Island* here, Port* port, const Packet* frame) except -1 nogil:
        cdef const Protocol* protocol = here.world.devices[port.device].protocol
        port.queues[frame.priority].credit += frame.value
        if among(port.blocked, frame.priority) and port.queues[frame.priority].credit >= protocol.mtu + protocol.header:
            block(here, port, port.blocked & ~(1 << frame.priority))
        return wake(here, port)
