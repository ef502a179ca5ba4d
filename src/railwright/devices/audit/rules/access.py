"""The rules of the Network Programmability Security Standard that concern who can log in, from where and how."""

from collections.abc import Iterator
from functools import partial

from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.lockouts import outsiders, site_sources
from railwright.devices.audit.rules.management import for_each_plane, should_stop
from railwright.devices.audit.verdicts import Unknown, Verdict, Violation, service_text
from railwright.devices.model import Management
from railwright.devices.remedies import (
    ConfineService,
    MoveService,
    RefusePasswords,
    RemoveShell,
    StopService,
    UseCertificate,
)
from railwright.wording import listed


@for_each_plane
def shell(context: AuditContext, switch: Switch, plane: Management) -> Iterator[Verdict]:
    if not plane.accounts or any(account.shell is None for account in plane.accounts):
        yield Unknown(switch, "the config does not show every account's rights")
    for account in plane.accounts:
        # An account without a password here may get a key elsewhere, or log in by TACACS+.
        if account.shell and (account.login != "locked" or account.name != "root"):
            message = f"The account {account.name} can reach the shell, where commands escape roles and logging."
            advice = "Give it a role without the shell, or waive this for an emergency account."
            yield Violation(switch, account.line_of("shell"), "warning", message, advice, RemoveShell(account))


@for_each_plane
def unencrypted(context: AuditContext, switch: Switch, plane: Management) -> Iterator[Verdict]:
    for service in plane.services:
        if service.encrypted is None:
            yield Unknown(switch, f"the config does not show whether {service.name} is encrypted")
        elif not service.encrypted:
            message = f"{service_text(service)} is not encrypted, so anyone on the path can read its credentials."
            advice = "Turn it off, and use " + ("SNMPv3 or gNMI." if service.kind == "snmp" else "SSH or TLS.")
            violation = partial(Violation, switch, service.line_of("encrypted"), "error", message)
            if should_stop(context, service):
                yield violation(advice, StopService(service))
            else:
                yield violation("Give it a certificate from the site's authority.", UseCertificate(service))


@for_each_plane
def exposed(context: AuditContext, switch: Switch, plane: Management) -> Iterator[Verdict]:
    known = site_sources(context)
    sources = known or ((plane.address.network,) if plane.address else ())
    for service in plane.services:
        others = outsiders(service, sources)
        if service.confined is False:
            cause = "answers on the data ports too, so any server or tenant can try it."
        elif others and known:
            cause = f"lets in {others[0]}, which is outside the management network."
        else:
            if service.confined is None:
                yield Unknown(switch, f"the config does not show from where {service.name} can be reached")
            continue
        message, advice = f"{service_text(service)} {cause}", "Confine it to the management network."
        line = service.line_of("allowed" if service.confined else "confined")
        yield Violation(switch, line, "warning", message, advice, ConfineService(service, sources))


@for_each_plane
def blocked(context: AuditContext, switch: Switch, plane: Management) -> Iterator[Verdict]:
    for service in plane.services:
        if service.blocked and service.port and service.kind != "snmp" and not should_stop(context, service):
            message = f"{service_text(service)} is on, but the switch's access lists drop every connection to it."
            advice, remedy = "Permit its port, or turn it off.", MoveService(service, service.port)
            yield Violation(switch, service.line_of("port"), "warning", message, advice, remedy)


@for_each_plane
def ssh_passwords(context: AuditContext, switch: Switch, plane: Management) -> Iterator[Verdict]:
    servers = [service for service in plane.services if service.kind == "ssh"]
    for account in (account for account in plane.accounts if account.login == "open"):
        message = f"The account {account.name} needs neither a password nor a key."
        advice, remedy = "Give it a key, or remove it.", RefusePasswords(servers[0]) if servers else ()
        yield Violation(switch, account.line_of("login"), "error", message, advice, remedy)
    if any("ssh" in name.lower() for name in plane.unknown) or any(each.passwords is None for each in servers):
        yield Unknown(switch, "the config does not show whether SSH takes passwords")
    for ssh in (each for each in servers if each.passwords):
        keyless = [account for account in plane.accounts if account.login == "password"]
        message = "SSH takes passwords, which can be guessed or reused."
        if keyless:
            message += f" No key is set for {listed((account.name for account in keyless), most=3)}."
        line = ssh.lines.get("passwords") or ssh.line or (keyless[0].line if keyless else 0)
        advice = "Install keys and try them first. Then refuse passwords."
        yield Violation(switch, line, "warning", message, advice, RefusePasswords(ssh))
