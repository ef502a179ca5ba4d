from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.core._state cimport Flow, Island, Packet, Time


cdef class Congestion:
    # A flow's `congestion` fields are zero when it opens.
    cdef void open(self, Flow* flow, double bytes_per_s) noexcept nogil

    # At the sender. `ready_at` gives NEVER if the flow must wait for feedback.
    cdef Time ready_at(self, Island* here, Flow* flow, int32_t size) except -1 nogil
    cdef void sending(self, Island* here, Flow* flow, Packet* packet) noexcept nogil
    # `settled` is the bytes that the reply took out of flight.
    cdef void feedback(self, Island* here, Flow* flow, const Packet* reply, int64_t settled) noexcept nogil
    # At every expiry of the flow's timer, and when a gap shows a loss.
    cdef void lost(self, Island* here, Flow* flow, int64_t lost_bytes) noexcept nogil

    # At the receiver.
    cdef int arrived(self, Island* here, Flow* flow, const Packet* packet) except -1 nogil
    cdef int grant(self, Island* here, int32_t device) except -1 nogil
