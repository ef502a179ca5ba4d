from libc.stdint cimport int32_t, uint16_t

from railwright.engine.packet.core._state cimport Device, Flow, Packet, Partition, Port, Time


cdef class Balancer:
    # Whether a flow may use all of its NIC's equal-cost ports, and not just the one that `choose` gives.
    cdef bint per_packet
    # Whether it has a `choose` of its own. If not, switches hash without calling it.
    cdef bint has_own_choice

    # At a sender.
    cdef uint16_t entropy(self, Partition* here, Flow* flow) noexcept nogil
    cdef void on_ack(self, Partition* here, Flow* flow, const Packet* reply) noexcept nogil
    cdef void on_timeout(self, Partition* here, Flow* flow) noexcept nogil

    # At a switch: the minimal group or the detour (-1 for none), and then an index among the group's ports.
    cdef int32_t choose_group(self, Partition* here, Packet* packet, int32_t group, int32_t detour) noexcept nogil
    cdef int32_t choose(self, Partition* here, const Device* device, const Packet* packet, int32_t group,
                        int32_t count) noexcept nogil


cdef int32_t least_loaded(Partition* here, int32_t group, Time* wait) noexcept nogil
