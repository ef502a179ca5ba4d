"""RCCC, Ultra Ethernet's receiver-based congestion control: receivers hand out credit at their line rate.

Demand and credit are running totals of bytes, carried in 32 bits that wrap, so a lost one is made good by the next.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t

from railwright.engine.packet.congestion._base cimport Congestion
from railwright.engine.packet.core._island cimport schedule
from railwright.engine.packet.core._messages cimport LARGEST_DEMAND, answer, blank, bytes_before, send_control, unwrap
from railwright.engine.packet.core._state cimport (
    ACK, GRANT, GRANT_DUE, NEVER, REQUEST, WANTS_ACK, Device, Flow, Island, Packet, Time,
)

cdef double FIRST_BDPS = 1.5
cdef double GRANTED_SHARE = 0.99  # of the receiver's line rate
cdef int64_t GRANT_BYTES = 16384


cdef struct Credit:
    int64_t allowance  # what an idle flow may send unasked
    int64_t unasked  # what is left of that
    int64_t granted
    int64_t spent
    int64_t stated  # the demand that the receiver has been told


cdef struct Account:
    int64_t demand
    int64_t granted


@cython.final
cdef class Rccc(Congestion):
    cdef double network_rtt

    def __init__(self, double network_rtt):
        self.network_rtt = network_rtt

    cdef void open(self, Flow* flow, double bytes_per_s) noexcept nogil:
        cdef Credit* credit = <Credit*>flow.sender.congestion
        credit.allowance = credit.unasked = <int64_t>(FIRST_BDPS * bytes_per_s * self.network_rtt) + 1

    cdef Time ready_at(self, Island* here, Flow* flow, int32_t size) except -1 nogil:
        cdef Credit* credit = <Credit*>flow.sender.congestion
        cdef Packet request
        if credit.unasked > 0 or credit.granted > credit.spent:
            return here.now
        if credit.stated <= credit.granted:
            request = blank(flow, REQUEST)
            self.state_demand(flow, &request)
            send_control(here, flow, &request)
        return NEVER

    cdef void sending(self, Island* here, Flow* flow, Packet* packet) noexcept nogil:
        cdef Credit* credit = <Credit*>flow.sender.congestion
        if credit.unasked > 0:
            credit.unasked -= packet.size
        else:
            credit.spent += packet.size
        if credit.unasked <= 0 and credit.granted <= credit.spent:
            packet.flags |= WANTS_ACK
        self.state_demand(flow, packet)

    cdef void feedback(self, Island* here, Flow* flow, const Packet* reply, int64_t settled) noexcept nogil:
        cdef Credit* credit = <Credit*>flow.sender.congestion
        if reply.kind == GRANT:
            credit.granted = unwrap(credit.granted, reply.value)
        credit.unasked = credit.allowance if flow.sender.acked == flow.sender.available else 0

    cdef void lost(self, Island* here, Flow* flow, int64_t lost_bytes) noexcept nogil:
        """A request or a grant may be what was lost, so the next try asks again."""
        cdef Credit* credit = <Credit*>flow.sender.congestion
        credit.stated = credit.granted

    cdef int arrived(self, Island* here, Flow* flow, const Packet* packet) except -1 nogil:
        cdef Account* account = <Account*>flow.receiver.congestion
        cdef Device* device = &here.world.devices[flow.dst]
        cdef Packet reply
        if packet.kind == REQUEST and flow.receiver.expected == flow.packets:
            # The last acknowledgement was lost, and a finished flow gets no credit with which to draw another.
            reply = answer(flow, ACK, packet, 0)
            return send_control(here, flow, &reply)
        account.demand = unwrap(account.demand, packet.value)
        if flow.receiver.listed or (account.demand <= account.granted and packet.kind != REQUEST):
            return 0
        if device.first_asking < 0:
            schedule(here, max(here.now, device.grants_from), GRANT_DUE, flow.dst, 0)
        self.enlist(here, device, flow)
        return 0

    cdef int grant(self, Island* here, int32_t number) except -1 nogil:
        cdef Device* device = &here.world.devices[number]
        cdef Flow* flow = &here.world.flows[device.first_asking]
        cdef Account* account = <Account*>flow.receiver.congestion
        cdef int64_t granted = 0
        cdef Packet packet = blank(flow, GRANT)
        device.first_asking, flow.receiver.listed = flow.receiver.next_listed, False
        if flow.receiver.expected < flow.packets:
            granted = min(account.demand - account.granted, GRANT_BYTES)
            account.granted += granted
            packet.value = <uint32_t>account.granted
            send_control(here, flow, &packet)
            if account.granted < account.demand:
                self.enlist(here, device, flow)
        device.grants_from = here.now + <Time>(granted * 1e12 / (GRANTED_SHARE * device.bytes_per_s))
        if device.first_asking >= 0:
            schedule(here, device.grants_from, GRANT_DUE, number, 0)
        return 0

    cdef void enlist(self, Island* here, Device* device, Flow* flow) noexcept nogil:
        if device.first_asking < 0:
            device.first_asking = flow.number
        else:
            here.world.flows[device.last_asking].receiver.next_listed = flow.number
        device.last_asking, flow.receiver.listed, flow.receiver.next_listed = flow.number, True, -1

    cdef void state_demand(self, Flow* flow, Packet* packet) noexcept nogil:
        cdef Credit* credit = <Credit*>flow.sender.congestion
        cdef int64_t waiting = (bytes_before(flow, flow.sender.available) - bytes_before(flow, flow.sender.next)
                                + <int64_t>flow.sender.lost * (flow.protocol.mtu + flow.protocol.header))
        credit.stated = max(credit.stated, credit.spent + min(waiting - max(credit.unasked, 0), LARGEST_DEMAND))
        packet.value = <uint32_t>credit.stated
