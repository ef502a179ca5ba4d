"""Adaptive routing: each packet takes the port with the shortest queue."""

cimport cython
from libc.stdint cimport int32_t

from railwright.engine.packet.balancers._base cimport Balancer, least_loaded
from railwright.engine.packet.core._state cimport DETOURED, Device, Packet, Partition, Time


@cython.final
cdef class ShortestQueue(Balancer):
    cdef Time detour_bias

    def __init__(self, Time detour_bias):
        self.per_packet = True
        self.has_own_choice = True
        self.detour_bias = detour_bias

    cdef int32_t choose_group(self, Partition* here, Packet* packet, int32_t group, int32_t detour) noexcept nogil:
        """As in UGAL, a detour counts double, since it takes two links for one."""
        cdef Time direct, detoured
        if detour < 0 or packet.flags & DETOURED:
            return group
        least_loaded(here, group, &direct)
        if direct <= self.detour_bias:
            return group
        least_loaded(here, detour, &detoured)
        if direct <= 2 * detoured + self.detour_bias:
            return group
        packet.flags |= DETOURED
        return detour

    cdef int32_t choose(self, Partition* here, const Device* device, const Packet* packet, int32_t group,
                        int32_t count) noexcept nogil:
        cdef Time wait
        return least_loaded(here, group, &wait)
