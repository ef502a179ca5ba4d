"""Remedies for EOS's management plane. Each opens the new way in before it closes the old one."""

from collections.abc import Iterator, Sequence
from ipaddress import IPv4Network
from typing import assert_never

from railwright.devices import remedies
from railwright.devices.model import TRAPS, Account, Management, Service
from railwright.devices.systems.drafts import held, plain, unused_name
from railwright.devices.systems.eos import control_plane, write_management
from railwright.devices.systems.ios import guards, snmp

_SECTIONS = {"SSH": "management ssh", "Telnet": "management telnet", "eAPI": "management api http-commands"}


def management_commands(plane: Management, remedy: remedies.ServiceRemedy | remedies.RemoveShell) -> Iterator[str]:
    match remedy:
        case remedies.RemoveShell(account):
            yield from _remove_shell(plane, account)
        case _ if remedy.service.name == "TerminAttr":
            yield "! Change the options on the exec line of daemon TerminAttr, or use management api gnmi in its place."
        case remedies.StopService(service):
            yield from _stop(service)
        case remedies.MoveService(service, port):
            yield from _move(plane, service, port)
        case remedies.UseCertificate(service):
            yield from _use_certificate(service)
        case remedies.ConfineService(service, sources):
            yield from _confine(plane, service, sources)
        case remedies.RefusePasswords(service):
            if service.kind in ("ssh", "netconf"):
                yield from _keys_only(plane.accounts)
            else:
                yield from _use_certificate(service, "trust certificate <authority>.crt")
        case _:
            assert_never(remedy)


def _in_service(service: Service, *lines: str) -> Iterator[str]:
    if transport := service.names.get("transport"):
        protocol, _, name = transport.partition(" ")
        yield from (f"management api {service.names['api']}", f"   transport {protocol} {plain(name, 'name')}")
        yield from (f"      {line}" for line in lines)
    else:
        yield from (_SECTIONS[service.name], *(f"   {line}" for line in lines))


def _vrfs(service: Service, which: str = "vrfs") -> list[str]:
    return [plain(vrf, "vrf") for vrf in service.names.get(which, "").split()]


def _stop(service: Service) -> Iterator[str]:
    if service.name == TRAPS:
        yield from snmp.stop_notifications(service)
    elif service.kind == "snmp":
        yield "no snmp-server user <user> <group> v3" if service.encrypted else "no snmp-server community <community>"
    elif service.name == "eAPI" and not service.encrypted:
        yield from _in_service(service, "no protocol http")
    else:
        yield from _in_service(service, "shutdown")
        for vrf in _vrfs(service):
            if service.kind in ("ssh", "telnet") and vrf != "default":
                yield from (f"   vrf {vrf}", "      shutdown")


def _move(plane: Management, service: Service, port: int) -> Iterator[str]:
    if service.kind in ("snmp", "telnet"):
        yield f"! EOS cannot move {service.name} to another port."
        return
    yield from _open(plane, service, port)
    if port != service.port:
        eapi = "protocol https port" if service.encrypted else "protocol http port"
        setting = {"SSH": "server-port", "eAPI": eapi}.get(service.name, "port")
        yield from _in_service(service, f"{setting} {port}")


def _open(plane: Management, service: Service, port: int) -> Iterator[str]:
    """A list's changes take effect when it is left."""
    for guard in service.filters:
        if guard.name == control_plane.FACTORY.name:
            continue
        if permits := guards.permits_for_move(plane, service, guard, port):
            yield f"ip access-list {plain(guard.name, 'list')}"
            if start := guards.room_before_denies(guard, port, permits):
                permits = [f"resequence {start} 10", *guards.numbered(permits, step=1)]
            yield from (f"   {line}" for line in (*permits, "exit"))
    vrfs = _vrfs(service, "factory_vrfs")
    if vrfs and not control_plane.factory_passes(port):
        yield f"! The factory's list drops port {port}. This copy of it permits that too; releases differ a little."
        name = guards.new_list(plane, "CONTROL-PLANE")
        yield from control_plane.own_list(name, control_plane.FACTORY_ENTRIES, [port], vrfs)


def _use_certificate(service: Service, *more: str) -> Iterator[str]:
    if service.kind == "snmp":
        yield "snmp-server user <user> <group> v3 auth sha <password> priv aes <password>"
    if service.kind in ("snmp", "telnet"):
        yield from _stop(service)
        return
    profile = plain(service.names.get("ssl") or write_management.SSL_PROFILE, "profile")
    yield from ("management security", f"   ssl profile {profile}")
    if not (more and service.certificate == "named"):
        yield "      certificate <certificate>.crt key <certificate>.key"
    yield from (f"      {line}" for line in more)
    if service.name == "eAPI":
        yield from _in_service(service, f"protocol https ssl profile {profile}", "no protocol http")
    else:
        yield from _in_service(service, f"ssl profile {profile}")


def _keys_only(accounts: Sequence[Account]) -> Iterator[str]:
    for account in accounts:
        if account.login in ("password", "open") and not account.is_built_in:
            user = f"username {plain(account.name, 'user')}"
            yield f"{user} ssh-key <key>"
            if account.login == "open":
                yield f"{user} secret <password>"
    yield from ("management ssh", "   authentication protocol public-key")


def _confine(plane: Management, service: Service, sources: Sequence[IPv4Network]) -> Iterator[str]:
    """By a list alone: in another VRF it would meet another control-plane list, and other routes."""
    name = guards.new_list(plane, "MANAGEMENT-SOURCES")
    yield from write_management.access_list(name, sources or ["<management-network>"])
    if service.kind == "snmp":
        yield from (f"snmp-server ipv4 access-list {name}{control_plane.in_vrf(vrf)}" for vrf in _vrfs(service))
    elif service.name == "eAPI":
        in_each = ((f"vrf {vrf}", "   no shutdown", f"   ip access-group {name}") for vrf in _vrfs(service))
        yield from _in_service(service, *(line for lines in in_each for line in lines))
    elif service.name in _SECTIONS:
        bindings = (f"ip access-group {name}{control_plane.in_vrf(vrf)} in" for vrf in _vrfs(service))
        yield from _in_service(service, *bindings)
    else:
        yield from _in_service(service, f"ip access-group {name}")


def _remove_shell(plane: Management, account: Account) -> Iterator[str]:
    """The account gains no right, so a role of the site's own is narrowed and not replaced."""
    if account.is_built_in:
        yield "no aaa root"
        return
    if account.names.get("login shell"):
        yield f"! Enter the account {plain(account.name, 'user')} again, without its `shell` option."
    if account.names.get("rights") == "all":
        yield from _give_role(plane, account)
    elif account.names.get("rights") == "role with shell":
        role = plain(account.names["role"], "role")
        yield f"! This holds for every account with the role {role}."
        renumbering = ["   resequence 10 10"] if account.names["first rule"] == "1" else []
        yield from (f"role {role}", *renumbering, f"   1 {write_management.DENY_SHELL}", "   exit")


def _give_role(plane: Management, account: Account) -> list[str]:
    """Roles count only once commands are authorized, which then holds for every account."""
    role = unused_name(write_management.ROLE, plane.names.get("roles", "").split())
    lines = [*write_management.role_lines(role), f"username {plain(account.name, 'user')} role {role}"]
    if plane.names.get("authorization"):
        return lines
    if not plane.names.get("exec"):
        lines.append(write_management.EXEC_AUTHORIZATION)
    lines.append(write_management.COMMAND_AUTHORIZATION)
    if plane.remote_accounts:
        return held("!", "put the server group before `local` in the aaa lines, and give its accounts roles", lines)
    roles = {each.names.get("role") for each in plane.accounts if each != account and not each.is_built_in}
    if roles - {"network-admin", write_management.ROLE}:
        return held("!", "see that every other account has a role that lets it do its work", lines)
    return lines
