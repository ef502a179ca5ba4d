"""What failures and the PFC watchdog do to ports. All of it happens between windows."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t

from railwright.engine.packet.buffers._shared cimport SharedBuffer, has_priority
from railwright.engine.packet.core._hardware cimport Hardware
from railwright.engine.packet.core._partition cimport take_packet
from railwright.engine.packet.core._queues cimport wake
from railwright.engine.packet.core._state cimport PRIORITIES, Device, Packet, Partition, Port, Queue, Time


def impair(Hardware hardware, const double[::1] ps_per_byte, const double[::1] loss, const uint8_t[::1] storm):
    """Per port: its speed, the share of arrivals that is lost, and the priorities that its NIC pauses for ever."""
    cdef int32_t at
    cdef Port* port
    for at in range(hardware.port_count):
        port = &hardware.fabric.ports[at]
        port.ps_per_byte, port.loss = ps_per_byte[at], loss[at]
        if port.storm != storm[at]:
            port.frames_due ^= port.storm ^ storm[at]
            port.pausing = port.storm = storm[at]
            wake(partition_of(hardware, port), port)
            port.first_pause = min(port.first_pause, partition_of(hardware, port).now)


def stuck_ports(Hardware hardware, const int64_t[::1] detection, Time now):
    """Ports whose packets have been paused for the whole of the watchdog's detection time. A time of 0 disables it."""
    cdef int32_t at
    cdef const Port* port
    stuck = []
    for at in range(hardware.port_count):
        port = &hardware.fabric.ports[at]
        if detection[at] and port.blocked & port.waiting and now - port.paused_since >= detection[at]:
            stuck.append(at)
    return np.array(stuck, np.int32)


def discard(Hardware hardware, const int32_t[::1] ports):
    """Flush the paused queues of these ports, and drop further packets for them until the pause ends."""
    cdef int32_t at, priority
    cdef Port* port
    cdef Queue* queue
    cdef Device* device
    cdef Packet packet
    for at in range(len(ports)):
        port = &hardware.fabric.ports[ports[at]]
        device = &hardware.fabric.devices[port.device]
        port.discarding = port.blocked
        for priority in range(PRIORITIES):
            queue = &port.queues[priority]
            while has_priority(port.discarding, priority) and queue.head >= 0:
                take_packet(partition_of(hardware, port), queue.head, &packet)
                queue.head = packet.next
                queue.bytes -= packet.size
                port.backlog -= packet.size
                port.drops += 1
                partition_of(hardware, port).worker.counters.watchdog_drops += 1
                if packet.port >= 0:
                    (<SharedBuffer>device.protocol.buffer).release(partition_of(hardware, port), device, &packet)
        port.waiting &= ~port.discarding


cdef inline Partition* partition_of(Hardware hardware, const Port* port) noexcept:
    return &hardware.partitions[hardware.fabric.devices[port.device].partition]
