"""A sender keeps many paths, and replaces those that are slow or lose a packet, as SRD does."""

cimport cython
from libc.stdint cimport int32_t, uint16_t, uint64_t

from railwright.engine.packet.balancers._base cimport Balancer
from railwright.engine.packet.core._packets cimport round_trip
from railwright.engine.packet.core._partition cimport random_below
from railwright.engine.packet.core._state cimport ACK, Flow, Packet, Partition
from railwright.engine.packet.recovery._base cimport Recovery

cdef enum:
    MAX_PATHS = 64
    BITS = 3  # Each path cycles through eight entropy values.

cdef double SLOW = 1.5, RTT_GAIN = 1.0 / 16


cdef struct Paths:
    uint64_t changes[BITS]  # a counter for each path, one bit of each in a word
    double mean_rtt


cdef inline uint16_t value_at(const Paths* paths, int32_t index) noexcept nogil:
    cdef int32_t bit, changes = 0
    for bit in range(BITS):
        changes |= (paths.changes[bit] >> index & 1) << bit
    return changes * MAX_PATHS + index


cdef inline void replace(Paths* paths, int32_t index) noexcept nogil:
    cdef int32_t bit
    for bit in range(BITS):
        paths.changes[bit] ^= <uint64_t>1 << index
        if paths.changes[bit] >> index & 1:
            break


@cython.final
cdef class Multipath(Balancer):
    cdef int32_t path_count

    def __init__(self, int32_t path_count):
        self.per_packet, self.path_count = True, path_count

    cdef uint16_t entropy(self, Partition* here, Flow* flow) noexcept nogil:
        cdef Paths* paths = <Paths*>flow.sender.balancer
        cdef int32_t sequence = (<Recovery>flow.protocol.recovery).next(flow)
        # Each pass begins one path later, or else the packets that trigger ACKs would always probe the same paths.
        cdef int32_t index = (sequence % self.path_count + sequence // self.path_count) % self.path_count
        if sequence < flow.sender.highest:
            # Only the oldest unacknowledged packet blames its path. A later one may just lack its ACK.
            if sequence == flow.sender.acked:
                replace(paths, index)
            index = random_below(here, self.path_count)
        return value_at(paths, index)

    cdef void on_ack(self, Partition* here, Flow* flow, const Packet* reply) noexcept nogil:
        cdef Paths* paths = <Paths*>flow.sender.balancer
        cdef double rtt = round_trip(here, reply)
        cdef int32_t index = reply.entropy % MAX_PATHS
        paths.mean_rtt += (RTT_GAIN if paths.mean_rtt else 1) * (rtt - paths.mean_rtt)
        if (reply.kind != ACK or rtt > SLOW * paths.mean_rtt) and reply.entropy == value_at(paths, index):
            replace(paths, index)
