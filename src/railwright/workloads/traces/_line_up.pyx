"""A dry run of a graph in which operations take turns on resources."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memset

from railwright.kernel.heap cimport Heap, heap_free, heap_least, heap_pop, heap_reserve, heap_set


def line_up(const int64_t[:] first, const int32_t[:] successors, needs, const double[:] duration_s, resource):
    """Per operation: the one that held its resource before it, or -1, and whether it ever starts.

    A resource serves operations in the order in which they become ready. Resource -1 serves any number at once.
    """
    cdef int32_t count = len(duration_s), resources = resource.max(initial=0) + 1
    previous, started = np.full(count, -1, np.int32), np.zeros(count, np.uint8)
    cdef:
        const int32_t[:] uses = resource.astype(np.int32)
        int32_t[:] missing = needs.astype(np.int32), follows = previous, last = np.full(resources, -1, np.int32)
        uint8_t[:] starts = started
        double[:] ready_s = np.zeros(count), free_s = np.zeros(resources)
        int32_t number, after
        int64_t at
        double now_s
        Heap ready
    memset(&ready, 0, sizeof(Heap))
    try:
        heap_reserve(&ready, count)
        for number in range(count):
            if missing[number] == 0:
                heap_set(&ready, number, 0.0)
        while ready.size:
            now_s = heap_least(&ready)
            number = heap_pop(&ready)
            starts[number] = True
            if uses[number] >= 0:
                now_s = max(now_s, free_s[uses[number]])
                follows[number], last[uses[number]] = last[uses[number]], number
                free_s[uses[number]] = now_s + duration_s[number]
            for at in range(first[number], first[number + 1]):
                after = successors[at]
                ready_s[after] = max(ready_s[after], now_s + duration_s[number])
                missing[after] -= 1
                if missing[after] == 0:
                    heap_set(&ready, after, ready_s[after])
    finally:
        heap_free(&ready)
    return previous, started.view(bool)
