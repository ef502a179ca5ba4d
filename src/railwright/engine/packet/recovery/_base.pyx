"""Go-back-N, the recovery of plain RDMA NICs: the receiver takes packets only in order."""

from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.core._messages cimport answer, bytes_before, send_control
from railwright.engine.packet.core._state cimport ACK, ALSO_ACKED, DATA, MARKED, NACK, WANTS_ACK, Flow, Island, Packet


cdef inline int64_t move_to(Flow* flow, int32_t next) noexcept nogil:
    cdef int64_t before = flow.sender.in_flight
    flow.sender.next = next
    flow.sender.in_flight = bytes_before(flow, next) - bytes_before(flow, flow.sender.acked)
    return before - flow.sender.in_flight


cdef class Recovery:
    cdef int32_t next(self, Flow* flow) noexcept nogil:
        return flow.sender.next if flow.sender.next < flow.sender.available else -1

    cdef int sent(self, Island* here, Flow* flow, const Packet* packet) except -1 nogil:
        if flow.sender.in_flight == 0:
            flow.sender.last_progress = here.now
        flow.sender.next += 1
        flow.sender.in_flight += packet.size
        return 0

    cdef int64_t settle(self, Island* here, Flow* flow, const Packet* reply) noexcept nogil:
        cdef int32_t expected = reply.value
        if expected < flow.sender.acked:
            return 0
        if expected > flow.sender.acked:
            flow.sender.acked, flow.sender.last_progress = expected, here.now
        return move_to(flow, expected if reply.kind == NACK else max(flow.sender.next, expected))

    cdef int64_t find_gaps(self, Island* here, Flow* flow, const Packet* reply) noexcept nogil:
        return 0

    cdef int64_t expire(self, Island* here, Flow* flow) noexcept nogil:
        if here.now - flow.sender.last_progress < flow.protocol.timeout:
            return 0
        flow.sender.last_progress = here.now
        return move_to(flow, flow.sender.acked)

    cdef int receive(self, Island* here, Flow* flow, const Packet* packet) except -1 nogil:
        cdef bint taken = packet.kind == DATA and packet.sequence == flow.receiver.expected
        cdef Packet reply
        if taken:
            flow.receiver.expected += 1
        if taken or packet.sequence < flow.receiver.expected:
            if packet.flags & WANTS_ACK or flow.receiver.unacked == ALSO_ACKED:
                self.acknowledge(here, flow, packet)
            else:
                flow.receiver.unacked += 1
                flow.receiver.latest = packet[0]
        elif flow.receiver.nacked <= flow.receiver.expected or packet.sequence == flow.receiver.expected:
            # One NACK per gap, unless the very packet that would close it was trimmed.
            flow.receiver.nacked = flow.receiver.expected + 1
            reply = answer(flow, NACK, packet, MARKED)
            send_control(here, flow, &reply)
        return taken

    cdef int acknowledge(self, Island* here, Flow* flow, const Packet* packet) except -1 nogil:
        cdef Packet reply = answer(flow, ACK, packet, MARKED)
        flow.receiver.unacked = 0
        return send_control(here, flow, &reply)
