"""No congestion control: senders run at line rate. The algorithms override what they need."""

from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.core._state cimport Flow, Packet, Partition, Time


cdef class CongestionControl:
    cdef void open(self, Flow* flow, double bytes_per_s) noexcept nogil:
        pass

    cdef Time ready_at(self, Partition* here, Flow* flow, int32_t size) except -1 nogil:
        return here.now

    cdef void on_send(self, Partition* here, Flow* flow, Packet* packet) noexcept nogil:
        pass

    cdef void on_feedback(self, Partition* here, Flow* flow, const Packet* reply, int64_t cleared) noexcept nogil:
        pass

    cdef void on_loss(self, Partition* here, Flow* flow, int64_t lost_bytes) noexcept nogil:
        pass

    cdef int on_receive(self, Partition* here, Flow* flow, const Packet* packet) except -1 nogil:
        return 0

    cdef int grant(self, Partition* here, int32_t device) except -1 nogil:
        return 0
