"""Flowlet switching: a flow keeps its port until it pauses for a gap, and then takes the least loaded one."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.balancers._base cimport Balancer, least_loaded
from railwright.engine.packet.core._state cimport Device, Packet, Partition, Time
from railwright.kernel.hashing cimport hashed_choice

cdef enum:
    TABLE_SIZE = 4096  # per switch; flows that share an entry move together


@cython.final
cdef class Flowlets(Balancer):
    cdef Time gap
    cdef int32_t hosts
    cdef int64_t[:, :, ::1] table  # per switch and entry: when the flowlet ends, and its port's index

    def __init__(self, Time gap, int32_t hosts, int32_t switches):
        self.has_own_choice = True
        self.gap = gap
        self.hosts = hosts
        self.table = np.zeros((switches, TABLE_SIZE, 2), np.int64)

    cdef int32_t choose(self, Partition* here, const Device* device, const Packet* packet, int32_t group,
                        int32_t count) noexcept nogil:
        if device.node < self.hosts:
            return Balancer.choose(self, here, device, packet, group, count)
        cdef int64_t* entry = &self.table[device.node - self.hosts, hashed_choice(packet.label, group, TABLE_SIZE), 0]
        cdef Time wait
        if here.now >= entry[0]:
            entry[1] = least_loaded(here, group, &wait)
        entry[0] = here.now + self.gap
        return entry[1] % count
