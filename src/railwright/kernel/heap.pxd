# A binary min-heap of numbered items whose keys can change. Equal keys leave in the order of their numbers.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t
from libc.stdlib cimport free

from railwright.kernel.memory cimport reserve, resize


cdef struct Keyed:
    double key
    int32_t item


cdef struct Heap:
    Keyed* entries
    int32_t* position  # of each item in `entries`, or -1
    int32_t size
    int32_t capacity


cdef inline int heap_reserve(Heap* heap, int32_t items) except -1 nogil:
    """Allow items numbered below `items`."""
    cdef int32_t item, had = heap.capacity
    if items > had:
        reserve(&heap.entries, &heap.capacity, items, sizeof(Keyed))
        resize(&heap.position, heap.capacity, sizeof(int32_t))
        for item in range(had, heap.capacity):
            heap.position[item] = -1
    return 0


cdef inline void heap_free(Heap* heap) noexcept nogil:
    free(heap.entries)
    free(heap.position)


cdef inline double heap_least(Heap* heap) noexcept nogil:
    return heap.entries[0].key if heap.size else INFINITY


cdef inline bint heap_holds(Heap* heap, int32_t item) noexcept nogil:
    return heap.position[item] >= 0


cdef inline void heap_set(Heap* heap, int32_t item, double key) noexcept nogil:
    """Insert the item, or change its key."""
    cdef int32_t at = heap.position[item]
    if at < 0:
        at = heap.size
        heap.size += 1
    _settle(heap, at, Keyed(key, item))


cdef inline void heap_discard(Heap* heap, int32_t item) noexcept nogil:
    cdef int32_t at = heap.position[item]
    if at >= 0:
        heap.position[item] = -1
        heap.size -= 1
        if at < heap.size:
            _settle(heap, at, heap.entries[heap.size])


cdef inline int32_t heap_pop(Heap* heap) noexcept nogil:
    cdef int32_t item = heap.entries[0].item
    heap_discard(heap, item)
    return item


cdef inline bint _precedes(Keyed a, Keyed b) noexcept nogil:
    return (a.key < b.key) | ((a.key == b.key) & (a.item < b.item))


cdef inline void _settle(Heap* heap, int32_t at, Keyed moving) noexcept nogil:
    cdef Keyed* entries = heap.entries
    cdef int32_t other
    while at > 0 and _precedes(moving, entries[(at - 1) >> 1]):
        other = (at - 1) >> 1
        entries[at] = entries[other]
        heap.position[entries[at].item] = at
        at = other
    while 2 * at + 1 < heap.size:
        other = 2 * at + 1
        if other + 1 < heap.size:
            other += _precedes(entries[other + 1], entries[other])
        if not _precedes(entries[other], moving):
            break
        entries[at] = entries[other]
        heap.position[entries[at].item] = at
        at = other
    entries[at] = moving
    heap.position[moving.item] = at
