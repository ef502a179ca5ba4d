from libc.stdint cimport uint8_t

from railwright.engine.packet.core._state cimport Device, Packet, Partition, Port


cdef class SharedBuffer:
    cdef double alpha

    # Take in a packet that must wait at `out`, perhaps changing it. False drops it.
    cdef int admit(self, Partition* here, Device* device, Port* out, Packet* packet) except -1 nogil
    # An admitted packet has begun to leave.
    cdef int release(self, Partition* here, Device* device, const Packet* packet) except -1 nogil
    # A packet was forwarded at once or reached its host, and so was never admitted.
    cdef int bypass(self, Partition* here, const Packet* packet) except -1 nogil
    # Fill in a frame that this buffer has asked a port to send, and act on a neighbour's.
    cdef void write_frame(self, Port* port, Packet* frame) noexcept nogil
    cdef int read_frame(self, Partition* here, Port* port, const Packet* frame) except -1 nogil

    cdef bint has_room(self, const Device* device, const Port* out, const Packet* packet, int limits) noexcept nogil


cdef inline bint has_priority(uint8_t priorities, uint8_t priority) noexcept nogil:
    return priorities >> priority & 1
