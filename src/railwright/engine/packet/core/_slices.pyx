"""Moves a row's slices from GPU to GPU: over scale-up links whole, then through the NIC as packets."""

from libc.stdint cimport int32_t, int64_t

from railwright.engine.packet.core._island cimport report, schedule
from railwright.engine.packet.core._nic cimport offer
from railwright.engine.packet.core._runs cimport Runs
from railwright.engine.packet.core._state cimport ROW_STARTS, SLICE_LEFT, SLICE_POSTED, Flow, Island, Row, Run, Time


cdef int handle(Island* here, Runs runs, int kind, int32_t operation, int32_t at) except -1 nogil:
    cdef Run* run = &runs.runs[operation]
    if not run.rows:
        return 0  # The operation has ended, and its last slice's pace ran on.
    cdef Row* row = &run.rows[at]
    if kind == SLICE_LEFT:
        row.leaving = False
    if kind == ROW_STARTS or kind == SLICE_LEFT:
        return launch(here, runs, operation, at)
    if row.first_flow < 0:
        return deliver(here, runs, operation, at, row.delivered + 1)

    cdef int32_t slot = row.first_flow, received = row.slices
    cdef Flow* flow
    while slot >= 0:
        flow = &here.world.flows[slot]
        if kind == SLICE_POSTED:
            flow.sender.available += flow.per_slice
            offer(here, flow)
        else:
            received = min(received, flow.receiver.slices)
        slot = flow.sibling
    return 0 if kind == SLICE_POSTED else deliver(here, runs, operation, at, received)


cdef int launch(Island* here, Runs runs, int32_t operation, int32_t at) except -1 nogil:
    """Send on the slices that the row's feeders have delivered."""
    cdef Run* run = &runs.runs[operation]
    cdef Row* row = &run.rows[at]
    cdef int32_t junction = runs.waits[row.listed], ready = row.slices
    cdef int32_t feeder = run.first_feeder[junction] if junction >= 0 else -1
    while feeder >= 0:
        ready = min(ready, row.lead + <int64_t>run.rows[feeder].delivered * row.slices // run.rows[feeder].slices)
        feeder = run.rows[feeder].next_feeder

    cdef Time left, paced, on_wire = 0
    if row.first_flow >= 0:
        on_wire = <Time>(row.slice_bytes * 1e12 / here.world.devices[runs.src[row.listed]].bytes_per_s)
    while row.started < ready and not row.leaving:
        row.started += 1
        left, paced = cross_scale_up(here, runs, row), here.now + row.pace
        # The pace runs while the NIC sends, so it delays a slice only by what it takes longer.
        schedule(here, max(left, paced - on_wire) + row.hop, SLICE_POSTED, operation, at)
        if max(left, paced) > here.now and row.started < row.slices:
            row.leaving = True
            schedule(here, max(left, paced), SLICE_LEFT, operation, at)
    return 0


cdef inline Time cross_scale_up(Island* here, Runs runs, const Row* row) noexcept nogil:
    """Each link carries slices in the order in which they ask for it. Returns when the last has carried this one."""
    cdef Time left = here.now
    cdef int64_t* free_at
    cdef int64_t at
    for at in range(runs.local_first[row.listed], runs.local_first[row.listed + 1]):
        free_at = &runs.link_free_at[runs.local_link[at]]
        free_at[0] = max(free_at[0], here.now) + <Time>(row.slice_bytes * runs.local_ps_per_byte[at])
        left = max(left, free_at[0])
    return left


cdef int deliver(Island* here, Runs runs, int32_t operation, int32_t at, int32_t slices) except -1 nogil:
    cdef Run* run = &runs.runs[operation]
    cdef Row* row = &run.rows[at]
    if slices == row.delivered:
        return 0
    row.delivered = slices
    here.worker.counters.progress += 1
    cdef int32_t follower = run.first_follower[runs.feeds[row.listed]] if runs.feeds[row.listed] >= 0 else -1
    while follower >= 0:
        launch(here, runs, operation, follower)
        follower = run.rows[follower].next_follower
    return report(here, operation, False) if slices == row.slices else 0
