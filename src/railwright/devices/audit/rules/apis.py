"""The rules of the Network Programmability Security Standard that concern APIs."""

from collections.abc import Collection, Iterator
from itertools import count
from typing import get_args

from railwright.design.site import Api
from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.rules.management import for_each_plane, is_unused, should_stop
from railwright.devices.audit.verdicts import Unknown, Verdict, Violation, service_text
from railwright.devices.model import Management, Service
from railwright.devices.remedies import MoveService, RefusePasswords, StopService, UseCertificate
from railwright.wording import listed

DEFAULT_PORTS = (80, 443, 830, 6030)
SSH_PORT = 22
FIRST_FREE_PORT = 50_020
"""EOS's factory list passes 50,000 to 50,100."""


def _apis(plane: Management) -> list[Service]:
    return [service for service in plane.services if service.kind in get_args(Api)]


@for_each_plane
def unused(context: AuditContext, switch: Switch, plane: Management) -> Iterator[Verdict]:
    used = context.site.management.apis
    if plane.unknown:
        yield Unknown(switch, f"the config does not show whether {listed(plane.unknown, 'or')} is on")
    if used is None and _apis(plane):
        yield Unknown(switch, "no site.management.apis lists the APIs in use")
    for api in (api for api in _apis(plane) if is_unused(context, api)):
        message = (
            f"{service_text(api)} is on, and the site does not use it. It is one more way in, which nobody watches."
        )
        advice = f"Turn it off, or add {api.kind} to site.management.apis."
        yield Violation(switch, api.line, "warning", message, advice, StopService(api))


@for_each_plane
def on_default_port(context: AuditContext, switch: Switch, plane: Management) -> Iterator[Verdict]:
    taken = {service.port for service in plane.services} | set(context.site.management.ports.values())
    free = (port for port in count(FIRST_FREE_PORT) if port not in taken)
    # Services that share a port share a server, and move together.
    moves: dict[int | None, int] = {}
    for service in plane.services:
        is_api = service in _apis(plane) and service.port in (*DEFAULT_PORTS, SSH_PORT, service.default_port or -1)
        if is_api or (service.kind == "ssh" and service.port == SSH_PORT):
            message = f"{service.name} listens on its default port, {service.port}, where scanners look first."
            if service.port not in moves:
                moves[service.port] = _site_port(context, plane, service, moves.values()) or next(free)
            advice = "Move it, and its clients with it." if is_api else "Move it if your tools allow."
            line, remedy = service.line_of("port"), MoveService(service, moves[service.port])
            yield Violation(switch, line, "warning" if is_api else "info", message, advice, remedy)


def _site_port(context: AuditContext, plane: Management, service: Service, promised: Collection[int]) -> int | None:
    """The port that a design or the site gives an API, if it is free."""
    site = context.site.management
    if should_stop(context, service) or not (context.drift or f"{service.kind}_port" in site.model_fields_set):
        return None
    port = next((port for api, port in site.ports.items() if api == service.kind), None)
    return None if port in promised or any(each.port == port for each in plane.services) else port


@for_each_plane
def untrusted_certificate(context: AuditContext, switch: Switch, plane: Management) -> Iterator[Verdict]:
    for api in _apis(plane):
        if api.certificate == "self-signed":
            message = f"{service_text(api)} has a self-signed certificate, so a client cannot tell it from an impostor."
            advice = "Install a certificate from the site's authority, and name it."
            yield Violation(switch, api.line_of("certificate"), "warning", message, advice, UseCertificate(api))
        elif api.encrypted is not False and api.kind != "netconf":
            yield Unknown(switch, "a config does not show who issued a certificate")


@for_each_plane
def passwords(context: AuditContext, switch: Switch, plane: Management) -> Iterator[Verdict]:
    for api in _apis(plane):
        if api.passwords is None:
            yield Unknown(switch, f"the config does not show how clients of {api.name} log in")
        elif api.passwords and api.alternative:
            message = f"{service_text(api)} takes a password, which can be guessed, and which scripts must store."
            advice = f"Require {api.alternative}."
            yield Violation(switch, api.line_of("passwords"), "warning", message, advice, RefusePasswords(api))
