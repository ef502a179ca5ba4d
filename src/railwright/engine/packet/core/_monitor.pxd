cimport cython
from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.core._state cimport Time
from railwright.engine.packet.core._world cimport Hardware
from railwright.kernel.memory cimport IntList


@cython.final
cdef class Monitor:
    cdef Hardware hardware
    cdef int64_t[::1] times
    cdef int64_t[:, :, ::1] samples  # by time and slot: the peak depth since the last, bytes sent and time paused
    cdef int32_t[::1] port  # per slot, or -1
    cdef int64_t[::1] watched_from  # per slot
    cdef int32_t count, close_up_left
    cdef Time finest, interval, record_at
    cdef int64_t record
    cdef object poll
    cdef Time poll_at

    cdef int consider(self, IntList* proposed, Time now) except -1
    cdef int window(self, Time idle_from, Time start) except -1
    cdef int sample(self, Time now) except -1
    cdef int64_t score(self, int32_t port, int32_t watch_list, Time now) noexcept
    cdef int32_t weakest(self, int32_t watch_list, Time now) noexcept
