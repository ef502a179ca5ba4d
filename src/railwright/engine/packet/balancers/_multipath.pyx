"""A sender keeps many paths, and replaces those that are slow or lose a packet, as SRD does."""

cimport cython
from libc.stdint cimport int32_t, uint16_t, uint64_t

from railwright.engine.packet.balancers._base cimport Balancer
from railwright.engine.packet.core._island cimport random_below
from railwright.engine.packet.core._messages cimport round_trip
from railwright.engine.packet.core._state cimport ACK, Flow, Island, Packet
from railwright.engine.packet.recovery._base cimport Recovery

cdef enum:
    MOST_PATHS = 64
    BITS = 3  # Each place cycles through eight values for switches to hash.

cdef double SLOW = 1.5, RTT_GAIN = 1.0 / 16


cdef struct Paths:
    uint64_t changes[BITS]  # a counter for each place, one bit of each in a word
    double mean_rtt


cdef inline uint16_t value_at(const Paths* paths, int32_t place) noexcept nogil:
    cdef int32_t bit, changes = 0
    for bit in range(BITS):
        changes |= (paths.changes[bit] >> place & 1) << bit
    return changes * MOST_PATHS + place


cdef inline void replace(Paths* paths, int32_t place) noexcept nogil:
    cdef int32_t bit
    for bit in range(BITS):
        paths.changes[bit] ^= <uint64_t>1 << place
        if paths.changes[bit] >> place & 1:
            break


@cython.final
cdef class Multipath(Balancer):
    cdef int32_t places

    def __init__(self, int32_t places):
        self.per_packet, self.places = True, places

    cdef uint16_t entropy(self, Island* here, Flow* flow) noexcept nogil:
        cdef Paths* paths = <Paths*>flow.sender.balancer
        cdef int32_t sequence = (<Recovery>flow.protocol.recovery).next(flow)
        # Each pass begins one place on, or else the packets that draw ACKs would always probe the same paths.
        cdef int32_t place = (sequence % self.places + sequence // self.places) % self.places
        if sequence < flow.sender.highest:
            # Of a later packet only the ACK may be missing, and its path as good as any.
            if sequence == flow.sender.acked:
                replace(paths, place)
            place = random_below(here, self.places)
        return value_at(paths, place)

    cdef void acknowledged(self, Island* here, Flow* flow, const Packet* reply) noexcept nogil:
        cdef Paths* paths = <Paths*>flow.sender.balancer
        cdef double rtt = round_trip(here, reply)
        cdef int32_t place = reply.entropy % MOST_PATHS
        paths.mean_rtt += (RTT_GAIN if paths.mean_rtt else 1) * (rtt - paths.mean_rtt)
        if (reply.kind != ACK or rtt > SLOW * paths.mean_rtt) and reply.entropy == value_at(paths, place):
            replace(paths, place)
