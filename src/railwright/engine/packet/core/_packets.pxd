# Building a flow's packets, and sending its control packets.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memset

from railwright.engine.packet.core._queues cimport enqueue
from railwright.engine.packet.core._routing cimport route
from railwright.engine.packet.core._state cimport ACK, NACK, REQUEST, Flow, Packet, Partition, Port, Time
from railwright.kernel.hashing cimport path_label

cdef enum:
    MAX_DEMAND = 1 << 30  # ahead of the credit, so that totals can be compared despite wrapping


cdef inline int64_t unwrap(int64_t known, uint32_t total) noexcept nogil:
    """A running total of bytes, from the 32 bits that a packet carries. An old one changes nothing."""
    return known + max(<int32_t>(total - <uint32_t>known), 0)


cdef inline int32_t size_of(const Flow* flow, int32_t sequence) noexcept nogil:
    """On the wire."""
    if sequence + 1 < flow.per_slice or (sequence + 1) % flow.per_slice:
        return flow.protocol.mtu + flow.protocol.header
    return flow.last_size


cdef inline int64_t bytes_before(const Flow* flow, int32_t sequence) noexcept nogil:
    cdef int64_t full = flow.protocol.mtu + flow.protocol.header
    return sequence * full - sequence // flow.per_slice * (full - flow.last_size)


cdef inline uint32_t timestamp_of(Time time) noexcept nogil:
    return <uint32_t>(time // 1000)


cdef inline Time round_trip(const Partition* here, const Packet* reply) noexcept nogil:
    return <Time><uint32_t>(timestamp_of(here.now) - reply.timestamp) * 1000


cdef inline Packet new_packet(const Flow* flow, uint8_t kind) noexcept nogil:
    cdef Packet packet
    memset(&packet, 0, sizeof(Packet))
    packet.kind, packet.port, packet.flow, packet.generation = kind, -1, flow.number, flow.generation
    packet.size = flow.protocol.control_bytes
    packet.entropy = flow.queue_pair
    return packet


cdef inline Packet make_reply(const Flow* flow, uint8_t kind, const Packet* cause, uint8_t echoed_flags) noexcept nogil:
    cdef Packet packet = new_packet(flow, kind)
    packet.sequence = cause.sequence
    packet.timestamp = cause.timestamp
    packet.entropy = cause.entropy
    packet.flags = cause.flags & echoed_flags
    packet.value = flow.receiver.expected
    return packet


cdef inline int send_control(Partition* here, const Flow* flow, Packet* packet) except -1 nogil:
    """Queue a packet without data at the NIC, which sends it ahead of data of the same priority."""
    cdef bint forwards = packet.kind == REQUEST
    packet.address = flow.dst_address if forwards else here.fabric.devices[flow.src].address
    packet.label = path_label(flow.key if forwards else ~flow.key, packet.entropy)
    packet.priority = flow.protocol.control_priority
    if ACK <= packet.kind <= NACK and not flow.protocol.acks_are_control:
        packet.priority = flow.priority
    cdef Port* port = route(here, flow.src if forwards else flow.dst, packet)
    if port:
        enqueue(here, port, packet)
    return 0
