"""The management services and accounts of an EOS config."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal

from railwright.devices.filters import Filter
from railwright.devices.model import Account, Management, Service, ServiceKind
from railwright.devices.systems import values
from railwright.devices.systems.eos import control_plane
from railwright.devices.systems.ios import access_lists, interfaces, static_routes, users
from railwright.devices.systems.ios.guards import guarded
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.sequences import in_sequence
from railwright.devices.systems.ios.snmp import WayIn, notifications, snmp_services
from railwright.devices.systems.ios.statements import Statement
from railwright.devices.systems.limits import Budget

_APIS: dict[str, tuple[ServiceKind, str, int]] = {
    "gnmi": ("gnmi", "gNMI", 6030),
    "netconf": ("netconf", "NETCONF", 830),
    "restconf": ("restconf", "RESTCONF", 6020),
    "gribi": ("other", "gRIBI", 9340),
}
_GRPC_ADDRESS = re.compile(r"-grpcaddr[= ](?:([\w-]+)/)?([\d.]*):(\d{1,5})", re.ASCII)


def management(parsed: Parsed) -> Management | None:
    root = parsed.root
    ports = [one for name, one in root.each("interface").items() if name.startswith("Management")]
    if not (
        ports or root.all("user") or root.all("api") or any(root[key] for key in ("hostname", "ssh", "telnet", "eapi"))
    ):
        return None
    port = next((one for one in ports if one["address"]), ports[0] if ports else Statement())
    vrf = port["vrf"].value
    return Management(
        services=tuple(_Services(parsed, port).all()),
        accounts=tuple(_accounts(parsed)),
        address=None if port["shutdown"] else interfaces.address(port),
        gateway=static_routes.gateway(root, vrf),
        vrf=vrf or None,
        remote_accounts=any("group" in one.arguments[1] for one in root.each("authentication").values()),
        line=port.line,
        names={
            "access_lists": " ".join(root.each("access_list")),
            "roles": " ".join(root.each("role")),
            "authorization": _authorization(root),
            "exec": root["exec_authorization"].value,
        },
    )


class _Services:
    def __init__(self, parsed: Parsed, port: Statement) -> None:
        self._root = root = parsed.root
        self._budget, self._lists = parsed.budget, access_lists.AccessLists(parsed)
        self._port_vrf, self._port_list = port["vrf"].value or "default", self._lists.get(port["access"].value)
        self._control_plane = _bound_lists(root["control_plane"])
        self._data_vrfs, self._vrfs = {"default"}, {"default"}
        for name, one in root.each("interface").items():
            self._vrfs.add(vrf := one["vrf"].value or "default")
            if not name.startswith(("Management", "Loopback")):
                self._data_vrfs.add(vrf)

    def all(self) -> Iterator[Service]:
        yield from self._logins()
        yield from self._eapi()
        yield from self._transports()
        yield from self._snmp()
        yield from notifications(self._root)
        daemon = self._root["terminattr"]
        match = _GRPC_ADDRESS.search(command := daemon["command"].value)
        if match and daemon["shutdown"].negated and not match[2].startswith("127."):
            encrypted = "-certfile" in command
            service = Service(
                kind="gnmi",
                name="TerminAttr",
                port=int(match[3]),
                default_port=6042,
                encrypted=encrypted,
                certificate="named" if encrypted else None,
                line=daemon["command"].line,
            )
            yield self._reached(service, {match[1] or "default": ""})

    def _logins(self) -> Iterator[Service]:
        ssh, telnet = self._root["ssh"], self._root["telnet"]
        if vrfs := self._login_vrfs(ssh, on=not ssh["shutdown"]):
            service = Service(
                kind="ssh",
                name="SSH",
                port=int(ssh["port"].value or 22),
                default_port=22,
                encrypted=True,
                passwords=self._ssh_passwords(),
                alternative="SSH keys",
                line=ssh.line,
                lines=values.set_lines(port=ssh["port"].line, passwords=ssh["methods"].line),
            )
            yield self._reached(service, vrfs)
        if vrfs := self._login_vrfs(telnet, on=telnet["shutdown"].negated):
            service = Service(
                kind="telnet",
                name="Telnet",
                port=23,
                default_port=23,
                encrypted=False,
                passwords=True,
                line=telnet.line,
            )
            yield self._reached(service, vrfs)

    def _ssh_passwords(self) -> bool:
        """Methods joined by a comma must all succeed."""
        methods = self._root["ssh"]["methods"].value.split() or ["password"]
        return any("public-key" not in method for method in methods if method != "multi-factor")

    def _login_vrfs(self, section: Statement, on: bool) -> dict[str, str]:
        """Where it listens, with the access list there. A VRF follows the whole service unless it says otherwise."""
        lists, own = _bound_lists(section), section.each("vrf")
        return {
            vrf: section.named("vrf", vrf)["access"].value or lists.get(vrf, "")
            for vrf in sorted(self._vrfs | set(own))
            if (own[vrf]["shutdown"].negated if vrf in own and own[vrf]["shutdown"].line else on)
        }

    def _eapi(self) -> Iterator[Service]:
        api = self._root["eapi"]
        if not api["shutdown"].negated:
            return
        vrfs = {name: one["access"].value for name, one in api.each("vrf").items() if one["shutdown"].negated}
        plain = Service(kind="rest", name="eAPI", passwords=True, alternative="client certificates", line=api.line)
        if http := api["http"]:
            service = replace(plain, port=int(http.value or 80), default_port=80, encrypted=False, line=http.line)
            yield self._reached(service, vrfs or {"default": ""})
        if not api["https"].negated:
            port = int(api["https"].value or api["ssl"].value or 443)
            service = replace(plain, port=port, default_port=443, lines=values.set_lines(port=api["https"].line))
            yield self._reached(self._with_tls(service, api["ssl"]), vrfs or {"default": ""})

    def _transports(self) -> Iterator[Service]:
        for api, section in self._root.each("api").items():
            kind, name, default_port = _APIS[api]
            for transport, one in section.each("transport").items():
                if one["shutdown"]:
                    continue
                service = Service(
                    kind=kind,
                    name=name,
                    port=int(one["port"].value or default_port),
                    default_port=default_port,
                    encrypted=api == "netconf",
                    passwords=api != "netconf" or self._ssh_passwords(),
                    alternative="SSH keys" if api == "netconf" else "client certificates",
                    line=one.line,
                    lines=values.set_lines(port=one["port"].line),
                    names={"api": api, "transport": transport},
                )
                if one["ssl"] or api == "restconf":
                    service = self._with_tls(service, one["ssl"])
                yield self._reached(service, {one["vrf"].value or "default": one["access"].value})

    def _snmp(self) -> Iterator[Service]:
        root = self._root
        lists = {one.arguments[2] or "default": one.arguments[1] for one in root.each("snmp_access").values()}
        vrfs = [*root.each("snmp_vrf"), *([] if root.named("snmp_vrf", "default").line else ["default"])]
        ways = [WayIn(one.line, False, one.arguments[1]) for one in root.each("community").values()]
        ways += [WayIn(one.line, " priv " in one.arguments[1], "") for one in root.each("snmp_user").values()]
        ways += [WayIn(one.line, False, "") for one in root.each("community_user").values()]
        if vrfs:
            yield from snmp_services(
                ways, lambda service, own: self._reached(service, {vrf: lists.get(vrf, own) for vrf in vrfs})
            )

    def _with_tls(self, service: Service, binding: Statement) -> Service:
        name = binding.arguments[-1] if binding else ""
        profile = self._root["security"].named("ssl", name)
        certificate = profile["certificate"]
        factory = not binding or name.startswith("ARISTA_DEFAULT")
        return replace(
            service,
            encrypted=True,
            certificate="self-signed" if factory else "named" if certificate else None,
            certificate_name=certificate.value,
            passwords=not profile.each("trust"),
            lines={**service.lines, **values.set_lines(certificate=certificate.line or binding.line)},
            names={**service.names, "ssl": name if profile else ""},
        )

    def _reached(self, service: Service, vrfs: Mapping[str, str]) -> Service:
        """`vrfs` has the service's own list in each, which a connection meets after the control plane's."""
        self._budget.spend(len(vrfs))
        by_vrf = {vrf: [self._guard(vrf), self._lists.get(own)] for vrf, own in vrfs.items()}
        unguarded = (vrf for vrf in vrfs if by_vrf[vrf][0] is control_plane.FACTORY)
        names = {**service.names, "vrfs": " ".join(vrfs), "factory_vrfs": " ".join(unguarded)}
        of_port = [self._port_list] if self._port_list and self._port_vrf in vrfs else []
        if of_port and self._port_vrf not in self._data_vrfs:
            by_vrf[self._port_vrf] += of_port
        service = guarded(replace(service, names=names), by_vrf, self._data_vrfs, self._budget)
        # In a VRF with data ports the management port's list confines nothing, but it is still on the way.
        missing = [each for each in of_port if each not in service.filters]
        return replace(service, filters=(*service.filters, *missing)) if missing else service

    def _guard(self, vrf: str) -> Filter | None:
        name = self._control_plane.get(vrf) or control_plane.FACTORY.name
        return control_plane.FACTORY if name == control_plane.FACTORY.name else self._lists.get(name)


def _bound_lists(section: Statement) -> dict[str, str]:
    """By VRF."""
    named = {one.arguments[2]: one.arguments[1] for one in section.each("vrf_access").values()}
    return {"default": section["access"].value} | named


def _authorization(root: Statement) -> str:
    """How commands are checked against roles, or nothing if they are not."""
    return root["authorization"].value.removeprefix("none")


def _accounts(parsed: Parsed) -> Iterator[Account]:
    root = parsed.root
    if enabled := root["root"]:
        login: Literal["password", "open"] = "password" if enabled.value == "secret" else "open"
        yield Account(name="root", shell=True, login=login, is_built_in=True, line=enabled.line)
    shells = {name: _role_has_shell(role, parsed.budget) for name, role in root.each("role").items()}
    first_rules = {name: _first_rule(root.named("role", name)) for name in shells if shells[name]}
    for name, user in users.read(parsed).items():
        role = user.roles[-1] if user.roles else root["default_role"].value
        names = {"role": role, "login shell": user.options.get("shell", "")}
        shell: bool | None = False
        if role == "network-admin" or (user.options.get("privilege") == "15" and not _authorization(root)):
            shell = True
            names["rights"] = "all"
        elif _authorization(root) and role not in ("", "network-operator"):
            shell = shells.get(role)
            if shell:
                names |= {"rights": "role with shell", "first rule": first_rules[role]}
        if "shell" in user.options:
            shell = not user.options["shell"].endswith("nologin")
        yield Account(name=name, shell=shell, login=user.login, line=user.line, names=names)


def _first_rule(role: Statement) -> str:
    number, _ = in_sequence(role.all("entry").values())[0]
    return str(number)


def _role_has_shell(role: Statement, budget: Budget) -> bool:
    """The rules are regular expressions from the file, so they are looked at and never run."""
    for action, *words in access_lists.entries(role, budget):
        in_exec = words[0] != "mode" or words[1:2] == ["exec"]
        if in_exec and ("bash" in " ".join(words) or words[-2:] == ["command", ".*"]):
            return action == "permit"
    return False
