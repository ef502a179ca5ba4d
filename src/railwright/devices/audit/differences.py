"""How one running config differs from the one that the design exports."""

from collections.abc import Hashable, Iterator, Mapping
from ipaddress import IPv4Network
from typing import NamedTuple

from railwright.devices.audit.aspects import Aspect, Restoring, port_aspects
from railwright.devices.audit.verdicts import Topic, ports_text, service_text
from railwright.devices.model import DeviceConfig, Management, Port, Service
from railwright.devices.remedies import (
    ConfineService,
    EnablePorts,
    MoveService,
    RefusePasswords,
    Remedy,
    StopService,
    UseCertificate,
)


class Difference(NamedTuple):
    topic: Topic
    sentence: str
    line: int
    remedy: Remedy | None = None


def differences(
    found: DeviceConfig, expected: DeviceConfig, intended: DeviceConfig, designed: Mapping[str, Port]
) -> Iterator[Difference]:
    """`designed` has the intended ports under the system's names."""
    own = {port.name: port for port in found.ports}
    wanted = {port.name: port for port in expected.ports if port.enabled}
    if missing := [port for name, port in wanted.items() if name not in own]:
        yield Difference("ports", f"The config lacks {ports_text(missing)}, where the design has a link.", 0)
    present = [own[name] for name in wanted if name in own]
    if shut := [port for port in present if not port.enabled]:
        sentence = f"The config shuts down {ports_text(shut)}, where the design has a link."
        yield Difference("ports", sentence, shut[0].line_of("enabled"), EnablePorts(tuple(shut)))
    up = [port for port in present if port.enabled]
    for aspect in port_aspects(intended):
        yield from _of_ports(aspect, up, wanted, designed)
    yield from _of_routing(found, expected)
    if found.management and expected.management:
        yield from _of_services(found.management, expected.management)


def _contrast(what: str, found: object, intended: object) -> str:
    return f"{what} is {found}. In the design it is {intended}."


def _of_ports(
    aspect: Aspect, ports: list[Port], expected: Mapping[str, Port], designed: Mapping[str, Port]
) -> Iterator[Difference]:
    alike: dict[Hashable, list[Port]] = {}
    for port in ports:
        found, wanted = aspect.value(port), aspect.value(expected[port.name])
        if found not in (None, wanted) and (wanted is not None or aspect.may_be_automatic):
            alike.setdefault(aspect.is_own or (found, wanted), []).append(port)
    for group in alike.values():
        first = group[0]
        wanted = aspect.value(expected[first.name])
        sentence = _contrast(
            f"On {ports_text(group)}, {aspect.what}",
            aspect.text(aspect.value(first)),
            "left to the switch" if wanted is None else aspect.text(wanted),
        )
        name = max((port.name for port in group), key=lambda name: designed.get(name, first).cable_m or 0)
        remedy = aspect.remedy(Restoring(tuple(group), designed.get(name, expected[name]), expected[name]))
        yield Difference(aspect.topic, sentence, aspect.line(first), remedy)


def _of_routing(found: DeviceConfig, expected: DeviceConfig) -> Iterator[Difference]:
    if found.balancing and expected.balancing not in (None, found.balancing):
        sentence = _contrast("Load balancing", found.balancing, expected.balancing)
        yield Difference("balancing", sentence, found.line_of("balancing"))
    yield from _of_members("the tenant", _tenants(found), _tenants(expected))
    own, wanted = found.bgp, expected.bgp
    if wanted and not own:
        yield Difference("routing", _contrast("BGP", "off", f"on, in AS {wanted.asn}"), 0)
    if not (own and wanted):
        return
    for what, field in (("The AS number", "asn"), ("The limit of ECMP paths", "max_paths")):
        values = getattr(own, field), getattr(wanted, field)
        if values[0] != values[1] and None not in values:
            yield Difference("routing", _contrast(what, *values), own.line_of(field))
    neighbours = (
        {f"{each.address or each.port} in AS {each.asn}": each.line for each in bgp.neighbours} for bgp in (own, wanted)
    )
    yield from _of_members("the BGP neighbour", *neighbours)
    announced = ({str(network): bgp.line for network in bgp.networks} for bgp in (own, wanted))
    yield from _of_members("the announcement of", *announced)


def _tenants(config: DeviceConfig) -> dict[str, int]:
    return {f"{each.vrf} with VNI {each.vni}": each.line for each in config.tenants}


def _of_members(what: str, found: Mapping[str, int], wanted: Mapping[str, int]) -> Iterator[Difference]:
    """Each has its members with their lines."""

    def first_of(items: list[str]) -> str:
        return f"{what} {items[0]}" + (f" (and {len(items) - 1} more)" if len(items) > 1 else "")

    if extra := [each for each in found if each not in wanted]:
        yield Difference("routing", f"The config has {first_of(extra)}, which the design lacks.", found[extra[0]])
    if lacking := [each for each in wanted if each not in found]:
        yield Difference("routing", f"The config lacks {first_of(lacking)}, which the design has.", 0)


def _of_services(found: Management, expected: Management) -> Iterator[Difference]:
    unmatched = list(found.services)
    for wanted in expected.services:
        candidates = [each for each in unmatched if each.name == wanted.name]
        if own := max(candidates, key=lambda each: (each.port == wanted.port, bool(each.encrypted)), default=None):
            unmatched.remove(own)
            yield from _of_service(own, wanted)
        else:
            yield Difference("management", _contrast(service_text(wanted), "off", "on"), 0)
    for own in unmatched:
        yield Difference("management", _contrast(service_text(own), "on", "off"), own.line, StopService(own))


def _of_service(own: Service, wanted: Service) -> Iterator[Difference]:
    def differing(field: str, found: str, intended: str, remedy: Remedy) -> Difference:
        return Difference("management", _contrast(own.name, found, intended), own.line_of(field), remedy)

    # Another rule turns such a service off, and on NX-OS setting its port would turn it on again.
    is_to_stop = own.encrypted is False and own.kind != "gnmi"
    if own.port and wanted.port and own.port != wanted.port and not is_to_stop:
        yield differing("port", f"on port {own.port}", f"on port {wanted.port}", MoveService(own, wanted.port))
    if wanted.certificate == "named" and (own.encrypted is False or own.certificate == "self-signed"):
        yield differing("certificate", "without the site's certificate", "given one", UseCertificate(own))
    if own.passwords and wanted.passwords is False:
        yield differing("passwords", "open to passwords", "closed to them", RefusePasswords(own))
    if wanted.confined and not own.blocked and (own.confined is False or set(own.allowed) != set(wanted.allowed)):
        sources = tuple(each for each in wanted.allowed if isinstance(each, IPv4Network))
        yield differing("allowed", _reach(own), _reach(wanted), ConfineService(own, sources))


def _reach(service: Service) -> str:
    if service.allowed:
        return "open to " + ", ".join(map(str, service.allowed[:3])) + (" and more" if service.allowed[3:] else "")
    return "open to all on the management port" if service.confined else "open to all"
