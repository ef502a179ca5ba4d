"""A NIC: it serves its flows round robin, and joins each one's recovery, congestion control and load balancer."""

from libc.stdint cimport int32_t, int64_t, uint8_t

from railwright.engine.packet.balancers._base cimport Balancer
from railwright.engine.packet.congestion._base cimport CongestionControl
from railwright.engine.packet.core._packets cimport new_packet, round_trip, size_of, timestamp_of
from railwright.engine.packet.core._partition cimport report_completion, schedule
from railwright.engine.packet.core._queues cimport depart, queue_of, wake
from railwright.engine.packet.core._routing cimport entry_for, port_in_group, route
from railwright.engine.packet.core._state cimport (
    ACK_REQUEST, DATA, DELAYED_ACK, NACK, NEVER, PACE, REQUEST, RESENT, SLICE_RECEIVED, TIME_OUT, Flow, Packet,
    Partition, Port, Protocol, Queue, Sender, Time,
)
from railwright.engine.packet.recovery._base cimport Recovery
from railwright.kernel.hashing cimport path_label

cdef enum:
    CHECKS_PER_TIMEOUT = 8


cdef int activate(Partition* here, Flow* flow) except -1 nogil:
    if flow.sender.in_queue or flow.sender.pacing or (<Recovery>flow.protocol.recovery).next(flow) < 0:
        return 0
    cdef Packet probe
    probe.flags, probe.priority = 0, flow.priority
    cdef Port* port = port_for(here, flow, &probe)
    cdef Queue* queue = &port.queues[queue_of(&probe)]
    if queue.first_flow < 0:
        queue.first_flow = flow.number
    else:
        here.fabric.flows[queue.last_flow].sender.next_queued = flow.number
    queue.last_flow = flow.number
    flow.sender.in_queue = True
    flow.sender.next_queued = -1
    port.queued_flows += 1
    port.waiting |= 1 << queue_of(&probe)
    return wake(here, port)


cdef void slide_window(Flow* flow) noexcept nogil:
    """Software learns only of whole messages that have completed. One that is larger than the window is streamed."""
    cdef int64_t completed = flow.sender.acked
    if not flow.window:
        flow.sender.available = flow.sender.posted
        return
    if flow.per_slice <= flow.window:
        completed -= completed % flow.per_slice
    flow.sender.available = min(flow.sender.posted, completed + flow.window)


cdef inline Port* port_for(Partition* here, Flow* flow, Packet* probe) noexcept nogil:
    """A flow that may use several of its NIC's ports takes the one that can send for it soonest."""
    cdef int32_t group = here.fabric.routes.entry_group[entry_for(here, flow.src, flow.dst_address)]
    cdef int32_t index, count = here.fabric.routes.group_first[group + 1] - here.fabric.routes.group_first[group]
    cdef Port* best = port_in_group(here, probe, group, 0)
    cdef Port* port
    if count > 1 and not (<Balancer>flow.protocol.balancer).per_packet:
        probe.kind = DATA
        probe.address = flow.dst_address
        probe.label = path_label(flow.key, flow.queue_pair)
        return route(here, flow.src, probe)
    for index in range(1, count):
        port = port_in_group(here, probe, group, index)
        if earliest_send(here, flow, port) < earliest_send(here, flow, best):
            best = port
    return best


cdef inline double earliest_send(const Partition* here, const Flow* flow, const Port* port) noexcept nogil:
    if port.blocked:
        return NEVER
    return port.free_at + (port.backlog + <double>port.queued_flows * flow.protocol.mtu) * port.ps_per_byte


cdef int send_next(Partition* here, Port* port, uint8_t queue_number) except -1 nogil:
    cdef Queue* queue = &port.queues[queue_number]
    cdef Flow* flow
    cdef int32_t sequence
    cdef Time ready_at
    while queue.first_flow >= 0 and port.free_at <= here.now:
        flow = &here.fabric.flows[queue.first_flow]
        queue.first_flow = flow.sender.next_queued
        flow.sender.in_queue = False
        port.queued_flows -= 1
        sequence = (<Recovery>flow.protocol.recovery).next(flow)
        if sequence < 0:
            continue
        ready_at = (<CongestionControl>flow.protocol.congestion).ready_at(here, flow, size_of(flow, sequence))
        ready_at = max(ready_at, flow.sender.resumes)
        if ready_at <= here.now:
            send_data(here, flow, port, queue_number, sequence)
            activate(here, flow)
        elif ready_at != NEVER:
            flow.sender.pacing = True
            schedule(here, ready_at, PACE, flow.number, flow.generation)
        if not flow.sender.timer_armed:
            flow.sender.timer_armed = True
            schedule(here, here.now + flow.sender.timeout, TIME_OUT, flow.number, flow.generation)
    return 0


cdef int send_data(Partition* here, Flow* flow, Port* port, uint8_t queue_number, int32_t sequence) except -1 nogil:
    cdef const Protocol* protocol = flow.protocol
    cdef Sender* sender = &flow.sender
    cdef Packet packet = new_packet(flow, DATA)
    packet.sequence = sequence
    packet.size = size_of(flow, sequence)
    packet.timestamp = timestamp_of(here.now)
    packet.address = flow.dst_address
    packet.priority = flow.priority
    packet.flags = flow.priority ^ queue_number
    packet.entropy = (<Balancer>protocol.balancer).entropy(here, flow)
    packet.label = path_label(flow.key, packet.entropy)
    if sequence < sender.highest:
        packet.flags |= RESENT | ACK_REQUEST
        here.worker.counters.retransmits += 1
    else:
        sender.highest += 1
        here.worker.counters.packets += 1
    if sequence + 1 == sender.available or (flow.window and (sequence + 1) % flow.per_slice == 0):
        packet.flags |= ACK_REQUEST
    (<Recovery>protocol.recovery).sent(here, flow, &packet)
    (<CongestionControl>protocol.congestion).on_send(here, flow, &packet)
    return depart(here, protocol, port, &packet)


cdef int receive(Partition* here, const Packet* packet) except -1 nogil:
    cdef Flow* flow = &here.fabric.flows[packet.flow]
    if flow.generation != packet.generation:
        return 0
    if packet.kind <= REQUEST:
        return at_receiver(here, flow, packet)
    return at_sender(here, flow, packet)


cdef inline int at_receiver(Partition* here, Flow* flow, const Packet* packet) except -1 nogil:
    (<CongestionControl>flow.protocol.congestion).on_receive(here, flow, packet)
    if packet.kind == REQUEST:
        return 0
    cdef int32_t taken = (<Recovery>flow.protocol.recovery).receive(here, flow, packet)
    flow.receiver.taken += taken
    here.worker.counters.progress += taken
    if packet.kind == DATA:
        if packet.sequence < flow.receiver.highest and not packet.flags & RESENT:
            here.worker.counters.out_of_order += 1
        flow.receiver.highest = max(flow.receiver.highest, packet.sequence + 1)
    if flow.receiver.expected >= min((<int64_t>flow.receiver.slices + 1) * flow.per_slice, flow.packets):
        flow.receiver.slices = flow.receiver.expected // flow.per_slice
        schedule(here, here.now, SLICE_RECEIVED, flow.operation, flow.transfer)
    if flow.receiver.timer_armed:
        return 0
    return send_delayed_ack(here, flow)


cdef int send_delayed_ack(Partition* here, Flow* flow) except -1 nogil:
    """ACKs are coalesced. If a flow goes idle with an ACK pending, a timer sends it before the sender times out."""
    cdef Packet* latest = &flow.receiver.latest
    cdef Time due = latest.time + flow.protocol.timeout // CHECKS_PER_TIMEOUT
    flow.receiver.timer_armed = flow.receiver.unacked and due > here.now
    if flow.receiver.timer_armed:
        return schedule(here, due, DELAYED_ACK, flow.number, flow.generation)
    if flow.receiver.unacked:
        latest.timestamp += timestamp_of(here.now - latest.time)  # The wait is no part of the round trip.
        (<Recovery>flow.protocol.recovery).acknowledge(here, flow, latest)
    return 0


cdef inline int at_sender(Partition* here, Flow* flow, const Packet* reply) except -1 nogil:
    cdef const Protocol* protocol = flow.protocol
    cdef int64_t cleared = 0, lost = 0
    if flow.sender.acked == flow.packets:
        return 0
    if reply.kind <= NACK:
        lost = (<Recovery>protocol.recovery).detect_losses(here, flow, reply)
        cleared = (<Recovery>protocol.recovery).apply_ack(here, flow, reply)
        (<Balancer>protocol.balancer).on_ack(here, flow, reply)
        if (lost or reply.kind == NACK) and here.now >= flow.sender.resumes:
            flow.sender.resumes = here.now + protocol.resend_delay
        if cleared:
            flow.sender.skipped_wait = 0
        if flow.sender.timeout > protocol.timeout and cleared:
            undo_back_off(here, flow, reply)
        if flow.window:
            slide_window(flow)
    (<CongestionControl>protocol.congestion).on_feedback(here, flow, reply, cleared)
    if lost:
        (<CongestionControl>protocol.congestion).on_loss(here, flow, lost)
    if flow.sender.acked == flow.packets:
        return report_completion(here, flow.operation, True)
    return activate(here, flow)


cdef inline void undo_back_off(Partition* here, Flow* flow, const Packet* reply) noexcept nogil:
    """Progress halves the timeout, unless packets wait in queues for so long that it would then expire again."""
    if 4 * round_trip(here, reply) < flow.sender.timeout:
        flow.sender.timeout = max(flow.sender.timeout // 2, flow.protocol.timeout)


cdef Time timeout_due(const Flow* flow) noexcept nogil:
    return flow.sender.last_progress + flow.sender.timeout - flow.sender.skipped_wait


cdef int time_out(Partition* here, Flow* flow) except -1 nogil:
    cdef const Protocol* protocol = flow.protocol
    if flow.sender.acked == flow.sender.available:
        flow.sender.timer_armed = False
        return 0
    cdef int64_t lost = (<Recovery>protocol.recovery).on_timeout(here, flow)
    if lost:
        here.worker.counters.timeouts += 1
        flow.sender.skipped_wait = 0
        flow.sender.timeout = min(2 * flow.sender.timeout, protocol.max_timeout)
        (<Balancer>protocol.balancer).on_timeout(here, flow)
    (<CongestionControl>protocol.congestion).on_loss(here, flow, lost)
    # It looks again within the first timeout, to which progress may shorten the present one.
    cdef Time due = min(timeout_due(flow), here.now + protocol.timeout)
    schedule(here, max(due, here.now + protocol.timeout // CHECKS_PER_TIMEOUT), TIME_OUT, flow.number, flow.generation)
    return activate(here, flow)
