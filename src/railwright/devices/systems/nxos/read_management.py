"""The management services and accounts of an NX-OS config."""

from collections.abc import Iterator
from dataclasses import replace

from railwright.devices.model import Account, Management, Service
from railwright.devices.systems import values
from railwright.devices.systems.ios import access_lists, interfaces, users
from railwright.devices.systems.ios.snmp import WayIn, snmp_services
from railwright.devices.systems.ios.statements import Statement
from railwright.devices.systems.limits import Budget

_SERVERS = ("ssh", "telnet", "nxapi", "grpc", "netconf", "restconf", "bash-shell")


def management(root: Statement, budget: Budget) -> Management | None:
    port = root.named("interface", "mgmt0")
    shown = any(root[key] for key in ("hostname", "switchname", "version", "vty")) or root.all("user")
    if not (port or shown or any(root.named("feature", name).line for name in _SERVERS)):
        return None
    known = users.read(root)
    # The account admin cannot be removed, so a file without it leaves its password untold.
    passwords = True if any(user.password != "locked" for user in known.values()) else None
    if root["remote_login"].value.startswith("group"):
        passwords = True
    elif passwords is None and "admin" in known:
        passwords = False
    bash = root.named("feature", "bash-shell")
    accounts = (
        Account(
            name=name,
            shell=bool(bash) and not {"network-admin", "dev-ops"}.isdisjoint(user.roles),
            login=user.login,
            line=user.line,
            lines=values.set_lines(shell=bash.line),
        )
        for name, user in known.items()
    )
    services = (*_logins(root, passwords, budget), *_nxapi(root), *_grpc(root), *_snmp(root, budget))
    return Management(
        services=tuple(_behind(root, port, service, budget) for service in services),
        accounts=tuple(accounts),
        address=interfaces.address(port),
        gateway=values.address(root.named("vrf", "management")["gateway"].value),
        vrf="management" if port and not port["shutdown"] else None,
        line=port.line,
    )


def _logins(root: Statement, passwords: bool | None, budget: Budget) -> Iterator[Service]:
    ssh, access = root.named("feature", "ssh"), root["vty"]["access"]
    by_ssh = Service(kind="ssh", name="SSH", encrypted=True, passwords=passwords, alternative="SSH keys", line=ssh.line)
    if not ssh.negated:
        port = root["ssh_port"]
        service = replace(by_ssh, port=int(port.value or 22), usual_port=22, lines=values.set_lines(port=port.line))
        yield _guarded(root, service, access.value, budget)
    if telnet := root.named("feature", "telnet"):
        service = Service(
            kind="telnet", name="Telnet", port=23, usual_port=23, encrypted=False, passwords=True, line=telnet.line
        )
        yield _guarded(root, service, access.value, budget)
    if netconf := root.named("feature", "netconf"):
        yield replace(
            by_ssh, kind="netconf", name="NETCONF", port=830, usual_port=830, confined=False, line=netconf.line
        )


def _nxapi(root: Statement) -> Iterator[Service]:
    if not (feature := root.named("feature", "nxapi")):
        return
    http, https, certificate = root["http"], root["https"], root["nxapi_certificate"]
    plain = Service(
        kind="rest",
        name="NX-API",
        confined=root["nxapi_vrf"].value == "management",
        passwords=True,
        alternative="client certificates",
    )
    servers = []
    # Until release 9.2, HTTP was on and HTTPS off unless the file said otherwise.
    old = root["version"].value.startswith(("6.", "7."))
    if http or (old and not http.negated):
        servers.append(
            replace(plain, port=int(http.value or 80), usual_port=80, encrypted=False, line=http.line or feature.line)
        )
    if https or not (old or https.negated):
        secure = replace(
            plain,
            port=int(https.value or 443),
            usual_port=443,
            encrypted=True,
            certificate="named" if certificate else "self-signed",
            certificate_name="".join(certificate.arguments) if certificate else "",
            passwords=root["nxapi_clients"].value not in ("strict", "two-step"),
            line=feature.line,
            lines=values.set_lines(port=https.line, certificate=certificate.line),
        )
        servers.append(secure)
    yield from servers
    if restconf := root.named("feature", "restconf"):
        yield from (replace(server, kind="restconf", name="RESTCONF", line=restconf.line) for server in servers)


def _grpc(root: Statement) -> Iterator[Service]:
    if feature := root.named("feature", "grpc"):
        port, certificate, vrf = root["grpc_port"], root["grpc_certificate"], root["grpc_vrf"]
        yield Service(
            kind="gnmi",
            name="gNMI",
            port=int(port.value or 50051),
            usual_port=50051,
            encrypted=True,
            certificate="named" if certificate else "self-signed",
            certificate_name=certificate.value,
            confined=vrf.value in ("", "management"),
            passwords=not root["grpc_clients"],
            alternative="client certificates",
            line=feature.line,
            lines=values.set_lines(port=port.line, certificate=certificate.line, confined=vrf.line),
            names={"vrf": vrf.value},
        )


def _snmp(root: Statement, budget: Budget) -> Iterator[Service]:
    lists = {community: one.arguments[1] for community, one in root.each("community_access").items()}
    ways = [WayIn(one.line, False, lists.get(community, "")) for community, one in root.each("community").items()]
    lists = {user: one.arguments[1] for user, one in root.each("snmp_user_access").items()}
    for user, one in root.each("snmp_user").items():
        ways.append(WayIn(one.line, " priv " in one.arguments[1], lists.get(user, "")))
    if not root["snmp"].negated:
        yield from snmp_services(ways, lambda service, access: _guarded(root, service, access, budget))


def _guarded(root: Statement, service: Service, access: str, budget: Budget) -> Service:
    sources = access_lists.admitted(root.named("access_list", access), service, budget)
    return replace(service, confined=sources is not None, allowed=sources or ())


def _behind(root: Statement, port: Statement, service: Service, budget: Budget) -> Service:
    """A service that only the management VRF reaches has the access list of mgmt0 before it."""
    if service.confined and not service.allowed:
        return replace(service, allowed=_guarded(root, service, port["access"].value, budget).allowed)
    return service
