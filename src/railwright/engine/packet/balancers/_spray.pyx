"""Spraying that is blind to load: by the switches, or by senders that vary what switches hash."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, uint16_t

from railwright.engine.packet.balancers._base cimport Balancer
from railwright.engine.packet.core._partition cimport random_below
from railwright.engine.packet.core._state cimport DATA, Device, Flow, Packet, Partition


@cython.final
cdef class RoundRobin(Balancer):
    cdef int32_t[::1] turn  # per group

    def __init__(self, groups):
        self.per_packet = True
        self.has_own_choice = True
        self.turn = np.zeros(groups, np.int32)

    cdef int32_t choose(self, Partition* here, const Device* device, const Packet* packet, int32_t group,
                        int32_t count) noexcept nogil:
        # Each round begins at a random port, so that flows that take turns do not each keep to their own.
        if packet.kind != DATA:
            return random_below(here, count)
        cdef int32_t taken = self.turn[group] & 0xffff, start = self.turn[group] >> 16
        if taken == 0:
            start = random_below(here, min(count, 0x7fff))
        self.turn[group] = start << 16 | (taken + 1) % min(count, 0xffff)
        return (start + taken) % count


cdef struct Walk:
    int32_t taken
    int32_t shuffle


@cython.final
cdef class EntropySpray(Balancer):
    """A flow uses each of its values once per pass, in a new order each time. Their number is a power of two."""

    cdef int32_t values

    def __init__(self, int32_t values):
        self.per_packet, self.values = True, values

    cdef uint16_t entropy(self, Partition* here, Flow* flow) noexcept nogil:
        cdef Walk* walk = <Walk*>flow.sender.balancer
        if walk.taken == 0:
            walk.shuffle = random_below(here, self.values)
        cdef uint16_t value = walk.taken ^ walk.shuffle
        walk.taken = (walk.taken + 1) & (self.values - 1)
        return value
