from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.core._state cimport Flow, Island, Packet


cdef class Recovery:
    # At the sender. These keep its `next`, `acked` and `in_flight`.
    cdef int32_t next(self, Flow* flow) noexcept nogil  # the packet to send, or -1
    cdef int sent(self, Island* here, Flow* flow, const Packet* packet) except -1 nogil
    # Each of these returns the bytes that it took out of flight.
    cdef int64_t find_gaps(self, Island* here, Flow* flow, const Packet* reply) noexcept nogil  # before `settle`
    cdef int64_t settle(self, Island* here, Flow* flow, const Packet* reply) noexcept nogil
    cdef int64_t expire(self, Island* here, Flow* flow) noexcept nogil

    # At the receiver, for data and trimmed packets. It keeps `expected`, and returns whether the data was new.
    cdef int receive(self, Island* here, Flow* flow, const Packet* packet) except -1 nogil
    # Answer the packet, and the `unacked` ones before it.
    cdef int acknowledge(self, Island* here, Flow* flow, const Packet* packet) except -1 nogil
