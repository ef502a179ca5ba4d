"""A shared buffer with dynamic thresholds, which drops what does not fit. The other buffers build on it."""

from railwright.engine.packet.core._queues cimport queue_of
from railwright.engine.packet.core._state cimport Device, Packet, Partition, Port


cdef class SharedBuffer:
    """A queue may hold `alpha` times the free space (Choudhury and Hahne), and no more than its port's limit."""

    def __init__(self, double alpha):
        self.alpha = alpha

    cdef int admit(self, Partition* here, Device* device, Port* out, Packet* packet) except -1 nogil:
        if not self.has_room(device, out, packet, 1):
            return False
        device.used += packet.size
        return True

    cdef int release(self, Partition* here, Device* device, const Packet* packet) except -1 nogil:
        device.used -= packet.size
        return 0

    cdef int bypass(self, Partition* here, const Packet* packet) except -1 nogil:
        return 0

    cdef void write_frame(self, Port* port, Packet* frame) noexcept nogil:
        pass

    cdef int read_frame(self, Partition* here, Port* port, const Packet* frame) except -1 nogil:
        return 0

    cdef bint has_room(self, const Device* device, const Port* out, const Packet* packet, int limits) noexcept nogil:
        cdef double depth = out.queues[queue_of(packet)].bytes, free = device.pool - device.used
        return depth + packet.size <= <double>out.limit * limits and packet.size <= free and depth <= self.alpha * free
