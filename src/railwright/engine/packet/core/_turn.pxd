from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.core._runs cimport Runs
from railwright.engine.packet.core._state cimport Island, Mailbox, Time

# Run one island from `start` until just before `end`. Each thread has left it a mailbox, `stride` apart.
cdef int take_turn(Island* here, Runs runs, Mailbox* mail, int32_t threads, int64_t stride, Time start,
                   Time end) except -1 nogil
