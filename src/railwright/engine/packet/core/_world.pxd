cimport cython
from libc.stdint cimport int32_t

from railwright.engine.packet.core._state cimport Event, Island, Protocol, World


@cython.final
cdef class Hardware:
    cdef World world
    cdef Island* islands
    cdef Event* rings  # of all islands
    cdef Protocol* protocols
    cdef readonly int32_t port_count, island_count
    cdef object layout, tables  # keep alive what the structs point to
