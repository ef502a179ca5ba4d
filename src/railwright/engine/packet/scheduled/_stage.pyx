"""What both halves of a leaf do: make messages, and send packets on."""

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memset

from railwright.engine.packet.buffers._shared cimport SharedBuffer, has_priority
from railwright.engine.packet.core._queues cimport enqueue, queue_of
from railwright.engine.packet.core._routing cimport route
from railwright.engine.packet.core._state cimport GRANT, Device, Packet, Partition, Port, Protocol


cdef class LeafStage:
    cdef int receive(self, Partition* here, int32_t device, Packet* packet) except -1 nogil:
        return 0

    cdef int on_timer(self, Partition* here, int32_t device, int32_t timer, int32_t number) except -1 nogil:
        return 0

    cdef int send(self, Partition* here, int32_t device, Packet* packet) except -1 nogil:
        cdef const Protocol* protocol = here.fabric.devices[device].protocol
        if host_group(here, device, packet.address) < 0:
            return self.forward(here, device, packet)
        if packet.kind == GRANT:
            return (<LeafStage>protocol.ingress).receive(here, device, packet)
        return (<LeafStage>protocol.egress).receive(here, device, packet)

    cdef int forward(self, Partition* here, int32_t device, Packet* packet) except -1 nogil:
        cdef Device* leaf = &here.fabric.devices[device]
        cdef Port* out = route(here, device, packet)
        if out and not has_priority(out.discarding, queue_of(packet)):
            return enqueue(here, out, packet)
        if out:
            out.drops += 1
            here.worker.counters.watchdog_drops += 1
        elif packet.port >= 0:
            here.fabric.ports[packet.port].drops += 1
        if packet.port >= 0:
            (<SharedBuffer>leaf.protocol.buffer).release(here, leaf, packet)
        return 0

    cdef Packet message(self, const Protocol* protocol, uint8_t kind, Tag tag, int32_t address,
                        uint32_t total) noexcept nogil:
        cdef Packet packet
        memset(&packet, 0, sizeof(Packet))
        packet.kind = kind
        packet.address = address
        packet.value = total
        packet.port = -1
        packet.size = protocol.frame_bytes
        packet.priority = protocol.control_priority
        set_tag(&packet, tag)
        return packet
