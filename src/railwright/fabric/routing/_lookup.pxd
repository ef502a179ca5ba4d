# Reading the tables of routes.py.

from libc.stdint cimport int32_t, int64_t


cdef inline int64_t find_entry(const int64_t* first, const int32_t* begins, int32_t node,
                               int32_t address) noexcept nogil:
    """The entry of the node that covers the address."""
    cdef int64_t low = first[node], count = first[node + 1] - low, half, at
    cdef int32_t passed = 0
    while count > 12:
        half = count >> 1
        low += half if begins[low + half] <= address else 0
        count -= half
    # The last few are counted, as those comparisons need not wait for each other.
    for at in range(low + 1, low + count):
        passed += begins[at] <= address
    return low + passed
