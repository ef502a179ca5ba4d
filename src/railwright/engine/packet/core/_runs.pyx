"""Expands an operation into rows and flows when it starts, and frees them when all are acknowledged."""

import numpy as np

cimport cython
from libc.math cimport ceil
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t
from libc.stdlib cimport free
from libc.string cimport memset

from railwright.engine._agenda cimport Operation
from railwright.engine.packet.congestion._base cimport Congestion
from railwright.engine.packet.core._state cimport Flow, Protocol, Row, Run, Time
from railwright.engine.packet.core._world cimport Hardware
from railwright.errors import InputError
from railwright.kernel.memory cimport append, reserve, zeroed

cdef double LARGEST_PLAIN_SLICE = 128 * 1024  # on scale-up links, which transfers share by taking turns
cdef double MOST_PER_FLOW = 2e9  # slices or packets


@cython.final
@cython.no_gc_clear  # Freeing the flows needs `hardware`.
cdef class Runs:
    def __init__(self, Hardware hardware not None, rows):
        self.hardware = hardware
        self.first, self.junctions, self.queue_pairs = rows.first, rows.junctions, rows.queue_pairs
        self.is_ring, self.priority = rows.is_ring.view(np.uint8), rows.priority
        self.island, self.src, self.dst, self.key, self.share = rows.island, rows.src, rows.dst, rows.key, rows.share
        self.waits, self.feeds = rows.waits, rows.feeds
        self.local_first, self.local_link = rows.local_links.first, rows.local_links.values
        self.local_latency_ps, self.local_ps_per_byte = rows.local_latency_ps, rows.local_ps_per_byte
        self.link_free_at = np.zeros(np.max(rows.local_links.values, initial=0) + 1, np.int64)

    def __dealloc__(self):
        cdef int32_t at
        for at in range(self.run_room):
            free(self.runs[at].rows)
            free(self.runs[at].first_feeder)
        free(self.runs)
        free(self.unused_flows.items)
        if self.flow_room:
            for at in range(self.flow_count):
                free(self.hardware.world.flows[at].sender.sent_at)
                free(self.hardware.world.flows[at].receiver.arrived)
            free(self.hardware.world.flows)

    def unfinished(self):
        """Each flow with unacknowledged data: its two devices, and its packets acknowledged and in all."""
        cdef const Flow* flows = self.hardware.world.flows
        return [(flows[at].src, flows[at].dst, flows[at].sender.acked, flows[at].packets)
                for at in range(self.flow_count) if flows[at].sender.acked < flows[at].sender.available]

    cdef int make_room(self, int32_t operations) except -1:
        cdef int32_t had = self.run_room
        reserve(&self.runs, &self.run_room, operations, sizeof(Run))
        if self.run_room > had:
            memset(self.runs + had, 0, (self.run_room - had) * sizeof(Run))
        return 0

    cdef int open(self, int32_t number, const Operation* operation, Time now) except -1:
        cdef int32_t of_set = operation.transfer_set, junctions = self.junctions[of_set], at, queue_pair, queue_pairs
        cdef Run* run = &self.runs[number]
        cdef Row* row
        run.size = run.undelivered = self.first[of_set + 1] - self.first[of_set]
        run.began = run.delivered = run.acknowledged = now
        zeroed(&run.rows, run.size, sizeof(Row))
        zeroed(&run.first_feeder, 2 * junctions, sizeof(int32_t))
        memset(run.first_feeder, -1, 2 * junctions * sizeof(int32_t))
        run.first_follower = run.first_feeder + junctions
        self.running += 1
        for at in range(run.size):
            row = &run.rows[at]
            row.listed, row.first_flow = self.first[of_set] + at, -1
            self.cut(row, operation)
            if self.feeds[row.listed] >= 0:
                row.next_feeder, run.first_feeder[self.feeds[row.listed]] = run.first_feeder[self.feeds[row.listed]], at
            if self.waits[row.listed] >= 0:
                row.next_follower = run.first_follower[self.waits[row.listed]]
                run.first_follower[self.waits[row.listed]] = at
            queue_pairs = min(self.queue_pairs[of_set], row.slice_bytes) if self.src[row.listed] >= 0 else 0
            for queue_pair in range(queue_pairs):
                row.first_flow = self.add_flow(
                    number, at, queue_pair, (row.slice_bytes + queue_pair) // queue_pairs, self.priority[of_set])
            run.unacknowledged += queue_pairs
        return 0

    cdef int cut(self, Row* row, const Operation* operation) except -1:
        """Divide each step's data into equal slices."""
        cdef double step_bytes = operation.size_bytes * self.share[row.listed] * (1 + operation.flag_share)
        cdef double largest = operation.slice_bytes
        cdef bint plain = self.waits[row.listed] < 0 and self.feeds[row.listed] < 0
        if plain and self.local_first[row.listed] < self.local_first[row.listed + 1]:
            largest = min(largest, LARGEST_PLAIN_SLICE)
        cdef double per_step = max(ceil(step_bytes / largest - 1e-9), 1)
        if per_step * operation.steps > MOST_PER_FLOW:
            raise InputError("a transfer has too many slices for the packet engine. Use the flow engine.")
        row.slice_bytes = <int64_t>max(ceil(step_bytes / per_step - 1e-6), 1)
        row.slices = <int32_t>per_step * operation.steps
        row.lead = <int32_t>per_step if self.is_ring[operation.transfer_set] else 0
        row.pace = <Time>(operation.size_bytes * operation.s_per_byte * 1e12 / per_step)
        cdef double hop_s = operation.network_hop_s if self.src[row.listed] >= 0 else operation.scale_up_hop_s
        row.hop = <Time>(hop_s * 1e12 + self.local_latency_ps[row.listed])
        return 0

    cdef int32_t add_flow(self, int32_t number, int32_t at, int32_t queue_pair, int64_t size,
                          uint8_t priority) except -1:
        """`size` is its payload in each slice."""
        cdef const Row* row = &self.runs[number].rows[at]
        cdef int32_t slot, src = self.src[row.listed], dst = self.dst[row.listed]
        cdef Protocol* protocol = self.hardware.world.devices[src].protocol
        cdef int64_t per_slice = (size + protocol.mtu - 1) // protocol.mtu
        if <double>per_slice * row.slices > MOST_PER_FLOW:
            raise InputError("a transfer has too many packets for the packet engine. Use the flow engine.")
        cdef uint16_t generation = 0
        if self.unused_flows.size:
            self.unused_flows.size -= 1
            slot = self.unused_flows.items[self.unused_flows.size]
            generation = self.hardware.world.flows[slot].generation
        else:
            slot = self.flow_count
            reserve(&self.hardware.world.flows, &self.flow_room, <int64_t>slot + 1, sizeof(Flow))
            self.flow_count += 1
        cdef Flow* flow = &self.hardware.world.flows[slot]
        memset(flow, 0, sizeof(Flow))
        flow.number, flow.generation, flow.protocol = slot, generation, protocol
        flow.operation, flow.row, flow.sibling = number, at, row.first_flow
        flow.src, flow.dst, flow.dst_address = src, dst, self.hardware.world.devices[dst].address
        flow.key, flow.queue_pair, flow.priority = self.key[row.listed], queue_pair, priority
        flow.per_slice, flow.packets = per_slice, per_slice * row.slices
        flow.last_size = size - (per_slice - 1) * protocol.mtu + protocol.header
        flow.sender.last_progress = self.runs[number].began
        (<Congestion>protocol.congestion).open(flow, self.hardware.world.devices[src].bytes_per_s)
        return slot

    cdef int close(self, int32_t number) except -1:
        cdef Run* run = &self.runs[number]
        cdef Flow* flow
        cdef int32_t at, slot
        for at in range(run.size):
            slot = run.rows[at].first_flow
            while slot >= 0:
                flow = &self.hardware.world.flows[slot]
                free(flow.sender.sent_at)
                free(flow.receiver.arrived)
                flow.sender.sent_at, flow.receiver.arrived = NULL, NULL
                flow.generation += 1
                # One that is still in line somewhere has nothing to send, but must keep its place.
                if not flow.sender.listed and not flow.receiver.listed:
                    append(&self.unused_flows, slot)
                slot = flow.sibling
        free(run.rows)
        free(run.first_feeder)
        run.rows, run.first_feeder = NULL, NULL
        self.running -= 1
        return 0
