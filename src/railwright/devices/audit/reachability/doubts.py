"""The settings that are beyond the model, on switches that RoCE or hosts' traffic may cross."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.reachability.causes import PORTS, Cause
from railwright.devices.audit.reachability.hosts import Host
from railwright.devices.audit.reachability.topology import Topology
from railwright.devices.model import Port


def doubts_on_the_way(
    topology: Topology,
    hosts: Sequence[Host],
    serving: Collection[Switch],
    roce_ports: Mapping[Switch, Collection[Port]],
) -> Iterator[Cause]:
    """`serving` are the switches of fabrics with hosts."""
    host_ports = {host.attachment for host in hosts}
    loopbacks = {each.ip for each in topology.all_attachments() if each.is_loopback}
    for switch, attachments in zip(topology.switches, topology.attachments, strict=True):
        if switch not in serving and switch not in roce_ports:
            continue
        yield from _between_loopbacks(switch, loopbacks)
        if not switch.config.doubts:
            continue
        used = [each for each in attachments.values() if each.is_linked or each.is_loopback or each in host_ports]
        crossed = {each.name for each in used} | {port.name for each in used for port in each.ports}
        crossed |= {port.name for port in roce_ports.get(switch, ())}
        for line, what, port in switch.config.doubts:
            if not port:
                yield Cause(switch, "unknown", f"The config has {what}, which is beyond the model.", "", line)
            elif port in crossed:
                yield Cause(
                    switch, "unknown", f"There is {what} on {PORTS}, which is beyond the model.", "", line, port
                )


def _between_loopbacks(switch: Switch, loopbacks: Collection[int]) -> Iterator[Cause]:
    if (bgp := switch.config.bgp) and bgp.enabled:
        distant = (each for each in bgp.neighbours if not each.port and each.ipv4 and each.enabled)
        if first := next((each for each in distant if int(each.address or 0) in loopbacks), None):
            sentence = "IPv4 routes are exchanged between loopbacks, which is beyond the model."
            yield Cause(switch, "unknown", sentence, "", first.line)
