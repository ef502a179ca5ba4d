"""Which ports of the audited switches face each other."""

from collections.abc import Sequence
from typing import NamedTuple

from railwright.devices.audit.inventory import Switch
from railwright.devices.model import Port


class End(NamedTuple):
    switch: Switch
    port: Port

    def __str__(self) -> str:
        return f"{self.switch.name} {self.port.name}"


Links = dict[Switch, dict[str, End]]
"""By switch and port name, the far end."""


def find_links(switches: Sequence[Switch]) -> Links:
    """From a /30 or /31 that just two ports share, or from the peer that a port names."""
    links: Links = {switch: {} for switch in switches}
    ends = [End(switch, port) for switch in switches for port in switch.config.ports if port.enabled]
    subnets: dict[tuple[int, int], list[End]] = {}
    for end in ends:
        if (address := end.port.address) and (length := address.network.prefixlen) in (30, 31):
            subnets.setdefault((int(address) >> (32 - length), length), []).append(end)
    pairs = [(each[0], each[1]) for each in subnets.values() if len(each) == 2]
    pairs = [(one, other) for one, other in pairs if one.port.address != other.port.address]
    named = {(end.switch.name.lower(), end.port.name.lower()): end for end in ends}
    for end in ends:
        if (peer := end.port.peer) and (far := named.get((peer.device.lower(), peer.port.lower()))):
            pairs.append((end, far))
    for one, other in pairs:
        if one.switch is not other.switch:
            links[one.switch][one.port.name], links[other.switch][other.port.name] = other, one
    return links


def joined_groups(switches: Sequence[Switch], links: Links) -> list[list[Switch]]:
    """Those that known links join. All that have no known link are taken to be of one fabric too."""
    left, groups, alone = dict.fromkeys(switches), [], []
    for first in switches:
        if first not in left:
            continue
        del left[first]
        group = [first]
        for switch in group:
            for far in links[switch].values():
                if far.switch in left:
                    del left[far.switch]
                    group.append(far.switch)
        groups.append(group) if len(group) > 1 else alone.append(first)
    return [*groups, alone] if alone else groups
