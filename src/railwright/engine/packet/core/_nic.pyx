"""A NIC: it serves its flows round robin, and joins each one's recovery, congestion control and load balancer."""

from libc.stdint cimport int32_t, int64_t, uint8_t

from railwright.engine.packet.balancers._base cimport Balancer
from railwright.engine.packet.congestion._base cimport Congestion
from railwright.engine.packet.core._island cimport report, schedule
from railwright.engine.packet.core._messages cimport blank, size_of, stamp_of
from railwright.engine.packet.core._queues cimport depart, queue_of, wake
from railwright.engine.packet.core._routing cimport entry_for, route, take
from railwright.engine.packet.core._state cimport (
    ACK_DUE, DATA, NACK, NEVER, PACE, REQUEST, RESENT, SLICE_RECEIVED, TIME_OUT, WANTS_ACK, Flow, Island, Packet, Port,
    Protocol, Queue, Sender, Time,
)
from railwright.engine.packet.recovery._base cimport Recovery
from railwright.kernel.hashing cimport path_label

cdef enum:
    CHECKS_PER_TIMEOUT = 8


cdef int offer(Island* here, Flow* flow) except -1 nogil:
    if flow.sender.listed or flow.sender.pacing or (<Recovery>flow.protocol.recovery).next(flow) < 0:
        return 0
    cdef Packet probe
    probe.flags, probe.priority = 0, flow.priority
    cdef Port* port = port_for(here, flow, &probe)
    cdef Queue* queue = &port.queues[queue_of(&probe)]
    if queue.first_flow < 0:
        queue.first_flow = flow.number
    else:
        here.world.flows[queue.last_flow].sender.next_listed = flow.number
    queue.last_flow, flow.sender.listed, flow.sender.next_listed = flow.number, True, -1
    port.listed_flows += 1
    port.waiting |= 1 << queue_of(&probe)
    return wake(here, port)


cdef inline Port* port_for(Island* here, Flow* flow, Packet* probe) noexcept nogil:
    """A flow that may take any of several ports takes the one that it would get soonest."""
    cdef int32_t group = here.world.routes.entry_group[entry_for(here, flow.src, flow.dst_address)]
    cdef int32_t place, count = here.world.routes.group_first[group + 1] - here.world.routes.group_first[group]
    cdef Port* best = take(here, probe, group, 0)
    cdef Port* port
    if count > 1 and not (<Balancer>flow.protocol.balancer).per_packet:
        probe.kind, probe.address, probe.label = DATA, flow.dst_address, path_label(flow.key, flow.queue_pair)
        return route(here, flow.src, probe)
    for place in range(1, count):
        port = take(here, probe, group, place)
        if turn_at(here, flow, port) < turn_at(here, flow, best):
            best = port
    return best


cdef inline double turn_at(const Island* here, const Flow* flow, const Port* port) noexcept nogil:
    if port.blocked:
        return NEVER
    return port.free_at + (port.backlog + <double>port.listed_flows * flow.protocol.mtu) * port.ps_per_byte


cdef int send_next(Island* here, Port* port, uint8_t queue_number) except -1 nogil:
    cdef Queue* queue = &port.queues[queue_number]
    cdef Flow* flow
    cdef int32_t sequence
    cdef Time ready_at
    while queue.first_flow >= 0 and port.free_at <= here.now:
        flow = &here.world.flows[queue.first_flow]
        queue.first_flow, flow.sender.listed = flow.sender.next_listed, False
        port.listed_flows -= 1
        sequence = (<Recovery>flow.protocol.recovery).next(flow)
        if sequence < 0:
            continue
        ready_at = (<Congestion>flow.protocol.congestion).ready_at(here, flow, size_of(flow, sequence))
        if ready_at <= here.now:
            send_data(here, flow, port, queue_number, sequence)
            offer(here, flow)
        elif ready_at != NEVER:
            flow.sender.pacing = True
            schedule(here, ready_at, PACE, flow.number, flow.generation)
        if not flow.sender.timing:
            flow.sender.timing = True
            schedule(here, here.now + flow.protocol.timeout, TIME_OUT, flow.number, flow.generation)
    return 0


cdef int send_data(Island* here, Flow* flow, Port* port, uint8_t queue_number, int32_t sequence) except -1 nogil:
    cdef const Protocol* protocol = flow.protocol
    cdef Sender* sender = &flow.sender
    cdef Packet packet = blank(flow, DATA)
    packet.sequence, packet.size, packet.stamp = sequence, size_of(flow, sequence), stamp_of(here.now)
    packet.address, packet.priority, packet.flags = flow.dst_address, flow.priority, flow.priority ^ queue_number
    packet.entropy = (<Balancer>protocol.balancer).entropy(here, flow)
    packet.label = path_label(flow.key, packet.entropy)
    if sequence < sender.highest:
        packet.flags |= RESENT | WANTS_ACK
        here.worker.counters.retransmits += 1
    else:
        sender.highest += 1
        here.worker.counters.packets += 1
    if sequence + 1 == sender.available:
        packet.flags |= WANTS_ACK
    (<Recovery>protocol.recovery).sent(here, flow, &packet)
    (<Congestion>protocol.congestion).sending(here, flow, &packet)
    return depart(here, protocol, port, &packet)


cdef int receive(Island* here, const Packet* packet) except -1 nogil:
    cdef Flow* flow = &here.world.flows[packet.flow]
    if flow.generation != packet.generation:
        return 0
    return at_receiver(here, flow, packet) if packet.kind <= REQUEST else at_sender(here, flow, packet)


cdef inline int at_receiver(Island* here, Flow* flow, const Packet* packet) except -1 nogil:
    (<Congestion>flow.protocol.congestion).arrived(here, flow, packet)
    if packet.kind == REQUEST:
        return 0
    here.worker.counters.progress += (<Recovery>flow.protocol.recovery).receive(here, flow, packet)
    if packet.kind == DATA:
        here.worker.counters.out_of_order += packet.sequence < flow.receiver.highest and not packet.flags & RESENT
        flow.receiver.highest = max(flow.receiver.highest, packet.sequence + 1)
    if flow.receiver.expected >= (<int64_t>flow.receiver.slices + 1) * flow.per_slice:
        flow.receiver.slices = flow.receiver.expected // flow.per_slice
        schedule(here, here.now, SLICE_RECEIVED, flow.operation, flow.row)
    return 0 if flow.receiver.timing else answer_if_silent(here, flow)


cdef int answer_if_silent(Island* here, Flow* flow) except -1 nogil:
    """Receivers answer every few packets. A flow that falls silent in between gets its answer before it times out."""
    cdef Packet* latest = &flow.receiver.latest
    cdef Time due = latest.time + flow.protocol.timeout // CHECKS_PER_TIMEOUT
    flow.receiver.timing = flow.receiver.unacked and due > here.now
    if flow.receiver.timing:
        return schedule(here, due, ACK_DUE, flow.number, flow.generation)
    if flow.receiver.unacked:
        latest.stamp += stamp_of(here.now - latest.time)  # The wait is no part of the round trip.
        (<Recovery>flow.protocol.recovery).acknowledge(here, flow, latest)
    return 0


cdef inline int at_sender(Island* here, Flow* flow, const Packet* reply) except -1 nogil:
    cdef const Protocol* protocol = flow.protocol
    cdef int64_t settled = 0, lost = 0
    if flow.sender.acked == flow.packets:
        return 0
    if reply.kind <= NACK:
        lost = (<Recovery>protocol.recovery).find_gaps(here, flow, reply)
        settled = (<Recovery>protocol.recovery).settle(here, flow, reply)
        (<Balancer>protocol.balancer).acknowledged(here, flow, reply)
    (<Congestion>protocol.congestion).feedback(here, flow, reply, settled)
    if lost:
        (<Congestion>protocol.congestion).lost(here, flow, lost)
    return report(here, flow.operation, True) if flow.sender.acked == flow.packets else offer(here, flow)


cdef int time_out(Island* here, Flow* flow) except -1 nogil:
    cdef const Protocol* protocol = flow.protocol
    if flow.sender.acked == flow.sender.available:
        flow.sender.timing = False
        return 0
    cdef int64_t lost = (<Recovery>protocol.recovery).expire(here, flow)
    if lost:
        here.worker.counters.timeouts += 1
        (<Balancer>protocol.balancer).timed_out(here, flow)
    (<Congestion>protocol.congestion).lost(here, flow, lost)
    cdef Time soonest = here.now + protocol.timeout // CHECKS_PER_TIMEOUT
    schedule(here, max(flow.sender.last_progress + protocol.timeout, soonest), TIME_OUT, flow.number, flow.generation)
    return offer(here, flow)
