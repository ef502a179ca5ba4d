from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.core._state cimport Flow, Packet, Partition, Time


cdef class CongestionControl:
    # A flow's `congestion` fields are zero when it opens.
    cdef void open(self, Flow* flow, double bytes_per_s) noexcept nogil

    # At the sender. `ready_at` gives NEVER if the flow must wait for feedback.
    cdef Time ready_at(self, Partition* here, Flow* flow, int32_t size) except -1 nogil
    cdef void on_send(self, Partition* here, Flow* flow, Packet* packet) noexcept nogil
    # `cleared` is the bytes that the reply took out of flight.
    cdef void on_feedback(self, Partition* here, Flow* flow, const Packet* reply, int64_t cleared) noexcept nogil
    # At every expiry of the flow's timer, and when a gap shows a loss.
    cdef void on_loss(self, Partition* here, Flow* flow, int64_t lost_bytes) noexcept nogil

    # At the receiver.
    cdef int on_receive(self, Partition* here, Flow* flow, const Packet* packet) except -1 nogil
    cdef int grant(self, Partition* here, int32_t device) except -1 nogil
