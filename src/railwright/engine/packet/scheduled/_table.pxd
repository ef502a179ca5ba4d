# A hash table of structs, which are created when their key is first seen and keep their number.

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from railwright.kernel.hashing cimport scramble
from railwright.kernel.memory cimport reserve, zeroed


cdef struct Table:
    char* items  # Each begins with its key.
    int32_t* slots  # open addressing: an item's number plus one, or 0
    int32_t size
    int32_t capacity
    int32_t mask


cdef inline int32_t number_of(Table* table, uint64_t key, size_t item_size) except -1 nogil:
    """A new item is zero but for its key, and can move the others."""
    cdef int32_t at
    if 2 * table.size >= table.mask:
        free(table.slots)
        table.mask = 2 * table.mask + 1 | 15
        zeroed(&table.slots, <int64_t>table.mask + 1, sizeof(int32_t))
        for at in range(table.size):
            _slot(table, (<uint64_t*>(table.items + at * item_size))[0], item_size)[0] = at + 1
    cdef int32_t* slot = _slot(table, key, item_size)
    if not slot[0]:
        reserve(&table.items, &table.capacity, <int64_t>table.size + 1, item_size)
        memset(table.items + table.size * item_size, 0, item_size)
        (<uint64_t*>(table.items + table.size * item_size))[0] = key
        table.size += 1
        slot[0] = table.size
    return slot[0] - 1


cdef inline int32_t* _slot(const Table* table, uint64_t key, size_t item_size) noexcept nogil:
    cdef int32_t at = scramble(key) & table.mask
    while table.slots[at] and (<uint64_t*>(table.items + (table.slots[at] - 1) * item_size))[0] != key:
        at = (at + 1) & table.mask
    return &table.slots[at]


cdef inline void free_tables(Table* tables, int32_t count) noexcept nogil:
    cdef int32_t at
    if not tables:
        return
    for at in range(count):
        free(tables[at].items)
        free(tables[at].slots)
    free(tables)
