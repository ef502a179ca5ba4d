"""Runs one partition through one window: its arrivals are sorted once, and merged with its own events."""

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memset

from railwright.engine.packet.congestion._base cimport CongestionControl
from railwright.engine.packet.core._nic cimport activate, send_delayed_ack, time_out
from railwright.engine.packet.core._operations cimport ActiveOperations
from railwright.engine.packet.core._partition cimport next_time, schedule, store_packet, take_event, take_packet
from railwright.engine.packet.core._slices cimport handle_slice_event
from railwright.engine.packet.core._state cimport (
    ARRIVE, DELAYED_ACK, GRANT_DUE, LEAF_TIMER, SERVE, TIME_OUT, Arrival, Event, Flow, Mailbox, Packet, Partition, Port,
    Time, Worker,
)
from railwright.engine.packet.core._switch cimport arrive, serve
from railwright.engine.packet.scheduled._stage cimport on_leaf_timer
from railwright.kernel.memory cimport prefetch, reserve

cdef enum:
    FEW_ARRIVALS = 24  # arrivals, which need no buckets
    CROWDED_BUCKET = 256  # arrivals in one bucket, which is too many for insertion
    NUMBER_MASK = 0x3fffffff


cdef int run_partition(Partition* here, ActiveOperations ops, Mailbox* mailboxes, int32_t threads, int64_t stride,
                       Time start, Time end) except -1 nogil:
    prefetch_waiting(here, mailboxes.size)
    cdef int32_t at, count = collect(here, mailboxes, threads, stride, start, end)
    cdef const Arrival* arrivals = sort(here.worker, count, end - start)
    cdef Packet* packet
    for at in range(count):
        packet = arrivals[at].packet
        while next_time(here) <= packet.time:
            dispatch(here, ops, take_event(here))
        here.now = packet.time
        arrive(here, packet)
    while next_time(here) < end:
        dispatch(here, ops, take_event(here))
    return 0


cdef inline void prefetch_waiting(const Partition* here, int32_t arrivals) noexcept nogil:
    """A busy window touches most of the pool, through linked lists that would otherwise miss the cache at each step."""
    cdef int32_t at
    for at in range(min(here.pool_size, arrivals)):
        prefetch(&here.pool[at])


cdef inline int32_t collect(Partition* here, Mailbox* mailboxes, int32_t threads, int64_t stride, Time start,
                            Time end) except -1 nogil:
    """List the arrivals of this window, keyed by time and port. Later ones become events."""
    cdef Worker* worker = here.worker
    cdef Mailbox* box
    cdef Packet* packet
    cdef int32_t thread, at, count = 0, last_port = -1
    for thread in range(threads):
        box = mailboxes + thread * stride
        reserve(&worker.arrivals, &worker.arrival_capacity, 2 * (<int64_t>count + box.size), sizeof(Arrival))
        for at in range(box.size):
            packet = &box.packets[at]
            prefetch(packet + 16)
            if packet.port != last_port:
                last_port = packet.port
                prefetch_port(&here.fabric.ports[last_port], packet.priority)
            if packet.time < end:
                worker.arrivals[count] = Arrival(<uint64_t>max(packet.time - start, 0) << 32 | packet.port, packet)
                count += 1
            else:
                schedule(here, packet.time, ARRIVE, packet.port, store_packet(here, packet))
        box.size = 0
    return count


cdef inline void prefetch_port(const Port* port, int32_t priority) noexcept nogil:
    """The ports that receive are mostly those that will send, and a large fabric's do not stay in the cache."""
    prefetch(port)
    prefetch(&port.limit)
    prefetch(&port.queues[priority].head)


cdef inline Arrival* sort(Worker* worker, int32_t count, Time span) except? NULL nogil:
    """Arrivals are spread evenly over a window, so with a bucket each they are nearly in order after one pass."""
    cdef Arrival* given = worker.arrivals
    cdef Arrival* ordered = given
    cdef Arrival moving
    cdef uint64_t scale = (<uint64_t>count << 32) // span
    cdef int32_t at, place, fullest = 0
    cdef int32_t* buckets
    if count > FEW_ARRIVALS:
        reserve(&worker.buckets, &worker.bucket_capacity, <int64_t>count + 1, sizeof(int32_t))
        ordered, buckets = given + count, worker.buckets
        memset(buckets, 0, (count + 1) * sizeof(int32_t))
        for at in range(count):
            buckets[((given[at].key >> 32) * scale >> 32) + 1] += 1
        for at in range(count):
            fullest = max(fullest, buckets[at + 1])
            buckets[at + 1] += buckets[at]
        for at in range(count):
            place = (given[at].key >> 32) * scale >> 32
            ordered[buckets[place]] = given[at]
            buckets[place] += 1
    if fullest > CROWDED_BUCKET:
        qsort(ordered, count, sizeof(Arrival), compare)
    for at in range(1, count):
        moving, place = ordered[at], at
        while place and ordered[place - 1].key > moving.key:
            ordered[place] = ordered[place - 1]
            place -= 1
        ordered[place] = moving
    return ordered


cdef int compare(const void* one, const void* other) noexcept nogil:
    return ((<Arrival*>one).key > (<Arrival*>other).key) - ((<Arrival*>one).key < (<Arrival*>other).key)


cdef inline int dispatch(Partition* here, ActiveOperations ops, Event event) except -1 nogil:
    cdef int32_t kind = event.code >> 60, first = event.code >> 30 & NUMBER_MASK, second = event.code & NUMBER_MASK
    cdef Packet packet
    cdef Flow* flow
    here.now = event.time
    if kind == SERVE:
        return serve(here, &here.fabric.ports[first])
    if kind == ARRIVE:
        take_packet(here, second, &packet)
        return arrive(here, &packet)
    if kind == LEAF_TIMER:
        return on_leaf_timer(here, first, second)
    if kind == GRANT_DUE:
        return (<CongestionControl>here.fabric.devices[first].protocol.congestion).grant(here, first)
    if kind > GRANT_DUE:
        return handle_slice_event(here, ops, kind, first, second)
    flow = &here.fabric.flows[first]
    if flow.generation != second:
        return 0
    if kind == TIME_OUT:
        return time_out(here, flow)
    if kind == DELAYED_ACK:
        return send_delayed_ack(here, flow)
    flow.sender.pacing = False
    return activate(here, flow)
