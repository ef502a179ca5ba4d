"""Priority flow control. Lossless bytes are charged to the port by which they came in, which pauses its neighbour."""

cimport cython
from libc.stdint cimport int32_t, uint8_t

from railwright.engine.packet.buffers._shared cimport SharedBuffer, among
from railwright.engine.packet.core._queues cimport block, came_on, queue_of, wake
from railwright.engine.packet.core._state cimport Account, Device, Island, Packet, Port


@cython.final
cdef class PfcBuffer(SharedBuffer):
    """An arrival fills its port's reserve, then the shared pool up to the dynamic threshold, then the headroom."""

    cdef public bint shallow  # a port from another switch also pauses once it holds as much as its headroom
    cdef int32_t reserve, resume_offset

    def __init__(self, double alpha, int32_t reserve, int32_t resume_offset):
        super().__init__(alpha)
        self.reserve, self.resume_offset = reserve, resume_offset

    cdef int admit(self, Island* here, Device* device, Port* out, Packet* packet) except -1 nogil:
        cdef Port* ingress = &here.world.ports[packet.port]
        cdef uint8_t priority = 0 if ingress.whole_port else came_on(packet)
        if out.blocked and among(out.discarding, queue_of(packet)):
            here.worker.counters.watchdog_drops += 1
            return False
        if not among(ingress.lossless, priority):
            return SharedBuffer.admit(self, here, device, out, packet)
        cdef Account* account = &ingress.accounts[priority]
        cdef int32_t shared = self.shared(account.held + packet.size), more = shared - self.shared(account.held)
        cdef bint fits = shared <= self.threshold(device, ingress) and more <= device.pool - device.used
        cdef bint admitted = fits or account.in_headroom + packet.size <= ingress.headroom
        if fits:
            account.held += packet.size
            device.used += more
        elif admitted:
            account.in_headroom += packet.size
        else:
            here.worker.counters.lossless_drops += 1
        # Only a departure resumes, so a port that holds nothing must not pause.
        if not fits and account.held + account.in_headroom and not among(ingress.pausing, priority):
            self.signal(here, ingress, priority)
            ingress.first_pause = min(ingress.first_pause, here.now)
        return admitted

    cdef int release(self, Island* here, Device* device, const Packet* packet) except -1 nogil:
        cdef Port* ingress = &here.world.ports[packet.port]
        cdef uint8_t priority = 0 if ingress.whole_port else came_on(packet)
        if not among(ingress.lossless, priority):
            return SharedBuffer.release(self, here, device, packet)
        cdef Account* account = &ingress.accounts[priority]
        cdef int32_t from_headroom = min(account.in_headroom, packet.size), before = self.shared(account.held)
        account.in_headroom -= from_headroom
        account.held -= packet.size - from_headroom
        cdef int32_t shared = self.shared(account.held)
        device.used -= before - shared
        if among(ingress.pausing, priority) and account.in_headroom == 0:
            if shared == 0 or shared + self.resume_offset <= self.threshold(device, ingress):
                self.signal(here, ingress, priority)
        return 0

    cdef void write_frame(self, Port* port, Packet* frame) noexcept nogil:
        frame.value = among(port.pausing, frame.priority)
        port.pauses += frame.value

    cdef int read_frame(self, Island* here, Port* port, const Packet* frame) except -1 nogil:
        if port.whole_port != here.world.ports[port.peer].whole_port or not among(port.lossless, frame.priority):
            return 0  # It is not set up for such frames.
        cdef uint8_t priorities = 0xff if port.whole_port else 1 << frame.priority
        block(here, port, port.blocked & ~priorities | frame.value * priorities)
        port.discarding &= port.blocked
        return wake(here, port)

    cdef inline int signal(self, Island* here, Port* ingress, uint8_t priority) except -1 nogil:
        """Switch between pausing and not. A frame that has not yet left is taken back."""
        ingress.pausing ^= 1 << priority
        ingress.frames_due ^= 1 << priority
        return wake(here, ingress)

    cdef inline int32_t shared(self, int32_t held) noexcept nogil:
        return max(held - self.reserve, 0)

    cdef inline double threshold(self, const Device* device, const Port* ingress) noexcept nogil:
        cdef double most = ingress.headroom if self.shallow and not ingress.to_host else 2e9  # Accounts have 32 bits.
        return min(ingress.pause_alpha * (device.pool - device.used), most)
