"""Per-flow ECMP, which the other balancers build on."""

from libc.stdint cimport int32_t, uint16_t

from railwright.engine.packet.core._island cimport random_below
from railwright.engine.packet.core._state cimport NEVER, Device, Flow, Island, Packet, Port, Time
from railwright.kernel.hashing cimport hashed_choice


cdef class Balancer:
    cdef uint16_t entropy(self, Island* here, Flow* flow) noexcept nogil:
        return flow.queue_pair

    cdef void acknowledged(self, Island* here, Flow* flow, const Packet* reply) noexcept nogil:
        pass

    cdef void timed_out(self, Island* here, Flow* flow) noexcept nogil:
        pass

    cdef int32_t reconsider(self, Island* here, Packet* packet, int32_t group, int32_t detour) noexcept nogil:
        return group

    cdef int32_t choose(self, Island* here, const Device* device, const Packet* packet, int32_t group,
                        int32_t count) noexcept nogil:
        return hashed_choice(packet.label, device.node, count)


cdef int32_t least_loaded(Island* here, int32_t group, Time* wait) noexcept nogil:
    """The place of the port at which a packet would wait least, and that wait. Ties fall at random."""
    cdef const int32_t* ports = here.world.routes.group_port + here.world.routes.group_first[group]
    cdef int32_t count = here.world.routes.group_first[group + 1] - here.world.routes.group_first[group]
    cdef int32_t best = 0, ties = 0, place
    cdef const Port* port
    cdef Time this
    wait[0] = NEVER
    for place in range(count):
        port = &here.world.ports[ports[place]]
        this = max(port.free_at - here.now, 0) + <Time>(port.backlog * port.ps_per_byte) + (port.blocked != 0)
        if this < wait[0]:
            best, wait[0], ties = place, this, 1
        elif this == wait[0]:
            ties += 1
            if random_below(here, ties) == 0:
                best = place
    return best
