"""NSCC, Ultra Ethernet's sender-based congestion control: a window driven by ECN marks and round-trip times.

Its constants are those of the consortium's reference simulator. They are stated for 100 Gb/s over 12 µs, and scale
with the network's bandwidth-delay product and the target delay. Times here are in seconds.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.congestion._base cimport CongestionControl
from railwright.engine.packet.core._packets cimport round_trip
from railwright.engine.packet.core._state cimport ACK_REQUEST, ECN_CE, NACK, NEVER, Flow, Packet, Partition, Time

cdef double REFERENCE_BDP = 150e3, REFERENCE_RTT = 12e-6
cdef double WINDOW_BDPS = 1.5
cdef double DELAY_GAIN = 0.0125
cdef double NO_QUEUE = 1e-6
cdef double DECREASE_GAIN = 0.8, MIN_DECREASE_FACTOR = 0.5
cdef double ADJUST_PACKETS = 8
cdef double STARVED_SHARE = 1.0 / 8, FAR_OVER_TARGET = 4


cdef struct Window:
    double size
    double bytes_per_s
    double base_rtt
    double mean_delay
    double increase  # to be divided by the size at the next adjustment
    double acked_since_adjusting
    double last_fixed_increase
    double last_cut
    double unqueued_bytes  # acknowledged in a transfer without delay
    double period_ends  # of quick adapt; 0 before the first
    double acked_in_period
    double to_ignore  # bytes that were in flight when quick adapt fired
    bint fast
    bint nacked


@cython.final
cdef class Nscc(CongestionControl):
    cdef double network_rtt, target, packet_bytes, proportional, fair, fixed_increase, fast_gain

    def __init__(self, double network_rtt, double target, double bytes_per_s, double mtu, double header):
        self.network_rtt = network_rtt
        self.target = target
        self.packet_bytes = mtu + header
        cdef double scale = bytes_per_s * network_rtt / REFERENCE_BDP
        self.proportional = 4 * mtu * scale / REFERENCE_RTT
        self.fair = 5 * mtu * scale
        self.fixed_increase = 0.15 * mtu * scale
        self.fast_gain = 0.25 * scale

    cdef void open(self, Flow* flow, double bytes_per_s) noexcept nogil:
        cdef Window* window = <Window*>flow.sender.congestion
        window.bytes_per_s = bytes_per_s
        window.base_rtt = self.network_rtt
        window.size = self.max_window(window)

    cdef Time ready_at(self, Partition* here, Flow* flow, int32_t size) except -1 nogil:
        return here.now if flow.sender.in_flight + size <= (<Window*>flow.sender.congestion).size else NEVER

    cdef void on_send(self, Partition* here, Flow* flow, Packet* packet) noexcept nogil:
        if flow.sender.in_flight + self.packet_bytes >= (<Window*>flow.sender.congestion).size:
            packet.flags |= ACK_REQUEST

    cdef void on_feedback(self, Partition* here, Flow* flow, const Packet* reply, int64_t cleared) noexcept nogil:
        cdef Window* window = <Window*>flow.sender.congestion
        cdef double now = here.now * 1e-12, rtt = round_trip(here, reply) * 1e-12
        cdef bint marked = reply.flags & ECN_CE
        window.base_rtt = min(window.base_rtt, rtt)
        window.to_ignore -= cleared
        cdef double delay = rtt - window.base_rtt
        if reply.kind == NACK:
            window.mean_delay += DELAY_GAIN * (self.network_rtt - window.mean_delay)
            window.nacked = True
            if not self.quick_adapt(flow, now, True, 0):
                window.size -= cleared
        else:
            # A long delay without a mark has already passed.
            window.mean_delay += DELAY_GAIN * (
                (window.base_rtt / 4 if delay > self.target and not marked else delay) - window.mean_delay)
            window.acked_in_period += cleared
            window.acked_since_adjusting += cleared
            if not self.quick_adapt(flow, now, marked, delay):
                self.update_window(window, now, marked, delay, cleared)
                self.clamp(window)
                self.adjust(window, now)
        self.clamp(window)

    cdef void on_loss(self, Partition* here, Flow* flow, int64_t lost_bytes) noexcept nogil:
        cdef Window* window = <Window*>flow.sender.congestion
        window.size -= lost_bytes
        window.to_ignore -= lost_bytes
        self.clamp(window)

    cdef bint quick_adapt(self, Flow* flow, double now, bint marked, double delay) noexcept nogil:
        """Sets the window to what got through, if that was little. True if the feedback has been dealt with."""
        cdef Window* window = <Window*>flow.sender.congestion
        cdef bint handled = marked and window.to_ignore > 0
        if not handled and now > window.period_ends:
            handled = (window.period_ends > 0 and (window.nacked or delay > FAR_OVER_TARGET * self.target)
                       and window.acked_in_period < STARVED_SHARE * self.max_window(window))
            if handled:
                window.size = window.acked_in_period
                window.to_ignore = flow.sender.in_flight
                window.nacked = False
            window.acked_in_period = 0
            window.period_ends = now + window.base_rtt + self.target
        if handled:
            window.increase = window.acked_since_adjusting = 0
        return handled

    cdef void update_window(self, Window* window, double now, bint marked, double delay, double acked) noexcept nogil:
        if marked:
            # A mark without delay is left to the load balancer.
            if delay >= self.target:
                window.fast, window.unqueued_bytes = False, 0
                if window.mean_delay > self.target and now - window.last_cut > window.base_rtt:
                    window.size *= max(1 - DECREASE_GAIN * (1 - self.target / window.mean_delay), MIN_DECREASE_FACTOR)
                    window.last_cut = now
        elif delay >= self.target:
            window.increase += self.fair * acked
        else:
            window.unqueued_bytes = window.unqueued_bytes + acked if delay < NO_QUEUE else 0
            window.fast = delay < NO_QUEUE and (window.fast or window.unqueued_bytes > window.size)
            if window.fast:
                window.size += self.fast_gain * acked
            else:
                window.increase += self.proportional * acked * (self.target - delay)

    cdef void adjust(self, Window* window, double now) noexcept nogil:
        if window.last_fixed_increase == 0:
            window.last_fixed_increase = now - window.base_rtt
        cdef bint due = now - window.last_fixed_increase > self.network_rtt
        if due or window.acked_since_adjusting > ADJUST_PACKETS * self.packet_bytes:
            window.size += window.increase / window.size
            window.increase = window.acked_since_adjusting = 0
            if due:
                window.size += self.fixed_increase
                window.last_fixed_increase = now

    cdef inline double max_window(self, const Window* window) noexcept nogil:
        return max(WINDOW_BDPS * window.bytes_per_s * window.base_rtt, self.packet_bytes)

    cdef inline void clamp(self, Window* window) noexcept nogil:
        window.size = min(max(window.size, self.packet_bytes), self.max_window(window))
