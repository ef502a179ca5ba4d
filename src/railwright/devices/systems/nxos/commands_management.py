"""Remedies for NX-OS's management plane. Each opens the new way in before it closes the old one."""

from collections.abc import Iterator, Sequence
from ipaddress import IPv4Network
from typing import assert_never

from railwright.devices import remedies
from railwright.devices.model import TRAPS, Management, Service
from railwright.devices.systems.drafts import held, plain
from railwright.devices.systems.ios import guards, snmp
from railwright.devices.systems.nxos.write_management import access_list

_FEATURES = {"ssh": "ssh", "telnet": "telnet", "gnmi": "grpc", "netconf": "netconf", "restconf": "restconf"}
_WEB = ("rest", "restconf")
_REPLIES = (
    "tcp any any established",
    *(f"udp any eq {port} any" for port in (53, 67, 123, 1645, 1646, 1812, 1813)),
    "icmp any any",
)
"""From TACACS+, LDAP and other servers on TCP, and from DNS, DHCP, NTP and RADIUS."""


def management_commands(plane: Management, remedy: remedies.ServiceRemedy | remedies.RemoveShell) -> Iterator[str]:
    match remedy:
        case remedies.StopService(service):
            yield from _stop(service)
        case remedies.MoveService(service, port):
            yield from _move(plane, service, port)
        case remedies.UseCertificate(service):
            yield from _use_certificate(service)
        case remedies.ConfineService(service, sources):
            yield from _confine(plane, service, sources)
        case remedies.RefusePasswords(service):
            yield from _refuse_passwords(plane, service)
        case remedies.RemoveShell():
            in_bash = (account for account in plane.accounts if account.names.get("shelltype") == "bash")
            yield from (f"username {plain(account.name, 'user')} shelltype vsh" for account in in_bash)
            yield "no feature bash-shell"
        case _:
            assert_never(remedy)


def _stop(service: Service) -> Iterator[str]:
    if service.name == TRAPS:
        yield from snmp.stop_notifications(service)
    elif service.kind == "snmp":
        yield "no snmp-server protocol enable" if service.encrypted else "no snmp-server community <community>"
    elif service.kind in _WEB and not service.encrypted:
        yield "no nxapi http"
    else:
        yield f"no feature {_FEATURES.get(service.kind, 'nxapi')}"


def _move(plane: Management, service: Service, port: int) -> list[str]:
    lines = list(_open(plane, service, port))
    if port == service.port:
        return lines
    if service.kind == "ssh":
        lines += ["no feature ssh", f"ssh port {port}", "feature ssh"]
        return held("!", "go to the console, since SSH is off while its port is set", lines)
    if service.kind in _WEB:
        return [*lines, f"nxapi {'https' if service.encrypted else 'http'} port {port}"]
    if service.kind == "gnmi":
        return [*lines, f"grpc port {port}"]
    return [f"! NX-OS cannot move {service.name} to another port."]


def _open(plane: Management, service: Service, port: int) -> Iterator[str]:
    for guard in service.filters:
        if permits := guards.permits_for_move(plane, service, guard, port):
            name = plain(guard.name, "list")
            if start := guards.room_before_denies(guard, port, permits):
                yield f"resequence ip access-list {name} {start} 10"
                permits = list(guards.numbered(permits, step=1))
            yield from (f"ip access-list {name}", *(f"  {line}" for line in permits))


def _use_certificate(service: Service) -> Iterator[str]:
    if service.kind == "snmp":
        yield "snmp-server user <user> network-operator auth sha <password> priv aes-128 <password>"
        yield "no snmp-server community <community>"
    elif service.kind in ("gnmi", *_WEB):
        yield from ("crypto ca trustpoint <certificate>", "crypto ca import <certificate> pkcs12 <file> <password>")
        yield (
            "grpc certificate <certificate>" if service.kind == "gnmi" else "nxapi certificate trustpoint <certificate>"
        )
        if not service.encrypted:
            yield from ("nxapi https port 443", "no nxapi http")
    elif service.encrypted:
        yield f"! {service.name} uses the switch's SSH host key."
    else:
        yield from _stop(service)


def _confine(plane: Management, service: Service, given: Sequence[IPv4Network]) -> Iterator[str]:
    sources = [str(source) for source in given] or ["<management-network>"]
    name = guards.new_list(plane, "MANAGEMENT-SOURCES")
    if service.kind == "netconf":
        yield "! NX-OS cannot tie NETCONF to a VRF. Deny port 830 in the access lists of the data ports."
    elif service.kind in ("ssh", "telnet"):
        yield from (*access_list(name, sources), "line vty", f"  access-class {name} in")
    elif service.kind == "snmp":
        yield from access_list(name, sources)
        yield f"snmp-server {'user <user>' if service.encrypted else 'community <community>'} use-ipv4acl {name}"
    else:
        name = guards.new_list(plane, "MANAGEMENT-PORT")
        yield "! This list replaces any on mgmt0."
        yield from (*access_list(name, sources, _REPLIES), "interface mgmt0", f"  ip access-group {name} in")
        if service.kind in _WEB:
            yield "nxapi use-vrf management"
        elif vrf := service.names.get("vrf"):
            yield f"no grpc use-vrf {plain(vrf, 'vrf')}"


def _refuse_passwords(plane: Management, service: Service) -> list[str]:
    if service.kind == "gnmi":
        return ["grpc client root certificate <authority>"]
    if service.kind in _WEB:
        return ["nxapi client certificate authentication strict", *([] if service.encrypted else ["no nxapi http"])]
    users = {plain(account.name, "user"): account.login for account in plane.accounts}
    keys = [f"username {user} sshkey <key>" for user, login in users.items() if login in ("password", "open")]
    locks = [f"username {user} password 5 !" for user in users]
    return held("!", "see that neither the console nor any API needs a password, as this locks them all", keys + locks)
