"""Per-flow ECMP, which the other balancers build on."""

from libc.stdint cimport int32_t, uint16_t

from railwright.engine.packet.core._partition cimport random_below
from railwright.engine.packet.core._state cimport NEVER, Device, Flow, Packet, Partition, Port, Time
from railwright.kernel.hashing cimport hashed_choice


cdef class Balancer:
    cdef uint16_t entropy(self, Partition* here, Flow* flow) noexcept nogil:
        return flow.queue_pair

    cdef void on_ack(self, Partition* here, Flow* flow, const Packet* reply) noexcept nogil:
        pass

    cdef void on_timeout(self, Partition* here, Flow* flow) noexcept nogil:
        pass

    cdef int32_t choose_group(self, Partition* here, Packet* packet, int32_t group, int32_t detour) noexcept nogil:
        return group

    cdef int32_t choose(self, Partition* here, const Device* device, const Packet* packet, int32_t group,
                        int32_t count) noexcept nogil:
        return hashed_choice(packet.label, device.node, count)


cdef int32_t least_loaded(Partition* here, int32_t group, Time* wait) noexcept nogil:
    """The index of the port at which a packet would wait least, and that wait. Ties are broken at random."""
    cdef const int32_t* ports = here.fabric.routes.group_port + here.fabric.routes.group_first[group]
    cdef int32_t count = here.fabric.routes.group_first[group + 1] - here.fabric.routes.group_first[group]
    cdef int32_t best = 0, ties = 0, index
    cdef const Port* port
    cdef Time this
    wait[0] = NEVER
    for index in range(count):
        port = &here.fabric.ports[ports[index]]
        this = max(port.free_at - here.now, 0) + <Time>(port.backlog * port.ps_per_byte) + (port.blocked != 0)
        if this < wait[0]:
            best = index
            wait[0] = this
            ties = 1
        elif this == wait[0]:
            ties += 1
            if random_below(here, ties) == 0:
                best = index
    return best
