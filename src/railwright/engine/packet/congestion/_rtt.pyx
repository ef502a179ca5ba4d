"""Congestion control by round-trip time alone: a paced window, steered once per round trip.

The cut is Swift's (Kumar et al., SIGCOMM 2020). It waits for most samples to be late, so that one slow path among
many is left to the load balancer. Times are in picoseconds.
"""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.congestion._base cimport Congestion
from railwright.engine.packet.core._messages cimport round_trip
from railwright.engine.packet.core._state cimport ACK, NEVER, WANTS_ACK, Flow, Island, Packet, Time

cdef double DECREASE_GAIN = 0.8, DEEPEST_CUT = 0.5
cdef double INCREASE_GAIN = 0.25  # times the root of the window, both in packets
cdef double NO_QUEUE = 0.25, FAST_INCREASE = 1.25  # under that share of the target, the window grows by this factor
cdef double FEWEST_PACKETS = 1.0 / 64


cdef struct Window:
    double size
    double bytes_per_ps
    double base_rtt
    double rtt
    Time next_start
    # Of this round:
    Time ends
    double late_rtts  # their sum
    int32_t samples
    int32_t late
    int32_t unqueued
    bint lost


@cython.final
cdef class RttControl(Congestion):
    cdef double network_rtt, target, packet_bytes

    def __init__(self, double network_rtt_s, double target_s, double packet_bytes):
        self.network_rtt, self.target, self.packet_bytes = network_rtt_s * 1e12, target_s * 1e12, packet_bytes

    cdef void open(self, Flow* flow, double bytes_per_s) noexcept nogil:
        cdef Window* window = <Window*>flow.sender.congestion
        window.bytes_per_ps, window.base_rtt, window.rtt = bytes_per_s * 1e-12, self.network_rtt, self.network_rtt
        window.size = self.largest(window)

    cdef Time ready_at(self, Island* here, Flow* flow, int32_t size) except -1 nogil:
        cdef Window* window = <Window*>flow.sender.congestion
        return window.next_start if flow.sender.in_flight < window.size else NEVER

    cdef void sending(self, Island* here, Flow* flow, Packet* packet) noexcept nogil:
        cdef Window* window = <Window*>flow.sender.congestion
        cdef double rtt = window.base_rtt + (self.target if window.size < self.packet_bytes else 0)
        if window.size < window.bytes_per_ps * rtt:
            window.next_start = here.now + <Time>(packet.size * rtt / window.size)
        if flow.sender.in_flight >= window.size:
            packet.flags |= WANTS_ACK

    cdef void feedback(self, Island* here, Flow* flow, const Packet* reply, int64_t settled) noexcept nogil:
        cdef Window* window = <Window*>flow.sender.congestion
        if reply.kind != ACK:
            self.lost(here, flow, min(settled, <int64_t>self.packet_bytes))
            return
        window.rtt = max(round_trip(here, reply), 1000)
        window.base_rtt = min(window.base_rtt, window.rtt)
        window.samples += 1
        window.unqueued += window.rtt < window.base_rtt + NO_QUEUE * self.target
        if window.rtt > window.base_rtt + self.target:
            window.late += 1
            window.late_rtts += window.rtt
        if here.now >= window.ends:
            self.steer(window)
            window.ends, window.late_rtts, window.lost = here.now + <Time>window.rtt, 0, False
            window.samples = window.late = window.unqueued = 0

    cdef void lost(self, Island* here, Flow* flow, int64_t lost_bytes) noexcept nogil:
        """A loss without delay, while other packets get through, is a path's fault and no sign of congestion."""
        cdef Window* window = <Window*>flow.sender.congestion
        if lost_bytes and (window.rtt > window.base_rtt + self.target or flow.sender.in_flight == 0):
            window.lost = True
            self.resize(window, max(window.size - lost_bytes, window.size * DEEPEST_CUT))

    cdef void steer(self, Window* window) noexcept nogil:
        cdef double excess
        if 2 * window.late > window.samples:
            excess = 1 - (window.base_rtt + self.target) * window.late / window.late_rtts
            self.resize(window, window.size * max(1 - DECREASE_GAIN * excess, DEEPEST_CUT))
        elif not window.lost:
            self.resize(window, window.size * (FAST_INCREASE if 2 * window.unqueued > window.samples else 1)
                        + INCREASE_GAIN * sqrt(window.size * self.packet_bytes))

    cdef inline double largest(self, const Window* window) noexcept nogil:
        # Receivers answer every fourth packet.
        return window.bytes_per_ps * (window.base_rtt + self.target) + 4 * self.packet_bytes

    cdef inline void resize(self, Window* window, double size) noexcept nogil:
        window.size = min(max(size, FEWEST_PACKETS * self.packet_bytes), self.largest(window))
