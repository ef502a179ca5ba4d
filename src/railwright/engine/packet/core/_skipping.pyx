"""Reads how far running operations have come, and takes data off what they have yet to send.

All arrays have one value for each queue pair of each transfer, an operation's beginning at its `first`. They count
packets or, for a transfer that stays inside its scale-up domain, slices. The clock and all queues stay as they are.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t

from railwright.engine.packet.core._nic cimport activate, slide_window, timeout_due
from railwright.engine.packet.core._operations cimport ActiveOperations
from railwright.engine.packet.core._partition cimport schedule
from railwright.engine.packet.core._slices cimport received_slices
from railwright.engine.packet.core._state cimport TIME_OUT, TRANSFER_STARTS, ActiveOperation, Flow, Partition, Transfer

cdef enum:  # The rows that `read_progress` returns.
    ARRIVED
    UNSENT
    PER_SLICE
    TIMEOUT_S
    STARVED
    ON_NETWORK
    ROWS


def read_progress(ActiveOperations ops, const int64_t[::1] first):
    """The fields of `FlowProgress`, as rows."""
    rows = np.zeros((ROWS, first[len(first) - 1]))
    cdef double[:, ::1] out = rows
    cdef const ActiveOperation* active
    cdef const Transfer* transfer
    cdef const Flow* flow
    cdef int32_t number, at, slot
    cdef int64_t place, begin, queue_pairs, skipped
    for number in range(min(len(first) - 1, ops.active_capacity)):
        active = &ops.active[number]
        if not active.transfers:
            continue
        queue_pairs = (first[number + 1] - first[number]) // active.size
        for at in range(active.size):
            transfer = &active.transfers[at]
            begin = first[number] + at * queue_pairs
            slot = transfer.first_flow
            if slot < 0:
                out[ARRIVED, begin] = transfer.delivered
                out[UNSENT, begin] = unsent_slices(ops, transfer)
                out[PER_SLICE, begin] = 1
                out[STARVED, begin] = transfer.delivered == transfer.started
            while slot >= 0:
                flow = &ops.hardware.fabric.flows[slot]
                place = begin + flow.queue_pair
                skipped = <int64_t>flow.per_slice * transfer.slices - flow.packets
                if moves_by_packets(ops, transfer):  # A gap holds up nothing, and what follows it counts.
                    out[ARRIVED, place] = skipped + flow.receiver.taken
                    out[UNSENT, place] = unsent_packets(flow)
                else:
                    out[ARRIVED, place] = skipped + flow.receiver.expected
                    out[UNSENT, place] = <double>unsent_slices(ops, transfer) * flow.per_slice
                out[PER_SLICE, place] = flow.per_slice
                out[TIMEOUT_S, place] = timeout_due(flow) * 1e-12
                out[ON_NETWORK, place] = True
                out[STARVED, place] = flow.receiver.expected == flow.sender.posted
                slot = flow.sibling
    return rows


def skip(ActiveOperations ops, const int64_t[::1] first, const double[::1] wanted, double span_ps):
    """Counts up to so much as delivered, over a span that is not simulated. Call it through `modify_ports`."""
    cdef int32_t number, at
    cdef int64_t queue_pairs
    cdef ActiveOperation* active
    cdef int64_t[::1] slices
    for number in range(min(len(first) - 1, ops.active_capacity)):
        active = &ops.active[number]
        if not active.transfers:
            continue
        queue_pairs = (first[number + 1] - first[number]) // active.size
        slices = np.zeros(active.size, np.int64)
        for at in range(active.size):
            if moves_by_packets(ops, &active.transfers[at]):
                cut_packets(ops, &active.transfers[at], &wanted[first[number] + at * queue_pairs], span_ps)
            else:
                slices[at] = whole_slices(ops, &active.transfers[at], &wanted[first[number] + at * queue_pairs])
        hold_behind_producers(ops, active, &slices[0])
        pass_slices(ops, number, &slices[0])


def wait(ActiveOperations ops, const int64_t[::1] first, const uint8_t[::1] waiting, int64_t span_ps):
    """Counts the span towards the timeouts of these flows. Call it through `modify_ports`."""
    cdef int32_t number, at, slot
    cdef int64_t queue_pairs
    cdef const ActiveOperation* active
    cdef Partition* here
    cdef Flow* flow
    for number in range(min(len(first) - 1, ops.active_capacity)):
        active = &ops.active[number]
        for at in range(active.size if active.transfers else 0):
            queue_pairs = (first[number + 1] - first[number]) // active.size
            here, slot = partition_of(ops, &active.transfers[at]), active.transfers[at].first_flow
            while slot >= 0:
                flow = &ops.hardware.fabric.flows[slot]
                if waiting[first[number] + at * queue_pairs + flow.queue_pair] and flow.sender.in_flight:
                    flow.sender.skipped_wait += span_ps
                    schedule(here, max(timeout_due(flow), here.now), TIME_OUT, flow.number, flow.generation)
                slot = flow.sibling


cdef inline bint moves_by_packets(ActiveOperations ops, const Transfer* transfer) noexcept:
    """Where ranks forward, only whole slices are skipped, which keeps each transfer in step with its neighbours."""
    return transfer.first_flow >= 0 and ops.waits[transfer.index] < 0 and ops.feeds[transfer.index] < 0


cdef inline int32_t unsent_packets(const Flow* flow) noexcept:
    """The last is always sent, so that a flow ends in the usual way."""
    return max(flow.packets - flow.sender.highest - 1, 0)


cdef inline int32_t unsent_slices(ActiveOperations ops, const Transfer* transfer) noexcept:
    return max(transfer.slices - begun_slices(ops, transfer) - 1, 0)


cdef inline int32_t waiting_slices(const Flow* flow) noexcept:
    return (flow.sender.posted - flow.sender.highest) // flow.per_slice


cdef int32_t begun_slices(ActiveOperations ops, const Transfer* transfer) noexcept:
    """All that have left the GPU, but for those that wait whole for the queue pair that is furthest behind."""
    cdef int32_t slot = transfer.first_flow, waiting = 0
    cdef const Flow* flow
    while slot >= 0:
        flow = &ops.hardware.fabric.flows[slot]
        waiting = max(waiting, waiting_slices(flow))
        slot = flow.sibling
    return transfer.started - waiting


cdef int cut_packets(ActiveOperations ops, Transfer* transfer, const double* wanted, double span_ps) except -1:
    cdef int32_t cut, slot = transfer.first_flow
    cdef double posted
    cdef Flow* flow
    if transfer.due:
        transfer.due = max(transfer.due - <int64_t>span_ps, 1)
    while slot >= 0:
        flow = &ops.hardware.fabric.flows[slot]
        cut = <int32_t>min(wanted[flow.queue_pair], unsent_packets(flow))
        flow.packets -= cut
        # What the rate limit lets through and the network does not, piles up in the NIC.
        posted = span_ps / transfer.min_gap * flow.per_slice if transfer.min_gap else cut
        flow.sender.posted = <int32_t>min(flow.sender.posted + max(posted - cut, 0), flow.packets)
        slide_window(flow)
        activate(partition_of(ops, transfer), flow)
        slot = flow.sibling
    return 0


cdef int64_t whole_slices(ActiveOperations ops, const Transfer* transfer, const double* wanted) noexcept:
    cdef int32_t slot = transfer.first_flow
    cdef double slices = unsent_slices(ops, transfer)
    cdef const Flow* flow
    if slot < 0:
        slices = min(slices, wanted[0])
    while slot >= 0:
        flow = &ops.hardware.fabric.flows[slot]
        slices = min(slices, wanted[flow.queue_pair] / flow.per_slice)
        slot = flow.sibling
    return <int64_t>slices


cdef int64_t ready_after(ActiveOperations ops, const ActiveOperation* active, int32_t at,
                         const int64_t* slices) noexcept:
    """The slices that a transfer may send once its producers have skipped theirs."""
    cdef const Transfer* transfer = &active.transfers[at]
    cdef const Transfer* upstream
    cdef int32_t junction = ops.waits[transfer.index]
    cdef int32_t producer = active.first_producer[junction] if junction >= 0 else -1
    cdef int64_t ready = transfer.slices
    while producer >= 0:
        upstream = &active.transfers[producer]
        ready = min(ready, transfer.head_start
                    + (upstream.delivered + slices[producer]) * transfer.slices // upstream.slices)
        producer = upstream.next_producer
    return ready


cdef void hold_behind_producers(ActiveOperations ops, const ActiveOperation* active, int64_t* slices) noexcept:
    """Producers come before their consumers, except where a ring closes, so few passes are needed."""
    cdef bint changed = True
    cdef int32_t at
    cdef int64_t most
    while changed:
        changed = False
        for at in range(active.size):
            if slices[at]:
                most = max(ready_after(ops, active, at, slices) - begun_slices(ops, &active.transfers[at]), 0)
                if most < slices[at]:
                    slices[at], changed = most, True


cdef int pass_slices(ActiveOperations ops, int32_t number, const int64_t* slices) except -1:
    cdef ActiveOperation* active = &ops.active[number]
    cdef Transfer* transfer
    cdef Partition* here
    cdef Flow* flow
    cdef int32_t at, slot
    cdef int64_t started, passed
    for at in range(active.size):
        transfer = &active.transfers[at]
        if moves_by_packets(ops, transfer):
            continue
        started = min(slices[at], max(ready_after(ops, active, at, slices) - transfer.started, 0))
        transfer.started += started
        slot = transfer.first_flow
        while slot >= 0:
            flow = &ops.hardware.fabric.flows[slot]
            # A queue pair that is ahead has less to skip. Each keeps a packet, so that it ends in the usual way.
            passed = min(slices[at], started + waiting_slices(flow), unsent_packets(flow) // flow.per_slice)
            flow.packets -= passed * flow.per_slice
            flow.sender.posted += (started - passed) * flow.per_slice
            slide_window(flow)
            activate(partition_of(ops, transfer), flow)
            slot = flow.sibling
        here = partition_of(ops, transfer)
        schedule(here, here.now, TRANSFER_STARTS, number, at)
    for at in range(active.size):
        transfer = &active.transfers[at]
        if slices[at]:
            transfer.delivered = min(transfer.delivered + slices[at], received_slices(ops, transfer))
    return 0


cdef inline Partition* partition_of(ActiveOperations ops, const Transfer* transfer) noexcept:
    return &ops.hardware.partitions[ops.partition[transfer.index]]
