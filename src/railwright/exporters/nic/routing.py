"""A routing table for each rail, so that a packet leaves by the NIC whose address it bears."""

from collections.abc import Iterator

from railwright.devices.hosts import HostPort
from railwright.devices.queueing import host_mtu
from railwright.fabric.transports import Tcp

SCRIPT_HEAD = ("#!/bin/sh", "set -e")
FIRST_TABLE = 1000


def routing_commands(number: int, port: HostPort) -> Iterator[str]:
    """They can be run again."""
    name, table, transport = port.name, FIRST_TABLE + number, port.network.transport
    route = f"{port.reaches} via {port.gateway} dev {name} src {port.address.ip}"
    if isinstance(transport, Tcp):
        route += f" initcwnd {transport.initial_window} congctl {'dctcp' if transport.ecn else 'reno'}"
    yield f"ip link set dev {name} mtu {host_mtu(port.network)} up"
    yield f"ip address replace {port.address} dev {name}"
    for setting, value in (("arp_ignore", 1), ("arp_announce", 2), ("rp_filter", 2)):
        yield f"echo {value} > /proc/sys/net/ipv4/conf/{name}/{setting}"
    yield f"ip route replace {route} table {table}"
    yield f"ip route replace {route} metric {table}"
    yield f"while ip rule del priority {table} table {table} 2>/dev/null; do :; done"
    yield f"ip rule add from {port.address.ip} priority {table} table {table}"
    yield f"ip rule add oif {name} priority {table} table {table}"
