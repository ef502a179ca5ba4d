"""One fixed port per destination, as a subnet manager's fat-tree routing assigns them."""

cimport cython
from libc.stdint cimport int32_t

from railwright.engine.packet.balancers._base cimport Balancer
from railwright.engine.packet.core._state cimport Device, Packet, Partition


@cython.final
cdef class ByDestination(Balancer):
    cdef const int32_t[::1] stride  # per group: see `destination_strides`
    cdef int32_t first_group

    def __init__(self, stride, int32_t first_group):
        self.has_own_choice = True
        self.stride = stride
        self.first_group = first_group

    cdef int32_t choose(self, Partition* here, const Device* device, const Packet* packet, int32_t group,
                        int32_t count) noexcept nogil:
        if self.stride[group - self.first_group] == 0:
            return Balancer.choose(self, here, device, packet, group, count)
        return packet.address // self.stride[group - self.first_group] % count
