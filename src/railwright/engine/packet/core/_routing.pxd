# Choosing the port by which a packet leaves a device.

from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.balancers._base cimport Balancer
from railwright.engine.packet.core._state cimport SECOND_LANE, Device, Island, Packet, Port, Ranges, Tables
from railwright.fabric.routing._lookup cimport find_entry
from railwright.kernel.hashing cimport hashed_choice


cdef inline int64_t entry_for(const Island* here, int32_t device, int32_t address) noexcept nogil:
    """A guess is checked, and only a wrong one leads to a search."""
    cdef const Ranges* ranges = &here.world.devices[device].ranges
    cdef const int32_t* begins = here.world.routes.entry_begins + ranges.first
    cdef int64_t guess = min(max(((address - ranges.origin) * ranges.per_address >> 32) + 1, 0), ranges.last)
    if (begins[guess] <= address) & ((address < begins[guess + (guess < ranges.last)]) | (guess == ranges.last)):
        return ranges.first + guess
    return find_entry(here.world.routes.entry_first, here.world.routes.entry_begins, device, address)


cdef inline Port* take(Island* here, Packet* packet, int32_t group, int64_t choice) noexcept nogil:
    """One port of a group. The packet moves to that group's lane."""
    cdef const Tables* routes = &here.world.routes
    if packet.flags & SECOND_LANE != routes.group_lane[group]:
        packet.flags ^= SECOND_LANE
    return &here.world.ports[routes.group_port[routes.group_first[group] + choice]]


cdef inline Port* route(Island* here, int32_t number, Packet* packet) noexcept nogil:
    """NULL if there is no route."""
    cdef const Tables* routes = &here.world.routes
    cdef Device* device = &here.world.devices[number]
    cdef int64_t entry = entry_for(here, number, packet.address)
    cdef int32_t group = routes.entry_group[entry]
    if group < 0:
        return NULL
    if routes.entry_detour:
        group = (<Balancer>device.protocol.balancer).reconsider(here, packet, group, routes.entry_detour[entry])
    cdef int32_t count = routes.group_first[group + 1] - routes.group_first[group]
    if not (<Balancer>device.protocol.balancer).chooses:  # Hashing among one port costs less than a test for it.
        return take(here, packet, group, hashed_choice(packet.label, device.node, count))
    if count == 1:
        return take(here, packet, group, 0)
    return take(here, packet, group, (<Balancer>device.protocol.balancer).choose(here, device, packet, group, count))
