"""RCCC, Ultra Ethernet's receiver-based congestion control: receivers hand out credit at their line rate.

Demand and credit are running totals of bytes, carried in 32 bits that wrap, so the next message repairs a lost one.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t

from railwright.engine.packet.congestion._base cimport CongestionControl
from railwright.engine.packet.core._packets cimport (
    MAX_DEMAND, bytes_before, make_reply, new_packet, send_control, unwrap,
)
from railwright.engine.packet.core._partition cimport schedule
from railwright.engine.packet.core._state cimport (
    ACK, ACK_REQUEST, GRANT, GRANT_DUE, NEVER, REQUEST, Device, Flow, Packet, Partition, Time,
)

cdef double FIRST_BDPS = 1.5
cdef double GRANTED_SHARE = 0.99  # of the receiver's line rate
cdef int64_t GRANT_BYTES = 16384


cdef struct SenderCredit:
    int64_t allowance  # what an idle flow may send without credit
    int64_t unsolicited  # what is left of that
    int64_t granted
    int64_t spent
    int64_t advertised  # the demand that the receiver has been told


cdef struct ReceiverCredit:
    int64_t demand
    int64_t granted


@cython.final
cdef class Rccc(CongestionControl):
    cdef double network_rtt

    def __init__(self, double network_rtt):
        self.network_rtt = network_rtt

    cdef void open(self, Flow* flow, double bytes_per_s) noexcept nogil:
        cdef SenderCredit* credit = <SenderCredit*>flow.sender.congestion
        credit.allowance = credit.unsolicited = <int64_t>(FIRST_BDPS * bytes_per_s * self.network_rtt) + 1

    cdef Time ready_at(self, Partition* here, Flow* flow, int32_t size) except -1 nogil:
        cdef SenderCredit* credit = <SenderCredit*>flow.sender.congestion
        cdef Packet request
        if credit.unsolicited > 0 or credit.granted > credit.spent:
            return here.now
        if credit.advertised <= credit.granted:
            request = new_packet(flow, REQUEST)
            self.advertise_demand(flow, &request)
            send_control(here, flow, &request)
        return NEVER

    cdef void on_send(self, Partition* here, Flow* flow, Packet* packet) noexcept nogil:
        cdef SenderCredit* credit = <SenderCredit*>flow.sender.congestion
        if credit.unsolicited > 0:
            credit.unsolicited -= packet.size
        else:
            credit.spent += packet.size
        if credit.unsolicited <= 0 and credit.granted <= credit.spent:
            packet.flags |= ACK_REQUEST
        self.advertise_demand(flow, packet)

    cdef void on_feedback(self, Partition* here, Flow* flow, const Packet* reply, int64_t cleared) noexcept nogil:
        cdef SenderCredit* credit = <SenderCredit*>flow.sender.congestion
        if reply.kind == GRANT:
            credit.granted = unwrap(credit.granted, reply.value)
        credit.unsolicited = credit.allowance if flow.sender.acked == flow.sender.available else 0

    cdef void on_loss(self, Partition* here, Flow* flow, int64_t lost_bytes) noexcept nogil:
        """A request or a grant may be what was lost, so the next try asks again."""
        cdef SenderCredit* credit = <SenderCredit*>flow.sender.congestion
        credit.advertised = credit.granted

    cdef int on_receive(self, Partition* here, Flow* flow, const Packet* packet) except -1 nogil:
        cdef ReceiverCredit* receiver = <ReceiverCredit*>flow.receiver.congestion
        cdef Device* device = &here.fabric.devices[flow.dst]
        cdef Packet reply
        if packet.kind == REQUEST and flow.receiver.expected == flow.packets:
            # The last acknowledgement was lost, and a finished flow gets no credit to trigger another.
            reply = make_reply(flow, ACK, packet, 0)
            return send_control(here, flow, &reply)
        receiver.demand = unwrap(receiver.demand, packet.value)
        if flow.receiver.in_queue or (receiver.demand <= receiver.granted and packet.kind != REQUEST):
            return 0
        if device.first_requester < 0:
            schedule(here, max(here.now, device.grants_from), GRANT_DUE, flow.dst, 0)
        self.add_to_queue(here, device, flow)
        return 0

    cdef int grant(self, Partition* here, int32_t number) except -1 nogil:
        cdef Device* device = &here.fabric.devices[number]
        cdef Flow* flow = &here.fabric.flows[device.first_requester]
        cdef ReceiverCredit* receiver = <ReceiverCredit*>flow.receiver.congestion
        cdef int64_t granted = 0
        cdef Packet packet = new_packet(flow, GRANT)
        device.first_requester = flow.receiver.next_queued
        flow.receiver.in_queue = False
        if flow.receiver.expected < flow.packets:
            granted = min(receiver.demand - receiver.granted, GRANT_BYTES)
            receiver.granted += granted
            packet.value = <uint32_t>receiver.granted
            send_control(here, flow, &packet)
            if receiver.granted < receiver.demand:
                self.add_to_queue(here, device, flow)
        device.grants_from = here.now + <Time>(granted * 1e12 / (GRANTED_SHARE * device.bytes_per_s))
        if device.first_requester >= 0:
            schedule(here, device.grants_from, GRANT_DUE, number, 0)
        return 0

    cdef void add_to_queue(self, Partition* here, Device* device, Flow* flow) noexcept nogil:
        if device.first_requester < 0:
            device.first_requester = flow.number
        else:
            here.fabric.flows[device.last_requester].receiver.next_queued = flow.number
        device.last_requester = flow.number
        flow.receiver.in_queue = True
        flow.receiver.next_queued = -1

    cdef void advertise_demand(self, Flow* flow, Packet* packet) noexcept nogil:
        cdef SenderCredit* credit = <SenderCredit*>flow.sender.congestion
        cdef int64_t waiting = (bytes_before(flow, flow.sender.available) - bytes_before(flow, flow.sender.next)
                                + <int64_t>flow.sender.lost * (flow.protocol.mtu + flow.protocol.header))
        credit.advertised = max(credit.advertised, credit.spent + min(waiting - max(credit.unsolicited, 0), MAX_DEMAND))
        packet.value = <uint32_t>credit.advertised
