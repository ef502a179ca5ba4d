# Everything that the packet engine keeps, as flat arrays of structs linked by index.
#
# This is conservative parallel discrete-event simulation. A partition is a switch, or a scale-up domain with its NICs.
# Partitions affect each other only through links, so within one lookahead window each can run by itself, on any thread.
# Code touches only the state of the partition that it is given, which it calls `here`.

from cpython.object cimport PyObject
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from railwright.kernel.memory cimport IntList

ctypedef int64_t Time  # in picoseconds

cdef extern from "<stdint.h>":
    const int64_t NEVER "INT64_MAX"

cdef enum:
    PRIORITIES = 8
    SACK_SLOTS = 3  # packets that an ACK selectively acknowledges, besides the one that triggered it

cdef enum:  # Kinds of packet.
    DATA
    TRIMMED
    REQUEST  # for credit; the last of the kinds that go to a flow's receiver
    ACK
    NACK
    CNP  # congestion notification packet
    GRANT  # of credit
    FRAME  # link-level flow control: a PFC pause or resume, or credits

cdef enum:  # Flags of a packet.
    SECOND_LANE = 1  # it uses the queue of `priority ^ 1`
    CAME_ON_SECOND_LANE = 2
    ECN_CE = 4  # congestion experienced
    ACK_REQUEST = 8
    RESENT = 16
    DETOURED = 32
    TRIMMED_AT_LAST_HOP = 64


cdef struct Packet:
    Time time  # of its arrival
    int32_t port  # by which it came in, or -1 at the NIC that made it
    int32_t next  # in its queue
    int32_t flow
    int32_t sequence
    int32_t address  # where it is going
    uint32_t label  # what switches hash
    uint32_t timestamp  # when the data was sent, in wrapping nanoseconds; replies echo it
    uint32_t value  # the next packet expected (ACK, NACK), bytes of credit or demand, or whether a frame pauses
    int16_t sack[SACK_SLOTS]  # relative to `sequence`
    uint16_t size  # on the wire
    uint16_t entropy
    uint16_t generation  # of its flow
    uint8_t kind
    uint8_t flags
    uint8_t priority


cdef struct Queue:
    int64_t bytes
    int64_t credit  # bytes of link-level credit
    int32_t head
    int32_t tail
    int32_t first_flow  # flows of this NIC with something to send
    int32_t last_flow


cdef struct IngressCounter:
    # Of the packets that came in by one port at one priority.
    int32_t held  # bytes in the buffer or, under credits, bytes that have left it and are yet to be returned
    int32_t in_headroom


cdef struct Port:
    # Nine cache lines of 64 bytes. A passing packet needs only the first two, and half of one for its queue.
    Time free_at
    Time latency
    double ps_per_byte
    int32_t number
    int32_t device
    int32_t peer  # the port at the far end
    int32_t peer_partition
    # One bit per priority:
    uint8_t waiting  # has something to send
    uint8_t blocked  # paused by the peer, or out of credit
    uint8_t frames_due  # a flow-control frame is to be sent
    uint8_t pausing  # this port is pausing its peer

    uint8_t drr_queue  # the queue that deficit round robin is serving
    uint8_t serve_pending  # a SERVE event is scheduled
    uint8_t watched  # one bit for each of the monitor's lists that it is on or nominated for
    uint8_t to_host
    float loss  # the share of arrivals that a failure destroys
    int32_t ecn_kmin
    int32_t ecn_kmax
    int32_t queued_flows
    int64_t backlog
    int64_t recent_peak  # since the monitor's last sample
    int64_t peak
    int64_t sent_bytes  # payload
    int64_t wire_bytes  # all that it sent
    int64_t limit  # of one queue
    int32_t headroom
    uint8_t storm  # the priorities that a faulty NIC pauses
    uint8_t discarding  # those whose packets the PFC watchdog drops
    uint8_t lossless  # those for which it sends and obeys PFC pauses
    uint8_t link_pause  # 802.3x: all priorities share the first one's ingress counter, and are paused together
    double pause_alpha
    Queue queues[PRIORITIES]
    IngressCounter ingress_counters[PRIORITIES]
    int32_t deficits[PRIORITIES]  # for deficit round robin
    Time paused_since
    Time paused_for
    Time first_pause  # sent
    Time first_mark
    int64_t marks
    int64_t drops
    int64_t trims
    int64_t pauses  # sent
    int64_t lost
    double ecn_pmax
    char padding[16]


cdef struct Protocol:
    int32_t mtu
    int32_t header
    int32_t control_bytes
    int32_t frame_bytes
    uint8_t control_priority
    uint8_t acks_are_control  # or else they share the priority of their data
    uint8_t strict  # one bit per priority
    int32_t quantum[PRIORITIES]
    Time timeout  # the first of those in a row
    Time max_timeout
    Time resend_delay  # for which a sender stops when it learns of a gap
    Time nack_interval  # before a gap that stays open is reported again
    PyObject* buffer
    PyObject* balancer
    PyObject* congestion
    PyObject* recovery
    PyObject* ingress  # the halves of a leaf in a scheduled fabric, or else NULL
    PyObject* egress


cdef struct Ranges:
    # A device's entries in the routing tables. Apart from the first and last, they mostly cover equal ranges.
    int64_t first
    int64_t per_address  # entries, in units of 2^-32
    int32_t last  # counted from the first
    int32_t origin  # where the second begins


cdef struct Device:
    Protocol* protocol
    Ranges ranges
    int64_t pool  # the shared part of its buffer
    int64_t used
    int32_t node  # in its network's graph
    int32_t address  # or -1 for a switch
    int32_t partition
    int32_t first_requester  # flows that wait for this receiver's credit
    int32_t last_requester
    Time grants_from
    double bytes_per_s  # of all its links


cdef struct Sender:
    int32_t posted  # packets that the application has ready
    int32_t available  # those of them that its window has let it hand over
    int32_t next
    int32_t highest  # packets sent at least once
    int32_t acked  # all below this
    int64_t in_flight  # bytes
    int32_t next_queued
    uint8_t in_queue
    uint8_t pacing
    uint8_t timer_armed
    Time last_progress
    Time skipped_wait  # time that passed unsimulated since then, which counts towards its timeout
    Time timeout  # as it has backed off
    Time resumes  # after a gap
    # For selective repeat:
    Time* sent_at  # a ring, from `acked` to `highest`
    int32_t ring_mask
    int32_t lost
    int32_t lowest_lost
    int32_t checked
    int64_t congestion[16]  # for a struct of the congestion control's own
    int64_t balancer[4]  # likewise


cdef struct Receiver:
    int32_t expected
    int32_t taken  # packets, in any order
    int32_t highest
    int32_t slices
    int32_t unacked
    int32_t unacked_sequence[SACK_SLOTS]
    int32_t nacked  # the last gap reported
    Time nacked_at
    uint8_t* arrived  # a ring, from `expected`
    int32_t ring_mask
    uint8_t owes_ack
    uint8_t timer_armed
    uint8_t in_queue
    int32_t next_queued
    Packet latest  # to arrive, while its ACK is delayed
    int64_t congestion[2]


cdef struct Flow:
    # One queue pair, carrying its part of every slice of one transfer.
    Sender sender
    Protocol* protocol
    uint64_t key
    int32_t number
    int32_t operation
    int32_t transfer
    int32_t sibling  # the transfer's next flow, or -1
    int32_t src
    int32_t dst
    int32_t dst_address
    int32_t packets
    int32_t per_slice
    int32_t last_size  # of a slice's last packet
    int32_t window  # in packets, or 0
    uint16_t queue_pair
    uint16_t generation  # rises when its number is used again, which makes old packets and timers stale
    uint8_t priority
    Receiver receiver


cdef struct Transfer:
    # One transfer of a running operation. All counts are of slices.
    int64_t slice_bytes
    Time hop_delay  # from leaving the GPU until being posted
    Time min_gap  # the least time between slices
    Time due  # the earliest that its rate limit lets it complete, if nothing waits for its slices; else 0
    int64_t index  # its place in `TransferTables`
    int32_t slices
    int32_t head_start  # what it may send before it has received anything
    int32_t started
    int32_t delivered
    int32_t first_flow
    int32_t next_producer  # of the junction that it feeds
    int32_t next_consumer  # of the junction that it waits on
    uint8_t leaving  # a slice is on its way out of the GPU


cdef struct ActiveOperation:
    Transfer* transfers
    int32_t* first_producer  # per junction
    int32_t* first_consumer
    int32_t size
    int32_t undelivered  # transfers
    int32_t unacknowledged  # flows
    Time began
    Time delivered
    Time acknowledged


cdef enum:  # Kinds of event. At equal times they come in this order.
    SERVE  # a port
    ARRIVE  # a packet that had to wait for a later window
    PACE  # a flow may send again
    TIME_OUT
    DELAYED_ACK
    LEAF_TIMER  # in a scheduled fabric
    GRANT_DUE  # at a receiver
    TRANSFER_STARTS
    SLICE_LEFT  # its GPU
    SLICE_POSTED  # to the NIC, or to its destination in the same domain
    SLICE_RECEIVED


cdef struct Event:
    Time time
    uint64_t code  # its kind, and two numbers of 30 bits


cdef struct Mailbox:
    Packet* packets
    int32_t size
    int32_t capacity


cdef struct Counters:
    int64_t packets
    int64_t packet_hops
    int64_t retransmits
    int64_t out_of_order
    int64_t lossless_drops
    int64_t watchdog_drops
    int64_t timeouts
    int64_t cnps
    int64_t progress  # anything new that reached its destination


cdef struct Completion:
    Time time
    int32_t operation
    bint acknowledged  # True if a flow was acknowledged, False if a transfer was delivered


cdef struct Arrival:
    uint64_t key
    Packet* packet


cdef struct Worker:
    # What one thread gathers during a window.
    Mailbox* outboxes  # per partition
    Time earliest  # arrival in them, or event of a partition that has run in this window
    Counters counters
    IntList addressed  # partitions whose outbox is not empty
    IntList nominated  # to the monitor: twice a port's number, plus the list
    Completion* completions
    int32_t completion_count
    int32_t completion_capacity
    Arrival* arrivals  # scratch space for sorting
    int32_t* buckets
    int32_t arrival_capacity
    int32_t bucket_capacity
    char apart[128]  # prevents false sharing between threads


cdef struct Tables:
    # Routes: see fabric/routing/routes.py. Groups list ports.
    const int64_t* entry_first
    const int32_t* entry_begins
    const int32_t* entry_group
    const int32_t* entry_detour
    const int64_t* group_first
    const int32_t* group_port
    const uint8_t* group_lane


cdef struct FabricState:
    Port* ports
    Device* devices
    Flow* flows
    Tables routes
    int64_t watch_above[2]  # what a port needs to get on each of the monitor's lists


cdef struct Partition:
    FabricState* fabric
    Worker* worker
    Time now
    uint64_t random
    Event* ring  # of SERVE events, sorted, and followed by one whose time is NEVER
    uint32_t ring_head
    uint32_t ring_tail
    uint32_t ring_mask
    Event* events  # a binary heap of all others
    int32_t event_count
    int32_t event_capacity
    Packet* pool  # packets that wait
    int32_t pool_size
    int32_t pool_capacity
    int32_t pool_free
