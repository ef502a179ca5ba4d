"""DCTCP (RFC 8257) in a host's stack, where one core handles each connection."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.congestion._base cimport CongestionControl
from railwright.engine.packet.core._state cimport ACK_REQUEST, ECN_CE, NACK, NEVER, Flow, Packet, Partition, Time

cdef double MIN_WINDOW_PACKETS = 2


cdef struct Window:
    double size
    double ssthresh
    double alpha
    double acked  # bytes, in this window of observation
    double marked
    Time core_free_at
    int32_t observed_until  # a packet's number
    int32_t cut_until  # likewise: there is one cut per window of data


@cython.final
cdef class Dctcp(CongestionControl):
    cdef double g, packet_bytes, initial_window, core_ps_per_byte

    def __init__(self, settings):
        self.g = settings.g
        self.packet_bytes = settings.mtu + settings.header
        self.initial_window = settings.initial_window * self.packet_bytes
        self.core_ps_per_byte = 8e12 / settings.core_rate

    cdef void open(self, Flow* flow, double bytes_per_s) noexcept nogil:
        cdef Window* window = <Window*>flow.sender.congestion
        window.size = self.initial_window
        window.ssthresh = INFINITY
        window.alpha = 1

    cdef Time ready_at(self, Partition* here, Flow* flow, int32_t size) except -1 nogil:
        cdef Window* window = <Window*>flow.sender.congestion
        return window.core_free_at if flow.sender.in_flight + size <= window.size else NEVER

    cdef void on_send(self, Partition* here, Flow* flow, Packet* packet) noexcept nogil:
        cdef Window* window = <Window*>flow.sender.congestion
        cdef Time work = <Time>((packet.size - flow.protocol.header) * self.core_ps_per_byte)
        # The core goes on to the next packet while this one waits its turn at the NIC.
        window.core_free_at = (window.core_free_at if here.now - window.core_free_at < work else here.now) + work
        if flow.sender.in_flight + self.packet_bytes > window.size or window.size < window.ssthresh:
            packet.flags |= ACK_REQUEST

    cdef void on_feedback(self, Partition* here, Flow* flow, const Packet* reply, int64_t cleared) noexcept nogil:
        cdef Window* window = <Window*>flow.sender.congestion
        if reply.kind == NACK:
            self.cut(flow, 0.5)
            return
        window.acked += cleared
        if reply.flags & ECN_CE:
            window.marked += min(cleared, self.packet_bytes)  # Each mark has an ACK of its own.
        if flow.sender.acked > window.observed_until and window.acked:
            window.alpha += self.g * (window.marked / window.acked - window.alpha)
            window.acked = window.marked = 0
            window.observed_until = flow.sender.highest
        if reply.flags & ECN_CE:
            self.cut(flow, window.alpha / 2)
        elif 2 * (flow.sender.in_flight + cleared) >= window.size:  # A window that is not used does not grow.
            if window.size < window.ssthresh:
                window.size += cleared
            elif flow.sender.acked >= window.cut_until:
                window.size += self.packet_bytes * cleared / window.size

    cdef void on_loss(self, Partition* here, Flow* flow, int64_t lost_bytes) noexcept nogil:
        if lost_bytes:
            self.cut(flow, 0.5)
            if flow.sender.in_flight == 0:  # Only a timeout leaves nothing in flight.
                (<Window*>flow.sender.congestion).size = self.packet_bytes

    cdef void cut(self, Flow* flow, double share) noexcept nogil:
        cdef Window* window = <Window*>flow.sender.congestion
        if flow.sender.acked >= window.cut_until:
            window.size = window.ssthresh = max(window.size * (1 - share), MIN_WINDOW_PACKETS * self.packet_bytes)
            window.cut_until = flow.sender.highest
