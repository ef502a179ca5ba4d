# The two halves of a leaf, and what passes between them.
#
# Requests, grants and data all name their virtual output queue by a `Tag`. Their `value` is a running total of its
# bytes: those asked for, those granted, or those before this packet. So the next message repairs a lost one.

from libc.stdint cimport int32_t, uint8_t, uint32_t

from railwright.engine.packet.core._routing cimport entry_for
from railwright.engine.packet.core._state cimport DATA, GRANT, REQUEST, Packet, Partition, Port, Protocol, Time

cdef enum:  # Timers. An event carries one of these in its last two bits, after an item's number.
    RETRY_REQUEST
    REASSEMBLY_TIMEOUT
    GRANT_NEXT


cdef struct Tag:  # in a packet's `sack`
    int32_t ingress  # the device
    uint8_t priority


cdef class LeafStage:
    cdef int32_t nodes
    cdef Time timeout

    cdef int receive(self, Partition* here, int32_t device, Packet* packet) except -1 nogil
    cdef int on_timer(self, Partition* here, int32_t device, int32_t timer, int32_t number) except -1 nogil
    # To the leaf of the packet's address, which may be this one.
    cdef int send(self, Partition* here, int32_t device, Packet* packet) except -1 nogil
    cdef int forward(self, Partition* here, int32_t device, Packet* packet) except -1 nogil
    cdef Packet message(self, const Protocol* protocol, uint8_t kind, Tag tag, int32_t address,
                        uint32_t total) noexcept nogil


cdef inline Tag tag_of(const Packet* packet) noexcept nogil:
    return Tag(ingress=(<const int32_t*>packet.sack)[0], priority=packet.sack[2])


cdef inline void set_tag(Packet* packet, Tag tag) noexcept nogil:
    (<int32_t*>packet.sack)[0], packet.sack[2] = tag.ingress, tag.priority


cdef inline int32_t host_group(const Partition* here, int32_t device, int32_t address) noexcept nogil:
    """The group of ports by which this leaf reaches its own host, or -1 if the host is elsewhere."""
    cdef int32_t group = here.fabric.routes.entry_group[entry_for(here, device, address)]
    if group >= 0 and here.fabric.ports[here.fabric.routes.group_port[here.fabric.routes.group_first[group]]].to_host:
        return group
    return -1


cdef inline int intercept(Partition* here, const Protocol* protocol, const Port* port, Packet* packet) except -1 nogil:
    """Whether a leaf has taken a packet that came in by this port. The others are switched normally."""
    if packet.kind == DATA and port.to_host:
        (<LeafStage>protocol.ingress).receive(here, port.device, packet)
        return True
    if packet.kind not in (DATA, REQUEST, GRANT) or host_group(here, port.device, packet.address) < 0:
        return False
    packet.port = -1  # Credit has set its room aside, so no link is paused for it.
    (<LeafStage>(protocol.ingress if packet.kind == GRANT else protocol.egress)).receive(here, port.device, packet)
    return True


cdef inline int on_leaf_timer(Partition* here, int32_t device, int32_t code) except -1 nogil:
    cdef const Protocol* protocol = here.fabric.devices[device].protocol
    return (<LeafStage>(protocol.ingress if code & 3 == RETRY_REQUEST else protocol.egress)).on_timer(
        here, device, code & 3, code >> 2)
