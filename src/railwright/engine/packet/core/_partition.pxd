# A partition's events, packet pool and random numbers.

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from railwright.engine.packet.core._state cimport NEVER, SERVE, Completion, Event, Packet, Partition, Time, Worker
from railwright.kernel.hashing cimport below, scramble
from railwright.kernel.memory cimport prefetch, reserve


cdef extern from *:
    ctypedef uint64_t Wide "unsigned __int128"


cdef inline int schedule(Partition* here, Time time, uint64_t kind, uint64_t first, uint64_t second) except -1 nogil:
    cdef Event event = Event(time, kind << 60 | first << 30 | second)
    cdef int32_t at = here.event_count
    reserve(&here.events, &here.event_capacity, <int64_t>at + 1, sizeof(Event))
    here.event_count += 1
    _rise(here.events, at, event)
    return 0


cdef inline int schedule_serve(Partition* here, Time time, uint64_t port) except -1 nogil:
    """Most events are these. After a full packet one belongs last and after an ACK first, so a ring beats a heap."""
    cdef Event event = Event(time, <uint64_t>SERVE << 60 | port << 30)
    cdef Event* ring = here.ring
    cdef uint32_t at, mask = here.ring_mask, head = here.ring_head, tail = here.ring_tail
    if tail - head == mask:
        return schedule(here, time, SERVE, port, 0)
    if _earlier(event, ring[(head + (tail - head) // 2) & mask]):
        at = here.ring_head = head - 1
        while _earlier(ring[(at + 1) & mask], event):
            ring[at & mask] = ring[(at + 1) & mask]
            at += 1
    else:
        at, here.ring_tail = tail, tail + 1
        ring[(tail + 1) & mask].time = NEVER
        while _earlier(event, ring[(at - 1) & mask]):
            ring[at & mask] = ring[(at - 1) & mask]
            at -= 1
    ring[at & mask] = event
    return 0


cdef inline Time next_time(const Partition* here) noexcept nogil:
    return min(here.ring[here.ring_head & here.ring_mask].time, here.events[0].time if here.event_count else NEVER)


cdef inline Event take_event(Partition* here) noexcept nogil:
    cdef Event first = here.ring[here.ring_head & here.ring_mask]
    if here.event_count and _earlier(here.events[0], first):
        return _take_from_heap(here)
    here.ring_head += 1
    return first


cdef inline Event _take_from_heap(Partition* here) noexcept nogil:
    """The hole sinks to the bottom, where the last event nearly always belongs, and so needs no test on the way."""
    cdef Event* events = here.events
    cdef Event first = events[0]
    cdef int32_t at = 0, child = 1, count = here.event_count - 1
    here.event_count = count
    while child < count:
        child += _earlier(events[child + 1], events[child])
        events[at] = events[child]
        at, child = child, 2 * child + 1
    _rise(events, at, events[count])
    return first


cdef inline bint _earlier(Event a, Event b) noexcept nogil:
    """As one wide number, which takes two instructions. Times are never negative."""
    return (<Wide>a.time << 64 | a.code) < (<Wide>b.time << 64 | b.code)


cdef inline void _rise(Event* events, int32_t at, Event event) noexcept nogil:
    while at and _earlier(event, events[(at - 1) >> 1]):
        events[at] = events[(at - 1) >> 1]
        at = (at - 1) >> 1
    events[at] = event


cdef inline int32_t store_packet(Partition* here, const Packet* packet) except -1 nogil:
    """Copy a packet into the pool. This can move the pool, so the packet must not be in it."""
    cdef int32_t slot = here.pool_free
    if slot >= 0:
        here.pool_free = here.pool[slot].next
        prefetch_slot(here, here.pool_free)
    else:
        slot = here.pool_size
        reserve(&here.pool, &here.pool_capacity, <int64_t>slot + 1, sizeof(Packet))
        here.pool_size += 1
    here.pool[slot] = packet[0]
    return slot


cdef inline void prefetch_slot(const Partition* here, int32_t slot) noexcept nogil:
    prefetch(&here.pool[slot])
    prefetch(&here.pool[slot].priority)


cdef inline void take_packet(Partition* here, int32_t slot, Packet* packet) noexcept nogil:
    packet[0] = here.pool[slot]
    here.pool[slot].next = here.pool_free
    here.pool_free = slot


cdef inline uint64_t _draw(Partition* here) noexcept nogil:
    here.random += 0x9e3779b97f4a7c15ULL
    return scramble(here.random)


cdef inline uint32_t random_below(Partition* here, uint32_t count) noexcept nogil:
    return below(_draw(here), count)


cdef inline double random_fraction(Partition* here) noexcept nogil:
    return <int64_t>(_draw(here) >> 11) * (1.0 / 9007199254740992.0)


cdef inline int report_completion(Partition* here, int32_t operation, bint acknowledged) except -1 nogil:
    cdef Worker* worker = here.worker
    reserve(&worker.completions, &worker.completion_capacity, <int64_t>worker.completion_count + 1, sizeof(Completion))
    worker.completions[worker.completion_count] = Completion(here.now, operation, acknowledged)
    worker.completion_count += 1
    return 0
