from libc.stdint cimport int32_t

from railwright.engine.packet.core._operations cimport ActiveOperations
from railwright.engine.packet.core._state cimport Partition

# One of the events from ROW_STARTS on, for a transfer of a running operation.
cdef int handle_slice_event(Partition* here, ActiveOperations ops, int kind, int32_t operation,
                            int32_t at) except -1 nogil
