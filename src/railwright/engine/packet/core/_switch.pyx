"""Store-and-forward, output-queued switching. NICs' ports work the same way, and hosts can forward too."""

from libc.stdint cimport uint8_t
from libc.string cimport memset

from railwright.engine.packet.buffers._shared cimport SharedBuffer, has_priority
from railwright.engine.packet.core._nic cimport receive, send_next
from railwright.engine.packet.core._partition cimport prefetch_slot, random_fraction, take_packet
from railwright.engine.packet.core._queues cimport depart, enqueue, note_depth, queue_of, transmit, wake
from railwright.engine.packet.core._routing cimport route
from railwright.engine.packet.core._state cimport (
    CAME_ON_SECOND_LANE, DATA, ECN_CE, FRAME, PRIORITIES, SECOND_LANE, Device, Packet, Partition, Port, Protocol, Queue,
)
from railwright.engine.packet.scheduled._stage cimport intercept


cdef extern from *:
    int leading_zeros "__builtin_clz"(unsigned int) nogil


cdef int arrive(Partition* here, Packet* packet) except -1 nogil:
    cdef Port* ingress = &here.fabric.ports[packet.port]
    cdef Device* device = &here.fabric.devices[ingress.device]
    cdef const Protocol* protocol = device.protocol
    if packet.kind == FRAME:
        return (<SharedBuffer>protocol.buffer).read_frame(here, ingress, packet)
    if packet.flags & (SECOND_LANE | CAME_ON_SECOND_LANE):
        packet.flags &= ~CAME_ON_SECOND_LANE
        if packet.flags & SECOND_LANE:
            packet.flags |= CAME_ON_SECOND_LANE
    if ingress.loss and random_fraction(here) < ingress.loss:
        ingress.lost += 1
        return (<SharedBuffer>protocol.buffer).bypass(here, packet)
    if packet.address == device.address:
        (<SharedBuffer>protocol.buffer).bypass(here, packet)
        return receive(here, packet)
    if protocol.ingress and intercept(here, protocol, ingress, packet):
        return 0

    cdef Port* out = route(here, ingress.device, packet)
    if not out:
        ingress.drops += 1
        return (<SharedBuffer>protocol.buffer).bypass(here, packet)
    if out.free_at <= here.now and not out.waiting | out.frames_due | out.blocked:
        note_depth(here, out, packet.size)
        depart(here, protocol, out, packet)
        return (<SharedBuffer>protocol.buffer).bypass(here, packet)
    if (<SharedBuffer>protocol.buffer).admit(here, device, out, packet):
        return enqueue(here, out, packet)
    out.drops += 1
    return 0


cdef int serve(Partition* here, Port* port) except -1 nogil:
    cdef Device* device = &here.fabric.devices[port.device]
    cdef uint8_t number, ready = port.waiting & ~port.blocked
    cdef Queue* queue
    if port.free_at > here.now:
        pass  # The frame that this event was for was cancelled, and a packet has since bypassed the queue.
    elif port.frames_due:
        send_frame(here, device.protocol, port)
    elif ready:
        number = pick_queue(device.protocol, port, ready)
        queue = &port.queues[number]
        if queue.head >= 0:
            send_head(here, device, port, queue)
        else:
            send_next(here, port, number)
        if ready & (ready - 1) and not has_priority(device.protocol.strict, number):
            port.deficits[number] -= <int>(max(port.free_at - here.now, 0) / port.ps_per_byte)
        if queue.head < 0 and queue.first_flow < 0:
            port.waiting &= ~(1 << number)
    port.serve_pending = False
    return wake(here, port)


cdef inline uint8_t pick_queue(const Protocol* protocol, Port* port, uint8_t ready) noexcept nogil:
    """The highest of the strict priorities, or else deficit round robin among the others."""
    if ready & protocol.strict:
        return 31 - leading_zeros(ready & protocol.strict)
    if not ready & (ready - 1):
        return 31 - leading_zeros(ready)
    while not (has_priority(ready, port.drr_queue) and port.deficits[port.drr_queue] > 0):
        port.drr_queue = (port.drr_queue + 1) % PRIORITIES
        if has_priority(ready, port.drr_queue):
            port.deficits[port.drr_queue] = min(port.deficits[port.drr_queue], 0) + protocol.quantum[port.drr_queue]
    return port.drr_queue


cdef inline int send_head(Partition* here, Device* device, Port* port, Queue* queue) except -1 nogil:
    cdef Packet packet
    take_packet(here, queue.head, &packet)
    queue.head = packet.next
    prefetch_slot(here, packet.next)
    queue.bytes -= packet.size
    port.backlog -= packet.size
    if queue.bytes > port.ecn_kmin and packet.kind == DATA:
        mark_ecn(here, port, &packet)
    depart(here, device.protocol, port, &packet)
    if packet.port >= 0:
        (<SharedBuffer>device.protocol.buffer).release(here, device, &packet)
    return 0


cdef inline void mark_ecn(Partition* here, Port* port, Packet* packet) noexcept nogil:
    """RED marking at dequeue, on the bytes that are queued behind the packet."""
    cdef double over = port.queues[queue_of(packet)].bytes - port.ecn_kmin, span = port.ecn_kmax - port.ecn_kmin
    if over > span or random_fraction(here) * span < port.ecn_pmax * over:
        packet.flags |= ECN_CE
        port.marks += 1
        port.first_mark = min(port.first_mark, here.now)


cdef inline int send_frame(Partition* here, const Protocol* protocol, Port* port) except -1 nogil:
    cdef Packet frame
    memset(&frame, 0, sizeof(Packet))
    frame.kind = FRAME
    frame.size = protocol.frame_bytes
    frame.priority = 31 - leading_zeros(port.frames_due)
    port.frames_due &= ~(1 << frame.priority)
    (<SharedBuffer>protocol.buffer).write_frame(port, &frame)
    return transmit(here, port, &frame)
