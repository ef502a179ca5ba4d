# Putting packets into a port's queues and onto its wire.

from libc.stdint cimport int32_t, int64_t, uint8_t

from railwright.engine.packet.core._island cimport keep, schedule_serve
from railwright.engine.packet.core._state cimport (
    CAME_ON_SECOND_LANE, RESENT, SECOND_LANE, TRIMMED, Island, Mailbox, Packet, Port, Protocol, Queue, Time, Worker,
)
from railwright.kernel.memory cimport append, prefetch, reserve

cdef enum:  # The monitor's lists.
    BY_DEPTH
    BY_PAUSE


cdef inline uint8_t queue_of(const Packet* packet) noexcept nogil:
    return packet.priority ^ (packet.flags & SECOND_LANE)


cdef inline uint8_t came_on(const Packet* packet) noexcept nogil:
    return packet.priority ^ ((packet.flags & CAME_ON_SECOND_LANE) != 0)


cdef inline int wake(Island* here, Port* port) except -1 nogil:
    """Have the port look for something to send, as soon as it is free."""
    if not port.woken and (port.waiting & ~port.blocked) | port.frames_due:
        port.woken = True
        schedule_serve(here, max(here.now, port.free_at), port.number)
    return 0


cdef inline int enqueue(Island* here, Port* port, const Packet* packet) except -1 nogil:
    cdef uint8_t number = queue_of(packet)
    cdef Queue* queue = &port.queues[number]
    cdef int32_t slot = keep(here, packet)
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


cdef inline int note_depth(Island* here, Port* port, int64_t depth) except -1 nogil:
    if depth > port.recent_peak:
        port.recent_peak = depth
        if depth > port.peak:
            port.peak = depth
            propose(here, port, BY_DEPTH, depth)
    return 0


cdef inline int propose(Island* here, Port* port, int32_t watch_list, int64_t score) except -1 nogil:
    if score > here.world.watch_above[watch_list] and not port.watched >> watch_list & 1:
        port.watched |= 1 << watch_list
        append(&here.worker.proposed, 2 * port.number + watch_list)
    return 0


cdef inline int transmit(Island* here, Port* port, const Packet* packet) except -1 nogil:
    """Send a packet or a frame. The port must be free."""
    cdef Worker* worker = here.worker
    cdef Mailbox* outbox = &worker.outboxes[port.peer_island]
    if outbox.size == 0:
        append(&worker.addressed, port.peer_island)
    reserve(&outbox.packets, &outbox.room, <int64_t>outbox.size + 1, sizeof(Packet))
    cdef Packet* sent = &outbox.packets[outbox.size]
    outbox.size += 1
    prefetch(sent + 3)
    port.free_at = here.now + max(<Time>(packet.size * port.ps_per_byte + 0.5), 1)
    port.wire_bytes += packet.size
    sent[0] = packet[0]
    sent.time, sent.port = port.free_at + port.latency, port.peer
    worker.earliest = min(worker.earliest, port.free_at + port.latency)
    return 0


cdef inline int depart(Island* here, const Protocol* protocol, Port* port, const Packet* packet) except -1 nogil:
    """Send a packet, and charge it to its queue's credit."""
    cdef uint8_t number = queue_of(packet)
    port.queues[number].credit -= packet.size
    if port.queues[number].credit < protocol.mtu + protocol.header:
        block(here, port, port.blocked | 1 << number)
    if packet.kind <= TRIMMED:
        port.sent_bytes += max(packet.size - protocol.header, 0) * (packet.kind != TRIMMED)
        here.worker.counters.packet_hops += not packet.flags & RESENT
    return transmit(here, port, packet)


cdef inline Time paused_for(const Port* port, Time now) noexcept nogil:
    return port.paused_for + (now - port.paused_since if port.blocked else 0)


cdef inline int block(Island* here, Port* port, uint8_t blocked) except -1 nogil:
    """Set which priorities may not send, and keep count of the time for which any is held up."""
    port.paused_for = paused_for(port, here.now)
    port.blocked, port.paused_since = blocked, here.now
    return propose(here, port, BY_PAUSE, port.paused_for + 1)
