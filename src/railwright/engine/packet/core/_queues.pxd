# Putting packets into a port's queues and onto its wire.

from libc.stdint cimport int32_t, int64_t, uint8_t

from railwright.engine.packet.core._partition cimport schedule_serve, store_packet
from railwright.engine.packet.core._state cimport (
    CAME_ON_SECOND_LANE, RESENT, SECOND_LANE, TRIMMED, Mailbox, Packet, Partition, Port, Protocol, Queue, Time, Worker,
)
from railwright.kernel.memory cimport append, prefetch, reserve

cdef enum:  # The monitor's lists.
    BY_DEPTH
    BY_PAUSE


cdef inline uint8_t queue_of(const Packet* packet) noexcept nogil:
    return packet.priority ^ (packet.flags & SECOND_LANE)


cdef inline uint8_t ingress_queue_of(const Packet* packet) noexcept nogil:
    return packet.priority ^ ((packet.flags & CAME_ON_SECOND_LANE) != 0)


cdef inline int wake(Partition* here, Port* port) except -1 nogil:
    """Have the port look for something to send, as soon as it is free."""
    if not port.serve_pending and (port.waiting & ~port.blocked) | port.frames_due:
        port.serve_pending = True
        schedule_serve(here, max(here.now, port.free_at), port.number)
    return 0


cdef inline int enqueue(Partition* here, Port* port, const Packet* packet) except -1 nogil:
    cdef uint8_t number = queue_of(packet)
    cdef Queue* queue = &port.queues[number]
    cdef int32_t slot = store_packet(here, packet)
    here.pool[slot].next = -1
    if queue.head < 0:
        queue.head = slot
    else:
        here.pool[queue.tail].next = slot
    queue.tail = slot
    queue.bytes += packet.size
    port.backlog += packet.size
    port.waiting |= 1 << number
    note_depth(here, port, port.backlog)
    return wake(here, port)


cdef inline int note_depth(Partition* here, Port* port, int64_t depth) except -1 nogil:
    if depth > port.recent_peak:
        port.recent_peak = depth
        if depth > port.peak:
            port.peak = depth
            nominate(here, port, BY_DEPTH, depth)
    return 0


cdef inline int nominate(Partition* here, Port* port, int32_t watch_list, int64_t score) except -1 nogil:
    if score > here.fabric.watch_above[watch_list] and not port.watched >> watch_list & 1:
        port.watched |= 1 << watch_list
        append(&here.worker.nominated, 2 * port.number + watch_list)
    return 0


cdef inline int transmit(Partition* here, Port* port, const Packet* packet) except -1 nogil:
    """Send a packet or a frame. The port must be free."""
    cdef Worker* worker = here.worker
    cdef Mailbox* outbox = &worker.outboxes[port.peer_partition]
    if outbox.size == 0:
        append(&worker.addressed, port.peer_partition)
    reserve(&outbox.packets, &outbox.capacity, <int64_t>outbox.size + 1, sizeof(Packet))
    cdef Packet* sent = &outbox.packets[outbox.size]
    outbox.size += 1
    prefetch(sent + 3)
    port.free_at = here.now + max(<Time>(packet.size * port.ps_per_byte + 0.5), 1)
    port.wire_bytes += packet.size
    sent[0] = packet[0]
    sent.time = port.free_at + port.latency
    sent.port = port.peer
    worker.earliest = min(worker.earliest, port.free_at + port.latency)
    return 0


cdef inline int depart(Partition* here, const Protocol* protocol, Port* port, const Packet* packet) except -1 nogil:
    """Send a packet, and charge it to its queue's credit."""
    cdef uint8_t number = queue_of(packet)
    port.queues[number].credit -= packet.size
    if port.queues[number].credit < protocol.mtu + protocol.header:
        block(here, port, port.blocked | 1 << number)
    if packet.kind <= TRIMMED:
        if packet.kind != TRIMMED:
            port.sent_bytes += max(packet.size - protocol.header, 0)
        here.worker.counters.packet_hops += not packet.flags & RESENT
    return transmit(here, port, packet)


cdef inline Time paused_for(const Port* port, Time now) noexcept nogil:
    return port.paused_for + (now - port.paused_since if port.blocked else 0)


cdef inline int block(Partition* here, Port* port, uint8_t blocked) except -1 nogil:
    """Set which priorities may not send, and add up the time for which any is blocked."""
    port.paused_for = paused_for(port, here.now)
    port.blocked, port.paused_since = blocked, here.now
    return nominate(here, port, BY_PAUSE, port.paused_for + 1)
