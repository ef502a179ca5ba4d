"""What both halves of a leaf do: make messages, and send packets on."""

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memset

from railwright.engine.packet.buffers._shared cimport SharedBuffer, among
from railwright.engine.packet.core._queues cimport enqueue, queue_of
from railwright.engine.packet.core._routing cimport route
from railwright.engine.packet.core._state cimport GRANT, Device, Island, Packet, Port, Protocol


cdef class Stage:
    cdef int take(self, Island* here, int32_t device, Packet* packet) except -1 nogil:
        return 0

    cdef int ring(self, Island* here, int32_t device, int32_t timer, int32_t number) except -1 nogil:
        return 0

    cdef int send(self, Island* here, int32_t device, Packet* packet) except -1 nogil:
        cdef const Protocol* protocol = here.world.devices[device].protocol
        if host_group(here, device, packet.address) < 0:
            return self.forward(here, device, packet)
        return (<Stage>(protocol.ingress if packet.kind == GRANT else protocol.egress)).take(here, device, packet)

    cdef int forward(self, Island* here, int32_t device, Packet* packet) except -1 nogil:
        cdef Device* leaf = &here.world.devices[device]
        cdef Port* out = route(here, device, packet)
        if out and not among(out.discarding, queue_of(packet)):
            return enqueue(here, out, packet)
        if out:
            out.drops += 1
            here.worker.counters.watchdog_drops += 1
        elif packet.port >= 0:
            here.world.ports[packet.port].drops += 1
        return (<SharedBuffer>leaf.protocol.buffer).release(here, leaf, packet) if packet.port >= 0 else 0

    cdef Packet message(self, const Protocol* protocol, uint8_t kind, Tag tag, int32_t address,
                        uint32_t total) noexcept nogil:
        cdef Packet packet
        memset(&packet, 0, sizeof(Packet))
        packet.kind, packet.address, packet.value, packet.port = kind, address, total, -1
        packet.size, packet.priority = protocol.frame_bytes, protocol.control_priority
        set_tag(&packet, tag)
        return packet
