from libc.stdint cimport int32_t

from railwright.engine.packet.core._runs cimport Runs
from railwright.engine.packet.core._state cimport Island

# One of the events from ROW_STARTS on, for a row of a running operation.
cdef int handle(Island* here, Runs runs, int kind, int32_t operation, int32_t at) except -1 nogil
