"""Builds ports, devices and islands from a `Layout`, and reads their counters back."""

import numpy as np

cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset
from posix.stdlib cimport posix_memalign

from railwright.engine.packet.core._queues cimport paused_for
from railwright.engine.packet.core._state cimport (
    NEVER, PRIORITIES, Device, Event, Island, Port, Protocol, Queue, Ranges, Tables, Time,
)
from railwright.kernel.hashing cimport combine, scramble
from railwright.kernel.memory cimport zeroed

cdef enum:
    CACHE_LINE = 64
    LONGEST_RING = 127


@cython.final
cdef class Hardware:
    def __init__(self, layout, tables, uint64_t seed):
        self.layout = layout
        zeroed(&self.protocols, len(layout.protocols), sizeof(Protocol))
        for at, protocol in enumerate(layout.protocols):
            fill_protocol(&self.protocols[<int32_t>at], protocol)
        self._add_devices(layout.devices)
        self.route_by(tables)
        self._add_ports(layout.ports)

        cdef int32_t island
        zeroed(&self.islands, layout.islands, sizeof(Island))
        self.island_count = layout.islands
        for island in range(self.island_count):
            self.islands[island].world, self.islands[island].pool_free = &self.world, -1
            self.islands[island].random = combine(scramble(~seed), island)
        self._add_rings(np.bincount(layout.devices.island[layout.ports.device], minlength=layout.islands))

    def __dealloc__(self):
        cdef int32_t island
        for island in range(self.island_count):
            free(self.islands[island].events)
            free(self.islands[island].pool)
        free(self.rings)
        free(self.islands)
        free(self.protocols)
        free(self.world.ports)
        free(self.world.devices)

    def route_by(self, tables):
        self.tables = tables
        fill_tables(&self.world.routes, tables)
        cdef int32_t device
        for device in range(len(tables.entries)):
            self.world.devices[device].ranges = ranges_of(&self.world.routes, device)

    def _add_rings(self, const int64_t[::1] ports):
        """Each island's ring has room for all its ports, up to a length at which a heap is quicker."""
        cdef int64_t at, size = 0
        cdef Island* island
        for at in range(self.island_count):
            island = &self.islands[at]
            while island.ring_mask < min(ports[at], LONGEST_RING):
                island.ring_mask = 2 * island.ring_mask + 1
            size += island.ring_mask + 1
        zeroed(&self.rings, size, sizeof(Event))
        size = 0
        for at in range(self.island_count):
            island = &self.islands[at]
            island.ring, size = self.rings + size, size + island.ring_mask + 1
            island.ring[0].time = NEVER

    def _add_devices(self, devices):
        cdef const int32_t[::1] protocol = devices.protocol, node = devices.node
        cdef const int32_t[::1] address = devices.address, island = devices.island
        cdef const int64_t[::1] pool = devices.pool_bytes
        cdef const double[::1] bytes_per_s = devices.bytes_per_s
        cdef int32_t at
        cdef Device* device
        zeroed(&self.world.devices, len(node), sizeof(Device))
        for at in range(len(node)):
            device = &self.world.devices[at]
            device.protocol, device.pool, device.bytes_per_s = &self.protocols[protocol[at]], pool[at], bytes_per_s[at]
            device.node, device.address, device.island = node[at], address[at], island[at]
            device.first_asking = device.last_asking = -1

    def _add_ports(self, ports):
        cdef const int32_t[::1] device = ports.device, peer = ports.peer
        cdef const int32_t[::1] mark_from = ports.mark_from, mark_all = ports.mark_all, headroom = ports.headroom
        cdef const int64_t[::1] latency = ports.latency_ps, limit = ports.limit, credit = ports.credit
        cdef const int32_t[::1] lossless = ports.lossless, whole_port = ports.whole_port
        cdef const double[::1] ps_per_byte = ports.ps_per_byte
        cdef const double[::1] pause_alpha = ports.pause_alpha, most_marked = ports.most_marked
        cdef int32_t at, priority
        cdef Port* port
        cdef Queue* queue
        if posix_memalign(<void**>&self.world.ports, CACHE_LINE, len(device) * sizeof(Port)):
            raise MemoryError
        memset(self.world.ports, 0, len(device) * sizeof(Port))
        self.port_count = len(device)
        for at in range(self.port_count):
            port = &self.world.ports[at]
            port.number, port.device, port.peer = at, device[at], peer[at]
            port.peer_island = self.world.devices[device[peer[at]]].island
            port.to_host = self.world.devices[device[peer[at]]].address >= 0
            port.latency, port.ps_per_byte, port.limit = latency[at], ps_per_byte[at], limit[at]
            port.mark_from, port.mark_all, port.headroom = mark_from[at], mark_all[at], headroom[at]
            port.lossless, port.whole_port = lossless[at], whole_port[at]
            port.pause_alpha, port.most_marked = pause_alpha[at], most_marked[at]
            port.first_pause = port.first_mark = NEVER
            for priority in range(PRIORITIES):
                queue = &port.queues[priority]
                queue.head = queue.first_flow = -1
                queue.credit = credit[at]

    def port_counters(self, Time now):
        """By name, one value per port."""
        names = "sent_bytes peak_bytes paused_ps first_pause_ps first_mark_ps marks drops trims pauses lost".split()
        names.append("wire_bytes")
        counters = np.empty((len(names), self.port_count), np.int64)
        cdef int64_t[:, ::1] out = counters
        cdef int32_t at
        cdef const Port* port
        for at in range(self.port_count):
            port = &self.world.ports[at]
            out[0, at], out[1, at] = port.sent_bytes, port.peak
            out[2, at] = paused_for(port, now)
            out[3, at], out[4, at], out[5, at] = port.first_pause, port.first_mark, port.marks
            out[6, at], out[7, at], out[8, at], out[9, at] = port.drops, port.trims, port.pauses, port.lost
            out[10, at] = port.wire_bytes
        return dict(zip(names, counters))

    def waits(self):
        """Pairs of ports: the first cannot send because its earlier packets are queued at the second, nor can that."""
        cdef int32_t at, priority, slot
        cdef const Port* port
        cdef const Island* island
        pairs = set()
        for at in range(self.port_count):
            port = &self.world.ports[at]
            island = &self.islands[self.world.devices[port.device].island]
            for priority in range(PRIORITIES):
                slot = port.queues[priority].head if port.blocked >> priority & 1 else -1
                while slot >= 0:
                    if island.pool[slot].port >= 0:
                        pairs.add((self.world.ports[island.pool[slot].port].peer, at))
                    slot = island.pool[slot].next
        return sorted(pair for pair in pairs if self.world.ports[<int32_t>pair[0]].blocked)


cdef int fill_protocol(Protocol* protocol, given) except -1:
    protocol.mtu, protocol.header = given.mtu, given.header
    protocol.control_bytes, protocol.frame_bytes = given.control_bytes, given.frame_bytes
    protocol.control_priority, protocol.acks_are_control = given.control_priority, given.acks_are_control
    protocol.strict, protocol.quantum = given.strict, given.quantum
    protocol.timeout = given.timeout_ps
    protocol.buffer, protocol.balancer = <PyObject*>given.buffer, <PyObject*>given.balancer
    protocol.congestion, protocol.recovery = <PyObject*>given.congestion, <PyObject*>given.recovery
    if given.ingress:
        protocol.ingress, protocol.egress = <PyObject*>given.ingress, <PyObject*>given.egress
    return 0


cdef Ranges ranges_of(const Tables* tables, int32_t device) noexcept:
    cdef int64_t first = tables.entry_first[device], last = max(tables.entry_first[device + 1] - first - 1, 0)
    cdef const int32_t* begins = tables.entry_begins + first
    if last == 0:
        return Ranges(first=first, per_address=0, last=0, origin=0)
    cdef int64_t span = max(begins[last] - begins[1], 1)
    return Ranges(first=first, per_address=((last - 1 << 32) + span) // span, last=last, origin=begins[1])


cdef int fill_tables(Tables* tables, given) except -1:
    cdef const int64_t[::1] entry_first = given.entries.first, group_first = given.groups.first
    cdef const int32_t[::1] entry_begins = given.entries.values, entry_group = given.entry_group
    cdef const int32_t[::1] entry_detour = given.entry_detour, group_port = given.groups.values
    cdef const uint8_t[::1] group_lane = given.group_lane
    tables[0] = Tables(
        entry_first=&entry_first[0], entry_begins=&entry_begins[0], entry_group=&entry_group[0],
        entry_detour=&entry_detour[0],
        group_first=&group_first[0], group_port=&group_port[0], group_lane=&group_lane[0])
    if np.all(given.entry_detour < 0):
        tables.entry_detour = NULL
    return 0
