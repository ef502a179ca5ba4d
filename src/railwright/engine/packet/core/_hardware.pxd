cimport cython
from libc.stdint cimport int32_t

from railwright.engine.packet.core._state cimport Event, FabricState, Partition, Protocol


@cython.final
cdef class Hardware:
    cdef FabricState fabric
    cdef Partition* partitions
    cdef Event* rings  # of all partitions
    cdef Protocol* protocols
    cdef readonly int32_t port_count, partition_count
    cdef object layout, tables  # keep alive what the structs point to
