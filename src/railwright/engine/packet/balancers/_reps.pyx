"""REPS, recycled entropy packet spraying (Bonato et al.): a path that came back unmarked is used again."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t

from railwright.engine.packet.balancers._base cimport Balancer
from railwright.engine.packet.core._partition cimport random_below
from railwright.engine.packet.core._state cimport ACK, ECN_CE, TRIMMED_AT_LAST_HOP, Flow, Packet, Partition, Time

cdef enum:
    CACHED = 8
    EXPLORED_AFTER_FREEZING = 16

cdef Time FREEZE = 10_000_000_000  # 10 ms


cdef struct Cache:
    Time frozen_until  # or 0
    uint16_t values[CACHED]
    uint8_t head  # where the next is stored
    uint8_t stored
    uint8_t unused
    uint8_t to_explore


@cython.final
cdef class Reps(Balancer):
    cdef int32_t values

    def __init__(self, int32_t values):
        self.per_packet, self.values = True, values

    cdef uint16_t entropy(self, Partition* here, Flow* flow) noexcept nogil:
        cdef Cache* cache = <Cache*>flow.sender.balancer
        if 0 < cache.frozen_until <= here.now:
            cache.frozen_until = 0
            cache.to_explore = EXPLORED_AFTER_FREEZING
        if cache.to_explore:
            cache.to_explore -= 1
        elif cache.unused:
            cache.unused -= 1
            return cache.values[(cache.head + 2 * CACHED - 1 - cache.unused) % CACHED]
        elif cache.frozen_until and cache.stored:
            return cache.values[random_below(here, cache.stored)]
        return random_below(here, self.values)

    cdef void on_ack(self, Partition* here, Flow* flow, const Packet* reply) noexcept nogil:
        # All paths share the last hop, so a trim there says nothing against this one.
        cdef Cache* cache = <Cache*>flow.sender.balancer
        if (reply.kind == ACK or reply.flags & TRIMMED_AT_LAST_HOP) and not reply.flags & ECN_CE:
            cache.values[cache.head] = reply.entropy
            cache.head = (cache.head + 1) % CACHED
            cache.stored = min(cache.stored + 1, CACHED)
            cache.unused = min(cache.unused + 1, CACHED)

    cdef void on_timeout(self, Partition* here, Flow* flow) noexcept nogil:
        """A path may have failed, so for a while the flow tries no new ones."""
        cdef Cache* cache = <Cache*>flow.sender.balancer
        if not cache.frozen_until:
            cache.frozen_until = here.now + FREEZE
