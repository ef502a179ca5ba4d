# cython: boundscheck=True
"""The slowest chain of forwarded transfers in a pipeline."""

import numpy as np

from libc.stdint cimport int32_t


cdef struct Chain:
    double latency_s
    double s_per_byte
    double network_hops
    double rows


def slowest_chain(const int32_t[::1] waits, const int32_t[::1] feeds, const double[::1] latency_s,
                  const double[::1] s_per_byte, const double[::1] crosses_network):
    """The sums of the three figures along it, and its number of rows."""
    # The last junction stands for none, and is never fed.
    cdef int32_t none = max(np.max(waits), np.max(feeds)) + 1
    cdef double[:, ::1] storage = np.zeros((none + 1, 4))
    cdef Chain* reached = <Chain*> &storage[0, 0]
    cdef Chain chain, slowest = reached[none]
    cdef Py_ssize_t row
    for row in range(len(waits)):
        chain = reached[waits[row] if waits[row] >= 0 else none]
        chain.latency_s += latency_s[row]
        chain.s_per_byte += s_per_byte[row]
        chain.network_hops += crosses_network[row]
        chain.rows += 1
        if feeds[row] >= 0 and slower(chain, reached[feeds[row]]):
            reached[feeds[row]] = chain
        if slower(chain, slowest):
            slowest = chain
    return slowest.latency_s, slowest.s_per_byte, slowest.network_hops, int(slowest.rows)


cdef inline bint slower(Chain one, Chain other) noexcept:
    return one.latency_s > other.latency_s or (one.latency_s == other.latency_s and one.rows > other.rows)
