"""A NIC's transmit buffer as the only window: a packet stays in it until it is acknowledged."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.congestion._base cimport CongestionControl
from railwright.engine.packet.core._state cimport ACK_REQUEST, NEVER, Flow, Packet, Partition, Time


@cython.final
cdef class FixedWindow(CongestionControl):
    """The flows that have data in a NIC's buffer share it equally."""

    cdef int64_t packets
    cdef int32_t[::1] users  # per host

    def __init__(self, int64_t packets, int32_t hosts):
        self.packets = packets
        self.users = np.zeros(hosts, np.int32)

    cdef Time ready_at(self, Partition* here, Flow* flow, int32_t size) except -1 nogil:
        cdef bint again = flow.sender.lost or flow.sender.next < flow.sender.highest
        return here.now if again or self.has_room(here, flow) else NEVER

    cdef void on_send(self, Partition* here, Flow* flow, Packet* packet) noexcept nogil:
        self.count(here, flow)
        if not self.has_room(here, flow):
            packet.flags |= ACK_REQUEST

    cdef void on_feedback(self, Partition* here, Flow* flow, const Packet* reply, int64_t cleared) noexcept nogil:
        self.count(here, flow)

    cdef inline void count(self, Partition* here, Flow* flow) noexcept nogil:
        cdef bint uses = flow.sender.highest > flow.sender.acked
        self.users[here.fabric.devices[flow.src].node] += uses - flow.sender.congestion[0]
        flow.sender.congestion[0] = uses

    cdef inline bint has_room(self, Partition* here, const Flow* flow) noexcept nogil:
        cdef int64_t held = flow.sender.highest - flow.sender.acked
        return held * self.users[here.fabric.devices[flow.src].node] < self.packets
