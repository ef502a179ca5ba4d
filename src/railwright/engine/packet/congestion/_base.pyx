"""No congestion control: senders run at line rate. The algorithms override what they need."""

from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.core._state cimport Flow, Island, Packet, Time


cdef class Congestion:
    cdef void open(self, Flow* flow, double bytes_per_s) noexcept nogil:
        pass

    cdef Time ready_at(self, Island* here, Flow* flow, int32_t size) except -1 nogil:
        return here.now

    cdef void sending(self, Island* here, Flow* flow, Packet* packet) noexcept nogil:
        pass

    cdef void feedback(self, Island* here, Flow* flow, const Packet* reply, int64_t settled) noexcept nogil:
        pass

    cdef void lost(self, Island* here, Flow* flow, int64_t lost_bytes) noexcept nogil:
        pass

    cdef int arrived(self, Island* here, Flow* flow, const Packet* packet) except -1 nogil:
        return 0

    cdef int grant(self, Island* here, int32_t device) except -1 nogil:
        return 0
