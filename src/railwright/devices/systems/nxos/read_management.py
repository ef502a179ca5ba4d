"""The management services and accounts of an NX-OS config."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from railwright.devices.model import Account, Management, Service
from railwright.devices.systems import values
from railwright.devices.systems.ios import access_lists, interfaces, static_routes, users
from railwright.devices.systems.ios.guards import guarded
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.snmp import WayIn, notifications, snmp_services
from railwright.devices.systems.ios.statements import Statement

_SERVERS = ("ssh", "telnet", "nxapi", "grpc", "netconf", "restconf", "bash-shell")
_MANAGEMENT = "management"
_ALL_VRFS = (_MANAGEMENT, "default")


def management(parsed: Parsed) -> Management | None:
    root = parsed.root
    port = root.named("interface", "mgmt0")
    shown = any(root[key] for key in ("hostname", "switchname", "version", "vty")) or root.all("user")
    if not (port or shown or any(root.named("feature", name).line for name in _SERVERS)):
        return None
    known = users.read(parsed)
    # The account admin cannot be removed, so a file without it leaves its password untold.
    passwords = True if any(user.password != "locked" for user in known.values()) else None
    remote_accounts = root["remote_login"].value.startswith("group")
    if remote_accounts:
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
            names={"shelltype": user.options.get("shelltype", "")},
        )
        for name, user in known.items()
    )
    guard = _Guard(parsed, port)
    return Management(
        services=(*_logins(root, passwords, guard), *_nxapi(root, guard), *_grpc(root, guard), *_snmp(root, guard)),
        accounts=tuple(accounts),
        address=None if port["shutdown"] else interfaces.address(port),
        gateway=static_routes.gateway(root.named("vrf", "management")),
        vrf="management" if port and not port["shutdown"] else None,
        remote_accounts=remote_accounts,
        line=port.line,
        names={"access_lists": " ".join(root.each("access_list"))},
    )


class _Guard:
    """The list of mgmt0 stands before the management VRF. Any other VRF has data ports."""

    def __init__(self, parsed: Parsed, port: Statement) -> None:
        self._budget, self._lists = parsed.budget, access_lists.AccessLists(parsed)
        self._of_port = self._lists.get(port["access"].value)

    def __call__(self, service: Service, own_list: str = "", vrfs: Collection[str] = _ALL_VRFS) -> Service:
        own = self._lists.get(own_list)
        by_vrf = {vrf: (self._of_port if vrf == _MANAGEMENT else None, own) for vrf in vrfs}
        return guarded(service, by_vrf, set(vrfs) - {_MANAGEMENT}, self._budget)


def _logins(root: Statement, passwords: bool | None, guard: _Guard) -> Iterator[Service]:
    ssh, access = root.named("feature", "ssh"), root["vty"]["access"]
    by_ssh = Service(kind="ssh", name="SSH", encrypted=True, passwords=passwords, alternative="SSH keys", line=ssh.line)
    if not ssh.negated:
        port = root["ssh_port"]
        service = replace(by_ssh, port=int(port.value or 22), default_port=22, lines=values.set_lines(port=port.line))
        yield guard(service, access.value)
    if telnet := root.named("feature", "telnet"):
        service = Service(
            kind="telnet", name="Telnet", port=23, default_port=23, encrypted=False, passwords=True, line=telnet.line
        )
        yield guard(service, access.value)
    if netconf := root.named("feature", "netconf"):
        yield guard(replace(by_ssh, kind="netconf", name="NETCONF", port=830, default_port=830, line=netconf.line))


def _nxapi(root: Statement, guard: _Guard) -> Iterator[Service]:
    if not (feature := root.named("feature", "nxapi")):
        return
    http, https, certificate = root["http"], root["https"], root["nxapi_certificate"]
    plain = Service(kind="rest", name="NX-API", passwords=True, alternative="client certificates")
    servers = []
    # Until release 9.2, HTTP was on and HTTPS off unless the file said otherwise.
    old = root["version"].value.startswith(("6.", "7."))
    if http or (old and not http.negated):
        servers.append(
            replace(plain, port=int(http.value or 80), default_port=80, encrypted=False, line=http.line or feature.line)
        )
    if https or not (old or https.negated):
        secure = replace(
            plain,
            port=int(https.value or 443),
            default_port=443,
            encrypted=True,
            certificate="named" if certificate else "self-signed",
            certificate_name="".join(certificate.arguments) if certificate else "",
            passwords=root["nxapi_clients"].value not in ("strict", "two-step"),
            line=feature.line,
            lines=values.set_lines(port=https.line, certificate=certificate.line),
        )
        servers.append(secure)
    vrfs = [root["nxapi_vrf"].value] if root["nxapi_vrf"] else _ALL_VRFS
    servers = [guard(server, vrfs=vrfs) for server in servers]
    yield from servers
    if restconf := root.named("feature", "restconf"):
        yield from (replace(server, kind="restconf", name="RESTCONF", line=restconf.line) for server in servers)


def _grpc(root: Statement, guard: _Guard) -> Iterator[Service]:
    if feature := root.named("feature", "grpc"):
        port, certificate, vrf = root["grpc_port"], root["grpc_certificate"], root["grpc_vrf"]
        service = Service(
            kind="gnmi",
            name="gNMI",
            port=int(port.value or 50051),
            default_port=50051,
            encrypted=True,
            certificate="named" if certificate else "self-signed",
            certificate_name=certificate.value,
            passwords=not root["grpc_clients"],
            alternative="client certificates",
            line=feature.line,
            lines=values.set_lines(port=port.line, certificate=certificate.line, confined=vrf.line),
            names={"vrf": vrf.value},
        )
        yield guard(service, vrfs=[_MANAGEMENT, vrf.value or _MANAGEMENT])


def _snmp(root: Statement, guard: _Guard) -> Iterator[Service]:
    lists = {community: one.arguments[1] for community, one in root.each("community_access").items()}
    ways = [WayIn(one.line, False, lists.get(community, "")) for community, one in root.each("community").items()]
    lists = {user: one.arguments[1] for user, one in root.each("snmp_user_access").items()}
    for user, one in root.each("snmp_user").items():
        ways.append(WayIn(one.line, " priv " in one.arguments[1], lists.get(user, "")))
    if not root["snmp"].negated:
        yield from snmp_services(ways, guard)
        yield from notifications(root)
