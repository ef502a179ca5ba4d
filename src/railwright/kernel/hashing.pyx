# cython: boundscheck=True
"""The hashes of hashing.pxd, over arrays."""

import numpy as np

from libc.stdint cimport int32_t, uint64_t


def combined(const uint64_t[::1] states, const uint64_t[::1] values):
    hashes = np.empty(len(states), np.uint64)
    cdef uint64_t[::1] out = hashes
    cdef Py_ssize_t at
    for at in range(len(states)):
        out[at] = combine(scramble(states[at]), values[at])
    return hashes


def connection_keys(uint64_t seed, const int32_t[::1] src, const int32_t[::1] dst, const int32_t[::1] connection):
    keys = np.empty(len(src), np.uint64)
    cdef uint64_t[::1] out = keys
    cdef Py_ssize_t at
    for at in range(len(src)):
        out[at] = connection_key(seed, src[at], dst[at], connection[at])
    return keys
