from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.core._state cimport Flow, Packet, Partition


cdef class Recovery:
    # At the sender. These keep its `next`, `acked` and `in_flight`.
    cdef int32_t next(self, Flow* flow) noexcept nogil  # the packet to send, or -1
    cdef int sent(self, Partition* here, Flow* flow, const Packet* packet) except -1 nogil
    # Each of these returns the bytes that it took out of flight. For a reply, `detect_losses` is called first.
    cdef int64_t detect_losses(self, Partition* here, Flow* flow, const Packet* reply) noexcept nogil
    cdef int64_t apply_ack(self, Partition* here, Flow* flow, const Packet* reply) noexcept nogil
    cdef int64_t on_timeout(self, Partition* here, Flow* flow) noexcept nogil

    # At the receiver, for data and trimmed packets. It keeps `expected`, and returns whether the data was new.
    cdef int receive(self, Partition* here, Flow* flow, const Packet* packet) except -1 nogil
    # Acknowledge the packet, and the `unacked` ones before it.
    cdef int acknowledge(self, Partition* here, Flow* flow, const Packet* packet) except -1 nogil
