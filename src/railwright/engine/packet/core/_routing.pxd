# Choosing the port by which a packet leaves a device.

from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.balancers._base cimport Balancer
from railwright.engine.packet.core._state cimport SECOND_LANE, Device, Packet, Partition, Port, Ranges, Tables
from railwright.fabric.routing._lookup cimport find_entry
from railwright.kernel.hashing cimport hashed_choice


cdef inline int64_t entry_for(const Partition* here, int32_t device, int32_t address) noexcept nogil:
    """The routing entry for an address: guessed by interpolation, with a binary search if the guess is wrong."""
    cdef const Ranges* ranges = &here.fabric.devices[device].ranges
    cdef const int32_t* begins = here.fabric.routes.entry_begins + ranges.first
    cdef int64_t guess = min(max(((address - ranges.origin) * ranges.per_address >> 32) + 1, 0), ranges.last)
    if (begins[guess] <= address) & ((address < begins[guess + (guess < ranges.last)]) | (guess == ranges.last)):
        return ranges.first + guess
    return find_entry(here.fabric.routes.entry_first, here.fabric.routes.entry_begins, device, address)


cdef inline Port* port_in_group(Partition* here, Packet* packet, int32_t group, int64_t choice) noexcept nogil:
    """One port of a group. The packet moves to that group's lane."""
    cdef const Tables* routes = &here.fabric.routes
    if packet.flags & SECOND_LANE != routes.group_lane[group]:
        packet.flags ^= SECOND_LANE
    return &here.fabric.ports[routes.group_port[routes.group_first[group] + choice]]


cdef inline Port* route(Partition* here, int32_t number, Packet* packet) noexcept nogil:
    """NULL if there is no route."""
    cdef const Tables* routes = &here.fabric.routes
    cdef Device* device = &here.fabric.devices[number]
    cdef int64_t entry = entry_for(here, number, packet.address)
    cdef int32_t group = routes.entry_group[entry]
    if group < 0:
        return NULL
    if routes.entry_detour:
        group = (<Balancer>device.protocol.balancer).choose_group(here, packet, group, routes.entry_detour[entry])
    cdef int32_t count = routes.group_first[group + 1] - routes.group_first[group]
    if not (<Balancer>device.protocol.balancer).has_own_choice:  # Hashing among one port costs less than a test for it.
        return port_in_group(here, packet, group, hashed_choice(packet.label, device.node, count))
    if count == 1:
        return port_in_group(here, packet, group, 0)
    cdef int32_t choice = (<Balancer>device.protocol.balancer).choose(here, device, packet, group, count)
    return port_in_group(here, packet, group, choice)
