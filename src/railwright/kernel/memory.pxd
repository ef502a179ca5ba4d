# Growable C arrays.

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport calloc, qsort, realloc


cdef extern from *:
    void prefetch "__builtin_prefetch"(const void* address) nogil  # Harmless at any address.


cdef inline int resize(void* pointer, int64_t count, size_t item_size) except -1 nogil:
    """Make the array whose address is `pointer` hold `count` items."""
    cdef void* moved = realloc((<void**>pointer)[0], max(count, 1) * item_size)
    if moved == NULL:
        with gil:
            raise MemoryError
    (<void**>pointer)[0] = moved
    return 0


cdef inline int zeroed(void* pointer, int64_t count, size_t item_size) except -1 nogil:
    """Put a new array of zeros at the address `pointer`."""
    (<void**>pointer)[0] = calloc(max(count, 1), item_size)
    if (<void**>pointer)[0] == NULL:
        with gil:
            raise MemoryError
    return 0


cdef inline int reserve(void* pointer, int32_t* capacity, int64_t count, size_t item_size) except -1 nogil:
    """Like `resize`, but only if `capacity` is short, and with space to spare so that appending takes constant time."""
    cdef int64_t wanted
    if count > capacity[0]:
        if count > 0x7fffffff:
            with gil:
                raise MemoryError
        wanted = min(max(count, 2 * <int64_t>capacity[0], 4), 0x7fffffff)
        resize(pointer, wanted, item_size)
        capacity[0] = <int32_t>wanted
    return 0


cdef struct IntList:
    int32_t* items
    int32_t size
    int32_t capacity


cdef inline int append(IntList* values, int32_t item) except -1 nogil:
    reserve(&values.items, &values.capacity, <int64_t>values.size + 1, sizeof(int32_t))
    values.items[values.size] = item
    values.size += 1
    return 0


cdef inline void sort_ints(IntList* values) noexcept nogil:
    if values.size > 1:
        qsort(values.items, values.size, sizeof(int32_t), _compare_ints)


cdef inline int _compare_ints(const void* one, const void* other) noexcept nogil:
    return ((<int32_t*>one)[0] > (<int32_t*>other)[0]) - ((<int32_t*>one)[0] < (<int32_t*>other)[0])
