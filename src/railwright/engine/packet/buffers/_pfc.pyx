"""Priority flow control. Lossless bytes are charged to the port by which they came in, which pauses its neighbour."""

cimport cython
from libc.stdint cimport int32_t, uint8_t

from railwright.engine.packet.buffers._shared cimport SharedBuffer, has_priority
from railwright.engine.packet.core._queues cimport block, ingress_queue_of, queue_of, wake
from railwright.engine.packet.core._state cimport Device, IngressCounter, Packet, Partition, Port


@cython.final
cdef class PfcBuffer(SharedBuffer):
    """An arrival fills its port's reserve, then the shared pool up to the dynamic threshold, then the headroom."""

    cdef public bint shallow  # a port from another switch also pauses once it holds as much as its headroom
    cdef int32_t reserve, resume_offset

    def __init__(self, double alpha, int32_t reserve, int32_t resume_offset):
        super().__init__(alpha)
        self.reserve = reserve
        self.resume_offset = resume_offset

    cdef int admit(self, Partition* here, Device* device, Port* out, Packet* packet) except -1 nogil:
        cdef Port* ingress = &here.fabric.ports[packet.port]
        cdef uint8_t priority = 0 if ingress.link_pause else ingress_queue_of(packet)
        if out.blocked and has_priority(out.discarding, queue_of(packet)):
            here.worker.counters.watchdog_drops += 1
            return False
        if not has_priority(ingress.lossless, priority):
            return SharedBuffer.admit(self, here, device, out, packet)
        cdef IngressCounter* counter = &ingress.ingress_counters[priority]
        cdef int32_t shared = self.shared(counter.held + packet.size), more = shared - self.shared(counter.held)
        cdef bint fits = shared <= self.threshold(device, ingress) and more <= device.pool - device.used
        cdef bint admitted = fits or counter.in_headroom + packet.size <= ingress.headroom
        if fits:
            counter.held += packet.size
            device.used += more
        elif admitted:
            counter.in_headroom += packet.size
        else:
            here.worker.counters.lossless_drops += 1
        # Only a departure resumes, so a port that holds nothing must not pause.
        if not fits and counter.held + counter.in_headroom and not has_priority(ingress.pausing, priority):
            self.signal(here, ingress, priority)
            ingress.first_pause = min(ingress.first_pause, here.now)
        return admitted

    cdef int release(self, Partition* here, Device* device, const Packet* packet) except -1 nogil:
        cdef Port* ingress = &here.fabric.ports[packet.port]
        cdef uint8_t priority = 0 if ingress.link_pause else ingress_queue_of(packet)
        if not has_priority(ingress.lossless, priority):
            return SharedBuffer.release(self, here, device, packet)
        cdef IngressCounter* counter = &ingress.ingress_counters[priority]
        cdef int32_t from_headroom = min(counter.in_headroom, packet.size), before = self.shared(counter.held)
        counter.in_headroom -= from_headroom
        counter.held -= packet.size - from_headroom
        cdef int32_t shared = self.shared(counter.held)
        device.used -= before - shared
        if has_priority(ingress.pausing, priority) and counter.in_headroom == 0:
            if shared == 0 or shared + self.resume_offset <= self.threshold(device, ingress):
                self.signal(here, ingress, priority)
        return 0

    cdef void write_frame(self, Port* port, Packet* frame) noexcept nogil:
        frame.value = has_priority(port.pausing, frame.priority)
        port.pauses += frame.value

    cdef int read_frame(self, Partition* here, Port* port, const Packet* frame) except -1 nogil:
        cdef const Port* peer = &here.fabric.ports[port.peer]
        if port.link_pause != peer.link_pause or not has_priority(port.lossless, frame.priority):
            return 0  # It is not set up for such frames.
        cdef uint8_t priorities = 0xff if port.link_pause else 1 << frame.priority
        if frame.value:
            block(here, port, port.blocked | priorities)
        else:
            block(here, port, port.blocked & ~priorities)
        port.discarding &= port.blocked
        return wake(here, port)

    cdef inline int signal(self, Partition* here, Port* ingress, uint8_t priority) except -1 nogil:
        """Switch between pausing and not. A frame that has not yet left is cancelled."""
        ingress.pausing ^= 1 << priority
        ingress.frames_due ^= 1 << priority
        return wake(here, ingress)

    cdef inline int32_t shared(self, int32_t held) noexcept nogil:
        return max(held - self.reserve, 0)

    cdef inline double threshold(self, const Device* device, const Port* ingress) noexcept nogil:
        cdef double most = ingress.headroom if self.shallow and not ingress.to_host else 2e9  # Counters have 32 bits.
        return min(ingress.pause_alpha * (device.pool - device.used), most)
