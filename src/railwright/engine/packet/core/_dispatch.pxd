from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.core._operations cimport ActiveOperations
from railwright.engine.packet.core._state cimport Mailbox, Partition, Time

# Run one partition from `start` until just before `end`. Each thread has left it a mailbox, `stride` apart.
cdef int run_partition(Partition* here, ActiveOperations ops, Mailbox* mailboxes, int32_t threads, int64_t stride,
                       Time start, Time end) except -1 nogil
