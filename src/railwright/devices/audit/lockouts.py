"""Keeps a pasted fix from cutting off an operator, or an API in use.

A system's commands open the new way in before they close the old one. Where that needs something that the config does
not show, such as a key or a certificate, the commands are printed as comments under what to do first.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from ipaddress import IPv4Network
from typing import get_args

from railwright.design.site import Api
from railwright.devices import remedies
from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.inventory import Switch
from railwright.devices.filters import ANYWHERE, TCP, admitted
from railwright.devices.model import Account, DeviceConfig, Interface, Management, Port, Service
from railwright.devices.systems.drafts import held, is_note
from railwright.wording import listed

_OfManagement = remedies.ServiceRemedy | remedies.RemoveShell
_PLACEHOLDER = re.compile(r"<[a-z-]+>")


def safe_commands(context: AuditContext, switch: Switch, remedy: remedies.Remedy) -> list[str]:
    if isinstance(remedy, remedies.MoveService):
        remedy = replace(remedy, sources=_sources_after_move(context, switch, remedy.service))
    comment = switch.system.comment
    lines = list(switch.system.commands(switch.config, remedy))
    commands = [line for line in lines if not is_note(comment, line)]
    plane = switch.config.management
    if not (commands and plane and isinstance(remedy, _OfManagement)):
        return lines
    if first := _first_step(context, switch.config, plane, remedy):
        return held(comment, first, lines)
    return held(comment, "fill in the words in angle brackets", lines) if _has_gaps(remedy, commands) else lines


def _sources_after_move(context: AuditContext, switch: Switch, service: Service) -> tuple[IPv4Network, ...]:
    """The fix that confines a service knows only its old port, so the move must confine the new one."""
    plane = switch.config.management
    if not (plane and _port_serves_operators(context, plane)):
        return ()
    waivers = (waiver for waiver in context.site.audit.waivers if waiver.holds_on(date.today()))
    if any(waiver.covers("npss-7", switch.name) for waiver in waivers):
        return ()
    sources = site_sources(context)
    has_design = context.drift is not None and switch in context.drift.of_switch
    is_exposed = service.confined is False or outsiders(service, sources)
    return sources if is_exposed or service.blocked or has_design else ()


def outsiders(service: Service, sources: Sequence[IPv4Network]) -> list[IPv4Network]:
    """The networks that its access lists let in, beyond these."""
    allowed = (each for each in service.allowed if isinstance(each, IPv4Network))
    return [each for each in allowed if not any(map(each.subnet_of, sources))]


def _has_gaps(remedy: _OfManagement, commands: Sequence[str]) -> bool:
    """A line with a placeholder fails, and those after it are still taken. Nobody logs in by SNMP."""
    is_snmp = isinstance(remedy, remedies.ServiceRemedy) and remedy.service.kind == "snmp"
    return not is_snmp and any(map(_PLACEHOLDER.search, commands))


def site_sources(context: AuditContext) -> tuple[IPv4Network, ...]:
    """The networks from which switches are managed, or none if nothing says so."""
    site = context.site.management
    is_known = context.drift is not None or not site.model_fields_set.isdisjoint({"network", "sources"})
    return (site.network, *site.sources) if is_known else ()


def _first_step(context: AuditContext, device: DeviceConfig, plane: Management, remedy: _OfManagement) -> str:
    """What must be done before the commands are safe, or nothing."""
    match remedy:
        case remedies.StopService(service):
            return _before_stopping(context, device, plane, service)
        case remedies.MoveService(service, port) if _is_filtered_in_band(device, service, port):
            return f"permit port {port} in the data ports' access lists, if anyone comes to {service.name} that way"
        case remedies.ConfineService() if not _port_serves_operators(context, plane):
            networks = listed(remedy.sources, "or") if remedy.sources else "the management network"
            return f"see that operators and clients all come from {networks}, through the management port"
        case remedies.UseCertificate(service) | remedies.RefusePasswords(service) if service.kind == "snmp":
            return "give SNMP's clients a user of SNMPv3"
        case remedies.UseCertificate(service):
            return f"install the certificate, and have the clients of {service.name} trust its authority"
        case remedies.RefusePasswords(service) if service.kind != "ssh" and service.alternative != "SSH keys":
            return f"install the authority, and give each client of {service.name} a certificate from it"
        case remedies.RefusePasswords() if not _all_have_keys(plane):
            return "give each account that logs in an SSH key, and try it"
        case remedies.RemoveShell(account) if account.is_built_in and _may_log_in(plane, account):
            return "see that you can log in and configure the switch with another account"
    return ""


def _is_filtered_in_band(device: DeviceConfig, service: Service, port: int) -> bool:
    """Whether a list on the way in-band tells the new port from the old one."""
    places: list[Port | Interface] = [*device.ports, *device.interfaces]
    served = (each for each in places if each.inbound and (not service.vrfs or (each.vrf or "default") in service.vrfs))
    lists = {guard.name: guard.entries for each in served for guard in each.inbound}
    return any(
        entry.covers(TCP, port, dscp=0) != entry.covers(TCP, service.port or 0, dscp=0)
        for entries in lists.values()
        for entry in entries
    )


def _before_stopping(context: AuditContext, device: DeviceConfig, plane: Management, service: Service) -> str:
    if service.kind == "ssh":
        return "see that nobody needs this way in"
    if service.kind == "telnet" and not _has_successor(context, device, plane, service):
        return f"log in by SSH, from each place and with each account that uses {service.name}"
    if _is_in_use(context, service) and not _has_successor(context, device, plane, service):
        return f"serve {service.name} with TLS, and move its clients there"
    for other in plane.services:
        shares_server = other.port == service.port and other.kind != service.kind
        if shares_server and _is_in_use(context, other) and not _has_successor(context, device, plane, other):
            return f"see that nobody needs {other.name}, which shares its server"
    return ""


def _has_successor(context: AuditContext, device: DeviceConfig, plane: Management, old: Service) -> bool:
    """Whether another service takes its users as they are, and is encrypted."""
    kind = "ssh" if old.kind == "telnet" else old.kind
    needs_passwords = old.passwords and not (kind == "ssh" and _all_have_keys(plane))
    others = (each for each in plane.services if each is not old and each.kind == kind and each.encrypted)
    return any(
        _reaches_as_far(context, device, plane, new, old) for new in others if new.passwords or not needs_passwords
    )


def _is_in_use(context: AuditContext, service: Service) -> bool:
    """An API may be, unless the site or its design says otherwise."""
    used: Sequence[str] | None = context.site.management.apis
    if used is None:
        used = ["gnmi"] if context.drift else get_args(Api)
    return service.kind in used


def _reaches_as_far(context: AuditContext, device: DeviceConfig, plane: Management, new: Service, old: Service) -> bool:
    """Whether the operators who reach the old service reach the new one."""
    if new.blocked:
        return False
    is_served = _port_serves_operators(context, plane)
    operators = site_sources(context) if is_served else (ANYWHERE,)
    for guard in new.filters:
        passed = admitted(guard.entries, TCP, new.port or 0)
        is_as_before = guard in old.filters and _covers(passed, admitted(guard.entries, TCP, old.port or 0))
        if not (is_as_before or _covers(passed, operators)):
            return False
    is_as_open = new.confined is False or (new.confined, new.allowed) == (old.confined, old.allowed)
    if is_as_open and new.vrfs >= old.vrfs and not _is_filtered_in_band(device, old, new.port or 0):
        return True
    is_on_port = not new.vrfs or (plane.vrf or "default") in new.vrfs
    allowed = [each for each in new.allowed if isinstance(each, IPv4Network)]
    return is_served and is_on_port and (not allowed or _covers(allowed, operators))


def _covers(wide: Sequence[IPv4Network], narrow: Sequence[IPv4Network]) -> bool:
    return all(any(map(network.subnet_of, wide)) for network in narrow)


def _port_serves_operators(context: AuditContext, plane: Management) -> bool:
    """Whether the management port is on the site's management network, and has a way back to every source."""
    sources = site_sources(context)
    if not (plane.address and any(plane.address.ip in source for source in sources)):
        return False
    return bool(plane.gateway) or all(source.subnet_of(plane.address.network) for source in sources)


def _all_have_keys(plane: Management) -> bool:
    logins = {account.login for account in plane.accounts if account.shell is not False or not account.is_built_in}
    return logins - {"locked"} == {"key"} and not plane.remote_accounts


def _may_log_in(plane: Management, account: Account) -> bool:
    takes_passwords = any(each.passwords is not False for each in plane.services if each.kind in ("ssh", "telnet"))
    return account.login != "locked" and (account.login != "password" or takes_passwords)
