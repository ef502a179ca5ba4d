"""Commands that open a port of the switch itself, or narrow who may come to it.

They hold in whichever order the site's lists stand, and when several fixes of one audit are pasted in a row.
"""

from collections.abc import Iterator, Sequence
from ipaddress import IPv4Network

from railwright.devices.filters import ANYWHERE, UDP, Filter
from railwright.devices.model import DeviceConfig, Management, Service
from railwright.devices.systems import drafts
from railwright.devices.systems.cumulus.firewall import WHITELIST, protocol_of, sites_rules
from railwright.devices.systems.cumulus.release import Release
from railwright.devices.systems.shell import word

_WHITELIST_RULES = {"ssh": 1100, "rest": 1200, "gnmi": 1300, "snmp": 1400}
"""Between the factory's permits and its final deny, and apart for each service."""
_UNORDERED = "# Then see in /etc/cumulus/acl/policy.d/50_nvue.rules that the new list stands before the others."


def own_list(kind: str, protocol: int, port: int, sources: Sequence[IPv4Network], prefix: str = "") -> Iterator[str]:
    """It goes before the factory's whitelist, which would drop an unusual port."""
    name = f"{prefix}manage-{kind}-{port}"
    yield f"nv set acl {name} type ipv4"
    yield from _rules(name, range(10, 10 * len(sources) + 11, 10), protocol, port, sources)
    yield f"nv set system control-plane acl {name} inbound"


def _rules(name: str, numbers: range, protocol: int, port: int, sources: Sequence[IPv4Network]) -> Iterator[str]:
    """A permit for each source and then, if there is a number for it, a deny."""
    transport = _transport(protocol)
    for number, source in zip(numbers, (*sources, None), strict=False):
        rule = f"nv set acl {name} rule {number}"
        yield f"{rule} match ip protocol {transport}"
        yield f"{rule} match ip {transport} dest-port {port}"
        if source and source != ANYWHERE:
            yield f"{rule} match ip source-ip {source}"
        yield f"{rule} action {'permit' if source else 'deny'}"


def _transport(protocol: int) -> str:
    return "udp" if protocol == UDP else "tcp"


def opening(device: DeviceConfig, service: Service, port: int, release: Release) -> Iterator[str]:
    """Lets those come to a port who may come to the service now. A service that is blocked is opened."""
    plane, protocol, old = device.management or Management(), protocol_of(service), service.port or port
    key = "dest-port" if release.lacks("access lists by TCP port") else f"{_transport(protocol)} dest-port"
    is_permitted = is_whitelisted = is_refused = False
    for each in plane.filters:
        for entry in each.entries:
            meets_old, meets_new = entry.covers(protocol, old, dscp=0), entry.covers(protocol, port, dscp=0)
            if not entry.line:
                is_whitelisted |= meets_old and entry.action == "permit"
            elif entry.action == "permit" or not entry.is_unknown:
                is_permitted |= meets_old and entry.action == "permit"
                is_refused |= meets_new and entry.action == "deny" and (service.blocked or not meets_old)
                if meets_old and not meets_new:
                    yield f"nv set acl {word(each.name)} rule {entry.name} match ip {key} {port}"
    if is_refused:
        known = drafts.sources([service]) or ([plane.address.network] if service.blocked and plane.address else [])
        yield from narrowing(device, service, port, known or [ANYWHERE])
    elif release.has_firewall and (is_whitelisted or not is_permitted):
        taken = {entry.name for each in plane.filters if each.name == WHITELIST for entry in each.entries}
        number = _WHITELIST_RULES[service.kind]
        while str(number) in taken:
            number += 1
        yield f"nv set acl {WHITELIST} type ipv4"
        yield from _rules(WHITELIST, range(number, number + 1), protocol, port, [ANYWHERE])


def narrowing(device: DeviceConfig, service: Service, port: int, sources: Sequence[IPv4Network]) -> Iterator[str]:
    """Puts rules for one port at the head of each list that has a say. Other traffic passes as before."""
    plane, protocol = device.management or Management(), protocol_of(service)
    everywhere = plane.names.get("everywhere", "").split()
    lists = [each for each in plane.filters if each.name != WHITELIST and sites_rules(each, protocol, port)]
    crowded, is_covered = [], False
    for each in lists:
        yield from _narrowed_rules(each, protocol, port, sources)
        if numbers := _free_numbers(plane, each, service, len(sources) + 1):
            yield from _rules(word(each.name), numbers, protocol, port, sources)
            is_covered |= each.name in everywhere
        else:
            crowded.append(each.name)
    if is_covered and not crowded:
        return
    prefix = "0-" if crowded else ""
    yield f"nv unset acl {prefix}manage-{service.kind}-{port}"
    yield from own_list(service.kind, protocol, port, sources, prefix)
    for name in crowded:
        if name in everywhere:
            yield f"nv unset system control-plane acl {word(name)}"
            yield f"nv set system control-plane acl {word(name)} inbound"
    if crowded:
        yield _UNORDERED


def _narrowed_rules(guard: Filter, protocol: int, port: int, sources: Sequence[IPv4Network]) -> Iterator[str]:
    """Wide permits that serve this port alone. An earlier fix may have added the service's new port to them."""
    for entry in sites_rules(guard, protocol, port):
        (network,) = entry.sources or (ANYWHERE,)
        inside = [source for source in sources if source.overlaps(network)]
        is_wide = entry.action == "permit" and not any(map(network.subnet_of, sources))
        if is_wide and entry.ports == (range(port, port + 1),) and len(inside) < 2:
            yield f"nv set acl {word(guard.name)} rule {entry.name} match ip source-ip {(inside or sources)[0]}"


def _free_numbers(plane: Management, guard: Filter, service: Service, count: int) -> range:
    """Before its first rule. The services' numbers alternate, so that no fix overwrites another service's rules."""
    ports = list(dict.fromkeys(each.port for each in (*plane.services, service)))
    last = int(plane.names[f"first rule of {guard.name}"]) - 1 - ports.index(service.port)
    first = last - (count - 1) * len(ports)
    return range(first, last + 1, len(ports)) if first >= 1 else range(0)
